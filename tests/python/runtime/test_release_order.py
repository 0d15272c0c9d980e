"""Unusual orders of closing, capturing and exporting. The stand-in driver aborts if anything goes too soon."""

import textwrap

import pytest
from support import on_stand_in

PROLOGUE = """
import time
from support.kinds import Access, new_pool
from support.waiting import Call
Context, Stream, Buffer, Event = CudaGst.Context, CudaGst.Stream, CudaGst.Buffer, CudaGst.Event
context = Context.get_default()

def close(*things):
    for thing in things:
        thing.close()

def peer(*release):
    raw = make("cuCtxCreate_v2", 0, 1)
    make("cuCtxPopCurrent_v2")
    (wrapped := Context.new_wrapped(raw, *release)).enable_peer_access(context)
    return raw, wrapped

def started(function, *arguments):
    (thread := threading.Thread(target=function, args=arguments)).start()
    time.sleep(0.2)
    return thread
"""


def check(script):
    assert on_stand_in(PROLOGUE + textwrap.dedent(script)) == ""


def test_a_pool_outlasts_a_free_on_a_stream_that_it_did_not_allocate_on():
    check("""
        pool, later = new_pool(context), Stream.new(context)
        with Stream.new(context) as first:
            buffer = pool.alloc(first, 8)
        context.synchronize()
        pools = live("pool")
        with held(later):
            buffer.fill(later, 1)
            del buffer, pool
            context.trim()
            assert live("pool") == pools
        free_memory(context)
        assert live("pool") == pools - 1
    """)


def test_a_pool_outlasts_a_free_that_a_departing_context_leaves_behind():
    check("""
        pool, stream = new_pool(context), Stream.new(context)
        buffer, other = pool.alloc(stream, 8), Context.new_wrapped(new_raw_context())
        stream.synchronize()
        theirs, pools = Stream.new(other), live("pool")
        with held(theirs):
            buffer.fill(theirs, 1)
            close(buffer, pool, theirs, other)
            context.trim()
            assert live("pool") == pools
        context.synchronize()
    """)


def test_a_departing_context_frees_its_memory_though_its_legacy_stream_holds_some():
    check("""
        before, other = free_memory(context), Context.new_wrapped(raw := new_raw_context())
        first, second = Stream.new(other), Stream.new(other)
        with held(first):
            large, small = Buffer.new(first, 4 * MIB), Buffer.new(first, 8)
            large.fill(second, 1)
            small.precede_handle(0)
            close(small, large, first, second, other)
        context.synchronize()
        call("cuCtxDestroy_v2", c_void_p(raw))
        assert free_memory(context) == before
    """)


def test_a_departing_peer_frees_what_two_of_its_streams_hold():
    check("""
        before, stream = free_memory(context), Stream.new(context)
        buffer, (raw, other) = Buffer.new(stream, 4 * MIB), peer()
        stream.synchronize()
        first, second = Stream.new(other), Stream.new(other)
        with held(first), held(second):
            assert buffer.fill(first, 1) and buffer.fill(second, 1)
            close(buffer, first, second, other)
        context.synchronize()
        call("cuCtxDestroy_v2", c_void_p(raw))
        assert free_memory(context) == before
    """)


def test_reused_memory_does_not_keep_a_peer_that_once_used_it():
    check("""
        released = []
        _, other = peer(lambda *_: released.append(1))
        with Stream.new(context) as first, Stream.new(other) as theirs:
            buffer = Buffer.new(first, 8)
            assert first.synchronize() and buffer.fill(theirs, 1) and theirs.synchronize()
        assert other.synchronize() and other.trim() and context.synchronize()
        other.close()
        buffer.fill(stream := Stream.new(context), 2)
        address = buffer.get_address()
        buffer.close()
        assert (stranger := Buffer.new(stream, 8)).get_address() == address and released == [1]
    """)


