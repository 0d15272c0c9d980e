"""What waiting on the main loop, launching a graph and queuing memory operations cost."""

from collections.abc import Iterator

from contest import HERE, KERNEL, PROGRAMS, Contenders, Row, print_figure, print_table, python_command
from readings import Reading
from targets import Target

# The title, the batch, and the rows. No batch fills the stream.
TABLES = [
    (
        "From a launch to its callback on the main loop",
        100,
        [
            Row("raw launch and wait", "c", "raw-wait", column="raw"),
            Row("C", "c", "callback", Target.CALLBACK_C),
            Row("Python", "python", "callback", Target.CALLBACK_PYTHON),
            Row("GJS", "gjs", "callback", Target.CALLBACK_GJS),
        ],
    ),
    (
        "Host cost of launching a graph of 100 kernels",
        100,
        [
            Row("one raw cuLaunchKernel", "c", "raw", column="raw"),
            Row("C", "c", "graph"),
            Row("Python", "python", "graph", Target.GRAPH_PYTHON),
            Row("GJS", "gjs", "graph", Target.GRAPH_GJS),
        ],
    ),
    (
        "Host cost of 64 memory operations",
        50,
        [Row("raw cuStreamBatchMemOp", "c", "raw-ops", column="raw"), Row("C", "c", "ops", Target.MEMORY_OPERATIONS)],
    ),
]
FIGURES = [
    (Row("Percent of a core, for a 1 s kernel", "python", "processor", Target.WAITING_PROCESSOR), 3),
    (Row("60 Hz timer, most ms late: at work", "python", "timer", Target.TIMER_LATENESS), 5),
    (Row("60 Hz timer, most ms late: at rest", "python", "timer-at-rest"), 2),
    # Last, since clearing up after that many would count against the timer.
    (Row("Threads for 10,000 waits", "python", "threads", Target.WAITING_THREADS), 10_000),
]


def measure_ordering(rounds: int) -> Iterator[Reading]:
    commands = {
        "c": [str(PROGRAMS / "bench-ordering"), KERNEL],
        "python": python_command("ordering/ordering.py", KERNEL),
        "gjs": ["gjs", "-m", str(HERE / "ordering/ordering.js"), KERNEL],
    }
    with Contenders(commands) as contenders:
        print("\nWhile Python waits on the main loop")
        for row, count in FIGURES:
            yield from print_figure(row.label, contenders.ask(row, count), row.target)
        for title, batch, rows in TABLES:
            times = contenders.take_turns(rows, rounds, batch)
            print(f"\n{title}, over {rounds} rounds of {batch}")
            yield from print_table(rows, times, "µs")
            # Only the first table needs a second thread.
            contenders.share_one_core()
