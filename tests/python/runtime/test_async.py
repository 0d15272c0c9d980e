"""Waiting for the GPU from the main loop."""

import contextlib
import ctypes
import gc
import threading
import time
import weakref

import numpy as np
import pytest
from gi.repository import Gio
from support import MIB, ONE, CudaGst, GLib, fails, free_memory, held, isolated, kernel_from, on_stand_in, read
from support.async_calls import NOTHING, STARTS, recorded
from support.waiting import Call, needs_await, our_threads, spin, spin_for

Buffer, Event, Module, Stream, Tensor = CudaGst.Buffer, CudaGst.Event, CudaGst.Module, CudaGst.Stream, CudaGst.Tensor


each_call = pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)


def is_cancelled(call):
    with pytest.raises(GLib.Error) as caught:
        call.wait()
    return caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


@pytest.mark.parametrize("name", ["stream", "event"])
def test_a_pending_wait_leaves_no_source_on_a_busy_loop(stream, name):
    loop, busy = GLib.MainContext(), GLib.idle_source_new()
    busy.set_callback(lambda *_: GLib.SOURCE_CONTINUE)
    first = busy.attach(loop)
    with held(stream):
        loop.push_thread_default()
        calls = [STARTS[name](stream) for _ in range(20)]
        loop.pop_thread_default()
        loop.iteration(False)
        assert not any(map(loop.find_source_by_id, range(first + 1, first + 100)))
        busy.destroy()
        assert not loop.pending()
    assert all(call.wait(loop) for call in calls)


@each_call
def test_it_completes_after_the_work_and_delays_no_other_stream(context, stream, start):
    other = Stream.new(context)
    with held(stream):
        call = start(stream)
        assert call.is_pending()
        for name, another in STARTS.items():
            assert name == "compile" or another(other).wait()
        assert call.is_pending()
    assert call.wait() and call.thread is threading.current_thread()
    assert isinstance(call.results[0], Gio.Task) and call.source is call.results[0].get_source_object()


@each_call
def test_it_completes_on_the_callers_main_context(stream, start):
    own = GLib.MainContext.new()
    own.push_thread_default()
    call = start(stream)
    own.pop_thread_default()
    assert call.is_pending() and call.wait(own)


@each_call
@pytest.mark.parametrize("cancelled", ["before", "meanwhile", "by another thread"])
def test_cancelling_ends_the_wait_at_once(stream, start, cancelled):
    cancellable = Gio.Cancellable()
    with held(stream):
        if cancelled == "before":
            cancellable.cancel()
        call = start(stream, cancellable=cancellable)
        if cancelled == "meanwhile":
            assert call.is_pending()
            cancellable.cancel()
        else:
            threading.Timer(0.02, cancellable.cancel).start()
        assert is_cancelled(call)
    assert start(stream).wait() and len(call.results) == 1


@pytest.mark.parametrize("size", [MIB, 20 * MIB])
def test_a_cancelled_write_keeps_its_memory_and_still_happens(context, stream, size):
    cancellable, other, result = Gio.Cancellable(), Stream.new(context), Buffer.new(stream, size)
    with held(stream):
        with Buffer.new(stream, size) as buffer:
            call = Call(buffer, "write", stream, 0, np.ones(size, "u1"), cancellable=cancellable)
            cancellable.cancel()
            assert is_cancelled(call)
            result.copy_from(stream, buffer)
        Buffer.new(other, size).write(other, 0, np.zeros(size, "u1"))
        other.synchronize()
    assert read(result, stream) == b"\1" * size


@pytest.mark.parametrize("size", [0, 5, 3 * MIB + 1, 200 * MIB])
def test_transfers_keep_their_place_in_a_held_stream(stream, size):
    buffer, data = Buffer.new(stream, size + 1), np.random.default_rng(0).integers(1, 256, size, "u1")
    with held(stream):
        buffer.fill(stream, 0)
        before = Call(buffer, "read", stream, 1, size)
        write = Call(buffer, "write", stream, 1, data)
        after = Call(buffer, "read", stream, 1, size)
        last = Call(stream, "synchronize")
        assert not stream.is_done()
        buffer.fill(stream, 9)
        buffer.close()
    assert last.wait() and before.results and write.results and after.results
    assert not np.frombuffer(CudaGst.view_bytes(before.wait()), "u1").any() and write.wait()
    assert np.array_equal(np.frombuffer(CudaGst.view_bytes(after.wait()), "u1"), data)


