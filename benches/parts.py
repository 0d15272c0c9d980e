"""parts.py PART ROUNDS REPEATS [PEER...] RECORDS_FILE: measures one part, in a process that run.py can stop."""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple, TextIO

from computing.measure_computing import measure_computing
from computing.measure_mapping import measure_mapping
from exchange.measure_exchange import measure_all_reduce, measure_exchange
from interop.measure_interop import measure_interop
from kernels.measure_compiling import measure_compiling
from kernels.measure_views import measure_views
from launch.measure_launch import measure_heap, measure_import, measure_launches, measure_start_up
from memory.measure_memory import measure_allocation, measure_endurance, measure_staging, measure_transfers
from ordering.measure_ordering import measure_ordering
from readings import Reading, Skipped, write_record
from solver.measure_loops import measure_loops
from solver.measure_solver import measure_solver
from streams.measure_streams import measure_against_first_release, measure_streams
from video.measure_analytics import measure_analytics, measure_long_batching
from video.measure_video import measure_video


class Settings(NamedTuple):
    rounds: int
    repeats: int
    peers: list[str]


PARTS: dict[str, Callable[[Settings], Iterator[Reading]]] = {
    "launch": lambda settings: measure_launches(settings.rounds, settings.peers),
    "heap": lambda _: measure_heap(),
    "views": lambda settings: measure_views(settings.rounds),
    "compiling": lambda settings: measure_compiling(settings.repeats),
    "computing": lambda settings: measure_computing(max(2, settings.rounds // 16), settings.peers),
    "mapping": lambda settings: measure_mapping(settings.rounds, settings.repeats, settings.peers),
    "solver": lambda settings: measure_solver(settings.rounds, settings.peers),
    "loops": lambda settings: measure_loops(max(2, settings.rounds // 10), settings.peers),
    "start-up": lambda settings: measure_start_up(settings.repeats, settings.peers),
    "import": lambda _: measure_import(),
    "allocation": lambda settings: measure_allocation(settings.rounds, settings.peers),
    "transfers": lambda settings: measure_transfers(settings.repeats, settings.peers),
    "staging": lambda _: measure_staging(),
    "ordering": lambda settings: measure_ordering(max(2, settings.rounds // 4)),
    "streams": lambda settings: measure_streams(max(2, settings.rounds // 4)),
    "first-release": lambda settings: measure_against_first_release(settings.rounds),
    "interop": lambda settings: measure_interop(max(2, settings.rounds // 4)),
    "exchange": lambda settings: measure_exchange(settings.rounds, settings.peers),
    "all-reduce": lambda settings: measure_all_reduce(max(2, settings.rounds // 8), settings.peers),
    "video": lambda settings: measure_video(settings.repeats, settings.peers),
    "analytics": lambda settings: measure_analytics(
        max(2, settings.rounds // 8), max(2, settings.repeats // 3), settings.peers
    ),
    "long-batching": lambda _: measure_long_batching(),
    "endurance": lambda _: measure_endurance(),
}


def measure(part: str, settings: Settings, records: TextIO) -> None:
    try:
        for reading in PARTS[part](settings):
            write_record(records, reading)
    except Skipped as reason:
        write_record(records, {"skipped": str(reason)})
    except SystemExit as reason:
        write_record(records, {"failed": str(reason)})
        raise
    except Exception as error:
        write_record(records, {"failed": f"{type(error).__name__}: {error}"})
        raise


if __name__ == "__main__":
    part, rounds, repeats, *peers, path = sys.argv[1:]
    with open(path, "w") as records:
        measure(part, Settings(int(rounds), int(repeats), peers), records)
