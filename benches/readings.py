"""What a part reports, and the file through which that reaches the table."""

import json
from dataclasses import dataclass, field
from typing import TextIO

from targets import Target


class Skipped(Exception):
    """This machine lacks something that the part needs."""


@dataclass
class Reading:
    target: Target
    # None if there was no peer to compare with.
    figure: float | None
    quartiles: tuple[float, float] | None = None
    # Each library's own time or rate, under "cudagst", "raw" or a peer's module name.
    medians: dict[str, float] = field(default_factory=dict)
    unit: str = ""
    note: str = ""


@dataclass
class Outcome:
    """What a part measured, and why it stopped if it did."""

    readings: list[Reading] = field(default_factory=list)
    skipped: str = ""
    failed: str = ""


def write_record(file: TextIO, record: Reading | dict[str, str]) -> None:
    """Each goes out at once, so that a part which is stopped keeps what it has measured."""
    fields = vars(record) | {"target": record.target.name} if isinstance(record, Reading) else record
    print(json.dumps(fields), file=file, flush=True)


def read_outcome(text: str) -> Outcome:
    outcome = Outcome()
    # What follows the last newline was cut short.
    for fields in map(json.loads, text.split("\n")[:-1]):
        if "target" in fields:
            quartiles = fields["quartiles"] and tuple(fields["quartiles"])
            outcome.readings.append(Reading(**fields | {"target": Target[fields["target"]], "quartiles": quartiles}))
        else:
            outcome.skipped, outcome.failed = fields.get("skipped", ""), fields.get("failed", "")
    return outcome
