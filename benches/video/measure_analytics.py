"""The preprocessor and the batcher, alone and around a model."""

import importlib
import importlib.util
import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from contest import HERE, Row, print_figure, print_rates, take_turns_here
from readings import Reading, Skipped
from targets import Target

CLIP, LENGTH = HERE.parent / "clips/1920x1080-yuv420p-300.h264", 300
ON_GPU = "video/x-raw(memory:CUDAMemory)"


class Studio:
    def __init__(self) -> None:
        from cudagst import CudaGst, CudaGstVideo
        from gi.repository import Gst

        Gst.init([])
        if not (CLIP.exists() and Gst.ElementFactory.find("nvh264dec")):
            raise Skipped("needs GStreamer's nvh264dec, and the clips, which a build makes where there is FFmpeg")
        self.video, self.gst = CudaGstVideo, Gst
        self.context = CudaGst.Context.get_default()
        self.stream, self.second = (CudaGst.Stream.new(self.context) for _ in range(2))
        self.prepare = CudaGstVideo.Preprocessor(width=640, height=640, dtype=CudaGst.DataType.FLOAT16)

    def batcher(self, count: int, size: int = 8) -> Any:
        batcher = self.video.Batcher.new(self.context, size, 40 * self.gst.MSECOND)
        for _ in range(count):
            batcher.add_uri(str(CLIP))
        return batcher

    def play(self, description: str) -> Any:
        pipeline = self.gst.parse_launch(description)
        self.video.share_context(pipeline, self.context)
        pipeline.set_state(self.gst.State.PLAYING)
        return pipeline

    def pace(self, count: int, stream: Any, work: Callable[[list[Any]], object], is_writable: bool = False) -> float:
        """The µs for a frame, over the middle half of the clips, when all the decoders are running."""
        total, marks = 0, list[tuple[float, int]]()
        with self.batcher(count, count) as batcher:
            batcher.set_writable(is_writable)
            while len(marks) < 2 and (frames := batcher.pull(stream)):
                total += len(frames)
                work(frames)
                if total >= count * LENGTH * (1 + 2 * len(marks)) // 4:
                    stream.synchronize()
                    self.second.synchronize()
                    marks.append((time.perf_counter(), total))
        return (marks[1][0] - marks[0][0]) / (marks[1][1] - marks[0][1]) * 1e6

    def pace_of_decoders(self, count: int) -> float:
        branch = f"filesrc location={CLIP} ! h264parse ! nvh264dec ! {ON_GPU} ! fakesink sync=false "
        pipeline, total = self.play(branch * count), 0
        sinks, marks = list(pipeline.iterate_sinks()), list[tuple[float, int]]()
        while len(marks) < 2:
            time.sleep(0.005)
            total = sum(sink.props.stats.get_value("rendered") for sink in sinks)
            if total >= count * LENGTH * (1 + 2 * len(marks)) // 4:
                marks.append((time.perf_counter(), total))
        pipeline.set_state(self.gst.State.NULL)
        return (marks[1][0] - marks[0][0]) / (marks[1][1] - marks[0][1]) * 1e6


def race_preprocessing(studio: Studio, torch: Any, rounds: int) -> Iterator[Reading]:
    with studio.batcher(8) as batcher:
        while len(frames := batcher.pull(studio.stream)) < 8:
            pass
    luma, chroma = (
        torch.stack([torch.from_dlpack(each.get_plane(plane).pack(studio.stream)) for each in frames])
        for plane in (0, 1)
    )
    matrix = torch.tensor([[1.164, 0, 1.793], [1.164, -0.213, -0.533], [1.164, 2.112, 0]]).cuda().half() / 255
    black, resize = torch.tensor([16, 128, 128]).cuda().half()[:, None, None], torch.nn.functional.interpolate

    def with_torch(antialias: bool) -> object:
        planes = [luma[:, None], chroma.permute(0, 3, 1, 2)]
        small = [resize(each.half(), (360, 640), mode="bilinear", antialias=antialias) for each in planes]
        rgb = torch.einsum("ij,njhw->nihw", matrix, torch.cat(small, 1) - black).clamp(0, 1)
        return torch.nn.functional.pad(rgb, (0, 0, 140, 140), value=114 / 255)

    source = studio.play(
        f"filesrc location={CLIP} ! h264parse ! nvh264dec ! {ON_GPU} ! appsink name=sink max-buffers=1"
    )
    sample = source.get_by_name("sink").emit("pull-sample")
    source.set_state(studio.gst.State.NULL)
    scaler = studio.play(
        "appsrc name=in max-bytes=0 ! cudaconvertscale"
        f" ! {ON_GPU},format=RGBP,width=640,height=640,pixel-aspect-ratio=1/1"
        " ! appsink name=out sync=false"
    )
    inlet, outlet = map(scaler.get_by_name, ("in", "out"))

    def with_gstreamer() -> object:
        for _ in range(8):
            inlet.emit("push-sample", sample)
        return [outlet.emit("pull-sample") for _ in range(8)]

    bilinear = studio.video.Preprocessor(width=640, height=640, dtype=studio.prepare.props.dtype)
    bilinear.props.interpolation = studio.video.Interpolation.BILINEAR
    ours = [lambda each=each: each.run(studio.stream, frames) for each in (studio.prepare, bilinear)]
    for title, label, rival, way, target in [
        ("antialiased", "PyTorch", lambda: with_torch(True), ours[0], Target.PREPARE_TORCH),
        ("bilinear", "PyTorch", lambda: with_torch(False), ours[1], Target.PREPARE_TORCH_BILINEAR),
        ("bilinear", "cudaconvertscale", with_gstreamer, ours[1], Target.PREPARE_GSTREAMER),
    ]:
        print(f"\nEight 1080p frames to 640² halves, {title}, until done")
        times = take_turns_here([rival, way], rounds, 10, torch.cuda.synchronize)
        yield from print_rates([Row(label, "", "", column="raw"), Row("Preprocessor", "", "", target)], times)
    scaler.set_state(studio.gst.State.NULL)


