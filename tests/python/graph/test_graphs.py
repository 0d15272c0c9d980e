"""Graphs that are built node by node, and what holds for any graph."""

import struct

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    fails,
    free_memory,
    held,
    kernel_from,
    needs_gpu,
    on_stand_in,
    read,
    rest_needs_gpu,
)
from support.graphs import STORE, built, captured, stored
from support.kinds import KINDS, Access, each_kind

Buffer, Event, Graph, MemOp, Stream = CudaGst.Buffer, CudaGst.Event, CudaGst.Graph, CudaGst.MemOp, CudaGst.Stream
Type = CudaGst.graphNodeType


@pytest.fixture(scope="module")
def store(context):
    return kernel_from(context, STORE, "store")


each_origin = pytest.mark.parametrize("make", [built, captured])


def test_every_kind_of_node(context, stream, store):
    first, second, out = Buffer.new(stream, 8), Buffer.new_pinned(context, 16), Buffer.new(stream, 8)
    child, graph = Graph.new(context), Graph.new(context)
    child.add_fill16([], first.slice(2, 2), 0x0302)
    fill = graph.add_fill(None, first, 1)
    left, right = graph.add_child([fill], child), graph.add_fill32([fill, fill], first.slice(4, 4), 0x07060504)
    copy = graph.add_copy([graph.add_empty([left, right])], first, second.slice(0, 8))
    write = graph.add_batch_mem_op([copy], [MemOp.new_write_value64(second, 8, 2**64 - 1, 1)])
    kernel = graph.add_kernel([write], store, ONE, [-5, out])
    event = Event.new(context, 0)
    graph.add_event_record([kernel], event)
    graph.add_event_wait([], Event.new(context, 0))
    child.add_fill([], first, 0xEE)
    kinds = "memset graph memset empty memcpy batch-mem-op kernel event-record wait-event"
    assert [node.get_node_type().value_nick for node in graph.list_nodes()] == kinds.split()
    assert (kernel.get_kernel_name(), copy.get_kernel_name()) == ("store", None)
    for _ in range(2):
        second.fill(stream, 0)
        with held(stream):
            graph.launch(stream)
            assert not event.is_done()
        assert event.synchronize() and bytes(second) == b"\1\1\2\3\4\5\6\7" + b"\xff" * 8 and stored(out, stream) == -5
    dot = graph.to_dot()
    assert dot.startswith("digraph") and "store" in dot and dot.count("->") == 8


def test_a_node_waits_for_an_event_of_another_stream(context, stream):
    other, event, buffer, graph = (
        Stream.new(context),
        Event.new(context, 0),
        Buffer.new_pinned(context, 2),
        Graph.new(context),
    )
    graph.add_fill([graph.add_event_wait([], event)], buffer.slice(0, 1), 2)
    with held(other):
        buffer.fill(other, 1)
        event.record(other)
        graph.launch(stream)
        assert not stream.is_done()
    assert read(buffer, stream) == b"\2\1"


@each_kind()
def test_copies_and_fills_of_every_kind_of_memory(context, stream, new):
    source, middle, result, graph = new(stream, MIB), new(stream, MIB), Buffer.new(stream, MIB), Graph.new(context)
    graph.add_copy([graph.add_copy([graph.add_fill([], source, 3)], source, middle)], middle, result)
    source.close()
    middle.close()
    free_memory(context)
    with held(stream):
        graph.launch(stream)
    assert read(result, stream) == b"\3" * MIB


def test_sizes_above_4_gib(context, stream):
    if free_memory(context) < 10 << 30:
        pytest.skip("the GPU has less than 10 GiB free")
    size = (4 << 30) + 8
    with Buffer.new(stream, size) as source, Buffer.new(stream, size) as result, Graph.new(context) as graph:
        graph.add_copy([graph.add_fill([], source, 3)], source, result)
        assert graph.launch(stream) and result.read(stream, size - 1, 1).get_data() == b"\3"


def test_nodes_with_nothing_to_do(context, stream, store):
    graph, empty = Graph.new(context), Buffer.new(stream, 0)
    assert graph.launch(stream) and graph.list_nodes() == []
    nodes = [graph.add_fill([], empty, 0), graph.add_copy([], empty, empty), graph.add_batch_mem_op([], [])]
    nodes.append(graph.add_kernel(nodes, store, CudaGst.LaunchConfig.for_elements(0), [1, None]))
    assert {node.get_node_type() for node in nodes} == {Type.EMPTY} and nodes[-1].set_arg(0, 2) and graph.launch(stream)


def test_a_long_list_of_memory_operations_is_a_chain(context, stream):
    word, graph = Buffer.new_pinned(context, 4), Graph.new(context)
    last = graph.add_batch_mem_op([], [MemOp.new_write_value32(word, 0, value, 0) for value in range(600)])
    assert [node.get_handle() for node in graph.list_nodes()][2:] == [last.get_handle()]
    assert graph.launch(stream) and read(word, stream) == struct.pack("<I", 599)


