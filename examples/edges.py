"""Finds the edges in a photograph on the GPU, checks the result against NumPy, and writes a PNG."""

import argparse
import sys
from pathlib import Path

import numpy
from cudagst import CudaGst
from gi.repository import GLib
from numpy.typing import NDArray
from PIL import Image, ImageOps

HERE = Path(__file__).resolve().parent
GAIN = 0.75
Grey = NDArray[numpy.uint8]


def load_grey(path: Path) -> Grey:
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image) or image
        if upright.mode.startswith("I"):
            # Pillow would clip 16-bit grey instead of scaling it.
            return (numpy.asarray(upright) >> 8).clip(0, 255).astype(numpy.uint8)
        return numpy.asarray(upright.convert("L"))


def edges_on_gpu(context: CudaGst.Context, program: CudaGst.Program, grey: Grey) -> Grey:
    height, width = grey.shape
    stream = CudaGst.Stream.new(context)
    kernel = CudaGst.Module.new(context, program).get_kernel("edges")
    source = CudaGst.Tensor.from_numpy(stream, grey)
    out = CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, grey.shape)
    config = CudaGst.LaunchConfig.new([-(-width // 32), -(-height // 8)], [32, 8])
    kernel.launch(stream, config, [source, out, GAIN])
    return out.numpy(stream)


def edges_in_numpy(grey: Grey) -> Grey:
    padded = numpy.pad(grey.astype(numpy.float32), 1, mode="edge")
    columns = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    rows = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    strength = numpy.sqrt((columns[:, 2:] - columns[:, :-2]) ** 2 + (rows[2:] - rows[:-2]) ** 2)
    edges: Grey = numpy.minimum(GAIN * strength, 255).astype(numpy.uint8)
    return edges


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", nargs="?", type=Path, default=HERE / "rocket.jpg")
    parser.add_argument("-o", "--output", type=Path, default=Path("edges.png"))
    options = parser.parse_args()
    grey = load_grey(options.image)
    if options.output.exists() and options.output.samefile(options.image):
        sys.exit(f"The result would overwrite {options.image}; name another file with --output.")

    try:
        device, missing = CudaGst.Device.new(0), None
    except GLib.Error as error:
        device, missing = None, error.message.removeprefix("Device.new: ")
    program = CudaGst.Program.compile_file(str(HERE / "edges.cu"), (device and device.get_arch()) or "sm_90", None)
    print(f"Compiled edges({', '.join(program.get_signature('edges'))})")
    if device is None:
        print(f"Not run: {missing}")
        return 0

    edges = edges_on_gpu(device.get_context(), program, grey)
    wrong = numpy.count_nonzero(edges != edges_in_numpy(grey))
    print(f"Ran on {device.get_name()}: {wrong} of {edges.size} pixels differ from NumPy's")
    if wrong:
        return 1
    Image.fromarray(edges).save(options.output, "PNG")
    print(f"Wrote {options.output}")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GLib.Error as failure:
        sys.exit(failure.message)
    except (OSError, Image.DecompressionBombError) as failure:
        sys.exit(str(failure))
