// Stable sorts of the rows of a packed tensor. Before this come the types T and Index, HAS_INDEX, PASSES, THREADS and ITEMS.

constexpr int TILE = THREADS * ITEMS, WARPS = THREADS / WARP, DIGITS = 256;

struct Parameters {
    const T *from;
    // Null if only the indices are wanted.
    T *to;
    // Null in the first pass.
    const Index *from_index;
    // One of the two is null.
    Index *to_index;
    int64 *final_index;
    uint64 rows, length, tiles, pass;
    // All ones to sort from the greatest down.
    uint64 flip;
    // [rows, PASSES, DIGITS] and [rows, tiles, DIGITS], which start as zeros. Rows of one tile need neither.
    uint64 *counts;
    volatile uint64 *status;
};

// An unsigned number that sorts as the value does. The two zeros are equal, and NaN is last.
template <class U> INLINE Word<U> key_of(U value) {
    constexpr Word<U> SIGN = Word<U>(1) << (8 * sizeof(U) - 1);
    Word<U> bits = 0;
    memcpy(&bits, &value, sizeof value);
    if constexpr (is_real<U> || is_narrow<U>) {
        auto wide = cast<typename Choice<is<U, double>, double, float>::Type>(value);
        if (is<U, float8_e8m0fnu>) return bits;
        return wide != wide ? SIGN | (SIGN - 1) : bits >= SIGN ? SIGN - (bits - SIGN) : SIGN + bits;
    } else return is_signed<U> ? bits ^ SIGN : bits;
}

template <class U> INLINE uint32 digit_of(U value, int pass, uint32 flip) {
    if constexpr (is_complex<U>) {
        // By the imaginary part, the real part, and last by which of them are NaN.
        constexpr int HALF = sizeof(U) / 2;
        if (pass == 2 * HALF) return ((2 * (value.real != value.real) + (value.imag != value.imag)) ^ flip) & 255;
        return digit_of(pass < HALF ? value.imag : value.real, pass % HALF, flip);
    } else return (uint32(key_of(value) >> 8 * pass) ^ flip) & 255;
}

