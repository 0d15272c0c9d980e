"""Updating a graph, changing its nodes, launching it in a capture, and reusing a capture's temporaries."""

import numpy as np
import pytest
from support import (
    MIB,
    ON_STAND_IN,
    ONE,
    CudaGst,
    call,
    capturing,
    current,
    fails,
    filled,
    free_memory,
    held,
    kernel_from,
    last_launch,
    make,
    read,
    rest_needs_gpu,
)
from support.graphs import Countdown, Tally

Buffer, Graph, Stream, Tensor = CudaGst.Buffer, CudaGst.Graph, CudaGst.Stream, CudaGst.Tensor


@pytest.fixture
def tally(stream):
    return Tally(stream)


def capture(tally, *digits):
    tally.stream.begin_capture()
    for digit in digits:
        tally.add(digit)
    return tally.stream.end_capture()


def test_an_update_takes_the_others_work_and_leaves_it_whole(context, tally):
    graph, other = capture(tally, 1, 2), capture(tally, 3, 4)
    first, second = graph.list_nodes()
    tally.check(graph, 1, 2)
    graph.update(other)
    graph.update(graph)
    tally.check(graph, 3, 4)
    first.set_arg(1, tally.digits[5:])
    tally.add_node(graph, 6, [second])
    tally.check(other, 3, 4)
    other.close()
    context.trim()
    tally.check(graph, 5, 4, 6)


def test_an_update_leaves_queued_launches_and_nodes_that_are_off(stream, tally):
    graph, other = capture(tally, 1, 2), capture(tally, 3, 4)
    graph.list_nodes()[0].set_enabled(False)
    graph.prepare()
    with held(stream):
        graph.launch(stream)
        graph.update(other)
        graph.launch(stream)
    assert tally.word.numpy(stream)[0] == 3 * 2 + 4


def test_an_update_keeps_and_orders_the_new_memory_and_lets_the_old_go(context, stream):
    def copying(source, destination):
        (graph := Graph.new(context)).add_copy([], source, destination)
        return graph

    out, other = filled(stream, 0, 256 * MIB), Stream.new(context)
    (graph := copying(filled(stream, 1, 256 * MIB), out)).launch(stream)
    before, source = free_memory(context), filled(stream, 2, 256 * MIB)
    graph.update(copying(source, out))
    with held(other):
        source.fill(other, 3)
        source.close()
        graph.launch(stream)
        assert not stream.is_done()
    assert read(out.slice(0, 1), stream) == b"\3" and before - free_memory(context) < 128 * MIB


def test_another_shape_is_refused(context, tally):
    graph, side_by_side, filling = capture(tally, 1, 2), Graph.new(context), Graph.new(context)
    tally.add_node(side_by_side, 3), tally.add_node(side_by_side, 3)
    filling.add_fill([tally.add_node(filling, 3)], tally.word.get_buffer(), 0)
    for other in (capture(tally, 3), side_by_side, filling):
        with fails("INVALID_VALUE", "differ in shape"):
            graph.update(other)
    tally.check(graph, 1, 2)


def test_a_graph_with_a_loop_is_updated(context, stream, tally):
    def looping(digit, passes):
        count = Countdown(stream, passes)
        stream.begin_capture()
        with count.captured_loop():
            tally.add(digit)
        return stream.end_capture()

    tally.check(graph := looping(1, 2), 1, 1)
    graph.update(looping(2, 3))
    context.trim()
    tally.check(graph, 2, 2, 2)
    graph.update(other := looping(3, 1))
    for each in (graph, other, graph):
        tally.check(each, 3)
    with fails("INVALID_VALUE", "differ in shape"):
        graph.update(capture(tally, 1))
    with fails("NOT_SUPPORTED", "no nodes of its own"):
        graph.list_nodes()


