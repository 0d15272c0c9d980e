"""What the tests of the manual's code share."""

import ast
import struct
from pathlib import Path

import numpy as np
import pytest

from support import ON_STAND_IN, CudaGst, last_launch, need_tools, run

Tensor = CudaGst.Tensor


def block(page, words, name="code"):
    """Gives the test the code of the one block that has these words."""
    return pytest.mark.parametrize(name, [(page, words)], indirect=True, ids=[page])


def blocks_with_tests():
    """It reads the tests' text, so that it does not matter which of them are being run."""
    trees = [ast.parse(path.read_text()) for path in Path(__file__).parents[1].glob("docs/test_*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return [tuple(map(ast.literal_eval, call.args[:2])) for call in calls if getattr(call.func, "id", "") == "block"]


def assert_ran(stream, result, expected, layout, *arguments):
    """A GPU has the result. The stand-in driver runs no kernels, but has the last one's first arguments."""
    found = result.numpy(stream)
    if ON_STAND_IN:
        plain = tuple(each.get_address() if isinstance(each, Tensor) else each for each in arguments)
        assert struct.unpack_from(f"={layout}", bytes(last_launch().parameters)) == plain
    else:
        assert np.allclose(found, expected, atol=0.01)


def package(*options):
    need_tools("pkg-config")
    result = run(["pkg-config", *options, "cudagst-1.0"])
    if result.returncode != 0:
        pytest.skip("pkg-config does not find cudagst-1.0")
    if not Path(run(["pkg-config", "--variable=prefix", "cudagst-1.0"]).stdout.strip()).exists():
        pytest.skip("this copy has been moved from where it was installed")
    return result.stdout.split()
