"""Decodes a clip in each way that is asked for. The answer is the time for a frame, once the pipeline is under way."""

import sys
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch
from cudagst import CudaGst, CudaGstVideo
from gi.repository import Gst

ON_GPU = "video/x-raw(memory:CUDAMemory)"
RGBA = f"cudaconvert ! {ON_GPU},format=RGBA"
SINK = "appsink name=sink sync=false max-buffers=4 enable-last-sample=false"
UNTIMED = 20

clip = sys.argv[1]
height = int(Path(clip).name.split("-")[0].split("x")[1])
context = CudaGst.Context.get_default()
stream = CudaGst.Stream.new(context)
total = torch.zeros((), dtype=torch.int64, device="cuda")
Gst.init([])


def as_tensors(sample: Any) -> list[Any]:
    with CudaGstVideo.Frame.new_from_sample(stream, sample, False) as frame:
        return [torch.from_dlpack(frame.get_plane(index)) for index in (0, 1)]


def through_host(sample: Any) -> list[Any]:
    buffer = sample.get_buffer()
    data = buffer.map(Gst.MapFlags.READ)
    # GStreamer's own Python overrides, where they are installed, give the map alone.
    mapped = data[1] if isinstance(data, tuple) else data
    rows = torch.from_numpy(numpy.frombuffer(mapped.data, numpy.uint8).reshape(height * 3 // 2, -1)).cuda()
    buffer.unmap(mapped)
    return [rows[:height], rows[height:]]


# What follows the decoder, and what Python does with each sample.
WAYS: dict[str, tuple[str, Callable[[Any], list[Any]] | None]] = {
    "decode": (ON_GPU, None),
    "tensor": (ON_GPU, as_tensors),
    "host": ("video/x-raw", through_host),
    "convert": (RGBA, None),
    "element": (f"{RGBA} ! cudagstkernel location={Path(__file__).with_name('copy.cu')}", None),
}


def start(way: str) -> Any:
    pipeline = Gst.parse_launch(f"filesrc location={clip} ! h264parse ! nvh264dec ! {WAYS[way][0]} ! {SINK}")
    CudaGstVideo.share_context(pipeline, context)
    pipeline.set_state(Gst.State.PLAYING)
    return pipeline


def measure(way: str) -> tuple[float, float]:
    """The nanoseconds for a frame, and those of them that making its tensors took."""
    pipeline, take = start(way), WAYS[way][1]
    sink, arrivals, costs = pipeline.get_by_name("sink"), [], []
    while sample := sink.emit("try-pull-sample", 10 * Gst.SECOND):
        arrivals.append(time.perf_counter_ns())
        tensors = take(sample) if take else []
        costs.append(time.perf_counter_ns() - arrivals[-1])
        for tensor in tensors:
            total.add_(tensor[-1].sum())
    context.synchronize()
    elapsed = time.perf_counter_ns() - arrivals[UNTIMED]
    if not sink.props.eos:
        sys.exit(f"The pipeline for {way} did not reach the end.")
    pipeline.set_state(Gst.State.NULL)
    return elapsed / (len(arrivals) - UNTIMED), float(numpy.median(costs))


def cost_at_rest() -> float:
    """Of one frame's tensors, made again and again while nothing is being decoded."""
    pipeline = start("tensor")
    sample = pipeline.get_by_name("sink").emit("pull-sample")
    pipeline.set_state(Gst.State.NULL)
    return min(timeit.repeat(lambda: as_tensors(sample), number=200)) / 200 * 1e9


def sum_of(way: str) -> int:
    total.zero_()
    measure(way)
    return int(total)


warnings.filterwarnings("ignore", "The given NumPy array is not writable")
if sum_of("tensor") != sum_of("host"):
    sys.exit("The two routes give different frames.")
for line in sys.stdin:
    way, _, figure = line.split()[0].partition(":")
    print(cost_at_rest() if way == "at-rest" else measure(way)[figure == "cost"], flush=True)
