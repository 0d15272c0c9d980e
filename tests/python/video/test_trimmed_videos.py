"""The videos of `tests/make-trimmed` give the frames that FFmpeg shows, wherever they come from."""

import hashlib
import re

import pytest
from support import ON_STAND_IN, fails
from support.delivery import WAYS
from support.fields import coded_in_fields
from support.gstreamer import CudaGstVideo, Gst, all_frames, built_clip, need_elements, unpacked

NAMES = [f"{codec}-{kind}.mp4" for codec in ("h264", "h265") for kind in ("start", "both-ends")]
NAMES += ["h265-open-group.mkv", "h264-no-edit-list.mp4", "h264-fragments.mp4", "h264-longer-sound.mp4"]
NAMES += ["h264-gap.mp4", "h264-long-last-frame.mp4", "h264-piped.avi"]
NAMES += [f"h264-open-group{kind}" for kind in (".mkv", ".h264", ".ts", ".mp4", "-hidden.mp4")]
NAMES += [f"h264-{kind}.mkv" for kind in ("many-references", "open-interlaced", "refresh", "no-key-frame-first")]
NAMES += ["h264-refresh-reordered.mkv", "h265-open-group.mov", "h264-second-has-no-start.mkv"]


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


@pytest.mark.parametrize("name", ["mpeg4-late.mkv", "mpeg4-open-group.mkv", "mpeg4-gap.avi", "mpeg2-open-group.ts"])
def test_older_codecs_give_as_many_frames(sums_of, videos, name):
    """Their decoders may round differently."""
    need_elements(*["avdec_mpeg4", "avdec_mpeg2video"] if ON_STAND_IN else ["nvmpeg4videodec", "nvmpeg2videodec"])
    need_elements(*["avidemux"] * name.endswith(".avi"), *["tsdemux"] * name.endswith(".ts"))
    assert len(sums_of((videos / name).read_bytes())) == len((videos / f"{name}.md5").read_text().split())


@pytest.mark.parametrize("name", ["h264-both-ends.mp4", "h264-whole.mkv"])
def test_a_file_that_is_cut_short_is_reported(sums_of, videos, name):
    contents = (videos / name).read_bytes()
    with fails("ILLEGAL_STATE", "cut short"):
        sums_of(contents[: len(contents) * 3 // 4])


@pytest.mark.parametrize(("codec", "from_key"), [("mpeg4", "late"), ("h265", "open-group")])
def test_frames_before_the_first_key_frame_are_left_out(sums_of, videos, codec, from_key):
    """FFmpeg gives those, spoilt."""
    need_elements("avdec_mpeg4" if ON_STAND_IN else "nvmpeg4videodec")
    paths = [videos / f"{codec}-{kind}.mkv" for kind in ("no-key-frame-first", from_key)]
    found, expected = (sums_of(path.read_bytes()) for path in paths)
    assert found == expected


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_video_that_marks_no_start_is_refused(sums_of, videos, codec):
    with fails("ILLEGAL_STATE", "no key frame"):
        sums_of((videos / f"{codec}-no-start.mkv").read_bytes())


def test_the_wait_for_a_start_is_long_but_has_an_end(sums_of, videos):
    found = sums_of((videos / "long-group-joined.mkv").read_bytes())
    assert found == (videos / "long-group.mkv.md5").read_text().split()[1000:]
    with fails("ILLEGAL_STATE", "no key frame", "3600 frames"):
        sums_of((videos / "h264-long-wait.mkv").read_bytes())


@pytest.mark.usefixtures("videos")
def test_fields_start_at_their_first_whole_frame_or_are_refused(sums_of):
    frames = coded_in_fields()
    whole, cut = sums_of(b"".join(frames)), b"".join(frames[13:])
    assert len(set(whole)) == len(frames)
    libav = Gst.ElementFactory.find("avdec_h264")
    if ON_STAND_IN and libav.check_version(1, 24, 0) and not libav.check_version(1, 28, 2):
        with fails("NOT_SUPPORTED", "coded in fields", "1.28.2"):
            sums_of(cut)
    else:
        assert sums_of(cut) == whole[15:]


def without_a_packet(contents, pid):
    # Those that start no frame.
    inner = {at for at in range(0, len(contents), 188) if contents[at + 1 : at + 3] == pid.to_bytes(2, "big")}
    lost = max(at for at in inner if at + 188 in inner)
    return contents[:lost] + contents[lost + 188 :]


def test_lost_packets_are_reported_if_they_are_of_the_first_video(sums_of, videos):
    need_elements("tsdemux")
    contents = (videos / "two-videos.ts").read_bytes()
    assert sums_of(without_a_packet(contents, 0x101)) == (videos / "two-videos.ts.md5").read_text().split()
    with fails("ILLEGAL_STATE", "dropout"):
        sums_of(without_a_packet(contents, 0x100))


def test_an_avi_whose_later_frames_are_blank_is_reported(sums_of, videos):
    need_elements("avidemux")
    contents = bytearray((videos / "h264.avi").read_bytes())
    chunks = list(re.finditer(b"00dc", contents[: contents.rindex(b"idx1")]))
    for start in [chunk.end() for chunk in chunks[-15:]]:
        size = int.from_bytes(contents[start : start + 4], "little")
        contents[start + 4 : start + 4 + size] = bytes(size)
    with fails("ILLEGAL_STATE", "cut short or damaged"):
        sums_of(bytes(contents))


@pytest.mark.parametrize(("name", "start"), [("h264-start.mp4", 0), ("h264-whole.mkv", 0), ("h264-late.mp4", 3)])
def test_times_count_from_the_start_of_the_file(videos, stream, name, start):
    with CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
        batcher.add_uri(str(videos / name))
        times = [frame.get_pts() / Gst.SECOND for frame in all_frames(batcher, stream)]
    assert times[0] == pytest.approx(start, abs=0.03)
    assert times == pytest.approx([times[0] + number / 10 for number in range(len(times))], abs=0.002)
