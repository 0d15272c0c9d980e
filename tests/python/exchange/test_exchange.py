"""DLPack, the CUDA array interface and the stream protocol, against a peer that needs no other library."""

import ctypes
import functools
import gc
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    call,
    current,
    destroys_a_held_stream,
    driver,
    fails,
    foreign,
    held,
    held_for_a_moment,
    make,
    on_stand_in,
)
from support.dlpack import (
    CPU,
    CUDA,
    MANAGED,
    PINNED,
    ROCM,
    VALUES,
    Legacy,
    Producer,
    ProducerWithTable,
    both_kinds,
    consume,
    give_back,
)
from support.kinds import each_kind
from support.waiting import spin

Buffer, Stream, Tensor, DataType = CudaGst.Buffer, CudaGst.Stream, CudaGst.Tensor, CudaGst.DataType
NOT_READY = 600


@pytest.fixture(autouse=True)
def without_other_libraries(monkeypatch):
    """With those imported, their streams count too, and a view with a negative stride is refused."""
    for name in ("torch", "cupy", "jax"):
        monkeypatch.delitem(sys.modules, name, raising=False)


def watched(stream):
    """A tensor, and a list that gets an entry when its memory is released."""
    owner, released = Buffer.new(stream, 96), []
    stream.synchronize()
    buffer = Buffer.new_wrapped(stream.get_context(), owner.get_address(), 96, released.append, owner)
    return Tensor.new_from_buffer(buffer, DataType.FLOAT32, [24], None, 0), released


def is_busy(context, handle):
    time.sleep(0.02)
    with current(context):
        return driver.cuStreamQuery(ctypes.c_void_p(handle)) == NOT_READY


@both_kinds
def test_what_an_export_says(tensor, kind):
    view = tensor[::-2, 1::2]
    managed = consume(view, kind)
    assert (managed.data, managed.byte_offset) == (tensor.get_address() + 19 * 4, 0)
    assert (managed.dimensions, managed.shape[:2], managed.strides[:2]) == (2, [2, 3], [-12, 2])
    assert (managed.code, managed.bits, managed.lanes) == (2, 32, 1)
    assert tuple(managed.device) == view.__dlpack_device__() == (CUDA, 0)
    assert kind is Legacy or (managed.version[0], managed.flags) == (1, 0)
    give_back(managed)


@each_kind()
def test_every_kind_of_memory_makes_the_round_trip(stream, new):
    tensor = Tensor.new_from_buffer(new(stream, 96), DataType.FLOAT32, [4, 6], None, 0)
    tensor.write(stream, VALUES)
    kinds = {CudaGst.memorytype.HOST: PINNED, CudaGst.memorytype.UNIFIED: MANAGED}
    assert tensor.__dlpack_device__()[0] == kinds.get(tensor.get_buffer().get_memory_type(), CUDA)
    copy = consume(tensor[1:], copy=True, dl_device=tensor.__dlpack_device__(), stream=stream.get_handle())
    assert (tuple(copy.device), copy.flags) == (tensor.__dlpack_device__(), 2) and copy.data != tensor[1:].get_address()
    assert np.array_equal(Tensor.new_from_dlpack(stream, ctypes.addressof(copy)).numpy(stream), VALUES[1:])
    back = Tensor.from_dlpack(stream, tensor[1:, ::-1])
    tensor.close()
    assert np.array_equal(back.numpy(stream), VALUES[1:, ::-1])


def test_numpy_reads_pinned_memory_once_it_is_written(context, stream, tensor):
    pinned = Tensor.new_from_buffer(Buffer.new_pinned(context, 96), DataType.FLOAT32, [4, 6], None, 0)
    pinned.copy_from(stream, tensor)
    assert np.array_equal(np.from_dlpack(pinned), VALUES)


@pytest.mark.parametrize("copy", [None, True])
@both_kinds
def test_a_consumer_on_the_cpu_gets_a_copy(stream, tensor, kind, copy):
    with held_for_a_moment(stream):
        tensor[0].write(stream, VALUES[3])
        managed = consume(tensor[::-1], kind, dl_device=(CPU, 0), copy=copy)
        found = np.frombuffer(ctypes.string_at(managed.data, 96), "f4").reshape(4, 6)
    assert tuple(managed.device) == (CPU, 0) and (kind is Legacy or managed.flags == 2)
    assert np.array_equal(found, VALUES[[3, 2, 1, 3]])
    give_back(managed)


