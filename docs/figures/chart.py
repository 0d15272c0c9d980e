"""Draws the README's chart, speed.svg, from the table of performance.md. Run it when that changes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
# These middle tones can be read on a white page and on a black one.
TEXT, OURS, OTHERS = "#757c85", "#3d9444", "#8f969e"
WIDTH, COLUMN, LABEL, LONGEST_BAR, ROW = 860, 290, 118, 115, 22


class Bar(NamedTuple):
    label: str
    row: str
    colour: str = OURS


class Panel(NamedTuple):
    title: str
    unit: str
    bars: list[Bar]


LAUNCH = Panel(
    "A launch's cost to the host",
    "ratio to the raw driver; less is better",
    [
        Bar("C", "C"),
        Bar("Vala", "Vala"),
        Bar("Python", "Python"),
        Bar("GJS, bound", "GJS, a bound `Launch`"),
        Bar("cuda.core", "cuda.core", OTHERS),
        Bar("CuPy", "CuPy", OTHERS),
        Bar("GJS, unbound", "GJS, with `cudagst.js`"),
    ],
)
COMPUTING = Panel(
    "Computing on 2^26 floats",
    "times as fast as CuPy or PyTorch",
    [
        Bar("histogram", "histogram"),
        Bar("transposing", "transposing, beside PyTorch"),
        Bar("fused sum", "`sum((x - y) ** 2)`"),
        Bar("cumulative sum", "cumulative sum"),
        Bar("sum", "sum"),
        Bar("sort", "sort, beside CuPy"),
    ],
)
TRANSFERS = Panel(
    "Copying a 256 MiB NumPy array",
    "times as fast as CuPy or PyTorch",
    [
        Bar("upload", "upload"),
        Bar("into an array", "download into an array"),
        Bar("into a new array", "download into a new array"),
    ],
)
PANELS = [LAUNCH, COMPUTING, TRANSFERS]


def figure(page: str, bar: Bar) -> str:
    """As the page spells it."""
    if not (found := re.search(rf"^\| {re.escape(bar.row)} \| ([\d.]+) \|", page, re.MULTILINE)):
        raise LookupError(f"performance.md has no row {bar.row!r}")
    return found[1]


def shapes(panel: Panel, figures: list[str]) -> Iterator[str]:
    yield f'<text y="16" font-size="15" font-weight="bold">{panel.title}</text>'
    yield f'<text y="35" font-size="12">{panel.unit}</text>'
    for index, (bar, value) in enumerate(zip(panel.bars, figures, strict=True)):
        top, length = 50 + index * ROW, round(LONGEST_BAR * float(value) / max(map(float, figures)))
        yield f'<text y="{top + 12}">{bar.label}</text>'
        yield f'<rect x="{LABEL}" y="{top}" width="{length}" height="15" fill="{bar.colour}"/>'
        yield f'<text x="{LABEL + length + 5}" y="{top + 12}">{value}</text>'


def draw(page: str) -> str:
    height = 50 + ROW * max(len(panel.bars) for panel in PANELS)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"',
        f'     font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{TEXT}">',
    ]
    for index, panel in enumerate(PANELS):
        figures = [figure(page, bar) for bar in panel.bars]
        lines += [f'<g transform="translate({index * COLUMN})">', *shapes(panel, figures), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


if __name__ == "__main__":
    (HERE / "speed.svg").write_text(draw((HERE.parent / "performance.md").read_text("utf-8")), "utf-8")
