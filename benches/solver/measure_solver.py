"""A whole job: an iterative solver, launched plainly and as a graph, beside CuPy and cuda.core."""

import contextlib
import statistics
import sys
from collections.abc import Iterator

from contest import HERE, Contenders, Row, print_table, python_command
from readings import Reading
from targets import PEERS, Target

# A thousand launches, which a stream has room for.
ITERATIONS = 20
# Where the arrays lie in the GPU's memory moves a graph's time by a few percent, in every library.
MOST_PLACEMENTS = 8
TABLES = {
    "launched plainly": [
        Row("raw cuLaunchKernel, from C", "cudagst", "raw", column="raw"),
        Row("CuPy", "cupy", "plain", column="cupy"),
        Row("cuda.core", "cuda.core", "plain", column="cuda.core"),
        Row("CudaGst", "cudagst", "plain", Target.SOLVER_PLAIN),
        Row("CudaGst, with bound Launches", "cudagst", "bound"),
    ],
    "as a graph": [
        Row("CuPy", "cupy", "graph", column="cupy"),
        Row("cuda.core", "cuda.core", "graph", column="cuda.core"),
        Row("CudaGst", "cudagst", "graph", Target.SOLVER_GRAPH),
    ],
}


def baseline_first(rows: list[Row], times: list[list[float]]) -> tuple[list[Row], list[list[float]]]:
    """The raw driver, or else the faster peer. That is chosen once, or between peers that tie noise would win."""
    peers = [index for index, row in enumerate(rows) if row.column]
    order = sorted(peers, key=lambda it: (rows[it].column in PEERS, statistics.median(each[it] for each in times)))
    order += [index for index in range(len(rows)) if index not in peers]
    return [rows[index] for index in order], [[each[index] for index in order] for each in times]


def measure_solver(rounds: int, peers: list[str]) -> Iterator[Reading]:
    libraries = ["cudagst", *(peer for peer in peers if peer != "torch")]
    commands = {
        library: python_command("solver/solver.py", library, str(HERE / "solver/solver.cu")) for library in libraries
    }
    times: dict[str, list[list[float]]] = {title: [] for title in TABLES}
    placements = max(1, min(MOST_PLACEMENTS, rounds // 10))
    # All stay until the end, or each set of processes would get the memory of the one before.
    with contextlib.ExitStack() as stack:
        for _ in range(placements):
            contenders = stack.enter_context(Contenders(commands))
            tables = {title: contenders.present(rows) for title, rows in TABLES.items()}
            contenders.take_turns([row for rows in tables.values() for row in rows], 1, ITERATIONS)
            contenders.share_one_core()
            for title, rows in tables.items():
                times[title] += contenders.take_turns(rows, rounds // placements, ITERATIONS)
            if wrong := [library for library in libraries if contenders.ask(Row("", library, "wrong"), 0)]:
                sys.exit(f"the result of {' and '.join(wrong)} is not NumPy's")
    for title, rows in tables.items():
        print(f"\nAn iteration of the solver, {title}, over {len(times[title])} solves of {ITERATIONS}")
        yield from print_table(*baseline_first(rows, times[title]), "µs", with_ratios=any(row.column for row in rows))
