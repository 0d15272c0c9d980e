// A frame as the kernels see it, in any format. `pixels.rs` writes these structs.

#include <cudagst/view.h>
using cudagst::view;

#define INLINE __device__ __forceinline__

typedef unsigned char u8;
typedef long long i64;

constexpr int MOST = 32;
enum { YUV, RGB, GREY };
// From the upright picture to the stored one: swap the axes, and then run one or both backwards.
enum { SWAP = 1, FLIP_X = 2, FLIP_Y = 4 };

struct Component {
    char *address;
    int pitch;
    // The bytes from one sample to the next, whether each axis has half the samples, and a 10-bit field's first bit.
    u8 step, is_narrow, is_short, shift;
};

struct Box { float left, top, right, bottom; };

// From a pixel's samples to colours from 0 to 1, as a matrix whose last column is added.
struct ToRgb {
    float4 rows[3];

    INLINE float3 operator()(float3 it) const {
        auto colour = [=](float4 row) { return __saturatef(fmaf(row.x, it.x, fmaf(row.y, it.y, fmaf(row.z, it.z, row.w)))); };
        return make_float3(colour(rows[0]), colour(rows[1]), colour(rows[2]));
    }
};

struct Picture {
    Component components[3];
    int width, height;
    u8 word, model, turn, cosited;
    // The upright pixel's width over its height.
    float aspect;
    // The luma of red and of blue, and the ranges of the samples as they are stored.
    float red, blue, black, span, middle, chroma_span;
    // Where the whole upright picture lies in the model's input.
    Box placement;

    INLINE int across() const { return turn & SWAP ? height : width; }
    INLINE int down() const { return turn & SWAP ? width : height; }

    INLINE float2 upright(float x, float y) const {
        x = turn & FLIP_X ? width - x : x, y = turn & FLIP_Y ? height - y : y;
        return turn & SWAP ? make_float2(y, x) : make_float2(x, y);
    }

    INLINE ToRgb to_rgb() const {
        float y = __fdividef(1, span), floor = -black * y;
        if (model == GREY) return {{{y, 0, 0, floor}, {y, 0, 0, floor}, {y, 0, 0, floor}}};
        if (model == RGB) return {{{y, 0, 0, floor}, {0, y, 0, floor}, {0, 0, y, floor}}};
        float r = __fdividef(2 - 2 * red, chroma_span), b = __fdividef(2 - 2 * blue, chroma_span), g = __fdividef(-1, 1 - red - blue);
        auto row = [&](float u, float v) { return make_float4(y, u, v, floor - (u + v) * middle); };
        return {{row(0, r), row(g * blue * b, g * red * r), row(b, 0)}};
    }

    INLINE float3 from_rgb(float3 rgb) const {
        if (model == RGB) return make_float3(black + span * rgb.x, black + span * rgb.y, black + span * rgb.z);
        float y = red * rgb.x + (1 - red - blue) * rgb.y + blue * rgb.z;
        auto chroma = [&](float colour, float luma) { return middle + chroma_span / 2 * __fdividef(colour - y, 1 - luma); };
        return make_float3(black + span * y, chroma(rgb.z, blue), chroma(rgb.x, red));
    }
};

// A launch takes the frames from `first` on, of `total`.
struct Pictures {
    int first, count, total, unused;
    Picture all[MOST];
};

// Each frame's memory, which tells the library what a kernel reads or writes. The addresses are in `Pictures`.
#define FOUR(type) type, type, type, type
#define SIXTEEN(type) FOUR(type), FOUR(type), FOUR(type), FOUR(type)
#define MEMORY(type) SIXTEEN(type), SIXTEEN(type)

INLINE Box box_at(const view<const float, 3> &boxes, i64 frame, i64 index, int skipped = 0) {
    auto part = [&](int at) { return boxes.unchecked(frame, index, skipped + at); };
    return {part(0), part(1), part(2), part(3)};
}

// It is also false for NaN.
INLINE bool has_area(Box box) { return box.right > box.left && box.bottom > box.top; }
