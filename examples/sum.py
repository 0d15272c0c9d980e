"""sum.py ID_FILE: sums a tensor over the ranks that torchrun or mpirun starts. All can reach the new file."""

import os
import sys
import time
from pathlib import Path

import numpy
from cudagst import CudaGst


def setting(of_torchrun: str, of_mpirun: str) -> int:
    return int(os.environ.get(of_torchrun) or os.environ[f"OMPI_COMM_WORLD_{of_mpirun}"])


rank, size, id_file = setting("RANK", "RANK"), setting("WORLD_SIZE", "SIZE"), Path(sys.argv[1])
if rank == 0:
    id_file.with_suffix(".part").write_bytes(CudaGst.Communicator.create_id().get_data())
    id_file.with_suffix(".part").rename(id_file)
deadline = time.monotonic() + 300
while not id_file.exists() and time.monotonic() < deadline:
    time.sleep(0.01)

devices = CudaGst.Device.list()
context = devices[setting("LOCAL_RANK", "LOCAL_RANK") % len(devices)].get_context()
try:
    ranks = CudaGst.Communicator.new(context, id_file.read_bytes(), rank, size)
finally:
    if rank == 0:
        id_file.unlink()

stream = CudaGst.Stream.new(context)
values = CudaGst.Tensor.from_numpy(stream, numpy.full(4, rank + 1, numpy.float32))
ranks.all_reduce(stream, values, values, CudaGst.ReduceOp.SUM)
print(f"rank {rank} of {size} has {values.numpy(stream)}")
