"""solver.py LIBRARY KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of a solve with that
many iterations. The way "wrong" prints how many solves did not give NumPy's result."""

import ctypes
import functools
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

Field = NDArray[numpy.float32]

# Small enough that a sweep should take the GPU less time than its launch takes the host.
N = 128
GRID, BLOCK = (N // 32, N // 8), (32, 8)
SWEEPS = 50
# A power of two scales exactly, so a fused multiply-add rounds as NumPy does, and results can be compared bit for bit.
SPACING_SQUARED = 2.0**-14
LOAD, GUESS = 1 + numpy.random.default_rng(0).random((2, N, N), numpy.float32)


class Solver(NamedTuple):
    # Each queues a number of iterations, whose sweeps go from the field to a spare one and back.
    ways: Mapping[str, Callable[[int], object]]
    upload: Callable[[Field], object]
    download: Callable[[], Field]
    synchronize: Callable[[], object]


def repeated(**ways: Callable[[], object]) -> dict[str, Callable[[int], object]]:
    def repeat(iterate: Callable[[], object], iterations: int) -> None:
        for _ in range(iterations):
            iterate()

    return {name: functools.partial(repeat, iterate) for name, iterate in ways.items()}


def raw_way(handles: list[int], load: int, *fields: int) -> Callable[[int], object]:
    sweeps = ctypes.CDLL(str(Path(__file__).resolve().parents[2] / "programs/libbench-raw.so")).raw_sweeps
    geometry = [(ctypes.c_uint * 2)(*sizes) for sizes in (GRID, BLOCK)]
    arguments = ctypes.c_float(SPACING_SQUARED), ctypes.c_uint64(load), (ctypes.c_uint64 * 2)(*fields), N
    return lambda iterations: sweeps(*map(ctypes.c_uint64, handles), *geometry, *arguments, iterations * SWEEPS)


def cudagst(source: str) -> Solver:
    from cudagst import CudaGst

    context = CudaGst.Context.get_default()
    stream = CudaGst.Stream.new(context)
    kernel = CudaGst.Module.new_from_source(context, source, None).get_kernel("sweep")
    config = CudaGst.LaunchConfig.new(GRID, BLOCK)
    load, field, spare = (CudaGst.Tensor.from_numpy(stream, values) for values in (LOAD, GUESS, GUESS))
    sweeps = [(SPACING_SQUARED, load, field, spare, N), (SPACING_SQUARED, load, spare, field, N)] * (SWEEPS // 2)
    launches = [kernel.bind(config, arguments) for arguments in sweeps[:2]] * (SWEEPS // 2)

    def plain() -> None:
        for arguments in sweeps:
            kernel.launch(stream, config, arguments)

    def bound() -> None:
        for launch in launches:
            launch.run(stream)

    stream.begin_capture()
    plain()
    graph = stream.end_capture()
    ways = repeated(plain=plain, bound=bound, graph=lambda: graph.launch(stream))
    # A stream whose handle is known outside is asked about captures at each launch, so the raw way has its own.
    for_raw = CudaGst.Stream.new(context)
    handles = [context.get_handle(), kernel.get_handle(), for_raw.get_handle()]
    ways["raw"] = raw_way(handles, load.get_address(), field.get_address(), spare.get_address())

    def synchronize() -> None:
        for_raw.synchronize()
        stream.synchronize()

    return Solver(ways, lambda values: field.write(stream, values), lambda: field.numpy(stream), synchronize)


def typed_sweeps(load: object, field: object, spare: object) -> list[tuple[object, ...]]:
    """The peers pass each scalar as it is typed."""
    spacing_squared, n = numpy.float32(SPACING_SQUARED), numpy.int32(N)
    there: tuple[object, ...] = spacing_squared, load, field, spare, n
    return [there, (spacing_squared, load, spare, field, n)] * (SWEEPS // 2)


def cupy(source: str) -> Solver:
    import cupy

    stream = cupy.cuda.Stream(non_blocking=True).use()
    kernel = cupy.RawKernel(source, "sweep")
    load, field, spare = (cupy.asarray(values) for values in (LOAD, GUESS, GUESS))
    sweeps = typed_sweeps(load, field, spare)

    def plain() -> None:
        for arguments in sweeps:
            kernel(GRID, BLOCK, arguments)

    # The first launch compiles and loads the kernel, which is no work for a capture.
    plain()
    stream.synchronize()
    stream.begin_capture()
    plain()
    graph = stream.end_capture()
    return Solver(repeated(plain=plain, graph=lambda: graph.launch(stream)), field.set, field.get, stream.synchronize)


def cuda_core(source: str) -> Solver:
    from cuda import core

    device = core.Device()
    device.set_current()
    stream, launch = device.create_stream(), core.launch
    program = core.Program(source, "c++", core.ProgramOptions(arch=f"sm_{device.arch}"))
    kernel = program.compile("cubin").get_kernel("sweep")
    config = core.LaunchConfig(grid=GRID, block=BLOCK)
    load, field, spare = (device.allocate(GUESS.nbytes, stream=stream) for _ in range(3))
    sweeps = typed_sweeps(load, field, spare)
    # cuda.core copies only between its own buffers.
    pinned = core.LegacyPinnedMemoryResource().allocate(GUESS.nbytes)
    on_host = numpy.frombuffer((ctypes.c_ubyte * GUESS.nbytes).from_address(int(pinned.handle)), numpy.float32)

    def upload(values: Field, to: Any = field) -> None:
        on_host[:] = values.ravel()
        to.copy_from(pinned, stream=stream)
        stream.sync()

    def download() -> Field:
        pinned.copy_from(field, stream=stream)
        stream.sync()
        return on_host.reshape(N, N).copy()

    def plain(on: Any = stream) -> None:
        for spacing_squared, load, source, destination, n in sweeps:
            launch(on, config, kernel, spacing_squared, load, source, destination, n)

    upload(LOAD, load)
    builder = stream.create_graph_builder().begin_building()
    plain(builder)
    graph = builder.end_building().complete()
    return Solver(repeated(plain=plain, graph=lambda: graph.launch(stream)), upload, download, stream.sync)


@functools.cache
def with_numpy(iterations: int) -> Field:
    field: Field = GUESS.copy()
    for _ in range(iterations * SWEEPS):
        neighbours = (field[1:-1, :-2] + field[1:-1, 2:]) + (field[:-2, 1:-1] + field[2:, 1:-1])
        field[1:-1, 1:-1] = 0.25 * (neighbours + SPACING_SQUARED * LOAD[1:-1, 1:-1])
    return field


def time_solve(solver: Solver, way: str, iterations: int) -> int:
    solver.upload(GUESS)
    solver.synchronize()
    start = time.perf_counter_ns()
    solver.ways[way](iterations)
    solver.synchronize()
    return time.perf_counter_ns() - start


def main() -> None:
    solver = {"cudagst": cudagst, "cupy": cupy, "cuda.core": cuda_core}[sys.argv[1]](Path(sys.argv[2]).read_text())
    wrong = 0
    for way, count in map(str.split, sys.stdin):
        if way == "wrong":
            print(wrong, flush=True)
            continue
        elapsed = time_solve(solver, way, int(count))
        wrong += not numpy.array_equal(solver.download(), with_numpy(int(count)))
        print(elapsed, flush=True)


if __name__ == "__main__":
    main()
