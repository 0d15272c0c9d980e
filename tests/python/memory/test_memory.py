"""Buffers, tensors, and NumPy."""

import array
import random

import numpy as np
import pytest
from support import MIB, CudaGst, GLib, fails, held, read

Buffer, Tensor, DataType = CudaGst.Buffer, CudaGst.Tensor, CudaGst.DataType
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"


@pytest.mark.parametrize(
    "size", [0, 1, 4097, MIB // 16 + 1, MIB // 4 + 1, MIB // 2 - 1, 2 * MIB, 5 * MIB + 3, 70 * MIB + 1]
)
def test_round_trip(stream, size):
    data = np.random.default_rng(size).bytes(size)
    buffer = Buffer.new(stream, size + 3)
    buffer.fill(stream, 7)
    buffer.write(stream, 2, data)
    assert read(buffer, stream) == b"\7\7" + data + b"\7"


def test_any_buffer_goes_in_and_out(stream):
    buffer = Buffer.new(stream, 8)
    expected = np.float32([1, 2]).tobytes()
    strided = np.float32([1, 9, 2])[::2]
    for source in (
        bytearray(expected),
        memoryview(expected),
        GLib.Bytes.new(expected),
        array.array("f", [1, 2]),
        strided,
    ):
        buffer.fill(stream, 0)
        buffer.write(stream, 0, source)
        assert read(buffer, stream) == expected
    destination = np.zeros(1, "f4")
    buffer.read_into(stream, 4, destination)
    assert destination == 2


def test_what_is_not_bytes_is_refused(stream):
    buffer = Buffer.new(stream, 64)
    for source in ([1.0, 2.0], "text", None, np.array([None])):
        with pytest.raises(TypeError):
            buffer.write(stream, 0, source)
    for destination in (b"1234", np.zeros(4)[::2], np.array([None])):
        with pytest.raises((TypeError, ValueError), match=r"writable|objects"):
            buffer.read_into(stream, 0, destination)


def test_ranges_are_checked(stream):
    buffer, draw = Buffer.new(stream, 16), random.Random(0)
    numbers = [*range(19), 2**32, 2**63, *range(2**64 - 17, 2**64)]
    for offset, size in ((draw.choice(numbers), draw.choice(numbers)) for _ in range(600)):
        actions = [(buffer.slice, offset, size), (buffer.read, stream, offset, size)]
        if size < 20:
            actions += [
                (buffer.write, stream, offset, bytes(size)),
                (buffer.read_into, stream, offset, bytearray(size)),
            ]
        for action, *arguments in actions:
            if offset + size <= 16:
                assert action(*arguments) is not None
            else:
                with fails("INVALID_VALUE", f"{size} bytes at offset {offset}", "16 bytes"):
                    action(*arguments)


def test_copies_and_slices(stream):
    buffer = Buffer.new(stream, 8)
    buffer.write(stream, 0, b"abcdefgh")
    buffer.slice(4, 4).slice(1, 2).copy_from(stream, buffer.slice(0, 2))
    buffer.slice(0, 0).copy_from(stream, Buffer.new(stream, 0))
    assert read(buffer, stream) == b"abcdeabh"
    with fails("INVALID_VALUE", "source has 4 bytes and the destination 8"):
        buffer.copy_from(stream, Buffer.new(stream, 4))
    with fails("INVALID_VALUE", "overlap"):
        buffer.slice(0, 4).copy_from(stream, buffer.slice(3, 4))


def test_a_read_only_view(stream):
    view = Buffer.new(stream, 4).view_read_only()
    assert view.props.read_only and view.slice(0, 1).is_read_only() and len(read(view, stream)) == 4
    for action, *arguments in [(view.fill, 0), (view.write, 0, b"x"), (view.copy_from, Buffer.new(stream, 4))]:
        with fails("INVALID_VALUE", "read-only"):
            action(stream, *arguments)


def test_memory_of_another_context(stream, other_context):
    with fails("INVALID_CONTEXT", "different contexts"):
        Buffer.new(stream, 4).fill(CudaGst.Stream.new(other_context), 0)


def test_out_of_memory_says_the_sizes_and_the_program_goes_on(stream):
    for size in (1 << 45, 2**64 - 1):
        with fails("OUT_OF_MEMORY", f"{size} bytes were asked for", "free"):
            Buffer.new(stream, size)
    assert Buffer.new(stream, MIB).fill(stream, 0)


def test_offsets_above_4_gib(context, stream):
    if context.get_free_memory() < 5 << 30:
        pytest.skip("the GPU has less than 5 GiB free")
    with Buffer.new(stream, (4 << 30) + 8) as buffer:
        buffer.write(stream, 4, b"low!")
        buffer.write(stream, (4 << 30) + 4, b"high")
        assert [buffer.read(stream, offset, 4).get_data() for offset in (4, (4 << 30) + 4)] == [b"low!", b"high"]


def test_a_write_has_read_its_source_and_does_not_wait(stream):
    buffer, source = Buffer.new(stream, 52 * (MIB + 1)), np.zeros(MIB + 1, "u1")
    with held(stream):
        for index in range(52):
            source[:] = index
            buffer.write(stream, index * source.size, source)
    assert read(buffer, stream) == np.repeat(np.arange(52, dtype="u1"), source.size).tobytes()


def test_a_stream_that_holds_all_staging_does_not_stall_another(context, stream):
    other = CudaGst.Stream.new(context)
    context.synchronize()
    context.trim()
    stuck, free = Buffer.new(stream, 56 * MIB), Buffer.new(other, 3)
    with held(stream):
        stuck.write(stream, 0, b"\1" * (56 * MIB))
        free.write(other, 0, b"abc")
        assert read(free, other) == b"abc"
    assert read(stuck, stream) == b"\1" * (56 * MIB)


def test_a_few_bytes_behind_a_held_stream_keep_little_staging(context, stream):
    other = CudaGst.Stream.new(context)
    stuck, busy = Buffer.new(stream, 12), Buffer.new(other, MIB // 4)
    with held(stream):
        for index in range(12):
            stuck.write(stream, index, bytes([index]))
            for _ in range(32):
                busy.write(other, 0, bytes(MIB // 4))
            other.synchronize()
    assert read(stuck, stream) == bytes(range(12))


@pytest.mark.parametrize("dtype", DTYPES.split())
def test_numpy_round_trip(stream, dtype):
    values = np.arange(24).reshape(2, 3, 4).astype(dtype)
    swapped = values.astype(values.dtype.newbyteorder())
    for source in (values, values.T, values[:, ::-1, 1], values[:0], values[1, 1, 1], swapped):
        tensor = Tensor.from_numpy(stream, source)
        result = tensor.numpy(stream)
        assert (tensor.get_dtype().value_nick, tuple(tensor.get_shape())) == (dtype, source.shape)
        assert result.dtype == dtype and result.shape == source.shape and np.array_equal(result, source)


def test_bfloat16(stream):
    ml_dtypes = pytest.importorskip("ml_dtypes", reason="NumPy has bfloat16 only with ml_dtypes")
    tensor = Tensor.from_numpy(stream, np.array([1.5, -2], ml_dtypes.bfloat16))
    assert (tensor.get_dtype(), tensor.numpy(stream).tolist()) == (DataType.BFLOAT16, [1.5, -2])


def test_arrays_that_a_tensor_cannot_hold(stream):
    for source in (np.array(["a"]), np.array([None]), np.zeros(1, "M8[s]")):
        with fails("INVALID_VALUE", "cannot hold"):
            Tensor.from_numpy(stream, source)
    with fails("INVALID_VALUE", "mask"):
        Tensor.from_numpy(stream, np.ma.array([1, 2], mask=[0, 1]))


def test_tensor_sizes_are_exact(stream):
    with fails("INVALID_VALUE", "float32 tensor of shape [3] has 12 bytes, not 24"):
        Tensor.new_from_bytes(stream, DataType.FLOAT32, [3], np.zeros(3))
    with fails("INVALID_VALUE", "has 12 bytes, not 8"):
        Tensor.new(stream, DataType.FLOAT32, [3]).read_into(stream, bytearray(8))
    with fails("INVALID_VALUE", "2^63"):
        Tensor.new(stream, DataType.FLOAT32, [2**32, 2**32])
    with fails("INVALID_VALUE", "dimensions"):
        Tensor.new(stream, DataType.FLOAT32, [1] * 65)


def test_a_tensor_outlives_the_closing_of_its_buffer(stream):
    tensor = Tensor.from_numpy(stream, np.uint8([1, 2]))
    tensor.get_buffer().close()
    assert read(tensor.get_buffer(), stream) == b"\1\2"


def test_strided_views(stream):
    values = np.arange(24, dtype="i2").reshape(4, 6)
    buffer = Tensor.from_numpy(stream, values).get_buffer()
    for view in (values.T, values[1:, 2:5], values[::-1, ::-2], np.broadcast_to(values[1], (3, 6))):
        offset = view.ctypes.data - values.ctypes.data
        tensor = Tensor.new_from_buffer(buffer, DataType.INT16, view.shape, view.strides, offset)
        assert (tensor.is_packed(), tensor.get_strides(), tensor.get_buffer()) == (False, list(view.strides), buffer)
        assert tensor.read(stream).get_data() == view.tobytes()
        assert np.array_equal(tensor.numpy(stream), view)
    with fails("INVALID_VALUE", "from 2 to 50", "has 48"):
        Tensor.new_from_buffer(buffer, DataType.INT16, [24], None, 2)
