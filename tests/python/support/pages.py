"""The README, the changelog and the pages of docs/, with their blocks of code."""

import re
import textwrap
from typing import NamedTuple

from support import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]}
FENCED = re.compile(r"^ *(?:```|~~~)(\w*).*\n((?s:.*?))^ *(?:```|~~~)$", re.MULTILINE)


class Block(NamedTuple):
    page: str
    language: str
    code: str


def text_of(page):
    return PAGES[page].read_text("utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


def blocks_of(page):
    return [Block(page, language, textwrap.dedent(code)) for language, code in FENCED.findall(text_of(page))]


def block_with(page, words):
    found = [block for block in blocks_of(page) if words in block.code]
    assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
    return found[0]
