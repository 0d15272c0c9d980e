"""What people write compiles, and what cannot gets advice. Precompiled headers and late instances change no result."""

import numpy as np
import pytest
from support import ONE, CudaGst, fails, isolated, kernel_from, on_stand_in, rest_needs_gpu

Program = CudaGst.Program


def test_a_helper_needs_no_device(context, stream):
    source = """int twice(int x) { return 2 * x; } struct S { int get() { return 3; } };
        __global__ void k(int *x) { *x = twice(S().get()); }"""
    kernel_from(context, source, "k").launch(stream, ONE, [x := CudaGst.Tensor.new(stream, CudaGst.DataType.INT32, [])])
    rest_needs_gpu()
    assert x.numpy(stream) == 6


@pytest.mark.parametrize(
    "body",
    ["int *p; cudaMalloc(&p, 4); k<<<1, 1>>>(p);", "k<<<1, 1>>>(0); cudaDeviceSynchronize();", "std::cout << 1;"],
)
def test_a_file_with_host_code_is_sent_to_nvcc(body):
    with fails("COMPILE", "nvcc -fatbin"):
        Program.compile(f"__global__ void k(int *x) {{}} int main() {{ {body} }}", "sm_90", None)


def test_mma_compiles():
    source = """#include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void k(float *x) { fragment<accumulator, 16, 16, 16, float> f; fill_fragment(f, 0);
                                      store_matrix_sync(x, f, 16, mem_row_major); }"""
    assert Program.compile(source, "sm_75", None).list_kernels() == ["k"]


def test_nvrtc_13_on_a_driver_for_12_is_refused():
    if CudaGst.get_nvrtc_version() < 13000:
        pytest.skip("this needs NVRTC 13")
    script = """
        with fails("CALL_REQUIRES_NEWER_DRIVER", "NVRTC 13", "pip install nvidia-cuda-nvrtc-cu12"):
            kernel_from(CudaGst.Context.get_default(), "__global__ void k() {}", "k")
    """
    on_stand_in(script, STAND_IN_VERSION=12080, CUDAGST_NVRTC_LIBRARY=CudaGst.get_nvrtc_path())


def test_kernels_that_macros_make_have_types():
    source = """
        enum class E : char { A };
        #define NAMED(name) extern "C" __global__ void name(E, const float *) {}
        #define PASTED(n) namespace hidden { extern "C" __global__ void pasted##n(E, short) {} }
        namespace a::b { NAMED(named) } PASTED(1) NAMED(top)"""
    program = Program.compile(source, "sm_90", None)
    assert [program.get_signature(name) for name in program.list_kernels()] == [
        ["E", "const float*"],
        ["E", "short"],
        ["E", "const float*"],
    ]


def test_a_precompiled_header_is_not_used_once_a_header_has_changed(tmp_path, cache):
    for kind in ("float", "short", "float"):
        (tmp_path / "mine.h").write_text(f"#include <cuda_fp16.h>\ntypedef {kind} T;\n")
        for name in ("first", "second"):
            source = f'// {name}\n#include "{tmp_path}/mine.h"\nextern "C" __global__ void {name}(T x, __half y) {{}}'
            program = Program.compile(source, "sm_90", None)
            assert (program.get_signature(name), program.get_log()) == ([kind, "__half"], "")
    with fails("COMPILE", "source.cu(3)", "missing"):
        Program.compile(f'\n#include "{tmp_path}/mine.h"\n__global__ void k() {{ missing; }}', "sm_90", None)


def test_with_no_room_for_a_precompiled_header_a_source_still_compiles(monkeypatch, cache):
    monkeypatch.setenv("TMPDIR", "/nowhere")
    assert Program.compile(
        "#include <cuda_bf16.h>\n#define NOWHERE\n__global__ void k() {}", "sm_90", None
    ).list_kernels() == ["k"]


@pytest.mark.parametrize(
    "others",
    [
        "__global__ void a() {\n#define N 5\n}",
        "#define N 5\n#define K(name) __global__ void name() { \\\n int x = '}'; }\nK(a) K(b)",
        "#define N 5\n#if N\n__global__ void a() {\n#else\n__global__ void b() {\n#endif\n}",
    ],
)
def test_a_late_instance_is_the_same_beside_any_other_kernels(context, stream, others):
    kernel = kernel_from(context, others + "\ntemplate <class T> __global__ void t(T *x) { *x = N; }", "t<short>")
    kernel.launch(stream, ONE, [x := CudaGst.Tensor.from_numpy(stream, np.int16(0))])
    rest_needs_gpu()
    assert x.numpy(stream) == 5


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("cuda.h", "CUDA_VERSION"),
        ("algorithm", "std::max(*x, 1.f)"),
        ("cmath", "std::exp2f(*x)"),
        ("inttypes.h", "INT8_MAX"),
    ],
)
def test_more_headers_that_people_include(header, value):
    source = f"#include <{header}>\n__global__ void k(float *x) {{ *x = {value}; }}"
    assert Program.compile(source, "sm_90", None).list_kernels() == ["k"]


def test_the_hosts_c_library_beside_cudas_headers_is_passed_over(tmp_path):
    for name in ("cuda.h", "cuda_fp16.h", "cuda_runtime.h", "stdint.h"):
        (tmp_path / name).write_text("#error the host's")
    assert Program.compile("#include <stdint.h>\n__global__ void k(int8_t) {}", "sm_90", [f"-I{tmp_path}"])


def test_a_header_that_a_macro_names_is_read_each_time(tmp_path, cache):
    source = "#include <cuda_fp16.h>\n#include HEADER\n__global__ void k(Number) {}"
    for kind in ("int", "double"):
        (tmp_path / "own.h").write_text(f"typedef {kind} Number;")
        assert Program.compile(source, "sm_90", [f'-DHEADER="{tmp_path}/own.h"']).get_signature("k") == [kind]


def test_a_struct_with_the_name_of_a_vector_keeps_its_fields(context):
    source = "namespace my { struct int2 { float a, b; }; } __global__ void k(my::int2 v, float *x) { *x = v.a; }"
    assert kernel_from(context, source, "k").bind(ONE, [{"a": 1.5, "b": 2}, None])


def test_learning_types_does_not_make_later_code_slower():
    script = """
        source = "struct A { float x[9]; }; struct P { A all[90]; };"
        source += "__global__ void k(P p, float *o) { A a = p.all[blockIdx.x]; *o = a.x[1] + a.x[5]; }"
        for options in (["-DFIRST"], ["-G"], ["-DAGAIN"]):
            log = CudaGst.Program.compile(source, "sm_90", [*options, "--ptxas-options=-v"]).get_log()
        assert " 0 bytes stack frame" in log, log
    """
    isolated(script, CUDAGST_CACHE_MAX_SIZE=0)


def test_both_passes_can_use_precompiled_headers_at_once():
    script = """
        for index in range(60):
            source = f'#include <cuda_fp16.h>\\nextern "C" __global__ void k{index}(half *x) {{}}'
            assert CudaGst.Program.compile(source, "sm_90", None).get_signature(f"k{index}") == ["__half*"]
    """
    isolated(script, CUDAGST_CACHE_MAX_SIZE=0)
