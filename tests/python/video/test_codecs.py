"""What a batcher gives for each codec that the GPU decodes, against FFmpeg's pictures."""

import numpy as np
import pytest
from gi.repository import GLib
from support import needs_gpu
from support.gstreamer import CudaGstVideo, GstVideo, clip, download, need_elements, unpacked

pytestmark = needs_gpu
PART = 12
SIZES = {"left": "256x240", "top": "320x176", "full": "320x240", "full601": "320x240", "422": "320x240"}
DECODERS = {"mpeg1": "nvmpegvideodec", "mpeg2": "nvmpeg2videodec", "mpeg4": "nvmpeg4videodec"}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    return unpacked(clip("codecs.tar.gz"), tmp_path_factory.mktemp("codecs"))


def in_order(planes):
    """The samples of NV12 or I420, as FFmpeg writes them."""
    return np.concatenate([np.moveaxis(np.atleast_3d(plane), -1, 0).ravel() for plane in planes]).astype(int)


@pytest.fixture
def decode(context, stream, videos):
    """Checks every part that comes, and returns how many did, whether on the GPU, and the failure."""

    def decode(name):
        codec, *parts = name.split(".")[0].split("_")
        need_elements(DECODERS.get(codec, f"nv{codec}dec"))
        count, places, failure = 0, set(), None
        with CudaGstVideo.Batcher.new(context, 1, 0) as batcher:
            batcher.add_uri(str(videos / name))
            try:
                while frames := batcher.pull(stream):
                    with frames[0] as frame:
                        part, count = parts[count // PART], count + 1
                        assert f"{frame.get_width()}x{frame.get_height()}" == SIZES.get(part, part)
                        assert frame.get_color_matrix() == GstVideo.VideoColorMatrix.BT601
                        is_full = codec == "jpeg" or "full" in part
                        assert frame.get_color_range().value_nick == ("0-255" if is_full else "16-235")
                        places.add("GPU" if "CUDAMemory" in frame.get_caps().to_string() else "CPU")
                        if count % PART == 0:
                            expected = np.fromfile(videos / f"{codec}_{part}.yuv", "u1")
                            # JPEG and the older MPEG codecs leave the rounding of their transform open.
                            slack = 8 if "peg" in codec else 0
                            assert abs(in_order(download(frame, stream)) - expected).max() <= slack
            except GLib.Error as error:
                failure = error.message
        return count / PART, places, failure

    return decode


@pytest.mark.parametrize("kind", ["h264.h264", "h265.h265", "vp8.mkv", "vp9.mkv", "mpeg1.m1v", "mpeg2.m2v"])
def test_a_change_of_size_loses_no_frame(decode, kind):
    assert decode(kind.replace(".", "_320x242_400x300_256x192.")) == (3, {"GPU"}, None)


@pytest.mark.parametrize("name", ["h264_322x242.mp4", "h265_322x242.mp4", "mpeg4_322x242.mkv"])
def test_a_picture_that_ends_inside_a_macroblock_stays_on_the_gpu(decode, name):
    assert decode(name) == (1, {"GPU"}, None)


@pytest.mark.parametrize(
    "name",
    ["vp9_full.mkv", "vp9_full.mp4"]
    + [f"{codec}_full601.mp4" for codec in ("h264", "h265")]
    + [
        f"{codec}_{parts}.{codec}"
        for codec in ("h264", "h265")
        for parts in ("full", "400x300_full_256x192", "320x240_full_320x240")
    ],
)
def test_a_full_range_is_kept_though_little_else_is_stated(decode, name):
    assert decode(name) == (name.count("_"), {"GPU"}, None)


@pytest.mark.parametrize("name", ["jpeg_320x242.mp4", "jpeg_320x242_320x243.mkv"])
def test_jpeg_is_left_to_the_cpu(decode, name):
    assert decode(name) == (name.count("_"), {"CPU"}, None)


def test_vp8_has_one_matrix_at_any_size(decode):
    assert decode("vp8_320x600.mkv") == (1, {"GPU"}, None)


def test_a_file_that_starts_late_is_whole(decode):
    assert decode("vp9_full.late.mkv") == (1, {"GPU"}, None)


def test_a_profile_that_would_crash_a_decoder_is_not_given_to_it(decode):
    need_elements("libde265dec")
    parts, _, failure = decode("h265_422.mp4")
    assert (parts, failure) == (1, None) or (parts == 0 and "GStreamer has no H.265" in failure)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(f"{codec}_{size}.mkv", "odd") for codec in ("vp8", "vp9", "mpeg4") for size in ("321x242", "320x243")]
    + [(name, "multiple of 16") for name in ("mpeg1_322x242.m1v", "mpeg2_322x242.m2v")]
    + [(name, "cropped") for name in ("h264_left.h264", "h264_top.mp4", "h265_left.h265", "h265_top.mp4")],
)
def test_what_the_gpu_would_get_wrong_is_left_to_the_cpu(decode, name, cause):
    parts, places, failure = decode(name)
    if parts == 0 and cause in failure and "GStreamer has no other" in failure:
        pytest.skip(f"it is refused, as it must be with no decoder for the CPU: {failure.split(', and ')[-1]}")
    assert (parts, places, failure) == (1, {"CPU"}, None)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(f"{codec}_320x242_320x243.mkv", "odd") for codec in ("vp8", "vp9")]
    + [(f"{codec}_320x242_top.{codec}", "cropped") for codec in ("h264", "h265")]
    + [("mpeg2_320x242_322x242.m2v", "multiple of 16")],
)
def test_a_change_to_what_the_gpu_would_get_wrong_fails_after_the_frames_before_it(decode, name, cause):
    parts, places, failure = decode(name)
    assert (parts, places) == (1, {"GPU"}) and name in failure and "changes to" in failure and cause in failure
