"""Work on any streams gives the results of the program's order, and no more is ordered than that takes."""

import re
import textwrap
import time

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    fails,
    held,
    holding,
    kernel_from,
    needs_gpu,
    on_stand_in,
    programs,
    read,
)
from support.images import new_array
from support.kinds import each_kind
from support.waiting import Call

Buffer, Stream, Tensor, Event = CudaGst.Buffer, CudaGst.Stream, CudaGst.Tensor, CudaGst.Event
SIZE = 512
SOURCE = """
extern "C" __global__ void writes(unsigned char *x) {}
extern "C" __global__ void reads(const unsigned char *x) {}
extern "C" __global__ void samples(cudaTextureObject_t texture) {}
"""


@pytest.fixture(scope="module")
def module(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None)


@pytest.fixture
def other(context):
    with Stream.new(context) as other:
        yield other
        other.synchronize()


def as_tensor(buffer):
    return Tensor.new_from_buffer(buffer, CudaGst.DataType.UINT8, [buffer.get_size()], None, 0)


def graph_of(kernel, x):
    graph = CudaGst.Graph.new(x.get_context())
    graph.add_kernel([], kernel, ONE, [x])
    return graph


def texture_over(x):
    return CudaGst.Texture.new_from_buffer(x, CudaGst.array_format.UNSIGNED_INT8, 1, None)


def array_for(x):
    return new_array(x.get_context(), "uint8", 1, (x.get_size(), 0, 0))


READS = {
    "launch": lambda module, on, x: module.get_kernel("reads").launch(on, ONE, [x]),
    "bound": lambda module, on, x: module.get_kernel("reads").bind(ONE, [as_tensor(x)]).run(on),
    "graph": lambda module, on, x: graph_of(module.get_kernel("reads"), x).launch(on),
    "texture": lambda module, on, x: module.get_kernel("samples").launch(on, ONE, [texture_over(x)]),
    "copy": lambda _, on, x: Buffer.new(on, x.get_size()).copy_from(on, x),
    "strided": lambda _, on, x: as_tensor(x)[::-1].pack(on),
    "array": lambda _, on, x: array_for(x).copy_from_buffer(on, x, 0),
    "read_async": lambda _, on, x: Call(x, "read", on, 0, x.get_size()),
}
WRITES = {
    "launch": lambda module, on, x: module.get_kernel("writes").launch(on, ONE, [as_tensor(x)]),
    "bound": lambda module, on, x: module.get_kernel("writes").bind(ONE, [x]).run(on),
    "graph": lambda module, on, x: graph_of(module.get_kernel("writes"), x).launch(on),
    "fill": lambda _, on, x: x.fill(on, 1),
    "copy": lambda _, on, x: x.copy_from(on, Buffer.new(on, x.get_size())),
    "array": lambda _, on, x: array_for(x).copy_to_buffer(on, x, 0),
    "write": lambda _, on, x: x.write(on, 0, bytes(x.get_size())),
    "write_async": lambda _, on, x: Call(x, "write", on, 0, bytes(x.get_size())),
}
each_read = pytest.mark.parametrize("reading", READS.values(), ids=READS)
each_write = pytest.mark.parametrize("writing", WRITES.values(), ids=WRITES)


def is_stopped(stream):
    time.sleep(0.03)
    return not stream.is_done()


@pytest.fixture
def x(stream):
    buffer = Buffer.new(stream, 2 * SIZE)
    stream.synchronize()
    return buffer


def test_random_programs_in_the_worst_order():
    script = "from support import programs; print(programs.wrong_seeds(range(150)))"
    assert on_stand_in(script, STAND_IN_WORST_ORDER=1) == "[]\n"


def test_random_programs_in_the_worst_order_fail_without_the_tracker():
    script = "from support import programs; print(len(programs.wrong_seeds(range(20), is_tracked=False)))"
    assert int(on_stand_in(script, STAND_IN_WORST_ORDER=1)) >= 18


@needs_gpu
def test_random_programs():
    assert programs.wrong_seeds(range(100)) == []


@needs_gpu
def test_random_programs_fail_without_the_tracker():
    assert len(programs.wrong_seeds(range(20), is_tracked=False)) >= 10


