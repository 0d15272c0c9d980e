"""Formulas, reductions, sorts, copies, products and transforms on large tensors, beside CuPy and PyTorch."""

import importlib
import statistics
from collections.abc import Callable, Iterator
from typing import Any

from contest import take_turns_here, verdict
from readings import Reading, Skipped
from targets import Target

SIDE = 8192
Way = Callable[[], object]

# By name: the type, the shape, and the view that is packed, in a form that serves both libraries.
LAYOUTS: dict[str, tuple[str, list[int], Any, list[int]]] = {
    "rows of 32 bytes": ("FLOAT32", [1 << 22, 16], (..., slice(8)), [0, 1]),
    "every other float": ("FLOAT32", [1 << 26], slice(None, None, 2), [0]),
    "a crop": ("FLOAT32", [SIDE, SIDE], (slice(1, -1), slice(1, -1)), [0, 1]),
    "one channel of bytes": ("UINT8", [1 << 26, 3], (..., 1), [0]),
    "NHWC to NCHW, bytes": ("UINT8", [32, 1080, 1920, 3], ..., [0, 3, 1, 2]),
    "NCHW to NHWC, bytes": ("UINT8", [32, 3, 1080, 1920], ..., [0, 2, 3, 1]),
    "NHWC to NCHW, floats": ("FLOAT32", [8, 1080, 1920, 3], ..., [0, 3, 1, 2]),
    "NCHW to NHWC, halves": ("FLOAT16", [128, 64, 112, 112], ..., [0, 2, 3, 1]),
    "swapping heads": ("FLOAT16", [64, 1024, 16, 64], ..., [0, 2, 1, 3]),
    "transposing bytes": ("UINT8", [2 * SIDE, 2 * SIDE], ..., [1, 0]),
}


class Arena:
    """The three libraries, each with its own copy of the numbers."""

    def __init__(self, rounds: int) -> None:
        from cudagst import CudaGst

        self.ours, self.rounds = CudaGst, rounds
        self.cupy, self.torch = map(importlib.import_module, ("cupy", "torch"))
        self.context = CudaGst.Context.get_default()
        self.stream = CudaGst.Stream.new(self.context)

    def random(self, dtype: str, shape: list[int], seed: int = 0) -> tuple[Any, Any, Any]:
        high = 256 if dtype == "UINT8" else 1
        tensor = self.ours.Tensor.new_uniform(self.stream, getattr(self.ours.DataType, dtype), shape, 0, high, seed)
        return self.copies(tensor)

    def copies(self, tensor: Any) -> tuple[Any, Any, Any]:
        # A tensor that has been lent is ordered with the borrower's stream, so the peers get another.
        lent = tensor.astype(self.stream, tensor.get_dtype())
        return tensor, self.cupy.from_dlpack(lent).copy(), self.torch.from_dlpack(lent).clone()

    def race(self, title: str, target: Target, ours: Way, rivals: dict[str, Way], **shown: Way) -> Reading:
        """The figure is our rate over that of the fastest of `rivals`. The others are only shown."""
        ways = {"cudagst": ours} | rivals | shown
        times = take_turns_here(list(ways.values()), self.rounds, 10, self.torch.cuda.synchronize)
        low, rate, high = statistics.quantiles(min(each[1 : 1 + len(rivals)]) / each[0] for each in times)
        medians = dict(zip(ways, map(statistics.median, zip(*times, strict=True)), strict=True))
        listed = ", ".join(f"{name.replace('_', ' ')} {median:.0f}" for name, median in medians.items())
        print(f"{title:28}{rate:6.3f}  {verdict(rate, target):22}{listed}")
        return Reading(target, rate, (low, high), medians, "µs")


