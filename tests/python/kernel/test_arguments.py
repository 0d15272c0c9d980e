"""Each argument arrives as the declared type, or is refused."""

import ctypes
import fractions
import random
import struct

import numpy as np
import pytest
from gi.repository import GObject
from support import ON_STAND_IN, ONE, CudaGst, GLib, fails, kernel_from, last_launch, read

DataType = CudaGst.DataType
INTEGERS = {
    "bool": (1, 0, 1),
    "signed char": (1, -(2**7), 2**7 - 1),
    "unsigned char": (1, 0, 2**8 - 1),
    "short": (2, -(2**15), 2**15 - 1),
    "unsigned short": (2, 0, 2**16 - 1),
    "int": (4, -(2**31), 2**31 - 1),
    "unsigned int": (4, 0, 2**32 - 1),
    "long long": (8, -(2**63), 2**63 - 1),
    "size_t": (8, 0, 2**64 - 1),
    "Small": (1, 0, 2**8 - 1),
    "Signed": (4, -(2**31), 2**31 - 1),
}
POINTERS = ["float*", "const float*", "float4*", "float2*", "void*", "Pair*", "Small*", "__half*", "bool*"]
TYPES = [*INTEGERS, "float", "double", "__half", "__nv_bfloat16", "Pair", "Large", "float4", *POINTERS]
SOURCE = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
enum class Small : unsigned char { A };
enum Signed { MINUS = -1 };
struct Pair { int a; double b; };
struct Large { char bytes[4000]; };
#define ECHO(n, T) extern "C" __global__ void echo##n(T value, void *out) { memcpy(out, &value, sizeof value); }
""" + "".join(f"ECHO({index}, {name})\n" for index, name in enumerate(TYPES))


@pytest.fixture(scope="module")
def module(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None)


@pytest.fixture
def echo(module, stream):
    """The bytes that a kernel with this parameter type receives."""
    out = CudaGst.Buffer.new(stream, 4000)

    def echo(name, value, size=8):
        module.get_kernel(f"echo{TYPES.index(name)}").launch(stream, ONE, [value, out])
        return bytes(last_launch().parameters[:size]) if ON_STAND_IN else read(out, stream)[:size]

    return echo


def address(memory):
    return struct.pack("Q", memory.get_address())


@pytest.mark.parametrize("name", INTEGERS)
def test_integers_in_range_arrive_and_others_are_refused(echo, name):
    size, low, high = INTEGERS[name]
    draw = random.Random(name)
    numbers = [low - 1, low, high, high + 1, 2**64, -(2**64), 10**400]
    numbers += [draw.choice([-1, 1]) * draw.getrandbits(draw.randint(1, size * 8 + 2)) for _ in range(60)]
    for number in numbers:
        if low <= number <= high:
            assert echo(name, number, size) == number.to_bytes(size, "little", signed=low < 0)
        else:
            with fails("INVALID_VALUE", "argument 1"):
                echo(name, number)


@pytest.mark.parametrize(
    "value",
    [
        7,
        7.0,
        np.int8(7),
        np.uint64(7),
        np.float32(7),
        np.array(7),
        ctypes.c_short(7),
        GObject.Value(GObject.TYPE_UINT, 7),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_kind_of_number_is_converted(echo, value):
    assert echo("int", value, 4) == struct.pack("i", 7)
    assert echo("float", value, 4) == struct.pack("f", 7)
    assert echo("double", value) == struct.pack("d", 7)


def test_booleans_and_enums(echo):
    assert [echo("bool", value, 1) for value in (True, False, np.True_)] == [b"\1", b"\0", b"\1"]
    assert echo("Small", CudaGst.result.ERROR_NO_DEVICE, 1) == bytes([100])


@pytest.mark.parametrize("value", [1.5, float("nan"), float("inf"), 2.0**53, np.float16(0.5), fractions.Fraction(1, 2)])
def test_an_integer_takes_no_inexact_number(echo, value):
    with fails("INVALID_VALUE", "long long", "the double"):
        echo("long long", value)


def test_floats_are_rounded_to_nearest(echo):
    draw = random.Random(1)
    for value in [
        0.1,
        -0.0,
        float("inf"),
        2**70,
        *(draw.uniform(-1, 1) * 10 ** draw.randint(-8, 4) for _ in range(50)),
    ]:
        assert echo("double", value) == struct.pack("d", value)
        assert echo("float", value, 4) == struct.pack("f", value)
        assert echo("__half", value, 2) == struct.pack("e", value if abs(value) < 1e5 else float("inf"))
    assert echo("__nv_bfloat16", 1.5, 2) == b"\xc0\x3f"


def test_structs_take_exactly_their_size(echo):
    class Pair(ctypes.Structure):
        _fields_ = (("a", ctypes.c_int), ("b", ctypes.c_double))

    packed = struct.pack("id", 3, 0.5)
    record = np.frombuffer(packed, np.dtype("i4,f8", align=True))[0]
    for value in (packed, bytearray(packed), GLib.Bytes.new(packed), Pair(3, 0.5), record):
        assert struct.unpack("id", echo("Pair", value, 16)) == (3, 0.5)
    large = random.Random(2).randbytes(4000)
    assert echo("Large", large, 4000) == large
    assert echo("float4", np.arange(4, dtype="f4").tobytes(), 16) == struct.pack("4f", 0, 1, 2, 3)
    with fails("INVALID_VALUE", "a list of 2 values, not of 4"):
        echo("float4", np.array([1.0, 2.0]))
    for wrong in (packed[:12], packed + b"\0", 3, None):
        with fails("INVALID_VALUE", "is Pair", "exactly 16 bytes"):
            echo("Pair", wrong)


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("float*", {"float32"}),
        ("float4*", {"float32"}),
        ("float2*", {"float32", "complex64"}),
        ("Small*", {"uint8"}),
        ("__half*", {"float16"}),
        ("bool*", {"bool"}),
        ("void*", None),
        ("Pair*", {"uint8"}),
    ],
)
def test_pointers_take_tensors_of_their_element_type(echo, stream, name, taken):
    for dtype in map(DataType, range(1, 16)):
        tensor = CudaGst.Tensor.new(stream, dtype, [4])
        if taken is None or dtype.value_nick in taken:
            assert echo(name, tensor) == address(tensor)
        else:
            with fails("INVALID_VALUE", f"is {name}", f"a Tensor of {dtype.value_nick}"):
                echo(name, tensor)


def test_pointers_take_buffers_views_and_null(echo, stream):
    buffer = CudaGst.Buffer.new(stream, 64)
    view = CudaGst.Tensor.new_from_buffer(buffer, DataType.FLOAT32, [2, 2], None, 32)
    assert echo("float*", buffer.slice(4, 8)) == struct.pack("Q", buffer.get_address() + 4)
    assert echo("float*", view) == struct.pack("Q", buffer.get_address() + 32)
    assert echo("const float*", buffer.view_read_only()) == address(buffer)
    assert echo("float*", None) == bytes(8)


def test_pointers_refuse_what_a_kernel_would_misuse(echo, stream, other_context):
    buffer = CudaGst.Buffer.new(stream, 64)
    read_only = buffer.view_read_only()
    for name, value, words in [
        ("float*", CudaGst.Tensor.new_from_buffer(buffer, DataType.FLOAT32, [4], [8], 0), "not packed"),
        ("float*", read_only, "read-only"),
        ("void*", CudaGst.Tensor.new_from_buffer(read_only.slice(0, 8), DataType.INT8, [8], None, 0), "read-only"),
        ("float*", buffer.get_address(), "the integer"),
        ("float*", buffer.slice(2, 8), "aligned to 4"),
        ("Pair*", buffer.slice(4, 16), "aligned to 8"),
        ("float4*", buffer.slice(8, 16), "aligned to 16"),
        ("float*", CudaGst.Buffer.new(CudaGst.Stream.new(other_context), 4), "another context"),
        ("float*", np.zeros(100_000, "f4"), "from_numpy"),
        ("float*", stream, "a Stream"),
        ("float*", [1.0], "a list of 1 values; upload"),
        ("float", "2", "Python-str"),
        ("float", None, "null"),
        ("double", 1j, "pass a number"),
        ("double", np.complex64(1), "pass a number"),
        ("size_t", buffer, "a Buffer"),
    ]:
        with fails("INVALID_VALUE", words):
            echo(name, value)
    buffer.close()
    with fails("CLOSED", "argument 1", "Buffer is closed"):
        echo("float*", buffer)


def test_a_refusal_names_everything_and_launches_nothing(context, stream):
    source = 'extern "C" __global__ void mark(int *done, const float *x) { *done = 1; }'
    kernel = kernel_from(context, source, "mark")
    done = CudaGst.Tensor.from_numpy(stream, np.int32(0))
    before = last_launch().count if ON_STAND_IN else None
    with fails("INVALID_VALUE", "argument 2 (index 1) of mark is const float*: got a Tensor of float64"):
        kernel.launch(stream, ONE, [done, CudaGst.Tensor.from_numpy(stream, np.zeros(4))])
    with fails("INVALID_VALUE", "mark(int*, const float*) takes 2 arguments, not 1"):
        kernel.launch(stream, ONE, [done])
    assert last_launch().count == before if ON_STAND_IN else done.numpy(stream) == 0


def test_many_arguments(context, stream):
    names = [f"a{index}" for index in range(100)]
    source = (
        f"__global__ void sum(int *out, {', '.join(f'int {name}' for name in names)}) {{ *out = {'+'.join(names)}; }}"
    )
    out = CudaGst.Tensor.new(stream, DataType.INT32, [])
    kernel_from(context, source, "sum").launch(stream, ONE, (out, *range(100)))
    if ON_STAND_IN:
        assert struct.unpack_from("100i", last_launch().parameters, 8) == tuple(range(100))
    else:
        assert out.numpy(stream) == 4950


def test_python_mistakes_are_type_errors(module, stream):
    kernel = module.get_kernel("echo0")
    for arguments in [(None, ONE, []), (stream, GLib.Bytes.new(b"x"), []), (stream, ONE, None), (stream, ONE, "ab")]:
        with pytest.raises(TypeError, match="expected"):
            kernel.launch(*arguments)
    assert kernel.launch(stream, args=[1, CudaGst.Buffer.new(stream, 1)], config=ONE)
    for arguments, keywords in [((stream, ONE), {}), ((stream, ONE, [], 1), {}), ((stream, ONE), {"config": ONE})]:
        with pytest.raises(TypeError, match="stream, config, args"):
            kernel.launch(*arguments, **keywords)
