// Draws on frames in their own format. A thread has two by two pixels, which are all that can share a sample.

// A block takes a tile, and each of its warps a strip of that, a patch at a time.
constexpr int GLYPH = 8, TILE_WIDTH = 128, TILE_HEIGHT = 64, PATCH_WIDTH = 16, PATCH_HEIGHT = 8;

// Neighbouring classes get distant hues, all light enough for black text.
INLINE float3 colour_of(i64 kind) {
    float hue = (unsigned(kind) * 0x9e3779b9u + 0x55555555u) * 0x1p-32f;
    auto channel = [=](float turn) { return 0.25f + 0.75f * __saturatef(fabsf((hue + turn - floorf(hue + turn)) * 6 - 3) - 1); };
    return make_float3(channel(0), channel(2 / 3.f), channel(1 / 3.f));
}

// The paint on the pixels that share one sample, summed over them.
struct Coat {
    float painted, covered, count;

    INLINE void take(Coat &other) { painted += other.painted, covered += other.covered, count += other.count, other.covered = 0; }

    INLINE void apply(const Picture &picture, const Component &it, char *at) const {
        if (covered == 0) return;
        // Where it is covered, nothing is read, which would hold the warp up.
        auto blend = [&](const auto *word, int shift, unsigned most) {
            float old = covered == count ? 0 : *word >> shift & most;
            return min(__float2uint_rn(old + __fdividef(painted - covered * old, count)), most);
        };
        // Of a 16-bit word, the bits below `shift` stay clear.
        if (picture.word == 1) *(u8 *) at = blend((u8 *) at, 0, 255);
        else if (picture.word == 2) *(unsigned short *) at = blend((unsigned short *) at, 0, picture.middle * 2 - 1) >> it.shift << it.shift;
        else *(unsigned *) at = *(unsigned *) at & ~(1023u << it.shift) | blend((unsigned *) at, it.shift, 1023) << it.shift;
    }
};

struct Quad {
    int x, y;
    // The frame's own samples, and then the opacity.
    float4 colours[4];

    // In the warp's patch that starts at `left`.
    INLINE Quad(int left) : x(left + threadIdx.x % 8 * 2), y(blockIdx.y * TILE_HEIGHT + threadIdx.y * PATCH_HEIGHT + threadIdx.x / 8 * 2), colours() {}

    INLINE float2 upright(const Picture &picture, int pixel) const { return picture.upright(x + pixel % 2 + 0.5f, y + pixel / 2 + 0.5f); }

    INLINE void set(int pixel, float3 samples, float opacity) { colours[pixel] = make_float4(samples.x, samples.y, samples.z, opacity); }

    INLINE void paint(const Picture &picture) const {
        if (colours[0].w + colours[1].w + colours[2].w + colours[3].w == 0) return;
#pragma unroll
        for (int index = 0; index < 3; index++) {
            if (index > 0 && picture.model == GREY) break;
            const Component &it = picture.components[index];
            Coat coats[4];
#pragma unroll
            for (int pixel = 0; pixel < 4; pixel++) {
                float4 colour = colours[pixel];
                float count = x + pixel % 2 < picture.width && y + pixel / 2 < picture.height, opacity = count * colour.w;
                coats[pixel] = {opacity * (index == 0 ? colour.x : index == 1 ? colour.y : colour.z), opacity, count};
            }
            if (it.is_narrow) coats[0].take(coats[1]), coats[2].take(coats[3]);
            if (it.is_short) coats[0].take(coats[2]), coats[1].take(coats[3]);
            char *at = it.address + i64(y >> it.is_short) * it.pitch + (x >> it.is_narrow) * it.step;
#pragma unroll
            for (int pixel = 0; pixel < 4; pixel++) coats[pixel].apply(picture, it, at + (pixel / 2 * it.pitch + pixel % 2 * it.step));
        }
    }
};

INLINE bool contains(Box box, float2 at) { return at.x >= box.left && at.x < box.right && at.y >= box.top && at.y < box.bottom; }

struct alignas(16) Mark {
    Box outer, inner, label;
    float3 colour;
    const unsigned long long *letters;
};

