"""Stream memory operations."""

import struct
import time

import numpy as np
import pytest
from support import MIB, CudaGst, GLib, fails, held, on_stand_in, read
from support.kinds import KINDS, each_kind

Buffer, MemOp, Type, Wait = CudaGst.Buffer, CudaGst.MemOp, CudaGst.streamBatchMemOpType, CudaGst.streamWaitValue_flags


@pytest.fixture
def words(context):
    buffer = Buffer.new_pinned(context, 8 * 1000)
    np.frombuffer(buffer, "u8")[:] = 0
    return buffer


def test_fields_are_read_back_and_the_rest_stays_zero(stream, words):
    address = words.get_address() + 8
    for op, operation, value, flags in [
        (MemOp.new_write_value32(words, 8, 2**32 - 2, 1), Type.WRITE_VALUE_32, 2**32 - 2, 1),
        (MemOp.new_wait_value32(words, 8, 6, Wait.AND), Type.WAIT_VALUE_32, 6, 2),
        (MemOp.new_write_value64(words, 8, 2**64 - 3, 0), Type.WRITE_VALUE_64, 2**64 - 3, 0),
        (MemOp.new_wait_value64(words, 8, 2**64 - 3, Wait.EQ), Type.WAIT_VALUE_64, 2**64 - 3, 1),
    ]:
        assert stream.batch_mem_op([op]) and stream.synchronize()
        assert (op.get_operation(), op.get_address(), op.get_flags(), op.get_alias()) == (operation, address, flags, 0)
        assert (op.get_value(), op.get_value64()) == (value % 2**32, value)
        assert op.to_bytes().get_data() == struct.pack("<I4xQQI20x", int(operation), address, value, flags)
    for op, operation, flags in [
        (MemOp.new_flush_remote_writes(0), Type.FLUSH_REMOTE_WRITES, 0),
        (MemOp.new_memory_barrier(CudaGst.streamMemoryBarrier_flags.GPU), Type.BARRIER, 1),
    ]:
        assert (op.get_operation(), op.get_flags(), op.get_address(), op.get_value64()) == (operation, flags, 0, 0)
        assert op.to_bytes().get_data() == struct.pack("<II40x", int(operation), flags)


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("comparison", ["GEQ", "GEQ that wraps", "EQ", "AND", "NOR"])
def test_a_wait_holds_the_stream_until_its_comparison_is_true(stream, words, bits, comparison):
    top, ones, array = 1 << (bits - 2), 2**bits - 1, np.frombuffer(words, f"u{bits // 8}")
    value, not_yet, enough = {
        "GEQ": (top + 5, top + 4, top + 6),
        "GEQ that wraps": (ones - 1, ones - 2, 3),
        "EQ": (top + 5, top + 6, top + 5),
        "AND": (top | 1, 6, top),
        "NOR": (ones - top, top, 1),
    }[comparison]
    array[0] = not_yet
    wait = getattr(MemOp, f"new_wait_value{bits}")(words, 0, value, getattr(Wait, comparison.split()[0]))
    write = getattr(MemOp, f"new_write_value{bits}")(words, bits // 8, ones, 0)
    try:
        stream.batch_mem_op([wait, MemOp.new_memory_barrier(0), MemOp.new_memory_barrier(1), write])
        time.sleep(0.02)
        assert not stream.is_done() and array[1] == 0
    finally:
        array[0] = enough
    assert stream.synchronize() and array[:3].tolist() == [enough, ones, 0]


@pytest.mark.parametrize("count", [0, 255, 256, 1000])
def test_a_list_of_any_length_runs_in_order(stream, words, count):
    ops = [MemOp.new_write_value64(words, index // 2 * 8, index + 1, 0) for index in range(count)]
    expected = np.zeros(1000, "u8")
    for index in range(count):
        expected[index // 2] = index + 1
    assert stream.batch_mem_op(ops) and read(words, stream) == expected.tobytes()


@each_kind(but=["plain", "pooled", "managed"])
def test_the_memory_lives_until_the_operations_have_run(context, stream, new):
    other, result = CudaGst.Stream.new(context), Buffer.new(stream, 4)
    buffer = new(other, MIB)
    with held(stream):
        stream.batch_mem_op([MemOp.new_write_value32(buffer, 8, 0x01010101, 0)])
        buffer.close()
        context.trim()
        survivor = new(other, MIB)
        survivor.fill(other, 0)
        other.synchronize()
    assert stream.synchronize() and read(survivor, other) == bytes(MIB)
    op = MemOp.new_write_value32(survivor, 0, 0x02020202, 0)
    view = survivor.slice(0, 4)
    survivor.close()
    assert stream.batch_mem_op([op]) and result.copy_from(stream, view) and read(result, stream) == b"\2" * 4


def test_memory_from_a_pool_works_or_says_what_to_use(stream):
    buffer = Buffer.new(stream, 4)
    try:
        stream.batch_mem_op([MemOp.new_write_value32(buffer, 0, 7, 0)])
    except GLib.Error as error:
        assert (
            error.code == CudaGst.Error.NOT_SUPPORTED
            and "from a pool" in error.message
            and "new_pinned" in error.message
        )
    else:
        assert read(buffer, stream) == b"\7\0\0\0"


def test_a_driver_that_takes_memory_from_a_pool_gets_it():
    script = """
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        buffer = CudaGst.Buffer.new(stream, 4)
        stream.batch_mem_op([CudaGst.MemOp.new_write_value32(buffer, 0, 0x61616161, 0)])
        print(read(buffer, stream))
    """
    assert on_stand_in(script, STAND_IN_POOL_MEM_OPS=1) == "b'aaaa'\n"


def test_bad_operations(stream, words):
    for code, text, new, *arguments in [
        ("INVALID_VALUE", "aligned to 4", MemOp.new_wait_value32, words, 2, 0, 0),
        ("INVALID_VALUE", "aligned to 8", MemOp.new_write_value64, words.slice(4, 8), 0, 0, 0),
        ("INVALID_VALUE", "8 bytes at offset 7996", MemOp.new_wait_value64, words, 7996, 0, 0),
        ("INVALID_VALUE", "at offset", MemOp.new_write_value32, words, 2**64 - 4, 0, 0),
        ("INVALID_VALUE", "flags is 4", MemOp.new_wait_value32, words, 0, 0, 4),
        ("INVALID_VALUE", "flags is 2", MemOp.new_write_value32, words, 0, 0, 2),
        ("INVALID_VALUE", "flags is 2", MemOp.new_memory_barrier, 2),
        ("INVALID_VALUE", "must be 0", MemOp.new_flush_remote_writes, 1),
        ("INVALID_VALUE", "read-only", MemOp.new_write_value32, words.view_read_only(), 0, 0, 0),
        ("NOT_SUPPORTED", "managed", MemOp.new_write_value32, KINDS["managed"](stream, 4), 0, 0, 0),
    ]:
        with fails(code, text):
            new(*arguments)


def test_one_refusal_queues_nothing(context, other_context, stream, words):
    good = [MemOp.new_write_value32(words, 0, 1, 0)] * 300
    refused = [("INVALID_CONTEXT", MemOp.new_wait_value32(Buffer.new_shareable(other_context, 4), 0, 0, 0))]
    if not context.get_device().get_attribute(CudaGst.device_attribute.CAN_FLUSH_REMOTE_WRITES):
        flushes = MemOp.new_flush_remote_writes(0), MemOp.new_wait_value32(words, 0, 0, Wait.EQ | Wait.FLUSH)
        refused += [("NOT_SUPPORTED", op) for op in flushes]
    for code, op in refused:
        with fails(code, "index 300"):
            stream.batch_mem_op([*good, op])
    assert not any(read(words, stream))


def test_what_a_device_has_and_lacks():
    script = """
        MemOp, context = CudaGst.MemOp, CudaGst.Context.get_default()
        stream, word = CudaGst.Stream.new(context), CudaGst.Buffer.new_pinned(context, 8)
        lacking = {"64-bit": MemOp.new_write_value64(word, 0, 0, 0), "NOR": MemOp.new_wait_value32(word, 0, 0, 3)}
        for text, op in lacking.items():
            with fails("NOT_SUPPORTED", text):
                stream.batch_mem_op([op])
        ops = [MemOp.new_write_value32(word, 0, 5, 0), MemOp.new_wait_value32(word, 0, 5, 1 << 30 | 1)]
        ops.append(MemOp.new_flush_remote_writes(0))
        stream.batch_mem_op(ops)
        received = bytes((ctypes.c_ubyte * 144).in_dll(driver, "standInLastMemOps"))
        print(stream.synchronize(), received == b"".join(op.to_bytes().get_data() for op in ops))
    """
    assert on_stand_in(script, STAND_IN_ALL_MEM_OPS=0, STAND_IN_FLUSH=1) == "True True\n"
