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

    // From 0 to 1.
    INLINE float3 to_rgb(float3 samples) const {
        float scale = __fdividef(1, span), y = (samples.x - black) * scale;
        if (model == GREY) samples = make_float3(y, y, y);
        else if (model == RGB) samples = make_float3(y, (samples.y - black) * scale, (samples.z - black) * scale);
        else {
            scale = __fdividef(2, chroma_span);
            float r = (samples.z - middle) * scale * (1 - red), b = (samples.y - middle) * scale * (1 - blue);
            samples = make_float3(y + r, y - __fdividef(red * r + blue * b, 1 - red - blue), y + b);
        }
        return make_float3(__saturatef(samples.x), __saturatef(samples.y), __saturatef(samples.z));
    }

    INLINE float from_rgb(float3 rgb, int component) const {
        float y = red * rgb.x + (1 - red - blue) * rgb.y + blue * rgb.z;
        if (model == RGB) return black + span * (component == 0 ? rgb.x : component == 1 ? rgb.y : rgb.z);
        if (component == 0) return black + span * y;
        return middle + chroma_span / 2 * (component == 1 ? __fdividef(rgb.z - y, 1 - blue) : __fdividef(rgb.x - y, 1 - red));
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
