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


def test_a_tensor_of_bytes_takes_any_type_but_not_another_shape(stream):
    pixels = Tensor.new(stream, DataType.UINT8, [2, 3, 4])
    pixels.write(stream, VALUES)
    assert pixels.numpy(stream).tobytes() == VALUES.tobytes()
    with fails("INVALID_VALUE", "is [2, 3, 4], and the host's [4, 2, 3]"):
        pixels.write(stream, np.zeros((4, 2, 3), "u1"))


def test_records_must_have_the_same_fields(stream):
    points = Tensor.from_numpy(stream, np.zeros(2, fields := [("x", "f4"), ("id", "i4")]))
    points.write(stream, np.ones(2, fields))
    with fails("INVALID_VALUE", "the GPU's records are"):
        points.write(stream, np.zeros(2, fields[::-1]))
    assert points.numpy(stream).tolist() == [(1, 1)] * 2
