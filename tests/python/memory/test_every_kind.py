"""What holds for a buffer wherever its memory came from."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    fails,
    filled,
    fills_a_stream,
    free_memory,
    held,
    isolated,
    kernel_from,
    needs_gpu,
    on_stand_in,
    read,
)
from support.dropping import let_go
from support.kinds import KINDS, each_kind

Buffer, Stream = CudaGst.Buffer, CudaGst.Stream
SIZE = MIB // 4
ADD = 'extern "C" __global__ void add(unsigned char *bytes) { if (bytes) bytes[threadIdx.x] += threadIdx.x; }'


@each_kind()
@pytest.mark.parametrize("size", [0, 1, 3 * MIB + 5])
def test_round_trip(stream, new, size):
    buffer, data = new(stream, size), np.random.default_rng(size).bytes(size)
    buffer.fill(stream, 1)
    assert buffer.get_size() == size and read(buffer, stream) == b"\1" * size
    buffer.write(stream, 0, data)
    assert read(buffer, stream) == data
    with fails("INVALID_VALUE", f"{size} bytes"):
        buffer.write(stream, size, b"x")


@each_kind()
def test_a_copy_from_any_other_kind_does_not_wait(stream, new):
    sources = [filled(stream, index, SIZE, other) for index, other in enumerate(KINDS.values())]
    result = new(stream, SIZE * len(sources))
    with held(stream):
        for index, source in enumerate(sources):
            result.slice(index * SIZE, SIZE).copy_from(stream, source)
    assert read(result, stream) == np.repeat(np.arange(len(sources), dtype="u1"), SIZE).tobytes()


@needs_gpu
@each_kind()
def test_a_kernel_uses_it(context, stream, new):
    buffer = filled(stream, 10, SIZE, new)
    kernel_from(context, ADD, "add").launch(stream, CudaGst.LaunchConfig.new([1], [3]), [buffer.slice(1, 3)])
    assert list(read(buffer.slice(0, 5), stream)) == [10, 10, 11, 12, 10]


@each_kind(but=["managed"])
def test_a_size_above_4_gib(context, stream, new):
    if free_memory(context) < 5 << 30:
        pytest.skip("the GPU has less than 5 GiB free")
    with new(stream, (4 << 30) + 8) as buffer:
        buffer.write(stream, 4, b"low!")
        buffer.write(stream, (4 << 30) + 4, b"high")
        assert [buffer.read(stream, offset, 4).get_data() for offset in (4, (4 << 30) + 4)] == [b"low!", b"high"]
    free_memory(context)


@each_kind()
@pytest.mark.parametrize("made_on", ["the same stream", "another stream"])
@pytest.mark.parametrize("dropped_by", ["close", "collection", "another thread"])
def test_queued_work_sees_a_dropped_buffer(context, stream, new, made_on, dropped_by):
    other = Stream.new(context)
    free_memory(context)
    sources, result = (
        [filled(stream if made_on == "the same stream" else other, 1, SIZE, new)],
        Buffer.new(stream, SIZE),
    )
    context.synchronize()
    with held(stream):
        result.copy_from(stream, sources[0])
        let_go(sources, dropped_by)
        context.trim()
        overwritten = [filled(other, 0xEE, SIZE, new) for _ in range(3)]
        other.synchronize()
    assert read(result, stream) == b"\1" * SIZE and read(overwritten[0], other) == b"\xee" * SIZE


@fills_a_stream
def test_no_drop_waits_behind_a_launch_on_a_full_stream(context, stream):
    other, launched = Stream.new(context), []
    bound = kernel_from(context, ADD, "add").bind(ONE, [None])
    buffers = [filled(on, 1, SIZE, new) for new in KINDS.values() for on in (stream, other)]
    flooder = threading.Thread(target=lambda: launched.extend(bound.run(stream) for _ in range(3000)))
    with held(stream):
        flooder.start()
        seen = None
        while seen != len(launched):
            seen = len(launched)
            time.sleep(0.2)
        assert flooder.is_alive()
        buffers.clear()
        bound.run(other)
        other.synchronize()
    flooder.join()
    assert len(launched) == 3000


@each_kind(but=["pinned", "registered", "managed"])
def test_out_of_memory_first_takes_back_what_was_dropped(context, stream, new):
    size = free_memory(context) * 6 // 10
    for first, second in [(new, Buffer.new), (Buffer.new, new), (new, new)]:
        with first(stream, size) as buffer:
            buffer.slice(0, 1).fill(stream, 0)
        with second(stream, size):
            pass
    with new(stream, size), fails("OUT_OF_MEMORY", "bytes were asked for", "free"):
        new(stream, size)
    assert read(filled(stream, 2, SIZE, new), stream) == b"\2" * SIZE
    free_memory(context)


def test_out_of_memory_waits_for_work_that_holds_dropped_memory(context, stream):
    size, other, holding = free_memory(context) * 6 // 10, Stream.new(context), threading.Event()

    def hold():
        with held(other):
            with Buffer.new_shareable(context, size) as buffer:
                buffer.slice(0, 1).fill(other, 0)
            holding.set()
            time.sleep(0.3)

    with ThreadPoolExecutor() as pool:
        holder = pool.submit(hold)
        assert holding.wait(30)
        assert Buffer.new(stream, size).get_size() == size
        holder.result()
    free_memory(context)


def test_out_of_memory_gives_up_on_work_that_is_held(context, stream):
    size, other = free_memory(context) * 6 // 10, Stream.new(context)
    with held(other, watchdog=15):
        with Buffer.new_shareable(context, size) as buffer:
            buffer.slice(0, 1).fill(other, 0)
        with fails("OUT_OF_MEMORY", f"{size} bytes were asked for", "wait for the work"):
            Buffer.new(stream, size)
    free_memory(context)


def test_out_of_memory_takes_back_what_another_devices_stream_held():
    script = """
        context, peer = (CudaGst.Device.new(ordinal).get_context() for ordinal in (0, 1))
        near, far, size = CudaGst.Stream.new(context), CudaGst.Stream.new(peer), context.get_free_memory() * 6 // 10
        peer.enable_peer_access(context)
        with held(far), CudaGst.Buffer.new(near, size) as buffer:
            buffer.slice(0, 1).fill(far, 0)
        print(CudaGst.Buffer.new(near, size).get_size() == size)
    """
    assert on_stand_in(script) == "True\n"


@pytest.mark.parametrize("kind", KINDS)
def test_no_handle_is_left(kind):
    script = f"""
        from support.kinds import KINDS
        context = CudaGst.Context.get_default()
        def counts():
            # Twice, since the wrapped kind's owner is closed only by the first.
            free_memory(context), free_memory(context)
            return [*map(live, HANDLE_KINDS), open_descriptors()]
        before = counts()
        for _ in range(3):
            with CudaGst.Stream.new(context) as first, CudaGst.Stream.new(context) as second, held(second):
                KINDS[{kind!r}](first, MIB).fill(second, 0)
        changes = zip([*HANDLE_KINDS, "fd"], before, counts())
        print({{kind: after - start for kind, start, after in changes if after != start}})
    """
    # The three blocks of host memory are the test's own flags.
    assert on_stand_in(script) == "{'host': 3}\n"


def test_exit_and_fork_with_every_kind_alive_are_silent():
    script = """
        import warnings
        from support.kinds import KINDS
        warnings.simplefilter("ignore", DeprecationWarning)
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        buffers = {kind: new(stream, 4 * MIB) for kind, new in KINDS.items()}
        view, descriptor = memoryview(buffers["pinned"]), buffers["shareable"].export_ipc()
        for buffer in buffers.values():
            buffer.write(stream, 0, b"k" * (4 * MIB))
        if os.fork() == 0:
            for buffer in buffers.values():
                with fails("FORKED"):
                    buffer.fill(stream, 0)
                buffer.close()
            os._exit(0)
        print(os.wait()[1], {buffer.read(stream, 0, 2).get_data() for buffer in buffers.values()})
        for buffer in buffers.values():
            buffer.fill(stream, 0)
    """
    assert isolated(script) == "0 {b'kk'}\n"


def test_a_gpu_that_lacks_a_kind_says_so():
    script = """
        from support.kinds import KINDS
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        lacking = {"pooled": "pools", "registered": "registering", "managed": "managed", "growable": "virtual"}
        for kind, word in lacking.items():
            with fails("NOT_SUPPORTED", word):
                KINDS[kind](stream, 1)
        for kind in ("plain", "pinned", "shareable"):
            buffer = KINDS[kind](stream, 2)
            buffer.write(stream, 0, b"ok")
            print(read(buffer, stream))
    """
    assert on_stand_in(script, STAND_IN_MEMORY_KINDS=0, STAND_IN_POOLS=0) == "b'ok'\n" * 3
