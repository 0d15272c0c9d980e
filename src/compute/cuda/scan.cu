// Cumulative sums of packed tensors. Before this come the types In, Sum and Out, and V, the elements of a vector.

constexpr int WORDS = sizeof(Sum) / 4;

// A vector of T, as a type that can be read and written past the caches. Those are left to `status`.
template <class T, int SIZE = V * sizeof(T)>
using Streamed = typename Choice<SIZE <= 4, typename Choice<SIZE == 2, uint16, uint32>::Type, typename Choice<SIZE == 8, uint2, uint4>::Type>::Type;

struct Parameters {
    const In *in;
    Out *out;
    // The tensor as [outer, length, inner].
    uint64 outer, length, inner;
    // For tiles: those of a row, and each row's room in `status`, which starts as zeros.
    uint64 tiles, room;
    volatile uint64 *status;
};

// For many short lines, or lines that lie side by side: one thread walks each.
extern "C" __global__ void __launch_bounds__(BLOCK) lines(Parameters p) {
    begin_kernel();
    uint64 line = uint64(blockIdx.x) * BLOCK + threadIdx.x, outer = line / p.inner;
    if (outer >= p.outer) return;
    uint64 at = outer * p.length * p.inner + (line - outer * p.inner);
    Sum sum = {};
    for (uint64 done = 0; done < p.length; done += 16, at += 16 * p.inner) {
        In values[16];
#pragma unroll
        for (int each = 0; each < 16; each++)
            if (done + each < p.length) values[each] = p.in[at + each * p.inner];
#pragma unroll
        for (int each = 0; each < 16; each++)
            if (done + each < p.length) p.out[at + each * p.inner] = cast<Out>(sum = sum + cast<Sum>(values[each]));
    }
}

// Each 32 bits of a sum travel with a flag of their own, so no fence is needed.
INLINE void publish(volatile uint64 *to, Sum sum) {
    auto parts = reinterpret<Vector<uint32, WORDS>>(sum);
    for (int word = 0; word < WORDS; word++) to[word] = 1ull << 32 | parts.lanes[word];
}

INLINE Sum await(volatile uint64 *from) {
    Vector<uint32, WORDS> parts;
    for (int word = 0; word < WORDS; word++) {
        uint64 seen;
        while ((seen = from[word]) == 0) {}
        parts.lanes[word] = seen;
    }
    return reinterpret<Sum>(parts);
}

// For long rows, in one pass. `status` is a tree: the sums of tiles, then those of each 32 tiles, and so on. What comes
// before a tile is at most 31 nodes of each level, so the order of the additions does not depend on timing.
template <int ROWS> INLINE void scan_tile(const Parameters &p) {
    constexpr int TILE = BLOCK * ROWS * V;
    __shared__ Sum of_warps[BLOCK / WARP], of_levels[BLOCK / WARP];
    int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    uint32 row = blockIdx.x / uint32(p.tiles), tile = blockIdx.x - row * uint32(p.tiles);
    const In *in = p.in + row * p.length + uint64(tile) * TILE;
    Out *out = p.out + row * p.length + uint64(tile) * TILE;
    uint64 left = p.length - uint64(tile) * TILE;
    bool is_whole = left >= TILE && uint64(in) % (V * sizeof(In)) == 0 && uint64(out) % (V * sizeof(Out)) == 0;
    int first = (warp * ROWS * WARP + lane) * V;

    Sum sums[ROWS][V], carried = {};
    if (is_whole) {
#pragma unroll
        for (int each = 0; each < ROWS; each++) {
            auto values = reinterpret<Vector<In, V>>(__ldcs((const Streamed<In> *) (in + first + each * WARP * V)));
            for (int part = 0; part < V; part++) sums[each][part] = cast<Sum>(values.lanes[part]);
        }
    } else {
#pragma unroll
        for (int each = 0; each < ROWS * V; each++) {
            int at = first + each / V * WARP * V + each % V;
            sums[each / V][each % V] = at < left ? cast<Sum>(in[at]) : Sum{};
        }
    }
#pragma unroll
    for (int each = 0; each < ROWS; each++) {
        for (int part = 1; part < V; part++) sums[each][part] = sums[each][part - 1] + sums[each][part];
        Sum through = warp_scan(sums[each][V - 1]), below = from_below(through, 1);
        Sum before = lane > 0 ? carried + below : carried;
        for (int part = 0; part < V; part++) sums[each][part] = before + sums[each][part];
        carried = carried + from_lane(through, WARP - 1);
    }
    if (lane == 0) of_warps[warp] = carried;
    __syncthreads();

    Sum before = {}, total = {};
    for (int other = 0; other < BLOCK / WARP; other++) {
        if (other == warp) before = total;
        total = total + of_warps[other];
    }
    auto node = [&](int level, uint32 index) {
        uint64 start = row * p.room;
        for (uint32 count = p.tiles; level > 0; level--, count = (count + 31) / 32) start += count;
        return p.status + (start + index) * WORDS;
    };
    if (p.tiles > 1) {
        // Each warp takes one level. The first two levels are published at once, or a chain of waits would form.
        uint32 index = uint64(tile) >> 5 * warp, place = index % 32;
        if (threadIdx.x == 0) publish(node(0, tile), total);
        Sum part = place == 0 ? Sum{} : warp_scan(lane < place ? await(node(warp, index - place + lane)) : Sum{});
        if (lane == WARP - 1) of_levels[warp] = part;
        if (threadIdx.x == WARP - 1 && place == 31) publish(node(1, tile / 32), part + total);
        __syncthreads();
        Sum earlier = {};
        for (int level = 0; level < BLOCK / WARP; level++) {
            earlier = of_levels[level] + earlier;
            if (threadIdx.x == 0 && level > 0 && level < 6 && (tile + 1) % (32u << 5 * level) == 0)
                publish(node(level + 1, tile >> 5 * (level + 1)), earlier + total);
        }
        before = earlier + before;
    }

#pragma unroll
    for (int each = 0; each < ROWS; each++) {
        Vector<Out, V> results;
        int at = first + each * WARP * V;
        for (int part = 0; part < V; part++) results.lanes[part] = cast<Out>(before + sums[each][part]);
        if (is_whole) __stcs((Streamed<Out> *) (out + at), reinterpret<Streamed<Out>>(results));
        else
            for (int part = 0; part < V; part++)
                if (at + part < left) out[at + part] = results.lanes[part];
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK) small_tiles(Parameters p) { begin_kernel(), scan_tile<1>(p); }
extern "C" __global__ void __launch_bounds__(BLOCK) large_tiles(Parameters p) { begin_kernel(), scan_tile<16>(p); }
