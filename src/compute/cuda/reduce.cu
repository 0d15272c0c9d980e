// Reductions. The order of the steps depends only on the shape, the strides and the GPU.
//
// Before this come the formula's Item, the ranks KEPT and REDUCED, the types Value and Out, and OPERATION. With IS_INNER
// the vectors lie along a reduced axis, and else along a kept one, so that neighbouring threads read neighbouring memory.

constexpr int OUTS = IS_INNER ? 1 : V;

// For argmax and argmin.
struct Ranked {
    Value value;
    uint64 index;
};
using Partial = Choice<OPERATION == ARGMAX || OPERATION == ARGMIN, Ranked, Value>::Type;

template <class T> INLINE T limit(bool is_highest) {
    if constexpr (is_complex<T>) return {limit<decltype(T::real)>(is_highest), limit<decltype(T::real)>(is_highest)};
    else if constexpr (is_real<T>) return reinterpret<float>(is_highest ? 0x7f800000u : 0xff800000u);
    else if constexpr (is_signed<T>) return T((Word<T>(1) << (8 * sizeof(T) - 1)) - is_highest);
    else return T(0 - Word<T>(is_highest));
}

template <class T = Partial> INLINE T identity() {
    if constexpr (is<T, Ranked>) return {limit<Value>(OPERATION == ARGMIN), ~0ull};
    else if constexpr (OPERATION == MAX || OPERATION == MIN) return limit<T>(OPERATION == MIN);
    else return cast<T>(OPERATION == PROD);
}

template <class T> INLINE T combine(T a, T b) {
    if constexpr (is<T, Ranked>) {
        // The first of equals wins, and a NaN counts as the most extreme.
        auto beats = [](Value x, Value y) { return (OPERATION == ARGMAX ? y < x : x < y) | ((x != x) & (y == y)); };
        bool is_b = beats(b.value, a.value) | (!beats(a.value, b.value) & (b.index < a.index));
        return {is_b ? b.value : a.value, is_b ? b.index : a.index};
    } else if constexpr (OPERATION == MAX) return np::maximum(a, b);
    else if constexpr (OPERATION == MIN) return np::minimum(a, b);
    else if constexpr (OPERATION == PROD) return np::multiply(a, b);
    else return np::add(a, b);
}

// Pairwise.
template <int COUNT, class Each> INLINE Partial fold(Each each, int first = 0) {
    if constexpr (COUNT == 1) return each(first);
    else return combine(fold<COUNT / 2>(each, first), fold<COUNT / 2>(each, first + COUNT / 2));
}

// A thread's running total. Kahan's correction keeps a long sum as accurate as a short one.
template <class T> struct Total {
    T value = identity<T>(), lost = {};

    INLINE void add(T more) {
        if constexpr ((OPERATION == SUM || OPERATION == MEAN) && (is_real<T> || is_complex<T>)) {
            T corrected = more - lost, sum = value + corrected;
            lost = np::isfinite(sum) ? (sum - value) - corrected : T{};
            value = sum;
        } else value = combine(value, more);
    }
};

struct Parameters {
    Places start;
    // Of the axis that the vectors lie along.
    uint64 length;
    // With IS_INNER, how many of the first vectors are known to be whole.
    uint64 whole;
    // So many threads of a block share an output, as a power of two.
    uint64 lanes_log2;
    // Each output's reduced axes are split among so many blocks. If that is more than 1, `finish` follows.
    uint64 splits;
    Partial *partials;
    uint64 count;
    Walk<KEPT> kept;
    Walk<REDUCED> reduced;
    Scalars scalars;
};

template <class T = Partial, class I> INLINE T lift(const I &item, int lane, const Scalars &scalars) {
    if constexpr (is<T, Ranked>) return {cast<Value>(item.evaluate(lane, scalars)), uint64(item.v1[lane])};
    else return cast<T>(item.evaluate(lane, scalars));
}

template <class T> INLINE void store(int64 address, T total, uint64 count) {
    if constexpr (is<T, Ranked>) element<Out>(address) = total.index;
    else if constexpr (OPERATION != MEAN) element<Out>(address) = cast<Out>(total);
    else if constexpr (is_complex<T>) element<Out>(address) = cast<Out>(T{total.real / count, total.imag / count});
    else element<Out>(address) = cast<Out>(total / count);
}

