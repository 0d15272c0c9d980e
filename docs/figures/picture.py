"""Makes the README's picture, edges.jpg: the demo's photograph, and the result that the demo checks its kernel against.

It needs CudaGst and Pillow, as the demo does, but no GPU.
"""

import runpy
from pathlib import Path

import numpy
from PIL import Image

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"

if __name__ == "__main__":
    demo, path = runpy.run_path(str(EXAMPLES / "edges.py")), EXAMPLES / "rocket.jpg"
    edges = Image.fromarray(demo["edges_in_numpy"](demo["load_grey"](path)))
    halves = [numpy.asarray(half.convert("RGB")) for half in (Image.open(path), edges)]
    Image.fromarray(numpy.hstack(halves)).save(HERE / "edges.jpg", quality=82, optimize=True)
