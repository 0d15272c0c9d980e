"""What compiling costs beside plain NVRTC, and that it does not grow with what else there is. It needs no GPU."""

import ctypes
import itertools
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from contest import KERNEL, Row, print_table
from readings import Reading
from targets import Target

ARCH = "sm_90"
CUB = """#include <cub/block/block_reduce.cuh>
__global__ void total(float *x) {
    __shared__ cub::BlockReduce<float, 256>::TempStorage room;
    *x = cub::BlockReduce<float, 256>(room).Sum(x[threadIdx.x]);
}"""
TEMPLATE = "template <int N> __global__ void fill(float *x) { *x = N; }\n"
OTHERS = "".join(
    f"__global__ void k{index}(float *x, int n) {{ for (int i = 0; i < n; i++) *x += sinf(x[i]) * {index}; }}\n"
    for index in range(100)
)
MACRO = '#define K(n) extern "C" __global__ void k##n(float *x) { *x = n; }\nnamespace made {\n'
MADE = MACRO + "".join(f"K({index})\n" for index in range(200)) + "}\n"
serial_numbers = itertools.count()


def unique(source: str) -> str:
    return f"{source}\n// {next(serial_numbers)}\n"


def plain_nvrtc(path: str) -> Callable[[str], None]:
    nvrtc = ctypes.CDLL(path)

    def compile_plainly(source: str) -> None:
        program, options = ctypes.c_void_p(), [f"-arch={ARCH}".encode()]
        major, minor = ctypes.c_int(), ctypes.c_int()
        nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
        options += [b"--no-cache"] * ((major.value, minor.value) >= (12, 9))
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"source.cu", 0, None, None)
        if nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options)):
            raise RuntimeError("plain NVRTC refused the source")
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))

    return compile_plainly


def compare(title: str, target: Target, rounds: int, **ways: Callable[[], object]) -> Iterator[Reading]:
    def timed(way: Callable[[], object]) -> float:
        start = time.perf_counter()
        way()
        return (time.perf_counter() - start) * 1000

    print(f"\n{title}")
    first, second = (label.replace("_", " ") for label in ways)
    times = [[timed(way) for way in ways.values()] for _ in range(rounds)]
    yield from print_table([Row(first, "", "", column="raw"), Row(second, "", "", target)], times, "ms")


def measure_compiling(repeats: int) -> Iterator[Reading]:
    from cudagst import CudaGst

    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:

        def build(source: str, cache: str = empty, *options: str) -> CudaGst.Program:
            os.environ["XDG_CACHE_HOME"] = cache
            return CudaGst.Program.compile(unique(source), ARCH, list(options))

        small, folder = Path(KERNEL).read_text(), Path(full, "cudagst/kernels")
        folder.mkdir(parents=True)
        for index in range(50_000):
            (folder / f"{index:064x}.kernel").touch()
        build(small, full)
        plain = plain_nvrtc(CudaGst.get_nvrtc_path())
        few = max(2, repeats // 4)
        yield from compare(
            'A cold compile of an extern "C" kernel', Target.COLD_COMPILE, 3 * repeats,
            plain_NVRTC=lambda: plain(unique(small)), CudaGst=lambda: build(small),
        )  # fmt: skip
        yield from compare(
            "A cache miss", Target.CACHE_MISS, 3 * repeats,
            beside_none=lambda: build(small), beside_50000_entries=lambda: build(small, full),
        )  # fmt: skip
        yield from compare(
            "200 kernels that a macro makes in a namespace", Target.MACRO_KERNELS, few,
            plain_NVRTC=lambda: plain(unique(MADE)), CudaGst=lambda: build(MADE),
        )  # fmt: skip
        alone, crowded = build(TEMPLATE), build(OTHERS + TEMPLATE)
        yield from compare(
            "One more instance of a template", Target.LATE_INSTANCE, repeats,
            alone=lambda: alone.get_signature(f"fill<{next(serial_numbers)}>"),
            beside_100_kernels=lambda: crowded.get_signature(f"fill<{next(serial_numbers)}>"),
        )  # fmt: skip
        # Another option makes for another precompiled header.
        options = (f"-DROUND={index // 2}" for index in itertools.count())
        yield from compare(
            "A source with CUB's headers", Target.SECOND_WITH_CUB, few,
            the_first=lambda: build(CUB, empty, next(options)), another=lambda: build(CUB, empty, next(options)),
        )  # fmt: skip
