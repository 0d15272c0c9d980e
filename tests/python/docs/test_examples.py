"""The examples run, and on a GPU they give the right answer."""

import itertools
import json
import sys

import numpy as np
import pytest
from support import ROOT, need_tools, needs_gpu, rest_needs_gpu, run
from support.exporter import Headless, open_vulkan, start
from support.ranks import need_two_ranks, run_ranks

EXAMPLES, PROGRAMS = ROOT / "examples", ROOT / "programs"
COMMANDS = {
    "Python": [sys.executable, EXAMPLES / "scale.py"],
    "GJS": ["gjs", "-m", EXAMPLES / "scale.js"],
    "Vala": [PROGRAMS / "example-vala"],
    "C": [PROGRAMS / "example-c"],
}


@pytest.mark.parametrize("language", COMMANDS)
def test_scale(language):
    result = run(COMMANDS[language])
    assert (result.returncode, result.stderr, len(result.stdout.split())) == (0, "", 4)
    rest_needs_gpu()
    assert result.stdout == "2 4 6 8\n"


@pytest.mark.parametrize("language", COMMANDS)
def test_scale_with_no_driver(language):
    result = run(COMMANDS[language], CUDAGST_DRIVER_LIBRARY="/absent", G_DEBUG=None)
    assert result.returncode == 1 and "no NVIDIA driver" in result.stderr


@pytest.mark.parametrize("language", COMMANDS)
def test_the_image_statistics(language):
    *runner, path = COMMANDS[language]
    result = run([*runner, path.with_name(path.name.replace("scale", "image").replace("example", "image"))])
    assert (result.returncode, result.stderr, len(result.stdout.splitlines())) == (0, "", 3)
    rest_needs_gpu()
    image = (np.arange(480)[:, None] ^ np.arange(640)) % 256
    rows = image[:2] - 128.0
    mean, median, products = (line.split("] ", 1)[1] for line in result.stdout.splitlines())
    assert (float(mean), int(median)) == (image.mean(), np.sort(image, None)[image.size // 2])
    assert json.loads(products) == (rows @ rows.T).tolist()


@pytest.mark.parametrize("language", ["Python", "GJS"])
def test_conjugate_gradients(language):
    *runner, path = COMMANDS[language]
    result = run([*runner, path.with_stem("conjugate_gradients")], STAND_IN_SKIPS_LOOPS=1)
    assert (result.returncode, result.stderr) == (0, "")
    rest_needs_gpu()
    # The sines are the stencil's eigenvectors, which gives the exact solution.
    angles = np.pi * np.arange(1, 257) / 257
    sines, values = np.sin(np.outer(angles, np.arange(1, 257))) * (2 / 257) ** 0.5, 2 - 2 * np.cos(angles)
    exact = sines @ (sines @ np.ones((256, 256)) @ sines / (values[:, None] + values)) @ sines
    steps, *_, middle = result.stdout.split()
    assert 300 < int(steps) < 700 and float(middle) == pytest.approx(exact[128, 128], abs=0.01)


def test_the_ring():
    result = run([sys.executable, EXAMPLES / "ring.py"])
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "100 of 100 frames arrived intact\n")


def summing(rank, folder):
    """On one GPU, each rank needs a host id of its own."""
    return [
        "sh",
        "-c",
        f'NCCL_HOSTID=host-${rank} exec "$@"',
        "sh",
        sys.executable,
        EXAMPLES / "sum.py",
        folder / "shared-id",
    ]


def test_the_sum(tmp_path):
    command = [
        "sh",
        "-c",
        'RANK=$3 LOCAL_RANK=0 WORLD_SIZE=2 exec "$0" "$1" "$2"',
        sys.executable,
        EXAMPLES / "sum.py",
        tmp_path / "shared-id",
    ]
    assert run_ranks(tmp_path, command, command) == [f"rank {rank} of 2 has [3. 3. 3. 3.]\n" for rank in (0, 1)]


@needs_gpu
@pytest.mark.parametrize(
    ("launcher", "rank"),
    [
        ("torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --no-python", "RANK"),
        ("mpirun -n 2 --allow-run-as-root --oversubscribe", "OMPI_COMM_WORLD_RANK"),
    ],
)
def test_the_sum_under_a_launcher(tmp_path, launcher, rank):
    need_two_ranks()
    need_tools(launcher.split()[0])
    result = run(launcher.split() + summing(rank, tmp_path))
    assert (result.returncode, result.stdout.count("of 2 has [3. 3. 3. 3.]")) == (0, 2), result.stderr


@needs_gpu
def test_the_glow(tmp_path):
    image = pytest.importorskip("PIL.Image", reason="the example needs Pillow")
    start(open_vulkan)
    result = run([sys.executable, EXAMPLES / "glow.py"], cwd=tmp_path, timeout=30)
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "Wrote glow.png\n")

    scene = Headless.Scene.new(720, 720)
    scene.draw(1)
    frame = np.frombuffer(scene.get_frame().read(0).get_data(), np.uint8).reshape(720, 720, 4)[..., :3] / 255
    padded, expected = np.pad(frame, ((16, 16), (16, 16), (0, 0)), "edge"), frame.copy()
    for tap in range(16):
        offset = 14.4 * np.sqrt((tap + 0.5) / 16) * np.exp(2.39996j * tap) + 16 + 16j
        for x, y in itertools.product(*((int(along), int(along) + 1) for along in (offset.real, offset.imag))):
            weight = (1 - abs(offset.real - x)) * (1 - abs(offset.imag - y))
            expected += 0.6 / 16 * weight * padded[y : y + 720, x : x + 720]
    found = np.asarray(image.open(tmp_path / "glow.png"))[..., :3]
    assert frame.std() > 0.1 and np.abs(found - 255 * expected.clip(0, 1)).max() < 2


def test_the_glow_with_no_driver(tmp_path):
    pytest.importorskip("PIL", reason="the example needs Pillow")
    result = run([sys.executable, EXAMPLES / "glow.py"], cwd=tmp_path, CUDAGST_DRIVER_LIBRARY="/absent")
    assert result.returncode == 1 and "no NVIDIA driver" in result.stderr and "Traceback" not in result.stderr


def demo(tmp_path, *arguments, **variables):
    pytest.importorskip("PIL", reason="the demo needs Pillow")
    return run([sys.executable, EXAMPLES / "edges.py", *arguments], cwd=tmp_path, **variables)


def test_the_demo_with_no_gpu(tmp_path):
    result = demo(tmp_path, CUDAGST_DRIVER_LIBRARY="/absent")
    signature, missing = result.stdout.splitlines()
    assert result.returncode == 0 and missing.startswith("Not run: no NVIDIA driver")
    assert signature == "Compiled edges(cudagst::view<const unsigned char, 2>, cudagst::view<unsigned char, 2>, float)"


def test_the_demo_with_no_image(tmp_path):
    (tmp_path / "text.png").write_text("no image")
    for name in ("absent.png", "text.png"):
        result = demo(tmp_path, name)
        assert result.returncode == 1 and name in result.stderr and "Traceback" not in result.stderr


@needs_gpu
def test_the_demo(tmp_path):
    result = demo(tmp_path)
    assert result.returncode == 0 and ": 0 of 273280 pixels differ" in result.stdout
    from PIL import Image

    assert np.asarray(Image.open(tmp_path / "edges.png")).std() > 10
