"""What a file's header says of its orientation and its fields, from a file, a pipe and a web server.

The expected values are FFmpeg's for videos, and Pillow's for photographs.
"""

import io
import struct

import numpy as np
import pytest
from support import fails
from support.delivery import WAYS
from support.gstreamer import CudaGstVideo, all_frames, download, need_elements
from support.pictures import Image, jpeg, muxed, pillows, turns

PngImagePlugin = pytest.importorskip("PIL.PngImagePlugin")
BY_EXIF = dict(enumerate(["identity", "horiz", "180", "vert", "ul-lr", "90r", "ur-ll", "90l"], start=1))
MATRICES = {
    "identity": (1, 0, 0, 1),
    "90r": (0, 1, -1, 0),
    "180": (-1, 0, 0, -1),
    "90l": (0, -1, 1, 0),
    "horiz": (-1, 0, 0, 1),
    "vert": (1, 0, 0, -1),
    "ul-lr": (0, 1, 1, 0),
    "ur-ll": (0, -1, -1, 0),
}
FIELDS = [jpeg((64, 17), seed=seed, subsampling="4:2:2") for seed in range(2)]
AVID_NTSC = b"\xff\xd8\xff\xfe\0\x12AVID" + bytes(8) + b"\1" + bytes(3)


@pytest.fixture(params=WAYS)
def read(request, stream, tmp_path):
    def read(contents):
        source = request.param(bytes(contents), tmp_path / "file")
        with source as uri, CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(uri)
            return all_frames(batcher, stream)

    return read


