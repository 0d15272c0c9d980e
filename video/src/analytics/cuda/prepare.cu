// Frames or parts of them to a model's input. `preprocessor.rs` writes `Output`.

// A block has 32 by LINES threads, each of which takes ROWS pixels.
constexpr int LINES = 8, ROWS = 8, TILE_HEIGHT = LINES * ROWS;
enum { LETTERBOX, STRETCH, CROP };
enum { NEAREST, BILINEAR, ANTIALIASED };

struct Output {
    char *address;
    // In bytes: between images, colours, rows and columns.
    i64 strides[4];
    // `size` is that of an element: a byte, a half or a float.
    int width, height, size, fit, filter, first;
    float pad, scales[3], offsets[3];
    int unused;
};

// Where a column or a row of the output comes from, along an axis of the stored picture and in its pixels.
struct Ray {
    float at, scale, low, high;
    int length;
    bool is_cosited, is_inside;

    Ray() = default;
    // `source`, which is in upright pixels, is shown at `placement`.
    INLINE Ray(const Picture &picture, Box source, Box placement, int filter, bool is_row, int pixel) {
        float start = is_row ? source.top : source.left, end = is_row ? source.bottom : source.right;
        float first = is_row ? placement.top : placement.left, last = is_row ? placement.bottom : placement.right;
        bool is_down = is_row != bool(picture.turn & SWAP), is_flipped = picture.turn & (is_down ? FLIP_Y : FLIP_X);
        float step = __fdividef(end - start, last - first);
        length = is_down ? picture.height : picture.width, is_cosited = picture.cosited & (is_down ? 2 : 1);
        at = start + (pixel + 0.5f - first) * step, scale = filter == ANTIALIASED ? fminf(step, length) : 1;
        // The nudge decides a tie as exact arithmetic would.
        if (filter == NEAREST) at = floorf(at * 1.0000005f) + 0.5f;
        at = is_flipped ? length - at : at;
        low = fmaxf(is_flipped ? length - end : start, 0), high = fminf(is_flipped ? length - start : end, length);
        is_inside = pixel >= first && pixel < last && at > floorf(low) && at < ceilf(high);
    }
};

// The samples of a component that a triangle around a ray covers.
struct Taps {
    float centre, slope;
    int first, end;

    INLINE Taps(Ray ray, bool is_halved) {
        float factor = is_halved ? 0.5f : 1, reach = fmaxf(ray.scale * factor, 1);
        centre = ray.at * factor + (is_halved && ray.is_cosited ? 0.25f : 0), slope = __fdividef(1, reach);
        first = max(int(floorf(ray.low * factor)), int(floorf(centre - reach + 0.5f)));
        end = min(int(ceilf(ray.high * factor)), int(ceilf(centre + reach - 0.5f)));
    }

    INLINE float weight(int index) const { return fmaxf(1 - fabsf(index + 0.5f - centre) * slope, 1e-6f); }
};

// A sample's bits are read as a tiny float, which saves a slow conversion. The weights are made large to match.
template <class Word, int STEP, int CHUNK> INLINE float weigh(const Component &component, Taps x, Taps y) {
    int step = STEP ? STEP : component.step;
    float sum = 0, across = 0, down;
#pragma unroll 1
    for (int first = x.first; first < x.end; first += CHUNK) {
        float weights[CHUNK];
#pragma unroll
        for (int each = 0; each < CHUNK; each++) across += weights[each] = first + each < x.end ? x.weight(first + each) * 0x1p100f : 0;
        const char *row = component.address + i64(y.first) * component.pitch + first * step;
        down = 0;
#pragma unroll 2
        for (int index = y.first; index < y.end; index++, row += component.pitch) {
            float line = 0;
#pragma unroll
            for (int each = 0; each < CHUNK; each++) {
                unsigned bits = each == 0 || first + each < x.end ? __ldg((const Word *) (row + each * step)) : 0;
                line += weights[each] * __uint_as_float(sizeof(Word) == 4 ? bits >> component.shift & 1023 : bits);
            }
            sum += y.weight(index) * line, down += y.weight(index);
        }
    }
    return __fdividef(sum * 0x1p49f, across * 0x1p-100f * down);
}