def test_many_writes_behind_a_held_stream_keep_no_plain_call_waiting(stream):
    buffer = Buffer.new(stream, 8 * MIB)
    with held(stream):
        calls = [Call(buffer, "write", stream, 0, bytes([index]) * (8 * MIB)) for index in range(12)]
        buffer.slice(0, 1).fill(stream, 99)
    assert all(call.wait() for call in calls) and read(buffer.slice(0, 2), stream) == bytes([99, 11])


def test_a_pinned_source_is_kept(context, stream):
    result, pinned = Buffer.new(stream, MIB), Buffer.new_pinned(context, MIB)
    borrowed = (ctypes.c_char * MIB).from_address(pinned.get_host_address())
    borrowed.raw = b"\1" * MIB
    with held(stream):
        ahead = Call(Buffer.new(stream, 50 * MIB), "write", stream, 0, bytes(50 * MIB))
        call = Call(result, "write", stream, 0, borrowed)
        pinned.close()
        np.frombuffer(Buffer.new_pinned(context, MIB), "u1")[:] = 0xEE
    assert ahead.wait() and call.wait() and read(result, stream) == b"\1" * MIB


def test_a_release_callback_may_use_the_stream_whichever_thread_it_is_on(context, stream):
    owner, buffer, other = Buffer.new_pinned(context, 4), Buffer.new(stream, 4), Stream.new(context)
    seen = []

    def release():
        seen.append(read(buffer, stream))

    with held(other), Buffer.new_wrapped(context, owner.get_address(), 4, release) as wrapped:
        wrapped.fill(other, 0)
    time.sleep(0.05)
    assert Call(buffer, "write", stream, 0, b"mine").wait()
    spin(lambda: seen)
    assert seen == [b"mine"]


def test_a_graph_that_records_an_event_again_does_not_delay_a_wait(context, stream):
    event, graph, other = Event.new(context, 0), CudaGst.Graph.new(context), Stream.new(context)
    graph.add_event_record([], event)
    with held(other):
        with held(stream):
            graph.launch(stream)
            first = Call(event, "synchronize")
            graph.launch(other)
            assert first.is_pending()
        assert first.wait()


def test_a_plain_wait_covers_a_transfer_that_was_started(context, stream):
    for wait in (stream.synchronize, context.synchronize):
        buffer = Buffer.new_pinned(context, 20 * MIB)
        (array := np.frombuffer(buffer, "u1"))[:] = 0
        call = Call(buffer, "write", stream, 0, b"\1" * (20 * MIB))
        assert wait() and array.all() and call.wait()


def test_a_writes_source_can_be_filled_again_at_once(stream):
    buffers, array, calls = [Buffer.new(stream, 20 * MIB) for _ in range(3)], np.empty(20 * MIB, "u1"), []
    for value, buffer in enumerate(buffers):
        array[:] = value
        calls.append(Call(buffer, "write", stream, 0, array))
    array[:] = 9
    assert all(call.wait() for call in calls)
    assert [read(buffer, stream) == bytes([value]) * (20 * MIB) for value, buffer in enumerate(buffers)] == [True] * 3


@pytest.mark.parametrize("view", [lambda it: it, memoryview], ids=["itself", "a view"])
def test_a_write_from_a_pinned_buffer_follows_its_work_without_waiting(context, stream, view):
    pinned, buffer = Buffer.new_pinned(context, 8), Buffer.new(stream, 8)
    source = view(pinned)
    with held(stream):
        pinned.fill(stream, 7)
        call = Call(buffer, "write", stream, 0, source)
    assert call.wait() and read(buffer, stream) == bytes([7] * 8)


def test_a_strided_tensor_arrives_packed(stream):
    values = np.arange(24, dtype="i4").reshape(4, 6)
    buffer = Tensor.from_numpy(stream, values).get_buffer()
    tensor = Tensor.new_from_buffer(buffer, CudaGst.DataType.INT32, [5, 4], [4, 24], 4)
    assert Call(tensor, "read", stream).wait().get_data() == values.T[1:].tobytes()


def test_transfers_work_with_no_room_for_a_copy_on_the_gpu():
    script = """
        from support.waiting import Call
        context = CudaGst.Context.get_default()
        stream, data = CudaGst.Stream.new(context), os.urandom(20 * MIB)
        buffer = CudaGst.Buffer.new(stream, context.get_free_memory() - MIB)
        with held(stream):
            write, back = Call(buffer, "write", stream, 7, data), Call(buffer, "read", stream, 7, len(data))
            assert write.is_pending()
        print(write.wait(), back.wait().get_data() == data)
    """
    assert on_stand_in(script) == "True True\n"


