"""Loops and branches that the GPU decides, captured and built."""

import ctypes
import threading
from pathlib import Path

import numpy as np
import pytest
from support import (
    ONE,
    CudaGst,
    capturing,
    current,
    driver,
    fails,
    held,
    isolated,
    needs,
    needs_gpu,
    on_stand_in,
    read,
)
from support.graphs import Countdown, Tally
from support.images import new_array

Graph, Stream, Tensor, Event, Kind = CudaGst.Graph, CudaGst.Stream, CudaGst.Tensor, CudaGst.Event, CudaGst.graphNodeType


@pytest.fixture
def tally(stream):
    return Tally(stream)


@pytest.fixture
def flag(stream):
    return Tensor.from_numpy(stream, np.int32([0]))


def test_a_captured_loop_tests_before_each_pass(stream, tally):
    count = Countdown(stream, 0)
    stream.begin_capture()
    tally.add(1)
    with count.captured_loop():
        tally.add(2)
    tally.add(3)
    graph = stream.end_capture()
    assert [node.get_node_type() for node in graph.list_nodes()] == [
        Kind.KERNEL,
        Kind.MEMCPY,
        Kind.CONDITIONAL,
        Kind.KERNEL,
    ]
    for passes in (3, 0, 1, 8):
        count.set(passes)
        tally.check(graph, 1, *[2] * passes, 3)


def test_a_built_loop_and_nodes_that_come_later(context, stream, tally):
    graph, count = Graph.new(context), Countdown(stream, 2)
    loop = count.add_loop(graph, [tally.add_node(graph, 1)])
    first = tally.add_node(loop.get_body(0), 2)
    tally.check(graph, 1, 2, 2)
    tally.add_node(loop.get_body(0), 4, [first])
    tally.add_node(graph, 3, [loop])
    tally.check(graph, 1, 2, 4, 2, 4, 3)
    first.set_arg(1, tally.digits[5:])
    tally.check(graph, 1, 5, 4, 5, 4, 3)
    first.set_enabled(False)
    tally.check(graph, 1, 4, 4, 3)
    assert len(loop.get_body(0).list_nodes()) == 4 and "digraph" in graph.to_dot()


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("bool", True), ("int8", -128), ("uint16", 256), ("int32", -1), ("int64", 1 << 40), ("uint64", 1 << 63)],
)
def test_if_and_else_with_every_kind_of_integer(stream, tally, dtype, value):
    condition = Tensor.from_numpy(stream, np.array([value] * 3, dtype))[1]
    stream.begin_capture()
    stream.begin_if(condition)
    tally.add(1)
    stream.begin_else()
    tally.add(2)
    stream.end_if()
    stream.begin_if(condition)
    tally.add(3)
    stream.end_if()
    graph = stream.end_capture()
    tally.check(graph, 1, 3)
    condition.write(stream, np.zeros((), dtype))
    tally.check(graph, 2)


@pytest.mark.parametrize("is_built", [False, True])
def test_a_switch_runs_one_case_or_none(context, stream, tally, is_built):
    selector = Tensor.from_numpy(stream, np.int64([0]))
    if is_built:
        switch = (graph := Graph.new(context)).add_switch([], selector, 4)
        for case in (0, 1, 3):
            tally.add_node(switch.get_body(case), case + 1)
    else:
        stream.begin_capture()
        stream.begin_switch(selector, 4)
        for case in (0, 1, 3):
            stream.begin_case(case)
            tally.add(case + 1)
        stream.end_switch()
        graph = stream.end_capture()
    for value in (0, 1, 2, 3, 4, -1, 1 << 32):
        selector.write(stream, np.int64([value]))
        tally.check(graph, *[value + 1] * (value in (0, 1, 3)))


def test_captured_nesting(stream, tally, flag):
    outer, inner = Countdown(stream, 2), Countdown(stream, 3)
    stream.begin_capture()
    with outer.captured_loop():
        tally.add(1)
        stream.begin_if(flag)
        tally.add(2)
        stream.begin_else()
        with inner.captured_loop():
            tally.add(3)
        stream.end_if()
        tally.add(4)
    graph = stream.end_capture()
    tally.check(graph, *[1, 3, 3, 3, 4] * 2)
    flag.write(stream, np.int32([7]))
    tally.check(graph, *[1, 2, 4] * 2)
    graph.list_nodes()[1].get_body(0).list_nodes()[0].set_arg(1, tally.digits[9:])
    tally.check(graph, *[9, 2, 4] * 2)


