"""The videos of `tests/make-trimmed` give the frames that FFmpeg shows, wherever they come from."""

import hashlib

import pytest
from support import ON_STAND_IN, fails
from support.delivery import WAYS
from support.gstreamer import CudaGstVideo, built_clip, need_elements, unpacked

NAMES = [f"{codec}-{kind}.mp4" for codec in ("h264", "h265") for kind in ("start", "both-ends")]
NAMES += ["h265-open-group.mkv", "h264-no-edit-list.mp4", "h264-fragments.mp4", "h264-longer-sound.mp4"]
NAMES += ["h264-gap.mp4", "h264-long-last-frame.mp4", "h264-piped.avi"]
NAMES += [f"h264-open-group{kind}" for kind in (".mkv", ".h264", ".ts", ".mp4", "-hidden.mp4")]
NAMES += [f"h264-{kind}.mkv" for kind in ("many-references", "open-interlaced", "refresh", "no-key-frame-first")]
NAMES += ["h265-open-group.mov"]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    need_elements(*["avdec_h264", "avdec_h265"] if ON_STAND_IN else ["nvh264dec", "nvh265dec"])
    return unpacked(built_clip("trimmed.tar.gz"), tmp_path_factory.mktemp("trimmed"))


@pytest.fixture(params=WAYS)
def sums_of(request, stream, tmp_path):
    def sums_of(contents):
        source, sums = request.param(contents, tmp_path / "file"), []
        with source as uri, CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(uri)
            while frames := batcher.pull(stream):
                with frames[0] as frame:
                    sums.append(hashlib.md5(frame.get_plane(0).numpy(stream)).hexdigest())
        return sums

    return sums_of


@pytest.mark.parametrize("name", NAMES)
def test_no_frame_is_lost_spoilt_or_added(sums_of, videos, name):
    need_elements(*["avidemux"] * name.endswith(".avi"), *["tsdemux"] * name.endswith(".ts"))
    assert sums_of((videos / name).read_bytes()) == (videos / f"{name}.md5").read_text().split()


@pytest.mark.parametrize("name", ["mpeg4-late.mkv", "mpeg4-open-group.mkv", "mpeg2-open-group.ts"])
def test_older_codecs_give_as_many_frames(sums_of, videos, name):
    """Their decoders may round differently."""
    need_elements(*["avdec_mpeg4", "avdec_mpeg2video"] if ON_STAND_IN else ["nvmpeg4videodec", "nvmpeg2videodec"])
    need_elements(*["tsdemux"] * name.endswith(".ts"))
    assert len(sums_of((videos / name).read_bytes())) == len((videos / f"{name}.md5").read_text().split())


@pytest.mark.parametrize("name", ["h264-both-ends.mp4", "h264-whole.mkv"])
def test_a_file_that_is_cut_short_is_reported(sums_of, videos, name):
    contents = (videos / name).read_bytes()
    with fails("ILLEGAL_STATE", "cut short"):
        sums_of(contents[: len(contents) * 3 // 4])
