"""Semaphores that Vulkan exported. Each test of order holds the signal back, and sees that the waiter stays."""

import struct
import time

import pytest
from support import UNDER_SANITIZER, CudaGst, GLib, fails, free_memory, held, on_stand_in, read
from support.exporter import Headless, import_memory, new_semaphore, signal_of, wait_for
from support.waiting import Call

VALUES = [1, 2**32 + 1, 2**53 + 1, 2**62 + 1]
SOON, BRIEFLY = 10_000, 50


def stays_held(stream):
    time.sleep(BRIEFLY / 1000)
    return not stream.is_done()


@pytest.mark.parametrize("value", VALUES)
def test_a_stream_waits_for_a_timeline(context, stream, value):
    (theirs, ours), gate = new_semaphore(context), Headless.Semaphore.new(True)
    ours.wait(stream, wait_for(value))
    if value > 1:
        theirs.set(value - 1)
    gate.relay(1, theirs, value)
    finished = Call(stream, "synchronize")
    ours.close(), context.trim()
    was_held = finished.is_pending()
    gate.set(1)
    assert finished.wait() and was_held


@pytest.mark.parametrize("value", VALUES)
def test_vulkan_waits_for_a_timeline(context, stream, value):
    (theirs, ours), done = new_semaphore(context), Headless.Semaphore.new(True)
    theirs.relay(value, done, 1)
    ours.signal(stream, signal_of(value - 1))
    with held(stream):
        ours.signal(stream, signal_of(value))
        assert theirs.reaches(value - 1, SOON) and not done.reaches(1, BRIEFLY)
    assert done.reaches(1, SOON) and not theirs.reaches(value + 1, 0)


def test_a_binary_semaphore_both_ways(context, either_stream):
    stream = either_stream
    (theirs, ours), gate, done = new_semaphore(context, False), *(Headless.Semaphore.new(True) for _ in range(2))
    for round, (wait, signal) in enumerate([(None, None), (wait_for(0), signal_of(0))], 1):
        gate.relay(round, theirs, 0)
        ours.wait(stream, wait)
        was_held = stays_held(stream)
        gate.set(round)
        assert stream.synchronize() and was_held
        with held(stream):
            ours.signal(stream, signal)
            theirs.relay(0, done, round)
            assert not done.reaches(round, BRIEFLY)
        assert done.reaches(round, SOON)


def test_several_in_a_call(context, stream):
    theirs, ours = zip(*(new_semaphore(context) for _ in range(3)), strict=True)
    stream.wait_semaphores([], [])
    stream.wait_semaphores(ours, [wait_for(value) for value in VALUES[:3]])
    stream.signal_semaphores(ours, [signal_of(value + 5) for value in VALUES[:3]])
    was_held = []
    for index in (1, 0, 2):
        was_held.append(stays_held(stream))
        theirs[index].set(VALUES[index])
    assert stream.synchronize() and all(was_held)
    for each, value in zip(theirs, VALUES, strict=False):
        assert each.reaches(value + 5, SOON) and not each.reaches(value + 6, 0)


def test_a_graph_waits_and_signals_and_keeps_the_semaphore(request, context, either_stream):
    if UNDER_SANITIZER and request.node.callspec.params["either_stream"] == "green":
        pytest.skip("under compute-sanitizer, trim() waits for a graph that is held on a green stream")
    stream = either_stream
    (theirs, ours), source = new_semaphore(context), Headless.Memory.new_buffer(4, True)
    shared, copy = import_memory(context, source, True).get_buffer(0, 4), CudaGst.Buffer.new(stream, 4)
    stream.begin_capture()
    ours.wait(stream, wait_for(1))
    copy.copy_from(stream, shared)
    ours.signal(stream, signal_of(2))
    graph = stream.end_capture()
    ours.close(), shared.close(), free_memory(context)
    source.write(0, GLib.Bytes(b"soon"))
    graph.launch(stream)
    graph.close(), context.trim()
    was_held = stays_held(stream)
    source.write(0, GLib.Bytes(b"late"))
    theirs.set(1)
    assert theirs.reaches(2, SOON) and read(copy, stream) == b"late" and was_held


def test_a_refused_call_queues_nothing(context, other_context, stream):
    (_, ours), (_, foreign), (_, closed) = (new_semaphore(each) for each in (context, other_context, context))
    closed.close()
    for code, words, semaphores, params in [
        ("INVALID_VALUE", "needs params", [ours], []),
        ("INVALID_VALUE", "2 semaphores came with 1 params", [ours, ours], [wait_for(1)]),
        ("INVALID_CONTEXT", "the semaphore and the stream", [ours, foreign], [wait_for(1)] * 2),
        ("CLOSED", "ExternalSemaphore is closed", [ours, closed], [wait_for(1)] * 2),
        ("INVALID_VALUE", "flags are for NvSciSync", [ours, ours], [wait_for(1), wait_for(1, flags=2)]),
    ]:
        with fails(code, words):
            stream.wait_semaphores(semaphores, params)
    assert not stays_held(stream)


WAIT = {"nv_sci_sync_fence": 2**60 + 2, "keyed_mutex_key": 2**61 + 3, "keyed_mutex_timeout_ms": 2**31 + 4, "flags": 5}
SIGNAL = {"nv_sci_sync_reserved": 2**60 + 6, "keyed_mutex_key": 2**61 + 7, "flags": 8}
WAIT_BYTES = struct.pack("QQQI44xI68x", 2**63 + 1, *WAIT.values())
SIGNAL_BYTES = struct.pack("QQQ48xI68x", 2**63 + 9, *SIGNAL.values())


def test_each_field_reads_back(context, stream):
    for params, fields, expected in [
        (wait_for(2**63 + 1, **WAIT), WAIT, WAIT_BYTES),
        (signal_of(2**63 + 9, **SIGNAL), SIGNAL, SIGNAL_BYTES),
    ]:
        assert {name: getattr(params, f"get_{name}")() for name in fields} == fields
        assert params.get_nv_sci_sync_fence() == params.get_nv_sci_sync_reserved()
        assert params.to_bytes().get_data() == expected and params.get_fence_value() > 2**63
    theirs, ours = new_semaphore(context)
    ours.signal(stream, signal_of(1, **SIGNAL | {"flags": 0}))
    ours.wait(stream, wait_for(1, **WAIT | {"flags": 0}))
    assert stream.synchronize() and theirs.reaches(1, 0)


def test_the_driver_gets_each_field_at_its_offset():
    script = f"""
        from support.exporter import *
        context = CudaGst.Context.get_default()
        stream, (_, ours) = CudaGst.Stream.new(context), new_semaphore(context)
        for queue, params in [
            (stream.wait_semaphores, [wait_for(0), wait_for(2**63 + 1, **{WAIT})]),
            (stream.signal_semaphores, [signal_of(0), signal_of(2**63 + 9, **{SIGNAL})]),
        ]:
            with fails("INVALID_VALUE", "flags"):
                queue([ours, ours], params)
            print((ctypes.c_char * 288).in_dll(driver, "standInLastSemaphoreParams").raw.hex())
    """
    assert on_stand_in(script).split() == [(bytes(144) + each).hex() for each in (WAIT_BYTES, SIGNAL_BYTES)]
