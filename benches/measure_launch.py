"""The cost of a launch, the time to a first result, and the size of the import."""

import os
import subprocess
import sys
import tempfile
import time

from contest import HERE, KERNEL, PROGRAMS, Contenders, Row, print_table, python_command, verdict

# Well short of the thousand or so launches that fill a stream, so that the GPU never sets the pace.
BATCH = 400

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


def measure_launches(rounds: int, peers: list[str]) -> None:
    libraries = ["cudagst", *(peer for peer in peers if peer != "torch")]
    commands = {
        "c": [str(PROGRAMS / "bench-c"), KERNEL],
        "vala": [str(PROGRAMS / "bench-vala"), KERNEL],
        "gjs": ["gjs", "-m", str(HERE / "launch.js"), KERNEL],
        **{library: python_command("launch.py", library, KERNEL) for library in libraries},
    }
    with Contenders(commands) as contenders:
        rows = contenders.present(ROWS)
        contenders.take_turns(rows, 1, BATCH)
        contenders.share_one_core()
        times = contenders.take_turns(rows, rounds, BATCH)
    print(f"\nHost cost of a launch with five arguments, over {rounds} rounds of {BATCH}")
    print_table(rows, times, "µs")


def time_to_first_result(way: str, environment: dict[str, str]) -> float:
    command = python_command("first_result.py", way, KERNEL)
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
