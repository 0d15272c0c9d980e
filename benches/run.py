"""Measures launch cost, start-up time and import size on the GPU, beside the raw driver, CuPy and cuda.core.

Each contender is a process that runs a batch of launches when asked. They take turns on one processor core,
so that a change in the machine's speed meets them all alike.
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent / "programs"
KERNEL = str(HERE / "launch.cu")
# Well short of the thousand or so launches that fill a stream, so that the GPU never sets the pace.
BATCH = 400
WARM_UP_ROUNDS = 20

IMPORT_SIZE = """
import gi
from gi.repository import GObject
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * __import__("mmap").PAGESIZE
before = resident()
gi.require_version("CudaGst", "1.0")
from gi.repository import CudaGst
CudaGst.get_version()
print(resident() - before)
"""


class Row(NamedTuple):
    label: str
    process: str
    way: str
    target: float | None = None


ROWS = [
    Row("raw cuLaunchKernel", "c", "raw"),
    Row("C", "c", "launch", 1.08),
    Row("Vala", "vala", "launch", 1.08),
    Row("Vala, building the list each time", "vala", "literal"),
    Row("Python", "cudagst", "launch", 1.2),
    Row("GJS, a bound Launch", "gjs", "bound", 1.3),
    Row("GJS, launch", "gjs", "launch", 2.6),
    Row("CuPy", "cupy", "launch"),
    Row("cuda.core", "cuda.core", "launch"),
]
START_UP_ROWS = [
    Row("CuPy", "python", "cupy"),
    Row("CudaGst", "python", "plain", 0.55),
    Row("CudaGst, importing NumPy too", "python", "numpy", 0.55),
    Row("Python and the driver's start alone", "python", "floor"),
]


def is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def python_command(library: str) -> list[str]:
    return [sys.executable, str(HERE / "launch.py"), library, KERNEL]


def verdict(figure: float, target: float | None) -> str:
    return "" if target is None else f"target {target}: {'met' if figure <= target else 'MISSED'}"


def print_table(rows: list[Row], times: list[list[float]], unit: str, with_ratios: bool) -> None:
    """Each ratio is to the first row's time in the same round."""
    print(f"{'':36}{unit:>6}{'   ratio  quartiles' if with_ratios else ''}")
    for column, row in enumerate(rows):
        low, ratio, high = statistics.quantiles(each[column] / each[0] for each in times)
        ratios = f"{ratio:8.3f}  {low:.2f} to {high:.2f}  {verdict(ratio, row.target)}" if with_ratios else ""
        print(f"{row.label:36}{statistics.median(each[column] for each in times):6.3f}{ratios}")


def time_batch(process: subprocess.Popen[str], way: str) -> float:
    assert process.stdin and process.stdout
    print(way, BATCH, file=process.stdin, flush=True)
    answer = process.stdout.readline()
    if not answer:
        sys.exit(f"{process.args!r} failed")
    return float(answer) / BATCH / 1000


def measure_launches(rounds: int, peers: list[str]) -> None:
    commands = {
        "c": [str(PROGRAMS / "bench-c"), KERNEL],
        "vala": [str(PROGRAMS / "bench-vala"), KERNEL],
        "gjs": ["gjs", "-m", str(HERE / "launch.js"), KERNEL],
        **{library: python_command(library) for library in ["cudagst", *peers]},
    }
    processes = {
        name: subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for name, command in commands.items()
    }
    rows = [row for row in ROWS if row.process in processes]
    for row in rows:
        time_batch(processes[row.process], row.way)
    for process in processes.values():
        os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})

    def turn(row: Row) -> float:
        # The first batch brings this process's context back onto the GPU, and its code into the caches.
        time_batch(processes[row.process], row.way)
        return time_batch(processes[row.process], row.way)

    times = [[turn(row) for row in rows] for _ in range(WARM_UP_ROUNDS + rounds)][WARM_UP_ROUNDS:]
    for process in processes.values():
        process.communicate()

    print(f"\nHost cost of a launch with five arguments, over {rounds} rounds of {BATCH}")
    print_table(rows, times, "µs", with_ratios=True)


def time_to_first_result(way: str, environment: dict[str, str]) -> float:
    command = [sys.executable, str(HERE / "first_result.py"), way, KERNEL]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        if not process.stdout or process.stdout.readline() != "done\n":
            sys.exit(f"{way} gave no result")
        return time.perf_counter() - start


def measure_start_up(starts: int, peers: list[str]) -> None:
    rows = [row for row in START_UP_ROWS if row.way != "cupy" or "cupy" in peers]
    with tempfile.TemporaryDirectory() as bytecode:
        # The first round fills the kernel caches, and gives every module its bytecode however it was installed.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        times = [[time_to_first_result(row.way, environment) for row in rows] for _ in range(1 + starts)][1:]
    print(f"\nFrom the start of Python to its first result, over {starts} starts")
    print_table(rows, times, "s", with_ratios="cupy" in peers)


def measure_import() -> None:
    megabytes = int(subprocess.check_output([sys.executable, "-c", IMPORT_SIZE])) / 1e6
    print(f"\n{'Resident memory that the import adds':36}{megabytes:6.2f} MB {verdict(megabytes, 5)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="batches of launches for each row")
    parser.add_argument("--starts", type=int, default=9, help="starts of Python for each library")
    options = parser.parse_args()
    if min(options.rounds, options.starts) < 2:
        parser.error("it takes at least 2 rounds and 2 starts")
    if subprocess.run(["cudagst-info"], check=False).returncode != 0:
        sys.exit("The benchmark needs what is missing above.")
    peers = []
    for peer in ("cupy", "cuda.core"):
        if is_installed(peer):
            peers.append(peer)
        else:
            print(f"Skipped {peer}, which {sys.executable} does not have.")
    measure_launches(options.rounds, peers)
    measure_start_up(options.starts, peers)
    measure_import()


if __name__ == "__main__":
    main()
