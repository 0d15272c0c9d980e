"""Passes frames from one process to another through a ring on the GPU, ordered by stream memory operations alone.

Each process queues all its work at once, and neither host waits for the other until the end.
"""

import multiprocessing
from multiprocessing.connection import Connection

import numpy
from cudagst import CudaGst

FRAMES, SLOTS, FRAME_SIZE = 100, 4, 64 << 10
# The ring starts with two counts of frames.
PRODUCED, CONSUMED, FIRST_SLOT = 0, 4, 256


def slot(ring: CudaGst.Buffer, frame: int) -> CudaGst.Buffer:
    # The counts order the two processes, so no call needs to wait for its work.
    return ring.slice(FIRST_SLOT + frame % SLOTS * FRAME_SIZE, FRAME_SIZE).view_unordered()


def wait_for(stream: CudaGst.Stream, ring: CudaGst.Buffer, counter: int, count: int) -> None:
    stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(ring, counter, count, CudaGst.streamWaitValue_flags.GEQ)])


def announce(stream: CudaGst.Stream, ring: CudaGst.Buffer, counter: int, count: int) -> None:
    stream.batch_mem_op([CudaGst.MemOp.new_write_value32(ring, counter, count, 0)])


def consume(descriptor: bytes, verdict: Connection) -> None:
    context = CudaGst.Context.get_default()
    stream = CudaGst.Stream.new(context)
    film = CudaGst.Buffer.new(stream, FRAMES * FRAME_SIZE)
    with CudaGst.Buffer.new_from_ipc(context, descriptor) as ring:
        for frame in range(FRAMES):
            wait_for(stream, ring, PRODUCED, frame + 1)
            film.slice(frame * FRAME_SIZE, FRAME_SIZE).copy_from(stream, slot(ring, frame))
            announce(stream, ring, CONSUMED, frame + 1)
    frames = numpy.empty((FRAMES, FRAME_SIZE // 4), numpy.uint32)
    film.read_into(stream, 0, frames)
    intact = (frames == numpy.arange(FRAMES)[:, None]).all(axis=1).sum()
    verdict.send(int(intact))


def produce() -> None:
    context = CudaGst.Context.get_default()
    stream = CudaGst.Stream.new(context)
    with CudaGst.Buffer.new_shareable(context, FIRST_SLOT + SLOTS * FRAME_SIZE) as ring:
        ring.fill(stream, 0)
        verdict, theirs = multiprocessing.Pipe(duplex=False)
        # CUDA does not survive a fork.
        spawning = multiprocessing.get_context("spawn")
        spawning.Process(target=consume, args=(ring.export_ipc().get_data(), theirs)).start()
        theirs.close()
        for frame in range(FRAMES):
            wait_for(stream, ring, CONSUMED, max(0, frame + 1 - SLOTS))
            slot(ring, frame).fill32(stream, frame)
            announce(stream, ring, PRODUCED, frame + 1)
        # If the consumer dies, the stream never finishes, but the pipe closes.
        while not (stream.is_done() or verdict.poll(0.01)):
            pass
        print(f"{verdict.recv()} of {FRAMES} frames arrived intact")


if __name__ == "__main__":
    produce()
