"""Fills, copies of rows and of strided tensors, and transfers between the host and the GPU."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import MIB, CudaGst, fails, held, isolated, on_stand_in, read
from support.kinds import KINDS

Buffer, Tensor, DataType = CudaGst.Buffer, CudaGst.Tensor, CudaGst.DataType
each_direction = pytest.mark.parametrize(
    "kinds", [("plain", "plain"), ("plain", "pinned"), ("pinned", "plain"), ("pinned", "registered")], ids="-from-".join
)


class Twin:
    """Random bytes in a buffer, and the same in an array."""

    def __init__(self, stream, kind, size, seed):
        self.array = np.random.default_rng(seed).integers(0, 256, size, "u1")
        self.buffer = KINDS[kind](stream, size)
        self.buffer.write(stream, 0, self.array)

    def tensor(self, view):
        dtype, offset = getattr(DataType, view.dtype.name.upper()), view.ctypes.data - self.array.ctypes.data
        return Tensor.new_from_buffer(self.buffer, dtype, view.shape, view.strides, offset)

    def agree(self, stream):
        return read(self.buffer, stream) == self.array.tobytes()


def test_fills(stream):
    buffer = Buffer.new(stream, 16)
    buffer.fill32(stream, 0xFF020304)
    buffer.slice(2, 4).fill16(stream, 0xFE06)
    buffer.slice(13, 1).fill(stream, 0xFD)
    assert read(buffer, stream).hex() == "040306fe06fe02ff040302ff04fd02ff"
    for fill, offset, size, words in [
        ("fill16", 0, 3, "2-byte values"),
        ("fill32", 0, 6, "4-byte values"),
        ("fill16", 1, 2, "aligned to 2"),
        ("fill32", 2, 4, "aligned to 4"),
    ]:
        with fails("INVALID_VALUE", words):
            getattr(buffer.slice(offset, size), fill)(stream, 0)


@each_direction
def test_rows_and_slices(stream, kinds):
    to, source = Twin(stream, kinds[0], 4 * 6 * 50, 1), Twin(stream, kinds[1], 3 * 7 * 40, 2)
    with held(stream):
        to.buffer.slice(3, 1000).copy_2d_from(stream, 50, source.buffer, 40, 33, 5)
        to.buffer.slice(300, 900).copy_3d_from(stream, 50, 300, source.buffer, 40, 280, 17, 4, 3)
        to.buffer.copy_2d_from(stream, 0, source.buffer, 0, 0, 9)
    to.array.reshape(-1, 50)[:5, 3:36] = source.array.reshape(-1, 40)[:5, :33]
    to.array.reshape(4, 6, 50)[1:, :4, :17] = source.array.reshape(3, 7, 40)[:, :4, :17]
    assert to.agree(stream)


def test_rows_that_do_not_fit(stream):
    to, source = Buffer.new(stream, 100), Buffer.new(stream, 100)
    for words, action, *arguments in [
        (("destination", "pitch is 9"), to.copy_2d_from, 9, source, 10, 10, 2),
        (("source", "take 101 bytes"), to.copy_2d_from, 10, source, 91, 10, 2),
        (("take",), to.copy_2d_from, 2**63, source, 2**63, 1, 2**64 - 1),
        (("slice pitch is 19",), to.copy_3d_from, 10, 19, source, 10, 20, 10, 2, 2),
        (("take",), to.copy_3d_from, *[2**64 - 1] * 2, source, *[2**64 - 1] * 2, 1, 1, 2**64 - 1),
    ]:
        with fails("INVALID_VALUE", *words):
            action(stream, *arguments)


def random_view(draw, array, dtype, shape):
    """Some elements with this shape, their axes in any order and direction, at any alignment."""
    order = draw.sample(range(len(shape)), len(shape))
    steps = [draw.choice([1, 1, 2, -1, -2]) for _ in shape]
    outer = [shape[axis] * abs(step) + draw.randrange(2) for axis, step in zip(order, steps, strict=True)]
    whole = np.ndarray(outer, dtype, array, draw.choice([0, 0, 16, 1]))
    view = whole[(*(slice(None, None, step) for step in steps), ...)]
    return view[(*(slice(shape[axis]) for axis in order), ...)].transpose(np.argsort(order))


@each_direction
@pytest.mark.parametrize("overlapping", [False, True], ids=["apart", "overlapping"])
def test_strided_copies_agree_with_numpy(stream, kinds, overlapping):
    draw, to = random.Random(0), Twin(stream, kinds[0], MIB // 4, 1)
    source = to if overlapping else Twin(stream, kinds[1], MIB // 4, 2)
    for _ in range(150):
        dtype = draw.choice(["u1", "u2", "u4", "u8", "c16"])
        shape = [draw.randint(1, 5) for _ in range(draw.randrange(5))]
        into, out_of = (random_view(draw, twin.array, dtype, shape) for twin in (to, source))
        if shape and draw.random() < 0.2:
            out_of = np.broadcast_to(out_of[:1], shape)
        to.tensor(into).copy_from(stream, source.tensor(out_of))
        into[...] = out_of.copy()
        assert to.agree(stream), (dtype, shape, into.strides, out_of.strides)


def test_the_first_strided_copies_do_not_wait_for_another_stream():
    script = """
        import numpy as np
        context = CudaGst.Context.get_default()
        stream, other = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
        values = np.arange(2 * 70_000, dtype="i4").reshape(-1, 2)
        buffer = CudaGst.Tensor.from_numpy(stream, values).get_buffer()
        with held(other):
            for view in (values.T, values[:, 1], values[40::-3, ::-1], np.broadcast_to(values[1], (3, 2))):
                dtype, offset = CudaGst.DataType.INT32, view.ctypes.data - values.ctypes.data
                tensor = CudaGst.Tensor.new_from_buffer(buffer, dtype, view.shape, view.strides, offset)
                print(np.array_equal(tensor.numpy(stream), view))
    """
    assert isolated(script) == "True\n" * 4


def test_a_large_transposition(stream):
    values = np.arange(1500 * 1100, dtype="f4").reshape(1500, 1100)
    source = Tensor.from_numpy(stream, values).get_buffer()
    transposed = Tensor.new_from_buffer(source, DataType.FLOAT32, values.T.shape, values.T.strides, 0)
    assert np.array_equal(transposed.numpy(stream), values.T)


def test_tensors_that_do_not_go_together(stream):
    tensor = Tensor.new(stream, DataType.INT32, [2, 3])
    for dtype, shape in ((DataType.FLOAT32, [2, 3]), (DataType.INT32, [3, 2])):
        with fails("INVALID_VALUE", f"of shape {shape}", "int32 of shape [2, 3]"):
            tensor.copy_from(stream, Tensor.new(stream, dtype, shape))
    with fails("INVALID_VALUE", "elements overlap"):
        Tensor.new_from_buffer(Buffer.new(stream, 12), DataType.INT32, [2, 3], [0, 4], 0).copy_from(stream, tensor)
    with fails("INVALID_VALUE", "has 24 bytes, not 23"):
        tensor.write(stream, bytes(23))


@pytest.mark.parametrize(("shape", "axis"), [([5, 7, 3], 0), ([2, 5, 300], 1), ([0, 7], 0), ([3, 0], 0)])
def test_pitched_tensors(context, stream, shape, axis):
    alignment = context.get_device().get_attribute(CudaGst.device_attribute.TEXTURE_ALIGNMENT)
    tensor = Tensor.new_pitched(stream, DataType.INT16, shape, axis)
    values = np.arange(np.prod(shape), dtype="i2").reshape(shape)
    tensor.write(stream, values)
    assert np.array_equal(tensor.numpy(stream), values)
    assert not values.size or tensor.get_address() % alignment == tensor.get_strides()[axis] % alignment == 0
    with fails("INVALID_VALUE", "no axis 3"):
        Tensor.new_pitched(stream, DataType.INT16, shape, 3)


@pytest.mark.parametrize("can_be_peers", [0, 1])
def test_a_copy_between_devices(can_be_peers):
    script = f"""
        import itertools, numpy as np
        from support.kinds import new_pool
        streams = [CudaGst.Stream.new(CudaGst.Device.new(ordinal).get_context()) for ordinal in (0, 1)]
        values = np.arange(24, dtype="u1").reshape(4, 6)
        def new(stream, kind):
            pool = new_pool(stream.get_context()) if kind == "pool" else None
            memory = CudaGst.Buffer.new_pinned(stream.get_context(), 24) if kind == "pinned" else (
                pool.alloc(stream, 24) if pool else CudaGst.Buffer.new(stream, 24))
            return CudaGst.Tensor.new_from_buffer(memory, CudaGst.DataType.UINT8, [4, 6], None, 0)
        kinds = ["device", "pinned"] + ["pool"] * (not {can_be_peers})
        keys = [np.s_[:], np.s_[::-1, ::-1]]
        for stream, here, there, source_key, key in itertools.product(streams, kinds, kinds, keys, keys):
            source, result = new(streams[0], here), new(streams[1], there)
            source.write(streams[0], values)
            result[key].copy_from(stream, source[source_key])
            source.get_buffer().fill(streams[0], 7)
            assert (result[key].numpy(streams[1]) == values[source_key]).all(), (here, there)
            result.get_buffer().copy_from(stream, source.get_buffer())
            assert (result.numpy(streams[1]) == 7).all()
        source, result = (new(stream, "device").get_buffer() for stream in streams)
        with fails("INVALID_CONTEXT", "enable_peer_access"):
            source.fill(streams[1], 0)
        streams[1].begin_capture()
        with fails("STREAM_CAPTURE_UNSUPPORTED"):
            result.copy_from(streams[1], source)
        assert streams[1].end_capture()
        if {can_be_peers}:
            streams[1].get_context().enable_peer_access(streams[0].get_context())
            assert source.fill(streams[1], 9) and result.copy_from(streams[1], source)
            assert read(result, streams[1]) == bytes([9]) * 24
    """
    assert on_stand_in(script, STAND_IN_PEERS=can_be_peers, STAND_IN_WORST_ORDER=1) == ""


def test_transfers_on_many_threads_at_any_size_and_alignment(context):
    data = np.random.default_rng(0).integers(0, 256, 40 * MIB, "u1")

    def work(seed):
        draw, stream = random.Random(seed), CudaGst.Stream.new(context)
        for _ in range(12):
            size, skew = int(2 ** draw.uniform(15, 25.2)), draw.randrange(1, 100)
            buffer, result = Buffer.new(stream, size), np.zeros(size + 2 * skew, "u1")
            buffer.write(stream, 0, data[skew:][:size])
            buffer.read_into(stream, 0, result[skew:-skew])
            assert np.array_equal(result, np.pad(data[skew:][:size], skew))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


def test_a_transfer_takes_no_more_threads_than_it_has_cores():
    cores = sorted(os.sched_getaffinity(0))[:2]
    script = f"""
        os.sched_setaffinity(0, {cores})
        stream, data = CudaGst.Stream.new(CudaGst.Context.get_default()), bytes(range(256)) * MIB
        buffer = CudaGst.Buffer.new(stream, len(data))
        buffer.write(stream, 0, data)
        assert read(buffer, stream) == data
        print(1 + [name.read_text() for name in Path("/proc/self/task").glob("*/comm")].count("cudagst-copy\\n"))
    """
    assert int(isolated(script)) == len(cores)
