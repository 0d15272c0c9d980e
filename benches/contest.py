"""What the benchmarks share.

Each contender is a process that reads a request on each line, and answers with the nanoseconds that it took. They
take turns, so that a change in the machine's speed meets them all alike.
"""

import contextlib
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from readings import Reading
from targets import Target

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent / "programs"
KERNEL = str(HERE / "launch/launch.cu")


class Row(NamedTuple):
    label: str
    process: str
    way: str
    target: Target | None = None
    # Where the table of targets shows this row beside ours: under "raw", or a peer's module name.
    column: str = ""


class Contenders:
    def __init__(self, commands: dict[str, list[str]]) -> None:
        self.processes = {
            name: subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            for name, command in commands.items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        for process in self.processes.values():
            # After one has failed, another may be stuck.
            if failure:
                process.kill()
            process.communicate()

    def present(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row.process in self.processes]

    def share_one_core(self) -> None:
        for process in self.processes.values():
            os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})

    def ask(self, row: Row, *request: int) -> float:
        process = self.processes[row.process]
        assert process.stdin and process.stdout
        # One that has died gives no answer either.
        with contextlib.suppress(BrokenPipeError):
            print(row.way, *request, file=process.stdin, flush=True)
        answer = process.stdout.readline()
        if not answer:
            sys.exit(f"the contender {row.process} {ending(process.wait())} at {row.way}")
        return float(answer)

    def take_turns(self, rows: list[Row], rounds: int, *request: int) -> list[list[float]]:
        """Each round's microseconds for each row. The request ends with a count, which they are divided by."""

        def turn(row: Row) -> float:
            # The first batch brings this process's context back onto the GPU, and its code into the caches.
            self.ask(row, *request)
            return self.ask(row, *request) / request[-1] / 1000

        warm_up = rounds // 10
        return [[turn(row) for row in rows] for _ in range(warm_up + rounds)][warm_up:]


def take_turns_here(
    ways: Sequence[Callable[[], object]],
    rounds: int,
    count: int,
    wait: Callable[[], object],
    is_host_time: bool = False,
) -> list[list[float]]:
    """Like `Contenders.take_turns`, for calls in this process. The time includes the `wait` unless it is the host's."""

    def turn(way: Callable[[], object]) -> float:
        way()
        wait()
        start = time.perf_counter()
        for _ in range(count):
            way()
        queued = time.perf_counter()
        wait()
        return ((queued if is_host_time else time.perf_counter()) - start) / count * 1e6

    warm_up = 1 + rounds // 10
    return [[turn(way) for way in ways] for _ in range(warm_up + rounds)][warm_up:]


def python_command(script: str, *arguments: str) -> list[str]:
    return [sys.executable, str(HERE / script), *arguments]


def ending(status: int) -> str:
    return f"exited with {status}" if status >= 0 else f"died of signal {-status} ({signal.strsignal(-status)})"


def verdict(figure: float, target: Target | None) -> str:
    if target is None:
        return ""
    return f"target {target.limit}: {'met' if target.is_met_by(figure) else 'MISSED'}"


def medians_beside(ours: int, rows: list[Row], times: list[list[float]]) -> dict[str, float]:
    """The median of one of our rows, and of each row that has a column in the table of targets."""
    indexes = {"cudagst": ours} | {row.column: index for index, row in enumerate(rows) if row.column}
    return {column: statistics.median(each[index] for each in times) for column, index in indexes.items()}


def print_table(rows: list[Row], times: list[list[float]], unit: str, with_ratios: bool = True) -> Iterator[Reading]:
    """Each ratio is to the first row's time in the same round."""
    print(f"{'':36}{unit:>7}{'   ratio  quartiles' if with_ratios else ''}")
    for column, row in enumerate(rows):
        low, ratio, high = statistics.quantiles(each[column] / each[0] for each in times)
        ratios = f"{ratio:8.3f}  {low:.2f} to {high:.2f}  {verdict(ratio, row.target)}" if with_ratios else ""
        print(f"{row.label:36}{statistics.median(each[column] for each in times):7.3f}{ratios}")
        if row.target:
            figure, quartiles = (ratio, (low, high)) if with_ratios else (None, None)
            yield Reading(row.target, figure, quartiles, medians_beside(column, rows, times), unit)


def print_rates(rows: list[Row], times: list[list[float]]) -> Iterator[Reading]:
    """Each rate is a share of the first row's in the same round."""
    print(f"{'':36}{'µs':>6}    rate  quartiles")
    for column, row in enumerate(rows):
        low, rate, high = statistics.quantiles(each[0] / each[column] for each in times)
        figures = f"{statistics.median(each[column] for each in times):6.0f}{rate:8.3f}  {low:.2f} to {high:.2f}"
        print(f"{row.label:36}{figures}  {verdict(rate, row.target)}")
        if row.target:
            yield Reading(row.target, rate, (low, high), medians_beside(column, rows, times), "µs")


def print_figure(label: str, figure: float, target: Target | None) -> Iterator[Reading]:
    print(f"{label:36}{figure:6.2f}  {verdict(figure, target)}")
    if target:
        yield Reading(target, figure)
