"""Memory that the host can see (pinned, registered and managed), and memory that another library owns."""

import gc
import mmap
import weakref
from ctypes import addressof, byref, c_char, c_int, c_size_t, c_void_p

import numpy as np
import pytest
from support import MIB, CudaGst, GLib, call, current, fails, free_memory, held, held_for_a_moment, isolated, make, read
from support.kinds import each_kind

Buffer, Stream, Type = CudaGst.Buffer, CudaGst.Stream, CudaGst.memorytype
visible = each_kind(but=["plain", "pooled", "shareable", "growable", "mapped", "wrapped"])


@visible
def test_python_sees_the_bytes_in_place(stream, new):
    buffer = new(stream, 16)
    array = np.frombuffer(buffer, "u1")
    array[:] = range(16)
    assert array.ctypes.data == buffer.get_host_address() and read(buffer, stream) == bytes(range(16))
    buffer.slice(4, 2).fill(stream, 99)
    stream.synchronize()
    assert list(memoryview(buffer.slice(3, 4))) == [3, 99, 99, 6]
    assert memoryview(buffer.view_read_only()).readonly and bytes(buffer.slice(0, 0)) == b""


@pytest.mark.parametrize("way", ["a new view", "synchronize"])
def test_the_host_sees_the_work_that_is_queued(context, stream, way):
    buffer, other = Buffer.new_pinned(context, 8), Stream.new(context)
    (early := np.frombuffer(buffer, "u1"))[:] = 0
    with held_for_a_moment(stream):
        buffer.fill(stream, 7)
        assert way == "a new view" or buffer.synchronize()
        assert (np.frombuffer(buffer, "u1") if way == "a new view" else early).tolist() == [7] * 8
    copy = Buffer.new(other, 8)
    with held_for_a_moment(other):
        copy.copy_from(other, buffer)
        np.frombuffer(buffer, "u1")[:] = 1
    assert read(copy, other) == bytes([7] * 8)


def test_a_view_waits_for_no_other_work(context, stream):
    buffer, copy = Buffer.new_pinned(context, 8), Buffer.new(stream, 4)
    memoryview(buffer)[:] = bytes(8)
    with held(stream):
        assert buffer.slice(0, 2).fill(stream, 7) and copy.copy_from(stream, buffer.slice(4, 4))
        views = buffer.slice(2, 2), buffer.slice(4, 4).view_read_only(), buffer.view_unordered()
        assert not any(byte for view in views for byte in memoryview(view))
        assert Buffer.new(other := Stream.new(context), 4).write(other, 0, buffer.slice(4, 4))


@visible
def test_an_array_outlives_the_closing_of_its_buffer(context, stream, new):
    with new(stream, MIB) as buffer:
        array = np.frombuffer(buffer, "u1")
        array[:] = 7
    with fails("CLOSED"):
        memoryview(buffer)
    del buffer
    free_memory(context)
    new(stream, MIB).fill(stream, 0xEE)
    assert stream.synchronize() and (array == 7).all()


def test_device_memory_has_no_host_view(stream):
    buffer = Buffer.new(stream, 4)
    assert (buffer.get_host_address(), buffer.get_memory_type()) == (0, Type.DEVICE)
    with pytest.raises(TypeError, match="new_pinned"):
        memoryview(buffer)


def test_pinned_memory_is_reused(context):
    free_memory(context)
    with Buffer.new_pinned(context, 3 * MIB) as first:
        address = first.get_address()
        assert first.get_memory_type() == Type.HOST
    second, third = Buffer.new_pinned(context, 3 * MIB + 1), Buffer.new_pinned(context, 3 * MIB)
    assert second.get_address() == address != third.get_address()


def test_too_much_pinned_memory(context):
    for size in (1 << 50, 2**64 - 1):
        with fails("OUT_OF_MEMORY", f"{size} bytes were asked for", "host has"):
            Buffer.new_pinned(context, size)


@visible
def test_any_context_uses_it(stream, other_context, new):
    buffer, far = new(stream, 4), Stream.new(other_context)
    buffer.fill(far, 3)
    assert read(buffer, far) == b"\3" * 4


def test_a_pinned_source_has_been_read_on_return(context, stream):
    result, arrays = Buffer.new(stream, MIB), [np.frombuffer(Buffer.new_pinned(context, MIB + 8), "u1")[8:]]
    with held(stream):
        arrays[0][:] = 1
        result.write(stream, 0, arrays[0])
        arrays[0][:] = 2
        arrays.clear()
        gc.collect()
        np.frombuffer(Buffer.new_pinned(context, MIB + 8), "u1")[:] = 0xEE
    assert read(result, stream) == b"\1" * MIB


@visible
def test_reading_into_it(stream, new):
    source, array = Buffer.new(stream, 4), np.frombuffer(new(stream, 6), "u1")
    array[:] = 0
    source.write(stream, 0, b"\1\2\3\4")
    source.read_into(stream, 1, array[2:5])
    assert list(array) == [0, 0, 2, 3, 4, 0]


def test_a_registered_array_is_kept_until_it_is_unpinned(context, stream):
    array = np.zeros(MIB, "u1")
    buffer, alive = Buffer.new_registered(context, array), weakref.ref(array)
    assert (buffer.get_host_address(), buffer.get_memory_type()) == (array.ctypes.data, Type.HOST)
    with held(stream):
        buffer.fill(stream, 1)
        del array, buffer
        context.trim()
        assert alive() is not None
    context.synchronize()
    assert alive() is None


