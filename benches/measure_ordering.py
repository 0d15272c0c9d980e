"""What waiting on the main loop, launching a graph and queuing memory operations cost."""

from contest import HERE, KERNEL, PROGRAMS, Contenders, Row, print_table, python_command, verdict

# The title, the batch, and the rows. No batch fills the stream.
TABLES = [
    (
        "From a launch to its callback on the main loop",
        100,
        [
            Row("raw launch and wait", "c", "raw-wait"),
            Row("C", "c", "callback", 3),
            Row("Python", "python", "callback"),
            Row("GJS", "gjs", "callback"),
        ],
    ),
    (
        "Host cost of launching a graph of 100 kernels",
        100,
        [
            Row("one raw cuLaunchKernel", "c", "raw"),
            Row("C", "c", "graph"),
            Row("Python", "python", "graph", 1),
            Row("GJS", "gjs", "graph", 1),
        ],
    ),
    (
        "Host cost of 64 memory operations",
        50,
        [Row("raw cuStreamBatchMemOp", "c", "raw-ops"), Row("C", "c", "ops", 1.2)],
    ),
]
FIGURES = [
    (Row("Percent of a core, for a 1 s kernel", "python", "processor", 2), 3),
    (Row("60 Hz timer, most ms late: at work", "python", "timer", 4), 5),
    (Row("60 Hz timer, most ms late: at rest", "python", "timer-at-rest"), 2),
    # Last, since clearing up after that many would count against the timer.
    (Row("Threads for 10,000 waits", "python", "threads", 1), 10_000),
]


def measure_ordering(rounds: int) -> None:
    commands = {
        "c": [str(PROGRAMS / "bench-ordering"), KERNEL],
        "python": python_command("ordering.py", KERNEL),
        "gjs": ["gjs", "-m", str(HERE / "ordering.js"), KERNEL],
    }
    with Contenders(commands) as contenders:
        print("\nWhile Python waits on the main loop")
        for row, count in FIGURES:
            figure = contenders.ask(row, count)
            print(f"{row.label:36}{figure:6.2f}  {verdict(figure, row.target)}")
        for title, batch, rows in TABLES:
            times = contenders.take_turns(rows, rounds, batch)
            print(f"\n{title}, over {rounds} rounds of {batch}")
            print_table(rows, times, "µs")
            # Only the first table needs a second thread.
            contenders.share_one_core()
