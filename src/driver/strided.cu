// Strided copies. `scripts/compile-copies` compiles this to strided.ptx, so that the library needs no NVRTC for them.

typedef unsigned long long u64;
typedef long long i64;

const int BLOCK = 256, TILE = 64, MOST_AXES = 48;

// The innermost is first. A launch has fewer than 2^31 items.
struct Axis {
    i64 to, from;
    // The items along it, and how to divide by that.
    unsigned count, magic, shift;
    // The words along it.
    unsigned length;
};

struct Parameters {
    char *to;
    const char *from;
    unsigned count, n_axes;
    // In `rows`, a thread copies several words along the axis `unrolled`: from the index `first` times its item's,
    // `spread` apart. In `tiles`, a block takes a tile of the first two axes.
    unsigned unrolled, first, spread, word;
    Axis axes[MOST_AXES];
};

// Takes the next index from `number`.
__device__ inline unsigned split(unsigned &number, const Axis &axis) {
    unsigned rest = (__umulhi(number, axis.magic) + number) >> axis.shift, index = number - rest * axis.count;
    number = rest;
    return index;
}

template <class Word, int UNROLL> __device__ inline void rows(const Parameters &p) {
    unsigned number = blockIdx.x * BLOCK + threadIdx.x, first = 0;
    if (number >= p.count) return;
    i64 to = 0, from = 0;
#pragma unroll 1
    for (unsigned at = 0; at < p.n_axes; at++) {
        unsigned index = split(number, p.axes[at]);
        if (at == p.unrolled) first = index *= p.first;
        to += index * p.axes[at].to, from += index * p.axes[at].from;
    }
    unsigned length = p.axes[p.unrolled].length;
    i64 to_step = p.spread * p.axes[p.unrolled].to, from_step = p.spread * p.axes[p.unrolled].from;
    Word words[UNROLL];
#pragma unroll
    for (int each = 0; each < UNROLL; each++)
        if (first + each * p.spread < length) words[each] = *(const Word *) (p.from + from + each * from_step);
#pragma unroll
    for (int each = 0; each < UNROLL; each++)
        if (first + each * p.spread < length) *(Word *) (p.to + to + each * to_step) = words[each];
}

// The destination runs along the first axis and the source along the second, so a tile turns round in shared memory.
template <class Word> __device__ inline void tiles(const Parameters &p) {
    const int ROWS = BLOCK / TILE;
    __shared__ Word tile[TILE][TILE + (sizeof(Word) < 4 ? 4 / sizeof(Word) : 1)];
    const Axis &across = p.axes[0], &down = p.axes[1];
    unsigned number = blockIdx.x, left = split(number, across) * TILE, top = split(number, down) * TILE;
    i64 to = left * across.to + top * down.to, from = left * across.from + top * down.from;
#pragma unroll 1
    for (unsigned at = 2; at < p.n_axes; at++) {
        unsigned index = split(number, p.axes[at]);
        to += index * p.axes[at].to, from += index * p.axes[at].from;
    }
    unsigned lane = threadIdx.x % TILE, row = threadIdx.x / TILE, width = across.length - left, height = down.length - top;
    const char *source = p.from + from + lane * down.from + row * across.from;
    Word words[TILE / ROWS] = {};
#pragma unroll
    for (int each = 0; each < TILE / ROWS; each++, source += ROWS * across.from)
        if (lane < height && row + each * ROWS < width) words[each] = *(const Word *) source;
#pragma unroll
    for (int each = 0; each < TILE / ROWS; each++) tile[row + each * ROWS][lane] = words[each];
    __syncthreads();
    char *destination = p.to + to + lane * across.to + row * down.to;
#pragma unroll 4
    for (unsigned line = row; lane < width && line < TILE && line < height; line += ROWS, destination += ROWS * down.to)
        *(Word *) destination = tile[lane][line];
}

#define KERNEL(name, ...) \
    extern "C" __global__ void __launch_bounds__(BLOCK) cudagst_copy_##name(Parameters p) { __VA_ARGS__(p); }

KERNEL(rows_1, rows<unsigned char, 8>)
KERNEL(rows_2, rows<unsigned short, 8>)
KERNEL(rows_4, rows<unsigned, 8>)
KERNEL(rows_8, rows<u64, 4>)
KERNEL(rows_16, rows<uint4, 2>)
KERNEL(tiles_1, tiles<unsigned char>)
KERNEL(tiles_2, tiles<unsigned short>)
KERNEL(tiles_4, tiles<unsigned>)
KERNEL(tiles_8, tiles<u64>)
