"""What a 4K frame's round trip from Vulkan through a kernel costs."""

import os

from contest import HERE, PROGRAMS, Contenders, Row, print_rates, python_command

ROWS = [
    Row("shared, raw driver from C", "c", "shared"),
    Row("shared, Python", "python", "shared", 0.95),
    Row("through host memory, Python", "python", "host"),
]
FRAMES = 10
MIB = 1 << 20


def measure_interop(rounds: int) -> None:
    for variable in ("GI_TYPELIB_PATH", "LD_LIBRARY_PATH"):
        os.environ[variable] = ":".join(filter(None, [str(HERE.parent / "lib"), os.environ.get(variable)]))
    commands = {
        "c": [str(PROGRAMS / "bench-interop"), str(HERE.parent / "examples/glow.cu")],
        "python": python_command("interop.py"),
    }
    with Contenders(commands) as contenders:
        times = contenders.take_turns(ROWS, rounds, FRAMES)
        print(f"\nVulkan draws a 4K frame, a kernel filters it, and Vulkan reads it, over {rounds} rounds of {FRAMES}")
        print_rates(ROWS, times)

        def usage() -> list[float]:
            return [contenders.ask(Row("", "python", way)) for way in ("host-memory", "gpu-memory", "files")]

        before = usage()
        contenders.ask(ROWS[1], 10_000)
        host, gpu, files = (now - then for now, then in zip(usage(), before, strict=True))
        print(
            f"Over 10,000 shared frames: host {host / MIB:+.1f} MiB, GPU {gpu / MIB:+.1f} MiB, files {files:+.0f}",
            end="",
        )
        print(f"  level: {'yes' if host < MIB and gpu <= 0 and files <= 0 else 'NO'}")
