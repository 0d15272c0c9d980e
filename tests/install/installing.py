"""What the tests of installing share."""

import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
HAS_GPU = Path("/dev/nvidiactl").exists()
STAND_IN = f"{os.environ.get('CUDAGST_TEST_STAND_INS')}/libcuda.so.1"
# Nothing that leads to a CudaGst or to NVRTC. A machine with no GPU still needs its driver named.
BARE = {"PATH": "/usr/bin:/bin"} | ({} if HAS_GPU else {"CUDAGST_DRIVER_LIBRARY": STAND_IN})
OURS = ("PYTHONPATH", "LD_LIBRARY_PATH", "GI_TYPELIB_PATH", "PKG_CONFIG_PATH", "GST_PLUGIN_PATH")
# An unoptimised build, whose dependencies the linters and the unit tests have compiled.
BUILDING = {name: value for name, value in os.environ.items() if name not in OURS}
BUILDING |= {"CARGO_TARGET_DIR": str(CHECKOUT / "target")}
# An optimised one, as a user's is, which the other tests' install has compiled.
RELEASING = BUILDING | {"CARGO_TARGET_DIR": str(CHECKOUT / "build/cargo")}
QUICKLY = "--config-settings=setup-args=-Doptimization=0"
GSTCUDA = "import gi; gi.require_version('GstCuda', '1.0'); from gi.repository import GstCuda\n"

needs_git = pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is no git checkout")


def run(*command, env=BARE, cwd="/", succeeds=True):
    result = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, timeout=1200, check=False)
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout if succeeds else result.stderr


def assert_it_scales(*command, **options):
    output = run(*command, **options)
    assert output == "2 4 6 8\n" or (not HAS_GPU and len(output.split()) == 4)