def test_a_node_added_after_a_launch_counts_from_the_next(context, stream):
    buffer, first, graph = Buffer.new(stream, 2), Buffer.new(stream, 2), Graph.new(context)
    fill = graph.add_fill([], buffer, 1)
    with held(stream):
        graph.launch(stream)
        first.copy_from(stream, buffer)
        graph.add_fill([fill], buffer.slice(1, 1), 2)
        assert graph.prepare() and graph.launch(stream)
    assert (read(first, stream), read(buffer, stream)) == (b"\1\1", b"\1\2")


def test_what_is_refused_adds_nothing(context, other_context, stream, store):
    graph, buffer, foreign = Graph.new(context), Buffer.new(stream, 8), Graph.new(other_context)
    too_large = CudaGst.LaunchConfig.new([1], [2048])
    for code, words, add, *arguments in [
        ("INVALID_VALUE", "argument 1 (index 0) of store", graph.add_kernel, [], store, ONE, [1.5, buffer]),
        ("INVALID_VALUE", "takes 2 arguments", graph.add_kernel, [], store, ONE, [1]),
        ("INVALID_VALUE", "at most 1024", graph.add_kernel, [], store, too_large, [1, None]),
        ("INVALID_VALUE", "another graph", graph.add_empty, [foreign.add_empty([])]),
        ("INVALID_HANDLE", "g_object_new", graph.add_empty, [CudaGst.GraphNode()]),
        ("INVALID_VALUE", "overlap", graph.add_copy, [], buffer.slice(0, 4), buffer.slice(2, 4)),
        ("INVALID_VALUE", "source has 4 bytes", graph.add_copy, [], Buffer.new(stream, 4), buffer),
        ("INVALID_VALUE", "read-only", graph.add_fill, [], buffer.view_read_only(), 0),
        ("INVALID_VALUE", "aligned to 4", graph.add_fill32, [], buffer.slice(2, 4), 0),
        ("INVALID_CONTEXT", "different contexts", foreign.add_fill, [], buffer, 0),
        ("INVALID_CONTEXT", "different contexts", foreign.add_kernel, [], store, ONE, [1, None]),
        ("INVALID_CONTEXT", "different contexts", foreign.add_event_wait, [], Event.new(context, 0)),
        ("INVALID_CONTEXT", "different contexts", graph.add_child, [], foreign),
        ("INVALID_CONTEXT", "different contexts", foreign.launch, stream),
    ]:
        with fails(code, words):
            add(*arguments)
    assert graph.list_nodes() == [] and len(foreign.list_nodes()) == 1


@each_origin
def test_arguments_change_between_launches(context, stream, store, make):
    first, second = Buffer.new(stream, 8), Buffer.new(stream, 8)
    graph = make(context, store, ONE, [1, first])
    [node] = graph.list_nodes()
    node.set_arg(0, 2**40)
    assert graph.launch(stream) and stored(first, stream) == 2**40
    with held(stream):
        node.set_arg(0, 3)
        graph.launch(stream)
        node.set_arg(0, 4)
        node.set_arg(1, second)
        graph.launch(stream)
    assert stored(second, stream) == 4

    floats = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [2])
    for words, index, value in [
        ("whole number", 0, 0.5),
        ("not of int64", 1, floats),
        ("read-only", 1, first.view_read_only()),
        ("index 2", 2, 0),
    ]:
        with fails("INVALID_VALUE", words):
            node.set_arg(index, value)
    with fails("INVALID_VALUE", "no launch"):
        graph.add_empty([node]).set_arg(0, 0)
    second.fill(stream, 0)
    assert graph.launch(stream) and stored(second, stream) == 4
    graph.close()
    with fails("CLOSED", "Graph is closed"):
        node.set_arg(0, 0)
    rest_needs_gpu()
    assert stored(first, stream) == 3


@needs_gpu
@each_origin
def test_a_node_keeps_its_cluster_and_its_shared_memory(context, stream, make):
    if not context.get_device().get_attribute(CudaGst.device_attribute.CLUSTER_LAUNCH):
        pytest.skip("the GPU has no clusters")
    source = """extern "C" __global__ void sizes(unsigned *out) {
        asm("mov.u32 %0, %%cluster_nctaid.x;" : "=r"(out[0]));
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(out[1]));
    }"""
    config = CudaGst.LaunchConfig.new([4], [1]).with_cluster([2]).with_shared_memory(100_000)
    outs = [CudaGst.Tensor.from_numpy(stream, np.zeros(2, "u4")) for _ in range(3)]
    graph = make(context, kernel_from(context, source, "sizes"), config, [outs[0]])
    graph.launch(stream)
    graph.list_nodes()[0].set_arg(0, outs[1])
    graph.launch(stream)
    graph.list_nodes()[0].set_arg(0, outs[2])
    graph.add_empty([])
    graph.launch(stream)
    assert [out.numpy(stream).tolist() for out in outs] == [[2, 100_000]] * 3


