// Draws on frames in their own format. A thread has two by two pixels, which are all that can share a sample.

constexpr int GLYPH = 8, TILE_WIDTH = 64, TILE_HEIGHT = 16;

// Neighbouring classes get distant hues, all light enough for black text.
INLINE float3 colour_of(i64 kind) {
    float hue = (unsigned(kind) * 0x9e3779b9u + 0x55555555u) * 0x1p-32f;
    auto channel = [=](float turn) { return 0.25f + 0.75f * __saturatef(fabsf((hue + turn - floorf(hue + turn)) * 6 - 3) - 1); };
    return make_float3(channel(0), channel(2 / 3.f), channel(1 / 3.f));
}

struct Quad {
    int x, y;
    // The fourth part is the opacity.
    float4 colours[4];

    INLINE Quad() : x(blockIdx.x * TILE_WIDTH + 2 * threadIdx.x), y(blockIdx.y * TILE_HEIGHT + 2 * threadIdx.y), colours() {}

    INLINE float2 upright(const Picture &picture, int pixel) const { return picture.upright(x + pixel % 2 + 0.5f, y + pixel / 2 + 0.5f); }

    INLINE void set(int pixel, float3 rgb, float opacity) { colours[pixel] = make_float4(rgb.x, rgb.y, rgb.z, opacity); }

    INLINE void paint(const Picture &picture) const {
#pragma unroll
        for (int index = 0; index < 12; index++) {
            const Component &it = picture.components[index / 4];
            int pixel = index % 4, shared = it.is_narrow | it.is_short << 1;
            if (pixel & shared || index >= 4 && picture.model == GREY) continue;
            float painted = 0, covered = 0, count = 0;
#pragma unroll
            for (int other = 0; other < 4; other++) {
                if ((other & ~shared) != pixel || x + other % 2 >= picture.width || y + other / 2 >= picture.height) continue;
                float4 colour = colours[other];
                if (colour.w > 0) painted += colour.w * picture.from_rgb(make_float3(colour.x, colour.y, colour.z), index / 4);
                covered += colour.w, count++;
            }
            if (covered == 0) continue;
            char *at = it.address + i64((y + pixel / 2) >> it.is_short) * it.pitch + ((x + pixel % 2) >> it.is_narrow) * it.step;
            auto blend = [=](unsigned old, unsigned most) { return min(__float2uint_rn(old + (painted - covered * old) / count), most); };
            // Of a 16-bit word, the bits below `shift` stay clear.
            if (picture.word == 1) *(u8 *) at = blend(*(u8 *) at, 255);
            else if (picture.word == 2) *(unsigned short *) at = blend(*(unsigned short *) at, picture.middle * 2 - 1) >> it.shift << it.shift;
            else *(unsigned *) at = *(unsigned *) at & ~(1023u << it.shift) | blend(*(unsigned *) at >> it.shift & 1023, 1023) << it.shift;
        }
    }
};

INLINE bool contains(Box box, float2 at) { return at.x >= box.left && at.x < box.right && at.y >= box.top && at.y < box.bottom; }

struct Mark {
    Box outer, inner, label;
    i64 kind;
};

