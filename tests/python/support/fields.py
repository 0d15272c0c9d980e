"""H.264 that is coded in fields, as broadcasts are. No encoder that the tests have can write that."""

import random
import re

MACROBLOCKS = 10 * 4
# Of a slice, and of a macroblock of plain samples in it.
TYPES = {"I": (7, 25), "P": (5, 30), "B": (6, 48)}


def golomb(*numbers):
    return "".join(f"{number + 1:0{2 * (number + 1).bit_length() - 1}b}" for number in numbers)


def aligned(bits):
    return bits + "0" * (-len(bits) % 8)


def with_stop_bit(bits):
    bits = aligned(bits + "1")
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def escaped(body):
    return re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", body)


def unit(header, bits):
    return b"\0\0\0\1" + bytes([header]) + escaped(with_stop_bit(bits))


def parameter_sets():
    """For 160 by 128 pixels, with four references, counts of 8 bits, and one frame of reordering."""
    usability = f"100001{1:032b}{50:032b}100011" + golomb(0, 0, 10, 10, 1, 5)
    sequence = f"{77:08b}{30:016b}" + golomb(0, 4, 0, 4, 4) + "0" + golomb(9, 3) + "0010" + usability
    return unit(0x67, sequence) + unit(0x68, golomb(0, 0) + "00" + golomb(0, 0, 0) + "000111100")


def field(kind, number, order, noise):
    """An I field is all noise. Any other has a little, and takes the rest from its references."""
    is_idr, (slice_type, block_type) = order == 0, TYPES[kind]
    bits = golomb(0, slice_type, 0) + f"{number:08b}1{order % 2}" + golomb(0) * is_idr + f"{order:08b}"
    bits += {"I": "0" + "0" * is_idr, "P": "000", "B": "1000"}[kind] + golomb(0, 1)
    for _ in range(MACROBLOCKS if kind == "I" else 3):
        bits = aligned(bits + golomb(0) * (kind != "I") + golomb(block_type)) + f"{noise.randrange(16, 235):08b}" * 384
    bits += golomb(MACROBLOCKS - 3) * (kind != "I")
    sets = parameter_sets() * (kind == "I" and order % 2 == 0)
    return unit(9, "111") + sets + unit(0x65 if is_idr else 1 if kind == "B" else 0x61, bits)


def coded_in_fields():
    """In the order of decoding, 46 frames in open groups of 15. The one at index 13 is the second key frame."""
    frames, noise = [], random.Random(0)

    def frame(kind, number, shown):
        return b"".join(field(kind, number, 2 * shown + is_bottom, noise) for is_bottom in (0, 1))

    for number, shown in enumerate(range(0, 46, 3)):
        frames.append(frame("P" if shown % 15 else "I", number, shown))
        for between in range(max(shown - 2, 0), shown):
            frames.append(frame("B", number + 1, between))
    return frames