// A row of `labels` is a class's number of letters, and then each letter's 8 by 8 bits. `classes` and `labels` may be empty.
extern "C" __global__ void __launch_bounds__(256, 4) draw_boxes(
    Pictures pictures, view<const float, 3> boxes, view<const i64, 2> classes, view<const unsigned long long, 2> labels, MEMORY(void *)) {
    __shared__ Mark marks[256];
    Picture picture = pictures.all[blockIdx.z];
    int start = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT + threadIdx.y * PATCH_HEIGHT;
    if (start >= picture.width || blockIdx.y * TILE_HEIGHT >= picture.height) return;
    int thread = threadIdx.y * 32 + threadIdx.x, zoom = max(1, (min(picture.width, picture.height) + 270) / 540), line = zoom + 1;
    float3 ink = picture.from_rgb({});
    // From the last box to the first, which so ends up on top.
    for (i64 frame = pictures.first + blockIdx.z, end = boxes.extent(1); end > 0; end -= 256) {
        int count = min(end, 256ll);
        __syncthreads();
        if (thread < count) {
            Box box = box_at(boxes, frame, end - 1 - thread), outer = {rintf(box.left), rintf(box.top), rintf(box.right), rintf(box.bottom)};
            i64 kind = classes.size() > 0 ? classes.unchecked(frame, end - 1 - thread) : 0;
            float width = labels.contains(kind, 0) ? int(labels.unchecked(kind, 0)) * GLYPH * zoom : 0, height = width ? (GLYPH + 2) * zoom : 0;
            float left = fmaxf(fminf(outer.left, picture.across() - width), 0), above = outer.top >= height ? outer.top - height : fmaxf(outer.top, 0);
            Box inner = {outer.left + line, outer.top + line, outer.right - line, outer.bottom - line};
            bool is_visible = has_area(box) && kind >= 0 && box.right > 0 && box.bottom > 0 && box.left < picture.across() && box.top < picture.down();
            marks[thread] = is_visible ? Mark{outer, inner, {left, above, left + width, above + height}, picture.from_rgb(colour_of(kind)), width ? &labels.unchecked(kind, 1) : nullptr} : Mark{};
        }
        __syncthreads();
        // Which of 32 marks have ink in so many columns of the warp's strip.
        auto touching = [&](int first, int left, int width) {
            float2 a = picture.upright(left, top), b = picture.upright(left + width, top + PATCH_HEIGHT);
            Box area = {fminf(a.x, b.x), fminf(a.y, b.y), fmaxf(a.x, b.x), fmaxf(a.y, b.y)};
            auto meets = [=](Box box) { return box.left < area.right && box.right > area.left && box.top < area.bottom && box.bottom > area.top; };
            const Mark &it = marks[min(first + int(threadIdx.x), count - 1)];
            bool is_hollow = area.left >= it.inner.left && area.right <= it.inner.right && area.top >= it.inner.top && area.bottom <= it.inner.bottom;
            return __ballot_sync(~0u, first + threadIdx.x < count && (meets(it.outer) && !is_hollow || meets(it.label)));
        };
        for (int first = 0; first < count; first += 32)
            for (int left = touching(first, start, TILE_WIDTH) ? start : start + TILE_WIDTH; left < start + TILE_WIDTH; left += PATCH_WIDTH) {
                unsigned rest = touching(first, left, PATCH_WIDTH);
                if (rest == 0) continue;
                Quad quad(left);
                for (; rest; rest &= rest - 1) {
                    const Mark &mark = marks[first + __ffs(rest) - 1];
#pragma unroll
                    for (int pixel = 0; pixel < 4; pixel++) {
                        float2 at = quad.upright(picture, pixel);
                        bool is_label = contains(mark.label, at), is_ink = false;
                        if (is_label) {
                            int column = __fdividef(at.x - mark.label.left, zoom), row = int(__fdividef(at.y - mark.label.top, zoom)) - 1;
                            is_ink = unsigned(row) < GLYPH && __ldg(mark.letters + column / GLYPH) >> (GLYPH * row + column % GLYPH) & 1;
                        }
                        if (is_label || contains(mark.outer, at) && !contains(mark.inner, at)) quad.set(pixel, is_ink ? ink : mark.colour, 1);
                    }
                }
                quad.paint(picture);
            }
    }
}

// `masks` is [frames, rows, columns] of classes, with 0 for none. It covers a model's input of `width` by `height`.
extern "C" __global__ void __launch_bounds__(256) draw_masks(
    Pictures pictures, view<const int, 3> masks, float width, float height, float opacity, MEMORY(void *)) {
    Picture picture = pictures.all[blockIdx.z];
    Box placed = picture.placement;
    for (int left = blockIdx.x * TILE_WIDTH; left < (blockIdx.x + 1) * TILE_WIDTH && left < picture.width; left += PATCH_WIDTH) {
        Quad quad(left);
#pragma unroll
        for (int pixel = 0; pixel < 4; pixel++) {
            float2 at = quad.upright(picture, pixel);
            int column = floorf((placed.left + at.x / picture.across() * (placed.right - placed.left)) / width * masks.extent(2));
            int row = floorf((placed.top + at.y / picture.down() * (placed.bottom - placed.top)) / height * masks.extent(1));
            int frame = pictures.first + blockIdx.z, kind = masks.contains(frame, row, column) ? masks.unchecked(frame, row, column) : 0;
            if (kind > 0) quad.set(pixel, picture.from_rgb(colour_of(kind)), opacity);
        }
        quad.paint(picture);
    }
}
