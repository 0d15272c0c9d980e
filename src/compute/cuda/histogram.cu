// Counts a packed tensor's values in equal bins. Before this come T, Guess, in which a bin is estimated, and Edge, the
// type that NumPy has the edges in.

struct Parameters {
    const T *in;
    uint64 *counts;
    uint64 length, bins;
    // Whether the block counts in shared memory first.
    uint64 is_private;
    double low, high, step;
    // An estimate that is no nearer than this to an edge is right.
    double margin;
};

__device__ __noinline__ int exact_bin(Edge x, int bins, double low, double high, double step) {
    if (!(x >= Edge(low) && x <= Edge(high))) return -1;
    int bin = fmin(fmax((x - low) / step, 0.0), bins - 1.0);
    while (bin > 0 && x < Edge(bin * step + low)) bin--;
    while (bin + 1 < bins && x >= Edge((bin + 1) * step + low)) bin++;
    return bin;
}

extern "C" __global__ void __launch_bounds__(BLOCK) histogram(Parameters p) {
    begin_kernel();
    extern __shared__ uint32 tally[];
    constexpr int V = 16 / sizeof(T);
    int bins = p.bins;
    Guess low = p.low, scale = 1 / p.step, margin = p.margin, last = bins;
    auto count = [&](T value) {
        Guess guess = (cast<Guess>(value) - low) * scale, whole = floor(guess);
        int bin = guess >= 0 && guess < last ? int(whole) : -1;
        if (!(guess - whole > margin && guess - whole < 1 - margin)) bin = exact_bin(cast<Edge>(value), bins, p.low, p.high, p.step);
        if (bin >= 0 && p.is_private) atomicAdd(&tally[bin], 1);
        else if (bin >= 0) atomicAdd(&p.counts[bin], 1ull);
    };
    for (int bin = threadIdx.x; p.is_private && bin < bins; bin += BLOCK) tally[bin] = 0;
    __syncthreads();

    uint64 thread = uint64(blockIdx.x) * BLOCK + threadIdx.x, threads = uint64(gridDim.x) * BLOCK;
    uint64 vectors = uint64(p.in) % 16 == 0 ? p.length / V / 2 : 0;
    for (uint64 at = thread; at < vectors; at += threads) {
        Vector<T, V> first = ((const Vector<T, V> *) p.in)[at], second = ((const Vector<T, V> *) p.in)[vectors + at];
#pragma unroll
        for (int lane = 0; lane < V; lane++) count(first.lanes[lane]), count(second.lanes[lane]);
    }
    for (uint64 at = 2 * V * vectors + thread; at < p.length; at += threads) count(p.in[at]);

    __syncthreads();
    for (int bin = threadIdx.x; p.is_private && bin < bins; bin += BLOCK)
        if (uint64 found = tally[bin]) atomicAdd(&p.counts[bin], found);
}
