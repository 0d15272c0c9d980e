"""A struct is converted field by field, and records are compared with the kernel's own struct."""

import collections
import ctypes
import struct

import numpy as np
import pytest
from support import ON_STAND_IN, ONE, CudaGst, fails, held, last_launch, read, rest_needs_gpu
from support.images import new_array, sampling

Tensor = CudaGst.Tensor
TYPES = ["P", "Nested", "Packed", "float3", "cuFloatComplex", "cuda::std::complex<double>", "__half2", "Holder", "Tail"]
SOURCE = """
#include <cuComplex.h>
#include <cuda/std/complex>
#include <cuda_fp16.h>
#include <cudagst/view.h>
enum Mode : unsigned char { OFF };
struct P { int n; float gain; };
struct Base { short id; };
struct Nested : Base { P inner; float3 at; unsigned char table[2][2]; Mode mode; bool on; P more[2]; };
struct Packed { unsigned low : 3; int high : 5; union { int whole; float real; }; };
struct Holder { const float *in; float *out; cudaTextureObject_t image; };
typedef struct { double wide; char name[4]; } Tail;
namespace n { struct Body { float3 position; float mass; Body *next; }; }
struct Job { cudagst::view<const float, 1> x; cudagst::view<float, 1> out; float gain; };
__global__ void weigh(n::Body *bodies) { bodies[threadIdx.x].mass += bodies[threadIdx.x].position.y; }
__global__ void weigh_view(cudagst::view<n::Body, 1> bodies) { bodies[threadIdx.x].mass *= 2; }
__global__ void run(Job job) { job.out[threadIdx.x] = job.gain * job.x[threadIdx.x]; }
__global__ void points(float3 *all) {}
__global__ void floats(float *all) {}
""" + "".join(
    f"{linkage} __global__ void {name}{index}({kind} value, void *out) {{ memcpy(out, &value, sizeof value); }}\n"
    for name, linkage in [("mangled", ""), ("plain", 'extern "C"')]
    for index, kind in enumerate(TYPES)
)
BODY = np.dtype([("position", "f4", 3), ("mass", "f4"), ("next", "u8")])
NESTED = {
    "id": -2,
    "inner": {"n": 1, "gain": 2},
    "at": (3, 4, 5),
    "table": np.eye(2, dtype="u1"),
    "mode": 200,
    "on": True,
}
NESTED["more"] = [[6, 7], {"gain": 9, "n": 8}]


