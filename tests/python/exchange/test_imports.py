"""Taking another library's arrays by DLPack, from a peer that needs no other library."""

import contextlib
import ctypes
import gc

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    ONE,
    CudaGst,
    fails,
    held,
    last_launch,
)
from support.dlpack import (
    CUDA,
    PINNED,
    ROCM,
    VALUES,
    Producer,
    ProducerWithTable,
    both_kinds,
    consume,
)
from support.waiting import spin

Buffer, Stream, Tensor, DataType = CudaGst.Buffer, CudaGst.Stream, CudaGst.Tensor, CudaGst.DataType


@both_kinds
def test_an_import_is_given_back_after_our_work(stream, tensor, kind):
    producer = Producer(tensor.get_buffer(), [2, 3], [-6, 2], kind, byte_offset=52)
    view = Tensor.from_dlpack(stream, producer)
    assert producer.streams == [stream.get_handle()] and view.get_address() == tensor.get_address() + 52
    packed = view.pack(stream)
    assert producer.lent == 1
    view.close()
    assert np.array_equal(packed.numpy(stream), VALUES[2:0:-1, 1::2])
    spin(lambda: producer.lent == 0)


@pytest.mark.parametrize(
    ("shape", "fields", "code", "words"),
    [
        ([1 << 40], {}, "INVALID_VALUE", ""),
        ([-1], {}, "INVALID_VALUE", "negative"),
        ([1 << 62, 8], {}, "INVALID_VALUE", ""),
        ([4], {"data": 0}, "INVALID_VALUE", ""),
        ([4], {"dimensions": -1}, "INVALID_VALUE", "-1 dimensions"),
        ([4], {"lanes": 4}, "NOT_SUPPORTED", "4 lanes"),
        ([4], {"code": 11, "bits": 8}, "NOT_SUPPORTED", "type 11"),
        ([4], {"version": (2, 0)}, "NOT_SUPPORTED", "DLPack 2.0"),
        ([4], {"device": (ROCM, 0)}, "NOT_SUPPORTED", "device type 10"),
        ([4], {"device": (CUDA, 1)}, "INVALID_DEVICE", "device 1"),
    ],
)
def test_imports_that_are_refused_are_given_back(stream, tensor, shape, fields, code, words):
    producer = Producer(tensor.get_buffer(), shape, **fields)
    with fails(code, words):
        Tensor.from_dlpack(stream, producer)
    gc.collect()
    assert producer.lent == 0


def test_a_capsule_serves_once(stream, tensor):
    capsule = tensor.__dlpack__()
    Tensor.from_dlpack(stream, capsule)
    for unusable in (capsule, [1, 2]):
        with pytest.raises(TypeError, match="not used yet"):
            Tensor.from_dlpack(stream, unusable)


@pytest.mark.parametrize("lazy", ["neg", "conj"])
def test_a_sign_that_is_put_off_is_refused(stream, tensor, lazy):
    setattr(array := Producer(tensor.get_buffer(), [1]), f"is_{lazy}", lambda: True)
    for take in (Tensor.from_dlpack, Tensor.from_cuda_array_interface):
        with pytest.raises(BufferError, match=f"resolve_{lazy}"):
            take(stream, array)


def test_an_array_on_the_cpu(stream, kernel):
    with fails("INVALID_VALUE", "Tensor.from_numpy"):
        Tensor.from_dlpack(stream, VALUES)
    with fails("INVALID_VALUE", "argument 1", "Tensor.from_numpy"):
        kernel.launch(stream, ONE, [VALUES, None])


@pytest.mark.parametrize("way", ["array", "table", "ForeignTensor"])
def test_an_array_is_an_argument(stream, tensor, kernel, way):
    make = ProducerWithTable if way == "table" else Producer
    # A launch waits if the producer cannot tell its stream.
    hold = contextlib.nullcontext if way == "array" else held

    def launch(*producers):
        managed = [ctypes.addressof(consume(producer)) for producer in producers if way == "ForeignTensor"]
        args = [CudaGst.ForeignTensor.new(each) for each in managed] or producers
        kernel.launch(stream, ONE, args)

    buffer = tensor.get_buffer()
    source, result = make(buffer, [2], byte_offset=20, flags=1), make(buffer, [])
    with hold(stream):
        launch(source, result)
        gc.collect()
        assert (source.lent, result.lent) == (1, 1) or stream.is_done()
    spin(lambda: (source.lent, result.lent) == (0, 0))
    assert stream.synchronize() and (source.streams == ["by the table"]) == (way == "table")
    if ON_STAND_IN:
        assert np.frombuffer(last_launch().parameters, "u8", 2).tolist() == [buffer.get_address() + n for n in (20, 0)]
    else:
        assert tensor.numpy(stream)[0, 0] == 5
    for wrong, code, words in [
        (source, "INVALID_VALUE", "read-only"),
        (make(buffer, [2], code=0), "INVALID_VALUE", "int32"),
        (make(buffer, [2], [2]), "INVALID_VALUE", "packed"),
        (make(buffer, [2], byte_offset=2), "INVALID_VALUE", "aligned"),
    ]:
        with fails(code, "argument 2", words):
            launch(source, wrong)


def test_a_pinned_array_is_an_argument(context, stream, kernel):
    array = ProducerWithTable(Buffer.new_pinned(context, 4), [1], device=(PINNED, 0))
    assert kernel.launch(stream, ONE, [array, None]) and stream.is_done()
    spin(lambda: array.lent == 0)


@pytest.mark.parametrize("make", [Producer, ProducerWithTable])
def test_an_array_in_a_graph(context, stream, tensor, kernel, make):
    array = make(tensor.get_buffer(), [1])
    with fails("INVALID_VALUE", "argument 1", "from_dlpack"):
        kernel.bind(ONE, [array, None])
    stream.begin_capture()
    kernel.launch(stream, ONE, [array, None])
    with stream.end_capture() as graph:
        context.synchronize()
        assert graph.launch(stream) and array.lent == 1 and array.streams in ([-1], ["by the table"])
    context.synchronize()
    assert array.lent == 0


def test_a_copy_that_the_producer_made_cannot_be_written(stream, tensor, kernel):
    for make in (Producer, ProducerWithTable):
        copied = make(tensor.get_buffer(), [1], flags=2)
        assert Tensor.from_dlpack(stream, copied).is_read_only() and kernel.launch(stream, ONE, [copied, None])
        with fails("INVALID_VALUE", "argument 2", "would be lost"):
            kernel.launch(stream, ONE, [None, copied])
    spin(lambda: stream.synchronize() and copied.lent == 0)


@pytest.mark.parametrize(
    ("library", "flaw", "advice"),
    [
        ("torch", {"strides": [2]}, "pass its contiguous()"),
        ("cupy", {"strides": [2]}, "cupy.ascontiguousarray()"),
        ("another", {"strides": [2]}, "make it contiguous"),
        ("torch", {"flags": 1}, "detach()"),
    ],
)
def test_advice_fits_the_library(stream, tensor, kernel, library, flaw, advice):
    array = type("Array", (ProducerWithTable,), {"__module__": library})(tensor.get_buffer(), [2], **flaw)
    with fails("INVALID_VALUE", advice) as caught:
        kernel.launch(stream, ONE, [None, array])
    assert "pack() it" not in caught.value.message
    spin(lambda: stream.synchronize() and array.lent == 0)
