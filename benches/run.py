"""Measures CudaGst on the GPU, beside the raw driver, CuPy, cuda.core and PyTorch, and ends with a table of targets.

Exits with 1 if a part failed or hung. A target that is missed or skipped is no failure.
"""

import argparse
import contextlib
import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import table
from contest import HERE, ending
from parts import PARTS
from readings import Outcome, read_outcome
from targets import PEERS


def is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def supervise(command: list[str], timeout: float) -> Outcome:
    """Runs a part, which is given the file for its records last."""
    with tempfile.NamedTemporaryFile("r") as records:
        # In a group of its own, so that its contenders can be stopped with it and leave the GPU to the next part.
        process = subprocess.Popen([*command, records.name], stdin=subprocess.DEVNULL, start_new_session=True)
        try:
            status = process.wait(timeout)
            failure = f"the part {ending(status)}" if status else ""
        except subprocess.TimeoutExpired:
            failure = f"stopped after {timeout:g} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        outcome = read_outcome(records.read())
    outcome.failed = outcome.failed or failure
    return outcome


def describe_machine(timeout: float) -> str:
    try:
        info = subprocess.run(["cudagst-info"], stdout=subprocess.PIPE, text=True, timeout=timeout, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"The benchmark needs cudagst-info: {error}")
    print(info.stdout, end="", flush=True)
    if info.returncode != 0:
        sys.exit("The benchmark needs what is missing above.")
    return info.stdout


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=200, help="batches of launches or allocations for each row")
    parser.add_argument(
        "--repeats", type=int, default=9, help="starts of Python, batches of transfers, or runs of a clip"
    )
    parser.add_argument("--timeout", type=float, default=600, metavar="SECONDS", help="after which a part is stopped")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the table there too")
    options = parser.parse_args()
    if min(options.rounds, options.repeats) < 2:
        parser.error("it takes at least 2 rounds and 2 repeats")
    if not options.timeout > 0:
        parser.error("the timeout must be above 0")
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; there are {', '.join(PARTS)}")
    try:
        if options.json:
            options.json.open("a").close()
    except OSError as error:
        parser.error(f"cannot write {options.json}: {error.strerror}")
    return options


def main() -> None:
    options = parse_options()
    # These do not reach a part's own group, so leave by way of the code that stops it.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    machine, peers, lines = describe_machine(options.timeout), list(filter(is_installed, PEERS)), []
    for peer in PEERS:
        if peer not in peers:
            print(f"Skipped {peer}, which {sys.executable} does not have.", flush=True)
    for part in dict.fromkeys(options.parts or PARTS):
        command = [sys.executable, "-u", str(HERE / "parts.py"), part, str(options.rounds), str(options.repeats)]
        lines += table.lines_of(part, supervise([*command, *peers], options.timeout), peers)
        # After each part, so that a run which is cut off leaves what it has.
        if options.json:
            options.json.write_text(table.as_json(lines, machine))
    print(f"\n{table.as_text(lines)}")
    sys.exit(int(table.any_failed(lines)))


if __name__ == "__main__":
    main()
