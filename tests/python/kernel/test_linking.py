"""Programs are joined by nvJitLink, and keep their signatures."""

import subprocess

import numpy as np
import pytest
from support import ONE, CudaGst, fails, isolated, kernel_from, need_tools, rest_needs_gpu

Program, Tensor = CudaGst.Program, CudaGst.Tensor
CALLER = """
struct P { float gain; };
extern __device__ float bias;
__device__ float helper(float);
extern "C" __global__ void k(P p, float *x) { *x = p.gain * helper(*x) + bias; }
"""
HELPER = "__device__ float bias = 1; __device__ float helper(float x) { return x * x; } __global__ void other(short) {}"


@pytest.fixture
def arch(context):
    return context.get_device().get_arch()


def check(context, stream, program):
    assert program.get_signature("k") == ["P", "float*"]
    x = Tensor.from_numpy(stream, np.float32([3]))
    CudaGst.Module.new(context, program).get_kernel("k").launch(stream, ONE, [{"gain": 2}, x])
    rest_needs_gpu()
    assert x.numpy(stream) == 19


@pytest.mark.parametrize("kind", ["source", "relocatable", "cubin", "PTX", "LTO IR", "LTO source"])
def test_each_kind_links(context, stream, arch, kind):
    options = ["-dlto"] if kind.startswith("LTO") else ["-rdc=true"]
    helper = Program.compile(
        HELPER, arch.replace("sm", "compute") if kind == "PTX" else arch, options * (kind != "source")
    )
    if kind in ("cubin", "PTX", "LTO IR"):
        helper = Program.new_from_bytes(helper.get_image())
    program = Program.link([Program.compile(CALLER, arch, options), helper], None)
    assert (program.list_kernels(), program.get_signature("other")) == (["k", "other"], ["short"])
    check(context, stream, program)


@pytest.mark.parametrize(("name", "option"), [("helper.o", "-dc"), ("helper.a", "-lib"), ("helper.fatbin", "-fatbin")])
def test_what_nvcc_makes_links(context, stream, arch, tmp_path, name, option):
    need_tools("nvcc")
    (tmp_path / "helper.cu").write_text(HELPER)
    subprocess.run(["nvcc", f"-arch={arch}", "-rdc=true", option, "helper.cu", "-o", name], cwd=tmp_path, check=True)
    parts = [Program.compile(CALLER, arch, ["-rdc=true"]), Program.new_from_file(str(tmp_path / name))]
    check(context, stream, Program.link(parts, None))


def test_the_result_is_cached(arch, cache):
    parts = [Program.compile(source, arch, ["-rdc=true"]) for source in (CALLER, HELPER)]
    first, again, other = (Program.link(parts, options) for options in (None, None, ["-O0"]))
    assert [each.is_cached() for each in (first, again, other)] == [False, True, False]
    assert (again.get_image().get_data(), again.get_signature("k")) == (first.get_image().get_data(), ["P", "float*"])


@pytest.mark.parametrize("options", [None, ["-rdc=true"], ["-dlto"]])
def test_a_kernel_launches_a_kernel(context, stream, options):
    source = """
        __global__ void child(float *x) { x[threadIdx.x] = 7; }
        template <int N> __global__ void parent(float *x) { child<<<1, N>>>(x); }
        __global__ void k(float *x) { child<<<1, 1>>>(x); }"""
    module, x = (
        CudaGst.Module.new_from_source(context, source, options),
        Tensor.from_numpy(stream, np.zeros((2, 3), "f4")),
    )
    assert module.list_kernels() == ["child", "k"]
    module.get_kernel("k").launch(stream, ONE, [x[0]])
    module.get_kernel("parent<2>").launch(stream, ONE, [x[1]])
    rest_needs_gpu()
    assert x.numpy(stream).tolist() == [[7, 0, 0], [7, 7, 0]]


def test_relocatable_code_that_needs_nothing_else_just_loads(context, stream):
    source = '__device__ int count; __global__ void k(int *x) { *x = ++count; if (*x > 1) printf("again"); }'
    kernel_from(context, source, "k", ["-rdc=true"]).launch(
        stream, ONE, [x := Tensor.new(stream, CudaGst.DataType.INT32, [])]
    )
    rest_needs_gpu()
    assert x.numpy(stream) == 1


def test_errors_name_their_causes(context, arch):
    caller, helper = (Program.compile(source, arch, ["-rdc=true"]) for source in (CALLER, HELPER))
    with fails("COMPILE", "-rdc=true", "Program.link()"):
        Program.compile(CALLER, arch, None)
    with fails("COMPILE", "does not link", "helper"):
        CudaGst.Module.new(context, caller)
    for other, words in [("-arch=sm_7", "cannot compile for sm_7"), ("-arch=sm_75", "program 1 is for")]:
        with fails("INVALID_VALUE", words):
            Program.link([caller, helper], [other])
    with fails("COMPILE", "programs 2 and 3 both define"):
        Program.link([caller, helper, helper], None)
    with fails("COMPILE", "-nonsense"):
        Program.link([caller, helper], ["-nonsense"])
    with fails("INVALID_VALUE", "no programs"):
        Program.link([], None)
    with fails("INVALID_VALUE", "program 2", "linked already"):
        Program.link([caller, Program.new_from_bytes(Program.compile(HELPER, arch, None).get_image())], None)
    for damaged in (b"", HELPER.encode(), helper.get_image().get_data()[:-100], b"!<arch>\nshort"):
        with fails("INVALID_IMAGE"):
            Program.new_from_bytes(damaged)
    with fails("INVALID_IMAGE", "Program.link()"):
        CudaGst.Module.new_from_bytes(context, Program.compile(HELPER, arch, ["-dlto"]).get_image())


def test_without_the_linker_the_error_says_so():
    script = """
        with fails("NO_LIBRARY", "CUDAGST_NVJITLINK_LIBRARY"):
            CudaGst.Program.link([CudaGst.Program.compile("__global__ void k() {}", "sm_90", None)], None)
    """
    isolated(script, CUDAGST_NVJITLINK_LIBRARY="/nowhere/libnvJitLink.so")