def test_managed_memory_that_the_host_may_not_touch_is_kept_from_it():
    script = """
        import numpy
        stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
        memory = CudaGst.Buffer.new_managed(context, 4)
        tensor = CudaGst.Tensor.new_from_buffer(memory, CudaGst.DataType.UINT8, [4], None, 0)
        with pytest.raises((BufferError, RuntimeError)):
            numpy.from_dlpack(tensor)
        with pytest.raises(BufferError, match="takes a copy"):
            tensor.__dlpack__(dl_device=(1, 0), copy=False)
        print(tensor.__dlpack_device__(), bool(tensor.__dlpack__(dl_device=(1, 0))))
    """
    assert on_stand_in(script, STAND_IN_CONCURRENT_MANAGED=0) == "(2, 0) True\n"


def test_sharing_pinned_memory_with_a_handle_does_not_wait(context, stream, tensor):
    pinned = Tensor.new_from_buffer(Buffer.new_pinned(context, 96), DataType.FLOAT32, [4, 6], None, 0)
    with held(stream):
        pinned.copy_from(stream, tensor)
        assert pinned.share_with_handle(1) and is_busy(context, 1)


def test_later_work_does_not_overtake_a_copy_for_a_consumer(context, stream, tensor):
    with held_for_a_moment(foreign(context, 1)):
        capsule = tensor.__dlpack__(copy=True)
        assert tensor.get_buffer().fill(stream, 0) and stream.synchronize()
    assert np.array_equal(Tensor.from_dlpack(stream, capsule).numpy(stream), VALUES)


def test_an_old_array_interface_is_behind_the_legacy_stream(context, stream, tensor):
    interface = {"version": 2, "data": (tensor.get_address(), False), "typestr": "<f4", "shape": (24,)}
    context.synchronize()
    view = Tensor.from_cuda_array_interface(stream, SimpleNamespace(__cuda_array_interface__=interface))
    with held_for_a_moment(foreign(context, 1)):
        view.pack(stream)
        assert not is_busy(context, 1)


def test_read_only(stream, tensor):
    view = tensor.view_read_only()
    assert Tensor.from_dlpack(stream, view).is_read_only() and view.__cuda_array_interface__["data"][1]
    assert Tensor.from_cuda_array_interface(stream, view).is_read_only()
    with pytest.raises(BufferError, match="read-only"):
        view.__dlpack__()
    copy = Tensor.from_dlpack(stream, view.__dlpack__(copy=True, stream=stream.get_handle()))
    assert copy.get_address() != view.get_address() and np.array_equal(copy.numpy(stream), VALUES)


def test_a_negative_stride_is_kept_from_pytorch(monkeypatch, tensor):
    monkeypatch.setitem(sys.modules, "torch", None)
    for attempt in (
        tensor[::-1].__dlpack__,
        lambda: consume(tensor[:, ::-1]),
        lambda: tensor[::-1].__cuda_array_interface__,
    ):
        with pytest.raises(BufferError, match="negative stride"):
            attempt()
    assert tensor[::-1][:1].__dlpack__() and tensor[::-1].__dlpack__(copy=True)


def test_exports_that_are_refused(other_context, tensor):
    for options in ({"dl_device": (CPU, 0), "copy": False}, {"dl_device": (CUDA, 1)}, {"dl_device": (ROCM, 0)}):
        with pytest.raises(BufferError, match="is on the device"):
            tensor.__dlpack__(**options)
    for layout in [
        (DataType.FLOAT32, [3], [6], 0),
        (DataType.FLOAT32, [3], None, 2),
        (DataType.COMPLEX128, [1], None, 8),
    ]:
        misaligned = Tensor.new_from_buffer(tensor.get_buffer(), *layout)
        for attempt in (misaligned.__dlpack__, lambda misaligned=misaligned: misaligned.__cuda_array_interface__):
            with pytest.raises(BufferError, match="not aligned"):
                attempt()
    with fails("INVALID_VALUE", "-2"):
        tensor.__dlpack__(stream=-2)
    with fails("INVALID_HANDLE", "3"):
        tensor.__dlpack__(stream=3)
    with fails("INVALID_CONTEXT", "primary"):
        Tensor.from_numpy(Stream.new(other_context), VALUES).__dlpack__()
    tensor.close()
    for attempt in (tensor.__dlpack__, tensor.__dlpack_device__):
        with fails("CLOSED"):
            attempt()
    assert not hasattr(tensor, "__cuda_array_interface__")