@pytest.mark.parametrize("is_prepared", [False, True])
@pytest.mark.parametrize("is_built", [False, True])
def test_a_copys_buffers_and_a_fills_value(context, stream, is_built, is_prepared):
    first, second, third = filled(stream, 0, 8), filled(stream, 0, 8), filled(stream, 0, 4096)
    if is_built:
        (graph := Graph.new(context)).add_copy([graph.add_fill([], first, 1)], first, second)
    else:
        stream.begin_capture()
        first.fill(stream, 1)
        second.copy_from(stream, first)
        graph = stream.end_capture()
    assert not is_prepared or graph.launch(stream)
    fill, copy = graph.list_nodes()
    fill.set_fill(first, 2)
    graph.launch(stream)
    assert read(second, stream) == b"\2" * 8
    pinned = Buffer.new_pinned(context, 4096)
    copy.set_copy(third, pinned)
    for change, value, expected in [(fill.set_fill16, 0x304, b"\4\3"), (fill.set_fill32, 5, b"\5\0\0\0")]:
        change(third, value)
        graph.launch(stream)
        assert read(pinned, stream) == expected * (4096 // len(expected))
    for refused, words in [
        (lambda: copy.set_copy(first, third), "slice the larger"),
        (lambda: copy.set_copy(first, first), "overlap"),
        (lambda: copy.set_fill(first, 0), "this is for a"),
        (lambda: fill.set_fill(first.view_read_only(), 0), "read-only"),
        (lambda: fill.set_fill(first.slice(0, 0), 0), "set_enabled"),
        (lambda: fill.set_fill32(first.slice(0, 6), 0), "whole number"),
        (lambda: fill.set_config(ONE), "no launch"),
    ]:
        with fails("INVALID_VALUE", words):
            refused()
    third.fill(stream, 0)
    third.close()
    graph.launch(stream)
    assert read(pinned, stream)[:4] == b"\5\0\0\0"


def test_a_grid_changes(context, stream):
    kernel = kernel_from(context, "__global__ void count(int *total) { atomicAdd(total, 1); }", "count")
    total, graph = Tensor.from_numpy(stream, np.int32([0])), Graph.new(context)
    node = graph.add_kernel([], kernel, ONE, [total])
    graph.launch(stream)
    node.set_config(CudaGst.LaunchConfig.new([3, 2], [10]).with_shared_memory(100_000))
    for config, words in [
        (CudaGst.LaunchConfig.new([1], [2048]), "at most 1024"),
        (CudaGst.LaunchConfig.for_elements(0), "set_enabled"),
        (ONE.with_cooperative(True), "only a node's grid"),
    ]:
        with fails("INVALID_VALUE", words):
            node.set_config(config)
    graph.launch(stream)
    assert list(last_launch().grid) == [3, 2, 1] if ON_STAND_IN else total.numpy(stream)[0] == 61


def test_a_node_is_switched_off_and_stays_so(context, stream, tally):
    graph = capture(tally, 1, 2, 3)
    _, middle, last = graph.list_nodes()
    middle.set_enabled(False)
    tally.check(graph, 1, 3)
    empty = graph.add_empty([last])
    tally.check(graph, 1, 3)
    with fails("NOT_SUPPORTED", "switched off, which would run"):
        Graph.new(context).add_child([], graph)
    with fails("NOT_SUPPORTED", "only a launch, a copy or a fill"):
        empty.set_enabled(False)
    assert not middle.is_enabled() and middle.set_enabled(True) and middle.props.enabled
    tally.check(graph, 1, 2, 3)


def test_a_graph_is_launched_in_a_capture_as_it_is_then(context, stream, tally):
    inner, fork, event = capture(tally, 2, 3), Stream.new(context), CudaGst.Event.new(context, 0)
    stream.begin_capture()
    event.record(stream)
    fork.wait_event(event)
    tally.add(1)
    inner.launch(fork)
    inner.list_nodes()[0].set_arg(1, tally.digits[4:])
    inner.launch(stream)
    inner.close()
    tally.check(stream.end_capture(), 1, 2, 3, 4, 3)


def test_a_graph_is_launched_in_another_librarys_capture(context, stream, tally):
    with capture(tally, 1, 2) as inner, capturing(stream) as theirs:
        inner.launch(stream)
    assert tally.word.numpy(stream)[0] == 0
    with current(context):
        executable = type(theirs[0])(make("cuGraphInstantiateWithFlags", theirs[0], None))
        call("cuGraphLaunch", executable, type(executable)(stream.get_handle()))
        assert tally.word.numpy(stream)[0] == 5
        call("cuGraphExecDestroy", executable), call("cuGraphDestroy", theirs[0])


def test_temporaries_are_reused_within_a_graph(stream):
    values, step = np.arange(1 << 16, dtype="f4").reshape(256, 256), CudaGst.Expression.new("x + 1", ["x"])
    x, addresses = Tensor.from_numpy(stream, values), set()
    stream.begin_capture()
    for _ in range(50):
        x = step.map(stream, [x.transpose(None).pack(stream)])
        addresses.add(x.get_address())
    graph = stream.end_capture()
    assert len(addresses) <= 3
    graph.launch(stream), graph.launch(stream)
    rest_needs_gpu()
    assert np.array_equal(x.numpy(stream), values + 50)


def test_a_kernels_argument_is_reused_behind_its_readers(context, stream, tally):
    fork, event = Stream.new(context), CudaGst.Event.new(context, 0)
    stream.begin_capture()
    event.record(stream)
    fork.wait_event(event)
    addresses = set()
    for digit in (1, 2, 3):
        with tally.digits[digit : digit + 1].pack(stream) as temporary:
            tally.kernel.launch(fork, ONE, [tally.word, temporary, 1])
            addresses.add(temporary.get_address())
    event.record(fork)
    stream.wait_event(event)
    tally.check(stream.end_capture(), 1, 2, 3)
    assert len(addresses) == 1


def test_an_input_shares_with_no_temporary(stream, tally):
    stream.begin_capture()
    tally.digits[9:].pack(stream).close()
    tally.kernel.launch(stream, ONE, [tally.word, given := Buffer.new(stream, 4), 1])
    graph = stream.end_capture()
    given.fill32(stream, 1)
    tally.check(graph, 1)


@pytest.mark.parametrize("why", ["a view", "a bound launch", "an upload", "a loop", "an unordered view"])
def test_what_is_still_needed_is_not_reused(context, stream, tally, why):
    count, other = Countdown(stream, 2), Stream.new(context)
    stream.begin_capture()
    held_back = Buffer.new(stream, 4)
    address, arguments = held_back.get_address(), [tally.word, held_back, 1]
    held_back.write(other, 0, np.uint32([1])) if why == "an upload" else held_back.fill32(stream, 1)
    kept = held_back.slice(0, 4) if why == "a view" else why == "a bound launch" and tally.kernel.bind(ONE, arguments)
    if why == "an unordered view":
        arguments[1] = held_back.view_unordered()

    def use_and_drop():
        tally.kernel.launch(stream, ONE, arguments)
        arguments.clear(), held_back.close()
        assert tally.digits[9:].pack(stream).get_address() != address

    if why == "a loop":
        with count.captured_loop():
            use_and_drop()
    else:
        use_and_drop()
    graph = stream.end_capture()
    for _ in range(2):
        tally.check(graph, *[1] * (2 if why == "a loop" else 1))
    del kept
