"""Photographs and Motion JPEG through a batcher, against Pillow's pictures."""

import io
import struct

import numpy as np
import pytest
from gi.repository import GLib
from support.gstreamer import CudaGstVideo, all_frames, download
from support.pictures import Image, jpeg, muxed, pillows, turns

FRAME_HEADER = b"\xff\xc0"


def patched(picture, offset, new):
    """With other bytes in its frame header."""
    at = picture.index(FRAME_HEADER) + offset
    return picture[:at] + new + picture[at + len(new) :]


def with_gain_map(**options):
    return jpeg(format="MPO", save_all=True, append_images=[Image.new("L", (16, 8))], **options)


def widths(frames):
    return [frame.get_width() for frame in frames]


@pytest.fixture
def read(stream, tmp_path):
    def read(contents, name="photograph.jpg"):
        (path := tmp_path / name).write_bytes(contents)
        with CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(str(path))
            return all_frames(batcher, stream)

    return read


@pytest.mark.parametrize("is_progressive", [False, True])
@pytest.mark.parametrize(("sampling", "name"), [("4:4:4", "y444"), ("4:2:2", "y42b"), ("4:2:0", "i420")])
def test_the_usual_samplings_are_kept(read, stream, sampling, name, is_progressive):
    [frame] = read(picture := jpeg((97, 65), subsampling=sampling, progressive=is_progressive))
    assert (frame.get_format().value_nick, frame.get_color_range().value_nick) == (name, "0-255")
    assert np.array_equal(download(frame, stream)[0], pillows(picture)[..., 0])


@pytest.mark.parametrize("sampling", ["4:4:4", "4:2:2", "4:2:0"])
def test_each_plane_of_an_odd_size_is_whole(read, stream, sampling):
    Image.new("YCbCr", (97, 65), (50, 100, 200)).save(file := io.BytesIO(), "JPEG", quality=100, subsampling=sampling)
    [frame] = read(file.getvalue())
    assert [np.unique(plane).tolist() for plane in download(frame, stream)] == [[50], [100], [200]]


@pytest.mark.parametrize(("written", "factors"), [("4:2:0", b"\x41"), ("4:2:0", b"\x14"), ("4:2:2", b"\x12")])
def test_other_samplings_are_brought_to_full_size(read, stream, written, factors):
    # Pillow writes no others, but these have as many blocks, so they make a picture too.
    [frame] = read(picture := patched(jpeg(subsampling=written), 11, factors))
    assert np.array_equal(np.dstack(download(frame, stream)), pillows(picture))


@pytest.mark.parametrize(("written", "shown"), [("L", "L"), ("CMYK", "RGB")])
def test_grey_and_cmyk_are_read(read, stream, written, shown):
    [frame] = read(picture := jpeg((97, 65), written))
    assert abs(np.atleast_3d(*download(frame, stream)).astype(int) - pillows(picture, shown)).max() <= 1


@pytest.mark.parametrize(
    ("exif", "turn"), list(enumerate(["identity", "horiz", "180", "vert", "ul-lr", "90r", "ur-ll", "90l"], start=1))
)
def test_a_photograph_has_its_exif_orientation(read, exif, turn):
    assert turns(read(jpeg(turn=exif))) == [turn]


def test_fill_bytes_hide_no_segment(read):
    assert turns(read(jpeg(turn=6).replace(b"\xff\xe1", b"\xff\xff\xff\xe1", 1))) == ["90r"]


@pytest.mark.parametrize("name", ["photograph.jpg", "PHOTOGRAPH.JPEG", "upload"])
def test_a_video_after_a_photograph_is_ignored(read, name):
    noise = np.random.default_rng(0).bytes(200_000)
    assert widths(read(jpeg() + noise + b"\xff\xd8\xff" + noise, name)) == [64]


def test_a_file_with_a_photographs_name_is_one_frame(read):
    both = jpeg() + b"depth" + jpeg((16, 8))
    assert (widths(read(both)), widths(read(both, "both.mjpeg"))) == ([64], [64, 16])


def test_a_thumbnail_is_no_frame(read):
    thumbnail, picture = jpeg((16, 8)), jpeg()
    segment = b"\xff\xe3" + struct.pack(">H", len(thumbnail) + 2) + thumbnail
    assert widths(read(2 * (picture[:2] + segment + picture[2:]), "two.mjpeg")) == [64, 64]


