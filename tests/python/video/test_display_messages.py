"""H.264 and H.265 can state their orientation in a supplemental message. FFmpeg turns them as these tests expect."""

import re

import pytest
from support import ON_STAND_IN
from support.fields import escaped, with_stop_bit
from support.gstreamer import CudaGstVideo, all_frames, built_clip, need_elements, unpacked
from support.pictures import turns

# By the flips of columns and of rows, for each quarter of an anticlockwise turn.
TURNS = {
    (0, 0): ["identity", "90l", "180", "90r"],
    (1, 0): ["horiz", "ul-lr", "vert", "ur-ll"],
    (0, 1): ["vert", "ur-ll", "horiz", "ul-lr"],
    (1, 1): ["180", "90r", "identity", "90l"],
}
CANCEL = "1"


def display(quarters, flips=(0, 0), persists=True):
    return f"0{flips[0]}{flips[1]}{int(quarters * (1 << 14)):016b}", persists


def unit_of(codec, message):
    bits = CANCEL
    if message != CANCEL:
        bits = message[0] + {"h264": ["10", "0100"], "h265": ["0", "1"]}[codec][message[1]]
    payload = with_stop_bit(bits)
    # Another message comes first, as an encoder's name often does.
    body = b"\5\xff\1" + 256 * b"a" + bytes([47, len(payload)]) + payload
    return b"\0\0\1" + {"h264": b"\6", "h265": b"\x4e\1"}[codec] + escaped(body) + b"\x80"


def with_messages(codec, video, messages):
    """`messages` has the number of each frame that gets one, in the order of decoding."""
    slices = re.finditer({"h264": b"\0\0\1[\1\x21\x41\x65]", "h265": b"\0\0\1[\0-\x2a]"}[codec], video)
    for number, start in reversed(list(enumerate(found.start() for found in slices))):
        if number in messages:
            video = video[:start] + unit_of(codec, messages[number]) + video[start:]
    return video


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    return unpacked(built_clip("trimmed.tar.gz"), tmp_path_factory.mktemp("trimmed"))


@pytest.fixture(params=["h264", "h265"])
def turns_with(request, videos, stream, tmp_path):
    """The video has two sequences of four frames, which are decoded in the order 0, 3, 1, 2."""
    codec = request.param
    need_elements(f"avdec_{codec}" if ON_STAND_IN else f"nv{codec}dec")

    def turns_with(messages, first=None):
        path, bare = tmp_path / "video", (videos / f"bare.{codec}").read_bytes()
        path.write_bytes((unit_of(codec, first) if first else b"") + with_messages(codec, bare, messages))
        with CudaGstVideo.Batcher.new(stream.get_context(), 1, 0) as batcher:
            batcher.add_uri(str(path))
            return turns(all_frames(batcher, stream))

    return turns_with


@pytest.mark.parametrize("flips", TURNS)
def test_each_flip_and_turn_is_read(turns_with, flips):
    assert [turns_with({0: display(quarters, flips)})[0] for quarters in range(4)] == TURNS[flips]


def test_a_message_lasts_until_the_next(turns_with):
    assert turns_with({0: display(1)}) == 8 * ["90l"]


def test_a_message_may_come_before_the_parameter_sets(turns_with):
    assert turns_with({}, first=display(1)) == 8 * ["90l"]


def test_a_message_may_be_for_its_own_frame_alone(turns_with):
    assert turns_with({1: display(2, persists=False)}) == 3 * ["identity"] + ["180"] + 4 * ["identity"]


def test_a_message_may_be_cancelled(turns_with):
    assert turns_with({0: display(1), 1: CANCEL, 4: display(3)})[3:] == ["identity"] + 4 * ["90r"]


def test_a_slant_counts_as_upright(turns_with):
    assert turns_with({0: display(0.5)}) == 8 * ["identity"]