@pytest.mark.parametrize(
    "work", ["buffer.fill(stream, 1)", "Buffer.new(stream, 16)", "kernel.launch(stream, ONE, [buffer])"]
)
def test_a_call_that_is_under_way_stays_out_of_a_capture(work):
    check(f"""
        stream, kernel = Stream.new(context), kernel_from(context, "__global__ void k(char *) {{}}", "k")
        buffer = Buffer.new(stream, 8)
        driver.standInDelay(b"cuStreamBeginCapture_v2", 400)
        beginning = started(stream.begin_capture)
        assert {work}
        beginning.join()
        assert stream.end_capture().list_nodes() == []
    """)


def test_so_does_one_through_another_object_for_the_stream():
    check("""
        stream = Stream.new(context)
        twin, buffer = Stream.new_wrapped(context, stream.get_handle()), Buffer.new(stream, 8)
        driver.standInDelay(b"cuStreamBeginCapture_v2", 400)
        beginning = started(stream.begin_capture)
        assert buffer.fill(twin, 1)
        beginning.join()
        assert stream.end_capture().list_nodes() == [] and read(buffer, stream) == bytes([1] * 8)
    """)


JOINING = """
        import contextlib
        origin, fork, event = Stream.new(context), Stream.new(context), Event.new(context, 0)
        buffer = Buffer.new(origin, MIB)
        context.synchronize()
        @contextlib.contextmanager
        def our_capture(stream):
            stream.begin_capture()
            yield (graphs := [])
            graphs.append(stream.end_capture())
        def join_slowly():
            driver.standInDelay(b"cuStreamWaitEvent", 500)
            return started(fork.wait_event, event)
        def rejoin():
            assert event.record(fork) and origin.wait_event(event)
"""
each_capture = pytest.mark.parametrize("capture", ["our_capture", "capturing"])


@each_capture
def test_a_stream_joins_a_capture_after_the_call_that_is_under_way(capture):
    check(f"""{JOINING}
        with {capture}(origin):
            event.record(origin)
            driver.standInDelay(b"cuMemHostAlloc", 500)
            writing = started(buffer.write, fork, 0, data := bytes([7]) * MIB)
            assert fork.wait_event(event)
            writing.join()
            rejoin()
        assert read(buffer, fork) == data
    """)


@each_capture
def test_a_call_that_begins_during_a_join_sees_the_capture(capture):
    check(f"""{JOINING}
        with {capture}(origin):
            event.record(origin)
            joining = join_slowly()
            with fails("STREAM_CAPTURE_UNSUPPORTED", "being captured"):
                buffer.write(fork, 0, b"late")
            joining.join()
            rejoin()
    """)


def test_a_graph_keeps_what_was_queued_during_a_join():
    check(f"""{JOINING}
        result = Buffer.new(origin, MIB)
        assert buffer.fill(origin, 5)
        with our_capture(origin) as graphs:
            event.record(origin)
            joining = join_slowly()
            assert result.copy_from(fork, buffer)
            joining.join()
            rejoin()
        buffer.close()
        free_memory(context)
        assert graphs[0].launch(origin) and read(result, fork) == bytes([5]) * MIB
    """)


def test_a_join_is_refused_while_another_thread_stays_in_a_call():
    check(f"""{JOINING}
        with our_capture(origin):
            event.record(origin)
            with held(fork):
                waiting = started(fork.synchronize)
                with fails("ILLEGAL_STATE", "another call is using the stream"):
                    fork.wait_event(event)
            waiting.join()
            assert fork.wait_event(event) and fork.is_capturing()
            rejoin()
    """)


def test_two_threads_can_join_one_stream_to_a_capture():
    check(f"""{JOINING}
        with our_capture(origin):
            event.record(origin)
            with held(fork):
                threads = [started(fork.synchronize), started(fork.wait_event, event), started(fork.wait_event, event)]
            assert not any(thread.join() for thread in threads) and fork.is_capturing()
            rejoin()
    """)