def race_whole_job(studio: Studio, torch: Any, repeats: int) -> Iterator[Reading]:
    from cudagst import CudaGst

    model = importlib.import_module("torchvision.models").resnet18().cuda().half().eval().requires_grad_(False)
    batch, graph = torch.zeros(8, 3, 640, 640).cuda().half(), torch.cuda.CUDAGraph()
    corners = torch.rand(8, 50, 2).cuda() * 500
    boxes, classes = torch.cat([corners, corners + 100], 2), torch.randint(80, (8, 50)).cuda()
    labels, side = [f"class {index}" for index in range(80)], torch.cuda.Stream()
    model(batch)
    with torch.cuda.graph(graph):
        model(batch)

    def infer(stream: Any, frames: list[Any]) -> Any:
        studio.prepare.run_into(stream, frames, batch[: len(frames)])
        graph.replay()
        return studio.prepare.map_boxes(stream, frames, boxes[: len(frames)])

    def plainly(frames: list[Any]) -> None:
        studio.video.draw_boxes(studio.stream, frames, infer(studio.stream, frames), classes[: len(frames)], labels)

    def overlapping(frames: list[Any]) -> None:
        # The model's stream would wait for a drawing that read PyTorch's own tensor.
        mapped, kinds = infer(side, frames), CudaGst.Tensor.from_dlpack(side, classes[: len(frames)]).pack(side)
        studio.video.draw_boxes(studio.second, frames, mapped, kinds, labels)

    def one_round() -> list[float]:
        alone = take_turns_here([graph.replay], 1, 50, torch.cuda.synchronize)[0][0] / 8
        plain = studio.pace(8, studio.stream, plainly, True)
        with torch.cuda.stream(side):
            return [alone, plain, studio.pace(8, side, overlapping, True)]

    print("\nA frame of eight streams through ResNet-18 in halves, with 50 boxes drawn")
    rows = [
        Row("the model alone", "", "", column="raw"),
        Row("the job on one stream of ours", "", ""),
        Row("drawing beside the next batch", "", "", Target.WHOLE_JOB),
    ]
    yield from print_rates(rows, [one_round() for _ in range(1 + repeats)][1:])


def measure_analytics(rounds: int, repeats: int, peers: list[str]) -> Iterator[Reading]:
    if "torch" not in peers or not importlib.util.find_spec("torchvision"):
        raise Skipped("needs PyTorch and torchvision")
    studio, torch = Studio(), importlib.import_module("torch")
    yield from race_preprocessing(studio, torch, rounds)
    for count, target in [(8, Target.BATCH_8), (32, Target.BATCH_32)]:
        print(f"\nA frame of {count} streams")
        rows = [Row("the decoders alone", "", "", column="raw"), Row("Batcher and Preprocessor", "", "", target)]
        times = [
            [
                studio.pace_of_decoders(count),
                studio.pace(count, studio.stream, lambda frames: studio.prepare.run(studio.stream, frames)),
            ]
            for _ in range(repeats)
        ]
        yield from print_rates(rows, times)
    yield from race_whole_job(studio, torch, repeats)


def measure_long_batching() -> Iterator[Reading]:
    """One of the sources is replaced every 300 frames, as they end or before."""
    studio, levels, total, added = Studio(), list[tuple[float, ...]](), 0, 8
    with studio.batcher(added) as batcher:
        while total < 100_000:
            frames = batcher.pull(studio.stream)
            studio.prepare.run(studio.stream, frames)
            total += len(frames)
            if total >= (added - 7) * 250 or not frames:
                batcher.remove_source(added - 8)
                added = 1 + batcher.add_uri(str(CLIP))
                resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
                counts = (len(os.listdir(f"/proc/self/{name}")) for name in ("task", "fd"))
                levels.append((resident / 2**20, -studio.context.get_free_memory() / 2**20, *counts))
    print(f"\nGrowth from the second to the last quarter of 100,000 frames, from {added} sources")
    quarter = len(levels) // 4
    targets = [Target.BATCH_HOST_GROWTH, Target.BATCH_GPU_GROWTH, Target.BATCH_THREAD_GROWTH, Target.BATCH_FILE_GROWTH]
    for series, target in zip(zip(*levels, strict=True), targets, strict=True):
        growth = statistics.median(series[-quarter:]) - statistics.median(series[quarter : 2 * quarter])
        yield from print_figure(target.label, growth, target)
