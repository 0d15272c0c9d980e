"""Order runs both ways between our work and another library's, which here is the driver itself."""

import ctypes
import gc
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    ONE,
    CudaGst,
    call,
    capturing,
    current,
    driver,
    fails,
    foreign,
    held,
    held_for_a_moment,
    kernel_from,
    live,
    make,
    on_stand_in,
    rest_needs_stand_in,
)
from support.capture_rules import calls_that_break_a_capture
from support.dlpack import PINNED, Producer, ProducerWithTable, consume, give_back
from support.gir_model import NAMESPACES, chosen_parameters, committed, functions_of
from support.peer import gjs_peer
from support.waiting import Call, spin

Buffer, Stream, Tensor, UINT8 = CudaGst.Buffer, CudaGst.Stream, CudaGst.Tensor, CudaGst.DataType.UINT8
BYTES = {"code": 1, "bits": 8}


class Theirs:
    """Another library, with a stream of its own."""

    def __init__(self, context, handle):
        self.context, self.handle, self.inbox = context, handle, Buffer.new_pinned(context, 4)
        self.stream = foreign(context, handle)

    def __cuda_stream__(self):
        return 0, self.handle

    def call(self, function, *arguments):
        with current(self.context):
            call(function, *arguments, ctypes.c_void_p(self.handle))

    def fill(self, address, value):
        self.call("cuMemsetD8Async", ctypes.c_void_p(address), value, ctypes.c_size_t(4))

    def start_reading(self, address):
        self.call(
            "cuMemcpyAsync", ctypes.c_void_p(self.inbox.get_address()), ctypes.c_void_p(address), ctypes.c_size_t(4)
        )

    def finish_reading(self):
        self.call("cuStreamSynchronize")
        return memoryview(self.inbox)[0]


@pytest.fixture(params=["legacy", "open", "unknown"])
def theirs(request, context, raw_stream, monkeypatch):
    handle = 1 if request.param == "legacy" else raw_stream
    monkeypatch.setattr(ProducerWithTable, "current_stream", handle)
    with Stream.new_wrapped(context, raw_stream if request.param == "open" else 1):
        yield Theirs(context, handle)
    context.synchronize()


@pytest.fixture(params=["lent", "imported", "by its interface", "of a producer that names no stream"])
def tensor(request, stream, theirs):
    """Zeros that both libraries can use."""
    own = Tensor.from_numpy(stream, np.zeros(4, "u1"))
    stream.synchronize()
    interface = {
        "version": 3,
        "data": (own.get_address(), False),
        "typestr": "|u1",
        "shape": (4,),
        "stream": theirs.handle,
    }
    if request.param == "lent":
        lent = consume(own, stream=theirs.handle)
        yield own
        give_back(lent)
    elif request.param == "by its interface":
        yield Tensor.from_cuda_array_interface(stream, SimpleNamespace(__cuda_array_interface__=interface))
    else:
        make = ProducerWithTable if request.param == "imported" else Producer
        with Tensor.from_dlpack(stream, producer := make(own.get_buffer(), [4], **BYTES)) as view:
            yield view
        spin(lambda: stream.synchronize() and producer.lent == 0)


def test_we_read_what_they_wrote(stream, theirs, tensor):
    for value, read in enumerate([tensor.read, lambda on: Call(tensor, "read", on).wait()], 1):
        with held_for_a_moment(theirs.stream):
            theirs.fill(tensor.get_address(), value)
            assert read(stream).get_data()[0] == value


def test_they_read_what_we_wrote(stream, theirs, tensor):
    with held_for_a_moment(stream):
        tensor.get_buffer().fill(stream, 7)
        theirs.start_reading(tensor.get_address())
        assert theirs.finish_reading() == 7


def test_neither_overwrites_what_the_other_has_yet_to_read(stream, theirs, tensor):
    with held_for_a_moment(stream):
        copy = tensor.pack(stream)
        theirs.fill(tensor.get_address(), 7)
        theirs.call("cuStreamSynchronize")
    with held_for_a_moment(theirs.stream):
        theirs.start_reading(tensor.get_address())
        assert tensor.get_buffer().fill(stream, 9) and stream.synchronize()
    assert (copy.numpy(stream)[0], theirs.finish_reading()) == (0, 7)


def test_a_graph_is_ordered_with_them_at_each_launch(context, stream, theirs, tensor):
    graph = CudaGst.Graph.new(context)
    graph.add_fill([], tensor.get_buffer(), 7)
    for _ in range(3):
        with held_for_a_moment(stream):
            theirs.fill(tensor.get_address(), 0)
            graph.launch(stream)
            theirs.start_reading(tensor.get_address())
            assert theirs.finish_reading() == 7
    graph.close()


