"""Nothing is freed while work needs it, no drop waits, and all is freed in the end."""

import functools
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_void_p

import numpy as np
import pytest
from support import (
    MIB,
    ON_STAND_IN,
    ONE,
    CudaGst,
    GLib,
    call,
    current,
    destroys_a_held_stream,
    fails,
    filled,
    fills_a_stream,
    free_memory,
    held,
    isolated,
    kernel_from,
    on_stand_in,
    read,
)
from support.dropping import let_go

Buffer, Stream = CudaGst.Buffer, CudaGst.Stream
COPY = 'extern "C" __global__ void copy(const int *from, int *to) { if (to) *to = *from; }'


def churn(stream):
    """Overwrites whatever memory is free for reuse."""
    buffers = [filled(stream, 0xEE) for _ in range(64)]
    stream.synchronize()
    return buffers


@pytest.mark.parametrize("allocated_on", ["the same stream", "another stream", "a closed stream"])
@pytest.mark.parametrize("dropped_by", ["close", "collection", "another thread"])
def test_queued_work_sees_a_dropped_buffer(context, stream, allocated_on, dropped_by):
    other = Stream.new(context)
    home = {"the same stream": stream, "another stream": other}.get(allocated_on) or Stream.new(context)
    context.synchronize()
    context.trim()
    sources, result = [filled(home, 1)], Buffer.new(stream, MIB)
    home.synchronize()
    if allocated_on == "a closed stream":
        home.close()
    with held(stream):
        result.copy_from(stream, sources[0])
        let_go(sources, dropped_by)
        churn(other)
    assert read(result, stream) == b"\1" * MIB


@destroys_a_held_stream
def test_a_launch_outlives_everything_that_it_was_made_from(context, stream):
    module, doomed = CudaGst.Module.new_from_source(context, COPY, None), Stream.new(context)
    kernel, source, result = module.get_kernel("copy"), filled(stream, 1), filled(stream, 0, 4)
    stream.synchronize()
    with held(doomed):
        kernel.launch(doomed, ONE, [source, result])
        for each in (module, kernel, doomed, source):
            each.close()
        context.trim()
        churn(stream)
        assert read(result.view_unordered(), stream) == bytes(4)
    context.synchronize()
    # The stand-in has checked that the module and the memory were there when the launch came due.
    assert read(result, stream) == (bytes(4) if ON_STAND_IN else b"\1" * 4)


def test_views_keep_their_memory(stream):
    with filled(stream, 5) as buffer:
        part, tensor = buffer.slice(8, 4), CudaGst.Tensor.new_from_buffer(buffer, CudaGst.DataType.UINT8, [2], None, 0)
    churn(stream)
    assert (read(part, stream), tensor.numpy(stream).tolist()) == (b"\5" * 4, [5, 5])


@fills_a_stream
def test_a_drop_does_not_wait_behind_a_launch_on_a_full_stream(context, stream):
    kernel, other = kernel_from(context, COPY, "copy"), Stream.new(context)
    alone, shared, launched = filled(stream, 1), filled(stream, 1), []
    others = [kernel_from(context, COPY, "copy"), Stream.new(context), CudaGst.Event.new(context, 0)]
    twin = Stream.new_wrapped(context, stream.get_handle())
    others += [filled(twin, 1), twin]
    stream.synchronize()
    shared.fill(other, 2)

    bound = kernel.bind(ONE, [None, None])

    def flood():
        for _ in range(3000):
            launched.append(bound.run(stream))

    flooder = threading.Thread(target=flood)
    with held(stream):
        flooder.start()
        seen = None
        while seen != len(launched):
            seen = len(launched)
            time.sleep(0.2)
        assert flooder.is_alive()
        for each in (alone, shared, *others):
            each.close()
        bound.set_arg(0, None)
        bound.run(other)
        churn(other)
    flooder.join()
    assert len(launched) == 3000


def test_a_drop_does_not_break_another_librarys_capture(context, stream):
    other = Stream.new(context)
    kernel, alone, shared, event = (
        kernel_from(context, COPY, "copy"),
        filled(stream, 1),
        filled(other, 1),
        CudaGst.Event.new(context, 0),
    )
    other.synchronize()
    shared.fill(stream, 2)
    with current(context):
        call("cuStreamBeginCapture_v2", c_void_p(stream.get_handle()), 0)
        kernel.launch(stream, ONE, [None, None])
        for action, *arguments in [(alone.write, stream, 0, b"x"), (stream.synchronize,)]:
            with fails("STREAM_CAPTURE_UNSUPPORTED", "captured"):
                action(*arguments)
        for each in (Buffer.new(stream, 1), kernel, alone, shared, event, other):
            each.close()
        Stream.new(context).close()
        call("cuStreamEndCapture", c_void_p(stream.get_handle()), byref(c_void_p()))


