// One result for each element. Before this come RANK, Out, and the formula's Item.

struct Parameters {
    Places start;
    uint64 length;
    Walk<RANK> walk;
    Scalars scalars;
};

extern "C" __global__ void __launch_bounds__(BLOCK) map(Parameters p) {
    begin_kernel();
    uint64 first = uint64(blockIdx.x) * (BLOCK * UNROLL) + threadIdx.x;
    const Axis &innermost = p.walk.axes[0];
    if constexpr (V == 1) {
        // All reads come first, so that they are under way together.
        Item<1> items[UNROLL];
        int64 outs[UNROLL];
#pragma unroll
        for (int each = 0; each < UNROLL; each++)
            if (first + each * BLOCK < p.walk.count) {
                Places places = p.start;
                p.walk.locate(first + each * BLOCK, 1, places);
                items[each].fetch(places, innermost);
                outs[each] = places.of[N - 1];
            }
#pragma unroll
        for (int each = 0; each < UNROLL; each++)
            if (first + each * BLOCK < p.walk.count) element<Out>(outs[each]) = cast<Out>(items[each].evaluate(0, p.scalars));
    } else if (first < p.walk.count) {
        Places places = p.start;
        uint64 index = p.walk.locate(first, V, places);
        if (index + V <= p.length) {
            Item<V> item;
            Vector<Out, V> results;
            item.fetch(places, innermost);
#pragma unroll
            for (int lane = 0; lane < V; lane++) results.lanes[lane] = cast<Out>(item.evaluate(lane, p.scalars));
            element<Vector<Out, V>>(places.of[N - 1]) = results;
            return;
        }
#pragma unroll 1
        for (; index < p.length; index++, step(places, innermost)) {
            Item<1> item;
            item.fetch(places, innermost);
            element<Out>(places.of[N - 1]) = cast<Out>(item.evaluate(0, p.scalars));
        }
    }
}
