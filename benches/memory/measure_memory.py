"""The cost of an allocation, the speed of transfers, and the memory that both leave behind."""

import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from contest import (
    HERE,
    KERNEL,
    PROGRAMS,
    Contenders,
    Row,
    medians_beside,
    print_figure,
    print_table,
    python_command,
    verdict,
)
from readings import Reading
from targets import Target

KIB, MIB = 1 << 10, 1 << 20
LARGE, LARGEST = 256 * MIB, 2560 * MIB
SIZES = [*(4 * KIB << shift for shift in (0, 2, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18)), LARGEST]
ALLOCATIONS = 1000
ROUNDS_BETWEEN_READINGS = 1_000_000
C_COMMAND = [str(PROGRAMS / "bench-memory")]

ALLOCATION_TABLES = {
    "in C": [
        Row("raw pool", "c", "raw-allocate", column="raw"),
        Row("CudaGst", "c", "allocate", Target.ALLOCATE_C),
        Row("CudaGst, a new size each time", "c", "allocate-varied"),
    ],
    "in the interpreters": [
        Row("PyGObject making an empty object", "cudagst", "floor", column="raw"),
        Row("cuda.core", "cuda.core", "allocate", column="cuda.core"),
        Row("Python", "cudagst", "allocate", Target.ALLOCATE_PYTHON),
        Row("cuda.core, Device.allocate and close", "cuda.core", "allocate-and-close"),
        Row("CuPy", "cupy", "allocate", column="cupy"),
        Row("PyTorch", "torch", "allocate", column="torch"),
        Row("GJS", "gjs", "allocate"),
    ],
}
# The title, the target, the way, and the target for the worst size.
LARGE_TRANSFERS = [
    ("Upload", Target.UPLOAD, "upload", Target.WORST_UPLOAD),
    ("Download into an existing array", Target.DOWNLOAD_INTO, "into", Target.WORST_DOWNLOAD_INTO),
    ("Download into a new array", Target.DOWNLOAD_NEW, "new", Target.WORST_DOWNLOAD_NEW),
]
# The title, the way, and the targets for C and Python.
PINNED_TRANSFERS = [
    ("Upload from pinned memory", "pinned-up", Target.PINNED_UP_C, Target.PINNED_UP_PYTHON),
    ("Download to pinned memory", "pinned-down", Target.PINNED_DOWN_C, Target.PINNED_DOWN_PYTHON),
]


def contenders_with(peers: list[str]) -> Contenders:
    commands = {"c": C_COMMAND, "gjs": ["gjs", "-m", str(HERE / "memory/memory.js")]}
    return Contenders(
        commands | {library: python_command("memory/memory.py", library) for library in ["cudagst", *peers]}
    )


def measure_allocation(rounds: int, peers: list[str]) -> Iterator[Reading]:
    with contenders_with(peers) as contenders:
        tables = {title: contenders.present(rows) for title, rows in ALLOCATION_TABLES.items()}
        contenders.take_turns([row for rows in tables.values() for row in rows], 1, MIB, ALLOCATIONS)
        contenders.share_one_core()
        for title, rows in tables.items():
            times = contenders.take_turns(rows, rounds, MIB, ALLOCATIONS)
            print(f"\nAllocating and freeing 1 MiB {title}, over {rounds} rounds of {ALLOCATIONS}")
            yield from print_table(rows, times, "µs")


def print_speeds(
    title: str, contenders: Contenders, rounds: int, others: list[Row], ours: list[Row]
) -> Iterator[Reading]:
    """Each ratio is to the fastest of the others in the same round."""
    others = contenders.present(others)
    times = contenders.take_turns(others + ours, rounds, LARGE, 2)
    print(f"\n{title:36}{'GB/s':>6}{'   ratio  quartiles' if others else ''}")
    for column, row in enumerate(others + ours):
        line = f"{row.label:36}{LARGE / 1000 / statistics.median(each[column] for each in times):6.1f}"
        ratio, quartiles = None, None
        if others and row in ours:
            low, ratio, high = statistics.quantiles(min(each[: len(others)]) / each[column] for each in times)
            line += f"{ratio:8.2f}  {low:.2f} to {high:.2f}  {verdict(ratio, row.target)}"
            quartiles = low, high
        print(line)
        if row.target:
            speeds = {name: LARGE / 1000 / time for name, time in medians_beside(column, others + ours, times).items()}
            yield Reading(row.target, ratio, quartiles, speeds, "GB/s")