def test_memory_goes_back_to_the_driver(context):
    before, streams = free_memory(context), [Stream.new(context) for _ in range(2)]
    buffers = [Buffer.new(streams[0], 256 * MIB) for _ in range(2)]
    assert free_memory(context) <= before - 400 * MIB
    buffers[1].slice(0, 1).fill(streams[1], 0)
    buffers.clear()
    assert free_memory(context) >= before - 64 * MIB


@pytest.mark.parametrize("pools", [1, 0], ids=["pools", "no-pools"])
def test_no_handle_is_left(pools):
    script = f"""
        context = CudaGst.Context.get_default()
        def round():
            first, second = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
            kernel = kernel_from(context, {COPY!r}, "copy")
            buffers = [CudaGst.Buffer.new(first, MIB) for _ in range(3)]
            with held(second):
                buffers[0].write(second, 0, bytes(MIB))
                kernel.bind(ONE, buffers[:2]).run(second)
                CudaGst.Event.new(context, 0).record(second)
                buffers.clear()
        def counts():
            context.synchronize()
            context.trim()
            return [live(kind) for kind in ("stream", "event", "module", "device", "host")]
        before = counts()
        for _ in range(5):
            round()
        print([after - start for start, after in zip(before, counts())])
    """
    # The five blocks of host memory are the test's own flags.
    assert on_stand_in(script, STAND_IN_POOLS=pools) == "[0, 0, 0, 0, 5]\n"


def test_a_wrapped_context_that_is_let_go_while_busy_leaks_no_pool_memory():
    script = """
        handle = new_raw_context()
        with CudaGst.Context.new_wrapped(handle) as context, CudaGst.Stream.new(context) as stream:
            buffer = CudaGst.Buffer.new(stream, MIB)
            hold = held(stream)
            hold.__enter__()
            buffer.fill(stream, 0)
        buffer.close()
        hold.__exit__(None, None, None)
        call("cuCtxSetCurrent", c_void_p(handle))
        call("cuCtxSynchronize")
        print(live("device"))
    """
    assert on_stand_in(script) == "0\n"


def test_a_wrapped_peer_lasts_as_long_as_the_memory_that_it_used():
    script = """
        context, released = CudaGst.Context.get_default(), []
        stream = CudaGst.Stream.new(context)
        buffer = CudaGst.Buffer.new(stream, MIB)
        stream.synchronize()
        handle = make("cuCtxCreate_v2", 0, 1)
        with CudaGst.Context.new_wrapped(handle, released.append, 1) as peer, CudaGst.Stream.new(peer) as far:
            peer.enable_peer_access(context)
            buffer.fill(far, 0)
        assert not released
        buffer.close()
        context.synchronize()
        context.trim()
        print(released, live("device"))
    """
    assert on_stand_in(script) == "[1] 0\n"


def test_a_stream_closes_while_an_unload_waits_for_another_library():
    script = f"""
        import time, types
        context = CudaGst.Context.get_default()
        idle = CudaGst.Stream.new(context)
        kernel_from(context, {COPY!r}, "copy").close()
        with current(context):
            handle = make("cuStreamCreateWithPriority", 1, 0)
        trimmer = threading.Thread(target=context.trim)
        with held(types.SimpleNamespace(get_context=lambda: context, get_handle=lambda: handle)):
            trimmer.start()
            time.sleep(0.3)
            idle.close()
        trimmer.join()
        context.trim()
        print(live("module"))
    """
    # The library's own stays.
    assert on_stand_in(script) == "1\n"


def test_without_pools_memory_does_not_pile_up():
    script = """
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        for _ in range(20):
            CudaGst.Buffer.new(stream, MIB).close()
            stream.synchronize()
        print(live("device"))
    """
    assert on_stand_in(script, STAND_IN_POOLS=0) == "1\n"


def test_many_drops_behind_one_held_stream(context, stream):
    # More drops than the stream has events for.
    other, result = Stream.new(context), Buffer.new(stream, 40)
    with held(stream):
        for index in range(40):
            with filled(other, index, 1) as source:
                other.synchronize()
                result.slice(index, 1).copy_from(stream, source)
    assert read(result, stream) == bytes(range(40))


