"""Loading code of every form, and finding what is in it."""

import shutil
import struct

import numpy as np
import pytest
from support import ON_STAND_IN, ONE, CudaGst, fails, last_launch, read, rest_needs_gpu, run

Module, Program = CudaGst.Module, CudaGst.Program
SOURCE = """
enum Mode : int { PLAIN };
extern "C" __global__ void store(float value, float *out) { *out = value; }
__global__ void mangled(float value, float *out, Mode mode) { *out = value; }
"""
TEMPLATE = """
constexpr int SCALE = 1;
template<class T, int N> __global__ void fill(T value, T *out) { *out = value * N * SCALE; }
"""


def fatbin_of(cubin, capability):
    payload = cubin.ljust(-(-len(cubin) // 8) * 8, b"\0")
    entry = struct.pack("<HHIQ8xHHI8xQ16x", 2, 0x101, 64, len(payload), 8, 1, capability, 0x11) + payload
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


@pytest.fixture(scope="module")
def images(context):
    arch = context.get_device().get_arch()
    cubin, ptx = (Program.compile(SOURCE, name, None).get_image().get_data() for name in (arch, "compute_75"))
    return {"cubin": cubin, "ptx": ptx, "fatbin": fatbin_of(cubin, int(arch[3:]))}


def stored(kernel, stream, *more):
    out = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [])
    kernel.launch(stream, ONE, [3, out, *more])
    return struct.unpack_from("f", last_launch().parameters)[0] if ON_STAND_IN else out.numpy(stream)


@pytest.mark.parametrize("form", ["cubin", "ptx", "fatbin"])
def test_precompiled_code_asks_for_its_signature(context, stream, images, form):
    module = Module.new_from_bytes(context, images[form])
    assert module.list_kernels() == ["mangled", "store"]
    kernel = module.get_kernel("store")
    assert kernel.get_signature() == ["<4 bytes>", "<8 bytes>"]
    with fails("INVALID_VALUE", "set_signature"):
        stored(kernel, stream)
    with fails("INVALID_VALUE", "exactly 4 bytes"):
        kernel.launch(stream, ONE, [bytes(8), None])
    assert kernel.launch(stream, ONE, [bytes(4), CudaGst.Buffer.new(stream, 4)])
    kernel.set_signature(["int32_t", "void *"])
    kernel.set_signature(["float", "float * __restrict__"])
    assert (kernel.get_signature(), stored(kernel, stream)) == (["float", "float*"], 3)

    mangled = module.get_kernel("mangled")
    assert mangled.get_signature() == ["float", "float*", "Mode"]
    with fails("INVALID_VALUE", "argument 3", "set_signature"):
        stored(mangled, stream, 0)
    mangled.set_signature(["float", "float*", "int"])
    assert stored(mangled, stream, 0) == 3


def test_a_signature_cannot_contradict_the_code(context, images):
    module = Module.new_from_bytes(context, images["cubin"])
    for name, types, words in [
        ("store", ["float"], "2 parameters, not 1"),
        ("store", ["double", "float*"], "it has 4 bytes, and double has 8"),
        ("store", ["float x", "float*"], "is not a type"),
        ("mangled", ["int", "float*", "int"], "compiled as float, not int"),
        ("mangled", ["float", "double*", "int"], "compiled as float*"),
    ]:
        with fails("INVALID_VALUE", words):
            module.get_kernel(name).set_signature(types)


def test_ptx_from_source_keeps_its_types(context, stream):
    assert stored(Module.new(context, Program.compile(SOURCE, "compute_75", None)).get_kernel("store"), stream) == 3


@pytest.mark.parametrize("form", ["source", "cubin", "ptx", "fatbin", "ptx in UTF-16"])
def test_files_are_told_apart_by_content(context, images, tmp_path, form):
    contents = images | {"source": SOURCE.encode(), "ptx in UTF-16": images["ptx"].decode().encode("utf-16")}
    (tmp_path / "code").write_bytes(contents[form])
    assert Module.new_from_file(context, str(tmp_path / "code"), None).list_kernels() == ["mangled", "store"]


@pytest.mark.parametrize("flags", [[], ["-Xfatbin=-compress-all"], ["-G"]], ids=["plain", "compressed", "debug"])
def test_fatbins_from_nvcc(context, stream, tmp_path, flags):
    if ON_STAND_IN or not shutil.which("nvcc"):
        pytest.skip("this needs a GPU and nvcc")
    (tmp_path / "a.cu").write_text(SOURCE + "__device__ char large[1 << 24];")
    assert run(["nvcc", "-fatbin", "-arch=all-major", *flags, "a.cu"], cwd=tmp_path).returncode == 0
    kernel = Module.new_from_file(context, str(tmp_path / "a.fatbin"), None).get_kernel("store")
    kernel.set_signature(["float", "float*"])
    assert stored(kernel, stream) == 3


@pytest.mark.parametrize("form", ["cubin", "fatbin"])
def test_every_truncation_is_refused(context, images, form):
    for size in range(len(images[form])):
        with fails("INVALID_IMAGE", f"{size} bytes"):
            Module.new_from_bytes(context, images[form][:size])


def test_other_bad_images(context, images):
    with fails("INVALID_PTX"):
        Module.new_from_bytes(context, images["ptx"][:-20])
    with fails("INVALID_IMAGE", "source must be compiled"):
        Module.new_from_bytes(context, SOURCE.encode())
    with fails("INVALID_IMAGE", "for the host"):
        Module.new_from_file(context, shutil.which("sh"), None)
    other = "sm_80" if context.get_device().get_arch() >= "sm_90" else "sm_90"
    with fails("NO_BINARY_FOR_GPU", "get_arch"):
        Module.new(context, Program.compile(SOURCE, other, None))


def test_an_unknown_kernel_lists_those_there_are(context):
    with fails("NOT_FOUND", '"stor"', "mangled, store"):
        Module.new_from_source(context, SOURCE, None).get_kernel("stor")


def test_globals_and_constants(context, stream):
    source = """
    __constant__ int table[4];
    namespace stats { __device__ int total; }
    __device__ char large[1 << 24];
    __global__ void sum() {
        __shared__ int pad[8000];
        pad[table[0]] = table[3];
        stats::total = table[0] + pad[table[2] - 2];
    }
    """
    module = Module.new_from_source(context, source, None)
    table, total, kernel = module.get_global("table"), module.get_global("stats::total"), module.get_kernel("sum")
    assert (table.get_size(), total.get_size(), module.get_global("large").get_size()) == (16, 4, 1 << 24)
    with fails("NOT_FOUND", '"total"'):
        module.get_global("total")
    module.close()
    context.synchronize()
    table.write(stream, 0, np.int32([1, 2, 3, 4]))
    kernel.launch(stream, ONE, [])
    assert read(table, stream) == struct.pack("4i", 1, 2, 3, 4)
    rest_needs_gpu()
    assert read(total, stream) == struct.pack("i", 5)


def test_templates_by_name(context, stream):
    module = Module.new_from_source(context, "#include <cuda_fp16.h>" + TEMPLATE, None)
    kernel = module.get_kernel("fill<float, 1>")
    assert (kernel.get_signature(), stored(kernel, stream)) == (["float", "float*"], 3)
    assert module.get_kernel("fill<float,1>").get_handle() == kernel.get_handle()
    assert module.get_kernel("fill<size_t, 1 + 1>").get_name() == "fill<unsigned long, 2>"
    with fails("COMPILE", "nothing"):
        module.get_kernel("fill<nothing, 1>")
    with fails("NOT_FOUND", "a template needs its arguments"):
        module.get_kernel("fill")


@pytest.mark.parametrize(
    "source",
    [
        "__constant__ int bias; template<class T> __global__ void get(T *out) { *out = bias; }",
        "static __device__ int bias; template<class T> __global__ void get(T *out) { *out = bias++; }",
        "__device__ int next() { static int bias; return bias++; }"
        "template<class T> __global__ void get(T *out) { *out = next(); }",
        "__device__ int f(const int x, int bias) { return x + bias; } namespace n { constexpr int bias = 1; }"
        "__constant__ int bias; template<class T> __global__ void get(T *out) { *out = f(1, bias); }",
        "__device__ int __bias; template<class T> __global__ void get(T *out) { *out = __bias; }",
    ],
    ids=["constant", "static", "local", "shadowed", "reserved"],
)
def test_a_late_template_never_gets_its_own_copy_of_a_variable(context, source):
    program = Program.compile(source, context.get_device().get_arch(), None)
    with fails("NOT_SUPPORTED", "bias", "Program.instantiate"):
        Module.new(context, program).get_kernel("get<int>")
    module = Module.new(context, program.instantiate(["get<int>", "get<char>"]))
    assert module.list_kernels() == ["get<char>", "get<int>"]
    assert module.get_kernel("get<int>").get_signature() == ["int*"]


def test_the_names_of_parameters(context):
    source = """#define KERNEL(name) __global__ void name(int hidden)
        namespace n { template <class T> __global__ void named(const T *__restrict__ in, unsigned, T scale = 1) {} }
        __global__ void twin(int a) {} __global__ void twin(float b) {} KERNEL(made) {}"""
    module = CudaGst.Module.new_from_source(context, source, None)
    names = [module.get_kernel(name).get_parameter_names() for name in ("n::named<float>", "twin(int)", "made")]
    assert names == [["in", "", "scale"], [""], [""]]