def test_an_array_that_is_let_go_within_another_call_can_run_python():
    script = """
        class Noisy(bytearray):
            def __del__(self):
                print("gone")
        context = CudaGst.Context.get_default()
        CudaGst.Buffer.new_registered(context, Noisy(5000)).close()
        kept = CudaGst.Buffer.new_registered(context, bytearray(5000))
        print("end")
    """
    assert isolated(script, PYTHONMALLOC="debug") == "gone\nend\n"


def test_constant_bytes_are_registered_read_only(context, stream):
    for source in (b"abc" * 5000, GLib.Bytes.new(b"abc" * 5000)):
        buffer, copy = Buffer.new_registered(context, source), Buffer.new(stream, 15000)
        copy.copy_from(stream, buffer)
        assert buffer.is_read_only() and read(copy, stream) == b"abc" * 5000
        with fails("INVALID_VALUE", "read-only"):
            buffer.fill(stream, 0)


def test_registering_the_same_memory_again(context, stream):
    pages = memoryview(mmap.mmap(-1, MIB, mmap.MAP_PRIVATE))
    first, part = Buffer.new_registered(context, pages[: MIB // 2]), Buffer.new_registered(context, pages[8:12])
    with fails("HOST_MEMORY_ALREADY_REGISTERED", "part of it"):
        Buffer.new_registered(context, pages)
    first.close()
    context.synchronize()
    part.fill(stream, 5)
    assert stream.synchronize() and list(pages[7:13]) == [0, 5, 5, 5, 5, 0]
    part.close()
    assert Buffer.new_registered(context, pages).get_size() == MIB


def test_a_transfer_that_is_only_partly_in_registered_memory(context, stream):
    array, buffer = np.frombuffer(mmap.mmap(-1, MIB, mmap.MAP_PRIVATE), "u1"), Buffer.new(stream, MIB)
    array[:] = expected = np.random.default_rng(0).integers(0, 256, MIB, "u1")
    with Buffer.new_registered(context, array[: MIB // 2]):
        buffer.write(stream, 0, array)
        array[:] = 0
        buffer.read_into(stream, 0, array)
    assert np.array_equal(array, expected)


def test_registering_by_address(context, stream):
    pages, released = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE), []
    address = addressof(c_char.from_buffer(pages))
    with Buffer.new_registered_at(context, address, 4096, False, released.append, "done") as buffer:
        buffer.fill(stream, 9)
        assert stream.synchronize() and pages[4095] == 9 and not released
    context.synchronize()
    assert released == ["done"]


def test_what_cannot_be_registered(context):
    with pytest.raises(ValueError, match="contiguous"):
        Buffer.new_registered(context, np.zeros(4)[::2])
    for address, size in ((0, 1), (4096, 2**64 - 1)):
        with fails("INVALID_VALUE", "there are no"):
            Buffer.new_registered_at(context, address, size, False)


def test_prefetching(context, stream):
    def last_destination():
        found = c_int()
        with current(context):
            call("cuMemRangeGetAttribute", byref(found), c_size_t(4), 4, c_void_p(buffer.get_address()), c_size_t(MIB))
        return found.value

    buffer = Buffer.new_managed(context, MIB)
    buffer.fill(stream, 4)
    for device, ordinal in ((None, -1), (context.get_device(), 0)):
        buffer.prefetch(stream, device)
        assert stream.synchronize() and last_destination() == ordinal
    assert buffer.get_memory_type() == Type.UNIFIED and bytes(buffer) == b"\4" * MIB
    with fails("INVALID_VALUE", "only for managed"):
        Buffer.new(stream, 1).prefetch(stream, None)


@pytest.fixture
def foreign(context):
    with current(context):
        address = make("cuMemAlloc_v2", c_size_t(MIB))
    yield address
    context.synchronize()
    with current(context):
        call("cuMemFree_v2", c_void_p(address))


def test_the_owner_is_called_once_after_the_last_view_and_the_last_work(context, stream, foreign):
    released = []
    with held(stream):
        with Buffer.new_wrapped(context, foreign + 16, 64, released.append, 1) as buffer:
            part = buffer.slice(0, 8)
        assert part.get_address() == foreign + 16
        part.fill(stream, 6)
        part.close()
        context.trim()
        assert not released
    stream.synchronize()
    assert released == [1] and read(Buffer.new_wrapped(context, foreign + 16, 8), stream) == b"\6" * 8


def test_what_cannot_be_wrapped(context, other_context, foreign):
    released, ordinary = [], np.zeros(8)
    for code, words, where, address, size in [
        ("INVALID_VALUE", "knows of no memory", context, 0, 1),
        ("INVALID_VALUE", "new_registered", context, ordinary.ctypes.data, 8),
        ("INVALID_VALUE", f"has {MIB - 1} from there", context, foreign + 1, MIB),
        ("INVALID_VALUE", "do not fit", context, foreign, 2**64 - 1),
        ("INVALID_CONTEXT", "another context", other_context, foreign, 1),
    ]:
        with fails(code, words):
            Buffer.new_wrapped(where, address, size, released.append, size)
        assert released.pop() == size


@visible
def test_wrapping_finds_the_type(context, stream, new):
    owner = new(stream, 64)
    wrapped = Buffer.new_wrapped(context, owner.get_address() + 8, 8)
    assert wrapped.get_memory_type() == owner.get_memory_type()
    assert wrapped.get_host_address() == owner.get_host_address() + 8