def test_threads_use_and_close_the_same_objects(context, stream):
    kernel, shared = kernel_from(context, COPY, "copy"), [filled(stream, 3, 64) for _ in range(4)]
    stream.synchronize()

    def work(seed):
        draw, checked = random.Random(seed), 0
        with Stream.new(context) as own:
            for _ in range(300):
                index, mine = draw.randrange(4), Buffer.new(own, 64)
                try:
                    kernel.launch(draw.choice([own, stream]), ONE, [shared[index], None])
                    mine.copy_from(own, shared[index])
                    assert read(mine, own) == b"\3" * 64
                    checked += 1
                except GLib.Error as error:
                    assert error.code == CudaGst.Error.CLOSED
                    continue
                if draw.random() < 0.3:
                    old, shared[index] = shared[index], mine
                    old.close()
        return checked

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(work, range(6))) > 0


@pytest.fixture(params=["context", "stream", "array", "buffer", "registered"])
def wrap(request, context, stream, other_context):
    """Wraps a handle, given the callback and its data."""
    buffer, page = CudaGst.Buffer.new(stream, 8), np.zeros(4096, "u1")
    array = CudaGst.Array.new(context, CudaGst.array_format.FLOAT, 1, CudaGst.Extent.new(4, 4, 0), 0)
    stream.synchronize()
    new, *arguments = {
        "context": (CudaGst.Context.new_wrapped, other_context.get_handle()),
        "stream": (CudaGst.Stream.new_wrapped, context, stream.get_handle()),
        "array": (CudaGst.Array.new_wrapped, context, array.get_handle()),
        "buffer": (CudaGst.Buffer.new_wrapped, context, buffer.get_address(), 8),
        "registered": (CudaGst.Buffer.new_registered_at, context, page.ctypes.data, page.size, False),
    }[request.param]
    yield functools.partial(new, *arguments)
    context.synchronize()


def test_a_release_callback_leaves_an_exception_on_its_way(context, wrap):
    released = []
    # The wrapper is a temporary, which Python drops with the exception set.
    with pytest.raises(ZeroDivisionError):
        print(wrap(lambda *data: released.append(data), 1, 2), 1 / 0)
    context.synchronize()
    assert released == [(1, 2)]


def test_a_release_callback_that_raises_is_reported(context, wrap, monkeypatch):
    reports = []
    monkeypatch.setattr(sys, "unraisablehook", reports.append)
    with pytest.raises(TypeError, match="release"):
        wrap("no function")
    wrap(lambda: 1 / 0).close()
    context.synchronize()
    assert [report.exc_type for report in reports] == [ZeroDivisionError]


def test_exit_with_everything_alive_is_silent():
    script = f"""
        context = CudaGst.Context.get_default()
        stream = CudaGst.Stream.new(context)
        wrapped = CudaGst.Stream.new_wrapped(context, 0, lambda: None)
        buffer = CudaGst.Buffer.new(stream, MIB)
        buffer.write(stream, 0, bytes(MIB))
        launch = kernel_from(context, {COPY!r}, "copy").bind(ONE, [buffer, buffer])
        launch.run(stream)
        print("end")
    """
    assert isolated(script) == "end\n"


def test_exit_during_a_callback_on_another_thread_is_silent():
    script = """
        import time, types
        context = CudaGst.Context.get_default()
        stream, entered = CudaGst.Stream.new(context), threading.Event()
        memory = CudaGst.Buffer.new(stream, 4)

        def release():
            entered.set()
            while True:
                time.sleep(0.001)

        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)

        with held(stream), CudaGst.Buffer.new_wrapped(context, memory.get_address(), 4, release) as lent:
            lent.fill(stream, 1)
            stream.synchronize_async(None, None)
        sys.modules["last"] = types.ModuleType("last")
        sys.modules["last"].slow = SlowExit()
        print(entered.wait(20))
    """
    assert isolated(script) == "True\n"


def test_after_fork_every_call_is_refused_and_the_parent_goes_on():
    script = f"""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        context = CudaGst.Context.get_default()
        stream = CudaGst.Stream.new(context)
        buffer, kernel = CudaGst.Buffer.new(stream, 4), kernel_from(context, {COPY!r}, "copy")
        buffer.write(stream, 0, b"kept")
        if os.fork() == 0:
            for action, *arguments in [
                (CudaGst.Context.get_default,), (stream.synchronize,), (CudaGst.Buffer.new, stream, 1),
                (buffer.read, stream, 0, 4), (kernel.launch, stream, ONE, [None, None]), (context.trim,),
            ]:
                with fails("FORKED", "spawn"):
                    action(*arguments)
            assert not CudaGst.is_available()
            for each in (buffer, kernel, stream, context):
                each.close()
            os._exit(0)
        print(os.wait()[1], read(buffer, stream))
    """
    assert isolated(script) == "0 b'kept'\n"
