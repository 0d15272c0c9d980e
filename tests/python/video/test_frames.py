"""GStreamer's buffers as frames: their layouts, what is refused, ordering, and when they go back."""

import contextlib
import ctypes
import gc
import os
import time

import gi
import numpy as np
import pytest
from support import CudaGst, call, capturing, fails, foreign, held, held_for_a_moment, isolated, new_raw_context, read
from support.gstreamer import (
    CUDA,
    IS_MODERN,
    ROW,
    SHAPES,
    SINK,
    CudaGstVideo,
    Frame,
    Gst,
    GstCuda,
    GstVideo,
    Pool,
    assert_same,
    contents,
    context_of,
    download,
    eventually,
    fill,
    new_caps,
    planes_of,
    playing,
    pointer_of,
    pull,
    push,
    random_planes,
    sample_of,
    shared,
    system_buffer,
)

gi.require_version("GstAllocators", "1.0")
from gi.repository import GObject, GstAllocators


def system_sample(format, planes):
    return sample_of(system_buffer(new_caps(format), planes), new_caps(format))


@pytest.fixture
def pool(row_pool):
    return row_pool


def add_meta(buffer, format, width, height, offsets, pitches):
    format, padding = GstVideo.VideoFormat.from_string(format), [0] * (4 - len(offsets))
    GstVideo.buffer_add_video_meta_full(
        buffer, GstVideo.VideoFrameFlags.NONE, format, width, height, len(offsets), offsets + padding, pitches + padding
    )
    return buffer


@pytest.mark.parametrize("format", SHAPES)
def test_a_frame_in_system_memory_is_uploaded(stream, format):
    planes, caps = random_planes(format), new_caps(format)
    buffer = system_buffer(caps, planes)
    buffer.pts, buffer.duration = 2**60 + 1, 40
    frame = Frame.new_from_sample(stream, sample_of(buffer, caps), False)
    assert_same(download(frame, stream), planes)
    assert [plane.get_strides()[0] for plane in planes_of(frame)] == GstVideo.VideoInfo.new_from_caps(caps).stride[
        : len(planes)
    ]
    assert (frame.get_pts(), frame.get_duration(), frame.has_pts()) == (2**60 + 1, 40, True)
    assert (frame.props.width, frame.props.height, frame.props.n_planes) == (33, 17, len(planes))
    assert frame.props.format == GstVideo.VideoFormat.from_string(format) and frame.get_caps().is_equal(caps)
    assert not frame.props.writable and all(plane.is_read_only() for plane in planes_of(frame))


# GStreamer's pools do not take GRAY8. As a tensor's memory it is tested on the way back.
@pytest.mark.parametrize("format", [format for format in SHAPES if format != "GRAY8"])
def test_a_frame_in_cuda_memory_is_used_in_place(context, stream, format):
    if format == "I420" and not IS_MODERN:
        pytest.skip("GStreamer 1.22's own map on the host leaves out the last plane of I420 of an odd height")
    planes = random_planes(format)
    with Pool(shared(context), new_caps(format, feature=CUDA)) as pool:
        sample = pool.sample(planes)
        first, second = (Frame.new_from_sample(stream, sample, False) for _ in range(2))
        assert_same(download(first, stream), planes)
        meta, start = GstVideo.buffer_get_video_meta(sample.get_buffer()), second.get_plane(0).get_address()
        for plane, offset, pitch in zip(planes_of(first), meta.offset, meta.stride, strict=False):
            assert plane.get_address() == plane.get_buffer().get_address() == start + offset
            assert plane.get_strides()[0] == pitch and plane.is_read_only()
        assert not first.has_pts() and first.get_pts() == Gst.CLOCK_TIME_NONE


def test_cuda_memory_without_a_meta_has_its_own_pitch(context, stream):
    planes = random_planes("NV12")
    with Pool(shared(context), new_caps("NV12", feature=CUDA)) as pool:
        sample, bare = pool.sample(planes), Gst.Buffer.new()
        bare.append_memory(sample.get_buffer().get_memory(0))
        assert_same(download(Frame.new_from_sample(stream, sample_of(bare, new_caps("NV12")), False), stream), planes)


