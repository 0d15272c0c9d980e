"""Measures CudaGst on the GPU, beside the raw driver, CuPy, cuda.core and PyTorch."""

import argparse
import importlib.util
import subprocess
import sys
from collections.abc import Callable

from measure_exchange import measure_all_reduce, measure_exchange
from measure_interop import measure_interop
from measure_launch import measure_import, measure_launches, measure_start_up
from measure_memory import measure_allocation, measure_endurance, measure_staging, measure_transfers
from measure_ordering import measure_ordering
from measure_video import measure_video


def is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def main() -> None:
    peers: list[str] = []
    parts: dict[str, Callable[[], None]] = {
        "launch": lambda: measure_launches(options.rounds, peers),
        "start-up": lambda: measure_start_up(options.repeats, peers),
        "import": measure_import,
        "allocation": lambda: measure_allocation(options.rounds, peers),
        "transfers": lambda: measure_transfers(options.repeats, peers),
        "staging": measure_staging,
        "ordering": lambda: measure_ordering(max(2, options.rounds // 4)),
        "interop": lambda: measure_interop(max(2, options.rounds // 4)),
        "exchange": lambda: measure_exchange(options.rounds, peers),
        "all-reduce": lambda: measure_all_reduce(max(2, options.rounds // 8), peers),
        "video": lambda: measure_video(options.repeats, peers),
        "endurance": measure_endurance,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default, all")
    parser.add_argument("--rounds", type=int, default=200, help="batches of launches or allocations for each row")
    parser.add_argument(
        "--repeats", type=int, default=9, help="starts of Python, batches of transfers, or runs of a clip"
    )
    options = parser.parse_args()
    if min(options.rounds, options.repeats) < 2:
        parser.error("it takes at least 2 rounds and 2 repeats")
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}; there are {', '.join(parts)}")
    if subprocess.run(["cudagst-info"], check=False).returncode != 0:
        sys.exit("The benchmark needs what is missing above.")
    for peer in ("cupy", "cuda.core", "torch"):
        if is_installed(peer):
            peers.append(peer)
        else:
            print(f"Skipped {peer}, which {sys.executable} does not have.")
    for part in options.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