def race_formulas(arena: Arena) -> Iterator[Reading]:
    ours, cupy, torch, stream = arena.ours, arena.cupy, arena.torch, arena.stream
    (x, cx, tx), (y, cy, ty) = (arena.random("FLOAT32", [SIDE * SIDE], seed) for seed in (0, 1))
    formula = ours.Expression.new("sqrt(x * x + y * y) * 0.5 + 1", ["x", "y"])
    fused = cupy.fuse(kernel_name="formula")(lambda x, y: cupy.sqrt(x * x + y * y) * 0.5 + 1)
    compiled = torch.compile(lambda x, y: torch.sqrt(x * x + y * y) * 0.5 + 1)
    # It reads and writes as many bytes as the formula does.
    source, destination = (ours.Buffer.new(stream, 6 * SIDE * SIDE) for _ in range(2))
    yield arena.race(
        "a formula", Target.FORMULA, lambda: formula.map(stream, [x, y]),
        {"raw": lambda: destination.copy_from(stream, source)},
        cupy=lambda: cupy.sqrt(cx * cx + cy * cy) * 0.5 + 1, cupy_fused=lambda: fused(cx, cy),
        torch=lambda: torch.sqrt(tx * tx + ty * ty) * 0.5 + 1, torch_compiled=lambda: compiled(tx, ty),
    )  # fmt: skip
    squares = ours.Expression.new("(x - y) ** 2", ["x", "y"])
    compiled = torch.compile(lambda x, y: ((x - y) ** 2).sum())
    yield arena.race(
        "sum((x - y) ** 2)", Target.FUSED_SUM, lambda: squares.reduce(stream, ours.ReduceOp.SUM, None, [x, y]),
        {"cupy": lambda: ((cx - cy) ** 2).sum(), "torch": lambda: ((tx - ty) ** 2).sum()},
        torch_compiled=lambda: compiled(tx, ty),
    )  # fmt: skip


def race_operations(arena: Arena) -> Iterator[Reading]:
    cupy, torch, stream, add = arena.cupy, arena.torch, arena.stream, arena.ours.ReduceOp.SUM

    def race(title: str, target: Target, arrays: tuple[Any, ...], *ways: Callable[[Any], object]) -> Reading:
        ours, *peers = (lambda way=way, array=array: way(array) for way, array in zip(ways, arrays, strict=False))
        return arena.race(title, target, ours, dict(zip(("cupy", "torch"), peers, strict=False)))

    flat, square = arena.random("FLOAT32", [SIDE * SIDE]), arena.random("FLOAT32", [SIDE, SIDE])
    yield race("sum", Target.SUM, flat, lambda x: x.reduce(stream, add, None), cupy.sum, torch.sum)
    for axis, target in enumerate([Target.SUM_COLUMNS, Target.SUM_ROWS]):
        ways = [lambda x, axis=axis: x.reduce(stream, add, [axis]), *[lambda x, axis=axis: x.sum(axis)] * 2]
        yield race(f"sum along axis {axis}", target, square, *ways)
    yield race("cumulative sum", Target.CUMSUM, flat, lambda x: x.cumsum(stream, 0), *[lambda x: x.cumsum(0)] * 2)
    yield race(
        "histogram", Target.HISTOGRAM, flat, lambda x: x.histogram(stream, 256, 0, 1),
        lambda x: cupy.histogram(x, 256, (0, 1)), lambda x: torch.histc(x, 256, 0, 1),
    )  # fmt: skip
    yield race("sort", Target.SORT, flat, lambda x: x.sort(stream, 0), cupy.sort)
    few = arena.random("FLOAT32", [1 << 20])
    yield race("sort of 2^20", Target.SHORT_SORT, few, lambda x: x.sort(stream, 0), cupy.sort)
    matrix = arena.random("FLOAT32", [4096, 4096])
    yield race("4096² product", Target.MATMUL, matrix, lambda x: x.matmul(stream, x), *[lambda x: x @ x] * 2)
    signals = arena.copies(square[0].astype(stream, arena.ours.DataType.COMPLEX64))
    yield race("8192 FFTs of 8192", Target.FFT, signals, lambda x: x.fft(stream, [1]), cupy.fft.fft, torch.fft.fft)


def race_layout(arena: Arena, title: str, target: Target, *layout: Any) -> Reading:
    dtype, shape, key, order = layout
    x, _, other = arena.random(dtype, shape)
    ours, theirs = x[key].transpose(order), other[key].permute(order)
    reading = arena.race(title, target, lambda: ours.pack(arena.stream), {"torch": theirs.contiguous})
    if not arena.torch.equal(arena.torch.from_dlpack(ours.pack(arena.stream)), theirs):
        raise RuntimeError(f"the copy of {title} is not PyTorch's")
    return reading


def measure_computing(rounds: int, peers: list[str]) -> Iterator[Reading]:
    if not {"cupy", "torch"} <= set(peers):
        raise Skipped("needs CuPy and PyTorch")
    arena = Arena(rounds)
    print("\nOn 2^26 floats: our rate over the rival's, and each one's µs until done")
    yield from race_operations(arena)
    yield race_layout(arena, "transposing", Target.TRANSPOSE, "FLOAT32", [SIDE, SIDE], ..., [1, 0])
    others = {title: race_layout(arena, title, Target.OTHER_LAYOUTS, *layout) for title, layout in LAYOUTS.items()}
    worst = min(others, key=lambda title: others[title].figure or 0)
    others[worst].note = worst
    yield others[worst]
    yield from race_formulas(arena)
