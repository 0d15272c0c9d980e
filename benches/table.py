"""The table that ends a run: each target, what was measured, and the verdict."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field

from readings import Outcome, Reading
from targets import PEERS, Target

LIBRARIES = {"cudagst": "CudaGst", "raw": "raw", **PEERS}
VERDICTS = ("met", "missed", "skipped", "failed")


@dataclass
class Line:
    part: str
    name: str
    label: str
    verdict: str
    note: str = ""
    relation: str | None = None
    limit: float | None = None
    figure: float | None = None
    quartiles: tuple[float, float] | None = None
    medians: dict[str, float] = field(default_factory=dict)
    unit: str = ""


def judge(target: Target, reading: Reading, outcome: Outcome, peers: list[str]) -> tuple[str, str]:
    # Beside only one of two peers, a ratio to the faster could flatter.
    if absent := [PEERS[peer] for peer in target.peers if peer not in peers]:
        return "skipped", f"needs {' and '.join(absent)}"
    if reading.figure is not None:
        return "met" if target.is_met_by(reading.figure) else "missed", reading.note
    if outcome.skipped:
        return "skipped", outcome.skipped
    return "failed", outcome.failed or "the part gave no figure"


def lines_of(part: str, outcome: Outcome, peers: list[str]) -> list[Line]:
    readings, lines = {reading.target: reading for reading in outcome.readings}, []
    for target in (target for target in Target if target.part == part):
        reading = readings.get(target, Reading(target, None))
        measured = reading.figure, reading.quartiles, reading.medians, reading.unit
        verdict, note = judge(target, reading, outcome, peers)
        lines.append(
            Line(part, target.name.lower(), target.label, verdict, note, target.relation, target.limit, *measured)
        )
    if outcome.failed and not any_failed(lines):
        lines.append(Line(part, part, "the rest of the part", "failed", outcome.failed))
    return lines


def any_failed(lines: list[Line]) -> bool:
    return any(line.verdict == "failed" for line in lines)


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}" if abs(value) >= 1 else f"{round(value, 3):g}"


def cells(line: Line) -> list[str]:
    verdict = line.verdict.upper() if line.verdict in ("missed", "failed") else line.verdict
    spread = " to ".join(map(number, line.quartiles)) if line.quartiles else "one reading" * (line.figure is not None)
    return [
        line.part,
        line.label,
        f"{line.relation} {line.limit}" if line.relation else "",
        number(line.figure),
        spread,
        *(number(line.medians.get(library)) for library in LIBRARIES),
        line.unit,
        f"{verdict}: {line.note}" if line.note else verdict,
    ]


def as_text(lines: list[Line]) -> str:
    rows = [["part", "row", "target", "median", "quartiles", *LIBRARIES.values(), "unit", "verdict"]]
    rows += map(cells, lines)
    alignments = "<<<><" + ">" * len(LIBRARIES) + "<<"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    template = "  ".join(f"{{:{alignment}{width}}}" for alignment, width in zip(alignments, widths, strict=True))
    counts = Counter(line.verdict for line in lines)
    total = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
    return "\n".join([*(template.format(*row).rstrip() for row in rows), "", total])


def as_json(lines: list[Line], machine: str) -> str:
    return json.dumps({"machine": machine, "rows": [asdict(line) for line in lines]}, indent=2) + "\n"
