"""Suppression, drawing and metadata."""

import gi
import numpy as np
import pytest
from support import CudaGst, fails, needs_gpu, rest_needs_gpu
from support.analytics import Orientation, converted, difference, frame_of
from support.gstreamer import IS_MODERN, CudaGstVideo

Tensor = CudaGst.Tensor
GREY = np.full((120, 200, 3), 60, "u1")


def upload(stream, *arrays):
    return [Tensor.from_numpy(stream, np.array(each)) for each in arrays]


def test_suppression_by_hand(stream):
    boxes = [[0, 0, 10, 10], [1, 0, 11, 10], [1, 0, 11, 10], [20, 20, 30, 30], [40, 40, 50, 50]]
    given = upload(stream, boxes, [0.5, 0.9, 0.6, np.nan, 0.1], [3, 3, 4, 3, 3])
    kept = CudaGstVideo.non_max_suppression(stream, *given, 0.2, 0.5, 3)
    assert [each.get_shape() for each in kept] == [[1, 3, 4], [1, 3], [1, 3], [1, 3]]
    with fails("INVALID_VALUE", "the scores have the shape [4], and need [1, 5]"):
        CudaGstVideo.non_max_suppression(stream, given[0], given[1][1:], None, 0, 0.5, 3)
    rest_needs_gpu()
    found, scores, classes, indices = (each.numpy(stream)[0] for each in kept)
    assert (indices.tolist(), classes.tolist(), found.tolist()) == ([1, 2, -1], [3, 4, -1], [*boxes[1:3], [0] * 4])
    assert np.allclose(scores, [0.9, 0.6, 0])


@needs_gpu
@pytest.mark.parametrize(
    ("count", "kinds", "most"), [(0, 1, 2), (1, 1, 2), (700, 1, 700), (3000, 5, 3000), (3000, 5, 40)]
)
def test_suppression_is_torchvisions(stream, count, kinds, most):
    torch, ops = pytest.importorskip("torch"), pytest.importorskip("torchvision.ops")
    random = torch.Generator().manual_seed(count)
    corners = torch.randint(200, (3, count, 2), generator=random).float()
    boxes = torch.cat([corners, corners + 5 + torch.randint(60, (3, count, 2), generator=random)], 2)
    scores = torch.stack([torch.randperm(count, generator=random) for _ in range(3)]) / max(count, 1)
    classes = torch.randint(kinds, (3, count), generator=random)
    *_, indices = CudaGstVideo.non_max_suppression(stream, boxes.cuda(), scores.cuda(), classes.cuda(), 0, 0.45, most)
    for found, *given in zip(indices.numpy(stream), boxes, scores, classes, strict=True):
        expected = ops.batched_nms(*given, 0.45)[:most].tolist()
        assert found.tolist() == expected + [-1] * (most - len(expected))


def test_drawing_needs_writable_frames_and_classes(stream):
    boxes, masks = upload(stream, [[1, 1, 9, 9]], [[0.5]])
    with fails("NOT_PERMITTED", "frame 0 is read-only"):
        CudaGstVideo.draw_boxes(stream, [frame_of(stream, "RGB", [GREY])], boxes, None, None)
    with fails("INVALID_VALUE", "must be classes"):
        CudaGstVideo.draw_masks(stream, [frame_of(stream, "RGB", [GREY], writable=True)], masks, 0.5, None)


def drawn(stream, format, turn=Orientation.IDENTITY):
    (frame := converted(stream, GREY, format, writable=True)).set_orientation(turn)
    boxes = [[20, 40, 100, 100], [0, 0, 0, 0], [8, 8, 16, 16], *[[-50, -50, -9, -9]] * 300, [60, 60, 110, 110]]
    CudaGstVideo.draw_boxes(stream, [frame], *upload(stream, boxes, [1, 1, -1, *[0] * 300, 7]), ["a", "Té"])
    return frame.to_rgb(stream).numpy(stream)


def test_boxes_and_labels(stream):
    image = drawn(stream, "RGB")
    rest_needs_gpu()
    first, second, expected = image[40, 60], image[109, 109], GREY.copy()
    for (left, top, right, bottom), colour in [((60, 60, 110, 110), second), ((20, 40, 100, 100), first)]:
        inside = expected[top + 2 : bottom - 2, left + 2 : right - 2].copy()
        expected[top:bottom, left:right] = colour
        expected[top + 2 : bottom - 2, left + 2 : right - 2] = inside
    label = image[30:40, 20:36]
    is_ink, expected[30:40, 20:36] = (label == 0).all(2), label
    assert np.array_equal(image, expected) and (first != second).any() and (label[~is_ink] == first).all()
    # The T has a bar above a stem.
    assert is_ink[1, :8].sum() > is_ink[4, :8].sum() > 0 and is_ink[:, 8:].any()
    assert np.array_equal(drawn(stream, "RGB", Orientation(1))[:120], image[:, :120])


@needs_gpu
@pytest.mark.parametrize("format", ["BGRx", "GBR", "RGB10A2_LE", "Y444", "NV12", "P010_10LE", "I420_10LE", "YUY2"])
def test_each_format_shows_the_same(stream, format):
    found, expected = drawn(stream, format), drawn(stream, "RGB")
    if format in ("BGRx", "GBR", "RGB10A2_LE", "Y444"):
        assert difference(found, expected) <= 3
    # With less chroma, the brightness is still right, and so is the colour of a larger patch.
    luma = [0.2126, 0.7152, 0.0722]
    assert np.quantile(np.abs(found @ luma - expected @ luma), 0.99) <= 4
    frame = converted(stream, GREY, format, writable=True)
    CudaGstVideo.draw_masks(stream, [frame], *upload(stream, [[1]]), 1, None)
    assert difference(frame.to_rgb(stream).numpy(stream), np.broadcast_to(expected[40, 60], GREY.shape)) <= 2


def test_masks_follow_the_letterbox(stream):
    frame, masks = frame_of(stream, "RGB", [GREY], writable=True), np.zeros((10, 10), bool)
    masks[:4, 5:] = True
    CudaGstVideo.draw_masks(stream, [frame], *upload(stream, masks), 0.5, CudaGstVideo.Preprocessor.new(50, 50))
    image, expected = frame.to_rgb(stream).numpy(stream), GREY.copy()
    rest_needs_gpu()
    expected[:40, 100:] = (60 + drawn(stream, "RGB")[40, 60].astype(int)) / 2
    assert difference(image, expected) <= 1


def test_detections_become_metadata(stream):
    (frame := frame_of(stream, "RGB", [GREY])).set_orientation(Orientation(1))
    given = upload(
        stream, np.float32([[10, 20, 40, 60], [0] * 4, [0, 0, 999, 999]]), np.float32([0.5, 0, 0.25]), [1, -1, 5]
    )
    if not IS_MODERN:
        with fails("NO_LIBRARY", "1.24"):
            frame.attach_detections(stream, *given, None)
        pytest.skip("GStreamer 1.22 has no analytics library")
    gi.require_version("GstAnalytics", "1.0")
    from gi.repository import GLib, GstAnalytics

    frame.attach_detections(stream, *given, ["cat", "dog"])
    buffer = frame.take_gst_buffer()
    meta = GstAnalytics.buffer_get_analytics_relation_meta(buffer)
    found = [meta.get_od_mtd(index)[1] for index in range(GstAnalytics.relation_get_length(meta))]
    described = [(GLib.quark_to_string(each.get_obj_type()), *each.get_location()[1:]) for each in found]
    assert described == [("dog", 20, 80, 40, 30, 0.5), ("5", 0, 0, 200, 120, 0.25)]
