"""What a capture writes has no values until its graph is launched, so reading it is refused."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from support import CudaGst, call, capturing, current, fails, foreign
from support.dlpack import consume, give_back

Stream, Tensor = CudaGst.Stream, CudaGst.Tensor


def test_the_host_cannot_decide_on_what_a_capture_has_yet_to_compute(context, stream):
    other = Stream.new(context)
    stream.begin_capture()
    (made := Tensor.new(stream, CudaGst.DataType.INT32, [])).get_buffer().fill32(stream, 5)
    for refused in (bool, str, lambda it: it.pack(other)):
        with fails("STREAM_CAPTURE_UNSUPPORTED", "no values until its graph is launched"):
            refused(made)
    assert stream.end_capture().launch(stream) and int(made) == 5


HOST_READS = bool, int, str, np.asarray, lambda it: it.__dlpack__(dl_device=(1, 0), copy=True, max_version=(1, 0))


@pytest.mark.parametrize("way", ["directly", "in a body", "by a graph", "unordered"])
def test_nor_on_an_older_tensor_that_the_capture_has_written(context, stream, way):
    words, other = Tensor.from_numpy(stream, np.int32([1, 2])), Stream.new(context)
    first = (words.view_unordered() if way == "unordered" else words).get_buffer().slice(0, 4)
    stream.synchronize()
    (child := CudaGst.Graph.new(context)).add_fill([], first, 0)
    stream.begin_capture()
    assert int(words[0]) == 1
    if way == "in a body":
        stream.begin_if(words[1])
    child.launch(stream) if way == "by a graph" else first.fill(stream, 0)
    if way == "in a body":
        stream.end_if()
    for convert in HOST_READS:
        with fails("STREAM_CAPTURE_UNSUPPORTED", "a capture writes the tensor"):
            convert(words[0])
    # What the capture only reads, and a read that is plainly outside it, still have the present values.
    with ThreadPoolExecutor(1) as thread:
        assert (int(words[1]), words.numpy(other)[0], thread.submit(int, words[0]).result()) == (2, 1, 1)
    graph = stream.end_capture()
    assert int(words[0]) == 1
    assert graph.launch(stream) and stream.synchronize() and int(words[0]) == 0


def test_nor_on_pinned_memory_that_another_context_captures_a_write_to(context, other_context):
    word = Tensor.new_from_buffer(CudaGst.Buffer.new_pinned(context, 4), CudaGst.DataType.INT32, [], None, 0)
    with Stream.new(other_context) as stream:
        stream.begin_capture()
        word.get_buffer().fill(stream, 0)
        for convert in int, lambda it: it.__dlpack__(copy=True, max_version=(1, 0)):
            with fails("STREAM_CAPTURE_UNSUPPORTED", "a capture writes the tensor"):
                convert(word)
        stream.cancel_capture()


@pytest.mark.parametrize("is_open", [True, False], ids=["on an open stream", "on one that is wrapped for each call"])
def test_nor_in_another_librarys_capture(context, stream, raw_stream, is_open):
    first, second = (Tensor.from_numpy(stream, np.int32(1)) for _ in range(2))
    stream.synchronize()
    theirs = (
        stream if is_open else SimpleNamespace(__cuda_stream__=(0, raw_stream), **vars(foreign(context, raw_stream)))
    )
    for written, other in (first, second), (second, first):
        with capturing(theirs) as graphs:
            written.get_buffer().fill(theirs, 0)
            for convert in HOST_READS:
                with fails("STREAM_CAPTURE_UNSUPPORTED", "a capture writes the tensor"):
                    convert(written)
            with fails("STREAM_CAPTURE_UNSUPPORTED", "another library is capturing"):
                context.synchronize()
            assert int(other) == 1
        assert int(written) == 1 and context.synchronize()
    assert len(graphs) == 1


@pytest.mark.parametrize("ending", ["a launch", "a write", "another library's write"])
def test_a_captured_result_cannot_be_read_before_it_has_values(context, stream, ending):
    x, result = Tensor.from_numpy(stream, np.uint8([1, 2])), CudaGst.Buffer.new(stream, 2)
    stream.begin_capture()
    packed = x.pack(stream)
    result.copy_from(stream, packed.get_buffer())
    (copy := Tensor.new(stream, x.get_dtype(), [2])).copy_from(stream, x)
    (early := Tensor.new(stream, x.get_dtype(), [2])).write(outside := Stream.new(context), b"ab")
    early.copy_from(stream, x)
    graph = stream.end_capture()
    assert early.read(outside).get_data() == b"ab" and stream.synchronize()
    for use in packed.numpy, copy.numpy, packed.pack, lambda on: result.copy_from(on, packed.get_buffer()):
        with fails("ILLEGAL_STATE", "no launch of its graph"):
            use(stream)
    if ending == "another library's write":
        lent = consume(packed, stream=1)
        with current(context):
            call("cuMemcpyAsync", *map(ctypes.c_void_p, (lent.data, x.get_address(), 2, 1)))
        give_back(lent)
    else:
        assert graph.launch(stream) if ending == "a launch" else packed.copy_from(stream, x)
    assert context.synchronize() and all(packed.numpy(Stream.new(context)).tolist() == [1, 2] for _ in range(3))
