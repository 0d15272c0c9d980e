"""The cost of an allocation, the speed of transfers, and the memory that both leave behind."""

import os
import statistics
import subprocess
from pathlib import Path

from contest import HERE, KERNEL, PROGRAMS, Contenders, Row, print_table, python_command, verdict

KIB, MIB = 1 << 10, 1 << 20
LARGE, LARGEST = 256 * MIB, 2560 * MIB
SIZES = [*(4 * KIB << shift for shift in (0, 2, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18)), LARGEST]
ALLOCATIONS = 1000
C_COMMAND = [str(PROGRAMS / "bench-memory")]

ALLOCATION_TABLES = {
    "in C": [
        Row("raw pool", "c", "raw-allocate"),
        Row("CudaGst", "c", "allocate", 2),
        Row("CudaGst, a new size each time", "c", "allocate-varied"),
    ],
    "in the interpreters": [
        Row("cuda.core", "cuda.core", "allocate"),
        Row("Python", "cudagst", "allocate", 0.8),
        Row("cuda.core, Device.allocate and close", "cuda.core", "allocate-and-close"),
        Row("CuPy", "cupy", "allocate"),
        Row("PyTorch", "torch", "allocate"),
        Row("PyGObject making an empty object", "cudagst", "floor"),
        Row("GJS", "gjs", "allocate"),
    ],
}
# The title, the target, and whose way it is.
LARGE_TRANSFERS = [
    ("Upload", 4, "upload"),
    ("Download into an existing array", 2.5, "into"),
    ("Download into a new array", 3, "new"),
]


def contenders_with(peers: list[str]) -> Contenders:
    commands = {"c": C_COMMAND, "gjs": ["gjs", "-m", str(HERE / "memory.js")]}
    return Contenders(commands | {library: python_command("memory.py", library) for library in ["cudagst", *peers]})


def measure_allocation(rounds: int, peers: list[str]) -> None:
    with contenders_with(peers) as contenders:
        tables = {title: contenders.present(rows) for title, rows in ALLOCATION_TABLES.items()}
        contenders.take_turns([row for rows in tables.values() for row in rows], 1, MIB, ALLOCATIONS)
        contenders.share_one_core()
        for title, rows in tables.items():
            times = contenders.take_turns(rows, rounds, MIB, ALLOCATIONS)
            print(f"\nAllocating and freeing 1 MiB {title}, over {rounds} rounds of {ALLOCATIONS}")
            print_table(rows, times, "µs", with_ratios=rows[0] == ALLOCATION_TABLES[title][0])


def print_speeds(title: str, contenders: Contenders, rounds: int, others: list[Row], ours: list[Row]) -> None:
    """Each ratio is to the fastest of the others in the same round."""
    others = contenders.present(others)
    times = contenders.take_turns(others + ours, rounds, LARGE, 2)
    print(f"\n{title:36}{'GB/s':>6}{'   ratio  quartiles' if others else ''}")
    for column, row in enumerate(others + ours):
        line = f"{row.label:36}{LARGE / 1000 / statistics.median(each[column] for each in times):6.1f}"
        if others and row in ours:
            low, ratio, high = statistics.quantiles(min(each[: len(others)]) / each[column] for each in times)
            line += f"{ratio:8.2f}  {low:.2f} to {high:.2f}  {verdict(ratio, row.target, at_least=True)}"
        print(line)


def print_sizes(contenders: Contenders, rounds: int) -> None:
    print("\nMicroseconds from Python at each size, and how many times faster than CuPy that is")
    print(f"{'KiB':>8}{'upload':>20}{'into an array':>20}{'into a new array':>20}")
    for size in SIZES:
        count, repeats = max(1, min(100, 64 * MIB // size)), rounds if size <= LARGE else 2
        line, ratios = f"{size // KIB:8}", []
        for _, _, way in LARGE_TRANSFERS:
            times = contenders.take_turns([Row("", "cupy", way), Row("", "cudagst", way)], repeats, size, count)
            ratios.append(statistics.median(theirs / ours for theirs, ours in times))
            line += f"{statistics.median(ours for _, ours in times):13.1f}{ratios[-1]:7.2f}"
        print(line, verdict(min(ratios), 1, at_least=True))


def measure_transfers(rounds: int, peers: list[str]) -> None:
    print(f"\nTransfers of {LARGE // MIB} MiB, until they are done, over {rounds} rounds")
    with contenders_with([peer for peer in peers if peer != "cuda.core"]) as contenders:
        for title, target, way in LARGE_TRANSFERS:
            ours = [Row("Python", "cudagst", way, target), Row("C", "c", way)]
            ours += [Row("GJS", "gjs", way)] if way != "into" else []
            print_speeds(title, contenders, rounds, [Row("CuPy", "cupy", way), Row("PyTorch", "torch", way)], ours)
        for title, way in (("Upload from pinned memory", "pinned-up"), ("Download to pinned memory", "pinned-down")):
            ours = [Row("C", "c", way, 0.97), Row("Python", "cudagst", way, 0.97)]
            print_speeds(title, contenders, rounds, [Row("raw driver", "c", f"raw-{way}")], ours)
        if "cupy" in peers:
            print_sizes(contenders, rounds)


def measure_staging() -> None:
    with Contenders({"c": C_COMMAND}) as contenders:
        mebibytes = contenders.ask(Row("", "c", "staging"), LARGEST, 1) / MIB
        tasks = Path(f"/proc/{contenders.processes['c'].pid}/task")
        names = [name.read_text() for name in tasks.glob("*/comm")]
    threads, cores = 1 + names.count("cudagst-copy\n"), len(os.sched_getaffinity(0))
    print(f"\nWhat a round trip of {LARGEST // MIB} MiB takes")
    print(f"{'Resident memory, MiB':36}{mebibytes:6.1f}  {verdict(mebibytes, 64)}")
    print(f"{'Threads, with the caller':36}{threads:6}  {verdict(threads, cores)}")


def measure_endurance() -> None:
    print("\nAllocating, launching and dropping on eight threads")
    print(f"{'rounds':>10}{'host MiB':>10}{'GPU MiB':>10}{'files':>7}{'seconds':>9}")
    readings = []
    with subprocess.Popen([PROGRAMS / "bench-endurance", KERNEL], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            rounds, host, device, files, seconds = map(float, line.split())
            print(f"{rounds:10.0f}{host / MIB:10.1f}{device / MIB:10.1f}{files:7.0f}{seconds:9.1f}")
            readings.append((host / MIB, device / MIB, files))
    if process.returncode != 0:
        raise SystemExit("bench-endurance failed")
    # A leak of one byte a round would be 9 MiB. The GPU's pool grows by 32 MiB at a time.
    for column, (label, allowed) in enumerate([("host MiB", 4), ("GPU MiB", 32), ("files", 0)]):
        growth = readings[-1][column] - readings[0][column]
        print(f"{f'Growth in {label}':36}{growth:6.1f}  {verdict(growth, allowed)}")