@pytest.fixture(scope="module")
def kernel(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel


@pytest.fixture(params=["mangled", "plain"])
def echo(request, kernel, stream):
    """The fields that a kernel with this parameter type receives."""
    out = CudaGst.Buffer.new(stream, 256)

    def echo(kind, value, layout=""):
        kernel(f"{request.param}{TYPES.index(kind)}").launch(stream, ONE, [value, out])
        return struct.unpack_from(layout, bytes(last_launch().parameters) if ON_STAND_IN else read(out, stream))

    return echo


def test_fields_arrive_by_name_or_in_order(echo):
    named = collections.namedtuple("P", "gain n")(2.5, 3)
    for value in [{"gain": 2.5, "n": 3.0}, [3, 2.5], (3, 2.5), named, struct.pack("if", 3, 2.5)]:
        assert echo("P", value, "if") == (3, 2.5)


def test_nested_structs_arrays_vectors_and_base_classes(echo):
    assert echo("Nested", NESTED, "h if 3f 4B B? if if") == (-2, 1, 2, 3, 4, 5, 1, 0, 0, 1, 200, True, 6, 7, 8, 9)
    assert echo("Tail", {"wide": 0.1, "name": b"abcd"}, "d4s") == (0.1, b"abcd")


def test_bit_fields_and_unions(echo):
    bits, real = echo("Packed", {"low": 5, "high": -2, "real": 1.5}, "Bf")
    assert (bits, real) == (5 | 0b11110 << 3, 1.5)
    for value, words in [
        ({"low": 8, "high": 0, "real": 0}, "not in 0 to 7"),
        ({"low": 0, "high": 16, "real": 0}, "not in -16 to 15"),
        ({"low": 0, "high": 0, "real": 0, "whole": 0}, "in one union"),
        ({"low": 0, "high": 0}, "got no value"),
    ]:
        with fails("INVALID_VALUE", words):
            echo("Packed", value)


def test_vectors_and_complex_numbers(echo):
    assert echo("float3", [1, 2, 3], "3f") == echo("float3", np.float64([1, 2, 3]), "3f") == (1, 2, 3)
    assert echo("cuFloatComplex", 1 - 2j, "2f") == echo("cuFloatComplex", np.complex64(1 - 2j), "2f") == (1, -2)
    assert (echo(TYPES[5], 1 - 2j, "2d"), echo(TYPES[5], 3, "2d")) == ((1, -2), (3, 0))
    assert echo("__half2", (0.5, -1), "2e") == (0.5, -1)


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("P", {"n": 1.5, "gain": 1}, "is P: its field n is int: got the double 1.5, which is not a whole"),
        ("P", {"n": 1}, "its field gain got no value"),
        ("P", {"n": 1, "gain": 1, "gian": 1}, 'no field "gian", only n, gain'),
        ("P", [1], "a list of 1 values for the fields n, gain"),
        ("P", 1, "pass its fields (n, gain), or exactly 8 bytes"),
        ("float3", [1, 2], "a list of 2 values, not of 3"),
        ("float3", {"x": 1}, "pass a list of 3 values"),
        ("Nested", NESTED | {"more": [[1, 1], [2**31, 1]]}, "more is P[2]: element 1 is P: its field n is int"),
        ("Holder", {"in": 4096, "out": None, "image": None}, "its field in is const float*: got the integer"),
        ("Holder", {"in": None, "out": None, "image": 1}, "pass a Texture or null"),
    ],
)
def test_each_field_has_the_checks_of_an_argument(echo, kind, value, words):
    with fails("INVALID_VALUE", words):
        echo(kind, value)


def test_a_dict_that_contains_itself_is_refused(echo):
    value = {}
    value["n"] = value
    with pytest.raises(ValueError, match="contains itself"):
        echo("P", value)
    with pytest.raises(TypeError):
        echo("P", {1: 2})


def test_memory_in_fields_is_checked_ordered_and_kept(kernel, echo, context, stream):
    x, out = (Tensor.from_numpy(stream, np.zeros(4, "f4")) for _ in range(2))
    texture = CudaGst.Texture.new_from_array(new_array(context), sampling(), None)
    fields = {"in": x, "out": out, "image": texture}
    assert echo("Holder", fields, "3Q") == (x.get_address(), out.get_address(), texture.get_handle())
    with fails("INVALID_VALUE", "its field out is float*", "read-only"):
        echo("Holder", fields | {"out": out.view_read_only()})
    launch = kernel("mangled7").bind(ONE, [fields, CudaGst.Buffer.new(stream, 24)])
    reader, waiter = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
    spare = [Tensor.new(each, CudaGst.DataType.FLOAT32, [4]) for each in (reader, waiter)]
    stream.synchronize()
    del fields, texture
    with held(stream):
        launch.run(stream)
        spare[0].copy_from(reader, x)
        reader.synchronize()
        spare[1].copy_from(waiter, out)
        assert not waiter.is_done()
    out.close()
    with fails("CLOSED"):
        launch.run(stream)


def test_views_as_fields(kernel, stream):
    x, out = (Tensor.from_numpy(stream, np.arange(8, dtype="f4")) for _ in range(2))
    stream.begin_capture()
    kernel("run").launch(stream, CudaGst.LaunchConfig.new([1], [4]), [{"x": x[::-2], "out": out[4:], "gain": 2}])
    graph = stream.end_capture()
    x.close()
    graph.launch(stream)
    rest_needs_gpu()
    assert list(out.numpy(stream)) == [0, 1, 2, 3, 14, 10, 6, 2]


