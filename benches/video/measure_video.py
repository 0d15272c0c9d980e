"""What it costs to take a decoder's frames into PyTorch, and to run a kernel on them in the pipeline."""

import shutil
import subprocess
from collections.abc import Iterator

from contest import HERE, Contenders, Row, print_rates, python_command
from readings import Reading, Skipped
from targets import Target

CLIPS = {"1080p": "1920x1080-yuv420p-300.h264", "4K": "3840x2160-yuv420p-120.h264"}
# For decoding into PyTorch, and for the element.
TARGETS = {"1080p": (Target.DECODE_1080P, Target.ELEMENT_1080P), "4K": (None, Target.ELEMENT_4K)}
COSTS = {
    "as planes, while decoding": "tensor:cost",
    "as planes, at rest": "at-rest",
    "through host memory": "host:cost",
}


def measure_video(rounds: int, peers: list[str]) -> Iterator[Reading]:
    if "torch" not in peers:
        raise Skipped("needs PyTorch")
    if not shutil.which("gst-inspect-1.0"):
        raise Skipped("needs gst-inspect-1.0, to look for nvh264dec")
    if subprocess.run(["gst-inspect-1.0", "--exists", "nvh264dec"], check=False).returncode != 0:
        raise Skipped("needs GStreamer's nvh264dec")
    if not (HERE.parent / "clips").exists():
        raise Skipped("needs the clips, which a build makes where there is FFmpeg")
    for size, name in CLIPS.items():
        decoding, element = TARGETS[size]
        tables = {
            "into PyTorch": [
                Row("decoding alone", "python", "decode", column="raw"),
                Row("as a Frame's planes", "python", "tensor", decoding),
                Row("through host memory", "python", "host"),
            ],
            "to RGBA": [
                Row("decoding and cudaconvert", "python", "convert", column="raw"),
                Row("with cudagstkernel, copying", "python", "element", element),
            ],
        }
        with Contenders({"python": python_command("video/decode.py", str(HERE.parent / "clips" / name))}) as contenders:
            for title, rows in tables.items():
                print(f"\nA frame of {size} H.264 {title}, over {rounds} runs of the clip")
                yield from print_rates(rows, [[contenders.ask(row) / 1000 for row in rows] for _ in range(rounds)])
            print("\nHost µs from a sample to its two tensors")
            for label, way in COSTS.items():
                print(f"{label:36}{contenders.ask(Row(label, 'python', way)) / 1000:6.0f}")
