"""What a 4K frame's round trip from Vulkan through a kernel costs."""

import os
from collections.abc import Iterator

from contest import HERE, PROGRAMS, Contenders, Row, print_figure, print_rates, python_command
from readings import Reading
from targets import Target

ROWS = [
    Row("shared, raw driver from C", "c", "shared", column="raw"),
    Row("shared, Python", "python", "shared", Target.VULKAN_FRAME),
    Row("through host memory, Python", "python", "host"),
]
FRAMES = 10
MANY_FRAMES = 10_000
MIB = 1 << 20


def measure_interop(rounds: int) -> Iterator[Reading]:
    for variable in ("GI_TYPELIB_PATH", "LD_LIBRARY_PATH"):
        os.environ[variable] = ":".join(filter(None, [str(HERE.parent / "lib"), os.environ.get(variable)]))
    commands = {
        "c": [str(PROGRAMS / "bench-interop"), str(HERE.parent / "examples/glow.cu")],
        "python": python_command("interop/interop.py"),
    }
    with Contenders(commands) as contenders:
        times = contenders.take_turns(ROWS, rounds, FRAMES)
        print(f"\nVulkan draws a 4K frame, a kernel filters it, and Vulkan reads it, over {rounds} rounds of {FRAMES}")
        yield from print_rates(ROWS, times)

        def usage() -> list[float]:
            return [contenders.ask(Row("", "python", way)) for way in ("host-memory", "gpu-memory", "files")]

        before = usage()
        contenders.ask(ROWS[1], MANY_FRAMES)
        host, gpu, files = (now - then for now, then in zip(usage(), before, strict=True))
        print(f"\nOver {MANY_FRAMES:,} shared frames")
        yield from print_figure("Growth in host MiB", host / MIB, Target.VULKAN_HOST_GROWTH)
        yield from print_figure("Growth in GPU MiB", gpu / MIB, Target.VULKAN_GPU_GROWTH)
        yield from print_figure("Growth in files", files, Target.VULKAN_FILE_GROWTH)