template <class U> INLINE int compare(U a, U b) {
    if constexpr (is_complex<U>) {
        int by_nan = int(digit_of(a, sizeof(U), 0)) - int(digit_of(b, sizeof(U), 0)), by_real = compare(a.real, b.real);
        return by_nan ? by_nan : by_real ? by_real : compare(a.imag, b.imag);
    } else return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

// For short rows: each element counts those that go before it.
extern "C" __global__ void __launch_bounds__(BLOCK) rank(Parameters p) {
    begin_kernel();
    uint64 at = uint64(blockIdx.x) * BLOCK + threadIdx.x;
    if (at >= p.rows * p.length) return;
    int length = p.length, index = at % length, place = 0, sign = p.flip ? -1 : 1;
    T own = p.from[at];
    at -= index;
    for (int other = 0; other < length; other++) place += sign * compare(p.from[at + other], own) < (other < index);
    if (p.to) p.to[at + place] = own;
    if (HAS_INDEX) p.final_index[at + place] = index;
}

// Counts the digits of every pass. Each row is shared among `tiles` blocks.
extern "C" __global__ void __launch_bounds__(BLOCK) count(Parameters p) {
    begin_kernel();
    __shared__ uint32 tally[PASSES][DIGITS];
    uint64 row = blockIdx.x / p.tiles;
    const T *from = p.from + row * p.length;
    for (int pass = 0; pass < PASSES; pass++) tally[pass][threadIdx.x] = 0;
    __syncthreads();
    for (uint64 first = blockIdx.x % p.tiles * 8 * BLOCK + threadIdx.x; first < p.length; first += p.tiles * 8 * BLOCK) {
        T values[8];
#pragma unroll
        for (int each = 0; each < 8; each++)
            if (first + each * BLOCK < p.length) values[each] = from[first + each * BLOCK];
#pragma unroll
        for (int each = 0; each < 8; each++)
            if (first + each * BLOCK < p.length)
                for (int pass = 0; pass < PASSES; pass++) atomicAdd(&tally[pass][digit_of(values[each], pass, p.flip)], 1);
    }
    __syncthreads();
    for (int pass = 0; pass < PASSES; pass++)
        if (uint64 found = tally[pass][threadIdx.x]) atomicAdd(&p.counts[(row * PASSES + pass) * DIGITS + threadIdx.x], found);
}

// For each of the first DIGITS threads, the sum of the values of those before it. All threads call it.
template <class U> INLINE U before_digit(U value) {
    __shared__ U of_warps[DIGITS / WARP];
    U through = warp_scan(value), before = through - value;
    if (threadIdx.x < DIGITS && threadIdx.x % WARP == WARP - 1) of_warps[threadIdx.x / WARP] = through;
    __syncthreads();
    for (int warp = 0; warp < DIGITS / WARP - 1; warp++)
        if (warp < threadIdx.x / WARP) before += of_warps[warp];
    return before;
}

// The lanes that have the same digit.
INLINE uint32 peers_of(uint32 digit) {
    uint32 peers = WHOLE_WARP;
#pragma unroll
    for (int bit = 0; bit < 8; bit++) {
        bool is_set = digit >> bit & 1;
        uint32 set = __ballot_sync(WHOLE_WARP, is_set);
        peers &= is_set ? set : ~set;
    }
    return peers;
}

// One pass of a radix sort, which reads and writes each element once. A tile learns where its digits go by looking back
// at earlier tiles, each of which publishes first its own counts and then the running ones.
extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT) scatter(Parameters p) {
    begin_kernel();
    __shared__ uint32 tally[WARPS][DIGITS];
    __shared__ union { T values[TILE]; Index indices[TILE]; } sorted;
    __shared__ int64 shifts[DIGITS];
    int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP, pass = p.pass, first = warp * ITEMS * WARP + lane;
    uint32 row = blockIdx.x / uint32(p.tiles), tile = blockIdx.x - row * uint32(p.tiles), flip = p.flip;
    uint64 row_start = row * p.length, start = uint64(tile) * TILE;
    int valid = p.length - start < TILE ? p.length - start : TILE;

    T values[ITEMS];
    const T *from = p.from + row_start + start;
#pragma unroll
    for (int each = 0; each < ITEMS; each++) values[each] = first + each * WARP < valid ? from[first + each * WARP] : T{};
    for (int digit = lane; digit < DIGITS; digit += WARP) tally[warp][digit] = 0;
    __syncwarp();

    // Each has its digit above its place. What pads the last tile has the last digit, and so stays at the end.
    uint32 places[ITEMS];
#pragma unroll
    for (int each = 0; each < ITEMS; each++) {
        uint32 digit = first + each * WARP < valid ? digit_of(values[each], pass, flip) : DIGITS - 1;
        uint32 peers = peers_of(digit), place = tally[warp][digit] + __popc(peers & ((1u << lane) - 1));
        __syncwarp();
        if (peers >> lane == 1) tally[warp][digit] = place + 1;
        __syncwarp();
        places[each] = digit << 16 | place;
    }
    __syncthreads();

    // The top byte of a status says of which pass it is, and whether its count is a running one.
    uint64 own = uint64(2 * pass + 1) << 56, running = uint64(2 * pass + 2) << 56, earlier = 0;
    volatile uint64 *status = p.status + uint64(blockIdx.x) * DIGITS + threadIdx.x;
    bool has_digit = threadIdx.x < DIGITS;
    uint32 total = 0;
    if (has_digit) {
        for (int other = 0; other < WARPS; other++) total += tally[other][threadIdx.x];
        if (tile > 0) *status = own | total;
    }
    uint32 begin = before_digit(total);
    if (p.tiles == 1) earlier = begin;
    else if (tile == 0) earlier = before_digit(has_digit ? p.counts[(uint64(row) * PASSES + pass) * DIGITS + threadIdx.x] : 0);
    if (has_digit)
        for (uint32 other = 0, next = begin; other < WARPS; other++) {
            uint32 count = tally[other][threadIdx.x];
            tally[other][threadIdx.x] = next;
            next += count;
        }
    __syncthreads();
#pragma unroll
    for (int each = 0; each < ITEMS; each++) {
        places[each] = (places[each] & 0xffff) + tally[warp][places[each] >> 16];
        sorted.values[places[each]] = values[each];
    }
    if (has_digit) {
        uint64 seen = tile == 0 ? running : 0;
        for (volatile uint64 *other = status - DIGITS; seen < running; other -= DIGITS) {
            while ((seen = *other) < own) {}
            earlier += seen << 8 >> 8;
        }
        if (p.tiles > 1) *status = running | (earlier + total);
        shifts[threadIdx.x] = row_start + earlier - begin;
    }
    __syncthreads();

    uint32 digits[ITEMS];
#pragma unroll
    for (int each = 0; each < ITEMS; each++) {
        int at = each * THREADS + threadIdx.x;
        T value = sorted.values[at];
        digits[each] = digit_of(value, pass, flip);
        if (at < valid && (!HAS_INDEX || p.to)) p.to[shifts[digits[each]] + at] = value;
    }
    if (!HAS_INDEX) return;
    __syncthreads();
#pragma unroll
    for (int each = 0; each < ITEMS; each++) {
        uint64 index = start + first + each * WARP;
        if (index < p.length) sorted.indices[places[each]] = p.from_index ? p.from_index[row_start + index] : index;
    }
    __syncthreads();
#pragma unroll
    for (int each = 0; each < ITEMS; each++) {
        int at = each * THREADS + threadIdx.x;
        if (at >= valid) break;
        if (p.to_index) p.to_index[shifts[digits[each]] + at] = sorted.indices[at];
        else p.final_index[shifts[digits[each]] + at] = sorted.indices[at];
    }
}
