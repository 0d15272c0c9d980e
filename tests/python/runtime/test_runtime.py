"""Devices, contexts, streams and events, and what closed objects say."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_void_p

import pytest
from support import (
    ONE,
    CudaGst,
    call,
    current,
    fails,
    held,
    isolated,
    make,
    new_raw_context,
    read,
    rest_needs_gpu,
    run,
)
from support.images import new_array, new_mipmap

Stream, Event, Flags = CudaGst.Stream, CudaGst.Event, CudaGst.event_flags


@pytest.fixture
def objects(context, stream):
    program = CudaGst.Program.compile("__global__ void k(float *x) {}", context.get_device().get_arch(), None)
    module, unit = CudaGst.Module.new(context, program), context.get_granularity(0)
    physical, reservation = CudaGst.PhysicalMemory.new(context, unit, 0), CudaGst.Reservation.new(context, unit, 0)
    array = new_array(context, flags=CudaGst.ArrayFlags.SURFACE_LOAD_STORE)
    return [
        context.get_device(),
        program,
        CudaGst.Context.new_wrapped(context.get_handle()),
        Stream.new(context),
        Event.new(context, 0),
        CudaGst.Buffer.new(stream, 8),
        CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [2, 3]),
        module,
        module.get_kernel("k"),
        module.get_kernel("k").bind(ONE, [None]),
        CudaGst.MemoryPool.new(context, CudaGst.memPoolProps.new(context.get_device())),
        physical,
        reservation,
        reservation.map(0, physical, CudaGst.memAccess_flags.READWRITE),
        CudaGst.Graph.new(context),
        array,
        new_mipmap(context, 2),
        CudaGst.Texture.new_from_array(array, None, None),
        CudaGst.Surface.new(array),
    ]


def test_devices(context):
    devices = CudaGst.Device.list()
    assert CudaGst.is_available() and CudaGst.get_driver_version() >= 12000
    assert [device.get_ordinal() for device in devices] == list(range(len(devices)))
    assert devices[0] is CudaGst.Device.new(0) is context.get_device()
    assert devices[0].get_context() is context
    assert devices[0].get_attribute(CudaGst.device_attribute.WARP_SIZE) == 32
    assert 0 < context.get_free_memory() <= devices[0].get_total_memory()
    assert not devices[0].can_access_peer(devices[0])
    uuids = {str(uuid.UUID(bytes=device.get_uuid().get_data())) for device in devices}
    assert len(uuids) == len(devices)
    for ordinal in (-1, len(devices)):
        with fails("INVALID_DEVICE", f"no device {ordinal}"):
            CudaGst.Device.new(ordinal)
    rest_needs_gpu()
    assert all(each in run(["nvidia-smi", "-L"]).stdout for each in uuids)


def test_nobody_can_close_the_shared_primary_context(context, stream):
    with stream.get_context():
        pass
    assert not context.is_closed() and Stream.new(context).is_done()


def test_limits(other_context):
    other_context.set_limit(CudaGst.limit.STACK_SIZE, 2048)
    assert other_context.get_limit(CudaGst.limit.STACK_SIZE) == 2048


def test_a_destroyed_context_on_the_threads_stack_is_left_alone():
    isolated("""
        context, dead = CudaGst.Context.get_default(), c_void_p(new_raw_context())
        call("cuCtxPushCurrent_v2", dead)
        call("cuCtxPushCurrent_v2", dead)
        call("cuCtxDestroy_v2", dead)
        stream = CudaGst.Stream.new(context)
        for _ in range(3):
            assert (buffer := CudaGst.Buffer.new(stream, 2)).write(stream, 0, b"ok") and read(buffer, stream) == b"ok"
            assert make("cuCtxGetCurrent") == dead.value
    """)


def test_no_call_changes_the_threads_context(context, other_context):
    def work():
        with Stream.new(context) as stream:
            CudaGst.Buffer.new(stream, 4).write(stream, 0, b"1234")
        return make("cuCtxGetCurrent")

    def check():
        assert work() is None
        with current(other_context):
            assert work() == other_context.get_handle()
        assert make("cuCtxGetCurrent") is None

    # PyTorch and GStreamer leave contexts on the main thread.
    with ThreadPoolExecutor(1) as fresh:
        fresh.submit(check).result()


def test_peer_access(context, stream, other_context):
    with fails("PEER_ACCESS_UNSUPPORTED"):
        context.enable_peer_access(other_context)
    devices = CudaGst.Device.list()
    if len(devices) < 2 or not devices[0].can_access_peer(devices[1]):
        pytest.skip("this needs two GPUs that are peers")
    far_stream = Stream.new(devices[1].get_context())
    far, near = CudaGst.Buffer.new(far_stream, 4), CudaGst.Buffer.new(stream, 4)
    far.write(far_stream, 0, b"peer")
    far_stream.synchronize()
    context.enable_peer_access(far.get_context())
    with held(stream):
        near.copy_from(stream, far)
        far.close()
        far_stream.synchronize()
    assert read(near, stream) == b"peer"
    with fails("INVALID_CONTEXT"):
        near.fill(far_stream, 0)


def test_a_wrapped_context_is_released_last_and_never_destroyed():
    handle, released = new_raw_context(), []
    with CudaGst.Context.new_wrapped(handle, released.append, "owner") as wrapped:
        stream = Stream.new(wrapped)
    buffer = CudaGst.Buffer.new(stream, 4)
    buffer.write(stream, 0, b"1234")
    assert read(buffer, stream) == b"1234"
    stream.close()
    assert buffer.get_context().get_handle() == handle and released == []
    buffer.close()
    assert released == ["owner"]
    call("cuCtxDestroy_v2", c_void_p(handle))
    with fails("INVALID_CONTEXT", "is 0"):
        CudaGst.Context.new_wrapped(0)


def test_stream_flags_and_priorities(context, stream):
    greatest = context.get_greatest_stream_priority()
    urgent = Stream.new_full(context, CudaGst.stream_flags.DEFAULT, greatest)
    assert (stream.get_flags(), stream.get_priority()) == (1, context.get_least_stream_priority())
    assert (urgent.get_flags(), urgent.get_priority()) == (0, greatest)
    with fails("INVALID_VALUE", "priority"):
        Stream.new_full(context, 0, greatest - 1)
    with fails("INVALID_VALUE", "flags is 2"):
        Stream.new_full(context, 2, 0)


def test_wrapped_streams(context, other_context):
    with current(context):
        handle = make("cuStreamCreateWithPriority", 1, -1)
    with fails("INVALID_CONTEXT", "another context"):
        Stream.new_wrapped(other_context, handle)
    with Stream.new_wrapped(context, handle) as wrapped:
        assert (wrapped.get_handle(), wrapped.get_flags(), wrapped.get_priority()) == (handle, 1, -1)
        buffer = CudaGst.Buffer.new(wrapped, 4)
        buffer.fill(wrapped, 9)
        wrapped.synchronize()
    with current(context):
        call("cuStreamDestroy_v2", c_void_p(handle))
    assert read(buffer, Stream.new_wrapped(context, 0)) == b"\x09" * 4
    buffer.close()
    with fails("NOT_SUPPORTED", "per-thread"):
        Stream.new_wrapped(context, 2)


def test_an_event_orders_two_streams(context, stream):
    other, event, buffer = Stream.new(context), Event.new(context, Flags.DISABLE_TIMING), CudaGst.Buffer.new(stream, 4)
    assert event.is_done()
    with held(stream):
        buffer.fill(stream, 1)
        event.record(stream)
        other.wait_event(event)
        buffer.slice(0, 2).fill(other, 2)
        assert not (event.is_done() or stream.is_done() or other.is_done())
    event.synchronize()
    assert event.is_done() and read(buffer, other) == b"\2\2\1\1" and other.is_done()


def test_timing(context, stream):
    start, end = Event.new(context, 0), Event.new(context, Flags.BLOCKING_SYNC)
    with fails("INVALID_HANDLE", "never been recorded"):
        end.get_elapsed_ms(start)
    start.record(stream)
    start.synchronize()
    with held(stream):
        end.record(stream)
        with fails("NOT_READY"):
            end.get_elapsed_ms(start)
    end.synchronize()
    assert end.get_elapsed_ms(start) > 0
    with fails("INVALID_HANDLE", "DISABLE_TIMING"):
        end.get_elapsed_ms(Event.new(context, Flags.DISABLE_TIMING))


def test_bad_events(context, stream, other_context):
    for flags in (8, Flags.INTERPROCESS):
        with fails("INVALID_VALUE"):
            Event.new(context, flags)
    with fails("INVALID_CONTEXT", "different contexts"):
        Event.new(other_context, 0).record(stream)


@pytest.mark.parametrize("way", ["synchronize", "read", "numpy"])
def test_waiting_releases_the_gil(stream, way):
    tensor, started = CudaGst.Tensor.new(stream, CudaGst.DataType.INT8, [4]), threading.Event()
    wait = stream.synchronize if way == "synchronize" else lambda: getattr(tensor, way)(stream)
    waiter = threading.Thread(target=lambda: (started.set(), wait()))
    with held(stream):
        waiter.start()
        started.wait()
        waiter.join(0.05)
        assert waiter.is_alive()
    waiter.join()


def test_use_after_closing(objects, stream):
    (
        _,
        _,
        context,
        closed,
        event,
        buffer,
        tensor,
        module,
        kernel,
        launch,
        pool,
        physical,
        reservation,
        mapping,
        graph,
        array,
        mipmap,
        *_,
    ) = objects
    for each in objects[2:]:
        each.close()
    for name, action, *arguments in [
        ("Context", Stream.new, context),
        ("Stream", CudaGst.Buffer.new, closed, 1),
        ("Event", stream.wait_event, event),
        ("Buffer", buffer.slice, 0, 0),
        ("Tensor", tensor.numpy, stream),
        ("Module", module.get_kernel, "k"),
        ("Kernel", kernel.launch, stream, ONE, [None]),
        ("Launch", launch.run, stream),
        ("MemoryPool", pool.alloc, stream, 1),
        ("PhysicalMemory", physical.export_fd),
        ("Reservation", reservation.get_buffer, 0, 0),
        ("Mapping", mapping.get_buffer),
        ("Graph", graph.launch, stream),
        ("Array", array.numpy, stream),
        ("MipmappedArray", mipmap.get_level, 0),
    ]:
        with fails("CLOSED", f"the {name} is closed"):
            action(*arguments)


def test_an_object_that_no_constructor_made(stream):
    with fails("INVALID_HANDLE", "g_object_new"):
        CudaGst.Buffer().fill(stream, 0)


def test_reprs(objects):
    texts = list(map(repr, objects))
    assert objects[0].get_name() in texts[0]
    assert texts[5].startswith(f"<CudaGst.Buffer address={objects[5].get_address():#x}, ") and "size=8" in texts[5]
    assert texts[6].startswith("<CudaGst.Tensor shape=[2, 3], ") and "dtype=float32" in texts[6]
    assert texts[8].startswith("<CudaGst.Kernel signature=['float*'], ") and "name=k" in texts[8]
    assert repr(ONE) == "<CudaGst.LaunchConfig grid [1, 1, 1], block [1, 1, 1]>"