def test_system_memory_under_cuda_caps_is_no_device_pointer(stream):
    planes, caps = random_planes("I420"), new_caps("I420", feature=CUDA)
    frame = Frame.new_from_sample(stream, sample_of(system_buffer(caps, planes), caps), False)
    assert_same(download(frame, stream), planes)


def test_padded_reversed_and_scattered_planes(stream):
    planes, caps = random_planes("NV12"), new_caps("NV12")
    whole = add_meta(Gst.Buffer.new_allocate(None, 1500, None), "NV12", 33, 17, [1450, 3], [-50, 40])
    data, pieces = fill(whole, caps, planes).extract_dup(0, 1500), Gst.Buffer.new()
    for piece in (data[:100], data[100:700], data[700:]):
        pieces = pieces.append(Gst.Buffer.new_wrapped(piece))
    for buffer in (whole, add_meta(pieces, "NV12", 33, 17, [1450, 3], [-50, 40])):
        frame = Frame.new_from_sample(stream, sample_of(buffer, caps), False)
        assert_same(download(frame, stream), planes)
        assert frame.get_plane(0).get_strides() == [-50, 1]


def test_a_field_has_half_the_rows(stream):
    caps = Gst.Caps.from_string("video/x-raw(format:Interlaced),format=GRAY8,width=4,height=6,interlace-mode=alternate")
    frame = Frame.new_from_sample(stream, sample_of(Gst.Buffer.new_wrapped(bytes(range(12))), caps), False)
    assert frame.get_height() == 3 and frame.get_plane(0).numpy(stream).tolist() == np.arange(12).reshape(3, 4).tolist()


def test_a_crop_is_applied():
    isolated("""
        import ctypes
        from support.gstreamer import *
        planes, stream = random_planes("NV12"), CudaGst.Stream.new(CudaGst.Context.get_default())
        buffer = system_buffer(new_caps("NV12"), planes)
        GstVideo.buffer_add_video_meta(buffer, GstVideo.VideoFrameFlags.NONE, GstVideo.VideoFormat.NV12, 33, 17)
        gst, video = ctypes.CDLL("libgstreamer-1.0.so.0"), ctypes.CDLL("libgstvideo-1.0.so.0")
        gst.gst_buffer_add_meta.restype = video.gst_video_crop_meta_get_info.restype = c_void_p
        kind = c_void_p(video.gst_video_crop_meta_get_info())
        crop = (c_uint * 4).from_address(gst.gst_buffer_add_meta(pointer_of(buffer), kind, None) + 16)
        frame = lambda: Frame.new_from_sample(stream, sample_of(buffer, new_caps("NV12", 20, 10)), False)
        crop[:] = 4, 2, 20, 10
        assert_same(download(frame(), stream), [planes[0][2:12, 4:24], planes[1][1:6, 2:12]])
        crop[0] = 3
        with fails("NOT_SUPPORTED", "between its chroma"):
            frame()
        crop[0] = 14
        with fails("INVALID_VALUE", "from 14, 2", "33x17"):
            frame()
        crop[:] = 0, 0, 10, 10
        with fails("NOT_SUPPORTED", "cropped to 10x10"):
            frame()
    """)


@pytest.mark.parametrize("feature", ["NVMM", "DMABuf", "GLMemory", "VulkanImage"])
@pytest.mark.parametrize("writable", [False, True])
def test_other_memory_is_refused_by_name(stream, feature, writable):
    caps = new_caps("NV12", feature=f"(memory:{feature})")
    with fails("NOT_SUPPORTED", f"memory:{feature}"):
        Frame.new_from_sample(stream, sample_of(Gst.Buffer.new_allocate(None, 4096, None), caps), writable)


