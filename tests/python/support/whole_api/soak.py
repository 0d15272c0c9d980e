"""A seeded random program on eight threads, which hand buffers round and close each other's objects.

No event orders one stream behind another, so the data is right only if the tracker is.

Seeds give different programs. One does not replay a run, which also depends on how the threads interleave.
"""

import argparse
import collections
import contextlib
import ctypes
import faulthandler
import itertools
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from support import HANDLE_KINDS, MIB, ON_STAND_IN, UNDER_SANITIZER, CudaGst, GLib, free_memory, live, open_descriptors
from support.exporter import Headless, open_vulkan
from support.kinds import KINDS
from support.waiting import our_threads, spin
from support.whole_api.soak_steps import SMALLEST, SOURCE, STEPS, assert_same

THREADS, STEPS_IN_A_ROUND, MOST_CELLS = 8, 150, 24
# A real driver's managed memory is kept out of stress tests.
NEW = [new for kind, new in KINDS.items() if ON_STAND_IN or kind != "managed"]
# Caches fill in the first rounds.
WARM_UP, LEAST_ROUNDS = 2, 5
# How far each may rise after those. The library keeps a few events for later.
SLACK = {"event": 4 * THREADS, "MiB on the GPU": 0 if ON_STAND_IN else 32, "MiB on the host": 64}
HANG_SECONDS = 90
M_MMAP_THRESHOLD = -3


@dataclass
class Cell:
    buffer: CudaGst.Buffer
    model: np.ndarray


class Captures:
    """Keeps captures apart from the calls that they would have refused, such as a wait for the whole context."""

    def __init__(self):
        self.count, self.changed = 0, threading.Condition()

    @contextlib.contextmanager
    def allowed(self):
        with self.changed:
            self.count += 1
        try:
            yield
        finally:
            with self.changed:
                self.count -= 1
                self.changed.notify_all()

    @contextlib.contextmanager
    def excluded(self):
        with self.changed:
            self.changed.wait_for(lambda: self.count == 0)
            yield


class Shared:
    def __init__(self):
        self.context = CudaGst.Context.get_default()
        arch = self.context.get_device().get_arch()
        self.program, self.relocatable = (CudaGst.Program.compile(SOURCE, arch, each) for each in ([], ["-rdc=true"]))
        self.cells, self.exposed, self.captures = collections.deque(), collections.deque(maxlen=16), Captures()
        self.ranks = optional(lambda: CudaGst.Communicator.new(self.context, CudaGst.Communicator.create_id(), 0, 1))
        self.has_vulkan = not UNDER_SANITIZER and optional(open_vulkan)
        if UNDER_SANITIZER:
            print("Skipped Vulkan: compute-sanitizer forgets memory that takes the address of a departing import")
        possible = {"reduce_on_one_rank": self.ranks, "pass_through_vulkans_memory": self.has_vulkan}
        self.parts = optional(lambda: self.context.split(2))
        probe = CudaGst.Tensor.new(CudaGst.Stream.new(self.context), CudaGst.DataType.UINT8, [16])
        possible |= {
            "load_a_linked_module": optional(lambda: CudaGst.Program.link([self.relocatable], None)),
            "move_to_a_green_stream": self.parts,
            "map_tiles": optional(lambda: bool(CudaGst.TensorMap.new(probe, [16]))),
        }
        self.steps = [step for step in STEPS if possible.get(step.__name__, True)]


def optional(start):
    try:
        return start()
    except GLib.Error as error:
        print(f"Skipped some steps: {error.message}")


