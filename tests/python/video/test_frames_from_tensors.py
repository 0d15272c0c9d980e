"""The way back: tensors as CUDA memory for GStreamer."""

import ctypes
import gc
import time

import numpy as np
import pytest
from support import MIB, CudaGst, GLib, call, current, fails, foreign, free_memory, held, held_for_a_moment
from support.dlpack import consume, give_back
from support.gstreamer import (
    CUDA,
    IS_MODERN,
    SHAPES,
    SINK,
    Frame,
    Gst,
    GstCuda,
    Pool,
    assert_same,
    contents,
    download,
    eventually,
    need_cuda_format,
    need_elements,
    needs_1_24,
    new_caps,
    playing,
    pointer_of,
    pull,
    random_planes,
    sample_of,
    shared,
)

Tensor = CudaGst.Tensor
# A whole frame of 128 by 8, and its planes.
WHOLE = {
    "RGBA": ((8, 128, 4), lambda whole: [whole]),
    "RGB": ((8, 128, 3), lambda whole: [whole]),
    "GRAY8": ((8, 128, 1), lambda whole: [whole[..., 0]]),
    "RGBP": ((3, 8, 128), list),
    "NV12": ((12, 128), lambda whole: [whole[:8], whole[8:].reshape(4, 64, 2)]),
    "P010_10LE": ((12, 128), lambda whole: [whole[:8], whole[8:].reshape(4, 64, 2)]),
}


def aligned(stream, values):
    """A packed tensor at an address that suits a texture."""
    tensor = Tensor.new_pitched(stream, getattr(CudaGst.DataType, values.dtype.name.upper()), [1, values.size], 0)
    tensor.write(stream, values)
    return tensor.reshape(values.shape)


@pytest.mark.parametrize("format", WHOLE)
def test_a_frame_keeps_what_its_tensor_held(stream, format):
    need_cuda_format(format)
    (shape, split), caps = WHOLE[format], new_caps(format, 128, 8, CUDA)
    [values] = random_planes(format, [shape])
    tensor = aligned(stream, values)
    frame = Frame.new_from_tensor(stream, tensor, caps)
    tensor.get_buffer().fill(stream, 0)
    assert_same(download(frame, stream), split(values))
    tensor.close()
    frame.set_times(5, 6)
    buffer = frame.take_gst_buffer()
    assert (buffer.pts, buffer.duration, buffer.n_memory()) == (5, 6, 1) and GstCuda.is_cuda_memory(
        buffer.peek_memory(0)
    )
    assert_same(contents(buffer, caps, split(values)), split(values))


@pytest.mark.parametrize("format", SHAPES)
def test_planes_of_any_size_and_strides(stream, format):
    need_cuda_format(format)
    planes, caps = random_planes(format), new_caps(format, feature=CUDA)
    tensors = [Tensor.from_numpy(stream, plane[::-1].T).transpose()[::-1] for plane in planes]
    buffer = Frame.new_from_planes(stream, tensors, caps).take_gst_buffer()
    assert_same(contents(buffer, caps, planes), planes)
    assert_same(download(Frame.new_from_sample(stream, sample_of(buffer, caps), False), stream), planes)


@pytest.mark.parametrize("format", SHAPES)
def test_rendering_into_an_empty_frame(context, stream, format):
    need_cuda_format(format)
    planes, caps, other = random_planes(format), new_caps(format, feature=CUDA), CudaGst.Stream.new(context)
    frame = Frame.new(stream, caps)
    address = frame.get_plane(0).get_address()
    with held_for_a_moment(other):
        assert frame.is_writable() and all(frame.get_plane(n).write(other, plane) for n, plane in enumerate(planes))
        buffer = frame.take_gst_buffer()
        assert_same(contents(buffer, caps, planes), planes)
    assert Frame.new_from_sample(stream, sample_of(buffer, caps), False).get_plane(0).get_address() == address
    with fails("INVALID_VALUE", "memory:CUDAMemory"):
        Frame.new(stream, new_caps(format))


@pytest.mark.parametrize("origin", ["made", "pulled"])
@pytest.mark.parametrize("is_kept", [True, False], ids=["a view that is kept", "one that is dropped"])
def test_another_library_cannot_change_a_frame_that_was_handed_over(context, stream, origin, is_kept):
    def fill(value):
        with current(context):
            call("cuMemsetD8Async", ctypes.c_void_p(address), value, ctypes.c_size_t(256), ctypes.c_void_p(1))

    caps = new_caps("RGBA", 64, 1, CUDA)
    frame = Frame.new(stream, caps)
    if origin == "pulled":
        frame = Frame.new_from_sample(stream, sample_of(frame.take_gst_buffer(), caps), True)
    frame.set_times(7, 3)
    lent = consume(frame.get_plane(0), stream=1)
    address = lent.data
    with held_for_a_moment(foreign(context, 1)):
        fill(5)
        if not is_kept:
            give_back(lent)
        buffer = frame.take_gst_buffer()
        if is_kept:
            fill(9)
            give_back(lent)
    assert context.synchronize() and (buffer.pts, buffer.extract_dup(0, 256)) == (7, bytes([5]) * 256)
    with Frame.new_from_sample(stream, sample_of(buffer, caps), False) as given:
        assert (given.get_plane(0).get_address() != address) == is_kept


