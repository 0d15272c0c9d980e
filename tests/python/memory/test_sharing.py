"""Sharing memory and events with a second process, which is written in JavaScript."""

import hashlib
import os
import struct

import pytest
from support import MIB, SHARED_EVENT, CudaGst, fails, free_memory, held, holding, isolated, open_descriptors, read
from support.kinds import POSIX_FD, map_whole, new_pool
from support.peer import gjs_peer
from support.waiting import spin

Buffer, Event, Pool = CudaGst.Buffer, CudaGst.Event, CudaGst.MemoryPool


@pytest.fixture(params=["shareable", "pool"])
def sharing(request, context, stream):
    """A buffer with b"0123456789" in it, the peer, and a function that opens a view of the buffer there."""
    pool = new_pool(context, handle_types=POSIX_FD)
    fd = pool.export_fd()
    buffer = Buffer.new_shareable(context, 10) if request.param == "shareable" else pool.alloc(stream, 10)
    buffer.write(stream, 0, b"0123456789")
    stream.synchronize()

    def share(view):
        if request.param == "shareable":
            return peer("open_buffer", view.export_ipc())
        return peer("import_buffer", peer("open_pool", fd), pool.export_buffer(stream, view))

    with buffer, gjs_peer(fd) as peer:
        yield buffer, peer, share
    os.close(fd)


def test_a_slice_arrives_as_that_slice(stream, sharing):
    buffer, peer, share = sharing
    there = share(buffer.slice(2, 6).slice(1, 4))
    assert (peer("size", there), peer("read", there, 4)) == (4, b"3456")
    with fails("INVALID_VALUE", "4 bytes"):
        peer("write", there, b"toolong")
    assert peer("write", there, b"abcd") and peer("synchronize") and read(buffer, stream) == b"012abcd789"
    with fails("INVALID_VALUE", "read-only"):
        peer("write", share(buffer.view_read_only()), b"x")
    assert peer("size", share(buffer.slice(10, 0))) == 0


def test_closing_one_of_two_imports_leaves_the_other(sharing):
    buffer, peer, share = sharing
    first, second = share(buffer), share(buffer.slice(5, 5))
    peer("close", first)
    assert peer("synchronize") and peer("read", second, 5) == b"56789"
    peer("close", second)
    assert peer("synchronize") and peer("read", share(buffer), 2) == b"01"


def test_physical_memory_outlives_its_exporters_hold(context, stream):
    unit = context.get_granularity(0)
    with CudaGst.PhysicalMemory.new(context, unit, POSIX_FD) as memory:
        buffer = map_whole(memory)
        fd = memory.export_fd()
    with gjs_peer(fd) as peer:
        os.close(fd)
        there = peer("open_physical", fd, unit)
        assert peer("write", there, b"both") and peer("synchronize") and read(buffer.slice(0, 4), stream) == b"both"
        buffer.close()
        free_memory(context)
        assert peer("read", there, 4) == b"both"


def test_an_event_orders_two_processes(context, stream):
    with Buffer.new_shareable(context, 4) as buffer, Event.new(context, SHARED_EVENT) as event, gjs_peer() as peer:
        there, signal = peer("open_buffer", buffer.export_ipc()), peer("open_event", event.export_ipc())
        with held(stream):
            buffer.view_unordered().write(stream, 0, b"late")
            event.record(stream)
            peer("wait_event", signal)
            peer("write", peer("view_unordered", there), b"LA")
            assert not peer("is_done")
        stream.synchronize()
        assert peer("record", signal) and peer("read", there, 4) == b"LAte"
        assert stream.wait_event(event) and read(buffer, stream) == b"LAte"


def test_an_import_outlasts_the_exporters_hold(context, stream):
    with gjs_peer() as peer:
        there = peer("new_shareable", 4)
        assert peer("write", there, b"kept") and peer("synchronize")
        first = Buffer.new_from_ipc(context, descriptor := peer("export", there))
        peer("forget", there)
        assert peer("write", peer("new_shareable", 4), b"gone") and peer("synchronize")
        with first, Buffer.new_from_ipc(context, descriptor) as second:
            assert read(first, stream) == read(second, stream) == b"kept"
        context.synchronize()
        with fails("CLOSED", "the exporter has closed it"):
            Buffer.new_from_ipc(context, descriptor)


def test_an_import_outlasts_an_exporter_that_is_killed(context, stream):
    with gjs_peer() as peer:
        there = peer("new_shareable", 4)
        assert peer("write", there, b"kept") and peer("synchronize")
        buffer = Buffer.new_from_ipc(context, descriptor := peer("export", there))
        peer.kill()
    with buffer:
        assert Buffer.new_shareable(context, 4).fill(stream, 0) and read(buffer, stream) == b"kept"
    with fails("CLOSED", "has exited"):
        Buffer.new_from_ipc(context, descriptor)
    context.synchronize()