def element(number, *contents):
    body = b"".join(it.to_bytes(2, "big") if isinstance(it, int) else it for it in contents)
    return number.to_bytes((number.bit_length() + 7) // 8, "big") + (1 << 56 | len(body)).to_bytes(8, "big") + body


def index_of_tracks(position):
    entry = element(0x53AB, b"\x16\x54\xae\x6b"), element(0x53AC, position.to_bytes(4, "big"))
    return element(0x114D9B74, element(0x4DBB, *entry))


def matroska(*video, picture=None, height=32, codec=None, is_edited=False):
    """Its video is the second track, and a long gap comes before the list of those. Editing moves that to the end."""
    need_elements("matroskademux")
    text = element(0xAE, element(0xD7, 1), element(0x73C5, 1), element(0x83, 17), element(0x86, b"S_TEXT/UTF8"))
    size = element(0xB0, 64), element(0xBA, height)
    named = element(0xD7, 12), element(0x73C5, 2), element(0x83, 1), codec or element(0x86, b"V_MJPEG")
    tracks = element(0x1654AE6B, text, element(0xAE, *named, element(0xE0, *size, *video)))
    blocks = [element(0xA3, struct.pack(">BhB", 0x80 | 12, 100 * n, 0x80), picture or jpeg()) for n in range(2)]
    info, gap = element(0x1549A966, element(0x2AD7B1, (10**6).to_bytes(3, "big"))), element(0xEC, bytes(200_000))
    cluster = element(0x1F43B675, element(0xE7, 0), *blocks)
    parts = [info, gap, tracks, cluster]
    if is_edited:
        parts = [info, cluster, gap, element(0x1F43B675, element(0xE7, 200)), gap, tracks]
        parts.insert(0, index_of_tracks(len(index_of_tracks(0)) + sum(map(len, parts[:-1]))))
    return element(0x1A45DFA3, element(0x4282, b"matroska")) + element(0x18538067, *parts)


def projection(yaw=0, roll=0, kind=0, packing=">d"):
    pose = element(0x7673, struct.pack(packing, yaw)), element(0x7675, struct.pack(packing, roll))
    return element(0x7670, element(0x7671, kind), *pose)


def set_matrix(movie, box, matrix, scale=1 << 16):
    a, b, c, d = (it * scale for it in matrix)
    struct.pack_into(">5i", movie, movie.rindex(box) + {b"tkhd": 44, b"mvhd": 40}[box], a, b, 0, c, d)


@pytest.mark.parametrize(
    ("yaw", "roll", "turn"),
    [
        *zip(4 * [0], [0, 90, 180, -90], ["identity", "90l", "180", "90r"], strict=True),
        *zip(4 * [180], [0, 90, -180, -90], ["horiz", "ul-lr", "vert", "ur-ll"], strict=True),
    ],
)
def test_matroska_has_its_pose(read, yaw, roll, turn):
    assert turns(read(matroska(projection(yaw, roll)))) == 2 * [turn]


@pytest.mark.parametrize("read", WAYS[:1], indirect=True)
def test_matroska_may_have_its_tracks_at_the_end(read):
    assert turns(read(matroska(projection(roll=90), is_edited=True))) == 2 * ["90l"]


def test_a_pose_may_be_in_single_precision(read):
    assert turns(read(matroska(projection(-180, 90, packing=">f")))) == 2 * ["ul-lr"]


@pytest.mark.parametrize(
    "video",
    [projection(roll=90, kind=1), projection(roll=float("nan")), projection(roll=30)],
    ids=["panorama", "no number", "slanted"],
)
def test_a_pose_that_is_no_quarter_turn_is_ignored(read, video):
    assert turns(read(matroska(video))) == 2 * ["identity"]


@pytest.mark.parametrize("turn", MATRICES)
@pytest.mark.parametrize("muxer", ["qtmux", "qtmux faststart=true"], ids=["header last", "header first"])
def test_mp4_has_its_matrix(read, muxer, turn):
    set_matrix(movie := bytearray(muxed(40 * [jpeg()], muxer=muxer)), b"tkhd", MATRICES[turn])
    assert turns(read(movie)) == 40 * [turn]


@pytest.mark.parametrize("scale", [1 << 16, 3 << 15])
@pytest.mark.parametrize(("track", "whole", "turn"), [("90r", "vert", "ur-ll"), ("vert", "vert", "identity")])
def test_the_movies_matrix_applies_after_the_tracks(read, scale, track, whole, turn):
    set_matrix(movie := bytearray(muxed([jpeg()], muxer="qtmux")), b"tkhd", MATRICES[track], scale)
    set_matrix(movie, b"mvhd", MATRICES[whole])
    assert turns(read(movie)) == [turn]


def with_edits(*edits):
    """Ten frames of a tenth of a second. An edit is its length and its start in frames, with -1 for a pause."""
    movie = bytearray(muxed(10 * [jpeg()], muxer="qtmux movie-timescale=10 trak-timescale=10"))
    entries = b"".join(struct.pack(">3i", *edit, 1 << 16) for edit in edits)
    at = movie.rindex(b"elst") + 8
    movie[at : at + 16] = struct.pack(">I", len(edits)) + entries
    for box in (b"elst", b"edts", b"trak", b"moov"):
        at = movie.rindex(box) - 4
        struct.pack_into(">I", movie, at, struct.unpack_from(">I", movie, at)[0] + len(entries) - 12)
    return movie


def test_a_frame_that_is_shown_at_the_cut_is_kept(read):
    movie = bytearray(muxed(10 * [jpeg()], muxer="qtmux movie-timescale=100 trak-timescale=100"))
    struct.pack_into(">2i", movie, movie.rindex(b"elst") + 12, 25, 75)
    assert len(read(movie)) == 3


def test_an_edit_list_may_end_in_a_pause(read):
    assert len(read(with_edits((4, 5), (20, -1)))) == 4


@pytest.mark.parametrize("read", WAYS[:1], indirect=True)
def test_several_edits_are_followed_in_a_file(read):
    assert len(read(with_edits((2, 0), (3, 6)))) == 5


@pytest.mark.parametrize("read", WAYS[1:], indirect=True)
def test_several_edits_are_refused_in_a_stream(read):
    with fails("NOT_SUPPORTED", "several parts", "local file"):
        read(with_edits((2, 0), (3, 6)))


def quicktime_fields(order):
    movie = bytearray(muxed([b"".join(FIELDS)], 34, ",interlace-mode=interleaved", "qtmux"))
    movie[movie.rindex(b"fiel\2") + 5] = order
    return movie


def matroska_fields(*video, **options):
    return matroska(*video, picture=b"".join(FIELDS), height=34, **options)


def from_avi(more=b""):
    header = struct.pack("<3i2h4s5i", 40, 64, 34, 1, 24, b"MJPG", *5 * [0])
    return element(0x86, b"V_MS/VFW/FOURCC") + element(0x63A2, header, more)


@pytest.mark.parametrize(
    ("make", "is_bottom_first"),
    [
        pytest.param(matroska_fields, False, id="Matroska, unstated"),
        pytest.param(lambda: matroska_fields(element(0x9D, 1)), False, id="Matroska, top"),
        pytest.param(lambda: matroska_fields(element(0x9D, 6)), True, id="Matroska, bottom"),
        pytest.param(lambda: matroska_fields(codec=from_avi()), True, id="Matroska from AVI"),
        pytest.param(lambda: matroska_fields(codec=from_avi(struct.pack("<4i", 44, 24, 0, 2))), False, id="Avid, PAL"),
        pytest.param(lambda: matroska(picture=AVID_NTSC + b"".join(FIELDS)[2:], height=34), True, id="Avid, NTSC"),
        pytest.param(lambda: quicktime_fields(1), False, id="QuickTime, top"),
        pytest.param(lambda: quicktime_fields(6), True, id="QuickTime, bottom"),
        pytest.param(lambda: muxed([b"".join(FIELDS)], 34, muxer="avimux"), True, id="AVI"),
    ],
)
def test_two_fields_make_one_frame_in_the_stated_order(read, stream, make, is_bottom_first):
    luma = download(read(make())[0], stream)[0]
    for row, field in enumerate(FIELDS[::-1] if is_bottom_first else FIELDS):
        assert np.array_equal(luma[row::2], pillows(field)[..., 0])


def photograph(kind, turn=None, xmp=None):
    need_elements(*{"JPEG": [], "PNG": ["pngdec"], "WEBP": ["webpdec"]}[kind])
    if kind == "WEBP":
        return jpeg((200, 100), format=kind, turn=turn, xmp=(xmp or "").encode())
    if kind == "PNG":
        (chunks := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", xmp or "")
        return jpeg((200, 100), format=kind, turn=turn, pnginfo=chunks)
    picture, packet = jpeg(turn=turn), b"http://ns.adobe.com/xap/1.0/\0" + (xmp or "").encode()
    return picture[:2] + b"\xff\xe1" + struct.pack(">H", 2 + len(packet)) + packet + picture[2:]


@pytest.mark.parametrize("kind", ["PNG", "WEBP"])
def test_a_picture_has_its_exif_orientation(read, kind):
    assert {number: turns(read(photograph(kind, number)))[0] for number in BY_EXIF} == BY_EXIF


def test_each_png_of_a_sequence_has_its_own_orientation(read):
    need_elements("pngparse")
    assert turns(read(b"".join(photograph("PNG", turn) for turn in (6, None, 3)))) == ["90r", "identity", "180"]


def test_exif_may_follow_a_pngs_pixels(read):
    picture = photograph("PNG", 6)
    start = picture.index(b"eXIf") - 4
    end = start + 12 + struct.unpack_from(">I", picture, start)[0]
    moved = picture[:start] + picture[end:-12] + picture[start:end] + picture[-12:]
    assert Image.open(io.BytesIO(moved)).getexif()[0x0112] == 6
    assert turns(read(moved)) == ["90r"]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    ("exif", "xmp", "turn"),
    [
        (None, "<rdf:Description tiff:Orientation='6'/>", "90r"),
        (None, "<tiff:Orientation>8</tiff:Orientation>", "90l"),
        (None, '<rdf:Description tiff:Orientation="60"/>', "identity"),
        (1, '<rdf:Description tiff:Orientation="6"/>', "identity"),
    ],
)
def test_xmp_counts_where_exif_has_no_orientation(read, kind, exif, xmp, turn):
    assert turns(read(photograph(kind, exif, xmp))) == [turn]


def raw_profile(name, contents):
    return f"Raw profile type {name}", f"\n{name}\n{len(contents):8}\n{contents.hex(chr(10), -36)}\n"


def exif_of(turn):
    (exif := Image.Exif()).update({0x010E: 100 * "a", 0x0112: turn})
    return exif.tobytes()


XMP = "<rdf:Description tiff:Orientation='6'/>"
TEXTS = [raw_profile("exif", exif_of(6)), raw_profile("APP1", exif_of(6)), raw_profile("xmp", XMP.encode())]


def png_with(add, keyword, text, **options):
    need_elements("pngdec")
    getattr(chunks := PngImagePlugin.PngInfo(), add)(keyword, text, **options)
    return jpeg((200, 100), format="PNG", pnginfo=chunks)


@pytest.mark.parametrize("read", WAYS[:1], indirect=True)
@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize("add", ["add_text", "add_itxt"])
@pytest.mark.parametrize("text", [*TEXTS, ("XML:com.adobe.xmp", XMP)], ids=lambda text: text[0])
def test_png_may_have_its_orientation_in_text(read, text, add, is_compressed):
    assert turns(read(png_with(add, *text, zip=is_compressed))) == ["90r"]


@pytest.mark.parametrize("read", WAYS[:1], indirect=True)
def test_only_the_start_of_a_huge_text_is_read(read):
    padding = (17 << 20) * " "
    pictures = [png_with("add_itxt", "XML:com.adobe.xmp", text, zip=True) for text in (XMP + padding, padding + XMP)]
    assert [turns(read(picture)) for picture in pictures] == [["90r"], ["identity"]]
