"""What a kernel does with a view, for the stand-in driver, which runs none."""

import ctypes
import struct

from support import last_launch


def report_bad_index(offset, rank, index, shape):
    """Does as `view.h` would for the view that is `offset` bytes into the last launch's parameters."""
    _, log, *_, kernel, argument = struct.unpack_from(f"=QQ{2 * rank}qII", bytes(last_launch().parameters), offset)
    words = (ctypes.c_int64 * 20).from_address(log)
    words[1:4], words[4 : 4 + rank], words[12 : 12 + rank] = [kernel, argument, rank], index, shape
    words[0] = 2
