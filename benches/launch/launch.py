"""launch.py LIBRARY KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of those launches."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy

N = 256
VALUES = numpy.arange(N, dtype=numpy.float32)


class Contender(NamedTuple):
    launch: Callable[[int], None]
    synchronize: Callable[[], object]


def cudagst(source: str) -> Contender:
    import gi

    gi.require_version("CudaGst", "1.0")
    from gi.repository import CudaGst

    context = CudaGst.Context.get_default()
    stream = CudaGst.Stream.new(context)
    kernel = CudaGst.Module.new_from_source(context, source, None).get_kernel("axpy")
    config = CudaGst.LaunchConfig.for_elements(N)
    x, y, out = (CudaGst.Tensor.from_numpy(stream, VALUES) for _ in range(3))

    def launch(count: int) -> None:
        for _ in range(count):
            kernel.launch(stream, config, [2.0, x, y, out, N])

    return Contender(launch, stream.synchronize)


def cupy(source: str) -> Contender:
    import cupy

    stream = cupy.cuda.Stream(non_blocking=True).use()
    kernel = cupy.RawKernel(source, "axpy")
    x, y, out = (cupy.asarray(VALUES) for _ in range(3))
    a, n = numpy.float32(2), numpy.int32(N)

    def launch(count: int) -> None:
        for _ in range(count):
            kernel((1,), (N,), (a, x, y, out, n))

    return Contender(launch, stream.synchronize)


def cuda_core(source: str) -> Contender:
    from cuda import core

    device = core.Device()
    device.set_current()
    stream = device.create_stream()
    program = core.Program(source, "c++", core.ProgramOptions(arch=f"sm_{device.arch}"))
    kernel = program.compile("cubin").get_kernel("axpy")
    config = core.LaunchConfig(grid=1, block=N)
    x, y, out = (device.allocate(VALUES.nbytes, stream=stream) for _ in range(3))
    a, n = numpy.float32(2), numpy.int32(N)

    def launch(count: int) -> None:
        for _ in range(count):
            core.launch(stream, config, kernel, a, x, y, out, n)

    return Contender(launch, stream.sync)


def main() -> None:
    contender = {"cudagst": cudagst, "cupy": cupy, "cuda.core": cuda_core}[sys.argv[1]](Path(sys.argv[2]).read_text())
    for _, count in map(str.split, sys.stdin):
        start = time.perf_counter_ns()
        contender.launch(int(count))
        elapsed = time.perf_counter_ns() - start
        contender.synchronize()
        print(elapsed, flush=True)


if __name__ == "__main__":
    main()