class Worker:
    def __init__(self, shared, seed):
        self.shared, self.context, self.random = shared, shared.context, random.Random(seed)
        self.main_context, self.fence_values, self.counts = (
            GLib.MainContext(),
            itertools.count(1),
            collections.Counter(),
        )
        if shared.has_vulkan:
            self.theirs = memory, semaphore = Headless.Memory.new_buffer(SMALLEST, True), Headless.Semaphore.new(True)
            self.vulkan = memory.export_fd(), memory.get_size(), semaphore.export_fd()

    def noise(self, size):
        return np.frombuffer(self.random.randbytes(size), "u1").copy()

    def mark(self, stream=None):
        (event := CudaGst.Event.new(self.context, CudaGst.event_flags.DISABLE_TIMING)).record(stream or self.stream)
        return event

    def expose(self, thing):
        """Lets any thread close it, or be the last to drop it."""
        self.shared.exposed.append(thing)
        return thing

    def take_cell(self):
        with contextlib.suppress(IndexError):
            if len(self.shared.cells) > self.random.randrange(MOST_CELLS):
                return self.shared.cells.popleft()
        # A few are larger than a slab of staging space.
        size = 9 * MIB if self.random.random() < 0.01 else SMALLEST << self.random.randrange(10)
        cell = Cell(self.random.choice(NEW)(self.stream, size), self.noise(size))
        cell.buffer.write(self.stream, 0, cell.model)
        return cell

    def step(self):
        cell, step = self.take_cell(), self.random.choice(self.shared.steps)
        try:
            step(self, cell)
            self.counts[step.__name__] += 1
        except GLib.Error as error:
            if not error.matches(CudaGst.Error.quark(), CudaGst.Error.CLOSED):
                raise
            self.counts["closed by another thread"] += 1
        fate = self.random.random()
        if fate < 0.1:
            cell.buffer.close()
        elif fate > 0.2:
            self.shared.cells.append(cell)
        with contextlib.suppress(IndexError):
            if self.random.random() < 0.5:
                self.shared.exposed.pop().close()

    def run_round(self):
        self.main_context.push_thread_default()
        self.stream, self.module = (
            CudaGst.Stream.new(self.context),
            CudaGst.Module.new(self.context, self.shared.program),
        )
        for _ in range(STEPS_IN_A_ROUND):
            self.step()
        self.stream = self.module = None
        self.main_context.pop_thread_default()


def check_and_clear(shared, workers, rounds):
    """Gives what is in use once everything has been dropped."""
    with CudaGst.Stream.new(shared.context) as stream:
        while shared.cells:
            cell = shared.cells.pop()
            assert_same(cell.buffer.read(stream, 0, cell.model.size).get_data(), cell.model)
    cell = None
    shared.exposed.clear()
    # Cancelled calls go on in the background, and then have their main contexts let go of their objects.
    shared.context.synchronize()
    spin(lambda: not any(worker.main_context.iteration(False) for worker in workers) and not our_threads())
    free_memory(shared.context)
    used = {"MiB on the GPU": -free_memory(shared.context) // MIB, "descriptors": open_descriptors()}
    with open("/proc/self/status") as status:
        used["MiB on the host"] = next(int(line.split()[1]) >> 10 for line in status if "RssAnon" in line)
    if ON_STAND_IN:
        # The stand-in itself never frees a handle.
        used["MiB on the host"] -= 2 * rounds
        used |= {kind: live(kind) for kind in HANDLE_KINDS}
    return used


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="it runs at least five rounds")
    parser.add_argument("--seed", type=int, default=1)
    # Otherwise glibc raises this, and each thread's arena keeps the large blocks that it has freed.
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 64 << 10)
    options = parser.parse_args(arguments)
    os.environ["NCCL_SOCKET_IFNAME"] = "lo"
    faulthandler.enable()
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    shared = Shared()
    workers = [Worker(shared, f"{options.seed}-{index}") for index in range(THREADS)]
    end, first = time.monotonic() + options.seconds, None
    for number in itertools.takewhile(
        lambda number: number < LEAST_ROUNDS or time.monotonic() < end, itertools.count()
    ):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        with ThreadPoolExecutor(THREADS) as threads:
            list(threads.map(Worker.run_round, workers))
        used = check_and_clear(shared, workers, number + 1)
        first = used if number < WARM_UP else first
        growth = {name: count - first[name] for name, count in used.items()}
        report = f"Growth by round {number + 1}: {growth}"
        assert all(count <= SLACK.get(name, 0) for name, count in growth.items()), report
        if number > WARM_UP and (number + 1).bit_count() == 1:
            print(report, flush=True)
    counts = sum((worker.counts for worker in workers), collections.Counter())
    assert not (never := [step.__name__ for step in shared.steps if not counts[step.__name__]]), f"never done: {never}"
    print(report)
    print(f"{counts.total()} steps with the right data:", dict(counts.most_common()))


if __name__ == "__main__":
    main()