// A fixed number of taps, which all lie within `length`. Their weights add up to 1.
template <int N> struct FixedTaps {
    int first;
    float weights[N];
    // The same in 15 bits, two to a word.
    unsigned pairs[(N + 1) / 2];

    FixedTaps() = default;
    INLINE FixedTaps(Taps taps, int length) : first(max(min(int(floorf(taps.centre - 0.5f * (N - 1))), length - N), 0)) {
        float sum = 0, start = first + 0.5f - taps.centre;
#pragma unroll
        for (int each = 0; each < N; each++) {
            bool is_within = unsigned(first + each - taps.first) < unsigned(taps.end - taps.first);
            sum += weights[each] = is_within ? fmaxf(1 - fabsf(start + each) * taps.slope, 1e-6f) : 0;
        }
        sum = __fdividef(0x1p60f, sum);
#pragma unroll
        for (int each = 0; each < N; each++) {
            unsigned whole = __float2uint_rn((weights[each] *= sum) * 0x1p-45f);
            pairs[each / 2] = each % 2 ? pairs[each / 2] | whole << 16 : whole;
        }
    }
};

// The compiler would spend several instructions on this.
INLINE const char *row_of(const char *start, int row, int pitch) {
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(start) : "r"(row), "r"(pitch));
    return start;
}

// With no loop, all the reads are under way together. A Word of two bytes has both of NV12's chroma samples.
template <class Word, int N> INLINE float2 weigh_few(const Component &it, FixedTaps<N> x, FixedTaps<N> y) {
    float2 sum = {};
    const char *first = row_of(it.address + x.first * sizeof(Word), y.first, it.pitch);
#pragma unroll
    for (int down = 0; down < N; down++) {
        const char *row = down ? row_of(first, down, it.pitch) : first;
        float2 line = {};
#pragma unroll
        for (int across = 0; across < N; across++) {
            unsigned bits = __ldg((const Word *) row + across);
            line.x += x.weights[across] * __uint_as_float(sizeof(Word) == 1 ? bits : bits & 255), line.y += x.weights[across] * __uint_as_float(bits >> 8);
        }
        sum.x += y.weights[down] * line.x, sum.y += y.weights[down] * line.y;
    }
    return make_float2(sum.x * 0x1p29f, sum.y * 0x1p29f);
}

// For NV12, which decoders give, reduced by no more than N / 2.
template <int N> struct alignas(16) QuickRay {
    FixedTaps<N> luma;
    FixedTaps<(N > 4 ? N / 2 : 2)> chroma;
    bool is_inside;

    QuickRay() = default;
    INLINE QuickRay(Ray ray) : luma(Taps(ray, false), ray.length), chroma(Taps(ray, true), (ray.length + 1) / 2), is_inside(ray.is_inside) {}
};

template <int N> INLINE float3 sample(const Picture &picture, const QuickRay<N> &x, const QuickRay<N> &y) {
    float2 chroma = weigh_few<unsigned short>(picture.components[1], x.chroma, y.chroma);
    return make_float3(weigh_few<u8>(picture.components[0], x.luma, y.luma).x, chroma.x, chroma.y);
}

#if __CUDA_ARCH__ >= 610
// Whole words take half as many reads, and dp2a weighs two of their bytes at once. Each row starts on a word, and no
// word is read that has none of the row's bytes.
INLINE float3 sample(const Picture &picture, const QuickRay<6> &x, const QuickRay<6> &y) {
    const Component &luma = picture.components[0], &chroma = picture.components[1];
    float3 sum = {};
    int skipped = x.luma.first & 3;
    const char *first = row_of(luma.address + (x.luma.first - skipped), y.luma.first, luma.pitch);
#pragma unroll
    for (int down = 0; down < 6; down++) {
        const unsigned *row = (const unsigned *) (down ? row_of(first, down, luma.pitch) : first);
        unsigned a = __ldg(row), b = __ldg(row + 1), c = skipped == 3 ? __ldg(row + 2) : 0;
        unsigned low = __funnelshift_r(a, b, 8 * skipped), high = __funnelshift_r(b, c, 8 * skipped);
        unsigned line = __dp2a_lo(x.luma.pairs[0], low, __dp2a_hi(x.luma.pairs[1], low, __dp2a_lo(x.luma.pairs[2], high, 0u)));
        sum.x += y.luma.weights[down] * __uint_as_float(line);
    }
    skipped = x.chroma.first & 1;
    first = row_of(chroma.address + 2 * (x.chroma.first - skipped), y.chroma.first, chroma.pitch);
#pragma unroll
    for (int down = 0; down < 3; down++) {
        const unsigned *row = (const unsigned *) (down ? row_of(first, down, chroma.pitch) : first);
        unsigned a = __ldg(row), b = __ldg(row + 1);
        auto line = [&](unsigned places) {
            unsigned bytes = __byte_perm(a, b, places + 0x222 * skipped);
            return __uint_as_float(__dp2a_lo(x.chroma.pairs[0], bytes, __dp2a_hi(x.chroma.pairs[1], bytes, 0u)));
        };
        sum.y += y.chroma.weights[down] * line(0x420), sum.z += y.chroma.weights[down] * line(0x531);
    }
    return make_float3(sum.x * 0x1p74f, sum.y * 0x1p74f, sum.z * 0x1p74f);
}
#endif