def test_built_nesting(context, stream, tally, flag):
    graph, outer, inner = Graph.new(context), Countdown(stream, 2), Countdown(stream, 3)
    branch = outer.add_loop(graph).get_body(0).add_if([], flag)
    tally.add_node(branch.get_body(0), 1)
    tally.add_node(inner.add_loop(branch.get_body(1)).get_body(0), 2)
    tally.check(graph, *[2] * 6)
    flag.write(stream, np.int32([1]))
    tally.check(graph, 1, 1)


def test_every_stream_of_the_capture_is_in_the_body(context, stream, tally):
    early, late, event, count = Stream.new(context), Stream.new(context), Event.new(context, 0), Countdown(stream, 2)
    stream.begin_capture()
    event.record(stream)
    early.wait_event(event)
    tally.add(1, early)
    with count.captured_loop():
        tally.add(2, early)
        tally.add(3)
        late.wait_event(event)
        tally.add(4, late)
    tally.add(5, early)
    event.record(early)
    stream.wait_event(event)
    tally.check(stream.end_capture(), 1, 2, 3, 4, 2, 3, 4, 5)
    assert not early.is_capturing() and late.synchronize()


def test_another_threads_work_never_runs_while_the_capture_moves(context, stream, tally, flag):
    fork, event, is_over = Stream.new(context), Event.new(context, 0), threading.Event()
    stream.begin_capture()
    event.record(stream)
    fork.wait_event(event)

    def queue():
        for _ in range(2000):
            if not is_over.is_set():
                tally.add(1, fork)

    (thread := threading.Thread(target=queue)).start()
    for _ in range(100):
        stream.begin_if(flag)
        stream.end_if()
    is_over.set()
    thread.join()
    event.record(fork)
    stream.wait_event(event)
    assert stream.end_capture() and tally.word.numpy(stream)[0] == 0


def test_the_condition_is_ordered_and_kept(context, stream, tally, flag):
    graph, other = Graph.new(context), Stream.new(context)
    tally.add_node(graph.add_if([], flag).get_body(0), 1)
    graph.prepare()
    with held(other):
        flag.get_buffer().fill(other, 1)
        flag.close()
        graph.launch(stream)
        assert not stream.is_done()
    assert tally.word.numpy(stream)[0] == 1


def test_a_graph_is_launched_in_a_body(stream, tally):
    count = Countdown(stream, 3)
    stream.begin_capture()
    tally.add(1)
    step = stream.end_capture()
    stream.begin_capture()
    with count.captured_loop():
        step.launch(stream)
    tally.check(stream.end_capture(), 1, 1, 1)


@needs_gpu
def test_computing_in_a_loop(stream):
    values = np.random.default_rng(0).random((40, 40), "f4")
    x, halve = Tensor.from_numpy(stream, values), CudaGst.Expression.new("x / 2", ["x"])
    is_large = CudaGst.Expression.new("x > 1e-3", ["x"])
    stream.begin_capture()
    goes_on = is_large.reduce(stream, CudaGst.ReduceOp.MAX, None, [x])
    stream.begin_while(goes_on)
    x.copy_from(stream, halve.map(stream, [x.transpose(None).pack(stream)]).sort(stream, 1))
    is_large.reduce_into(stream, CudaGst.ReduceOp.MAX, None, [x], goes_on)
    stream.end_while()
    stream.end_capture().launch(stream)
    while values.max() > 1e-3:
        values = np.sort(values.T / 2, 1)
    assert np.array_equal(x.numpy(stream), values)


