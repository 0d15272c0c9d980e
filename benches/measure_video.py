"""What it costs to take a decoder's frames into PyTorch, and to run a kernel on them in the pipeline."""

import subprocess

from contest import HERE, Contenders, Row, print_rates, python_command

CLIPS = {"1080p": "1920x1080-yuv420p-300.h264", "4K": "3840x2160-yuv420p-120.h264"}
COSTS = {
    "as planes, while decoding": "tensor:cost",
    "as planes, at rest": "at-rest",
    "through host memory": "host:cost",
}


def measure_video(rounds: int, peers: list[str]) -> None:
    has_decoder = subprocess.run(["gst-inspect-1.0", "--exists", "nvh264dec"], check=False).returncode == 0
    if not (has_decoder and "torch" in peers and (HERE.parent / "clips").exists()):
        print("\nSkipped the video benchmark, which needs PyTorch, nvh264dec, and FFmpeg to make its clips.")
        return
    for size, name in CLIPS.items():
        target = 0.97 if size == "1080p" else None
        tables = {
            "into PyTorch": [
                Row("decoding alone", "python", "decode"),
                Row("as a Frame's planes", "python", "tensor", target),
                Row("through host memory", "python", "host"),
            ],
            "to RGBA": [
                Row("decoding and cudaconvert", "python", "convert"),
                Row("with cudagstkernel, copying", "python", "element", 0.97),
            ],
        }
        with Contenders({"python": python_command("decode.py", str(HERE.parent / "clips" / name))}) as contenders:
            for title, rows in tables.items():
                print(f"\nA frame of {size} H.264 {title}, over {rounds} runs of the clip")
                print_rates(rows, [[contenders.ask(row) / 1000 for row in rows] for _ in range(rounds)])
            print("\nHost µs from a sample to its two tensors")
            for label, way in COSTS.items():
                print(f"{label:36}{contenders.ask(Row(label, 'python', way)) / 1000:6.0f}")
