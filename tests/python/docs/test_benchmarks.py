"""The benchmark's table is right, and its parts run. Nothing here depends on how long anything takes."""

import io
import json
import os
import select
import sys
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest
from support import CONNECTIONS, ROOT, last_launch, needs_gpu, needs_stand_in, run

BENCHES = ROOT / "benches"
sys.path.append(str(BENCHES))
import contest
import parts
import table
from launch import measure_launch
from ordering import measure_ordering
from readings import Outcome, Reading, read_outcome
from run import supervise
from solver import solver
from streams import measure_streams
from targets import PEERS, Target

from interop import measure_interop
from memory import measure_memory
from video import measure_video

ALL_PEERS = list(PEERS)


def targets_of(part):
    return {target for target in Target if target.part == part}


def verdicts(part, outcome, peers=ALL_PEERS):
    return [(line.verdict, line.note) for line in table.lines_of(part, outcome, peers)]


def measured(part, peers=(), rounds=2):
    records = io.StringIO()
    parts.measure(part, parts.Settings(rounds, 2, list(peers)), records)
    return read_outcome(records.getvalue())


def by_target(outcome):
    return {reading.target: reading for reading in outcome.readings}


def bench(*arguments, **variables):
    return run([sys.executable, BENCHES / "run.py", "--rounds=2", "--repeats=2", *arguments], **variables)


@pytest.fixture(autouse=True)
def with_the_drivers_own_number_of_connections(monkeypatch):
    monkeypatch.delenv(CONNECTIONS, raising=False)


def test_the_parts_are_those_that_have_targets():
    assert list(parts.PARTS) == list(dict.fromkeys(target.part for target in Target))


@pytest.mark.parametrize(
    ("target", "below", "at", "above"),
    [
        (Target.LAUNCH_C, "met", "met", "missed"),
        (Target.VULKAN_HOST_GROWTH, "met", "missed", "missed"),
        (Target.UPLOAD, "missed", "met", "met"),
    ],
)
def test_a_figure_beside_its_limit(target, below, at, above):
    outcomes = [Outcome([Reading(target, target.limit + step)]) for step in (-0.001, 0, 0.001)]
    row = [each for each in Target if each.part == target.part].index(target)
    assert [verdicts(target.part, outcome)[row][0] for outcome in outcomes] == [below, at, above]


def test_the_faster_of_two_peers_needs_both():
    outcome = Outcome([Reading(Target.SOLVER_PLAIN, 0.1), Reading(Target.SOLVER_GRAPH, 0.1)])
    assert verdicts("solver", outcome, ["cupy"]) == [("met", ""), ("skipped", "needs cuda.core")]


def test_a_row_with_no_figure_says_why():
    first = [Reading(Target.IMPORT_SIZE, 1)]
    assert verdicts("import", Outcome(first, skipped="no tool")) == [("met", ""), ("skipped", "no tool")]
    assert verdicts("import", Outcome(first, failed="it hung")) == [("met", ""), ("failed", "it hung")]
    assert verdicts("import", Outcome(first)) == [("met", ""), ("failed", "the part gave no figure")]


def test_a_failure_that_costs_no_row_has_its_own():
    outcome = Outcome([Reading(Target.LAUNCH_HEAP, 0)], failed="it hung")
    assert verdicts("heap", outcome) == [("met", ""), ("failed", "it hung")]


def part_that(script):
    """A part that reports one figure, and is in the middle of a second when it does what the script says."""
    prologue = f"""
        import os, subprocess, sys, time
        sys.path.append({str(BENCHES)!r})
        from readings import Reading, Target, write_record
        records = open(sys.argv[1], "w")
        write_record(records, Reading(Target.IMPORT_SIZE, 1))
        print('{{"target": "IMP', end="", file=records, flush=True)
    """
    return [sys.executable, "-c", textwrap.dedent(prologue) + script]


@pytest.mark.parametrize(
    ("script", "why"), [("os._exit(3)", "the part exited with 3"), ("os.kill(os.getpid(), 9)", "died of signal 9")]
)
def test_a_part_that_dies_keeps_its_figures(script, why):
    outcome = supervise(part_that(script), 60)
    assert outcome.readings == [Reading(Target.IMPORT_SIZE, 1)] and why in outcome.failed


def test_a_parts_contenders_end_with_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        outcome = supervise(part_that(f"subprocess.Popen(['sleep', '60'], stdout=open({str(pipe)!r}, 'w'))"), 60)
        # The pipe ends when its last writer does.
        assert not outcome.failed and select.select([reader], [], [], 30)[0] and reader.read() == b""