def test_their_stream_waits_for_a_launch_on_their_array(context, stream, theirs, put):
    array = ProducerWithTable(Buffer.new_shareable(context, 4), [4], **BYTES)
    with held(stream), current(context):
        put.launch(stream, ONE, [array, 7])
        time.sleep(0.02)
        assert driver.cuStreamQuery(ctypes.c_void_p(theirs.handle)) != 0
    # With no further call of ours.
    spin(lambda: array.lent == 0)


def test_another_process_sees_their_work_before_the_export(context, stream, theirs):
    with Buffer.new_shareable(context, 4) as buffer, gjs_peer() as peer:
        assert buffer.fill(stream, 0) and stream.synchronize() and peer("is_done")
        lent = consume(Tensor.new_from_buffer(buffer, UINT8, [4], None, 0), stream=theirs.handle)
        with held_for_a_moment(theirs.stream):
            theirs.fill(lent.data, ord("2"))
            assert peer("read", peer("open_buffer", buffer.export_ipc()), 4) == b"2222"
        give_back(lent)


def test_the_host_sees_our_work_on_pinned_memory_that_it_has(context, stream):
    pinned = Tensor.new_from_buffer(Buffer.new_pinned(context, 4), UINT8, [4], None, 0)
    producer = ProducerWithTable(Buffer.new_pinned(context, 4), [4], device=(PINNED, 0), **BYTES)
    for ours, seen in [
        (pinned, np.from_dlpack(pinned)),
        (Tensor.from_dlpack(stream, producer), memoryview(producer.buffer)),
    ]:
        with held_for_a_moment(stream):
            ours.get_buffer().fill(stream, 7)
            assert seen[0] == 7
        ours.close()
    spin(lambda: producer.lent == 0)


def test_their_later_work_does_not_overtake_an_asynchronous_transfer(context, theirs):
    shared = Stream.from_external(context, theirs)
    buffer, reads = Buffer.new(shared, 4), []
    for step in range(20):
        theirs.fill(buffer.get_address(), step)
        reads.append(Call(buffer, "read", shared, 0, 4))
    writing = Call(buffer, "write", shared, 0, b"late")
    theirs.start_reading(buffer.get_address())
    assert theirs.finish_reading() == ord("l") and writing.wait()
    assert [read.wait().get_data()[0] for read in reads] == list(range(20))


def test_a_shared_tensor_is_ordered_with_whichever_stream_they_have_current(context, stream, theirs):
    tensor = Tensor.from_numpy(stream, np.zeros(4, "u1"))
    lent = consume(tensor, stream=1)
    assert context.synchronize() and tensor.get_buffer().is_lent()
    CudaGst.set_current_streams([theirs.handle])
    try:
        with held_for_a_moment(theirs.stream):
            theirs.fill(lent.data, 7)
            assert tensor.numpy(stream).tolist() == [7] * 4
        with held_for_a_moment(stream):
            tensor.get_buffer().fill(stream, 9)
            theirs.start_reading(lent.data)
            assert theirs.finish_reading() == 9
    finally:
        CudaGst.set_current_streams([])
        give_back(lent)
    assert not tensor.get_buffer().is_lent()


def test_any_object_with_the_protocol_serves_as_a_stream(theirs, put):
    tensor = Tensor.from_numpy(theirs, np.uint8([1, 2]))
    graph = CudaGst.Graph.new(theirs.context)
    graph.add_fill([], tensor.get_buffer(), 7)
    assert put.launch(theirs, ONE, [tensor, 3]) and put.bind(ONE, [tensor, 4]).run(theirs) and graph.launch(theirs)
    assert tensor.numpy(stream=theirs).tolist() == [7, 7]
    with pytest.raises(TypeError, match="Stream"):
        put.launch(7, ONE, [tensor, 3])


def test_every_call_that_takes_a_stream_takes_theirs():
    from cudagst import CudaGstVideo

    class Probe:
        def __cuda_stream__(self):
            raise LookupError

    functions = [each for name in NAMESPACES for each in functions_of(committed(name)) if "." in each.name]
    taking = [each for each in functions if any(it.name == "stream" and "Stream" in it.type for it in each.parameters)]
    for function in taking:
        owner, name = function.name.split(".")
        owner = getattr(CudaGst, owner, None) or getattr(CudaGstVideo, owner, CudaGstVideo)
        if hasattr(owner, name) and function.name not in (
            "Kernel.launch",
            "Kernel.launch_flat",
            "Launch.run",
            "Graph.launch",
        ):
            # Those that are written in Rust look at the number of their arguments first.
            rest = [
                [1] if each.is_array else 1
                for each in chosen_parameters(function)
                if each.name not in ("self", "stream")
            ]
            rest[1:] = [CudaGst.Tensor()] if function.name == "Expression.map_into" else rest[1:]
            with pytest.raises(LookupError):
                this = [owner()] if function.name.startswith("Expression.map") else [None]
                getattr(owner, name)(*this * (function.parameters[0].name == "self"), Probe(), *rest)
    assert len(taking) > 45