@pytest.mark.parametrize("feature", ["", CUDA])
def test_a_dmabuf_is_refused_whatever_the_caps_say(stream, feature, tmp_path):
    os.ftruncate(fd := os.open(tmp_path / "frame", os.O_CREAT | os.O_RDWR), 4096)
    buffer = Gst.Buffer.new()
    buffer.append_memory(GstAllocators.DmaBufAllocator.alloc(GstAllocators.DmaBufAllocator.new(), fd, 4096))
    with fails("NOT_SUPPORTED", "memory:DMABuf"):
        Frame.new_from_sample(stream, sample_of(buffer, new_caps("NV12", feature=feature)), False)


def test_gl_memory_is_refused_whatever_the_caps_say(stream, tmp_path):
    # Real GL memory needs a display, so this allocator only takes its name. That field follows the `GstObject`.
    allocator, buffer, name = GstAllocators.FdAllocator.new(), Gst.Buffer.new(), b"GLMemoryPBO"
    ctypes.c_char_p.from_address(
        pointer_of(allocator).value + GObject.type_query(Gst.Object).instance_size
    ).value = name
    os.ftruncate(fd := os.open(tmp_path / "frame", os.O_CREAT | os.O_RDWR), 4096)
    buffer.append_memory(GstAllocators.FdAllocator.alloc(allocator, fd, 4096, GstAllocators.FdMemoryFlags.NONE))
    with fails("NOT_SUPPORTED", "memory:GLMemory"):
        Frame.new_from_sample(stream, sample_of(buffer, new_caps("NV12")), False)


@pytest.mark.parametrize(
    ("code", "words", "caps"),
    [
        ("NOT_SUPPORTED", "v210", "video/x-raw,format=v210,width=6,height=2"),
        ("NOT_SUPPORTED", "GRAY16_BE", "video/x-raw,format=GRAY16_BE,width=6,height=2"),
        ("NOT_SUPPORTED", "NV12_64Z32", "video/x-raw,format=NV12_64Z32,width=6,height=2"),
        ("NOT_SUPPORTED", "video/x-h264", "video/x-h264,width=6,height=2"),
        ("INVALID_VALUE", "not fixed", "video/x-raw,format=RGB,width=[1,6],height=2"),
        ("INVALID_VALUE", "not fixed", "ANY"),
        ("INVALID_VALUE", "not fixed", "EMPTY"),
        ("INVALID_VALUE", "no usable", "video/x-raw,format=RGB,width=0,height=2"),
        ("INVALID_VALUE", "no usable", "video/x-raw,format=RGB,width=6"),
        ("INVALID_VALUE", "no usable", "video/x-raw,format=none,width=6,height=2"),
        ("INVALID_VALUE", "no usable", "video/x-raw,format=RGBA,width=2000000000,height=2000000000"),
        ("INVALID_VALUE", "plane 1", "video/x-raw,format=NV12,width=64,height=64"),
    ],
)
def test_caps_that_are_refused(stream, code, words, caps):
    with fails(code, words):
        Frame.new_from_sample(
            stream, sample_of(Gst.Buffer.new_allocate(None, 4096, None), Gst.Caps.from_string(caps)), False
        )


@pytest.mark.parametrize(
    ("words", "meta"),
    [
        ("has RGB of", ("RGB", 33, 17, [0], [100])),
        ("of 32x17", ("GRAY8", 32, 17, [0], [40])),
        ("pitch of 32", ("GRAY8", 33, 17, [0], [32])),
        ("pitch of -40", ("GRAY8", 33, 17, [0], [-40])),
        ("buffer of 4096", ("GRAY8", 33, 17, [4000], [40])),
        ("buffer of 4096", ("GRAY8", 33, 17, [2**64 - 1], [40])),
    ],
)
def test_a_meta_that_does_not_fit(stream, words, meta):
    with fails("INVALID_VALUE", words):
        buffer = add_meta(Gst.Buffer.new_allocate(None, 4096, None), *meta)
        Frame.new_from_sample(stream, sample_of(buffer, new_caps("GRAY8")), False)