def test_the_source_of_a_write_is_kept_until_it_is_done_and_no_longer(stream):
    array = np.ones(MIB, "u1")
    alive, call = weakref.ref(array), Call(Buffer.new(stream, MIB), "write", stream, 0, array)
    del array
    assert call.wait()
    spin(lambda: gc.collect() >= 0 and alive() is None)


def test_later_work_does_not_delay_a_wait(context, stream):
    first, second = held(stream), held(stream)
    with first:
        event = recorded(stream)
        calls = [start(stream) for name, start in STARTS.items() if name != "compile"]
        # A plain call, so that the raw hold comes after the transfers too.
        recorded(stream)
        second.__enter__()
        later = Call(recorded(stream), "synchronize")
        calls.append(Call(event, "synchronize"))
        event.record(stream)
        again = Call(event, "synchronize")
        assert calls[-1].is_pending()
    assert all(call.wait() for call in calls) and later.is_pending() and again.is_pending()
    second.__exit__(None, None, None)
    assert later.wait() and again.wait()


@pytest.mark.parametrize("in_a_graph", [False, True])
def test_recording_an_event_again_moves_no_wait(context, stream, in_a_graph):
    other, event = Stream.new(context), Event.new(context, 0)
    if in_a_graph:
        CudaGst.Graph.new(context).add_event_wait([], event)
    with held(stream):
        event.record(stream)
        call = Call(event, "synchronize")
        with held(other):
            event.record(other)
            second = Call(event, "synchronize")
        assert second.wait()
        assert Call(event, "synchronize").wait() and call.is_pending()
    assert call.wait()


def test_a_wait_outlives_what_it_was_started_on(context):
    stream = Stream.new(context)
    with held(stream):
        calls = [start(stream) for name, start in STARTS.items() if name != "compile"]
        stream.close()
    assert all(call.wait() for call in calls)


@pytest.mark.parametrize("launches", [1020, 3000], ids=["full", "overflowing"])
def test_starting_does_not_block_on_a_full_stream(context, stream, launches):
    bound, buffer = kernel_from(context, NOTHING, "nothing").bind(ONE, []), Buffer.new(stream, 4)
    other, launched = Stream.new(context), []
    flooder = threading.Thread(target=lambda: launched.extend(bound.run(stream) for _ in range(launches)))
    stream.synchronize()
    busy_for_a_while = contextlib.ExitStack()
    busy_for_a_while.enter_context(held(other))
    with held(stream):
        flooder.start()
        seen = None
        while seen != len(launched):
            seen = len(launched)
            time.sleep(0.2)
        calls = [
            Call(stream, "synchronize"),
            Call(buffer, "write", stream, 0, b"1234"),
            Call(buffer, "read", stream, 0, 4),
        ]
        # By now the first of them is waiting for room, which is what keeps the next ones from making an event.
        spin_for(0.3)
        with busy_for_a_while:
            more = [Call(other, "synchronize") for _ in range(10)]
            spin_for(0.15)
        assert all(call.wait() for call in more) and calls[0].is_pending()
    flooder.join()
    assert calls[0].wait() and calls[1].wait() and calls[2].wait().get_data() == b"1234"


def test_a_wait_that_is_slow_to_start_stalls_no_other_stream():
    on_stand_in("""
        from support.waiting import Call
        context = CudaGst.Context.get_default()
        awaited, other = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
        buffer, order = CudaGst.Buffer.new(other, 4), []
        with held(awaited):
            # A stream has nine events to spare, so the tenth wait makes one.
            calls = [Call(awaited, "synchronize") for _ in range(9)]
            driver.standInDelay(b"cuEventCreate", 1500)
            threading.Timer(0.1, lambda: order.append(buffer.fill(other, 0) and "filled")).start()
            calls.append(Call(awaited, "synchronize"))
            order.append("started")
        assert all(call.wait() for call in calls) and order == ["filled", "started"]
    """)


@pytest.mark.parametrize("kind", ["stream", "event"])
def test_ten_thousand_waits_take_one_thread_and_complete_in_order(stream, kind):
    order = []
    spin(lambda: not our_threads())
    with held(stream):
        for index in range(10_000):
            awaited = stream if kind == "stream" else recorded(stream)
            awaited.synchronize_async(
                None, lambda it, result, index: order.append(it.synchronize_finish(result) and index), index
            )
        spin_for(0.05)
        assert (our_threads(), order) == (["cudagst-wait"], [])
    spin(lambda: len(order) == 10_000 and not our_threads())
    assert order == list(range(10_000))