def test_a_part_that_hangs_is_stopped():
    assert supervise(part_that("time.sleep(60)"), 0.2).failed == "stopped after 0.2 s"


def test_the_command_goes_on_after_a_failure(tmp_path):
    (tmp_path / "gjs").write_text("#!/bin/sh\nexit 7\n")
    (tmp_path / "gjs").chmod(0o755)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules.update(cupy=None, cuda=None, torch=None)")
    paths = {name: f"{tmp_path}:{os.environ.get(name, '')}" for name in ("PATH", "PYTHONPATH")}
    result = bench("allocation", "video", "heap", "--json", tmp_path / "table.json", **paths)
    rows = {row["name"]: row for row in json.loads((tmp_path / "table.json").read_text())["rows"]}
    assert result.returncode == 1 and result.stdout.endswith("1 met, 0 missed, 3 skipped, 2 failed\n")
    assert rows["allocate_c"]["note"] == "the contender gjs exited with 7 at allocate"
    assert (rows["element_4k"]["verdict"], rows["element_4k"]["note"]) == ("skipped", "needs PyTorch")
    assert (rows["launch_heap"]["verdict"], rows["launch_heap"]["figure"]) == ("met", 0)


def test_the_command_succeeds_when_no_part_fails():
    result = bench("import")
    (row,) = (line for line in result.stdout.splitlines() if "drivers loaded" in line)
    assert (result.returncode, result.stderr) == (0, "") and row.endswith(" met")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["lunch"], "there is no part lunch"), (["--timeout=0"], "above 0"), (["--json", BENCHES], "cannot write")],
)
def test_bad_options(arguments, words):
    result = bench(*arguments)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_a_heap_test_that_did_not_run_is_no_success(monkeypatch):
    monkeypatch.setattr(measure_launch, "HEAP_TEST", "/absent")
    with pytest.raises(SystemExit, match="/absent did not pass"):
        measured("heap")


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(measure_memory, "LARGE", 1 << 20)
    monkeypatch.setattr(measure_memory, "LARGEST", 16 << 20)
    monkeypatch.setattr(measure_memory, "ROUNDS_BETWEEN_READINGS", 80)
    for name, value in {"CHUNK": 1024, "BUSY_STREAMS": 10, "CACHED_BLOCKS": 10}.items():
        monkeypatch.setattr(measure_streams, name, value)
    # Any install can stand for the first release.
    monkeypatch.setenv(measure_streams.FIRST_RELEASE, str(ROOT.parents[2]))
    counts = {"processor": 1, "timer": 1, "timer-at-rest": 0, "threads": 10}
    monkeypatch.setattr(measure_ordering, "FIGURES", [(row, counts[row.way]) for row, _ in measure_ordering.FIGURES])


@pytest.mark.parametrize(
    "part",
    [
        *("launch", "allocation", "transfers", "staging", "ordering", "streams", "first-release", "endurance"),
        *("views", "mapping"),
        *(pytest.param(part, marks=needs_gpu) for part in ("solver", "start-up")),
    ],
)
def test_a_part_runs_to_its_rows(part, little_work):
    outcome = measured(part)
    assert outcome.readings
    for line in table.lines_of(part, outcome, []):
        assert line.verdict in (("skipped",) if Target[line.name.upper()].peers else ("met", "missed"))


@needs_stand_in
@pytest.mark.parametrize(("part", "why"), [("solver", "cudagst is not NumPy's"), ("start-up", "gave no result")])
def test_a_wrong_result_gets_no_time(part, why):
    outcome = supervise([sys.executable, BENCHES / "parts.py", part, "2", "2"], 60)
    assert not outcome.readings and why in outcome.failed


@needs_stand_in
def test_each_way_of_solving_is_50_launches_an_iteration():
    ours = solver.cudagst((BENCHES / "solver/solver.cu").read_text())
    for way in ("raw", "plain", "bound", "graph"):
        before = last_launch().count
        solver.time_solve(ours, way, 3)
        assert last_launch().count - before == 150


def test_numpys_solve_approaches_the_solution():
    def residual(field):
        neighbours = field[1:-1, :-2] + field[1:-1, 2:] + field[:-2, 1:-1] + field[2:, 1:-1]
        return np.abs(neighbours - 4 * field[1:-1, 1:-1] + solver.SPACING_SQUARED * solver.LOAD[1:-1, 1:-1]).mean()

    start, early, late = map(solver.with_numpy, (0, 1, 20))
    assert late.dtype == np.float32 and residual(late) < residual(early) < residual(start)


