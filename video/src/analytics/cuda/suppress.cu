// Non-maximum suppression. One block takes a frame's boxes, from the best score down.

constexpr int THREADS = 512;

struct Candidate {
    Box box;
    i64 kind;
};

// Each step is rounded by itself, as it is on a CPU.
INLINE bool suppresses(Candidate kept, Candidate other, double most_overlap) {
    auto area = [](float width, float height) { return __fmul_rn(width, height); };
    Box a = kept.box, b = other.box;
    float shared = area(fmaxf(fminf(a.right, b.right) - fmaxf(a.left, b.left), 0), fmaxf(fminf(a.bottom, b.bottom) - fmaxf(a.top, b.top), 0));
    float both = area(a.right - a.left, a.bottom - a.top) + area(b.right - b.left, b.bottom - b.top) - shared;
    return kept.kind == other.kind && shared / both > most_overlap;
}

// `scores` are sorted, and `order` says which box each is of. `classes` may be empty.
extern "C" __global__ void __launch_bounds__(THREADS) suppress(
    view<const float, 3> boxes, view<const float, 2> scores, view<const i64, 2> order, view<const i64, 2> classes, float least_score,
    double most_overlap, view<float, 3> out_boxes, view<float, 2> out_scores, view<i64, 2> out_classes, view<i64, 2> out_indices) {
    __shared__ Candidate candidates[THREADS];
    __shared__ unsigned alive[THREADS / 32];
    i64 frame = blockIdx.x, count = boxes.extent(1), most = out_scores.extent(1), kept = 0;
    auto write = [&](i64 place, Candidate it, float score, i64 index) {
        float parts[] = {it.box.left, it.box.top, it.box.right, it.box.bottom};
        for (int part = 0; part < 4; part++) out_boxes.unchecked(frame, place, part) = parts[part];
        out_scores.unchecked(frame, place) = score, out_classes.unchecked(frame, place) = it.kind, out_indices.unchecked(frame, place) = index;
    };
    for (i64 first = 0; first < count && kept < most && !(scores.unchecked(frame, first) < least_score); first += THREADS) {
        i64 at = min(first + threadIdx.x, count - 1), index = order.unchecked(frame, at);
        float score = scores.unchecked(frame, at);
        Candidate own = {box_at(boxes, frame, index), classes.size() > 0 ? classes.unchecked(frame, index) : 0};
        bool is_alive = first + threadIdx.x < count && score >= least_score;
        candidates[threadIdx.x] = own;
        for (i64 earlier = 0; is_alive && earlier < kept; earlier++)
            is_alive = !suppresses({box_at(out_boxes, frame, earlier), out_classes.unchecked(frame, earlier)}, own, most_overlap);
        for (; kept < most; kept++) {
            unsigned of_warp = __ballot_sync(~0u, is_alive);
            if (threadIdx.x % 32 == 0) alive[threadIdx.x / 32] = of_warp;
            __syncthreads();
            int best = -1;
            for (int warp = THREADS / 32 - 1; warp >= 0; warp--) best = alive[warp] ? 32 * warp + __ffs(alive[warp]) - 1 : best;
            if (best == int(threadIdx.x)) write(kept, own, score, index), is_alive = false;
            is_alive = is_alive && !suppresses(candidates[best], own, most_overlap);
            __syncthreads();
            if (best < 0) break;
        }
    }
    for (i64 place = kept + threadIdx.x; place < most; place += THREADS) write(place, {{}, -1}, 0, -1);
}