def replay(context, graph, handle):
    with current(context):
        executable = ctypes.c_void_p(make("cuGraphInstantiateWithFlags", graph, ctypes.c_uint64(0)))
        call("cuGraphLaunch", executable, ctypes.c_void_p(handle))
        call("cuGraphExecDestroy", executable)


def test_their_graph_keeps_what_our_work_uses(context, stream, raw_stream):
    theirs, owner, released = Theirs(context, raw_stream), Buffer.new_shareable(context, 4), []
    memory = Buffer.new_wrapped(context, owner.get_address(), 4, released.append, True)
    kernel = kernel_from(context, "__global__ void kept(unsigned char *x) { x[1] = 8; }", "kept")
    with held_for_a_moment(stream):
        memory.fill(stream, 1)
        with capturing(theirs.stream) as graphs:
            assert memory.slice(0, 1).fill(theirs, 7) and kernel.launch(theirs, ONE, [memory])
    assert memory.read(stream, 0, 1).get_data() == b"\1"
    with held_for_a_moment(theirs.stream):
        replay(context, graphs[0], raw_stream)
        assert memory.read(stream, 0, 1).get_data() == b"\7"
    del memory, kernel
    gc.collect()
    assert context.synchronize() and not released
    replay(context, graphs[0], raw_stream)
    assert context.synchronize() and owner.read(stream, 1, 1).get_data() == (b"\1" if ON_STAND_IN else b"\x08")
    modules = ON_STAND_IN and live("module")
    with current(context):
        call("cuGraphDestroy", graphs[0])
    spin(lambda: context.synchronize() and released)
    rest_needs_stand_in()
    spin(lambda: context.synchronize() and live("module") < modules)


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_launch_on_our_stream_goes_into_the_capture_of_its_arrays_stream(
    context, stream, raw_stream, put, monkeypatch, is_exported
):
    monkeypatch.setattr(ProducerWithTable, "current_stream", raw_stream)
    array, count = ProducerWithTable(Buffer.new_shareable(context, 4), [4], **BYTES), ctypes.c_size_t()
    assert not is_exported or array.buffer.export_ipc()
    with capturing(foreign(context, raw_stream)) as graphs:
        assert put.launch(stream, ONE, [array, 7]) and Buffer.new(stream, 1).fill(stream, 0)
    with current(context):
        call("cuGraphGetNodes", graphs[0], None, ctypes.byref(count))
        assert count.value == 1 and array.lent == 1
        call("cuGraphDestroy", graphs[0])
    spin(lambda: array.lent == 0)


@pytest.fixture
def cupy(monkeypatch, context, raw_stream):
    """As much of CuPy as tells its current stream."""

    class CuPyStream(SimpleNamespace):
        __hash__, device_id = object.__hash__, 0

    cuda = SimpleNamespace(Stream=CuPyStream, current=CuPyStream(ptr=0), get_current_stream=lambda *_: cuda.current)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda, ndarray=CuPyStream))
    yield lambda: setattr(cuda, "current", CuPyStream(ptr=raw_stream))
    cuda.current = CuPyStream(ptr=0)
    Buffer.new(Stream.new(context), 0)


def test_a_shared_tensor_follows_its_library_to_another_stream(context, stream, raw_stream, cupy):
    tensor, theirs = Tensor.from_numpy(stream, np.zeros(4, "u1")), Theirs(context, raw_stream)
    lent = consume(tensor)
    cupy()
    with held_for_a_moment(stream):
        tensor.get_buffer().fill(stream, 7)
        theirs.start_reading(lent.data)
        assert theirs.finish_reading() == 7
    give_back(lent)


def test_work_on_our_stream_goes_into_the_capture_of_the_current_one(context, stream, raw_stream, cupy, put):
    tensor, count = Tensor.from_numpy(stream, np.zeros(4, "u1")), ctypes.c_size_t()
    cupy()
    with capturing(foreign(context, raw_stream)) as graphs:
        assert tensor.get_buffer().fill(stream, 7) and put.launch(stream, ONE, [tensor, 7])
        assert put.bind(ONE, [tensor, 7]).run(stream) and Tensor.new(stream, UINT8, [1]) is not None
        with fails("STREAM_CAPTURE_UNSUPPORTED"):
            tensor.write(stream, bytes(4))
    with current(context):
        call("cuGraphGetNodes", graphs[0], None, ctypes.byref(count))
        assert count.value == 3 and not tensor.numpy(stream).any()
        call("cuGraphDestroy", graphs[0])