@pytest.mark.parametrize("call", ['Call(stream, "synchronize")', 'Call(buffer, "write", stream, 0, b"late")'])
def test_an_asynchronous_call_that_is_under_way_stays_out_of_a_capture(call):
    check(f"""
        stream = Stream.new(context)
        buffer = Buffer.new(stream, 8)
        driver.standInDelay(b"cuStreamBeginCapture_v2", 400)
        beginning = started(stream.begin_capture)
        call = {call}
        beginning.join()
        assert call.wait() and stream.end_capture().list_nodes() == []
        assert (buffer.read(stream, 0, 4).get_data() == b"late") == {"write" in call}
    """)


def test_a_capture_that_is_broken_as_it_starts_is_begun_again():
    check("""
        stream = Stream.new(context)
        buffer = Buffer.new(stream, 8)
        driver.standInDelay(b"cuStreamGetCaptureInfo_v2", 400)
        beginning = started(stream.begin_capture)
        with current(context):
            assert driver.cuGraphLaunch(None, c_void_p(stream.get_handle())) == CudaGst.Error.STREAM_CAPTURE_UNSUPPORTED
        beginning.join()
        assert buffer.fill(stream, 1) and len(stream.end_capture().list_nodes()) == 1
    """)


def test_a_capture_that_is_undone_as_it_starts_loses_no_wait_for_another_library():
    check("""
        stream, producer = Stream.new(context), Stream.new(context)
        with held(producer):
            driver.standInDelay(b"cuStreamGetCaptureInfo_v2", 400)
            beginning = started(stream.begin_capture)
            assert stream.wait_handle(producer.get_handle())
            beginning.join()
            assert stream.end_capture().list_nodes() == [] and not stream.is_done()
    """)


def test_the_wait_for_asynchronous_calls_does_not_use_up_a_captures_patience():
    check("""
        stream = Stream.new(context)
        buffer = Buffer.new(stream, 8)
        driver.standInDelay(b"cuMemcpyAsync", 1500)
        writing = Call(buffer, "write", stream, 0, b"slow")
        time.sleep(0.2)
        driver.standInDelay(b"cuStreamSynchronize", 100)
        threading.Timer(0.2, stream.synchronize).start()
        assert stream.begin_capture() and writing.wait() and stream.end_capture().list_nodes() == []
    """)


def test_a_capture_begins_after_a_wait_for_the_context_that_is_under_way():
    check("""
        stream, outcomes = Stream.new(context), []
        buffer = Buffer.new(stream, 8)
        driver.standInDelay(b"cuCtxSynchronize", 500)
        waiting = started(lambda: outcomes.append(context.synchronize()))
        assert stream.begin_capture() and buffer.fill(stream, 1)
        waiting.join()
        assert outcomes == [True] and len(stream.end_capture().list_nodes()) == 1
    """)


def test_a_capture_is_refused_while_another_thread_goes_on_waiting_for_the_context():
    check("""
        stream, other = Stream.new(context), Stream.new(context)
        with held(other):
            waiting = started(context.synchronize)
            with fails("ILLEGAL_STATE", "waiting for the whole context"):
                stream.begin_capture()
        waiting.join()
        assert stream.begin_capture() and stream.end_capture()
    """)


def test_a_capture_that_is_slow_to_begin_does_not_hold_up_another():
    check("""
        captured, stream = Stream.new(context), Stream.new(context)
        buffer, event = Buffer.new(captured, 8), Event.new(context, 0)
        captured.begin_capture()
        event.close()
        driver.standInDelay(b"cuEventDestroy_v2", 2000)
        beginning = started(stream.begin_capture)
        assert buffer.fill(captured, 1) and not stream.is_capturing()
        beginning.join()
        assert stream.end_capture() and len(captured.end_capture().list_nodes()) == 1
    """)


