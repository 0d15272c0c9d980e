"""Runs two ranks on one GPU. `main` is one that prints what each collective gave it."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest

from support import PROLOGUE, UNDER_SANITIZER, CudaGst, GLib, make

Communicator, Op = CudaGst.Communicator, CudaGst.ReduceOp
os.environ["NCCL_SOCKET_IFNAME"] = "lo"


def need_nccl():
    try:
        CudaGst.get_nccl_version()
    except GLib.Error as error:
        pytest.skip(error.message)


def need_two_ranks():
    need_nccl()
    if UNDER_SANITIZER:
        pytest.skip("ranks hang when their parent is under compute-sanitizer, which would not check them")


def join():
    """In a rank's process: its communicator, and a stream."""
    rank, path, context = int(sys.argv[1]), Path(sys.argv[2]), CudaGst.Context.get_default()
    if rank == 0:
        GLib.file_set_contents(str(path), Communicator.create_id().get_data())
    while not path.exists():
        time.sleep(0.01)
    return Communicator.new(context, path.read_bytes(), rank, 2), CudaGst.Stream.new(context)


def meet(name):
    """In a rank's process: waits for the other to call this too."""
    folder = Path(sys.argv[2]).parent
    (folder / f"{name}-{sys.argv[1]}").touch()
    while len(list(folder.glob(f"{name}-*"))) < 2:
        time.sleep(0.01)


def run_ranks(folder, *commands):
    """Each must succeed in silence. Returns what they printed."""
    need_two_ranks()
    # NCCL's log would mix with what the ranks print, unless it has a file.
    log_level = "INFO" if "NCCL_DEBUG_FILE" in os.environ else "NONE"
    processes = [
        # NCCL refuses two ranks on one GPU, unless it takes them for two machines.
        subprocess.Popen(
            [*command, str(rank), folder / "id"],
            env=os.environ | {"NCCL_HOSTID": f"host-{rank}", "NCCL_DEBUG": log_level},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank, command in enumerate(commands)
    ]
    try:
        results = [process.communicate(timeout=50) for process in processes]
    except subprocess.TimeoutExpired:
        results = None
    finally:
        for process in processes:
            process.kill()
    assert results, f"the ranks hung, having printed {[process.communicate(timeout=10) for process in processes]}"
    for process, (_, errors) in zip(processes, results, strict=True):
        assert (process.returncode, errors) == (0, ""), f"it exited with {process.returncode}:\n{errors}"
    return [output for output, _ in results]


def on_two_ranks(folder, script):
    prologue = PROLOGUE + "from support.ranks import *\nranks, stream = join()\nrank = ranks.get_rank()\n"
    command = [sys.executable, "-c", prologue + textwrap.dedent(script)]
    return run_ranks(folder, command, command)


def main():
    ranks, stream = join()
    rank = ranks.get_rank()
    own = CudaGst.Tensor.from_numpy(stream, np.int32([10 * rank + 1, 10 * rank + 2]))
    one, two, four = (CudaGst.Tensor.new(stream, own.get_dtype(), [length]) for length in (1, 2, 4))

    ranks.all_reduce(stream, own, two, Op.SUM)
    print(*two.numpy(stream))
    ranks.broadcast(stream, own if rank == 1 else None, two, 1)
    print(*two.numpy(stream))
    ranks.reduce(stream, own, two if rank == 0 else None, Op.PROD, 0)
    print(*two.numpy(stream))
    ranks.all_gather(stream, own, four)
    print(*four.numpy(stream))
    ranks.reduce_scatter(stream, own, one, Op.MAX)
    print(*one.numpy(stream))
    ranks.begin_group()
    ranks.send(stream, own, 1 - rank)
    ranks.receive(stream, two, 1 - rank)
    ranks.end_group()
    print(*two.numpy(stream))
    assert make("cuCtxGetCurrent") is None