def test_a_stream_is_wrapped_on_its_own_gpu():
    script = """
        with current(CudaGst.Device.new(1).get_context()):
            handle = make("cuStreamCreateWithPriority", 1, 0)
        buffer = CudaGst.Buffer.new(SimpleNamespace(__cuda_stream__=lambda: (0, handle)), 1)
        print(buffer.get_context().get_device().get_ordinal())
    """
    assert on_stand_in(script) == "1\n"


def test_waiting_for_an_unknown_stream_leaves_a_capture_whole(context, stream, raw_stream):
    tensor, theirs = Tensor.from_numpy(stream, np.zeros(4, "u1")), Theirs(context, raw_stream)
    lent = consume(tensor, stream=raw_stream)
    with current(context):
        captured = foreign(context, make("cuStreamCreateWithPriority", 1, 0))
    with held_for_a_moment(theirs.stream):
        theirs.fill(lent.data, 7)
        with capturing(captured):
            assert tensor.numpy(stream)[0] == 7
    give_back(lent)
    with capturing(shared := Stream.new(context)), fails("STREAM_CAPTURE_UNSUPPORTED", "another library"):
        context.synchronize()
    assert shared.synchronize()


@pytest.mark.parametrize("way", ["begins it", "joins it", "moves it"])
def test_a_former_consumers_work_is_awaited_while_its_stream_is_in_our_capture(context, stream, way):
    tensor, theirs, origin = Tensor.from_numpy(stream, np.uint8([1] * 4)), Stream.new(context), Stream.new(context)
    origin, event = origin if way == "joins it" else theirs, CudaGst.Event.new(context, 0)
    flag = Tensor.from_numpy(origin, np.uint8([1]))
    # This loads the condition's kernel, which a held stream would keep from loading.
    origin.begin_capture(), origin.begin_if(flag), origin.cancel_capture()
    lent = consume(tensor, stream=theirs.get_handle())
    context.synchronize()
    with held_for_a_moment(theirs):
        with current(context):
            call(
                "cuMemsetD8Async",
                ctypes.c_uint64(lent.data),
                7,
                ctypes.c_size_t(4),
                ctypes.c_void_p(theirs.get_handle()),
            )
        origin.begin_capture()
        if way == "joins it":
            event.record(origin), theirs.wait_event(event)
        elif way == "moves it":
            origin.begin_if(flag)
        give_back(lent)
        assert tensor.numpy(stream).tolist() == [7] * 4
        origin.cancel_capture()


def test_the_stand_in_refuses_during_a_capture_all_that_the_driver_does():
    there = on_stand_in("from support.capture_rules import *; print(*calls_that_break_a_capture())").split()
    assert {"cuStreamGetFlags", "cuMemAlloc_v2", "cuCtxSynchronize"} <= calls_that_break_a_capture() <= set(there)


def test_ctrl_c_ends_a_launch_that_waits_for_an_unknown_stream():
    on_stand_in("""
        import signal
        stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
        kernel, tensor = kernel_from(context, "__global__ void k(void *x) {}", "k"), CudaGst.Tensor.new(stream, 6, [1])
        capsule = tensor.__dlpack__(stream=2)
        with held(stream), pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            kernel.launch(stream, ONE, [tensor])
        assert kernel.launch(stream, ONE, [tensor])
    """)


def test_their_stream_follows_a_launch_whose_wait_was_interrupted():
    on_stand_in("""
        import signal
        from support.dlpack import ProducerWithTable
        stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
        kernel = kernel_from(context, "__global__ void k(void *x) {}", "k")
        array = ProducerWithTable(CudaGst.Buffer.new_shareable(context, 4), [1])
        array.buffer.export_ipc()
        with held(stream):
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
                kernel.launch(stream, ONE, [array])
            with current(context):
                assert driver.cuStreamQuery(c_void_p(1)) != 0
        context.synchronize()
    """)


def test_their_stream_does_not_follow_a_launch_that_was_refused(context, stream, theirs, put):
    array = ProducerWithTable(Buffer.new_shareable(context, 4), [4], **BYTES)
    with held(stream):
        with fails("INVALID_VALUE", "4096"):
            put.launch(stream, CudaGst.LaunchConfig.new([1], [4096]), [array, 7])
        theirs.call("cuStreamSynchronize")
        assert not stream.is_done()
    spin(lambda: array.lent == 0)
