// How a formula's kernel finds and reads its operands. Before this come N, their number, with the output last; V, the
// elements that a thread takes at once; and SLOTS, the number of scalars.

struct Slot { uint64 low, high; };
struct Scalars { Slot slots[SLOTS]; };

// For each operand, an element's address, or for `index()` its value.
struct Places { int64 of[N]; };

struct Axis {
    uint64 length;
    // For dividing by the length.
    uint32 magic, shift;
    int64 strides[N];
};

__device__ __noinline__ uint64 divide_slowly(uint64 a, uint64 b) { return a / b; }

// Axes, the innermost first. That one counts groups of `width` elements.
template <int RANK> struct Walk {
    uint64 count;
    Axis axes[RANK];

    // Moves to the group with this number, and returns its first index along the innermost axis.
    INLINE uint64 locate(uint64 number, int width, Places &places) const {
        uint64 innermost;
#pragma unroll
        for (int at = 0; at < RANK; at++) {
            const Axis &axis = axes[at];
            uint64 index = number;
            if (at + 1 < RANK) {
                number = count >> 31 ? divide_slowly(index, axis.length) : (__umulhi(index, axis.magic) + uint32(index)) >> axis.shift;
                index -= number * axis.length;
            }
            if (at == 0) innermost = index *= width;
#pragma unroll
            for (int operand = 0; operand < N; operand++) places.of[operand] += index * axis.strides[operand];
        }
        return innermost;
    }
};

INLINE void step(Places &places, const Axis &axis) {
#pragma unroll
    for (int operand = 0; operand < N; operand++) places.of[operand] += axis.strides[operand];
}

template <class T> INLINE T &element(int64 address) { return *(T *) address; }

// The ways to read W elements of an operand.
template <class T, int W> struct Adjacent {
    Vector<T, W> all;
    INLINE void fetch(int64 address, int64) { all = element<Vector<T, W>>(address); }
    INLINE T operator[](int lane) const { return all.lanes[lane]; }
};
template <class T, int W> struct Repeated {
    T one;
    INLINE void fetch(int64 address, int64) { one = element<T>(address); }
    INLINE T operator[](int) const { return one; }
};
template <class T, int W> struct Scattered {
    T all[W];
    INLINE void fetch(int64 address, int64 stride) {
#pragma unroll
        for (int lane = 0; lane < W; lane++) all[lane] = element<T>(address + lane * stride);
    }
    INLINE T operator[](int lane) const { return all[lane]; }
};
template <class T, int W> struct Counted {
    int64 first, step;
    INLINE void fetch(int64 place, int64 stride) { first = place, step = stride; }
    INLINE int64 operator[](int lane) const { return first + lane * step; }
};