def test_other_misuse(context, stream):
    sample = system_sample("NV12", random_planes("NV12"))
    with fails("INVALID_VALUE", "Frame.new_from_sample: ", "no caps"):
        Frame.new_from_sample(stream, sample_of(sample.get_buffer(), None), False)
    with fails("INVALID_VALUE", "no buffer"):
        Frame.new_from_sample(stream, sample_of(None, sample.get_caps()), False)
    with fails("INVALID_VALUE", "NV12 has 2 planes"):
        Frame.new_from_sample(stream, sample, False).get_plane(2)
    with CudaGst.Stream.new(context) as other:
        other.begin_capture()
        with fails("STREAM_CAPTURE_UNSUPPORTED"):
            Frame.new_from_sample(other, sample, False)
        other.end_capture()
    with fails("CLOSED", "Stream"):
        Frame.new_from_sample(other, sample, False)
    with fails("INVALID_HANDLE", "empty"):
        Frame().get_plane(0)
    assert Frame().is_closed() and Frame().props.width == 0


def test_closing_closes_the_planes_and_nothing_that_was_made_from_them(context, stream, new_sample):
    [values] = planes = random_planes("RGBA", ROW)
    notified = []
    with Frame.new_from_sample(stream, new_sample(planes), False) as frame:
        frame.connect("notify::closed", lambda *_: notified.append(True))
        frame.get_plane(0).close()
        plane = frame.get_plane(0)
        bytes, part = plane.get_buffer(), plane[0, 1:]
        assert frame.get_plane(0) is plane and frame.get_context() is context and not frame.is_closed()
    frame.close()
    assert notified == [True] and frame.is_closed() and plane.is_closed() and bytes.is_closed()
    assert (frame.get_width(), frame.get_caps(), frame.get_context()) == (0, None, None)
    for action in (lambda: frame.get_plane(0), frame.take_gst_buffer, lambda: frame.set_times(0, 0)):
        with fails("CLOSED", "Frame"):
            action()
    assert np.array_equal(part.numpy(stream), values[0, 1:])


def test_a_plane_outlives_a_frame_that_is_only_dropped(stream, pool):
    planes = random_planes("RGBA", ROW)
    plane = Frame.new_from_sample(stream, pool.sample(planes), False).get_plane(0)
    gc.collect()
    assert_same([plane.numpy(stream)], planes)
    assert not pool.take()
    del plane
    assert pool.take()


def test_mapping_does_not_wait_and_the_stream_follows_the_producer(context, stream, pool):
    sample, result = pool.sample(random_planes("RGBA", ROW)), CudaGst.Buffer.new(stream, 256)
    address = Frame.new_from_sample(stream, sample, False).get_plane(0).get_address()
    with CudaGst.Stream.new_wrapped(context, pool.handle) as decoder, held(foreign(context, pool.handle)):
        CudaGst.Buffer.new_wrapped(context, address, 256).fill(decoder, 9)
        with Frame.new_from_sample(stream, sample, False) as frame:
            result.copy_from(stream, frame.get_plane(0).get_buffer())
        assert not stream.is_done()
    assert read(result, stream) == bytes([9]) * 256


@pytest.mark.parametrize("reader", ["the frame's stream", "another stream", "a consumer's", "an unknown consumer's"])
def test_the_buffer_returns_after_its_reader_with_no_further_call(context, stream, pool, reader):
    [values] = planes = random_planes("RGBA", ROW)
    result, other = CudaGst.Buffer.new(stream, 256), CudaGst.Stream.new(context)
    frame = Frame.new_from_sample(stream, pool.sample(planes), False)
    plane = frame.get_plane(0)
    stream.synchronize()
    reading = stream if reader == "the frame's stream" else other
    # This view knows nothing of the frame, as another library's does not.
    seen = (
        plane.get_buffer()
        if "consumer" not in reader
        else CudaGst.Buffer.new_wrapped(context, plane.get_address(), 256)
    )
    with held(reading):
        if "consumer" in reader:
            capsule = plane.__dlpack__(stream=other.get_handle() if reader == "a consumer's" else 2, max_version=(1, 0))
        result.copy_from(reading, seen)
        frame.close()
        capsule = None
        time.sleep(0.05)
        assert not pool.take() and not capsule
    assert fill(eventually(pool.take), pool.caps, [~values])
    assert read(result, reading) == values.tobytes()


