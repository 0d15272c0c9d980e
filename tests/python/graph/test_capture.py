"""Capturing streams' work into a graph."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_void_p

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    GLib,
    call,
    current,
    destroys_a_held_stream,
    driver,
    fails,
    free_memory,
    held,
    kernel_from,
    needs_gpu,
    read,
)
from support.kinds import KINDS, new_pool
from support.waiting import Call

Buffer, Event, Graph, Stream, Tensor = CudaGst.Buffer, CudaGst.Event, CudaGst.Graph, CudaGst.Stream, CudaGst.Tensor
GLOBAL, RELAXED = 0, 2
STEP = 'extern "C" __global__ void step(int factor, int term, int *x) { if (x) *x = *x * factor + term; }'


def follow(stream, leader):
    with Event.new(stream.get_context(), 0) as event:
        event.record(leader)
        stream.wait_event(event)


def test_a_fork_and_a_join(context, stream):
    fork, buffer, result = Stream.new(context), Buffer.new_pinned(context, 8), Buffer.new_pinned(context, 8)
    memoryview(result)[:] = b"not run."
    stream.begin_capture()
    buffer.fill(stream, 1)
    follow(fork, stream)
    assert stream.is_capturing() and fork.is_capturing()
    buffer.slice(0, 2).fill(stream, 2)
    fork.batch_mem_op([CudaGst.MemOp.new_write_value32(buffer, 4, 0x03030303, 0)])
    follow(stream, fork)
    # Two nodes, since it goes through device memory.
    result.copy_from(stream, buffer)
    graph = stream.end_capture()
    assert not (stream.is_capturing() or fork.is_capturing()) and read(result, stream) == b"not run."
    assert (len(graph.list_nodes()), graph.to_dot().count("->")) == (5, 5)
    with held(fork):
        graph.launch(fork)
    assert read(result, fork) == b"\2\2\1\1\3\3\3\3"


@needs_gpu
def test_a_hundred_kernels_in_order(context, stream):
    kernel, x, expected = kernel_from(context, STEP, "step"), Tensor.from_numpy(stream, np.int32([1])), 1
    bound = kernel.bind(ONE, [-1, 0, x])
    stream.begin_capture()
    for term in range(50):
        kernel.launch(stream, ONE, [1, term, x])
        bound.set_arg(1, 3 * term)
        bound.run(stream)
    graph = stream.end_capture()
    for _ in range(3):
        graph.launch(stream)
        for term in range(50):
            expected = 3 * term - (expected + term)
    assert x.numpy(stream) == expected and [node.get_kernel_name() for node in graph.list_nodes()] == ["step"] * 100


def test_strided_copies_are_captured(stream):
    values = np.arange(12, dtype="i2").reshape(3, 4)
    source, result = Tensor.from_numpy(stream, values), Tensor.new(stream, CudaGst.DataType.INT16, [4, 3])
    stream.begin_capture()
    result.copy_from(stream, Tensor.new_from_buffer(source.get_buffer(), CudaGst.DataType.INT16, [4, 3], [2, 8], 0))
    assert stream.end_capture().launch(stream) and np.array_equal(result.numpy(stream), values.T)


@pytest.mark.parametrize("dropped_by", ["this thread", "another thread"])
def test_dropping_anything_leaves_the_capture_whole(context, stream, dropped_by):
    fork, other, result = Stream.new(context), Stream.new(context), Buffer.new(stream, len(KINDS))
    used = [new(stream, MIB) for new in KINDS.values()]
    unused = [new(on, MIB) for new in KINDS.values() for on in (stream, other)]
    unused += [kernel_from(context, STEP, "step"), Graph.new(context), new_pool(context), other]
    unused[-3].launch(stream)
    kernel, joined = kernel_from(context, STEP, "step"), Event.new(context, 0)

    stream.begin_capture()
    follow(fork, stream)
    kernel.launch(fork, ONE, [1, 1, None])
    for index, buffer in enumerate(used):
        buffer.fill(fork, index)
        result.slice(index, 1).copy_from(fork, buffer.slice(5, 1))
    joined.record(fork)

    def drop():
        for each in (*used, *unused, kernel, fork):
            each.close()
        context.trim()
        with Stream.new(context) as own:
            assert Buffer.new(own, MIB).fill(own, 0xEE) and own.synchronize()

    with ThreadPoolExecutor() as pool:
        drop() if dropped_by == "this thread" else pool.submit(drop).result()
    stream.wait_event(joined)
    joined.close()
    graph = stream.end_capture()
    free_memory(context)
    assert graph.launch(stream) and read(result, stream) == bytes(range(len(KINDS)))


def test_closing_the_stream_ends_its_capture(context, stream):
    with Stream.new(context) as origin:
        origin.begin_capture()
        follow(stream, origin)
    assert not stream.is_capturing() and context.synchronize()


def test_what_cannot_be_captured_is_refused_and_the_capture_goes_on(context, stream):
    buffer, managed, pool = (
        Buffer.new(stream, 4),
        Buffer.new_managed(context, 4),
        new_pool(context),
    )
    inside, outside, elsewhere = (Event.new(context, 0) for _ in range(3))
    second, fork, legacy = Stream.new(context), Stream.new(context), Stream.new_wrapped(context, 0)
    outside.record(stream)
    stream.begin_capture()
    second.begin_capture()
    inside.record(stream)
    elsewhere.record(second)
    fork.wait_event(inside)
    for code, words, action, *arguments in [
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", stream.synchronize),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", fork.is_done),
        ("STREAM_CAPTURE_UNSUPPORTED", "whole context", context.synchronize),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", pool.alloc, stream, 1),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", buffer.write, stream, 0, b"x"),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", buffer.read, stream, 0, 1),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", managed.prefetch, stream, None),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", Call(stream, "synchronize").wait),
        ("STREAM_CAPTURE_UNSUPPORTED", "captured", Call(buffer, "read", stream, 0, 1).wait),
        ("STREAM_CAPTURE_UNSUPPORTED", "legacy", legacy.begin_capture),
        ("STREAM_CAPTURE_UNSUPPORTED", "legacy", legacy.wait_event, inside),
        ("CAPTURED_EVENT", "in a capture", inside.is_done),
        ("CAPTURED_EVENT", "in a capture", inside.synchronize),
        ("CAPTURED_EVENT", "in a capture", Call(inside, "synchronize").wait),
        ("STREAM_CAPTURE_ISOLATION", "outside", stream.wait_event, outside),
        ("STREAM_CAPTURE_MERGE", "different captures", stream.wait_event, elsewhere),
        ("STREAM_CAPTURE_UNMATCHED", "this stream", fork.end_capture),
        ("ILLEGAL_STATE", "already", stream.begin_capture),
    ]:
        with fails(code, words):
            action(*arguments)
    buffer.fill(stream, 4)
    assert second.end_capture().list_nodes() == []
    assert stream.end_capture().launch(stream) and read(buffer, stream) == b"\4" * 4
    with fails("ILLEGAL_STATE", "begin_capture()"):
        stream.end_capture()
    for action in (inside.synchronize, lambda: stream.wait_event(inside)):
        with fails("CAPTURED_EVENT", "record it again"):
            action()
    assert inside.record(stream) and inside.synchronize()


def test_the_streams_work_again_after_a_capture_that_failed(context, stream):
    fork, buffer = Stream.new(context), Buffer.new_pinned(context, 1)
    stream.begin_capture()
    follow(fork, stream)
    buffer.fill(fork, 1)
    with fails("STREAM_CAPTURE_UNJOINED", "record an event on it"):
        stream.end_capture()

    stream.begin_capture()
    with current(context):
        assert driver.cuCtxSynchronize() == CudaGst.Error.STREAM_CAPTURE_UNSUPPORTED
    with fails("STREAM_CAPTURE_INVALIDATED", "another library"):
        stream.end_capture()
    for each in (stream, fork):
        assert buffer.fill(each, 2) and read(buffer, each) == b"\2"


@contextlib.contextmanager
def captured_by_another_library(stream, mode=RELAXED):
    call("cuStreamBeginCapture_v2", handle := c_void_p(stream.get_handle()), mode)
    try:
        yield
    finally:
        # This fails if the capture was broken.
        call("cuStreamEndCapture", handle, byref(graph := c_void_p()))
        call("cuGraphDestroy", graph)


@destroys_a_held_stream
def test_another_librarys_capture_is_left_whole(context, stream):
    graph, event, other, third = Graph.new(context), Event.new(context, 0), Stream.new(context), Stream.new(context)
    buffer, legacy = Buffer.new(third, MIB), Stream.new_wrapped(context, 0)
    graph.add_event_record([], Event.new(context, 0))
    with held(other), current(context):
        event.record(other)
        pending = Call(event, "synchronize")
        with captured_by_another_library(stream, GLOBAL):
            event.record(stream)
            with fails("STREAM_CAPTURE_UNSUPPORTED", "cannot take a graph with an event node"):
                graph.launch(stream)
            with fails("STREAM_CAPTURE_UNSUPPORTED", "legacy"):
                legacy.wait_event(event)
            with fails("CAPTURED_EVENT"):
                Call(event, "synchronize").wait()
            with fails("STREAM_CAPTURE_UNMATCHED"):
                stream.end_capture()
            assert Call(buffer, "read", third, 0, MIB).wait() and pending.is_pending()
    assert pending.wait()


def test_no_wait_breaks_another_librarys_capture(context, stream):
    theirs, fork, ours = (Stream.new(context) for _ in range(3))
    earlier, in_ours, in_theirs, own = (Event.new(context, 0) for _ in range(4))
    earlier.record(stream)
    ours.begin_capture()
    in_ours.record(ours)
    with current(context), captured_by_another_library(stream), captured_by_another_library(theirs):
        in_theirs.record(theirs)
        with fails("STREAM_CAPTURE_ISOLATION", "outside that capture"):
            stream.wait_event(earlier)
        for waiter, event in [(stream, in_ours), (stream, in_theirs), (ours, in_theirs)]:
            with fails("STREAM_CAPTURE_MERGE", "different captures"):
                waiter.wait_event(event)
        for before, after in [(stream, fork), (fork, stream)]:
            own.record(before)
            assert after.wait_event(own) and fork.is_capturing()
    assert ours.end_capture()
    with fails("CAPTURED_EVENT", "record it again"):
        stream.wait_event(in_theirs)


def test_the_legacy_stream_leaves_another_librarys_capture_whole(context):
    blocking, legacy, event = Stream.new_full(context, 0, 0), Stream.new_wrapped(context, 0), Event.new(context, 0)
    event.record(legacy)
    with current(context), captured_by_another_library(blocking):
        for action in (lambda: event.record(legacy), lambda: legacy.wait_event(event)):
            with fails("STREAM_CAPTURE_IMPLICIT", "legacy default stream"):
                action()


def test_a_stream_that_another_library_brought_in_has_its_memory_kept(context, stream):
    fork, event, result = Stream.new(context), Event.new(context, 0), Buffer.new_pinned(context, MIB)
    source = Buffer.new_pinned(context, MIB)
    np.frombuffer(source.slice(0, MIB), "u1")[:] = 1
    stream.begin_capture()
    event.record(stream)
    with current(context):
        assert driver.cuStreamWaitEvent(c_void_p(fork.get_handle()), c_void_p(event.get_handle()), 0) == 0
    result.copy_from(fork, source)
    follow(stream, fork)
    graph = stream.end_capture()
    source.close()
    free_memory(context)
    np.frombuffer(Buffer.new_pinned(context, MIB), "u1")[:] = 0xEE
    assert graph.launch(stream) and read(result, stream) == b"\1" * MIB


def test_the_legacy_stream_says_why_it_is_refused_while_a_blocking_stream_is_captured(context, stream):
    legacy, graph = Stream.new_wrapped(context, 0), CudaGst.Graph.new(context)
    with Stream.new_full(context, 0, 0) as blocking:
        blocking.begin_capture()
        for action, *arguments in [
            (legacy.wait_handle, stream.get_handle()),
            (stream.wait_handle, 1),
            (legacy.synchronize,),
            (Buffer.new, legacy, 1),
            (graph.launch, legacy),
        ]:
            with fails("STREAM_CAPTURE_IMPLICIT", "legacy default stream", "NON_BLOCKING"):
                action(*arguments)
        assert blocking.end_capture().list_nodes() == []
    assert legacy.wait_handle(stream.get_handle())


def test_captures_beside_other_threads_waits_and_queries(context, stream):
    buffer, end = Buffer.new(stream, 4), time.monotonic() + 2

    def ask(question):
        while time.monotonic() < end:
            try:
                question()
            except GLib.Error as error:
                assert "being captured" in error.message and error.code == CudaGst.Error.STREAM_CAPTURE_UNSUPPORTED
            time.sleep(0.00002)

    with ThreadPoolExecutor() as threads:
        asking = [threads.submit(ask, it) for it in (stream.is_done, stream.synchronize, context.synchronize)]
        while time.monotonic() < end:
            stream.begin_capture()
            buffer.fill(stream, 1)
            assert len(stream.end_capture().list_nodes()) == 1
    assert not any(each.result() for each in asking)