def structure(*fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


def test_a_record_must_have_the_same_fields(echo):
    same = np.array([(3, 2.5)], [("n", "i4"), ("gain", "f4")])
    for value in [
        same,
        same[0],
        np.array((3, 2.5), "i4,f4"),
        structure(("n", ctypes.c_int), ("gain", ctypes.c_float))(3, 2.5),
    ]:
        assert echo("P", value, "if") == (3, 2.5)
    for value, words in [
        (np.zeros(1, [("gain", "f4"), ("n", "i4")])[0], "float32 gain at byte 0, where the kernel has int n at byte 0"),
        (np.zeros(1, [("n", "u4"), ("gain", "f4")])[0], "uint32 n"),
        (np.zeros(1, [("n", "i4"), ("bias", "f4")])[0], "float32 bias"),
        (np.zeros(1, [("n", "i4"), ("gain", "f8")])[0], "12 bytes"),
        (np.zeros(1, [("n", ">i4"), ("gain", "f4")])[0], "big-endian"),
        (structure(("n", ctypes.c_float), ("gain", ctypes.c_float))(), "float32 n"),
    ]:
        with fails("INVALID_VALUE", words):
            echo("P", value)
    fields = [("wide", "f8"), ("name", "S4")]
    with fails("INVALID_VALUE", "align=True"):
        echo("Tail", np.zeros(1, fields)[0])
    assert echo("Tail", np.array((1, b"ab"), np.dtype(fields, align=True)), "d4s") == (1, b"ab\0\0")
    assert echo("Tail", structure(("wide", ctypes.c_double), ("name", ctypes.c_char * 4))(1, b"ab"), "d2s") == (
        1,
        b"ab",
    )


def test_an_array_of_records_goes_to_a_pointer_to_its_struct(kernel, stream):
    bodies = np.array([((0, index, 0), 10, 0) for index in range(4)], BODY)
    tensor, config = Tensor.from_numpy(stream, bodies), CudaGst.LaunchConfig.new([1], [2])
    assert (tensor.get_shape(), tensor.numpy(stream).dtype, tensor[::2].pack(stream).numpy(stream).shape) == (
        [4, 24],
        BODY,
        (2,),
    )
    assert tensor[:, :12].get_record_type() is None
    other = Tensor.from_numpy(stream, np.zeros(4, [("mass", "f4"), ("position", "f4", 3), ("next", "u8")]))
    for name in ("weigh", "weigh_view"):
        with fails(
            "INVALID_VALUE", "a Tensor of records with float32 mass at byte 0, where the kernel has float position"
        ):
            kernel(name).launch(stream, config, [other])
    with fails("INVALID_VALUE", "records, not of float32"):
        kernel("floats").launch(stream, config, [tensor])
    assert kernel("points").launch(
        stream, config, [Tensor.from_numpy(stream, np.zeros(2, [(axis, "f4") for axis in "xyz"]))]
    )
    kernel("weigh").launch(stream, config, [tensor[2:]])
    kernel("weigh_view").launch(stream, config, [tensor[::2]])
    rest_needs_gpu()
    assert list(tensor.numpy(stream)["mass"]) == [20, 10, 24, 13]


def test_the_fields_come_from_the_cache_too(context, stream, cache):
    source, arch = "struct P { int n; float gain; }; __global__ void k(P p) {}", context.get_device().get_arch()
    _, program = (CudaGst.Program.compile(source, arch, None) for _ in range(2))
    assert program.is_cached()
    with fails("INVALID_VALUE", "its field gain is float"):
        CudaGst.Module.new(context, program).get_kernel("k").launch(stream, ONE, [{"n": 1, "gain": None}])


def test_the_builders_refuse_what_makes_no_sense():
    record = CudaGst.RecordType.new(8)
    record.add_field("a", CudaGst.DataType.INT32, 0, 1)
    for offset, count in [(0, 1), (6, 1), (4, 2**63)]:
        with fails("INVALID_VALUE", "those from 4 to 8 are free"):
            record.add_field("b", CudaGst.DataType.INT32, offset, count)
    with fails("INVALID_VALUE", "no fields to set"):
        CudaGst.Aggregate.new_list([1]).set("a", 1)
    nested = CudaGst.Aggregate.new()
    with fails("INVALID_VALUE", "more than 64 deep"):
        for _ in range(64):
            nested.set("a", nested)