// Combines the values of `lanes` threads that are `apart`. The first of them gets the result.
INLINE Partial across_threads(Partial value, int lane, int lanes, int apart) {
    __shared__ Partial shared[BLOCK];
    for (int half = lanes / 2; half > 0; half /= 2) {
        Partial other = value;
        if (lanes * apart > WARP && half * apart >= WARP) {
            shared[threadIdx.x] = value;
            __syncthreads();
            if (lane < half) other = shared[threadIdx.x + half * apart];
            __syncthreads();
        } else other = from_above(value, half * apart);
        if (lane < half) value = combine(value, other);
    }
    return value;
}

extern "C" __global__ void __launch_bounds__(BLOCK) reduce(Parameters p) {
    begin_kernel();
    int lanes = 1 << p.lanes_log2, slots = BLOCK >> p.lanes_log2;
    int lane = IS_INNER ? threadIdx.x & (lanes - 1) : threadIdx.x >> (8 - p.lanes_log2);
    uint64 number = uint64(blockIdx.x) * slots + (IS_INNER ? threadIdx.x >> p.lanes_log2 : threadIdx.x & (slots - 1));
    const Axis &along = IS_INNER ? p.reduced.axes[0] : p.kept.axes[0];
    Total<Partial> totals[OUTS];
    Places start = p.start;
    int outs = 0;
    if (number < p.kept.count) {
        uint64 index = p.kept.locate(number, OUTS, start);
        outs = IS_INNER || index + V <= p.length ? OUTS : p.length - index;
        uint64 first = blockIdx.y * lanes + lane, stride = gridDim.y * lanes;
        uint64 whole = IS_INNER ? p.whole : outs == V ? p.reduced.count : 0;
        for (uint64 next = first; next < whole; next += UNROLL * stride) {
            Item<V> items[UNROLL];
#pragma unroll
            for (int each = 0; each < UNROLL; each++)
                if (each == 0 || next + each * stride < whole) {
                    Places places = start;
                    p.reduced.locate(next + each * stride, V / OUTS, places);
                    items[each].fetch(places, along);
                }
#pragma unroll
            for (int out = 0; out < OUTS; out++)
                totals[out].add(fold<UNROLL>([&](int each) {
                    if (each > 0 && next + each * stride >= whole) return identity();
                    return fold<V / OUTS>([&](int part) { return lift(items[each], out + part, p.scalars); });
                }));
        }
        for (uint64 next = whole + first; V > 1 && next < p.reduced.count; next += stride) {
            Places places = start;
            uint64 inner = p.reduced.locate(next, V / OUTS, places);
#pragma unroll 1
            for (int part = 0; part < V && (IS_INNER ? inner + part < p.length : part < outs); part++, step(places, along)) {
                Item<1> item;
                item.fetch(places, along);
                Partial value = lift(item, 0, p.scalars);
#pragma unroll
                for (int out = 0; out < OUTS; out++)
                    if (IS_INNER || out == part) totals[out].add(value);
            }
        }
    }
#pragma unroll
    for (int out = 0; out < OUTS; out++) {
        Partial total = across_threads(totals[out].value, lane, lanes, IS_INNER ? 1 : slots);
        if (lane > 0 || out >= outs) continue;
        if (p.splits > 1) p.partials[(number * OUTS + out) * p.splits + blockIdx.y] = total;
        else store(start.of[N - 1] + out * p.kept.axes[0].strides[N - 1], total, p.count);
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK) finish(Parameters p) {
    begin_kernel();
    int lanes = 1 << p.lanes_log2, lane = threadIdx.x & (lanes - 1);
    uint64 number = (uint64(blockIdx.x) * BLOCK + threadIdx.x) >> p.lanes_log2;
    Places places = p.start;
    bool is_output = number / OUTS < p.kept.count;
    is_output = is_output && (p.kept.locate(number / OUTS, OUTS, places) + number % OUTS < p.length || IS_INNER);
    Total<Partial> total;
    for (int first = lane; is_output && first < p.splits; first += 4 * lanes)
        total.add(fold<4>([&](int each) {
            return first + each * lanes < p.splits ? p.partials[number * p.splits + first + each * lanes] : identity();
        }));
    Partial result = across_threads(total.value, lane, lanes, 1);
    if (is_output && lane == 0) store(places.of[N - 1] + number % OUTS * p.kept.axes[0].strides[N - 1], result, p.count);
}