@pytest.mark.parametrize("goes_on", [False, True], ids=["and ends there", "and on to an unknown consumer"])
def test_the_buffer_returns_after_a_round_trip_through_another_library(stream, pool, goes_on):
    result, frame = (
        CudaGst.Buffer.new(stream, 256),
        Frame.new_from_sample(stream, pool.sample(random_planes("RGBA", ROW)), False),
    )
    with held_for_a_moment(stream), frame:
        capsule = frame.get_plane(0).__dlpack__(stream=stream.get_handle(), max_version=(1, 0))
        with CudaGst.Tensor.from_dlpack(stream, capsule) as back:
            result.copy_from(stream, back.get_buffer())
            assert not goes_on or back.__dlpack__(stream=2, max_version=(1, 0))
    assert eventually(pool.take)


@pytest.mark.parametrize("ending", ["close", "take_gst_buffer"])
@pytest.mark.parametrize("whose", ["ours", "another library's"])
def test_edits_are_delivered_beside_a_capture(context, stream, new_sample, ending, whose):
    of_a_dropped_frame = Frame.new_from_sample(stream, new_sample(random_planes("RGBA", ROW)), True).get_plane(0)
    assert of_a_dropped_frame.is_closed()
    frame = Frame.new_from_sample(stream, sample := new_sample(random_planes("RGBA", ROW)), True)
    with held_for_a_moment(stream):
        frame.get_plane(0).get_buffer().fill(stream, 5)
        with capturing(stream) if whose != "ours" else contextlib.nullcontext(stream.begin_capture()):
            getattr(frame, ending)()
        assert whose != "ours" or stream.end_capture()
        assert sample.get_buffer().extract_dup(0, 256) == bytes([5]) * 256


@pytest.mark.parametrize("ending", ["close", "drop", "take_gst_buffer"])
def test_edits_reach_the_buffer(context, stream, new_sample, ending):
    sample, [edited] = new_sample(random_planes("RGBA", ROW)), random_planes("RGBA", ROW)
    frame = Frame.new_from_sample(stream, sample, True)
    assert frame.is_writable()
    stream.synchronize()
    with CudaGst.Stream.new(context) as other:
        frame.get_plane(0).write(other, edited)
    buffer = None if ending == "drop" else getattr(frame, ending)()
    del frame
    assert_same(contents(buffer or sample.get_buffer(), sample.get_caps(), [edited]), [edited])


def test_the_buffers_stream_waits_for_the_edits_and_closing_does_not(context, stream, pool):
    sample, reader = pool.sample(random_planes("RGBA", ROW)), CudaGst.Stream.new(context)
    frame = Frame.new_from_sample(stream, sample, True)
    with held(stream):
        frame.get_plane(0).get_buffer().fill(stream, 5)
        frame.close()
        again = Frame.new_from_sample(reader, sample, False)
        assert not reader.is_done()
    assert again.get_plane(0).read(reader).get_data() == bytes([5]) * 256


@pytest.mark.parametrize("holder", ["a reference", "a shallow copy", "a reader"])
def test_a_shared_buffer_is_not_writable(stream, new_sample, holder):
    sample = new_sample(planes := random_planes("RGBA", ROW))
    other = {
        "a reference": sample.get_buffer,
        "a shallow copy": lambda: sample.get_buffer().copy_region(Gst.BufferCopyFlags.MEMORY, 0, 2**64 - 1),
        "a reader": lambda: Frame.new_from_sample(stream, sample, False),
    }[holder]()
    with fails("NOT_PERMITTED", "shared"):
        Frame.new_from_sample(stream, sample, True)
    del other
    assert_same(download(Frame.new_from_sample(stream, sample, True), stream), planes)


