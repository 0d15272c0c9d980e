"""Ranges, marks and streams' names reach a profiler."""

import sys

import pytest
from support import PROLOGUE, need_tools, needs, needs_gpu, on_stand_in, run

SCRIPT = """
stream = CudaGst.Stream.new(CudaGst.Context.get_default())
source = "__global__ void inside() {} __global__ void outside() {}"
module = CudaGst.Module.new_from_source(stream.get_context(), source, None)
stream.set_name("décodage")
with contextlib.suppress(KeyError), CudaGst.profile_range("outer"):
    CudaGst.push_range("inner")
    CudaGst.mark("here")
    CudaGst.pop_range()
    module.get_kernel("inside").launch(stream, ONE, [])
    raise KeyError
module.get_kernel("outside").launch(stream, ONE, [])
stream.synchronize()
"""


def test_a_profiler_hears_each_call():
    printed = on_stand_in(SCRIPT, NVTX_INJECTION64_PATH=f"{needs('CUDAGST_TEST_STAND_INS')}/libprofiler.so")
    assert printed.splitlines() == ["stream décodage", "push outer", "push inner", "mark here", "pop", "pop"]


@pytest.mark.parametrize("profiler", [None, "/nowhere/libprofiler.so", "libc.so.6"])
def test_with_no_profiler_nothing_happens(profiler):
    result = run([sys.executable, "-c", PROLOGUE + SCRIPT], NVTX_INJECTION64_PATH=profiler)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@needs_gpu
def test_nsight_compute_picks_a_kernel_by_its_range():
    need_tools("ncu")
    command = ["ncu", "--nvtx", "--nvtx-include", "outer/", "--metrics", "launch__grid_size"]
    printed = run([*command, sys.executable, "-c", PROLOGUE + SCRIPT]).stdout
    if "ERR_NVGPUCTRPERM" in printed:
        pytest.skip("this user may not profile the GPU")
    assert ("inside" in printed, "outside" in printed) == (True, False), printed