def test_a_listed_attachment_is_no_frame(read):
    frames = read(2 * (with_gain_map(turn=6) + jpeg((48, 32))), "joined.mjpeg")
    assert (widths(frames), turns(frames)) == ([64, 48] * 2, ["90r", "identity"] * 2)


def test_an_attachment_that_was_removed_costs_no_frame(read):
    edited = (whole := with_gain_map())[: whole.rindex(b"\xff\xd8\xff")]
    assert len(read(edited + 3 * jpeg(), "joined.mjpeg")) == len(read(muxed([edited] + 3 * [jpeg()]), "video.mkv")) == 4


def test_a_picture_needs_no_end_marker(read, stream):
    pictures = [jpeg(seed=seed) for seed in range(5)]
    frames = read(pictures[0][:-2]) + read(b"".join(it[:-2] for it in pictures), "camera.mjpeg")
    for frame, picture in zip(frames, pictures[:1] + pictures, strict=True):
        assert np.array_equal(download(frame, stream)[0], pillows(picture)[..., 0])


def test_a_video_goes_on_after_a_picture_that_is_cut_short(read):
    pictures = [jpeg((width, 32)) for width in (32, 48, 64, 80)]
    assert widths(read(pictures[0] + pictures[1][:-500] + pictures[2] + pictures[3][:-500], "cut.mjpeg")) == [32, 64]


@pytest.mark.parametrize(
    "spoil",
    [lambda it: it[:22], lambda it: it[:300], lambda it: it[:2000] + b"\xff\xe5\xf0\x00" + it[2004:]],
    ids=["cut after a marker", "cut in a table", "a false marker"],
)
def test_a_damaged_picture_costs_no_other(read, spoil):
    found = widths(read(jpeg() + spoil(jpeg((48, 32))) + 40 * jpeg(), "damaged.mjpeg"))
    assert found.count(64) == 41


def test_padding_after_a_thumbnail_is_skipped(read):
    thumbnail, picture = jpeg((16, 8)), jpeg()
    segment = b"\xff\xe3" + struct.pack(">H", len(thumbnail) + 2) + thumbnail
    assert widths(read(picture[:2] + segment + bytes(3) + picture[2:])) == [64]


def test_markers_are_found_across_the_pieces_that_a_file_is_read_in(read):
    # A file comes 4096 bytes at a time, so a piece ends one byte further into each of these.
    count = len(picture := jpeg((8, 8))) + 1
    assert len(read(count * picture.ljust(4095, b"\0"), "long.mjpeg")) == count


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        pytest.param(jpeg()[:-500], "cut short", id="cut"),
        pytest.param(jpeg()[:300], "cut short", id="cut in its headers"),
        pytest.param(jpeg(progressive=True)[:-500], "cut short", id="cut and progressive"),
        pytest.param(patched(jpeg(), 1, b"\xc9")[:-500], "cut short", id="cut and arithmetic"),
        pytest.param(patched(jpeg(), 5, b"\xff\xff\xff\xff"), r"65535x65535, and 1 to 2\^28 pixels", id="huge"),
        pytest.param(patched(jpeg(), 1, b"\xc1\x00\x11\x0c"), "12 bits", id="deep"),
        pytest.param(patched(jpeg(), 11, b"\x00"), "cannot be decoded", id="damaged"),
    ],
)
def test_a_photograph_that_cannot_be_read_says_why(read, picture, cause):
    with pytest.raises(GLib.Error, match=f"photograph.jpg.*{cause}"):
        read(picture)


def test_a_containers_times_and_shape_are_kept(read):
    frames = read(muxed(3 * [jpeg()], fields=",pixel-aspect-ratio=2/1"), "video.mkv")
    assert [(it.get_pts(), it.get_pixel_aspect_ratio()) for it in frames] == [(n * 10**8, 2) for n in range(3)]


def test_a_picture_with_no_orientation_has_its_containers(read):
    movie = bytearray(muxed([jpeg(), jpeg(turn=3), jpeg()], muxer="qtmux"))
    # The track's matrix, for a quarter turn.
    struct.pack_into(">5i", movie, movie.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
    assert turns(read(movie, "turned.mov")) == ["90r", "180", "90r"]


def test_pictures_with_no_container_have_no_times(read):
    assert [frame.has_pts() for frame in read(jpeg()) + read(jpeg() * 2, "video.mjpeg")] == [False] * 3
