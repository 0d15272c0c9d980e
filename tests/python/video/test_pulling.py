"""Frames from an appsink: shared buffers, and pipelines that fail."""

import ctypes
import threading
import time

import numpy as np
import pytest
from support import CudaGst, GLib, fails, isolated
from support.dlpack import consume, give_back
from support.gstreamer import (
    CUDA,
    ROW,
    SINK,
    CudaGstVideo,
    Frame,
    Gst,
    Pool,
    assert_same,
    contents,
    download,
    eventually,
    new_caps,
    playing,
    pop,
    push,
    random_planes,
    sample_of,
    shared,
    system_buffer,
)

WORKING = f"videotestsrc ! video/x-raw,format=RGBA ! {SINK} async=false drop=true"
FAILING = "videotestsrc ! video/x-raw,format=RGBA ! identity name=culprit error-after=3 ! appsink name=sink sync=false"


def test_a_pull_that_begins_before_the_preroll_is_writable(stream):
    sample = sample_of(system_buffer(new_caps("GRAY8"), random_planes("GRAY8")), new_caps("GRAY8"))
    with playing(f"appsrc name=source format=time ! videoconvert ! video/x-raw,format=RGBA ! {SINK}") as pipeline:
        threading.Timer(0.2, push, (pipeline, sample)).start()
        assert Frame.pull(stream, pipeline.get_by_name("sink"), True, 20 * Gst.SECOND).is_writable()


def test_pulling_copies_a_shared_buffer_for_a_writer(stream, new_sample):
    sample = new_sample(planes := random_planes("RGBA", ROW))
    with playing(f"appsrc name=source format=time ! {SINK}") as pipeline:
        source, sink = pipeline.get_by_name("source"), pipeline.get_by_name("sink")
        assert Frame.pull(stream, sink, False, 0) is None and not sink.props.eos
        push(pipeline, sample)
        frame = Frame.pull(stream, sink, True, 10 * Gst.SECOND)
        assert_same(download(frame, stream), planes)
        frame.get_plane(0).get_buffer().fill(stream, 7)
        frame.set_times(123, 4)
        for element, words in ((sink, "not an appsrc"), (pipeline, "GstPipeline")):
            with fails("INVALID_VALUE", words):
                frame.push(element)
        with fails("INVALID_VALUE", "not an appsink"):
            Frame.pull(stream, source, False, 0)
        assert frame.push(source) and frame.is_closed()

        frame = Frame.pull(stream, sink, False, Gst.CLOCK_TIME_NONE)
        assert (frame.get_pts(), frame.get_duration(), frame.get_plane(0).numpy(stream).min()) == (123, 4, 7)
        assert_same(contents(sample.get_buffer(), sample.get_caps(), planes), planes)
        source.emit("end-of-stream")
        assert Frame.pull(stream, sink, False, Gst.CLOCK_TIME_NONE) is None and sink.props.eos
        with fails("ILLEGAL_STATE", "Eos"):
            frame.push(source)


def test_a_writers_copy_has_all_of_a_plane_that_the_pool_misplaced(context, stream):
    planes, caps = random_planes("I420", [(17, 1280), (9, 640), (9, 640)]), new_caps("I420", 1280, 17, CUDA)
    with Pool(shared(context), caps) as pool, playing(f"appsrc name=source format=time ! {SINK}") as pipeline:
        with Frame.new_from_sample(stream, sample := sample_of(pool.take(), caps), True) as frame:
            assert all(frame.get_plane(index).write(stream, plane) for index, plane in enumerate(planes))
        push(pipeline, sample)
        copy = Frame.pull(stream, pipeline.get_by_name("sink"), True, 10 * Gst.SECOND).take_gst_buffer()
        assert_same(contents(copy, caps, planes), planes)


@pytest.mark.parametrize("other_holder", [None, "the buffer", "the memory"])
def test_a_consumer_gets_a_copy_of_a_plane_that_others_can_see(stream, row_pool, other_holder):
    sample = row_pool.sample(planes := random_planes("RGBA", ROW))
    kept = other_holder and (sample.get_buffer() if other_holder == "the buffer" else sample.get_buffer().get_memory(0))
    view = Frame.new_from_sample(stream, sample, False).get_plane(0)[:, 1:]
    given, shown = consume(view, stream=stream.get_handle()), consume(view, copy=False)
    addresses = [given.data, view.__cuda_array_interface__["data"][0]]
    assert [address != view.get_address() for address in addresses] == [bool(kept)] * 2
    assert shown.data == view.get_address() and view.is_copy_on_export() == bool(kept)
    assert np.array_equal(
        CudaGst.Tensor.new_from_dlpack(stream, ctypes.addressof(given)).numpy(stream), planes[0][:, 1:]
    )
    give_back(shown)


@pytest.mark.parametrize("watched_from", ["the start", "after the error"])
@pytest.mark.parametrize("description", [FAILING, "filesrc name=culprit location=/absent ! appsink name=sink"])
def test_a_pipelines_error_is_an_error_and_stays_on_its_bus(context, stream, description, watched_from):
    pipeline = Gst.parse_launch(description)
    sink, frames = pipeline.get_by_name("sink"), []
    assert watched_from != "the start" or CudaGstVideo.share_context(pipeline, context)
    pipeline.set_state(Gst.State.PLAYING)
    time.sleep(0.2)
    for _ in range(2):
        with fails("ILLEGAL_STATE", "the pipeline has failed at culprit"):
            frames.extend(iter(lambda: Frame.pull(stream, sink, False, Gst.CLOCK_TIME_NONE), None))
    assert len(frames) == (2 if description == FAILING else 0)
    assert pop(pipeline, Gst.MessageType.ERROR, 0).src.get_name() == "culprit"
    pipeline.set_state(Gst.State.NULL)


