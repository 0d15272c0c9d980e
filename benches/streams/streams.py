"""streams.py KERNEL_FILE CHUNK_BYTES BUSY_STREAMS CACHED_BLOCKS: does each "WAY COUNT" that it reads, for a figure."""

import contextlib
import os
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import gi

gi.require_version("CudaGst", "1.0")
from gi.repository import CudaGst, GLib

CHUNK, BUSY_STREAMS, CACHED_BLOCKS = int(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
# It takes about as long as a chunk's upload, so that overlap can halve the time.
CRUNCH = """extern "C" __global__ void crunch(const float *chunk, float *total, long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
    *total += *chunk;
}"""
ONE, FLOAT32 = CudaGst.LaunchConfig.new([1], [1]), CudaGst.DataType.FLOAT32

context = CudaGst.Context.get_default()
pair = first, second = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
axpy = CudaGst.Module.new_from_file(context, sys.argv[1], None).get_kernel("axpy")
crunch = CudaGst.Module.new_from_source(context, CRUNCH, None).get_kernel("crunch")
x, total = (CudaGst.Tensor.new(first, FLOAT32, [256]) for _ in range(2))
kept: list[Any] = []


def new_events() -> list[Any]:
    return [CudaGst.Event.new(context, CudaGst.event_flags.DISABLE_TIMING) for _ in range(2)]


def nanoseconds(step: Callable[[int], object], count: int) -> float:
    start = time.perf_counter_ns()
    for index in range(count):
        step(index)
    return time.perf_counter_ns() - start


def alternate(count: int) -> float:
    config = CudaGst.LaunchConfig.for_elements(256)
    return nanoseconds(lambda index: axpy.launch(pair[index % 2], config, [2.0, x, x, x, 256]), count)


def alternate_by_hand(count: int) -> float:
    config, view, events = CudaGst.LaunchConfig.for_elements(256), x.view_unordered(), new_events()

    def step(index: int) -> None:
        stream = pair[index % 2]
        stream.wait_event(events[1 - index % 2])
        axpy.launch(stream, config, [2.0, view, view, view, 256])
        events[index % 2].record(stream)

    return nanoseconds(step, count)


def pipeline(is_by_hand: bool, count: int) -> float:
    """One stream uploads into two buffers in turn, and the other computes on them."""
    source, chunks = CudaGst.Buffer.new_pinned(context, CHUNK), [CudaGst.Buffer.new(first, CHUNK) for _ in range(2)]
    chunks = [chunk.view_unordered() for chunk in chunks] if is_by_hand else chunks
    uploaded, used = new_events(), new_events()

    def step(index: int) -> None:
        turn = index % 2
        if is_by_hand:
            first.wait_event(used[turn])
        chunks[turn].copy_from(first, source)
        if is_by_hand:
            uploaded[turn].record(first)
            second.wait_event(uploaded[turn])
        crunch.launch(second, ONE, [chunks[turn], total, CHUNK // 32])
        if is_by_hand:
            used[turn].record(second)
        if index == count - 1:
            second.synchronize()

    return nanoseconds(step, count)


@contextlib.contextmanager
def held(stream: Any) -> Iterator[None]:
    word = memoryview(flag := CudaGst.Buffer.new_pinned(context, 4))
    word[:] = bytes(4)
    stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(flag, 0, 1, 0)])
    try:
        yield
    finally:
        word[0] = 1
        context.synchronize()


@cache
def many_streams() -> list[Any]:
    return [CudaGst.Stream.new(context) for _ in range(BUSY_STREAMS)]


@contextlib.contextmanager
def busy_streams() -> Iterator[list[Any]]:
    """Each has work that cannot run, on memory that has been dropped."""
    streams = many_streams()
    with held(second):
        for stream in streams:
            CudaGst.Buffer.new(second, 256).fill(stream, 0)
        yield streams


def new_tensors(count: int) -> float:
    return nanoseconds(lambda _: CudaGst.Tensor.new(first, FLOAT32, [256]), count)


def new_tensors_beside_busy_streams(count: int) -> float:
    with busy_streams():
        new_tensors(count)
        return new_tensors(count)


def threads_for_a_wait_on_each(_: int) -> float:
    done: list[bool] = []
    many_streams()
    # Long enough for earlier threads to end.
    time.sleep(1)
    before = len(os.listdir("/proc/self/task"))
    with busy_streams() as streams:
        for stream in streams:
            stream.synchronize_async(None, lambda stream, result: done.append(stream.synchronize_finish(result)))
        time.sleep(0.1)
        added = len(os.listdir("/proc/self/task")) - before
    while len(done) < len(streams):
        GLib.MainContext.default().iteration(True)
    return added


@cache
def fill_the_pinned_cache() -> None:
    blocks = [CudaGst.Buffer.new_pinned(context, 512) for _ in range(CACHED_BLOCKS)]
    blocks.clear()


def miss_the_pinned_cache(count: int) -> float:
    fill_the_pinned_cache()
    return nanoseconds(lambda _: kept.append(CudaGst.Buffer.new_pinned(context, 2048)), count)


def milliseconds_to_interrupt(wait: Callable[[], object]) -> float:
    sent: list[float] = []

    def press_ctrl_c() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(0.1, press_ctrl_c).start()
    try:
        wait()
    except KeyboardInterrupt:
        return 1000 * (time.perf_counter() - sent[0])
    sys.exit("the wait ended before it was interrupted")


def slowest_interruption(count: int) -> float:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    source = Path(sys.argv[1]).read_text()
    slow = "".join(f"__global__ void k{n}(double *x) {{ *x = tgamma(pow(*x, {n}.5)); }}" for n in range(100))
    # The first download imports NumPy, which Ctrl-C would break.
    x.numpy(first)
    with held(first):
        waits = [first.synchronize, context.synchronize, partial(x.numpy, first)]
        waits.append(partial(CudaGst.Module.new_from_source, context, source, None))
        times = [milliseconds_to_interrupt(wait) for wait in waits * count]
    # The comment keeps the cache from answering.
    return max(
        *times, milliseconds_to_interrupt(lambda: CudaGst.Program.compile(f"{slow}// {uuid.uuid4()}", "sm_90", None))
    )


WAYS: dict[str, Callable[[int], float]] = {
    "alternate": alternate,
    "alternate-by-hand": alternate_by_hand,
    "pipeline": partial(pipeline, False),
    "pipeline-by-hand": partial(pipeline, True),
    "new": new_tensors,
    "new-beside-busy": new_tensors_beside_busy_streams,
    "threads": threads_for_a_wait_on_each,
    "miss": miss_the_pinned_cache,
    "interrupt": slowest_interruption,
}
for way, count in map(str.split, sys.stdin):
    figure = WAYS[way](int(count))
    context.synchronize()
    print(figure, flush=True)