INLINE float3 sample(const Picture &picture, Ray across, Ray down) {
    float samples[3] = {};
#pragma unroll
    for (int index = 0; index < 3; index++) {
        if (index > 0 && picture.model == GREY) break;
        const Component &it = picture.components[index];
        Taps x(across, it.is_narrow), y(down, it.is_short);
        if (picture.word == 1) samples[index] = it.step == 1 ? weigh<u8, 1, 4>(it, x, y) : weigh<u8, 0, 4>(it, x, y);
        else samples[index] = picture.word == 2 ? weigh<unsigned short, 0, 4>(it, x, y) : weigh<unsigned, 0, 2>(it, x, y);
    }
    return make_float3(samples[0], samples[1], samples[2]);
}

// Stores `colour_at(line)` for each line of the block's tile that is this thread's. The reads of AT_ONCE lines overlap.
template <int AT_ONCE, class ColourAt> INLINE void fill_tile(const Output &out, i64 image, ColourAt colour_at) {
    int x = blockIdx.x * 32 + threadIdx.x, top = blockIdx.y * TILE_HEIGHT, end = x < out.width ? min(TILE_HEIGHT, out.height - top) : 0;
    char *address = out.address + image * out.strides[0] + (top + threadIdx.y) * out.strides[2] + x * out.strides[3];
#pragma unroll 1
    for (int line = threadIdx.y; line < end; line += AT_ONCE * LINES) {
        float3 colours[AT_ONCE];
#pragma unroll
        for (int each = 0; each < AT_ONCE; each++) colours[each] = colour_at(line + each * LINES);
        auto store = [&](auto convert) {
#pragma unroll
            for (int each = 0; each < AT_ONCE; each++, address += LINES * out.strides[2]) {
                if (line + each * LINES >= end) break;
                auto *red = (decltype(convert(0))*) address;
                *red = convert(colours[each].x * out.scales[0] + out.offsets[0]);
                *decltype(red)(address + out.strides[1]) = convert(colours[each].y * out.scales[1] + out.offsets[1]);
                *decltype(red)(address + 2 * out.strides[1]) = convert(colours[each].z * out.scales[2] + out.offsets[2]);
            }
        };
        if (out.size == 2) store([](float value) { unsigned short bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); return bits; });
        else if (out.size == 4) store([](float value) { return value; });
        else store([](float value) { return u8(__float2int_rn(value)); });
    }
}

// The block's first threads each work out the ray of one row or column.
// Only quick rays can take several lines at once, with no branch, since their taps are within the picture even for the bars.
template <class AnyRay, bool MAY_BE_SWAPPED, int AT_ONCE = 1> INLINE void resize(const Picture &picture, Box source, Box placement, const Output &out, i64 image, void *room) {
    int thread = threadIdx.y * 32 + threadIdx.x, pixel = thread < 32 ? blockIdx.x * 32 + thread : blockIdx.y * TILE_HEIGHT + thread - 32;
    AnyRay *columns = (AnyRay *) room, *rows = columns + 32;
    if (thread < 32 + TILE_HEIGHT) columns[thread] = Ray(picture, source, placement, out.filter, thread >= 32, pixel);
    ToRgb to_rgb = picture.to_rgb();
    __syncthreads();
    AnyRay column = columns[threadIdx.x];
    fill_tile<AT_ONCE>(out, image, [&](int line) {
        AnyRay row = rows[line];
        bool is_inside = row.is_inside && column.is_inside;
        if (AT_ONCE == 1 && !is_inside) return make_float3(out.pad, out.pad, out.pad);
        bool is_swapped = MAY_BE_SWAPPED && picture.turn & SWAP;
        float3 rgb = to_rgb(sample(picture, is_swapped ? AnyRay(row) : AnyRay(column), is_swapped ? AnyRay(column) : AnyRay(row)));
        return make_float3(is_inside ? rgb.x : out.pad, is_inside ? rgb.y : out.pad, is_inside ? rgb.z : out.pad);
    });
}