@pytest.fixture
def answers(monkeypatch, tmp_path):
    """Replaces the contenders by set answers: microseconds by process and way, or by process, and otherwise 1."""
    microseconds = {}

    def start(self, commands):
        self.processes = {name: SimpleNamespace(communicate=list, kill=list) for name in commands}

    def ask(self, row, *request):
        assert row.process in self.processes
        time = microseconds.get((row.process, row.way), microseconds.get(row.process, 1))
        return 1000 * (time(*request) if callable(time) else time) * (request[-1] if request else 1)

    for name, method in {"__init__": start, "ask": ask, "share_one_core": lambda _: None}.items():
        monkeypatch.setattr(contest.Contenders, name, method)
    monkeypatch.setattr(measure_launch, "time_to_first_result", lambda way, _: 1)
    monkeypatch.setattr(measure_interop, "os", SimpleNamespace(environ={}))
    monkeypatch.setattr(measure_video, "HERE", tmp_path / "benches")
    (tmp_path / "clips").mkdir()
    (tmp_path / "gst-inspect-1.0").write_text("#!/bin/sh\n")
    (tmp_path / "gst-inspect-1.0").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(measure_streams.FIRST_RELEASE, str(tmp_path))
    return microseconds


WITHOUT_CONTENDERS = ("heap", "import", "staging", "endurance", "views", "compiling", "computing", "mapping")
WITHOUT_CONTENDERS += ("analytics", "long-batching", "loops")


@pytest.mark.parametrize("part", [part for part in parts.PARTS if part not in WITHOUT_CONTENDERS])
def test_with_every_peer_a_part_reports_each_target_once(part, answers):
    readings = measured(part, ALL_PEERS).readings
    assert len(readings) == len(targets_of(part)) and {reading.target for reading in readings} == targets_of(part)
    for reading in readings:
        assert reading.figure is not None
        assert not reading.quartiles or ("cudagst" in reading.medians and len(reading.medians) > 1)


def test_the_solver_is_compared_with_the_driver_and_its_graph_with_the_faster_peer(answers):
    answers.update({"cudagst": 2, "cupy": 8, "cuda.core": 3, ("cupy", "graph"): 1, ("cudagst", "raw"): 4})
    plain, graph = measured("solver", ALL_PEERS).readings
    assert (plain.figure, plain.medians) == (0.5, {"cudagst": 2, "raw": 4, "cupy": 8, "cuda.core": 3})
    assert (graph.figure, graph.medians) == (2, {"cudagst": 2, "cupy": 1, "cuda.core": 3})


def test_one_lucky_placement_does_not_decide_the_solver(answers, monkeypatch):
    start, placements = contest.Contenders.__init__, []

    def place(self, commands):
        start(self, commands)
        placements.append(self)
        answers["cudagst", "raw"] = 1
        answers["cudagst"] = 0.5 if len(placements) == 1 else 2

    monkeypatch.setattr(contest.Contenders, "__init__", place)
    assert [reading.figure for reading in measured("solver", ALL_PEERS, 200).readings] == [2, 2]
    assert len(placements) == 8


def test_transfers_are_compared_with_the_faster_peer_and_at_the_worst_size(answers):
    answers.update({"cupy": 8, "torch": 6, ("cudagst", "upload"): lambda size, _: 16 if size == 64 << 10 else 2})
    readings = by_target(measured("transfers", ALL_PEERS))
    assert readings[Target.UPLOAD].figure == 3
    assert (readings[Target.WORST_UPLOAD].figure, readings[Target.WORST_UPLOAD].note) == (0.5, "at 64 KiB")


@pytest.mark.parametrize(
    ("spoil", "lacking"),
    [
        (lambda folder: (folder / "gst-inspect-1.0").unlink(), "needs gst-inspect-1.0"),
        (lambda folder: (folder / "gst-inspect-1.0").write_text("#!/bin/sh\nexit 1\n"), "GStreamer's nvh264dec"),
        (lambda folder: (folder / "clips").rmdir(), "needs the clips"),
    ],
)
def test_video_is_skipped_for_what_is_absent(answers, tmp_path, spoil, lacking):
    spoil(tmp_path)
    rows = verdicts("video", measured("video", ALL_PEERS))
    assert len(rows) == 3 and all(verdict == "skipped" and lacking in note for verdict, note in rows)
