"""What the manual links to, names and shows is there, and is current."""

import re
import runpy

import pytest
from cudagst import CudaGstVideo
from support import ROOT, CudaGst
from support.pages import PAGES, prose_of, text_of

FIGURES = ROOT / "docs/figures"
# These are in a checkout, but are not installed with the tests.
NOT_INSTALLED = {"LICENSE", "include/cudagst"}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for target in set(re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))) - NOT_INSTALLED:
        file, _, anchor = target.partition("#")
        path = PAGES[page].parent / (file or page)
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path.name), target


def test_the_readme_lists_every_page():
    assert set(re.findall(r"^\| \[.*\]\(docs/(.*?)\) \|", text_of("README.md"), re.M)) == set(PAGES) - {
        "README.md",
        "CHANGELOG.md",
    }


def test_the_methods_that_are_named_exist():
    named = {pair for page in PAGES for pair in re.findall(r"`([A-Z]\w+)\.(\w*[^\W_])\b", prose_of(page))}
    owners = {"CudaGst": CudaGst, "CudaGstVideo": CudaGstVideo, "Frame": CudaGstVideo.Frame}
    ours = [(owner, name) for owner, name in named if owner in owners or hasattr(CudaGst, owner)]
    missing = {(owner, name) for owner, name in ours if not hasattr(owners.get(owner) or getattr(CudaGst, owner), name)}
    assert len(ours) > 50 and missing == set()


def test_the_chart_has_the_figures_of_the_performance_page():
    draw, page = runpy.run_path(str(FIGURES / "chart.py"))["draw"], text_of("performance.md")
    assert (FIGURES / "speed.svg").read_text("utf-8") == draw(page), "run docs/figures/chart.py"
    assert draw(re.sub(r"(?m)^(\| CuPy \|) [\d.]+", r"\1 9.87", page)).count(">9.87<") == 1