@pytest.mark.parametrize("value", [None, 0, 1, 2, "ours", "theirs", -1])
def test_the_consumers_stream_waits(context, stream, tensor, raw_stream, value):
    ours = Stream.new(context)
    value = {"ours": ours.get_handle(), "theirs": raw_stream}.get(value, value)
    # The first use of a default stream makes it.
    give_back(consume(tensor, stream=value))
    context.synchronize()
    with held(stream):
        tensor.get_buffer().fill(stream, 0)
        managed = consume(tensor, stream=value)
        assert is_busy(context, value if value and value > 0 else 1) == (value != -1)
        give_back(managed)
    context.synchronize()


@both_kinds
def test_memory_lasts_until_the_deleter_runs_on_another_thread(context, stream, kind):
    tensor, released = watched(stream)
    managed = consume(tensor, kind)
    tensor.close()
    context.synchronize()
    assert not released
    thread = threading.Thread(target=give_back, args=[managed])
    thread.start()
    thread.join()
    spin(lambda: context.synchronize() and released)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_unused_capsule_lets_go(context, stream, version):
    tensor, released = watched(stream)
    capsule = tensor.__dlpack__(max_version=version)
    tensor.close()
    context.synchronize()
    assert not released
    del capsule
    context.synchronize()
    assert released


@pytest.mark.parametrize("whose", ["legacy", "ours", "wrapped", "theirs"])
def test_memory_outlasts_the_consumers_work(context, stream, raw_stream, whose):
    tensor, released = watched(stream)
    consumer = (
        Stream.new(context) if whose == "ours" else Stream.new_wrapped(context, 1 if whose == "legacy" else raw_stream)
    )
    handle = consumer.get_handle()
    if whose == "theirs":
        consumer.close()
    managed = consume(tensor, stream=handle)
    tensor.close()
    with held(foreign(context, handle)):
        consumer.close()
        give_back(managed)
        stream.synchronize()
        Buffer.new(stream, 1)
        assert not released
    if whose == "theirs":
        context.synchronize()
    else:
        spin(lambda: stream.synchronize() and released)
    assert released


@destroys_a_held_stream
def test_a_consumers_stream_may_be_destroyed_first(context, stream, raw_stream):
    tensor, released = watched(stream)
    managed, flag = consume(tensor, stream=raw_stream), Buffer.new_pinned(context, 4)
    ctypes.c_uint.from_address(flag.get_address()).value = 0
    with current(context):
        call("cuStreamWaitValue32_v2", ctypes.c_void_p(raw_stream), ctypes.c_void_p(flag.get_address()), 1, 0)
        call("cuStreamDestroy_v2", ctypes.c_void_p(raw_stream))
    tensor.close()
    give_back(managed)
    early = []
    threading.Timer(0.3, lambda: (early.extend(released), ctypes.memset(flag.get_address(), 1, 1))).start()
    assert context.trim() and context.synchronize()
    assert released and not early and ctypes.c_uint.from_address(flag.get_address()).value


def test_what_unknown_streams_leave_behind_is_bounded(context, stream, raw_stream):
    addresses = set()
    for _ in range(100):
        stream.synchronize()
        with Tensor.new(stream, DataType.UINT8, [64 * MIB]) as tensor:
            addresses.add(tensor.get_address())
            give_back(consume(tensor, stream=raw_stream))
    assert len(addresses) < 20
    context.trim()


def test_one_tensor_counts_once_however_often_it_is_exported(context, stream, tensor, raw_stream):
    context.trim()
    for _ in range(5000):
        give_back(consume(tensor, stream=raw_stream))
    with held(foreign(context, raw_stream)):
        assert Buffer.new(stream, 1).get_size() == 1


@pytest.mark.parametrize("exporter_has_ended", [False, True])
def test_the_deleter_does_not_wait_for_the_gil(context, tensor, raw_stream, exporter_has_ended):
    released, thread, holding_the_gil = [], ctypes.c_ulong(), ctypes.PyDLL(None)
    with Stream.new_wrapped(context, raw_stream, released.append, None), ThreadPoolExecutor(1) as worker:
        export = functools.partial(consume, tensor, stream=raw_stream)
        managed = worker.submit(export).result() if exporter_has_ended else export()
    # The next thread is likely to get the worker's id.
    time.sleep(0.05)
    holding_the_gil.pthread_create(ctypes.byref(thread), None, managed.deleter, ctypes.byref(managed))
    deadline = (ctypes.c_long * 2)(int(time.time()) + 10, 0)
    assert holding_the_gil.pthread_timedjoin_np(thread, None, deadline) == 0
    spin(lambda: released)


