"""Batched copies, and advice for managed memory."""

import ctypes

import numpy as np
import pytest
from support import ON_STAND_IN, CudaGst, call, current, driver, fails, filled, held, on_stand_in, read

Buffer, Stream, Advice = CudaGst.Buffer, CudaGst.Stream, CudaGst.MemoryAdvice


def pinned(stream, size):
    return Buffer.new_pinned(stream.get_context(), size)


def batches():
    return ctypes.c_uint.in_dll(driver, "standInBatches").value if ON_STAND_IN else 0


@pytest.mark.parametrize("route", ["plain", "captured", "legacy", "green"])
def test_every_kind_of_memory(context, stream, route):
    stream = Stream.new_wrapped(context, 0) if route == "legacy" else stream
    stream = Stream.new_green(context.split(2)[0], 0) if route == "green" else stream
    kinds = [(Buffer.new, Buffer.new, 5), (pinned, Buffer.new, 4096), (Buffer.new, pinned, 1), (Buffer.new, pinned, 0)]
    sources = [filled(stream, index + 1, size, new) for index, (new, _, size) in enumerate(kinds)]
    destinations, before = [new(stream, size) for _, new, size in kinds], batches()
    assert route != "captured" or stream.begin_capture()
    Buffer.copy_batch(stream, sources, destinations)
    Buffer.copy_batch(stream, [], [])
    assert route != "captured" or stream.end_capture().launch(stream)
    assert [read(each, stream) for each in destinations] == [b"\1" * 5, b"\2" * 4096, b"\3", b""]
    assert batches() - before == (ON_STAND_IN and route == "plain")


@pytest.mark.parametrize("seed", range(20))
def test_the_result_is_that_of_copying_in_order(context, stream, seed):
    draw, model = np.random.default_rng(seed), np.arange(256, dtype="u1")
    memory = Buffer.new_pinned(context, 256) if seed % 5 == 4 else Buffer.new(stream, 256)
    memory.write(stream, 0, model)
    pairs = [(a, b) for a, b in draw.integers(0, 240, (4, 2)) if abs(a - b) >= 16]
    Buffer.copy_batch(stream, *([memory.slice(pair[side], 16) for pair in pairs] for side in (0, 1)))
    for source, destination in pairs:
        model[destination : destination + 16] = model[source : source + 16]
    assert read(memory, stream) == model.tobytes()


def test_it_is_ordered_and_checked_first(context, stream):
    other, (a, b, c, d) = Stream.new(context), (filled(stream, byte, 4) for byte in range(4))
    for last, words in [(d.slice(0, 2), "slice the larger"), (d.view_read_only(), "read-only"), (b, "overlap")]:
        with fails("INVALID_VALUE", "copy 1", words):
            Buffer.copy_batch(stream, [a, b], [c, last])
    with fails("INVALID_VALUE", "2 sources and 1 destinations"):
        Buffer.copy_batch(stream, [a, b], [c])
    assert read(c, stream) == b"\2" * 4
    with held(other):
        b.fill(other, 9)
        Buffer.copy_batch(stream, [a, b], [c, d])
        b.close()
        assert not stream.is_done()
    assert read(d, other) == b"\x09" * 4


def test_an_old_driver_copies_one_by_one():
    script = """
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        a, b, c, d = (filled(stream, byte, 1) for byte in range(4))
        CudaGst.Buffer.copy_batch(stream, [a, b], [c, d])
        print(*read(c, stream), *read(d, stream))
    """
    assert on_stand_in(script, "libcuda-old.so.1") == "0 1\n"


def test_advice(context, stream):
    def is_read_mostly():
        found, size = ctypes.c_int(), ctypes.c_size_t
        with current(context):
            call("cuMemRangeGetAttribute", ctypes.byref(found), size(4), 1, size(managed.get_address()), size(4096))
        return found.value

    (managed := Buffer.new_managed(context, 4096)).fill(stream, 7)
    for advice, expected in [(Advice.SET_READ_MOSTLY, 1), (Advice.UNSET_READ_MOSTLY, 0)]:
        assert managed.advise(advice, None) and is_read_mostly() == expected
    for advice in ("SET_PREFERRED_LOCATION", "UNSET_PREFERRED_LOCATION", "SET_ACCESSED_BY", "UNSET_ACCESSED_BY"):
        for device in (context.get_device(), None):
            managed.advise(getattr(Advice, advice), device)
    assert managed.slice(0, 0).advise(Advice.SET_READ_MOSTLY, None) and read(managed, stream) == b"\7" * 4096
    with fails("INVALID_VALUE", "only for managed memory"):
        Buffer.new(stream, 4).advise(Advice.SET_READ_MOSTLY, None)