@pytest.mark.parametrize("kind", ["shareable", "pool"])
@pytest.mark.parametrize("ending", ["closes", "is killed"])
def test_memory_goes_with_its_last_importer(context, stream, kind, ending):
    pool = new_pool(context, handle_types=POSIX_FD)
    fd, before = pool.export_fd(), free_memory(context)

    def is_kept():
        if kind == "pool":
            return free_memory(context) and pool.get_attribute(CudaGst.memPool_attribute.USED_MEM_CURRENT) > 0
        return free_memory(context) <= before - 200 * MIB

    def new():
        return pool.alloc(stream, 256 * MIB) if kind == "pool" else Buffer.new_shareable(context, 256 * MIB)

    with gjs_peer(fd) as peer:
        opening = ("import_buffer", peer("open_pool", fd)) if kind == "pool" else ("open_buffer",)
        with new() as buffer:
            assert buffer.write(stream, 0, b"kept") and stream.synchronize()
            descriptor = pool.export_buffer(stream, buffer) if kind == "pool" else buffer.export_ipc()
            there = peer(*opening, descriptor)
        assert new().fill(stream, 0) and is_kept() and peer("read", there, 4) == b"kept"
        if ending == "closes":
            peer("close", there), peer("synchronize")
            with fails("CLOSED"):
                peer(*opening, descriptor)
        else:
            peer.kill()
    spin(lambda: not is_kept())
    os.close(fd)


def test_an_event_outlasts_the_exporters_hold(context):
    with gjs_peer() as peer:
        with Event.new(context, SHARED_EVENT) as event:
            signal = peer("open_event", descriptor := event.export_ipc())
        assert free_memory(context) and peer("record", signal) and peer("synchronize")
        peer("close", signal)
        with fails("CLOSED"):
            peer("open_event", descriptor)


def test_a_forked_child_keeps_no_reference(context):
    script = """
        import time, warnings
        warnings.simplefilter("ignore")
        buffer = CudaGst.Buffer.new_shareable(CudaGst.Context.get_default(), 4)
        print(buffer.export_ipc().get_data().hex(), flush=True)
        if os.fork() == 0:
            os.close(1), os.close(2), time.sleep(3)
        os._exit(0)
    """
    with fails("CLOSED", "has exited"):
        Buffer.new_from_ipc(context, bytes.fromhex(isolated(script)))


def test_a_descriptor_of_version_1_is_opened(context, stream):
    with Buffer.new_shareable(context, 4) as buffer, gjs_peer() as peer:
        assert buffer.write(stream, 0, b"old!") and stream.synchronize()
        # Its exporter holds no locks, as if it were another process altogether.
        old = forged(forged(buffer.export_ipc().get_data(), 8, b"\1"), 32, bytes(8))
        assert peer("read", peer("open_buffer", old), 4) == b"old!"


def test_queued_work_sees_a_dropped_import(context, stream):
    result = Buffer.new(stream, 4)
    with gjs_peer() as peer:
        there = peer("new_shareable", 4)
        assert peer("write", there, b"kept") and peer("synchronize")
        buffer = Buffer.new_from_ipc_full(context, peer("export", there), 0)
        with holding(stream):
            result.copy_from(stream, buffer.view_unordered())
            buffer.close()
            context.trim()
        assert context.synchronize() and read(result, stream) == b"kept"


def test_a_descriptor_of_what_was_closed(context, stream):
    pool = new_pool(context, handle_types=POSIX_FD)
    with Buffer.new_shareable(context, 4) as buffer, pool.alloc(stream, 4) as pooled:
        descriptor, of_pool, fd = buffer.export_ipc(), pool.export_buffer(stream, pooled), pool.export_fd()
    with Buffer.new_shareable(context, 4), pool.alloc(stream, 4), gjs_peer(fd) as peer:
        for attempt, *arguments in [
            (Buffer.new_from_ipc, context, descriptor),
            (peer, "open_buffer", descriptor),
            (peer, "import_buffer", peer("open_pool", fd), of_pool),
        ]:
            with fails("CLOSED", "has closed it"):
                attempt(*arguments)
    os.close(fd)


def test_an_export_lasts_as_long_as_any_view(context, stream):
    before, buffer = free_memory(context), Buffer.new_shareable(context, 256 * MIB)
    buffer.write(stream, 4, b"kept")
    descriptor, view = buffer.slice(4, 4).export_ipc(), buffer.slice(0, 1)
    buffer.close()
    assert read(Buffer.new_from_ipc(context, descriptor), stream) == b"kept"
    del view
    assert free_memory(context) >= before - 64 * MIB