def test_work_that_another_library_queues_on_our_stream_is_followed(context, stream, tensor):
    stream.synchronize()
    with held(stream):
        give_back(consume(tensor))
        assert is_busy(context, 1)


def test_a_wrapped_stream_is_kept_for_its_consumer(context, tensor, raw_stream):
    released = []
    with Stream.new_wrapped(context, raw_stream, released.append, None):
        managed = consume(tensor, stream=raw_stream)
    assert not released
    give_back(managed)
    assert released


def test_the_array_interface(context, stream, tensor):
    context.synchronize()
    with held(stream):
        tensor.get_buffer().slice(0, 4).fill(stream, 0)
        interface = tensor.__cuda_array_interface__
        assert is_busy(context, interface["stream"])
    address = tensor.get_address()
    assert interface == {
        "version": 3,
        "data": (address, False),
        "typestr": "<f4",
        "shape": (4, 6),
        "strides": None,
        "stream": 1,
    }
    back = Tensor.from_cuda_array_interface(stream, tensor[::-1, 1:3])
    assert back.get_address() == address + 76 and np.array_equal(back.numpy(stream), VALUES[::-1, 1:3])
    assert not hasattr(Tensor.new(stream, DataType.BFLOAT16, [1]), "__cuda_array_interface__")
    for change in ({"typestr": ">f4"}, {"typestr": "|V4"}, {"typestr": "<M8[s]"}, {"mask": tensor}):
        with pytest.raises(BufferError):
            Tensor.from_cuda_array_interface(stream, SimpleNamespace(__cuda_array_interface__=interface | change))


def test_the_array_interface_keeps_a_closed_tensors_memory(context, stream, raw_stream):
    tensor, released = watched(stream)
    assert tensor.__cuda_array_interface__
    tensor.close()
    # An earlier test's garbage may be GStreamer's, whose release would wait for the held stream.
    gc.collect()
    context.synchronize()
    assert not released
    with held(foreign(context, raw_stream)):
        del tensor
        gc.collect()
        stream.synchronize()
        assert not released
    context.synchronize()
    assert released


@pytest.mark.parametrize("value", [0, 1, 2, "theirs"])
@pytest.mark.parametrize("way", ["interface", "table"])
def test_a_launch_follows_the_producers_stream(context, stream, tensor, kernel, raw_stream, monkeypatch, value, way):
    handle = raw_stream if value == "theirs" else value
    monkeypatch.setattr(ProducerWithTable, "current_stream", handle)
    array = ProducerWithTable(tensor.get_buffer(), [1])
    if way == "interface":
        array = SimpleNamespace(__cuda_array_interface__=tensor.__cuda_array_interface__ | {"stream": handle})
    with held(foreign(context, handle)):
        kernel.launch(stream, ONE, [array, None])
        assert is_busy(context, stream.get_handle())


def test_the_stream_protocol(context, stream):
    assert stream.__cuda_stream__() == (0, stream.get_handle())
    assert Stream.from_external(context, stream).get_handle() == stream.get_handle()
    with pytest.raises(ValueError, match="version 1"):
        Stream.from_external(context, SimpleNamespace(__cuda_stream__=lambda: (1, 0)))
    stream.close()
    with fails("CLOSED"):
        stream.__cuda_stream__()


def test_the_threads_context_is_left_alone(other_context, stream, tensor, kernel, raw_stream):
    with current(other_context):
        view = Tensor.from_dlpack(stream, tensor)
        kernel.launch(stream, ONE, [Producer(tensor.get_buffer(), [1]), view])
        give_back(consume(view, stream=raw_stream))
        stream.get_context().synchronize()
        assert make("cuCtxGetCurrent") == other_context.get_handle()


def test_another_librarys_stream_is_put_behind_ours(context, stream, tensor, raw_stream):
    with held(stream):
        assert stream.precede_handle(stream.get_handle()) and not is_busy(context, raw_stream)
        assert stream.precede_handle(raw_stream) and is_busy(context, raw_stream)
    context.synchronize()
    stream.begin_capture()
    with fails("STREAM_CAPTURE_UNSUPPORTED", "captured"):
        stream.precede_handle(raw_stream)
    stream.end_capture()
    with fails("INVALID_HANDLE", "no stream's handle"):
        tensor.share_with_handle(2**64 - 1)