def test_an_unknown_consumers_edits_reach_the_buffer(context, stream, raw_stream):
    frame = Frame.new(stream, new_caps("RGBA", 64, 1, CUDA))
    lent = consume(frame.get_plane(0), stream=raw_stream)
    with held_for_a_moment(foreign(context, raw_stream)), current(context):
        call("cuMemsetD8Async", ctypes.c_void_p(lent.data), 5, ctypes.c_size_t(256), ctypes.c_void_p(raw_stream))
        assert frame.take_gst_buffer().extract_dup(0, 256) == bytes([5]) * 256
    give_back(lent)


@pytest.mark.parametrize("width", [128, 33])
@pytest.mark.parametrize("is_seen", [True, False], ids=["on any stream", "that only the given stream is behind"])
def test_the_buffer_follows_the_work_on_the_tensor(context, stream, width, is_seen):
    caps, producer, given, reader = new_caps("RGBA", width, 1, CUDA), *(CudaGst.Stream.new(context) for _ in range(3))
    tensor = aligned(stream, np.zeros((1, width, 4), "u1"))
    target = tensor.get_buffer() if is_seen else CudaGst.Buffer.new_wrapped(context, tensor.get_address(), width * 4)
    assert stream.synchronize() and gc.collect() >= 0
    with held(producer):
        target.fill(producer, 3)
        assert is_seen or given.wait_handle(producer.get_handle())
        sample = sample_of(Frame.new_from_tensor(given, tensor, caps).take_gst_buffer(), caps)
        frame = Frame.new_from_sample(reader, sample, False)
        assert not reader.is_done() and not given.is_done()
    assert frame.get_plane(0).read(reader).get_data() == bytes([3]) * width * 4


