"""Processes that take turns on shared memory, and tell each other through a pipe, need no events."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import MIB, ON_STAND_IN, ONE, CudaGst, fails, held, held_for_a_moment, holding, read
from support.dlpack import ProducerWithTable
from support.exporter import exported
from support.kinds import POSIX_FD, map_whole, new_pool
from support.peer import gjs_peer
from support.waiting import Call, spin

Buffer, Physical, Stream, Tensor = CudaGst.Buffer, CudaGst.PhysicalMemory, CudaGst.Stream, CudaGst.Tensor
GEQ = CudaGst.streamWaitValue_flags.GEQ


def array_of(buffer):
    """Another library's array of four of the buffer's bytes."""
    return ProducerWithTable(buffer, [4], code=1, bits=8)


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
        Stream.new(context) as idle,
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
def test_a_call_on_an_import_waits_for_its_work(context, stream, put, kind):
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
        with buffer:
            array = array_of(buffer)
            for work in lambda: buffer.fill(stream, 1), lambda: put.launch(stream, ONE, [array, 1]):
                with held_for_a_moment(stream):
                    assert work() and stream.is_done()
            spin(lambda: array.lent == 0)


@pytest.mark.parametrize("is_made_first", [False, True])
def test_an_importer_sees_our_work_on_a_tensor_of_another_librarys_array(context, unshared, is_made_first):
    # On the array's own stream, nothing else sends a call down the slow path.
    (buffer, peer, share), stream = unshared, Stream.new_wrapped(context, 1)
    array, there = array_of(buffer), None if is_made_first else share()
    with Tensor.from_dlpack(stream, array) as tensor, tensor.get_buffer() as alias:
        stream.synchronize()
        graph = CudaGst.Graph.new(context)
        graph.add_fill([], alias, ord("3"))
        assert all(alias.fill(stream, ord("1")) and graph.launch(stream) for _ in range(12))
        there = share() if is_made_first else there
        for work, result in (lambda: graph.launch(stream), b"3333"), (lambda: alias.fill(stream, ord("2")), b"2222"):
            with held_for_a_moment(stream):
                assert work() and peer("read", there, 4) == result
        graph.close()
    graph = None
    spin(lambda: stream.synchronize() and array.lent == 0)


def test_an_importer_sees_our_launch_on_another_librarys_array(stream, put, unshared):
    buffer, peer, share = unshared
    array, there = array_of(buffer), share()
    with held_for_a_moment(stream):
        assert put.launch(stream, ONE, [array, ord("2")]) and stream.is_done()
        assert peer("read", there, 4) == (b"1111" if ON_STAND_IN else b"2111")
    spin(lambda: array.lent == 0)


def test_only_arrays_of_the_shared_addresses_wait(context, stream, put):
    pool = new_pool(context, handle_types=POSIX_FD)
    buffers = sorted((pool.alloc(stream, 4096) for _ in range(3)), key=Buffer.get_address)
    arrays = [array_of(buffers[0].slice(4092, 4)), array_of(buffers[2]), array_of(buffers[1].slice(4092, 4))]
    pool.export_buffer(stream, buffers[1])
    with held(stream):
        assert all(put.launch(stream, ONE, [array, 0]) for array in arrays[:2]) and not stream.is_done()
    with held_for_a_moment(stream):
        assert put.launch(stream, ONE, [arrays[2], 0]) and stream.is_done()
    spin(lambda: not any(array.lent for array in arrays))


def test_an_unordered_view_does_not_wait(stream, unshared):
    buffer, _, share = unshared
    share()
    with held(stream):
        assert buffer.view_unordered().fill(stream, 0) and not stream.is_done()


def test_an_importer_sees_the_work_behind_a_hold(context, stream, unshared):
    (buffer, peer, share), second, source = unshared, Stream.new(context), Buffer.new(stream, 4)
    with holding(stream, seconds=0.3):
        assert buffer.view_unordered().fill(stream, ord("2")) and buffer.slice(0, 1).fill(stream, ord("2"))
        assert peer("read", there := share(), 4) == b"2222"
    with holding(stream, seconds=0.3):
        assert buffer.fill(stream, ord("3")) and peer("read", there, 4) == b"3333"
    with holding(stream, seconds=0.3):
        assert source.fill(stream, ord("4")) and buffer.copy_from(second, source) and peer("read", there, 4) == b"4444"


def test_a_long_hold_fails_a_call_unless_another_process_can_end_it(context, other_context):
    """Each case takes over ten seconds, so they run side by side."""

    def shared(stream):
        buffer = Buffer.new_shareable(context, 4)
        assert buffer.fill(stream, 0) and buffer.export_ipc()
        return buffer

    def refused(stream, buffer, holder):
        ready.wait()
        with holding(holder, watchdog=40):
            if holder is not stream:
                event = CudaGst.Event.new(holder.get_context(), 0)
                assert event.record(holder) and stream.wait_event(event)
            with fails("TIMEOUT", f"{holder.get_handle():#x}", "wait-value", "view_unordered()"):
                buffer.fill(stream, 1)
        return read(buffer, stream)

    def ended_by_a_shared_word(stream, buffer, word, writer):
        ready.wait()
        stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(word, 0, 1, GEQ)])
        # The time at the first wait does not count against this one, which passes at once.
        stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(zero, 0, 0, GEQ)])
        threading.Timer(11, writer.batch_mem_op, [[CudaGst.MemOp.new_write_value32(word, 0, 1, 0)]]).start()
        assert buffer.fill(stream, 1) and stream.is_done()
        return read(buffer, stream)

    first, second, third, fourth, writer = (Stream.new(context) for _ in range(5))
    pinned, zero = Buffer.new_pinned(context, 4), Buffer.new_pinned(context, 4)
    on_host = np.from_dlpack(Tensor.new_from_buffer(pinned, CudaGst.DataType.UINT8, [4], None, 0))
    memoryview(pinned)[:] = memoryview(zero)[:] = bytes(4)
    cases = [
        (refused, first, shared(first), first),
        (refused, second, shared(second), Stream.new(other_context)),
        (refused, third, pinned, third),
        (ended_by_a_shared_word, fourth, shared(fourth), shared(fourth), writer),
    ]
    ready = threading.Barrier(len(cases))
    with ThreadPoolExecutor(len(cases)) as pool:
        results = [pool.submit(*case) for case in cases]
    assert [result.result() for result in results] == [bytes(4)] * 3 + [b"\1" * 4] and not on_host.any()


def test_a_long_hold_fails_an_export_and_a_graph_that_has_it(context):
    unshared, buffer = (Buffer.new_shareable(context, 4) for _ in range(2))
    flag = Buffer.new_pinned(context, 4)
    first, second = Stream.new(context), Stream.new(context)
    memoryview(flag)[:] = bytes(4)
    assert buffer.export_ipc() and second.begin_capture()
    assert second.batch_mem_op([CudaGst.MemOp.new_wait_value32(flag, 0, 1, GEQ)]) and buffer.fill(second, 1)
    graph = second.end_capture()
    with ThreadPoolExecutor(1) as pool, holding(first, watchdog=40):
        exporting = pool.submit(lambda: unshared.fill(first, 1) and unshared.export_ipc())
        try:
            with fails("TIMEOUT", f"{second.get_handle():#x}"):
                graph.launch(second)
        finally:
            memoryview(flag)[0] = 1
        with fails("TIMEOUT", f"{first.get_handle():#x}"):
            exporting.result()
        assert unshared.fill(first, 2) and not first.is_done()
    assert (read(unshared, first), read(buffer, second)) == (b"\2" * 4, b"\1" * 4)


def test_a_hold_on_an_unrelated_stream_changes_nothing(context, stream, unshared):
    (buffer, peer, share), source = unshared, Buffer.new(stream, 4)
    there, second, unrelated = share(), Stream.new(context), Stream.new(context)
    assert source.fill(stream, 0) and buffer.copy_from(second, source)
    with holding(unrelated), held_for_a_moment(stream):
        assert source.fill(stream, ord("2")) and buffer.copy_from(second, source) and second.is_done()
    assert peer("read", there, 4) == b"2222"


@pytest.mark.parametrize("hold", [held, holding])
def test_an_asynchronous_call_holds_up_no_later_one(stream, unshared, hold):
    (buffer, peer, share), unrelated = unshared, Buffer.new(stream, 4)
    there = share()
    with hold(stream):
        writing = Call(buffer, "write", stream, 0, b"2222")
        assert unrelated.fill(stream, 0) and writing.is_pending()
    assert writing.wait() and peer("read", there, 4) == b"2222"


def test_an_export_does_not_wait_for_a_later_hold(context, stream):
    with Buffer.new_shareable(context, 4) as buffer, gjs_peer() as peer:
        assert buffer.fill(stream, ord("1")) and stream.synchronize() and peer("is_done")
        with held_for_a_moment(stream):
            filled = CudaGst.Event.new(context, 0)
            assert buffer.fill(stream, ord("2")) and filled.record(stream)
            with holding(stream):
                assert (descriptor := buffer.export_ipc()) and filled.is_done()
        assert peer("read", peer("open_buffer", descriptor), 4) == b"2222"


def test_a_hold_that_a_stream_follows_only_later_fails_nothing(context, stream):
    stopped, third = Stream.new(context), Stream.new(context)
    buffer, source, unrelated = Buffer.new_shareable(context, 4), Buffer.new(stream, 4), Buffer.new(stopped, 4)
    with holding(stopped, watchdog=40):
        assert unrelated.fill(stopped, 0) and buffer.fill(stream, 1) and source.fill(stream, 2)
        assert unrelated.fill(stream, 0) and buffer.export_ipc() and buffer.copy_from(third, source)
        assert read(buffer, third) == b"\2" * 4 and not stream.is_done()


def test_memory_that_is_reused_is_no_longer_shared(context, stream, put):
    with Buffer.new_shareable(context, 4) as exported:
        exported.export_ipc()
    with Buffer.new_shareable(context, 4) as buffer:
        array = array_of(buffer)
        with held(stream):
            assert buffer.fill(stream, 0) and put.launch(stream, ONE, [array, 0]) and not stream.is_done()
        spin(lambda: array.lent == 0)