def test_compiling(context, stream):
    source = "__global__ void NAME() {}"
    calls = [Call(Module, "compile", context, source, [f"-DNAME=k{index}"]) for index in range(4)]
    assert [call.wait().list_kernels() for call in calls] == [[f"k{index}"] for index in range(4)]
    with fails("COMPILE", "Module.compile_async", "undefined"):
        Call(Module, "compile", context, "__global__ void k() { missing(); }", None).wait()


def test_errors_come_to_the_callback(context, stream, other_context):
    buffer, closed = Buffer.new(stream, 4), Stream.new(context)
    closed.close()
    for code, words, *arguments in [
        ("CLOSED", "Stream.synchronize_async: the Stream is closed", closed, "synchronize"),
        ("INVALID_HANDLE", "g_object_new", CudaGst.Event(), "synchronize"),
        ("INVALID_VALUE", "5 bytes at offset 0", buffer, "read", stream, 0, 5),
        ("INVALID_VALUE", "2 bytes at offset 3", buffer, "write", stream, 3, b"12"),
        ("INVALID_VALUE", "read-only", buffer.view_read_only(), "write", stream, 0, b"1"),
        ("INVALID_CONTEXT", "different contexts", buffer, "read", Stream.new(other_context), 0, 1),
    ]:
        with fails(code, words):
            Call(*arguments).wait()


def test_a_result_is_finished_once_and_by_its_own_function(stream):
    call = Call(stream, "synchronize")
    spin(lambda: call.results)
    for result in (call.results[0], Gio.Task.new(None, None, None)):
        with fails("INVALID_VALUE", "not from Buffer.read_async"):
            Buffer.new(stream, 1).read_finish(result)
    assert call.wait()
    with fails("INVALID_VALUE", "finished already"):
        call.wait()


def test_a_fault_completes_every_pending_wait():
    script = """
        from support.async_calls import STARTS
        context = CudaGst.Context.get_default()
        stream, other = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
        kernel = kernel_from(context, 'extern "C" __global__ void crash(int *x) { *x = 1; }', "crash")
        with current(context):
            flag = make("cuMemHostAlloc", c_size_t(4), 3)
            call("cuStreamWaitValue32_v2", c_void_p(stream.get_handle()), c_void_p(flag), 77, 1)
        calls = [start(stream) for start in STARTS.values() for _ in range(2)]
        assert calls[0].is_pending()
        kernel.launch(other, ONE, [None])
        if ON_STAND_IN:
            driver.standInFault(c_void_p(context.get_handle()), 700)
        for each in calls:
            with fails("ILLEGAL_ADDRESS", "context is lost"):
                each.wait()
        print(len(calls))
    """
    assert isolated(script) == "12\n"


def test_exit_with_calls_under_way_is_silent():
    script = """
        from support.async_calls import STARTS
        from support.waiting import Call
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        buffer = CudaGst.Buffer.new(stream, 200 * MIB)
        calls = [Call(buffer, "write", stream, 0, bytes(200 * MIB)), Call(buffer, "read", stream, 0, 200 * MIB)]
        calls += [start(stream) for start in STARTS.values()]
        print("end")
    """
    assert isolated(script) == "end\n"


def test_nothing_is_left_behind(context, stream):
    before = free_memory(context)
    with Buffer.new(stream, 256 * MIB) as buffer:
        assert Call(buffer, "read", stream, 0, 256 * MIB).wait().get_size() == 256 * MIB
    spin(lambda: not our_threads())
    assert free_memory(context) >= before - 64 * MIB


@needs_await
def test_await():
    script = f"""
        import warnings
        from gi.events import GLibEventLoopPolicy
        warnings.simplefilter("ignore", DeprecationWarning)
        async def main():
            context = CudaGst.Context.get_default()
            stream, event = CudaGst.Stream.new(context), CudaGst.Event.new(context, 0)
            module = await CudaGst.Module.compile_async(context, {NOTHING!r}, None)
            tensor = CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, [2])
            await tensor.get_buffer().write_async(stream, 0, b"ok")
            event.record(stream)
            assert await stream.synchronize_async() and await event.synchronize_async()
            with fails("INVALID_VALUE"):
                await tensor.get_buffer().read_async(stream, 0, 3)
            with held(stream), pytest.raises(GLib.Error, match="cancelled"):
                wait = stream.synchronize_async()
                wait.cancel()
                await wait
            print(module.list_kernels(), (await tensor.read_async(stream)).get_data())
        GLibEventLoopPolicy().get_event_loop().run_until_complete(main())
    """
    assert isolated(script) == "['nothing'] b'ok'\n"
