"""The cost of a launch, the time to a first result, and the size of the import."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from contest import HERE, KERNEL, PROGRAMS, Contenders, Row, print_figure, print_table, python_command
from readings import Reading
from targets import Target

# Well short of the thousand or so launches that fill a stream, so that the GPU never sets the pace.
BATCH = 400
HEAP_TEST = "/launch/allocates-nothing"

IMPORT_SIZE = """
import gi
from gi.repository import Gio
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * __import__("mmap").PAGESIZE
before = resident()
gi.require_version("CudaGst", "1.0")
from gi.repository import CudaGst
CudaGst.get_version()
print(resident() - before)
print(len({line.split()[-1] for line in open("/proc/self/maps") if "/libcuda.so" in line}))
"""

ROWS = [
    Row("raw cuLaunchKernel", "c", "raw", column="raw"),
    Row("C", "c", "launch", Target.LAUNCH_C),
    Row("Vala", "vala", "launch", Target.LAUNCH_VALA),
    Row("Vala, building the list each time", "vala", "literal"),
    Row("Python", "cudagst", "launch", Target.LAUNCH_PYTHON),
    Row("GJS, a bound Launch", "gjs", "bound", Target.LAUNCH_GJS_BOUND),
    Row("GJS, launch", "gjs", "launch", Target.LAUNCH_GJS),
    Row("GJS, launch through cudagst.js", "gjs-module", "launch", Target.LAUNCH_GJS_MODULE),
    Row("CuPy", "cupy", "launch", column="cupy"),
    Row("cuda.core", "cuda.core", "launch", column="cuda.core"),
]
START_UP_TABLES = {
    "without NumPy": [
        Row("Python and the driver's start alone", "python", "floor", column="raw"),
        Row("CudaGst", "python", "plain", Target.START_UP),
    ],
    "with NumPy": [
        Row("the same, importing NumPy too", "python", "floor-numpy", column="raw"),
        Row("CudaGst", "python", "numpy", Target.START_UP_NUMPY),
        Row("CuPy", "python", "cupy", column="cupy"),
    ],
}


def measure_launches(rounds: int, peers: list[str]) -> Iterator[Reading]:
    libraries = ["cudagst", *(peer for peer in peers if peer != "torch")]
    commands = {
        "c": [str(PROGRAMS / "bench-c"), KERNEL],
        "vala": [str(PROGRAMS / "bench-vala"), KERNEL],
        "gjs": ["gjs", "-m", str(HERE / "launch/launch.js"), KERNEL],
        "gjs-module": ["gjs", "-m", str(HERE / "launch/launch.js"), KERNEL, "module"],
        **{library: python_command("launch/launch.py", library, KERNEL) for library in libraries},
    }
    with Contenders(commands) as contenders:
        rows = contenders.present(ROWS)
        contenders.take_turns(rows, 1, BATCH)
        contenders.share_one_core()
        times = contenders.take_turns(rows, rounds, BATCH)
    print(f"\nHost cost of a launch with five arguments, over {rounds} rounds of {BATCH}")
    yield from print_table(rows, times, "µs")


def measure_heap() -> Iterator[Reading]:
    """The C suite counts the calls to malloc, and its test passes only if there are none."""
    test = subprocess.run([PROGRAMS / "test-c", "-p", HEAP_TEST], stdout=subprocess.PIPE, text=True, check=False)
    # GLib succeeds when no test has that path, too.
    if test.returncode != 0 or f"ok 1 {HEAP_TEST}" not in test.stdout.splitlines():
        sys.exit(f"the C test {HEAP_TEST} did not pass")
    print("\nLaunches from C")
    yield from print_figure("Allocations on the heap", 0, Target.LAUNCH_HEAP)


def time_to_first_result(way: str, environment: dict[str, str]) -> float:
    command = python_command("launch/first_result.py", way, KERNEL)
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        if not process.stdout or process.stdout.readline() != "done\n":
            sys.exit(f"{way} gave no result")
        return time.perf_counter() - start


def keeping_bytecode_in(folder: str) -> dict[str, str]:
    """The environment in which one start gives every module its bytecode, however it was installed."""
    return os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}


def measure_start_up(starts: int, peers: list[str]) -> Iterator[Reading]:
    with tempfile.TemporaryDirectory() as bytecode:
        environment = keeping_bytecode_in(bytecode)
        for title, table in START_UP_TABLES.items():
            rows = [row for row in table if row.way != "cupy" or "cupy" in peers]
            # The first round fills the caches of kernels and bytecode.
            times = [[time_to_first_result(row.way, environment) for row in rows] for _ in range(1 + starts)][1:]
            print(f"\nFrom the start of Python to its first result, {title}, over {starts} starts")
            yield from print_table(rows, times, "s")


def measure_import() -> Iterator[Reading]:
    with tempfile.TemporaryDirectory() as bytecode:
        command, environment = [sys.executable, "-c", IMPORT_SIZE], keeping_bytecode_in(bytecode)
        _, warm = (subprocess.check_output(command, env=environment) for _ in range(2))
    size, drivers = map(int, warm.split())
    print("\nWhat importing the library adds to GIO")
    yield from print_figure("Resident memory, MB", size / 1e6, Target.IMPORT_SIZE)
    yield from print_figure("Drivers", drivers, Target.IMPORT_DRIVERS)
