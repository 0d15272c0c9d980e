"""memory.py LIBRARY: for each line "WAY SIZE COUNT" that it reads, prints the nanoseconds of that many operations."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy

Ways = dict[str, Callable[[], object]]


def cudagst(array: Any) -> Ways:
    import gi

    gi.require_version("CudaGst", "1.0")
    from gi.repository import CudaGst, GObject

    context = CudaGst.Context.get_default()
    stream, size, new = CudaGst.Stream.new(context), array.size, CudaGst.Buffer.new
    tensor = CudaGst.Tensor.from_numpy(stream, array)
    pinned = functools.cache(lambda: numpy.frombuffer(CudaGst.Buffer.new_pinned(context, size), "u1"))
    return {
        "upload": lambda: (tensor.write(stream, array), stream.synchronize()),
        "into": lambda: tensor.read_into(stream, array),
        "new": lambda: tensor.numpy(stream),
        "pinned-up": lambda: (tensor.write(stream, pinned()), stream.synchronize()),
        "pinned-down": lambda: tensor.read_into(stream, pinned()),
        "allocate": lambda: new(stream, size),
        "floor": lambda: GObject.Object(),
    }


def cupy(array: Any) -> Ways:
    import cupy

    stream, size, alloc = cupy.cuda.Stream(non_blocking=True).use(), array.size, cupy.cuda.alloc
    tensor = cupy.asarray(array)
    return {
        "upload": lambda: (tensor.set(array), stream.synchronize()),
        "into": lambda: tensor.get(out=array),
        "new": lambda: tensor.get(),
        "allocate": lambda: alloc(size),
    }


def torch(array: Any) -> Ways:
    import torch

    on_host, size = torch.from_numpy(array), array.size
    tensor = on_host.cuda()
    return {
        "upload": lambda: tensor.copy_(on_host),
        "into": lambda: on_host.copy_(tensor),
        "new": lambda: tensor.cpu().numpy(),
        "allocate": lambda: torch.empty(size, dtype=torch.uint8, device=tensor.device),
    }


def cuda_core(array: Any) -> Ways:
    from cuda import core

    device = core.Device()
    device.set_current()
    stream, size, allocate = device.create_stream(), array.size, device.memory_resource.allocate
    return {
        "allocate": lambda: allocate(size, stream=stream),
        "allocate-and-close": lambda: device.allocate(size, stream=stream).close(stream),
    }


def main() -> None:
    library = {"cudagst": cudagst, "cupy": cupy, "torch": torch, "cuda.core": cuda_core}[sys.argv[1]]
    ways_for = functools.lru_cache(1)(lambda size: library(numpy.ones(size, "u1")))
    for way, size, count in map(str.split, sys.stdin):
        operation = ways_for(int(size))[way]
        start = time.perf_counter_ns()
        for _ in range(int(count)):
            operation()
        print(time.perf_counter_ns() - start, flush=True)


if __name__ == "__main__":
    main()