def print_sizes(contenders: Contenders, rounds: int) -> Iterator[Reading]:
    print("\nMicroseconds from Python at each size, and how many times faster than CuPy that is")
    print(f"{'KiB':>8}{'upload':>20}{'into an array':>20}{'into a new array':>20}")
    worst: dict[Target, tuple[float, Reading]] = {}
    for size in SIZES:
        count, repeats = max(1, min(100, 64 * MIB // size)), rounds if size <= LARGE else 2
        line = f"{size // KIB:8}"
        for _, _, way, target in LARGE_TRANSFERS:
            rows = [Row("", "cupy", way, column="cupy"), Row("", "cudagst", way)]
            times = contenders.take_turns(rows, repeats, size, count)
            low, ratio, high = statistics.quantiles(theirs / ours for theirs, ours in times)
            medians = medians_beside(1, rows, times)
            line += f"{medians['cudagst']:13.1f}{ratio:7.2f}"
            if target not in worst or ratio < worst[target][0]:
                worst[target] = ratio, Reading(target, ratio, (low, high), medians, "µs", f"at {size // KIB} KiB")
        print(line)
    yield from (reading for _, reading in worst.values())


def measure_transfers(rounds: int, peers: list[str]) -> Iterator[Reading]:
    print(f"\nTransfers of {LARGE // MIB} MiB, until they are done, over {rounds} rounds")
    with contenders_with([peer for peer in peers if peer != "cuda.core"]) as contenders:
        for title, target, way, _ in LARGE_TRANSFERS:
            ours = [Row("Python", "cudagst", way, target), Row("C", "c", way)]
            ours += [Row("GJS", "gjs", way)] if way != "into" else []
            others = [Row("CuPy", "cupy", way, column="cupy"), Row("PyTorch", "torch", way, column="torch")]
            yield from print_speeds(title, contenders, rounds, others, ours)
        for title, way, in_c, in_python in PINNED_TRANSFERS:
            ours = [Row("C", "c", way, in_c), Row("Python", "cudagst", way, in_python)]
            others = [Row("raw driver", "c", f"raw-{way}", column="raw")]
            yield from print_speeds(title, contenders, rounds, others, ours)
        if "cupy" in peers:
            yield from print_sizes(contenders, rounds)


def measure_staging() -> Iterator[Reading]:
    with Contenders({"c": C_COMMAND}) as contenders:
        mebibytes = contenders.ask(Row("", "c", "staging"), LARGEST, 1) / MIB
        tasks = Path(f"/proc/{contenders.processes['c'].pid}/task")
        names = [name.read_text() for name in tasks.glob("*/comm")]
    print(f"\nWhat a round trip of {LARGEST // MIB} MiB takes")
    yield from print_figure("Resident memory, MiB", mebibytes, Target.STAGING_MEMORY)
    yield from print_figure("Threads, with the caller", 1 + names.count("cudagst-copy\n"), Target.STAGING_THREADS)


def measure_endurance() -> Iterator[Reading]:
    print("\nAllocating, launching and dropping on eight threads")
    print(f"{'rounds':>10}{'host MiB':>10}{'GPU MiB':>10}{'files':>7}{'seconds':>9}")
    readings = []
    command = [str(PROGRAMS / "bench-endurance"), KERNEL, str(ROUNDS_BETWEEN_READINGS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            rounds, host, device, files, seconds = map(float, line.split())
            print(f"{rounds:10.0f}{host / MIB:10.1f}{device / MIB:10.1f}{files:7.0f}{seconds:9.1f}")
            readings.append((host / MIB, device / MIB, files))
    if process.returncode != 0:
        raise SystemExit("bench-endurance failed")
    host, device, files = (last - first for first, last in zip(readings[0], readings[-1], strict=True))
    yield from print_figure("Growth in host MiB", host, Target.ENDURANCE_HOST_GROWTH)
    yield from print_figure("Growth in GPU MiB", device, Target.ENDURANCE_GPU_GROWTH)
    yield from print_figure("Growth in files", files, Target.ENDURANCE_FILE_GROWTH)
