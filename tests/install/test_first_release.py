"""Programs for release 0.1.0 run on today's library: its manual's code, its examples and its C tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from installing import CHECKOUT, HAS_GPU, STAND_IN, run

COMMIT = "7f0240f"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """That release's files, with today's clips and helper programs."""
    folder = tmp_path_factory.mktemp("first-release")
    if not (archive := os.environ.get("CUDAGST_TEST_FIRST_RELEASE_ARCHIVE")):
        command = ["git", "archive", "--output", archive := folder / "source.tar", COMMIT]
        if subprocess.run(command, cwd=CHECKOUT, capture_output=True, check=False).returncode != 0:
            pytest.skip(f"this needs a git checkout that has {COMMIT}")
    run("tar", "xf", archive, cwd=folder)
    for name in ("clips", "lib", "programs"):
        (folder / name).symlink_to(Path(os.environ["INSTALLED_TESTS"]) / name)
    # The stand-in's record of a launch has two more words now.
    for name, old, new in [
        ("tests/python/support.py", '("size", c_uint)', '("more", c_uint * 2), ("size", c_uint)'),
        ("tests/c/test.c", "record + 13", "record + 15"),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    return folder


@pytest.fixture
def environment(source, tmp_path):
    found = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "NCCL_SOCKET_IFNAME": "lo"}
    for name in ("GI_TYPELIB_PATH", "LD_LIBRARY_PATH"):
        found[name] = f"{source}/lib:{found[name]}"
    if not HAS_GPU:
        found |= {"CUDAGST_DRIVER_LIBRARY": STAND_IN, "CUDAGST_NCCL_LIBRARY": STAND_IN}
        found["LD_LIBRARY_PATH"] = f"{Path(STAND_IN).parent}/headless:{found['LD_LIBRARY_PATH']}"
    return found


def test_its_manual_and_its_examples(source, environment):
    tests = "tests/python/test_docs.py", "tests/python/test_examples.py"
    # Vulkan may not draw once other tests have faulted on purpose.
    run(
        sys.executable,
        "-m",
        "pytest",
        "-q",
        *tests,
        *["-k", "not test_the_glow"] * HAS_GPU,
        env=environment,
        cwd=source,
    )


@pytest.mark.parametrize("program", ["examples/scale.c", "tests/c/test.c", "tests/c/video.c"])
def test_c_that_is_built_against_its_headers(source, environment, tmp_path, program):
    if subprocess.run(["sh", "-c", "pkg-config --exists gstreamer-video-1.0"], check=False).returncode != 0:
        pytest.skip("this needs the development files of GLib and GStreamer")
    flags = "$(pkg-config --cflags gio-2.0 gstreamer-video-1.0) $(pkg-config --libs cudagst-video-1.0)"
    run("sh", "-c", f"cc -I include {program} -o {tmp_path}/old {flags} && {tmp_path}/old", env=environment, cwd=source)