@each_origin
@pytest.mark.parametrize("let_go_by", ["close", "set_arg", "the parent's close"])
def test_a_graph_and_its_launch_keep_what_they_use(context, stream, make, let_go_by):
    released, owner = [], Buffer.new_pinned(context, 8)
    with Buffer.new_wrapped(context, owner.get_address(), 8, released.append, 1) as buffer:
        graph = make(context, kernel_from(context, STORE, "store"), ONE, [6, buffer])
    if let_go_by == "the parent's close":
        child, graph = graph, Graph.new(context)
        graph.add_child([], child)
        child.close()
    free_memory(context)
    with held(stream):
        graph.launch(stream)
        graph.list_nodes()[0].set_arg(1, None) if let_go_by == "set_arg" else graph.close()
        context.trim()
        assert not released
    assert stored(owner, stream) == 6 and released == [1]


@each_origin
def test_access_that_was_taken_away_is_noticed(context, stream, store, make):
    unit = context.get_granularity(0)
    mapping = CudaGst.Reservation.new(context, unit, 0).map(
        0, CudaGst.PhysicalMemory.new(context, unit, 0), Access.READWRITE
    )
    graph = make(context, store, ONE, [1, mapping.get_buffer()])
    graph.launch(stream)
    mapping.set_access(context.get_device(), Access.READ)
    with fails("INVALID_VALUE", "the graph uses", "read-only"):
        graph.launch(stream)
    assert graph.list_nodes()[0].set_arg(1, KINDS["plain"](stream, 8)) and graph.launch(stream)


def test_no_handle_is_left():
    script = """
        from support.graphs import STORE, built, captured
        context = CudaGst.Context.get_default()
        def round():
            stream, graph = CudaGst.Stream.new(context), CudaGst.Graph.new(context)
            for make in (built, captured):
                kernel = kernel_from(context, STORE, "store")
                graph.add_child([], make(context, kernel, ONE, [1, CudaGst.Buffer.new(stream, 8)]))
                graph.add_event_record([], CudaGst.Event.new(context, 0))
                graph.launch(stream)
            stream.begin_capture()
        def counts():
            free_memory(context), free_memory(context)
            return list(map(live, HANDLE_KINDS))
        before = counts()
        round()
        print(counts() == before)
    """
    assert on_stand_in(script) == "True\n"


def test_a_wrapped_context_is_let_go_with_a_launch_in_flight():
    script = """
        handle, released = new_raw_context(), []
        with CudaGst.Context.new_wrapped(handle, released.append, 1) as context, CudaGst.Stream.new(context) as stream:
            with CudaGst.Buffer.new(stream, MIB) as buffer, CudaGst.Graph.new(context) as graph:
                graph.add_fill([], buffer, 0)
                hold = held(stream)
                hold.__enter__()
                graph.launch(stream)
        print(released)
        hold.__exit__(None, None, None)
        call("cuCtxSetCurrent", c_void_p(handle))
        call("cuCtxSynchronize")
        print(live("device"))
    """
    assert on_stand_in(script) == "[1]\n0\n"


def test_an_executable_that_cannot_be_updated_is_made_again():
    script = """
        from support.graphs import STORE, built, stored
        context = CudaGst.Context.get_default()
        stream, out = CudaGst.Stream.new(context), CudaGst.Buffer.new_pinned(context, 8)
        graph = built(context, kernel_from(context, STORE, "store"), ONE, [1, out])
        graph.launch(stream)
        driver.standInFail(b"cuGraphExecKernelNodeSetParams_v2", 1)
        graph.list_nodes()[0].set_arg(0, 2)
        graph.launch(stream)
        print(stored(out, stream))
    """
    assert on_stand_in(script) == "2\n"


@pytest.mark.parametrize("change", ["none", "a new node", "a new argument", "a new argument, used elsewhere first"])
def test_an_export_follows_a_launch(context, stream, change):
    kernel = kernel_from(context, "__global__ void k(char *x) {}", "k")
    runner, consumer, graph = CudaGst.Stream.new(context), CudaGst.Stream.new(context), CudaGst.Graph.new(context)
    buffer = CudaGst.Buffer.new(stream, 8)
    stream.synchronize()
    node = graph.add_kernel([], kernel, ONE, [buffer if change == "none" else None])
    if change != "none":
        graph.launch(runner)
        assert graph.add_fill([], buffer, 7) if change == "a new node" else node.set_arg(0, buffer)
    if change.endswith("elsewhere first"):
        assert graph.launch(stream) and stream.synchronize()
    assert graph.prepare() and runner.synchronize()
    with held(runner):
        graph.launch(runner)
        buffer.precede_handle(consumer.get_handle())
        assert not consumer.is_done()
    consumer.synchronize()