INLINE void resize(const Picture &picture, Box source, Box placement, const Output &out, i64 image) {
    __shared__ QuickRay<6> room[32 + TILE_HEIGHT];
    int left = blockIdx.x * 32, top = blockIdx.y * TILE_HEIGHT;
    if (top >= placement.bottom || top + TILE_HEIGHT <= placement.top || left >= placement.right || left + 32 <= placement.left)
        return fill_tile<1>(out, image, [&](int) { return make_float3(out.pad, out.pad, out.pad); });
    const Component &luma = picture.components[0], &chroma = picture.components[1];
    bool is_nv12 = luma.step == 1 && chroma.step == 2 && chroma.is_narrow && chroma.is_short && picture.components[2].address == chroma.address + 1;
    is_nv12 = is_nv12 && (i64(luma.address) | i64(chroma.address) | luma.pitch | chroma.pitch) % 4 == 0 && min(picture.width, picture.height) >= 6;
    auto scale = [&](bool is_row) { return Ray(picture, source, placement, out.filter, is_row, 0).scale; };
    float most = is_nv12 ? fmaxf(scale(false), scale(true)) : 99;
    bool is_swapped = picture.turn & SWAP;
    if (most < 1.001f && is_swapped) resize<QuickRay<2>, true>(picture, source, placement, out, image, room);
    else if (most < 1.001f) resize<QuickRay<2>, false, 2>(picture, source, placement, out, image, room);
    else if (most < 3.001f && !is_swapped) resize<QuickRay<6>, false, 2>(picture, source, placement, out, image, room);
    else resize<Ray, true>(picture, source, placement, out, image, room);
}

// As `geometry.rs` places a whole frame.
INLINE Box place(float width, float height, const Output &out) {
    float across = out.width / width, down = out.height / height, scale = out.fit == CROP ? fmaxf(across, down) : fminf(across, down);
    if (out.fit == STRETCH) return {0, 0, float(out.width), float(out.height)};
    width = fmaxf(rintf(width * scale), 1), height = fmaxf(rintf(height * scale), 1);
    float left = truncf((out.width - width) / 2), top = truncf((out.height - height) / 2);
    return {left, top, left + width, top + height};
}

// `boxes` is empty for whole frames. Otherwise it is [frames, count, 4], or [1, count, 5] with each one's frame first.
extern "C" __global__ void __launch_bounds__(256, 4) prepare(Pictures pictures, Output out, view<const float, 3> boxes, void *, MEMORY(const void *)) {
    i64 image = i64(out.first) + blockIdx.z, frame = image;
    bool is_region = boxes.extent(2) > 0, is_known = true;
    Box box;
    if (boxes.extent(2) == 4) frame = image / boxes.extent(1), box = box_at(boxes, frame, image % boxes.extent(1));
    else if (is_region) {
        float named = boxes.unchecked(0, image, 0);
        is_known = named >= 0 && named < pictures.total, frame = is_known ? named : 0, box = box_at(boxes, 0, image, 1);
    }
    if (frame < pictures.first || frame >= pictures.first + pictures.count) return;
    Picture picture = pictures.all[frame - pictures.first];
    Box placement = picture.placement;
    if (!is_region) box = {0, 0, float(picture.across()), float(picture.down())};
    else placement = is_known && has_area(box) ? place((box.right - box.left) * picture.aspect, box.bottom - box.top, out) : Box{};
    resize(picture, box, placement, out, image);
}

// From the model's pixels to the upright frame's, and no further than its edges.
extern "C" __global__ void map_boxes(Pictures pictures, view<const float, 3> boxes, view<float, 3> out) {
    i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x, frame = pictures.first + blockIdx.y;
    if (at >= 4 * boxes.extent(1)) return;
    Picture picture = pictures.all[blockIdx.y];
    Box placed = picture.placement;
    float start = at % 2 ? placed.top : placed.left, end = at % 2 ? placed.bottom : placed.right, length = at % 2 ? picture.down() : picture.across();
    out(frame, at / 4, at % 4) = fminf(fmaxf((boxes(frame, at / 4, at % 4) - start) * length / (end - start), 0), length);
}
