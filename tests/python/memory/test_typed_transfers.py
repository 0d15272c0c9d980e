"""A host array that says its type and shape is not taken for a tensor's bytes unless those agree."""

import array
import ctypes

import numpy as np
import pytest
from support import CudaGst, fails

Tensor, DataType = CudaGst.Tensor, CudaGst.DataType
VALUES = np.arange(6, dtype="f4").reshape(2, 3)


@pytest.fixture(params=["Tensor", "Array"])
def target(request, context, stream):
    if request.param == "Tensor":
        return Tensor.from_numpy(stream, VALUES)
    texels = CudaGst.Array.new(context, CudaGst.array_format.FLOAT, 1, CudaGst.Extent.new(3, 2, 0), 0)
    texels.write(stream, VALUES)
    return texels


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: np.zeros((2, 3), "i4"), "are float32, and the host's int32"),
        (lambda: np.zeros(3), "the host's float64"),
        (lambda: np.zeros((2, 3), ">f4"), "big-endian float32"),
        (lambda: np.zeros(3, "M8[s]"), "datetime64"),
        (lambda: np.zeros((3, 2), "f4"), "the host's [3, 2]"),
        (lambda: memoryview(np.zeros((3, 2), "f4")), "the host's [3, 2]"),
        (lambda: memoryview(np.zeros(3, "c8")), "complex64"),
        (lambda: np.zeros(2, "f4,i4,f4"), "int32 f1"),
        (lambda: array.array("I", [0] * 6), "uint32"),
        (lambda: (ctypes.c_double * 3)(), "float64"),
        (lambda: (ctypes.c_float.__ctype_be__ * 6)(), "big-endian float32"),
    ],
)
def test_another_type_or_shape_is_refused(stream, target, make, words):
    for call in "write", "read_into":
        with fails("INVALID_VALUE", f"{type(target).__name__}.{call}", words):
            getattr(target, call)(stream, make())
    assert np.array_equal(target.numpy(stream).ravel(), VALUES.ravel())


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros((2, 3), "f4"),
        lambda: np.zeros(6, "f4"),
        lambda: np.zeros((1, 2, 3, 1), "f4"),
        lambda: np.zeros((2, 3), "i4").view("u1"),
        lambda: np.zeros(2, "f4,f4,f4"),
        lambda: bytearray(24),
        lambda: array.array("f", [0] * 6),
        lambda: (ctypes.c_float * 3 * 2)(),
        lambda: ctypes.create_string_buffer(24),
    ],
)
def test_the_same_elements_or_plain_bytes_pass(stream, target, make):
    target.read_into(stream, host := make())
    assert bytes(host) == VALUES.tobytes()
    target.write(stream, make())
    assert not target.numpy(stream).any()


def test_a_new_tensor_is_checked_too(stream):
    with fails("INVALID_VALUE", "Tensor.new_from_bytes", "the host's int32"):
        Tensor.new_from_bytes(stream, DataType.FLOAT32, [2, 3], VALUES.astype("i4"))


def test_bfloat16_takes_its_bits(stream):
    tensor = Tensor.new_from_bytes(stream, DataType.BFLOAT16, [2], np.uint16([1, 2]))
    tensor.read_into(stream, bits := np.zeros(2, "u2"))
    assert bits.tolist() == [1, 2]


def test_a_tensor_of_bytes_takes_any_type_but_not_another_shape(stream):
    pixels = Tensor.new(stream, DataType.UINT8, [2, 3, 4])
    for same in VALUES, VALUES.view("u1"), VALUES.view("u1").reshape(6, 4):
        pixels.write(stream, same)
        assert pixels.numpy(stream).tobytes() == VALUES.tobytes()
    for other in np.zeros((4, 2, 3), "u1"), np.zeros((3, 2), "f4"):
        with fails("INVALID_VALUE", f"is [2, 3, 4], and the host's {list(other.shape)}"):
            pixels.write(stream, other)


def test_records_must_have_the_same_fields_and_shape(stream):
    class Point(ctypes.Structure):
        _fields_ = (("x", ctypes.c_float), ("id", ctypes.c_int32))

    class Swapped(ctypes.Structure):
        _fields_ = Point._fields_[::-1]

    points = Tensor.from_numpy(stream, np.zeros((2, 3), fields := [("x", "f4"), ("id", "i4")]))
    ones, swapped = np.ones((2, 3), fields), np.zeros((2, 3), fields[::-1])
    for same in (Point * 3 * 2)(), ones.view("u1"), memoryview(ones), ones:
        points.write(stream, same)
    for other in swapped, memoryview(swapped), (Swapped * 6)(), np.zeros((2, 3)):
        with fails("INVALID_VALUE", "the GPU's elements are float32 x"):
            points.write(stream, other)
    with fails("INVALID_VALUE", "the host's [3, 2]"):
        points.write(stream, np.zeros((3, 2), fields))
    assert points.numpy(stream).tolist() == ones.tolist()
