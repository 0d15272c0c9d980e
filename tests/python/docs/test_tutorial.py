"""The tutorial's blocks run one after another, and print what their comments say."""

import re
import sys

import numpy as np
from PIL import Image
from support import ROOT, rest_needs_gpu, run, succeed
from support.manual import block
from support.pages import blocks_of


@block("tutorial.md", "import numpy", "code")
@block("tutorial.md", "void spread", "sequel")
def test_a_bad_index_is_reported_as_it_says(code, sequel):
    result = run([sys.executable, "-c", code + sequel.replace("[heat, inner]", "[heat[1:], inner]")])
    assert result.stdout.startswith("float32 [5] [0.0, 0.0, 8.0")
    rest_needs_gpu()
    assert re.search(r"spread .* index \[4\].* shape \[4\]", result.stderr)


def test_from_start_to_end(tmp_path):
    code = "".join(each.code for each in blocks_of("tutorial.md") if each.language == "python")
    (tmp_path / "video.mp4").symlink_to(photograph := ROOT / "examples/rocket.jpg")
    output = succeed([sys.executable, "-c", code], tmp_path, STAND_IN_SKIPS_LOOPS=1)
    *lines, brightness = output.splitlines()
    assert len(lines) == len(expected := re.findall(r"^print.*  # (.*)", code, re.MULTILINE))
    rest_needs_gpu()
    assert lines == expected and abs(float(brightness) - np.mean(Image.open(photograph)) / 255) < 0.01