@each_read
def test_a_read_waits_for_a_write_and_a_write_for_a_read(module, stream, other, x, reading):
    with holding(stream):
        x.fill(stream, 1)
        reading(module, other, x)
        assert is_stopped(other)
    other.synchronize()
    with holding(stream):
        reading(module, stream, x)
        x.fill(other, 2)
        assert is_stopped(other)


@each_write
def test_a_write_waits_for_a_write_and_is_waited_for(module, stream, other, x, writing):
    with holding(stream):
        x.fill(stream, 1)
        writing(module, other, x)
        assert is_stopped(other)
    other.synchronize()
    with holding(stream):
        writing(module, stream, x)
        READS["copy"](module, other, x)
        assert is_stopped(other)


@each_read
def test_two_readers_stay_concurrent(module, stream, other, x, reading):
    x.fill(stream, 1)
    with holding(stream):
        reading(module, stream, x)
        reading(module, other, x)
        other.synchronize()


@each_write
def test_disjoint_ranges_stay_concurrent(module, stream, other, x, writing):
    with holding(stream):
        writing(module, stream, x.slice(0, SIZE))
        writing(module, other, x.slice(SIZE, SIZE))
        other.synchronize()


def test_many_interleaved_ranges_stay_concurrent(stream, other, x):
    with holding(stream):
        for index in range(2 * SIZE // 4):
            x.slice(4 * index, 4).fill([stream, other][index % 2], index % 2)
        other.synchronize()
    assert read(x, other) == b"\0\0\0\0\1\1\1\1" * (SIZE // 4)


@each_kind()
def test_every_kind_is_ordered(stream, other, new):
    buffer = new(stream, SIZE)
    result = Buffer.new(other, SIZE)
    with holding(stream):
        buffer.fill(stream, 7)
        result.copy_from(other, buffer)
        buffer.fill(stream, 8)
        assert is_stopped(other)
    assert read(result, stream) == b"\7" * SIZE


def test_even_an_unordered_view_waits_for_the_allocation(stream, other):
    with holding(stream):
        Buffer.new(stream, 40 * MIB).view_unordered().fill(other, 1)
        assert is_stopped(other)


@pytest.mark.parametrize("view", [Buffer.view_unordered, lambda x: as_tensor(x).view_unordered()[1:].get_buffer()])
def test_an_unordered_view_neither_waits_nor_is_waited_for(stream, other, x, view):
    for first, second in [(x, view(x)), (view(x), x)]:
        with holding(stream):
            first.fill(stream, 1)
            second.fill(other, 2)
            assert read(second, other) == b"\2" * 2 * SIZE
        assert stream.synchronize() and read(x, other) == b"\1" * 2 * SIZE


def test_two_wrappers_of_the_same_memory_are_ordered(context, stream, other, x):
    first, second, apart = (Buffer.new_wrapped(context, x.get_address() + at, SIZE // 2) for at in (0, 4, SIZE))
    with holding(stream):
        first.fill(stream, 1)
        assert apart.fill(other, 2) and other.synchronize()
        assert second.fill(other, 3) and is_stopped(other)
    assert x.read(other, 0, 5).get_data() == b"\1\1\1\1\3"


def test_two_mappings_of_the_same_memory_are_ordered(context, stream, other):
    size = context.get_granularity(0)
    memory, addresses = CudaGst.PhysicalMemory.new(context, size, 0), CudaGst.Reservation.new(context, 2 * size, 0)
    first, second = (addresses.map(at, memory, CudaGst.memAccess_flags.READWRITE).get_buffer() for at in (0, size))
    assert first.fill(stream, 0) and stream.synchronize()
    with holding(stream, seconds=0.2):
        first.fill(stream, 7)
        assert second.read(other, 0, 1).get_data() == b"\7"


def test_a_modules_variable_is_ordered_against_its_launches(context, stream, other):
    source = "__constant__ int step; __device__ int total; __global__ void add() { total += step; }"
    module = CudaGst.Module.new_from_source(context, source, None)
    with holding(stream):
        module.get_global("step").fill32(stream, 5)
        module.get_kernel("add").launch(other, ONE, [])
        assert is_stopped(other)
    other.synchronize()
    with holding(stream):
        module.get_kernel("add").launch(stream, ONE, [])
        total = Call(module.get_global("total"), "read", other, 0, 4)
        assert total.is_pending()
    assert total.wait()


def test_a_closed_streams_work_is_waited_for(context, stream, x):
    closed = Stream.new(context)
    with holding(closed):
        x.fill(closed, 4)
        closed.close()
        copy = as_tensor(x).pack(stream)
        assert is_stopped(stream)
    assert copy.numpy(stream).tolist() == [4] * 2 * SIZE


def use_up_precautions(stream, x):
    """A new stream marks each of its first calls, which would hide a wait that reaches too far."""
    for value in range(30):
        x.fill(stream, value)


@pytest.mark.parametrize("blocker", ["wait-value", "graph", "event", "handle", "automatic wait"])
def test_a_wait_does_not_reach_past_a_later_hold(context, stream, other, x, blocker):
    third, event, shared = Stream.new(context), Event.new(context, 2), Buffer.new(other, 4)
    flag, graph = Buffer.new_pinned(context, 4), CudaGst.Graph.new(context)
    memoryview(flag)[:] = bytes(4)
    wait = CudaGst.MemOp.new_wait_value32(flag, 0, 1, 0)
    graph.add_batch_mem_op([], [wait])
    graph.prepare()
    use_up_precautions(stream, x)
    with holding(third):
        shared.fill(third, 0)
        event.record(third)
        {
            "wait-value": lambda: stream.batch_mem_op([wait]),
            "graph": lambda: graph.launch(stream),
            "event": lambda: stream.wait_event(event),
            "handle": lambda: stream.wait_handle(third.get_handle()),
            "automatic wait": lambda: shared.fill(stream, 1),
        }[blocker]()
        scratch = Buffer.new(stream, 4)
        for _ in range(30):
            scratch.fill(stream, 0)
        found = Call(x, "read", other, 0, 1)
        try:
            assert found.wait().get_data() == bytes([29])
        finally:
            memoryview(flag)[0] = 1


def test_the_words_of_memory_operations_are_not_ordered(context, stream, other):
    word = Buffer.new_shareable(context, 4)
    word.fill(stream, 0)
    stream.synchronize()
    stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(word, 0, 1, 0)])
    assert is_stopped(stream)
    word.fill32(other, 1)
    assert Call(stream, "synchronize").wait()


def test_a_hold_through_the_handle_stops_a_later_read_too(stream, other, x):
    with held(stream):
        x.fill(stream, 3)
        copy = as_tensor(x).pack(other)
        assert is_stopped(other)
    assert copy.numpy(other)[0] == 3


def test_memory_that_a_captured_stream_has_used_before(stream, other, x):
    use_up_precautions(stream, x)
    stream.begin_capture()
    x.fill(stream, 1)
    assert x.read(other, 0, 1).get_data() == bytes([29])
    stream.end_capture().launch(stream)
    assert x.read(other, 0, 1).get_data() == b"\1"


def edges_of(graph):
    return len(re.findall(r"->", graph.to_dot()))


@pytest.mark.parametrize(("second", "by_hand", "edges"), [("reads", False, 1), ("reads", True, 1), ("apart", False, 0)])
def test_a_conflict_within_a_capture_is_one_edge(context, module, stream, other, x, second, by_hand, edges):
    event, halves = Event.new(context, 2), [x.slice(0, SIZE), x.slice(SIZE, SIZE)]
    stream.begin_capture()
    assert event.record(stream) and other.wait_event(event)
    module.get_kernel("writes").launch(stream, ONE, [halves[0]])
    if by_hand:
        assert event.record(stream) and other.wait_event(event)
    module.get_kernel("reads").launch(other, ONE, [halves[second == "apart"]])
    assert event.record(other) and stream.wait_event(event)
    assert edges_of(stream.end_capture()) == edges


def counted(script):
    """How many waits and records the script's last line asks of the driver."""
    *before, last = textwrap.dedent(script).strip().splitlines()
    prologue = """
        context = CudaGst.Context.get_default()
        a, b, c = streams = [CudaGst.Stream.new(context) for _ in range(3)]
        x, y, event = CudaGst.Buffer.new(a, 8), CudaGst.Buffer.new(b, 8), CudaGst.Event.new(context, 2)
        for stream in streams:
            scratch = CudaGst.Buffer.new(stream, 8)
            assert all(scratch.fill(stream, 0) for _ in range(30))
        context.synchronize()
        counts = lambda: [c_uint.in_dll(driver, name).value for name in ("standInWaits", "standInRecords")]
    """
    lines = [textwrap.dedent(prologue), *before, "start = counts()", last]
    return on_stand_in("\n".join([*lines, "print(*(end - at for at, end in zip(start, counts())))"])).split()


@pytest.mark.parametrize(
    "order",
    [
        "event.record(a), c.wait_event(event)",
        "event.record(a), b.wait_event(event), event.record(b), c.wait_event(event)",
        "a.synchronize()",
        "event.record(a), event.synchronize()",
        "event.record(a), b.wait_event(event), b.synchronize()",
        "a.is_done()",
        "context.synchronize()",
        "from support.waiting import Call; Call(a, 'synchronize').wait()",
    ],
)
def test_the_programs_own_order_is_not_made_again(order):
    assert counted(f"x.fill(a, 1)\n{order}\nx.fill(c, 2)") == ["0", "0"]


def test_an_event_that_the_program_can_record_unseen_is_not_relied_on():
    assert counted("x.fill(a, 1), event.record(a), event.get_handle(), c.wait_event(event)\nx.fill(c, 2)")[0] == "1"


def test_one_stream_costs_no_driver_call_and_each_change_of_stream_two():
    assert counted("[x.fill(a, 1) for _ in range(100)]") == ["0", "0"]
    assert counted("x.fill(b, 0)\n[x.fill([a, b][step // 4 % 2], 1) for step in range(400)]") == ["100", "100"]


def test_double_buffering_overlaps_with_no_event(context, module, stream, other):
    source, buffers = Buffer.new_pinned(context, SIZE), [Buffer.new(stream, SIZE) for _ in range(2)]
    kernel = module.get_kernel("reads")
    for step in range(40):
        buffers[step % 2].copy_from(stream, source)
        if step < 39:
            kernel.launch(other, ONE, [buffers[step % 2]])
    # The next upload follows the launch on its own buffer, and not the later one that is stuck.
    buffers[1].fill(other, 0)
    with held(other):
        kernel.launch(other, ONE, [buffers[1]])
        buffers[0].copy_from(stream, source)
        stream.synchronize()


@pytest.mark.parametrize("size", [8, 4 * MIB])
@pytest.mark.parametrize("is_busy", [False, True])
def test_a_pinned_source_has_been_read_when_write_returns(context, stream, other, size, is_busy):
    array = np.frombuffer(Buffer.new_pinned(context, size), "u1")
    array[:] = 1
    with holding(stream if is_busy else other):
        tensor = Tensor.from_numpy(stream, array)
        array[:] = 2
    assert (tensor.numpy(stream) == 1).all()


def test_write_sees_what_the_gpu_was_to_put_in_its_source(context, stream, other, x):
    view = memoryview(pinned := Buffer.new_pinned(context, 2 * SIZE))
    with holding(stream, seconds=0.2):
        pinned.fill(stream, 6)
        x.write(other, 0, view)
    assert read(x, other) == b"\6" * 2 * SIZE


@needs_gpu
def test_a_result_is_right_on_a_second_stream(context, stream, other):
    source = "__global__ void late(float *x) { for (auto t = clock64(); clock64() - t < 100000000;); x[0] = 5; }"
    x = Tensor.from_numpy(stream, np.zeros(1, "f4"))
    kernel_from(context, source, "late").launch(stream, ONE, [x])
    assert x.numpy(other).tolist() == [5]


def test_an_unordered_view_keeps_the_rest_of_its_rules(stream, x):
    with fails("INVALID_VALUE", "read-only"):
        x.view_read_only().view_unordered().fill(stream, 0)
    x.close()
    with fails("CLOSED"):
        x.view_unordered()
