"""What automatic ordering and release cost, beside events by hand and beside the first release."""

import os
from collections.abc import Iterator

from contest import KERNEL, PROGRAMS, Contenders, Row, print_figure, print_rates, print_table, python_command
from launch.measure_launch import BATCH
from readings import Reading, Skipped
from targets import Target

CHUNK, BUSY_STREAMS, CACHED_BLOCKS = 16 << 20, 1000, 50_000
FIRST_RELEASE = "CUDAGST_FIRST_RELEASE"
# Where a process's memory happens to lie moves its time by more than the target allows, so each is started anew.
PLACEMENTS = 10

# The title, the batch, and the rows.
TABLES = [
    (
        "Host cost of a launch that alternates between two streams, from C",
        200,
        [Row("events by hand", "c", "by-hand", column="raw"), Row("automatic", "c", "alternate", Target.ALTERNATE_C)],
    ),
    (
        "The same from Python",
        200,
        [
            Row("events by hand", "python", "alternate-by-hand", column="raw"),
            Row("automatic", "python", "alternate", Target.ALTERNATE_PYTHON),
        ],
    ),
    (
        "Tensor.new",
        1000,
        [
            Row("with no busy stream", "python", "new", column="raw"),
            Row("with 1,000", "python", "new-beside-busy", Target.NEW_BESIDE_BUSY),
        ],
    ),
    (
        "A miss in the pinned cache",
        20,
        [Row("empty", "python", "miss", column="raw"), Row("with 50,000 blocks", "cached", "miss", Target.PINNED_MISS)],
    ),
]
PIPELINE = [
    Row("events by hand", "python", "pipeline-by-hand", column="raw"),
    Row("automatic", "python", "pipeline", Target.DOUBLE_BUFFERING),
]
FIGURES = [
    (Row("Threads for a wait on 1,000 streams", "python", "threads", Target.THREADS_FOR_STREAMS), 1),
    (Row("Most ms from Ctrl-C to its exception", "python", "interrupt", Target.INTERRUPTION), 2),
]


def measure_streams(rounds: int) -> Iterator[Reading]:
    def python(cached_blocks: int) -> list[str]:
        return python_command("streams/streams.py", KERNEL, str(CHUNK), str(BUSY_STREAMS), str(cached_blocks))

    commands = {"c": [str(PROGRAMS / "bench-streams"), KERNEL], "python": python(0), "cached": python(CACHED_BLOCKS)}
    with Contenders(commands) as contenders:
        contenders.share_one_core()
        times = contenders.take_turns(PIPELINE, rounds, 32)
        print(f"\nA chunk of a double-buffered upload and computation, over {rounds} rounds of 32")
        yield from print_rates(PIPELINE, times)
        for title, batch, rows in TABLES:
            times = contenders.take_turns(rows, rounds, batch)
            print(f"\n{title}, over {rounds} rounds of {batch}")
            yield from print_table(rows, times, "µs")
        print("\nWaiting in Python")
        for row, count in FIGURES:
            yield from print_figure(row.label, contenders.ask(row, count), row.target)


def measure_against_first_release(rounds: int) -> Iterator[Reading]:
    if not (prefix := os.environ.get(FIRST_RELEASE)):
        raise Skipped(f"needs {FIRST_RELEASE}, the prefix of an install of 0.1.0")
    folders = {"LD_LIBRARY_PATH": "lib", "GI_TYPELIB_PATH": "lib/girepository-1.0", "PYTHONPATH": "lib/python"}
    with_first = ["env", *(f"{name}={prefix}/{path}:{os.environ.get(name, '')}" for name, path in folders.items())]
    for language, command, target in [
        ("C", [str(PROGRAMS / "bench-c"), KERNEL], Target.FIRST_RELEASE_C),
        ("Python", python_command("launch/launch.py", "cudagst", KERNEL), Target.FIRST_RELEASE_PYTHON),
    ]:
        rows, times = [Row("0.1.0", "first", "launch", column="raw"), Row("today", "today", "launch", target)], []
        for _ in range(min(PLACEMENTS, rounds)):
            with Contenders({"first": [*with_first, *command], "today": command}) as contenders:
                contenders.take_turns(rows, 1, BATCH)
                contenders.share_one_core()
                times += contenders.take_turns(rows, max(1, rounds // PLACEMENTS), BATCH)
        print(f"\nHost cost of a launch on one stream from {language}, over {len(times)} rounds of {BATCH}")
        yield from print_table(rows, times, "µs")