def test_a_frame_that_is_not_writable_refuses_writes(stream, new_sample):
    with fails("INVALID_VALUE", "read-only"):
        Frame.new_from_sample(stream, new_sample(random_planes("RGBA", ROW)), False).get_plane(0).get_buffer().fill(
            stream, 0
        )


def test_each_sample_of_an_appsink_is_writable_and_its_edits_go_downstream(stream):
    source = "videotestsrc num-buffers=50 ! video/x-raw,format=GRAY8,width=8,height=2"
    with playing(f"{source} ! {SINK}") as reader, playing(f"appsrc name=source format=time ! {SINK}") as writer:
        # The sink would keep the first buffer of a pull that began earlier.
        assert reader.get_state(20 * Gst.SECOND).state == Gst.State.PLAYING
        for number in range(50):
            with Frame.new_from_sample(stream, sample := pull(reader), True) as frame:
                frame.get_plane(0).get_buffer().fill(stream, number)
            push(writer, sample)
            assert pull(writer).get_buffer().extract_dup(0, 16) == bytes([number]) * 16


def test_a_pipelines_own_context_is_refused_or_wrapped(context, stream):
    shared(context)
    theirs, planes = GstCuda.CudaContext.new(0), random_planes("NV12")
    with Pool(theirs, new_caps("NV12", feature=CUDA)) as pool:
        sample = pool.sample(planes)
        with fails("INVALID_CONTEXT", "share_context"):
            Frame.new_from_sample(stream, sample, False)
        with CudaGst.Context.new_wrapped(theirs.get_handle()) as wrapped, CudaGst.Stream.new(wrapped) as own:
            with Frame.new_from_sample(own, sample, False) as frame:
                assert_same(download(frame, own), planes)
            assert wrapped.synchronize() and wrapped.trim()


def test_sharing_a_context(context, other_context):
    pipeline = Gst.parse_launch("fakesrc ! fakesink")
    assert CudaGstVideo.share_context(pipeline, context)
    fields = pipeline.get_context("gst.cuda.context").get_structure()
    assert fields.get_field_type("gst.cuda.context").name == "GstCudaContext"
    pipeline.add(later := Gst.Bin())
    assert context_of(later) is shared(context) and context_of(later).get_handle() == context.get_handle()
    pipeline.set_state(Gst.State.READY)
    assert CudaGstVideo.share_context(pipeline, context)
    with fails("ILLEGAL_STATE", "NULL"):
        CudaGstVideo.share_context(pipeline, other_context)
    pipeline.set_state(Gst.State.NULL)
    assert context_of(pipeline) is shared(context)


def test_a_pipeline_keeps_a_wrapped_context():
    released, pipeline, handle = [], Gst.Pipeline(), new_raw_context()
    with CudaGst.Context.new_wrapped(handle, released.append, True) as wrapped:
        CudaGstVideo.share_context(pipeline, wrapped)
    with fails("CLOSED", "Context"):
        CudaGstVideo.share_context(pipeline, wrapped)
    assert not released
    del pipeline
    assert released
    call("cuCtxDestroy_v2", ctypes.c_void_p(handle))


def test_the_core_does_not_load_gstreamer_and_the_video_library_waits_for_its_start():
    isolated("""
        assert "libgst" not in Path("/proc/self/maps").read_text()
        from cudagst import CudaGstVideo
        with fails("NOT_INITIALIZED", "Gst.init"):
            CudaGstVideo.register_elements(None)
        assert CudaGstVideo.Frame().props.n_planes == 0
    """)


def test_exit_with_frames_open_and_buffers_due_is_silent():
    isolated("""
        from support.gstreamer import *
        context = CudaGst.Context.get_default()
        stream, pool = CudaGst.Stream.new(context), Pool(shared(context), new_caps("NV12", feature=CUDA))
        frames = [Frame.new_from_sample(stream, pool.sample(random_planes("NV12")), True) for _ in range(3)]
        capsule = frames[0].get_plane(0).__dlpack__(stream=1, max_version=(1, 0))
        frames[0].close()
        buffer = Frame.new_from_planes(stream, planes_of(frames[1]), pool.caps).take_gst_buffer()
    """)
