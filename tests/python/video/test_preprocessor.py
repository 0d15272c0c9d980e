"""The preprocessor's geometry, and on a GPU its pixels beside FFmpeg's and torchvision's."""

import itertools

import numpy as np
import pytest
from support import ROOT, CudaGst, fails, last_launch, needs_gpu, needs_stand_in, rest_needs_gpu
from support.analytics import TURNS, Orientation, converted, difference, frame_of, smooth
from support.gstreamer import CudaGstVideo, GstVideo, need_elements, unpacked

Preprocessor, Fit, Interpolation = CudaGstVideo.Preprocessor, CudaGstVideo.Fit, CudaGstVideo.Interpolation
Tensor, DataType = CudaGst.Tensor, CudaGst.DataType
Matrix, Range, Site = GstVideo.VideoColorMatrix, GstVideo.VideoColorRange, GstVideo.VideoChromaSite
NOISE = np.random.default_rng(0).integers(0, 256, (90, 150, 3), "u1")


def as_bytes(width, height, **settings):
    return Preprocessor(width=width, height=height, dtype=DataType.UINT8, layout=CudaGstVideo.Layout.NHWC, **settings)


def planes_of_nv12(width, height):
    return [np.zeros((height, width), "u1"), np.zeros((height // 2, width // 2, 2), "u1")]


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    if not (path := ROOT / "clips/pictures.tar.gz").exists():
        pytest.skip("FFmpeg was not there to make the pictures")
    return unpacked(path, tmp_path_factory.mktemp("pictures"))


@pytest.mark.parametrize(
    ("height", "fields", "expected"),
    [
        (576, "", (Matrix.BT601, 2, Site.H_COSITED, 1)),
        (578, "", (Matrix.BT709, 2, Site.H_COSITED, 1)),
        (2160, ",colorimetry=(string)0:0:0:1", (Matrix.BT709, 2, Site.H_COSITED, 1)),
        (720, ",colorimetry=(string)1:0:0:0", (Matrix.BT709, 1, Site.NONE, 1)),
        (720, ",colorimetry=(string)1:4:0:0", (Matrix.BT601, 1, Site.NONE, 1)),
        (480, ",colorimetry=bt2020,chroma-site=cosited,pixel-aspect-ratio=3/2", (Matrix.BT2020, 2, Site.COSITED, 1.5)),
    ],
)
def test_a_frame_says_how_it_is_read(stream, height, fields, expected):
    frame = frame_of(stream, "NV12", planes_of_nv12(4, height), fields)
    assert (
        frame.get_color_matrix(),
        frame.get_color_range(),
        frame.get_chroma_site(),
        frame.get_pixel_aspect_ratio(),
    ) == expected
    assert (frame.get_crop(), frame.get_orientation(), frame.get_source()) == (
        [0, 0, 4, height],
        Orientation.IDENTITY,
        -1,
    )


@pytest.mark.parametrize(
    ("fit", "fields", "turn", "edges"),
    [
        (Fit.LETTERBOX, "", 0, [0, 14, 64, 50]),
        (Fit.LETTERBOX, "", 1, [14, 0, 50, 64]),
        (Fit.LETTERBOX, ",pixel-aspect-ratio=9/32", 0, [16, 0, 48, 64]),
        (Fit.LETTERBOX, ",pixel-aspect-ratio=9/32", 3, [0, 16, 64, 48]),
        (Fit.CROP, "", 2, [-25, 0, 89, 64]),
        (Fit.STRETCH, "", 1, [0, 0, 64, 64]),
    ],
)
def test_where_a_frame_and_its_boxes_go(stream, fit, fields, turn, edges):
    (frame := frame_of(stream, "NV12", planes_of_nv12(192, 108), fields)).set_orientation(Orientation(turn))
    prepare = Preprocessor(width=64, height=64, fit=fit)
    assert prepare.get_frame_bounds(frame) == edges
    middle = [(edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2]
    boxes = prepare.map_boxes(stream, [frame], Tensor.from_numpy(stream, np.array([edges, [-99, -99, *middle]])))
    rest_needs_gpu()
    width, height = (108, 192) if turn % 2 else (192, 108)
    assert np.allclose(boxes.numpy(stream), [[0, 0, width, height], [0, 0, width / 2, height / 2]])


@needs_stand_in
def test_a_mixed_batch_is_one_launch(stream):
    frames = [converted(stream, NOISE, name) for name in ("NV12", "P010_10LE", "Y444", "BGRx", "GRAY8")] * 6
    before = last_launch().count
    batch = Preprocessor.new(64, 48).run(stream, frames)
    stream.synchronize()
    assert (batch.get_shape(), batch.get_dtype(), last_launch().count - before) == (
        [30, 3, 48, 64],
        DataType.FLOAT32,
        1,
    )


def test_what_makes_no_sense_is_refused(stream):
    frame, prepare, boxes = (
        frame_of(stream, "RGB", [NOISE]),
        as_bytes(8, 8),
        Tensor.new(stream, DataType.FLOAT32, [3, 2, 4]),
    )
    assert prepare.run(stream, []).get_shape() == [0, 8, 8, 3]
    for words, action, *arguments in [
        ("each side must be 1 to", Preprocessor.new, 0, 8),
        ("the size is 0x64", Preprocessor(width=0, height=64).run, stream, [frame]),
        ("the size is 224x40000", Preprocessor(height=40000).get_frame_bounds, frame),
        ("pad is 256", Preprocessor(pad=256).run, stream, [frame]),
        ("64.5 is not a whole number", lambda: Preprocessor(width=64.5)),
        ("64.5 is not a whole number", Preprocessor.new, 64.5, 64),
        ("three numbers each", prepare.set_normalization, [0], [1]),
        ("by 255", prepare.set_normalization, [124, 116, 104], [58, 57, 57]),
        ("deviation", prepare.set_normalization, [0, 0, 0], [1, 0, 1]),
        ("must be float32, float16 or uint8", Preprocessor(dtype=DataType.INT8).run, stream, [frame]),
        ("the result is uint8 of shape [1, 8, 8, 3]", prepare.run_into, stream, [frame], boxes),
        ("[3, 2, 4], and need [1, any, 4]", prepare.run_regions, stream, [frame], boxes),
        ("no turn", frame.set_orientation, Orientation.AUTO),
    ]:
        with fails("INVALID_VALUE", words):
            action(*arguments)
    prepare.set_normalization([0.5] * 3, [1] * 3)
    with fails("INVALID_VALUE", "uint8 cannot hold"):
        prepare.run(stream, [frame])
    frame.close()
    with fails("CLOSED", "frame 0"):
        prepare.run(stream, [frame])


@needs_gpu
@pytest.mark.parametrize(("matrix", "range"), list(itertools.product(["bt601", "bt709", "bt2020"], ["tv", "pc"])))
def test_colours_are_ffmpegs(stream, pictures, matrix, range):
    fields = (
        f",colorimetry=(string){1 + (range == 'tv')}:{dict(bt601=4, bt709=3, bt2020=6)[matrix]}:0:0,chroma-site=mpeg2"
    )
    for kind, format, dtype, shapes in [
        ("160x120-nv12", "NV12", "u1", [(120, 160), (60, 80, 2)]),
        ("160x120-p010le", "P010_10LE", "u2", [(120, 160), (60, 80, 2)]),
        ("161x121-yuv420p", "I420", "u1", [(121, 161), (61, 81), (61, 81)]),
        ("161x121-yuv444p", "Y444", "u1", [(121, 161)] * 3),
        ("160x120-yuv420p10le", "I420_10LE", "u2", [(120, 160), (60, 80), (60, 80)]),
    ]:
        samples = np.fromfile(pictures / f"{kind}-{matrix}-{range}.yuv", dtype)
        planes = list(map(np.reshape, np.split(samples, np.cumsum(list(map(np.prod, shapes)))), shapes))
        expected = np.fromfile(pictures / f"{kind}-{matrix}-{range}.rgb", "u1").reshape(*shapes[0], 3)
        # FFmpeg stretches the chroma of an odd size by half a sample, which shows away from the top left.
        part = np.s_[:40, :50] if format == "I420" else np.s_[:]
        assert (
            difference(frame_of(stream, format, planes, fields).to_rgb(stream).numpy(stream)[part], expected[part], 3)
            <= 2
        ), kind


@needs_gpu
@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_phones_video_is_as_upright_as_ffmpegs(context, stream, pictures, angle):
    need_elements("nvh264dec", "qtdemux")
    with CudaGstVideo.Batcher.new(context, 1, 0) as batcher:
        batcher.add_uri(str(pictures / f"turned-{angle}.mp4"))
        found = batcher.pull(stream)[0].to_rgb(stream).numpy(stream)
    assert found.shape[:2] == ((320, 240) if angle % 180 else (240, 320))
    assert difference(found, np.fromfile(pictures / f"turned-{angle}.rgb", "u1").reshape(found.shape), 3) <= 2


@needs_gpu
def test_every_format_and_turn_in_one_batch(stream):
    names = "RGB BGR xRGB BGRA GBR RGBP GBR_10LE ARGB64 RGB10A2_LE BGR10A2_LE"
    names += " NV12 P010_10LE NV21 NV16 YV12 Y42B YUY2 UYVY AYUV Y444_16LE"
    image, cases = smooth(96, 64), list(zip(names.split() * 2, itertools.cycle(TURNS)))
    frames = [converted(stream, image, name) for name, _ in cases]
    for frame, (_, turn) in zip(frames, cases, strict=True):
        frame.set_orientation(turn)
    for found, (name, turn) in zip(as_bytes(96, 96).run(stream, frames).numpy(stream), cases, strict=True):
        upright = TURNS[turn](image)
        bars = [((96 - length) // 2,) * 2 for length in upright.shape[:2]]
        inside = np.pad(np.ones(np.subtract(upright.shape[:2], 6), bool), np.add(bars, 3))
        assert np.abs(found[inside] - upright[3:-3, 3:-3].reshape(-1, 3).astype(int)).max() <= 6, (name, turn)
        assert (found[~np.pad(np.ones(upright.shape[:2], bool), bars)] == 114).all()
    grey = frame_of(stream, "GRAY8", [NOISE[..., 0]]).to_rgb(stream).numpy(stream)
    assert np.array_equal(grey, NOISE[..., [0, 0, 0]])


@needs_gpu
@pytest.mark.parametrize("size", [(50, 30), (7, 11), (149, 91), (400, 200)])
@pytest.mark.parametrize("interpolation", [Interpolation.NEAREST, Interpolation.BILINEAR, Interpolation.ANTIALIASED])
def test_resizing_is_torchvisions(stream, size, interpolation):
    torch, transforms = pytest.importorskip("torch"), pytest.importorskip("torchvision.transforms.v2.functional")
    mode = transforms.InterpolationMode("nearest-exact" if interpolation == Interpolation.NEAREST else "bilinear")
    image = torch.from_numpy(NOISE).permute(2, 0, 1) / 255
    prepare = Preprocessor(width=size[0], height=size[1], fit=Fit.STRETCH, interpolation=interpolation)
    frames = [frame_of(stream, "RGB", [NOISE]), frame_of(stream, "RGBP", list(NOISE.transpose(2, 0, 1)))]
    for region, found in [
        (np.s_[:], prepare.run(stream, frames)),
        (np.s_[:, 8:71, 20:141], prepare.run_regions(stream, frames, torch.tensor([[[20, 8, 141, 71]]] * 2).cuda())),
    ]:
        expected = transforms.resize(
            image[region], size[::-1], mode, antialias=interpolation == Interpolation.ANTIALIASED
        )
        is_wrong = np.abs(found.numpy(stream) - expected.numpy()) > 1e-3
        # Rounding decides which of two equally near pixels is the nearest.
        assert is_wrong.mean() <= (0.03 if interpolation == Interpolation.NEAREST else 0)


@needs_gpu
def test_the_order_the_type_and_the_normalization(stream):
    frame, mean, deviation = frame_of(stream, "RGB", [NOISE]), np.array([0.1, 0.5, 0.7]), np.array([0.2, 0.3, 2])
    prepare = Preprocessor(width=150, height=100, dtype=DataType.FLOAT16, bgr=True, pad=51)
    prepare.set_normalization(mean, deviation)
    prepare.run_into(
        stream, [frame], out := Tensor.new(stream, DataType.FLOAT16, [1, 100, 150, 3]).transpose([0, 3, 1, 2])
    )
    expected = (np.pad(NOISE, [(5, 5), (0, 0), (0, 0)], constant_values=51) / 255 - mean) / deviation
    assert difference(out.numpy(stream)[0].transpose(1, 2, 0), expected[..., ::-1]) < 0.005


@needs_gpu
def test_regions_of_any_kind(stream):
    frames = [frame_of(stream, "RGB", [NOISE + np.uint8(index)]) for index in range(34)]
    frames[1].set_orientation(Orientation(1))
    boxes = [[33, 4, 6, 20, 22], [1, 4, 6, 20, 22], [0, -8, 82, 8, 98], [2, 0, 0, 16, 8]]
    boxes += [
        [34, 0, 0, 9, 9],
        [-1, 0, 0, 9, 9],
        [0, 5, 5, 5, 9],
        [0, np.nan, 0, 9, 9],
        [0, 900, 0, 999, 9],
        [0, -np.inf, 0, np.inf, 9],
    ]
    last, turned, corner, wide, *empty = (
        as_bytes(16, 16).run_regions(stream, frames, Tensor.from_numpy(stream, np.array(boxes))).numpy(stream)
    )
    assert np.array_equal(last, NOISE[6:22, 4:20] + np.uint8(33))
    assert np.array_equal(turned, np.rot90(NOISE, -1)[6:22, 4:20] + np.uint8(1))
    assert np.array_equal(corner, np.pad(NOISE[82:, :8], [(0, 8), (8, 0), (0, 0)], constant_values=114))
    assert np.array_equal(wide, np.pad(NOISE[:8, :16] + np.uint8(2), [(4, 4), (0, 0), (0, 0)], constant_values=114))
    assert (np.array(empty) == 114).all()


@needs_gpu
@pytest.mark.parametrize("size", [(150, 90), (200, 99), (76, 45), (50, 30), (53, 31), (9, 9)])
def test_nv12_has_a_faster_way_to_the_same_pixels(stream, size):
    luma, chroma = NOISE[..., 0], NOISE[:45, :75, 1:]
    frames = [
        frame_of(stream, "NV12", [luma, chroma]),
        frame_of(stream, "I420", [luma, chroma[..., 0], chroma[..., 1]]),
    ]
    prepare = Preprocessor(width=size[0], height=size[1], fit=Fit.STRETCH)
    boxes = Tensor.from_numpy(stream, np.array([[[3.5, 7, 140, 95]]] * 2))
    for batch in (prepare.run(stream, frames), prepare.run_regions(stream, frames, boxes)):
        assert difference(*batch.numpy(stream)) < 0.002


def test_it_is_captured_as_it_is_written(stream):
    frame, prepare = frame_of(stream, "RGB", [NOISE], writable=True), as_bytes(150, 90)
    stream.begin_capture()
    batch = prepare.run(stream, [frame])
    graph = stream.end_capture()
    frame.get_plane(0).write(stream, 255 - NOISE)
    assert graph.launch(stream)
    rest_needs_gpu()
    assert np.array_equal(batch.numpy(stream)[0], 255 - NOISE)