def forged(descriptor, offset, field):
    """A descriptor with one field changed, and the checksum that docs/sharing.md gives for that."""
    body = bytearray(descriptor[:-8])
    body[offset : offset + len(field)] = field
    return bytes(body) + hashlib.sha256(struct.pack("<Q", len(body)) + body).digest()[:8]


def test_damaged_and_foreign_descriptors(context, stream):
    with Buffer.new_shareable(context, 8) as buffer, Event.new(context, SHARED_EVENT) as event, gjs_peer() as peer:
        good = buffer.export_ipc().get_data()
        for code, words, descriptor in [
            ("INVALID_VALUE", "not a CudaGst descriptor", b""),
            ("INVALID_VALUE", "not a CudaGst descriptor", bytes(64)),
            ("INVALID_VALUE", "damaged", good[:-1]),
            ("INVALID_VALUE", "damaged", good[:50] + bytes([good[50] ^ 1]) + good[51:]),
            ("INVALID_VALUE", "Event.new_from_ipc()", event.export_ipc()),
            ("NOT_SUPPORTED", "version 3", forged(good, 8, b"\3")),
            ("INVALID_DEVICE", "foreign", forged(good, 16, b"another machine!")),
        ]:
            with fails(code, words):
                Buffer.new_from_ipc(context, descriptor)
            with fails(code, words):
                peer("open_buffer", descriptor)
        with fails("INVALID_VALUE", "damaged"):
            peer("open_buffer", forged(good, 56, struct.pack("<Q", 1 << 40)))
        with fails("INVALID_VALUE", "Buffer.new_from_ipc()"):
            Event.new_from_ipc(context, good)
        assert peer("size", peer("open_buffer", good)) == 8


def test_what_cannot_be_exported(context, stream):
    private, pool = new_pool(context), new_pool(context, handle_types=POSIX_FD)
    for words, action, *arguments in [
        ("new_shareable()", Buffer.new(stream, 1).export_ipc),
        ("INTERPROCESS", Event.new(context, 0).export_ipc),
        ("POSIX_FILE_DESCRIPTOR", private.export_fd),
        ("POSIX_FILE_DESCRIPTOR", private.export_buffer, stream, private.alloc(stream, 1)),
        ("not from this pool", pool.export_buffer, stream, private.alloc(stream, 1)),
    ]:
        with fails("INVALID_VALUE", words):
            action(*arguments)


def test_files_that_are_no_exports(context):
    with open(os.devnull) as file:
        for fd, words in ((-1, "not an open"), (999_999, "not an open"), (file.fileno(), "export_fd()")):
            for action, *arguments in [(Pool.new_from_fd,), (CudaGst.PhysicalMemory.new_from_fd, 2 * MIB)]:
                with fails("INVALID_VALUE", words):
                    action(context, fd, *arguments)


def test_a_buffer_of_another_pool(context, stream):
    pools = [new_pool(context, handle_types=POSIX_FD) for _ in range(2)]
    fd = pools[0].export_fd()
    with pools[1].alloc(stream, 4) as buffer, gjs_peer(fd) as peer:
        descriptor = pools[1].export_buffer(stream, buffer)
        with fails("INVALID_VALUE", "another pool"):
            pools[0].import_buffer(descriptor)
        with fails("INVALID_VALUE", "another pool"):
            peer("import_buffer", peer("open_pool", fd), descriptor)
    os.close(fd)


def test_a_process_imports_its_own_exports(context, stream):
    def round():
        with new_pool(context, handle_types=POSIX_FD) as pool, pool.alloc(stream, 4) as buffer:
            buffer.write(stream, 0, b"mine")
            descriptor, fd = pool.export_buffer(stream, buffer), pool.export_fd()
            with Pool.new_from_fd(context, fd) as imported:
                assert not os.get_inheritable(fd) and imported.is_imported() and not pool.is_imported()
                for each in (pool, imported):
                    assert read(each.import_buffer(descriptor), stream) == b"mine"
                with fails("NOT_PERMITTED", "imported"):
                    imported.alloc(stream, 1)
            os.close(fd)
        with Event.new(context, SHARED_EVENT) as event:
            twin = Event.new_from_ipc(context, event.export_ipc())
            with held(stream):
                event.record(stream)
                assert not twin.is_done()
        free_memory(context)
        return open_descriptors()

    # The driver opens files of its own the first time.
    assert round() == [round() for _ in range(10)][-1]