@pytest.mark.parametrize(("width", "pitch"), [(40, 160), (128, 4096)])
def test_a_writer_downstream_gets_a_true_copy(stream, width, pitch):
    [values], caps = random_planes("RGBA", [(5, pitch // 4, 4)]), new_caps("RGBA", width, 5, CUDA)
    tensor, expected = aligned(stream, values), values[:, :width].copy()
    frame = Frame.new_from_tensor(stream, tensor[:, :width], caps)
    buffer = frame.take_gst_buffer()
    assert_same(contents(buffer.copy_deep(), caps, [expected]), [expected])
    expected[0, 0] = list(b"edit")
    assert buffer.fill(0, b"edit") == 4
    assert_same(contents(buffer, caps, [expected]), [expected])
    assert_same(download(Frame.new_from_sample(stream, sample_of(buffer, caps), False), stream), [expected])
    assert_same([tensor.numpy(stream)], [values])


def test_buffers_leak_nothing(context, stream):
    def round():
        tensor = Tensor.new(stream, CudaGst.DataType.UINT8, [1024, 1024, 4])
        for width in (1024, 1023):
            Frame.new_from_tensor(
                stream, tensor[:, :width][:: -1 if width < 1024 else 1], new_caps("RGBA", width, 1024, CUDA)
            ).take_gst_buffer()

    round()
    before = free_memory(context)
    for _ in range(50):
        round()
    assert free_memory(context) >= before - 32 * MIB


@needs_1_24
def test_each_plane_starts_where_a_texture_can(stream):
    frame = Frame.new(stream, new_caps("NV12", 96, 4, CUDA))
    assert [frame.get_plane(index).get_address() % 512 for index in (0, 1)] == [0, 0]


def test_what_is_refused(context, other_context, stream):
    def tensor(*shape, dtype=CudaGst.DataType.UINT8, on=stream):
        return Tensor.new(on, dtype, shape)

    def caps(format, width=8):
        return new_caps(format, width, 4, CUDA)

    (closed := tensor(4, 8, 4)).close()
    for code, words, given, wanted in [
        ("INVALID_VALUE", "uint8 of shape [4, 8, 4], not uint8 of shape [4, 8, 3]", tensor(4, 8, 3), caps("RGBA")),
        ("INVALID_VALUE", "not float32", tensor(4, 8, 4, dtype=CudaGst.DataType.FLOAT32), caps("RGBA")),
        ("INVALID_VALUE", "must be uint16", tensor(6, 8), caps("P010_10LE")),
        ("INVALID_VALUE", "[6, 8], not [4, 8]", tensor(4, 8), caps("NV12")),
        ("INVALID_VALUE", "[3, 4, 8], not []", tensor(), caps("RGBP")),
        ("INVALID_VALUE", "new_from_planes", tensor(6, 8), caps("I420")),
        ("INVALID_VALUE", "new_from_planes", tensor(6, 7), caps("NV12", 7)),
        ("INVALID_VALUE", "memory:CUDAMemory", tensor(4, 8, 4), new_caps("RGBA", 8, 4)),
        ("INVALID_CONTEXT", "different", tensor(4, 8, 4, on=CudaGst.Stream.new(other_context)), caps("RGBA")),
        ("CLOSED", "Tensor", closed, caps("RGBA")),
    ]:
        with fails(code, words):
            Frame.new_from_tensor(stream, given, wanted)
    for planes in ([], [tensor(4, 8)]):
        with fails("INVALID_VALUE", "NV12 has 2 planes"):
            Frame.new_from_planes(stream, planes, caps("NV12"))
    if not IS_MODERN:
        with fails("NOT_SUPPORTED", "1.22", "GRAY8"):
            Frame.new_from_tensor(stream, tensor(4, 8), caps("GRAY8"))


def test_pushing_into_another_contexts_pipeline_is_refused(stream, other_context):
    frame = Frame.new_from_tensor(
        stream, Tensor.new(stream, CudaGst.DataType.UINT8, [4, 8, 4]), new_caps("RGBA", 8, 4, CUDA)
    )
    with (
        playing("appsrc name=source ! fakesink", lambda: other_context) as pipeline,
        fails("INVALID_CONTEXT", "share_context"),
    ):
        frame.push(pipeline.get_by_name("source"))
    assert not frame.is_closed()


@pytest.mark.parametrize("width", [128, 33])
def test_through_appsrc_and_cudadownload(stream, width):
    need_elements("cudadownload")
    with playing(f"appsrc name=source format=time ! cudadownload ! video/x-raw ! {SINK}") as pipeline:
        for number in range(5):
            planes = random_planes("RGB", [(8, width, 3)])
            frame = Frame.new_from_tensor(stream, aligned(stream, planes[0]), new_caps("RGB", width, 8, CUDA))
            frame.set_times(number * Gst.SECOND, Gst.SECOND)
            frame.push(pipeline.get_by_name("source"))
            sample = pull(pipeline)
            assert sample.get_buffer().pts == number * Gst.SECOND
            assert_same(contents(sample.get_buffer(), sample.get_caps(), planes), planes)


@needs_1_24
def test_wrapped_memory_and_its_textures_outlast_an_elements_work(context, stream):
    caps, gst = new_caps("RGBA", 128, 4, CUDA), ctypes.CDLL("libgstreamer-1.0.so.0")
    buffer = Frame.new_from_tensor(stream, aligned(stream, np.ones((4, 128, 4), "u1")), caps).take_gst_buffer()
    gst.gst_buffer_peek_memory.restype = ctypes.c_void_p
    memory = ctypes.c_void_p(gst.gst_buffer_peek_memory(pointer_of(buffer), 0))
    gst.gst_mini_object_weak_ref(memory, gst.g_nullify_pointer, ctypes.byref(memory))
    with Pool(shared(context), caps) as pool, held(foreign(context, pool.handle)):
        del buffer
        time.sleep(0.05)
        assert memory.value
    assert eventually(lambda: not memory.value)


def test_a_reader_of_a_made_frame_is_ahead_of_the_buffers_next_writer(context, stream):
    [values], caps = random_planes("RGBA", [(1, 33, 4)]), new_caps("RGBA", 33, 1, CUDA)
    reader, seen = CudaGst.Stream.new(context), Tensor.from_numpy(stream, 0 * values)
    frame = Frame.new_from_tensor(stream, Tensor.from_numpy(stream, values), caps)
    context.synchronize()
    with held(reader):
        seen.copy_from(reader, frame.get_plane(0))
        sample = sample_of(frame.take_gst_buffer(), caps)
        with Frame.new_from_sample(stream, sample, True) as writable:
            writable.get_plane(0).get_buffer().fill(stream, 9)
        time.sleep(0.05)
    assert_same([seen.numpy(reader)], [values])


def test_a_view_of_opengls_memory_is_copied(context, stream, gl):
    [values], caps = random_planes("RGBA", [(2, 128, 4)]), new_caps("RGBA", 128, 2, CUDA)
    name = gl.gl_new_buffer(GLib.Bytes(values.tobytes()))
    with CudaGst.GraphicsResource.new_from_gl_buffer(context, name, 0) as resource:
        resource.map(stream, 0)
        view = Tensor.new_from_buffer(resource.get_buffer(), CudaGst.DataType.UINT8, [2, 128, 4], None, 0)
        frame = Frame.new_from_tensor(stream, view, caps)
        assert frame.get_plane(0).get_address() != view.get_address() and resource.unmap(stream)
        view.close()
    assert_same(contents(frame.take_gst_buffer(), caps, [values]), [values])


def test_a_capsule_that_frees_a_frame_lets_other_threads_run(context, stream):
    with Pool(shared(context), new_caps("RGBA", 64, 1, CUDA)) as pool:
        frame = Frame.new_from_sample(stream, pool.sample(random_planes("RGBA", [(1, 64, 4)])), False)
    capsule = frame.get_plane(0).__dlpack__(max_version=(1, 0), stream=-1)
    frame.close()
    context.synchronize()
    with held_for_a_moment(busy := CudaGst.Stream.new(context)):
        del capsule
    assert busy.synchronize()
