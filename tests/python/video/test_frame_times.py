"""The frames of the videos of `tests/make-timed` have the times that their files store, wherever they come from."""

import re

import numpy as np
import pytest
from support import ON_STAND_IN, fails
from support.delivery import WAYS
from support.gstreamer import CudaGstVideo, Gst, built_clip, need_elements, unpacked

WHOLE = [number / 25 for number in range(200)]
WITH_GAP = WHOLE[:50] + WHOLE[150:]
DEMUXERS = {"ts": "tsdemux", "vob": "mpegpsdemux", "avi": "avidemux", "mkv": "matroskademux"}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    on_gpu = ["nvh264dec", "nvh265dec", "nvmpeg2videodec", "nvmpeg4videodec"]
    need_elements(*["avdec_h264", "avdec_h265", "avdec_mpeg2video", "avdec_mpeg4"] if ON_STAND_IN else on_gpu)
    return unpacked(built_clip("timed.tar.gz"), tmp_path_factory.mktemp("timed"))


@pytest.fixture(params=WAYS)
def times_of(request, videos, stream, tmp_path):
    def times_of(name, edit=bytes):
        need_elements(DEMUXERS[name.split(".")[1]])
        source, times = request.param(edit((videos / name).read_bytes()), tmp_path / "file"), []
        with source as uri, CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(uri)
            while frames := batcher.pull(stream):
                with frames[0] as frame:
                    times.append(frame.get_pts() / Gst.SECOND if frame.has_pts() else None)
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


@pytest.mark.parametrize(
    "name", ["h264.ts", "h264-late.ts", "h264-very-late.ts", "h264-wrap.ts", "mpeg2.vob", "mpeg2-longer-sound.vob"]
)
def test_times_go_on_evenly_from_the_first_that_is_stored(times_of, videos, name):
    assert times_of(name) == starting_at(first_stored_time((videos / name).read_bytes()), WHOLE)


@pytest.mark.parametrize(
    ("name", "times"), [("h264-pause.ts", WHOLE[:50] + [10 + it for it in WHOLE[50:]]), ("h264-slow.ts", range(60))]
)
def test_frames_may_be_far_apart(times_of, videos, name, times):
    assert times_of(name) == starting_at(first_stored_time((videos / name).read_bytes()), times)


@pytest.mark.parametrize("times_of", WAYS[:1], indirect=True)
def test_a_video_that_was_joined_late_has_right_times_or_none(times_of):
    whole, untimed = times_of("mpeg2-small.vob"), 0
    for pack in range(1, 15):
        found = times_of("mpeg2-small.vob", lambda contents, pack=pack: contents[pack * 2048 :])
        timed = found[found.count(None) :]
        assert len(timed) > 25 and timed == pytest.approx(whole[-len(timed) :], abs=0.001)
        untimed += found.count(None)
    assert untimed


def test_packets_are_not_decoded_as_a_bare_stream(times_of):
    def without_packs(contents):
        packets = contents.replace(b"\0\0\1\xba", b"\0\0\1\xb2")
        return packets[packets.index(b"\0\0\1\xb3") :]

    with fails("NOT_SUPPORTED", "MPEG-PS whose start is gone"):
        times_of("mpeg2.vob", without_packs)


@pytest.mark.parametrize("codec", ["png", "mjpeg"])
def test_a_poster_in_the_first_track_is_passed_over(times_of, codec):
    found = times_of(f"{codec}-poster.mkv")
    assert found == starting_at(found[0], WHOLE)


def test_frames_before_the_first_stored_time_have_none(times_of):
    def untimed(contents):
        contents = bytearray(contents)
        for header in list(re.finditer(b"\0\0\1\xe0", contents))[:30]:
            contents[header.start() + 7] = 0
        return contents

    assert times_of("h264.ts", untimed) == [None] * 30 + times_of("h264.ts")[30:]


def test_the_first_frame_lasts_for_its_repeated_fields(times_of):
    def repeated(contents):
        at = contents.index(b"\0\0\1\xb5\x8f") + 7
        return contents[:at] + bytes([contents[at] | 2]) + contents[at + 1 :]

    first, second, *_ = times_of("mpeg2-short.vob", repeated)
    assert second - first == pytest.approx(2 / 25)


def test_a_broadcast_may_replace_its_streams(times_of, videos):
    first, second = ((videos / f"h264-{kind}.ts").read_bytes() for kind in ("late", "other-streams"))
    found = times_of("h264-late.ts", lambda contents: contents + second)
    assert found[:200] == starting_at(first_stored_time(first), WHOLE)
    assert found[200:] == starting_at(first_stored_time(second), WHOLE)


def test_a_video_is_read_though_sound_takes_over_its_packets_later(videos, stream, tmp_path):
    need_elements("tsdemux")
    (path := tmp_path / "file").write_bytes((videos / "h264.ts").read_bytes() + (videos / "sound.ts").read_bytes())
    with CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
        batcher.add_uri(str(path))
        assert sum(len(batcher.pull(stream)) for _ in WHOLE) == len(WHOLE)


def without(pid):
    def edit(contents):
        packets = [contents[at : at + 188] for at in range(0, len(contents), 188)]
        return b"".join(packet for packet in packets if int.from_bytes(packet[1:3], "big") & 0x1FFF != pid)

    return edit


def test_a_broadcast_may_list_sound_that_it_does_not_have(times_of):
    assert times_of("h264-late.ts", without(0x100)) == times_of("h264-late.ts")


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [("sound.ts", "NOT_SUPPORTED", "no video"), ("h264-late.ts", "ILLEGAL_STATE", "no frames")],
)
def test_a_broadcast_with_no_pictures_fails(times_of, name, code, cause):
    with fails(code, cause):
        times_of(name, without(0x101))


def test_times_start_again_where_files_were_joined(times_of, videos):
    first = first_stored_time((videos / "mpeg2.vob").read_bytes())
    assert times_of("mpeg2.vob", lambda contents: contents * 2) == starting_at(first, WHOLE * 2)


@pytest.mark.parametrize(
    "kind", ["h264", "h264-reordered", "h264-key-after", "mpeg4", "mpeg4-reordered", "jpeg", "raw"]
)
def test_an_avi_keeps_the_time_of_the_frames_that_it_skips(times_of, kind):
    assert times_of(f"{kind}-gap.avi") == starting_at(0, WITH_GAP)


def test_packed_frames_come_once_each(times_of):
    """The encoder keeps the last two frames to itself."""
    found = times_of("xvid.avi")
    assert found == starting_at(0, WHOLE[:198])
    assert len(times_of("xvid.mkv")) == len(found)


def test_packed_frames_come_in_their_order(videos, stream):
    def first_pictures(name):
        with CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(str(videos / name))
            return np.array([batcher.pull(stream)[0].get_plane(0).numpy(stream) for _ in range(50)], int)

    need_elements("avidemux")
    plain = first_pictures("h264-gap.avi")
    nearest = [abs(plain - picture).reshape(50, -1).sum(1).argmin() for picture in first_pictures("xvid.avi")]
    assert nearest == list(range(50))
