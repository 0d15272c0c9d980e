"""Draws the README's chart, speed.svg, from the tables of performance.md. Run it when those change."""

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
    colour: str
    row: str
    column: str


class Panel(NamedTuple):
    title: str
    unit: str
    section: str
    bars: list[Bar]


LAUNCH = Panel(
    "A launch's cost to the host",
    "ratio to the raw driver; less is better",
    "A launch",
    [
        Bar("C", OURS, "C", "Ratio to raw"),
        Bar("Vala", OURS, "Vala", "Ratio to raw"),
        Bar("Python", OURS, "Python", "Ratio to raw"),
        Bar("GJS, bound", OURS, "GJS, a bound `Launch`", "Ratio to raw"),
        Bar("cuda.core", OTHERS, "cuda.core", "Ratio to raw"),
        Bar("CuPy", OTHERS, "CuPy", "Ratio to raw"),
        Bar("GJS, unbound", OURS, "GJS, `launch`", "Ratio to raw"),
    ],
)
TRANSFERS = Panel(
    "Copying a 256 MiB NumPy array",
    "GB/s; more is better",
    "Transfers",
    [
        Bar("CudaGst, up", OURS, "upload", "Python"),
        Bar("PyTorch, up", OTHERS, "upload", "PyTorch"),
        Bar("CuPy, up", OTHERS, "upload", "CuPy"),
        Bar("CudaGst, down", OURS, "download into an array", "Python"),
        Bar("PyTorch, down", OTHERS, "download into an array", "PyTorch"),
        Bar("CuPy, down", OTHERS, "download into an array", "CuPy"),
    ],
)
VIDEO = Panel(
    "1080p H.264 into PyTorch",
    "share of the decoder's rate; more is better",
    "Decoded video",
    [
        Bar("CudaGst", OURS, "into PyTorch, as a `Frame`'s planes", "1080p"),
        Bar("through the host", OTHERS, "into PyTorch, through host memory", "1080p"),
    ],
)
PANELS = [LAUNCH, TRANSFERS, VIDEO]


def figure(page: str, section: str, bar: Bar) -> str:
    """As the page spells it. Of a cell with a time and a ratio, it is the ratio."""
    text = page.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        head, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        for row in rows:
            if row[0] == bar.row and bar.column in head:
                return str(row[head.index(bar.column)]).split(", ")[-1]
    raise LookupError(f"performance.md has no row {bar.row!r} with a column {bar.column!r} under {section!r}")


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
        figures = [figure(page, panel.section, bar) for bar in panel.bars]
        lines += [f'<g transform="translate({index * COLUMN})">', *shapes(panel, figures), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


if __name__ == "__main__":
    (HERE / "speed.svg").write_text(draw((HERE.parent / "performance.md").read_text("utf-8")), "utf-8")