def test_an_error_is_forgotten_at_the_next_start(stream):
    with playing(FAILING.replace("videotestsrc", "videotestsrc num-buffers=4")) as pipeline:

        def count():
            return len(
                list(iter(lambda: Frame.pull(stream, pipeline.get_by_name("sink"), False, 9 * Gst.SECOND), None))
            )

        with fails("ILLEGAL_STATE"):
            count()
        pipeline.set_state(Gst.State.NULL)
        pipeline.get_by_name("culprit").props.error_after = -1
        pipeline.set_state(Gst.State.PLAYING)
        assert count() == 4


def test_another_branchs_error_is_reported_once(stream):
    with playing(f"appsrc name=source format=time ! {SINK} async=false {FAILING.replace('name=sink', '')}") as pipeline:
        sink = pipeline.get_by_name("sink")
        with fails("ILLEGAL_STATE", "culprit"):
            Frame.pull(stream, sink, False, 10 * Gst.SECOND)
        assert Frame.pull(stream, sink, False, 0) is None and eventually(
            lambda: pop(pipeline, Gst.MessageType.ERROR, 0)
        )
        while pop(pipeline, Gst.MessageType.ERROR, 0.2):
            pass


def test_another_branchs_error_does_not_wait_for_this_one_to_run_dry(stream):
    # An appsink that does not preroll would hang the start if it blocked, as it does when it is full or at its end.
    with playing(f"{WORKING} {FAILING.replace('appsink name=sink', 'fakesink async=false')}") as pipeline:
        assert pop(pipeline, Gst.MessageType.ERROR) and pop(pipeline, Gst.MessageType.ERROR)
        with fails("ILLEGAL_STATE", "culprit"):
            Frame.pull(stream, pipeline.get_by_name("sink"), False, 10 * Gst.SECOND)
        assert Frame.pull(stream, pipeline.get_by_name("sink"), False, 10 * Gst.SECOND)


def test_an_error_upstream_is_reported_after_another_branchs(stream):
    with playing(f"appsrc name=source format=time ! {SINK} async=false {FAILING.replace('name=sink', '')}") as pipeline:
        sink, source = pipeline.get_by_name("sink"), pipeline.get_by_name("source")
        with fails("ILLEGAL_STATE", "culprit"):
            Frame.pull(stream, sink, False, 10 * Gst.SECOND)
        source.post_message(Gst.Message.new_error(source, GLib.Error("unplugged"), ""))
        with fails("ILLEGAL_STATE", "at source: unplugged"):
            Frame.pull(stream, sink, False, 10 * Gst.SECOND)
        while pop(pipeline, Gst.MessageType.ERROR, 0.2):
            pass


def test_a_pull_passes_over_a_gap(stream, new_sample):
    with playing(f"appsrc name=source format=time ! {SINK}") as pipeline:
        (gap := Gst.Buffer.new()).set_flags(Gst.BufferFlags.GAP)
        sample = new_sample(planes := random_planes("RGBA", ROW))
        push(pipeline, sample_of(gap, sample.get_caps())), push(pipeline, sample)
        assert_same(download(Frame.pull(stream, pipeline.get_by_name("sink"), False, 10 * Gst.SECOND), stream), planes)


@pytest.mark.parametrize("ending", [Frame.close, Frame.take_gst_buffer, id])
def test_a_view_that_outlives_a_writable_frame_only_reads(stream, new_sample, ending):
    frame = Frame.new_from_sample(stream, new_sample(planes := random_planes("RGBA", ROW)), True)
    view = frame.get_plane(0)[:, :2]
    ending(frame)
    del frame
    with fails("INVALID_VALUE", "read-only"):
        view.write(stream, bytes(8))
    assert view.is_read_only() and np.array_equal(view.numpy(stream), planes[0][:, :2])


def test_a_push_into_a_pipeline_that_has_failed_is_an_error(stream):
    with playing("appsrc name=source format=time ! identity name=culprit error-after=1 ! fakesink") as pipeline:
        first, second = (Frame.new(stream, new_caps("RGBA", feature=CUDA)) for _ in range(2))
        assert first.push(pipeline.get_by_name("source"))
        assert pop(pipeline, Gst.MessageType.ERROR) and pop(pipeline, Gst.MessageType.ERROR)
        with fails("ILLEGAL_STATE", "culprit"):
            second.push(pipeline.get_by_name("source"))
        assert not second.is_closed()


def test_ctrl_c_ends_a_pull_and_a_push():
    isolated("""
        import signal
        from support.gstreamer import *
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        with playing(f"appsrc ! {SINK}") as pipeline, pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            Frame.pull(stream, pipeline.get_by_name("sink"), False, Gst.CLOCK_TIME_NONE)
        with playing(f"appsrc name=source block=true max-buffers=1 ! {SINK}") as it, pytest.raises(KeyboardInterrupt):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            while True:
                Frame.new(stream, new_caps("RGBA", feature=CUDA)).push(it.get_by_name("source"))
    """)
