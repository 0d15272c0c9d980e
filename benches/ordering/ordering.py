"""ordering.py KERNEL_FILE: for each line "WAY COUNT" that it reads, does that and prints its figure."""

import os
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gi

gi.require_version("CudaGst", "1.0")
from gi.repository import CudaGst, GLib

GIB = 1 << 30
BUSY = """extern "C" __global__ void busy(unsigned long long nanoseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < nanoseconds);
}"""
ONE = CudaGst.LaunchConfig.new([1], [1])

context, main_context = CudaGst.Context.get_default(), GLib.MainContext.default()
stream = CudaGst.Stream.new(context)
busy = CudaGst.Module.new_from_source(context, BUSY, None).get_kernel("busy")
x = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [256])
axpy = CudaGst.Module.new_from_file(context, sys.argv[1], None).get_kernel("axpy")
bound = axpy.bind(CudaGst.LaunchConfig.for_elements(256), [2, x, x, x, 256])
stream.begin_capture()
for _ in range(100):
    bound.run(stream)
graph = stream.end_capture()


def wait_on_main_loop() -> None:
    done: list[bool] = []
    stream.synchronize_async(None, lambda _, result: done.append(stream.synchronize_finish(result)))
    while not done:
        main_context.iteration(True)


def graph_nanoseconds(count: int) -> float:
    start = time.perf_counter_ns()
    for _ in range(count):
        graph.launch(stream)
    return time.perf_counter_ns() - start


def callback_nanoseconds(count: int) -> float:
    """Each callback starts the next step, as in a program that runs a main loop."""
    loop, steps = GLib.MainLoop(), iter(range(count))

    def step(_: object = None, result: Any = None) -> None:
        if result:
            stream.synchronize_finish(result)
        if next(steps, None) is None:
            loop.quit()
        else:
            bound.run(stream)
            stream.synchronize_async(None, step)

    start = time.perf_counter_ns()
    step()
    loop.run()
    return time.perf_counter_ns() - start


def percent_of_a_core(seconds: int) -> float:
    start, used = time.perf_counter(), time.process_time()
    for _ in range(seconds):
        busy.launch(stream, ONE, [10**9])
        wait_on_main_loop()
    return 100 * (time.process_time() - used) / (time.perf_counter() - start)


def threads_for_waits(count: int) -> float:
    # Long enough for earlier waits' threads to end.
    time.sleep(1)
    flag, before = CudaGst.Buffer.new_pinned(context, 4), len(os.listdir("/proc/self/task"))
    memoryview(flag)[:] = bytes(4)
    stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(flag, 0, 1, 0)])
    for _ in range(count):
        stream.synchronize_async(None, lambda _, result: stream.synchronize_finish(result))
    added = len(os.listdir("/proc/self/task")) - before
    memoryview(flag)[0] = 1
    wait_on_main_loop()
    return added


def worst_lateness(work: Callable[[Callable[[], None]], None]) -> float:
    """The milliseconds by which a timer of 16 ms was latest, until `work` called the function that it was given."""
    loop, period = GLib.MainLoop(), 0.016
    due, worst, timer = time.monotonic() + period, 0.0, 0

    def tick() -> None:
        nonlocal due, worst, timer
        now = time.monotonic()
        worst, due = max(worst, now - due), now + period
        timer = GLib.timeout_add(int(period * 1000), tick)

    def finish() -> None:
        # The loop goes on a little, so that the timer sees the last step too.
        GLib.timeout_add(50, loop.quit)

    timer = GLib.timeout_add(int(period * 1000), tick)
    GLib.idle_add(work, finish)
    loop.run()
    GLib.source_remove(timer)
    return worst * 1000


def lateness_at_work(jobs: int) -> float:
    buffer = CudaGst.Buffer.new(stream, GIB)

    def work(finished: Callable[[], None], left: int = jobs) -> None:
        def compiled(_: None, result: Any) -> None:
            kernel = CudaGst.Module.compile_finish(result).get_kernel("axpy")
            kernel.launch(stream, CudaGst.LaunchConfig.for_elements(GIB // 4), [2, buffer, buffer, buffer, GIB // 4])
            buffer.read_async(stream, 0, GIB, None, downloaded)
            busy.launch(stream, ONE, [10**8])

        def downloaded(_: Any, result: Any) -> None:
            assert buffer.read_finish(result).get_size() == GIB
            work(finished, left - 1) if left > 1 else finished()

        # The comment keeps the cache from answering.
        source = f"{Path(sys.argv[1]).read_text()}// {uuid.uuid4()}"
        CudaGst.Module.compile_async(context, source, None, None, compiled)

    return worst_lateness(work)


def lateness_at_rest(seconds: int) -> float:
    def work(finished: Callable[[], None]) -> None:
        GLib.timeout_add(seconds * 1000, finished)

    return worst_lateness(work)


WAYS = {
    "graph": graph_nanoseconds,
    "callback": callback_nanoseconds,
    "processor": percent_of_a_core,
    "threads": threads_for_waits,
    "timer": lateness_at_work,
    "timer-at-rest": lateness_at_rest,
}
for way, count in map(str.split, sys.stdin):
    figure = WAYS[way](int(count))
    stream.synchronize()
    print(figure, flush=True)