@pytest.mark.parametrize("ending", ["end_capture", "close"])
def test_a_wait_for_the_context_is_refused_until_a_capture_has_ended(ending):
    check(f"""
        stream, outcomes = Stream.new(context), []
        stream.begin_capture()
        driver.standInDelay(b"cuStreamEndCapture", 2000)
        ending = started(lambda: outcomes.append(stream.{ending}()))
        with fails("STREAM_CAPTURE_UNSUPPORTED", "waiting for the whole context"):
            context.synchronize()
        ending.join()
        assert len(outcomes) == 1 and context.synchronize()
    """)


def test_a_group_of_collectives_stays_out_of_a_capture_that_begins_as_it_ends():
    check("""
        from support.ranks import Communicator, Op
        stream, alone = Stream.new(context), Communicator.new(context, Communicator.create_id(), 0, 1)
        tensor = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [4])
        assert alone.begin_group() and alone.all_reduce(stream, tensor, tensor, Op.SUM)
        driver.standInDelay(b"cuEventCreate", 600)
        threading.Timer(0.2, stream.begin_capture).start()
        with fails("STREAM_CAPTURE_MERGE"):
            alone.end_group()
        assert stream.end_capture().list_nodes() == [] and alone.check()
    """)


def test_a_capture_is_refused_while_another_thread_stays_in_a_call():
    check("""
        stream = Stream.new(context)
        with held(stream):
            waiting = started(stream.synchronize)
            with fails("ILLEGAL_STATE", "another call is using the stream"):
                stream.begin_capture()
        waiting.join()
        assert stream.begin_capture() and stream.end_capture()
    """)


def test_closing_a_stream_that_has_joined_another_librarys_capture():
    check("""
        origin, fork = Stream.new_wrapped(context, raw := new_raw_stream(context)), Stream.new(context)
        forked, joined = Event.new(context, 2), Event.new(context, 2)
        with current(context):
            call("cuStreamBeginCapture_v2", c_void_p(raw), 2)
        assert forked.record(origin) and fork.wait_event(forked) and joined.record(fork) and origin.wait_event(joined)
        streams = live("stream")
        fork.close()
        assert Event.new(context, 2) and live("stream") == streams
        with current(context):
            call("cuStreamEndCapture", c_void_p(raw), byref(c_void_p()))
        assert context.synchronize() and live("stream") == streams - 1
    """)


@pytest.mark.parametrize("ending", ["stream.close()", "del stream"])
def test_a_capture_is_abandoned_though_an_export_keeps_its_stream(ending):
    check(f"""
        stream = Stream.new(context)
        tensor = CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, [8])
        back = CudaGst.Tensor.new_from_dlpack(stream, tensor.to_dlpack(stream.get_handle()))
        assert stream.begin_capture() and back.get_buffer().fill(stream, 1)
        {ending}
        assert context.synchronize()
    """)


def test_a_shared_stream_that_is_closed_during_a_trim_keeps_its_memory():
    check("""
        with current(context):
            address = make("cuMemAlloc_v2", c_size_t(8))
        released = []
        theirs = Stream.new_wrapped(context, raw := new_raw_stream(context), lambda *_: released.append("stream"))
        buffer = Buffer.new_wrapped(context, address, 8, lambda *_: released.append("buffer"))
        buffer.precede_handle(raw)
        Buffer.new_managed(context, 8).close()
        driver.standInDelay(b"cuMemFree_v2", 1000)
        trimming = started(context.trim)
        with held(foreign(context, raw)):
            close(buffer, theirs)
            assert "buffer" not in released
        trimming.join()
        assert context.synchronize() and sorted(released) == ["buffer", "stream"]
    """)


def test_a_shared_stream_that_is_closed_while_cached_memory_is_freed_is_given_back():
    check("""
        released = []
        theirs = Stream.new_wrapped(context, new_raw_stream(context), lambda *_: released.append("stream"))
        Buffer.new_pinned(context, 8).close()
        driver.standInDelay(b"cuMemFreeHost", 1000)
        trimming = started(context.trim)
        theirs.close()
        trimming.join()
        assert released == ["stream"]
    """)