// A row of `labels` is a class's number of letters, and then each letter's 8 by 8 bits. `classes` and `labels` may be empty.
extern "C" __global__ void __launch_bounds__(256) draw_boxes(
    Pictures pictures, view<const float, 3> boxes, view<const i64, 2> classes, view<const unsigned long long, 2> labels, MEMORY(void *)) {
    __shared__ Mark marks[256];
    __shared__ unsigned touching[8];
    Picture picture = pictures.all[blockIdx.z];
    if (blockIdx.x * TILE_WIDTH >= picture.width || blockIdx.y * TILE_HEIGHT >= picture.height) return;
    i64 frame = pictures.first + blockIdx.z;
    int thread = threadIdx.y * 32 + threadIdx.x, zoom = max(1, (min(picture.width, picture.height) + 270) / 540), line = zoom + 1;
    float2 a = picture.upright(blockIdx.x * TILE_WIDTH, blockIdx.y * TILE_HEIGHT);
    float2 b = picture.upright((blockIdx.x + 1) * TILE_WIDTH, (blockIdx.y + 1) * TILE_HEIGHT);
    Box tile = {fminf(a.x, b.x), fminf(a.y, b.y), fmaxf(a.x, b.x), fmaxf(a.y, b.y)};
    auto meets = [=](Box box) { return box.left < tile.right && box.right > tile.left && box.top < tile.bottom && box.bottom > tile.top; };
    Quad quad;
    bool is_touched = false;
    // From the last box to the first, which so ends up on top.
    for (i64 end = boxes.extent(1); end > 0; end -= 256) {
        i64 index = end - 1 - thread;
        bool touches = false;
        if (index >= 0) {
            Box box = box_at(boxes, frame, index), outer = {rintf(box.left), rintf(box.top), rintf(box.right), rintf(box.bottom)};
            Box inner = {outer.left + line, outer.top + line, outer.right - line, outer.bottom - line};
            i64 kind = classes.size() > 0 ? classes.unchecked(frame, index) : 0;
            float width = labels.contains(kind, 0) ? int(labels.unchecked(kind, 0)) * GLYPH * zoom : 0, height = (GLYPH + 2) * zoom;
            float left = fmaxf(fminf(outer.left, picture.across() - width), 0), top = outer.top >= height ? outer.top - height : fmaxf(outer.top, 0);
            Box label = {left, top, left + width, top + height};
            bool is_hollow = tile.left >= inner.left && tile.right <= inner.right && tile.top >= inner.top && tile.bottom <= inner.bottom;
            bool is_visible = has_area(box) && kind >= 0 && box.right > 0 && box.bottom > 0 && box.left < picture.across() && box.top < picture.down();
            touches = is_visible && (meets(outer) && !is_hollow || width > 0 && meets(label));
            if (touches) marks[thread] = {outer, inner, label, kind};
        }
        unsigned of_warp = __ballot_sync(~0u, touches);
        if (threadIdx.x == 0) touching[threadIdx.y] = of_warp;
        if (!__syncthreads_or(touches)) continue;
        is_touched = true;
        for (int warp = 0; warp < 8; warp++)
            for (unsigned rest = touching[warp]; rest; rest &= rest - 1) {
                const Mark &mark = marks[32 * warp + __ffs(rest) - 1];
#pragma unroll
                for (int pixel = 0; pixel < 4; pixel++) {
                    float2 at = quad.upright(picture, pixel);
                    bool is_label = contains(mark.label, at), is_ink = false;
                    if (is_label) {
                        unsigned column = int(at.x - mark.label.left) / zoom, row = int(at.y - mark.label.top) / zoom - 1;
                        is_ink = row < GLYPH && labels.unchecked(mark.kind, 1 + column / GLYPH) >> (GLYPH * row + column % GLYPH) & 1;
                    }
                    if (is_label || contains(mark.outer, at) && !contains(mark.inner, at))
                        quad.set(pixel, is_ink ? make_float3(0, 0, 0) : colour_of(mark.kind), 1);
                }
            }
        __syncthreads();
    }
    if (is_touched && quad.colours[0].w + quad.colours[1].w + quad.colours[2].w + quad.colours[3].w > 0) quad.paint(picture);
}

// `masks` is [frames, rows, columns] of classes, with 0 for none. It covers a model's input of `width` by `height`.
extern "C" __global__ void __launch_bounds__(256) draw_masks(
    Pictures pictures, view<const int, 3> masks, float width, float height, float opacity, MEMORY(void *)) {
    Picture picture = pictures.all[blockIdx.z];
    Box placed = picture.placement;
    Quad quad;
    if (quad.x >= picture.width || quad.y >= picture.height) return;
#pragma unroll
    for (int pixel = 0; pixel < 4; pixel++) {
        float2 at = quad.upright(picture, pixel);
        int column = floorf((placed.left + at.x / picture.across() * (placed.right - placed.left)) / width * masks.extent(2));
        int row = floorf((placed.top + at.y / picture.down() * (placed.bottom - placed.top)) / height * masks.extent(1));
        int frame = pictures.first + blockIdx.z, kind = masks.contains(frame, row, column) ? masks.unchecked(frame, row, column) : 0;
        if (kind > 0) quad.set(pixel, colour_of(kind), opacity);
    }
    quad.paint(picture);
}
