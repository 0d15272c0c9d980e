"""The 8-bit floats, CUDA's other numeric types, textures behind casts, hidden variables, and fractions for sizes."""

import numpy as np
import pytest
from support import ON_STAND_IN, ONE, CudaGst, fails, held, kernel_from, last_launch, read, rest_needs_gpu

DataType, Tensor = CudaGst.DataType, CudaGst.Tensor
POINTEES = {
    "__nv_fp8_e4m3": ["FLOAT8_E4M3FN"],
    "__nv_fp8_e5m2": ["FLOAT8_E5M2"],
    "__nv_fp8_e8m0": ["FLOAT8_E8M0FNU"],
    "__nv_fp8x2_e4m3": ["FLOAT8_E4M3FN"],
    "__nv_fp8x4_e5m2": ["FLOAT8_E5M2"],
    "__nv_fp4x2_e2m1": ["UINT8"],
    "__half_raw": ["FLOAT16"],
    "__half2_raw": ["FLOAT16"],
    "__nv_bfloat162": ["BFLOAT16"],
    "__nv_bfloat16_raw": ["BFLOAT16"],
    "thrust::complex<float>": ["COMPLEX64"],
    "thrust::complex<double>": ["COMPLEX128"],
    "cuda::std::complex<float>": ["COMPLEX64"],
    "cuda::std::complex<__half>": ["FLOAT16"],
    "cuDoubleComplex": ["FLOAT64", "COMPLEX128"],
    "dim3": ["UINT32"],
    "__int128": ["INT64", "UINT64"],
}
HEADERS = "".join(f"#include <{name}>\n" for name in ["cuComplex.h", "cuda_fp8.h", "cuda_fp4.h", "cuda/std/complex"])
# Thrust's own header needs a host compiler.
HEADERS += "namespace thrust { inline namespace v { template <class T> struct complex { T parts[2]; }; } }\n"
DTYPES = [name for name in dir(DataType) if name.isupper()]


@pytest.mark.parametrize("linkage", ["", 'extern "C"'])
def test_a_pointer_takes_only_its_own_element_type(context, stream, linkage):
    source = "".join(
        f"{linkage} __global__ void k{index}(const {name} *x) {{}}\n" for index, name in enumerate(POINTEES)
    )
    module = CudaGst.Module.new_from_source(context, HEADERS + source, ["--device-int128"])
    for index, taken in enumerate(POINTEES.values()):
        for dtype in DTYPES:
            arguments = ONE, [Tensor.new(stream, getattr(DataType, dtype), [4])]
            if dtype in taken:
                assert module.get_kernel(f"k{index}").bind(*arguments)
            else:
                with fails("INVALID_VALUE", f"of {dtype.lower()}, not of {taken[0].lower()}"):
                    module.get_kernel(f"k{index}").bind(*arguments)


@pytest.mark.parametrize(
    ("kind", "cases"),
    [
        ("e4m3", {1: 0x38, -0.3: 0xAA, 448: 0x7E, 1e9: 0x7E, 2**-9: 1, 17: 0x58, 19: 0x5A}),
        ("e5m2", {1: 0x3C, -0.3: 0xB5, 57344: 0x7B, 2**-16: 1}),
        ("e8m0", {1: 127, 0.25: 125, 5: 129, 7: 130, 0: 0, 1e300: 254}),
    ],
)
def test_a_number_is_rounded_to_an_8_bit_float(context, stream, kind, cases):
    source = f"#include <cuda_fp8.h>\n__global__ void k(__nv_fp8_{kind} x, unsigned char *out) {{ *out = x.__x; }}"
    kernel, out = kernel_from(context, source, "k"), CudaGst.Buffer.new(stream, 1)
    for number, bits in cases.items():
        kernel.launch(stream, ONE, [number, out])
        assert (last_launch().parameters[0] if ON_STAND_IN else read(out, stream)[0]) == bits, number


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name.startswith("FLOAT8")])
def test_8_bit_floats_cross_by_dlpack(stream, dtype):
    tensor = Tensor.new_from_bytes(stream, getattr(DataType, dtype), [3], b"abc")
    again = Tensor.from_dlpack(stream, tensor.__dlpack__(max_version=(1, 1)))
    assert (again.get_dtype(), again.read(stream).get_data()) == (tensor.get_dtype(), b"abc")


