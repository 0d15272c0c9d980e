"""exchange.py KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many calls."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy
import torch
from cudagst import CudaGst

N = 256
context, source = CudaGst.Context.get_default(), Path(sys.argv[1]).read_text()
x, y, out = (torch.ones(N, device="cuda") for _ in range(3))
torch_stream = torch.cuda.Stream()
own_stream, shared_stream = CudaGst.Stream.new(context), CudaGst.Stream.from_external(context, torch_stream)
our_kernel = CudaGst.Module.new_from_source(context, source, None).get_kernel("axpy")
our_tensor, config = CudaGst.Tensor.from_numpy(own_stream, numpy.ones(N, "f4")), CudaGst.LaunchConfig.for_elements(N)
with torch.cuda.stream(torch_stream):
    our_views = [CudaGst.Tensor.from_dlpack(shared_stream, tensor) for tensor in (x, y, out)]
their_kernel, their_array, a, n = cupy.RawKernel(source, "axpy"), cupy.ones(N, "f4"), numpy.float32(2), numpy.int32(N)
their_views = [cupy.from_dlpack(tensor) for tensor in (x, y, out)]
their_shared_stream = cupy.cuda.Stream.from_external(torch_stream)
own_stream.synchronize()


def take(array: object, count: int) -> None:
    for _ in range(count):
        torch.from_dlpack(array)


def take_on_side_stream(array: object, count: int) -> None:
    with torch.cuda.stream(torch_stream):
        take(array, count)


def launch(stream: Any, x: object, y: object, out: object, count: int) -> None:
    with torch.cuda.stream(torch_stream):
        for _ in range(count):
            our_kernel.launch(stream, config, [2.0, x, y, out, N])


def launch_on_pointers(count: int) -> None:
    with their_shared_stream:
        for _ in range(count):
            their_kernel((1,), (N,), (a, x.data_ptr(), y.data_ptr(), out.data_ptr(), n))


def launch_on_views(x: object, y: object, out: object, count: int) -> None:
    with their_shared_stream:
        for _ in range(count):
            their_kernel((1,), (N,), (a, x, y, out, n))


WAYS: dict[str, Callable[[int], None]] = {
    "take-cupy": lambda count: take(their_array, count),
    "take": lambda count: take(our_tensor, count),
    "take-cupy-side": lambda count: take_on_side_stream(their_array, count),
    "take-side": lambda count: take_on_side_stream(our_tensor, count),
    "cupy-pointers": launch_on_pointers,
    "cupy-views": lambda count: launch_on_views(their_views[0], their_views[1], their_views[2], count),
    "tensors": lambda count: launch(torch_stream, x, y, out, count),
    "tensors-own-stream": lambda count: launch(own_stream, x, y, out, count),
    "views": lambda count: launch(shared_stream, our_views[0], our_views[1], our_views[2], count),
}
for way, count in map(str.split, sys.stdin):
    start = time.perf_counter_ns()
    WAYS[way](int(count))
    elapsed = time.perf_counter_ns() - start
    context.synchronize()
    print(elapsed, flush=True)
