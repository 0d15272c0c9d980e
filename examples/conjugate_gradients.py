"""Solves Poisson's equation by conjugate gradients, with no CUDA source and one launch from the host."""

from cudagst import CudaGst

Tensor, DataType, SUM = CudaGst.Tensor, CudaGst.DataType, CudaGst.ReduceOp.SUM
TOLERANCE, MOST_STEPS = 1e-8, 10_000

STENCIL = CudaGst.Expression.new("4 * p - up - down - left - right", ["p", "up", "down", "left", "right"])
DOT = CudaGst.Expression.new("a * b", ["a", "b"])
ADD = CudaGst.Expression.new("a + sign * top / bottom * b", ["a", "sign", "top", "bottom", "b"])
COUNT = CudaGst.Expression.new("steps + 1", ["steps"])
GOES_ON = CudaGst.Expression.new(f"(now > {TOLERANCE**2} * first) & (steps < {MOST_STEPS})", ["now", "first", "steps"])


def make_solver(stream: CudaGst.Stream, load: CudaGst.Tensor) -> tuple[CudaGst.Graph, CudaGst.Tensor, CudaGst.Tensor]:
    """Returns a graph, and the tensors in which each launch leaves the solution and the number of steps."""
    stream.begin_capture()
    # The direction has a border of zeros, so that each neighbour is a slice.
    padded = Tensor.new_full(stream, DataType.FLOAT64, [length + 2 for length in load.get_shape()], 0)
    p, neighbours = padded[1:-1, 1:-1], [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    x, r = Tensor.new_full(stream, DataType.FLOAT64, load.get_shape(), 0), load.astype(stream, DataType.FLOAT64)
    p.copy_from(stream, r)
    first, squares = (DOT.reduce(stream, SUM, None, [r, r]) for _ in range(2))
    steps = Tensor.new_full(stream, DataType.INT32, [], 0)
    goes_on = GOES_ON.map(stream, [squares, first, steps])

    # What one pass hands to the next is written into a tensor from before the loop.
    stream.begin_while(goes_on)
    q = STENCIL.map(stream, [p, *neighbours])
    curvature = DOT.reduce(stream, SUM, None, [p, q])
    ADD.map_into(stream, [x, 1, squares, curvature, p], x)
    ADD.map_into(stream, [r, -1, squares, curvature, q], r)
    now = DOT.reduce(stream, SUM, None, [r, r])
    ADD.map_into(stream, [r, 1, now, squares, p], p)
    now.astype_into(stream, squares)
    COUNT.map_into(stream, [steps], steps)
    GOES_ON.map_into(stream, [squares, first, steps], goes_on)
    stream.end_while()
    return stream.end_capture(), x, steps


if __name__ == "__main__":
    stream = CudaGst.Stream.new(CudaGst.Context.get_default())
    graph, solution, steps = make_solver(stream, Tensor.new_full(stream, DataType.FLOAT64, [256, 256], 1))
    graph.launch(stream)
    print(f"{int(steps)} steps; the middle is {float(solution[128, 128]):.2f}")
