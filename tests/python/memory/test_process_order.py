"""Processes that take turns on shared memory, and tell each other through a pipe, need no events."""

import contextlib

import pytest
from support import MIB, CudaGst, held, held_for_a_moment, holding, read
from support.exporter import exported
from support.kinds import POSIX_FD, map_whole, new_pool
from support.peer import gjs_peer
from support.waiting import spin

Buffer, Physical = CudaGst.Buffer, CudaGst.PhysicalMemory


@pytest.fixture(params=["shareable", "pool", "physical"])
def unshared(request, context, stream):
    """Four bytes that are b"1111", the peer, and a function that opens them there."""
    pool, memory = new_pool(context, handle_types=POSIX_FD), Physical.new(context, 2 * MIB, POSIX_FD)
    new, share = {
        "shareable": (lambda: Buffer.new_shareable(context, 4), lambda: peer("open_buffer", buffer.export_ipc())),
        "pool": (
            lambda: pool.alloc(stream, 4),
            lambda: peer("import_buffer", peer("open_pool", pool_fd), pool.export_buffer(idle, buffer)),
        ),
        "physical": (lambda: map_whole(memory).slice(0, 4), lambda: peer("open_physical", memory_fd, 2 * MIB)),
    }[request.param]
    with (
        exported(pool) as pool_fd,
        exported(memory) as memory_fd,
        new() as buffer,
        CudaGst.Stream.new(context) as idle,
        gjs_peer(pool_fd, memory_fd) as peer,
    ):
        assert buffer.fill(stream, ord("1")) and stream.synchronize() and peer("is_done")
        yield buffer, peer, share


def test_an_importer_sees_the_work_before_the_export(stream, unshared):
    buffer, peer, share = unshared
    with held_for_a_moment(stream):
        buffer.fill(stream, ord("2"))
        assert peer("read", share(), 4) == b"2222"


def test_an_importer_overwrites_nothing_that_is_still_to_be_read(stream, unshared):
    (buffer, peer, share), copy = unshared, Buffer.new(stream, 4)
    with held_for_a_moment(stream):
        copy.copy_from(stream, buffer)
        assert peer("write", there := share(), b"2222") and peer("synchronize")
    assert read(copy, stream) == b"1111"
    with held_for_a_moment(stream):
        copy.copy_from(stream, buffer)
        assert peer("write", there, b"3333") and peer("synchronize")
    assert read(copy, stream) == b"2222"


def test_an_importer_sees_later_calls_and_graphs(stream, unshared):
    buffer, peer, share = unshared
    stream.begin_capture()
    buffer.fill(stream, ord("3"))
    graph = stream.end_capture()
    assert graph.launch(stream) and graph.launch(stream) and stream.synchronize()
    there = share()
    for work, result in 2 * [(lambda: buffer.fill(stream, ord("2")), b"2222"), (lambda: graph.launch(stream), b"3333")]:
        with held_for_a_moment(stream):
            assert work() and peer("read", there, 4) == result


@pytest.mark.parametrize("kind", ["shareable", "pool", "physical"])
def test_a_call_on_an_import_waits_for_its_work(context, stream, kind):
    with contextlib.ExitStack() as stack:
        if kind == "shareable":
            peer = stack.enter_context(gjs_peer())
            buffer = Buffer.new_from_ipc(context, peer("export", peer("new_shareable", 4)))
        elif kind == "pool":
            pool = new_pool(context, handle_types=POSIX_FD)
            fd = stack.enter_context(exported(pool))
            descriptor = pool.export_buffer(stream, stack.enter_context(pool.alloc(stream, 4)))
            buffer = CudaGst.MemoryPool.new_from_fd(context, fd).import_buffer(descriptor)
        else:
            fd = stack.enter_context(exported(Physical.new(context, 2 * MIB, POSIX_FD)))
            buffer = map_whole(Physical.new_from_fd(context, fd, 2 * MIB))
        with buffer, held_for_a_moment(stream):
            assert buffer.fill(stream, 1) and stream.is_done()


def test_an_unordered_view_does_not_wait(stream, unshared):
    buffer, _, share = unshared
    share()
    with held(stream):
        assert buffer.view_unordered().fill(stream, 0) and not stream.is_done()


def test_no_call_waits_for_a_hold_that_its_thread_is_to_end(context, stream, unshared):
    (buffer, peer, share), second = unshared, CudaGst.Stream.new(context)
    there = share()
    with holding(stream):
        assert buffer.fill(stream, ord("2")) and buffer.fill(second, ord("3")) and not second.is_done()
    assert context.synchronize() and peer("read", there, 4) == b"3333"
    with held_for_a_moment(stream):
        assert buffer.fill(stream, ord("4")) and peer("read", there, 4) == b"4444"


def test_a_hold_on_an_unrelated_stream_changes_nothing(context, stream, unshared):
    (buffer, peer, share), source = unshared, Buffer.new(stream, 4)
    there, second, unrelated = share(), CudaGst.Stream.new(context), CudaGst.Stream.new(context)
    assert source.fill(stream, 0) and buffer.copy_from(second, source)
    with holding(unrelated), held_for_a_moment(stream):
        assert source.fill(stream, ord("2")) and buffer.copy_from(second, source) and second.is_done()
    assert peer("read", there, 4) == b"2222"


def test_no_call_waits_for_a_hold_in_another_context(context, stream, other_context):
    theirs, event = CudaGst.Stream.new(other_context), CudaGst.Event.new(other_context, 0)
    with Buffer.new_shareable(context, 4) as buffer:
        buffer.export_ipc()
        with holding(theirs):
            assert event.record(theirs) and stream.wait_event(event)
            assert buffer.fill(stream, 0) and not stream.is_done()
        stream.synchronize()


def test_an_asynchronous_call_waits_only_in_the_background(stream, unshared):
    (buffer, peer, share), results = unshared, []
    there = share()
    with held(stream):
        buffer.write_async(stream, 0, b"2222", None, lambda _, result: results.append(buffer.write_finish(result)))
    spin(lambda: results)
    assert results == [True] and peer("read", there, 4) == b"2222"


def test_an_export_waits_for_the_work_ahead_of_a_hold(context, stream):
    with Buffer.new_shareable(context, 4) as buffer, gjs_peer() as peer:
        assert buffer.fill(stream, ord("1")) and stream.synchronize() and peer("is_done")
        with held_for_a_moment(stream):
            filled = CudaGst.Event.new(context, 0)
            assert buffer.fill(stream, ord("2")) and filled.record(stream)
            with holding(stream):
                assert (descriptor := buffer.export_ipc()) and filled.is_done()
        assert peer("read", peer("open_buffer", descriptor), 4) == b"2222"


def test_an_export_does_not_wait_for_a_hold_that_the_importer_may_end(context, stream):
    with Buffer.new_shareable(context, 4) as buffer, holding(stream):
        assert buffer.fill(stream, 0) and buffer.export_ipc() and not stream.is_done()


def test_memory_that_is_reused_is_no_longer_shared(context, stream):
    with Buffer.new_shareable(context, 4) as exported:
        exported.export_ipc()
    with Buffer.new_shareable(context, 4) as buffer, held(stream):
        assert buffer.fill(stream, 0) and not stream.is_done()