def test_what_a_body_cannot_hold_is_refused_and_the_capture_goes_on(context, stream, tally, flag):
    word, event, array = CudaGst.Buffer.new_pinned(context, 128), Event.new(context, 0), new_array(context)
    write, with_event, with_branch = (
        CudaGst.MemOp.new_write_value32(word, 0, 1, 0),
        Graph.new(context),
        Graph.new(context),
    )
    with_event.add_event_record([], event)
    managed = CudaGst.Buffer.new_managed(context, 128)
    body = with_branch.add_if([], flag).get_body(0)
    stream.begin_capture()
    stream.begin_if(flag)
    for refused, words in [
        (lambda: stream.batch_mem_op([write]), "cannot hold memory operations"),
        (lambda: body.add_batch_mem_op([], [write]), "cannot hold memory operations"),
        (lambda: array.copy_to_buffer(stream, word, 32), "cannot hold a copy of an Array"),
        (lambda: managed.fill(stream, 0), "cannot hold a copy or a fill of managed memory"),
        (lambda: body.add_copy([], managed, word), "cannot hold a copy or a fill of managed memory"),
        (lambda: with_event.launch(stream), "cannot hold an event node"),
        (lambda: body.add_child([], with_event), "cannot hold an event node"),
        (lambda: body.add_event_wait([], event), "cannot hold an event node"),
        (lambda: with_branch.launch(stream), "a graph with a loop or a branch"),
        (lambda: with_event.add_child([], with_branch), "a graph with a loop or a branch"),
    ]:
        with fails("NOT_SUPPORTED", words):
            refused()
    stream.begin_else()
    tally.add(1)
    stream.end_if()
    stream.batch_mem_op([write])
    tally.check(stream.end_capture(), 1)
    assert body.list_nodes() == [] and read(word, stream)[0] == 1


def test_a_loop_that_could_not_end_is_refused(context, stream, tally, flag):
    flag.get_buffer().fill(stream, 1)
    stream.begin_capture()
    stream.begin_while(flag)
    tally.add(1)
    with fails("INVALID_VALUE", "never writes its condition"):
        stream.end_while()
    flag.get_buffer().fill(stream, 0)
    stream.end_while()
    tally.check(stream.end_capture(), 1)

    body = (graph := Graph.new(context)).add_while([graph.add_fill([], flag.get_buffer(), 1)], flag).get_body(0)
    tally.add_node(body, 2)
    with fails("INVALID_VALUE", "never writes its condition"):
        graph.launch(stream)
    body.add_if([], flag).get_body(0).add_fill([], flag.get_buffer(), 0)
    tally.check(graph, 2)
    assert (unseen := Graph.new(context)).add_while([], flag.view_unordered()) and unseen.prepare()


def test_cancelling(stream, tally, flag):
    for depth in range(3):
        stream.begin_capture()
        for _ in range(depth):
            stream.begin_if(flag)
        tally.add(1)
        assert stream.cancel_capture() and stream.cancel_capture() and not stream.is_capturing()
    assert tally.word.numpy(stream)[0] == 0


def test_calls_out_of_order(context, stream, tally, flag):
    with fails("ILLEGAL_STATE", "begin_capture() first"):
        stream.begin_while(flag)
    with capturing(stream), fails("STREAM_CAPTURE_UNSUPPORTED", "another library began"):
        stream.begin_if(flag)
    stream.begin_capture()
    with fails("ILLEGAL_STATE", "no begin_while()"):
        stream.end_while()
    stream.begin_switch(flag, 3)
    tally.add(1)
    stream.begin_case(2)
    with fails("ILLEGAL_STATE", "case 1 comes after case 2"):
        stream.begin_case(1)
    with fails("INVALID_VALUE", "no case 3"):
        stream.begin_case(3)
    with fails("ILLEGAL_STATE", "call end_switch() first"):
        stream.end_if()
    stream.begin_if(flag)
    stream.begin_else()
    with fails("ILLEGAL_STATE", "already"):
        stream.begin_else()
    stream.end_if()
    stream.end_switch()
    tally.check(stream.end_capture(), 1)

    stream.begin_capture()
    stream.begin_while(flag)
    with fails("ILLEGAL_STATE", "begin_while() has had no end_while()"):
        stream.end_capture()
    assert not stream.is_capturing()
    with Stream.new(context) as abandoned:
        abandoned.begin_capture()
        abandoned.begin_if(flag)
    assert context.synchronize()