@pytest.mark.parametrize(
    "source",
    [
        "__global__ void k(cudaTextureObject_t t, bool *out) { *out = t == (cudaTextureObject_t) nullptr; }",
        "static_assert(sizeof(cudaTextureObject_t) == 8); typedef cudaTextureObject_t T;"
        "__global__ void k(T t, bool *) {}",
        '#define K(name) namespace n { extern "C" __global__ void name(const cudaTextureObject_t, bool *) {} }\nK(k)',
    ],
)
def test_no_source_turns_the_check_of_textures_off(context, source):
    with fails("INVALID_VALUE", "pass a Texture"):
        kernel_from(context, source, "k").bind(ONE, [12345, None])


@pytest.mark.parametrize(("is_precompiled", "options"), [(False, None), (True, None), (False, ["-rdc=true"])])
def test_variables_of_internal_linkage_are_found(context, stream, is_precompiled, options):
    source = """
        namespace n { static __constant__ float w[2]; } namespace { __device__ float hidden; }
        static __device__ float own;
        __global__ void k(float *out) { *out = n::w[1] + hidden + own; hidden = own = 0; }"""
    program = CudaGst.Program.compile(source, context.get_device().get_arch(), options)
    module = (
        CudaGst.Module.new_from_bytes(context, program.get_image())
        if is_precompiled
        else CudaGst.Module.new(context, program)
    )
    for name, values in {"n::w": [1, 2], "hidden": [4], "own": [8]}.items():
        module.get_global(name).write(stream, 0, np.float32(values))
    module.get_kernel("k").launch(stream, ONE, [out := Tensor.new(stream, DataType.FLOAT32, [])])
    rest_needs_gpu()
    assert out.numpy(stream) == 14


@pytest.mark.parametrize(
    ("variable", "is_ordered"),
    [("__device__ int v;", True), ("__constant__ int v;", False), ("__device__ const int v = 1;", False)],
)
def test_launches_that_may_write_a_variable_are_ordered(context, stream, variable, is_ordered):
    kernel, other = (
        kernel_from(context, variable + "__global__ void k(int *x) { if (x) *x = v; }", "k"),
        CudaGst.Stream.new(context),
    )
    with held(stream):
        kernel.launch(stream, ONE, [None])
        kernel.launch(other, ONE, [None])
        assert not other.is_done() if is_ordered else other.synchronize()


def test_a_fraction_for_a_size_or_a_word_is_refused(stream):
    half, rows = (Tensor.from_numpy(stream, values) for values in (np.float32(2.5), np.zeros((4, 4), "f4")))
    for call in [
        lambda: Tensor.new(stream, DataType.UINT8, [half]),
        lambda: Tensor.new(stream, DataType.UINT8, [np.array(2.5)]),
        lambda: CudaGst.LaunchConfig.for_elements(half),
        lambda: rows.top_k(stream, half, 0),
        lambda: CudaGst.TensorMap.new(rows, [1.5, 4]),
        lambda: CudaGst.TensorMap.new_full(rows, [2, 4], [1.5, 1], 0, False),
        lambda: stream.begin_switch(half, 1.5),
        lambda: CudaGst.Graph.new(stream.get_context()).add_switch([], half, 1.5),
        lambda: Tensor.new(stream, DataType.UINT8, [2, 2.5]),
        lambda: Tensor.new(stream, DataType.UINT8, np.float32([2.5])),
        lambda: Tensor.new(stream, DataType.UINT8, [4]).reshape([4.5]),
        lambda: CudaGst.Buffer.new_pinned(stream.get_context(), size=1000 / 256),
        lambda: CudaGst.Extent.new(1, np.float32(1.5), 1),
        lambda: ONE.with_shared_memory(0.5),
        lambda: CudaGst.Buffer.new(stream, 4).fill32(stream, 1.5),
        lambda: CudaGst.Graph.new(stream.get_context()).add_fill([], CudaGst.Buffer.new(stream, 4), 0.5),
        lambda: CudaGst.MemOp.new_write_value32(CudaGst.Buffer.new_pinned(stream.get_context(), 4), 0, 0.5, 0),
    ]:
        with fails("INVALID_VALUE", "is not a whole number"):
            call()
    assert Tensor.new(stream, DataType.UINT8, (2.0, np.int8(3))).get_shape() == [2, 3]
    with pytest.raises(TypeError, match="the shape is 3, and must be a list"):
        Tensor.new(stream, DataType.UINT8, 3)
