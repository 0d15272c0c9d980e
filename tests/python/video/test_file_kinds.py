"""Files that are neither JPEG nor ordinary video give the right picture, or an error that names their kind."""

import gzip
import io
import struct
import zlib

import numpy as np
import pytest
from support import ROOT, fails
from support.gstreamer import CudaGstVideo, Gst, need_elements
from support.waiting import Call

Image = pytest.importorskip("PIL.Image")
PIXELS = np.random.default_rng(0).integers(2, size=(48, 64, 3), dtype="u1") * 255


def saved(kind, mode="RGB", **options):
    Image.fromarray(PIXELS).convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.fixture
def pull(stream, tmp_path):
    def pull(contents):
        (path := tmp_path / "file").write_bytes(contents)
        with CudaGstVideo.Batcher.new(stream.get_context(), 100, Gst.CLOCK_TIME_NONE) as batcher:
            batcher.add_uri(str(path))
            return Call(batcher, "pull", stream).wait()

    return pull


@pytest.mark.parametrize(("kind", "decoder"), [("PNG", "pngdec"), ("PPM", "pnmdec"), ("WEBP", "webpdec")])
def test_a_lossless_picture_is_exact(pull, stream, kind, decoder):
    need_elements(decoder)
    (frame,) = pull(saved(kind, lossless=True))
    assert np.array_equal(frame.get_plane(0).numpy(stream), PIXELS)


def test_half_a_png_is_named(pull):
    need_elements("pngdec")
    with fails("ILLEGAL_STATE", "could not read it as image/png"):
        pull(saved("PNG")[:300])


def test_an_animated_webp_is_named(pull):
    need_elements("webpdec")
    with fails("NOT_SUPPORTED", "animated WebP"):
        pull(saved("WEBP", save_all=True, append_images=[Image.fromarray(~PIXELS)]))


def test_gif_is_read_or_refused_and_never_hangs(pull, stream):
    need_elements("avdemux_gif")
    animation = saved("GIF", save_all=True, append_images=[Image.fromarray(~PIXELS)], duration=100)
    if Gst.ElementFactory.find("avdemux_gif").check_version(1, 26, 0):
        for frame, pixels in zip(pull(animation), [PIXELS, ~PIXELS], strict=True):
            assert frame.get_format().value_nick == "bgra"
            assert np.array_equal(frame.get_plane(0).numpy(stream)[..., 2::-1], pixels)
    else:
        with fails("NOT_SUPPORTED", "gst-libav 1.26"):
            pull(animation)


@pytest.mark.parametrize(("kind", "mode"), [("BMP", "RGB"), ("TIFF", "RGB"), ("JPEG2000", "RGB"), ("PPM", "1")])
def test_a_picture_with_no_sound_decoder_is_refused(pull, kind, mode):
    with fails("NOT_SUPPORTED", "it holds image/", "convert it"):
        pull(saved(kind, mode))


@pytest.mark.parametrize(("colour_type", "channels"), [(2, 3), (4, 2), (6, 4)])
def test_png_with_16_bits_of_colour_or_alpha_is_refused(pull, colour_type, channels):
    need_elements("pngdec")
    header = struct.pack(">2I5B", 64, 48, 16, colour_type, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(bytes(48 * (1 + 64 * 2 * channels))), b"IEND"]
    framed = [struct.pack(">I", len(it) - 4) + it + struct.pack(">I", zlib.crc32(it)) for it in chunks]
    with fails("NOT_SUPPORTED", "16 bits"):
        pull(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


@pytest.mark.parametrize("contents", [b"", b"notes " * 99, bytes(999)], ids=["empty", "text", "zeros"])
def test_a_file_of_no_known_kind_is_not_supported(pull, contents):
    with fails("NOT_SUPPORTED", "no picture or video"):
        pull(contents)


def test_tga_is_not_taken_for_a_video(pull):
    Image.open(ROOT / "examples/rocket.jpg").save(file := io.BytesIO(), "TGA")
    with fails("NOT_SUPPORTED", "TGA"):
        pull(file.getvalue())


@pytest.mark.parametrize(
    ("contents", "kind"),
    [(b"<!DOCTYPE html><html>Not found</html>" * 9, "text/html"), (gzip.compress(saved("BMP")), "application/x-gzip")],
    ids=["page", "archive"],
)
def test_a_file_of_another_kind_is_named(pull, contents, kind):
    with fails("NOT_SUPPORTED", f"it holds {kind}"):
        pull(contents)


def test_an_mp4_without_its_index_is_named(pull):
    need_elements("qtdemux")
    with fails("ILLEGAL_STATE", "no track", "cut short"):
        pull(b"\0\0\0\x14ftypisom\0\0\0\0isom\0\1\0\0mdat" + bytes(4000))