def test_bad_conditions_and_misused_bodies(context, stream, tally, flag):
    graph = Graph.new(context)
    for values in (np.float32([1]), np.int32([1, 2]), np.int32([])):
        with fails("INVALID_VALUE", "one integer or bool", str(values.dtype)):
            graph.add_while([], Tensor.from_numpy(stream, values))
    for cases in (0, 4097):
        with fails("INVALID_VALUE", "1 to 4096 cases"):
            graph.add_switch([], flag, cases)
    outside, branch = tally.add_node(graph, 1), graph.add_if([], flag)
    with fails("INVALID_VALUE", "another graph"):
        branch.get_body(0).add_empty([outside])
    with fails("INVALID_VALUE", "use the graph that it is in"):
        branch.get_body(0).launch(stream)
    with fails("INVALID_VALUE", "has no body"):
        outside.get_body(0)
    with fails("INVALID_VALUE", "bodies are 0 to 1"):
        branch.get_body(2)
    with fails("INVALID_VALUE"):
        branch.get_body(0).add_kernel([], tally.kernel, ONE, [flag, flag, 1])
    tally.check(graph, 1)


def test_a_body_that_another_library_breaks_crashes_nothing():
    isolated("""
        from support.graphs import Tally
        context = CudaGst.Context.get_default()
        tally = Tally(stream := CudaGst.Stream.new(context))
        stream.begin_capture()
        stream.begin_if(tally.word)
        tally.add(1)
        with current(context):
            assert driver.cuCtxSynchronize() != 0
        for call in (stream.end_if, stream.end_capture):
            with fails("STREAM_CAPTURE_INVALIDATED"):
                call()
        stream.begin_capture()
        tally.add(2)
        tally.check(stream.end_capture(), 2)
        context.trim()
    """)


def test_another_librarys_node_that_no_body_can_hold_is_named(context, stream, flag):
    word = CudaGst.Buffer.new_pinned(context, 4)
    stream.begin_capture()
    stream.begin_if(flag)
    with current(context):
        address, handle = ctypes.c_uint64(word.get_address()), ctypes.c_void_p(stream.get_handle())
        is_captured = driver.cuStreamWaitValue32_v2(handle, address, 0, 0) == 0
    # A driver may refuse it at once, and end the capture.
    with fails(
        *["NOT_SUPPORTED", "another library's", "BATCH_MEM_OP"] if is_captured else ["STREAM_CAPTURE_INVALIDATED"]
    ):
        stream.end_if()
    with pytest.raises(Exception, match=r"end_if|INVALIDATED"):
        stream.end_capture()


def test_old_drivers_are_refused_by_name():
    on_stand_in("""
        from support.graphs import Tally
        tally = Tally(stream := CudaGst.Stream.new(context := CudaGst.Context.get_default()))
        # This loads the library's kernel, which NVRTC 13 would not compile for an older driver.
        CudaGst.Graph.new(context).add_if([], tally.word)
        stream.begin_capture()
        os.environ["STAND_IN_VERSION"] = "12020"
        with fails("CALL_REQUIRES_NEWER_DRIVER", "a while loop needs a driver for CUDA 12.4, and this one is for 12.2"):
            stream.begin_while(tally.word)
        os.environ["STAND_IN_VERSION"] = "12040"
        with fails("CALL_REQUIRES_NEWER_DRIVER", "a switch needs a driver for CUDA 12.8"):
            stream.begin_switch(tally.word, 2)
        stream.begin_if(tally.digits[1])
        with fails("CALL_REQUIRES_NEWER_DRIVER", "an else needs a driver for CUDA 12.8"):
            stream.begin_else()
        tally.add(1)
        stream.end_if()
        tally.check(stream.end_capture(), 1)
    """)


def test_an_old_compiler_is_refused_by_name():
    script = """
        flag = CudaGst.Tensor.new(CudaGst.Stream.new(CudaGst.Context.get_default()), CudaGst.DataType.BOOL, [])
        with fails("NOT_SUPPORTED", "need NVRTC 12.3", "this one is 12.0"):
            CudaGst.Graph.new(flag.get_context()).add_if([], flag)
    """
    on_stand_in(script, CUDAGST_NVRTC_LIBRARY=next(Path(needs("CUDAGST_TEST_CUDA_12")).rglob("libnvrtc.so.12")))
