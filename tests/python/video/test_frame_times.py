"""The frames of the videos of `tests/make-timed` have the times that their files store, wherever they come from."""

import pytest
from support import ON_STAND_IN
from support.delivery import WAYS
from support.gstreamer import CudaGstVideo, Gst, built_clip, need_elements, unpacked

WHOLE = [number / 25 for number in range(200)]
WITH_GAP = WHOLE[:50] + WHOLE[150:]
DEMUXERS = {"ts": "tsdemux", "vob": "mpegpsdemux", "avi": "avidemux"}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    on_gpu = ["nvh264dec", "nvh265dec", "nvmpeg2videodec", "nvmpeg4videodec"]
    need_elements(*["avdec_h264", "avdec_h265", "avdec_mpeg2video", "avdec_mpeg4"] if ON_STAND_IN else on_gpu)
    return unpacked(built_clip("timed.tar.gz"), tmp_path_factory.mktemp("timed"))


@pytest.fixture(params=WAYS)
def times_of(request, videos, stream, tmp_path):
    def times_of(name, copies=1):
        need_elements(DEMUXERS[name.split(".")[1]])
        source, times = request.param((videos / name).read_bytes() * copies, tmp_path / "file"), []
        with source as uri, CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(uri)
            while frames := batcher.pull(stream):
                with frames[0] as frame:
                    times.append(frame.get_pts() / Gst.SECOND)
        return times

    return times_of


def starting_at(first, times):
    return pytest.approx([first + time for time in times], abs=0.001)


def first_stored_time(contents):
    """From the header of the video's first packet."""
    header = contents[contents.index(b"\0\0\1\xe0") :]
    bits = int.from_bytes(header[9:14], "big")
    return ((bits >> 33 & 7) << 30 | (bits >> 17 & 0x7FFF) << 15 | bits >> 1 & 0x7FFF) / 90_000


@pytest.mark.parametrize("name", ["h264-gap.ts", "h265-gap.ts", "mpeg2-gap.ts", "mpeg2-gap.vob"])
def test_a_gap_is_not_closed(times_of, videos, name):
    assert times_of(name) == starting_at(first_stored_time((videos / name).read_bytes()), WITH_GAP)


@pytest.mark.parametrize("name", ["h264.ts", "h264-late.ts", "h264-wrap.ts", "mpeg2.vob"])
def test_times_go_on_evenly_from_the_first_that_is_stored(times_of, videos, name):
    assert times_of(name) == starting_at(first_stored_time((videos / name).read_bytes()), WHOLE)


def test_times_start_again_where_files_were_joined(times_of, videos):
    first = first_stored_time((videos / "mpeg2.vob").read_bytes())
    assert times_of("mpeg2.vob", copies=2) == starting_at(first, WHOLE * 2)


@pytest.mark.parametrize("kind", ["h264", "h264-reordered", "mpeg4", "mpeg4-reordered", "jpeg", "raw"])
def test_an_avi_keeps_the_time_of_the_frames_that_it_skips(times_of, kind):
    assert times_of(f"{kind}-gap.avi") == starting_at(0, WITH_GAP)