def test_a_graph_keeps_a_new_argument_though_its_first_launch_was_refused():
    check("""
        stream, memory = Stream.new(context), CudaGst.PhysicalMemory.new(context, 2 * MIB, 0)
        mapping = CudaGst.Reservation.new(context, 2 * MIB, 0).map(0, memory, Access.READWRITE)
        kernel, graph = kernel_from(context, "__global__ void k(char *) {}", "k"), CudaGst.Graph.new(context)
        node = graph.add_kernel([], kernel, ONE, [mapping.get_buffer()])
        mapping.set_access(context.get_device(), Access.READ)
        with fails("INVALID_VALUE", "the graph uses"):
            graph.launch(stream)
        fresh = Buffer.new(home := Stream.new(context), 8)
        address = fresh.get_address()
        assert home.synchronize() and node.set_arg(0, fresh) and graph.prepare()
        with held(stream):
            graph.launch(stream)
            close(fresh, graph)
            assert Buffer.new(home, 8).get_address() != address
    """)


def test_a_new_argument_is_not_tied_to_the_streams_of_earlier_launches():
    check("""
        earlier, home, graph = Stream.new(context), Stream.new(context), CudaGst.Graph.new(context)
        node = graph.add_kernel([], kernel_from(context, "__global__ void k(char *) {}", "k"), ONE, [None])
        assert graph.launch(earlier) and earlier.synchronize() and node.set_arg(0, buffer := Buffer.new(home, 8))
        assert earlier.begin_capture() and buffer.precede_handle(new_raw_stream(context)) and earlier.end_capture()
    """)


def test_a_full_stream_holds_up_no_drop_but_its_own():
    check("""
        kernel = kernel_from(context, "__global__ void k() {}", "k")
        full, other, buffer = Stream.new(context), Stream.new(context), Buffer.new_pinned(context, 8)
        second = Buffer.new_pinned(context, 8)
        Buffer.new(other, 8)
        with held(full):
            assert buffer.fill(full, 1) and second.fill(full, 1)
            second.close()
            assert all(kernel.launch(full, ONE, []) for _ in range(1020))
            buffer.close()
            dropping = started(full.close)
            assert Buffer.new(other, 8) and other.synchronize() and dropping.is_alive()
        dropping.join()
    """)


def test_taking_access_away_loses_no_write_that_was_accepted():
    check("""
        stream, memory = Stream.new(context), CudaGst.PhysicalMemory.new(context, 2 * MIB, 0)
        mapping = CudaGst.Reservation.new(context, 2 * MIB, 0).map(0, memory, Access.READWRITE)
        for number in range(20):
            mapping.set_access(context.get_device(), Access.READWRITE)
            writing = Call(buffer := mapping.get_buffer(), "write", stream, 0, bytes([number]))
            mapping.set_access(context.get_device(), Access.READ)
            assert writing.wait() and buffer.read(stream, 0, 1).get_data() == bytes([number])
    """)


@pytest.mark.parametrize(
    "race",
    [
        'event.close(), delay("cuEventDestroy_v2"), (thread := started(context.synchronize)), graph.close()',
        'graph.close(), delay("cuGraphDestroy"), (thread := started(Event.new, context, 0)), context.synchronize()',
        'graph.close(), delay("cuGraphDestroy"), (thread := started(Event.new, context, 0)), context.trim()',
    ],
    ids=["closed during a collection", "synchronize during its end", "trim during its end"],
)
def test_a_graph_goes_before_its_module(race):
    check(f"""
        delay = lambda function: driver.standInDelay(function.encode(), 400)
        graph, event, own_modules = CudaGst.Graph.new(context), Event.new(context, 0), live("module")
        graph.add_kernel([], kernel_from(context, 'extern "C" __global__ void idle() {{}}', "idle"), ONE, [])
        graph.prepare()
        {race}
        thread.join()
        context.synchronize()
        assert (live("graph"), live("module")) == (0, own_modules)
    """)
