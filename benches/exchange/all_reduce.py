"""For each line "LIBRARY COUNT" that it reads, prints the nanoseconds of that many all-reduces with a second rank."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

COUNT = 16 << 20


def join(rank: int, other: Connection) -> dict[str, Callable[[int], None]]:
    # NCCL refuses two ranks on one GPU, unless it takes them for two machines.
    os.environ.update(NCCL_HOSTID=f"host-{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_DEBUG="NONE")
    import cupy
    import numpy
    from cudagst import CudaGst
    from cupy.cuda import nccl

    if rank == 0:
        other.send(ids := (CudaGst.Communicator.create_id().get_data(), nccl.get_unique_id()))
    our_id, their_id = ids if rank == 0 else other.recv()
    context, array = CudaGst.Context.get_default(), cupy.zeros(COUNT, "f4")
    stream = CudaGst.Stream.new(context)
    tensor = CudaGst.Tensor.from_numpy(stream, numpy.zeros(COUNT, "f4"))
    ours, theirs = CudaGst.Communicator.new(context, our_id, rank, 2), nccl.NcclCommunicator(2, their_id, rank)

    def with_cudagst(count: int) -> None:
        for _ in range(count):
            ours.all_reduce(stream, tensor, tensor, CudaGst.ReduceOp.SUM)
        stream.synchronize()

    def with_cupy(count: int) -> None:
        for _ in range(count):
            theirs.allReduce(
                array.data.ptr, array.data.ptr, COUNT, nccl.NCCL_FLOAT32, nccl.NCCL_SUM, stream.get_handle()
            )
        stream.synchronize()

    return {"cudagst": with_cudagst, "cupy": with_cupy}


def follow(leader: Connection) -> None:
    ways = join(1, leader)
    for way, count in iter(leader.recv, None):
        ways[way](count)


def lead() -> None:
    follower, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=follow, args=(theirs,)).start()
    ways = join(0, follower)
    for way, count in map(str.split, sys.stdin):
        follower.send((way, int(count)))
        start = time.perf_counter_ns()
        ways[way](int(count))
        print(time.perf_counter_ns() - start, flush=True)
    follower.send(None)


if __name__ == "__main__":
    lead()
