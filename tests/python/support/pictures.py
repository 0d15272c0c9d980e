"""Makes JPEG pictures, and videos of them."""

import io
import tempfile

import numpy as np
import pytest

from support.gstreamer import Gst, need_elements, playing, pop

Image = pytest.importorskip("PIL.Image")


def jpeg(size=(64, 32), mode="RGB", turn=None, seed=0, **options):
    """Noise, which has the sharpest edges."""
    pixels = np.random.default_rng(seed).integers(2, size=(size[1], size[0], 3), dtype="u1") * 255
    if turn is not None:
        (tags := Image.Exif())[0x0112] = turn
        options["exif"] = tags
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), **{"format": "JPEG", "quality": 100} | options)
    return file.getvalue()


def pillows(picture, mode="YCbCr"):
    (image := Image.open(io.BytesIO(picture))).draft(mode, image.size)
    return np.atleast_3d(image.convert(mode))


def turns(frames):
    return [frame.get_orientation().value_nick for frame in frames]


def muxed(pictures, height=32, fields="", muxer="matroskamux"):
    need_elements(muxer.split()[0])
    caps = f"image/jpeg,width=64,height={height},framerate=10/1{fields}"
    with tempfile.NamedTemporaryFile() as file:
        writing = f"image/jpeg ! {muxer} ! filesink location={file.name}"
        with playing(f"appsrc name=source format=time caps={caps} ! {writing}", None) as line:
            source = line.get_by_name("source")
            for index, picture in enumerate(pictures):
                buffer = Gst.Buffer.new_wrapped(picture)
                buffer.pts = buffer.dts = index * Gst.SECOND // 10
                buffer.duration = Gst.SECOND // 10
                source.emit("push-buffer", buffer)
            source.emit("end-of-stream")
            assert pop(line, Gst.MessageType.EOS)
        return file.read()
