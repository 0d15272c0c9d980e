"""What a formula costs the host: on each call, and before its first result."""

import importlib
import itertools
import os
import tempfile
import time
from collections.abc import Callable, Iterator

from contest import HERE, KERNEL, PROGRAMS, Contenders, Row, print_table, take_turns_here
from launch.measure_launch import BATCH
from readings import Reading
from targets import Target


def measure_mapping(rounds: int, repeats: int, peers: list[str]) -> Iterator[Reading]:
    commands = {"c": [str(PROGRAMS / "bench-c"), KERNEL], "gjs": ["gjs", "-m", str(HERE / "launch/launch.js"), KERNEL]}
    with Contenders(commands) as contenders:
        for process, name, target in [("c", "C", Target.MAP_INTO_C), ("gjs", "GJS", Target.MAP_INTO_GJS)]:
            rows = [Row("Kernel.launch", process, "launch", column="raw"), Row("map_into", process, "map", target)]
            print(f"\nThe host's time for a * x + y, from {name}")
            yield from print_table(rows, contenders.take_turns(rows, rounds, BATCH), "µs")
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(XDG_CACHE_HOME=cache, CUPY_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
        yield from from_python(rounds, repeats, peers)


def from_python(rounds: int, repeats: int, peers: list[str]) -> Iterator[Reading]:
    from cudagst import CudaGst

    stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
    x, y, out = (CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [1024]) for _ in range(3))
    kernel = CudaGst.Module.new_from_file(context, KERNEL, None).get_kernel("axpy")
    config, axpy = CudaGst.LaunchConfig.for_elements(1024), CudaGst.Expression.new("a * x + y", ["a", "x", "y"])

    def host_times(*ways: Callable[[], object]) -> list[list[float]]:
        return take_turns_here(ways, rounds, BATCH, context.synchronize, is_host_time=True)

    print("\nThe host's time for a * x + y, from Python")
    rows = [Row("Kernel.launch", "", "", column="raw"), Row("map_into", "", "", Target.MAP_INTO_PYTHON)]
    times = host_times(
        lambda: kernel.launch(stream, config, [2.0, x, y, out, 1024]), lambda: axpy.map_into(stream, [2.0, x, y], out)
    )
    yield from print_table(rows, times, "µs")
    if "cupy" not in peers:
        return
    cupy, add = importlib.import_module("cupy"), CudaGst.Expression.new("x + y", ["x", "y"])
    first, second = (cupy.zeros(1024, "f4") for _ in range(2))
    print("\nThe host's time for x + y with a new result")
    rows = [Row("CuPy", "", "", column="cupy"), Row("map", "", "", Target.MAP)]
    yield from print_table(rows, host_times(lambda: first + second, lambda: add.map(stream, [x, y])), "µs")

    def first_results(names: tuple[str, ...]) -> list[float]:
        functions = [getattr(cupy, name) for name in names]
        start = time.perf_counter()
        cupy.fuse(kernel_name="formula")(lambda x, y: functions[0](x) * y + functions[1](x + y))(first, second).get()
        between = time.perf_counter()
        CudaGst.Expression.new("{}(x) * y + {}(x + y)".format(*names), ["x", "y"]).map(stream, [x, y]).numpy(stream)
        return [(between - start) * 1000, (time.perf_counter() - between) * 1000]

    # Each formula is new, and the first starts the compiler.
    pairs = itertools.islice(itertools.permutations(["sqrt", "exp", "tanh", "floor", "log1p", "rint"], 2), 1 + repeats)
    print("\nFrom a new formula to its first result")
    rows = [Row("cupy.fuse", "", "", column="cupy"), Row("Expression", "", "", Target.COLD_FORMULA)]
    yield from print_table(rows, [first_results(names) for names in pairs][1:], "ms")
