"""Real decoders and converters on the GPU."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import (
    MIB,
    ROOT,
    UNDER_SANITIZER,
    CudaGst,
    fails,
    free_memory,
    held,
    needs_gpu,
    open_descriptors,
    run,
)
from support.gstreamer import (
    CUDA,
    IS_MODERN,
    ON_GPU,
    SINK,
    Frame,
    Gst,
    assert_same,
    clip,
    contents,
    decoding,
    download,
    need_elements,
    needs_1_24,
    new_caps,
    playing,
    pull,
    push,
    random_planes,
    sample_of,
    samples,
    system_buffer,
)

pytestmark = needs_gpu
EXAMPLES = ROOT / "examples/video"
H264, LARGER = "322x242-yuv420p-30.h264", "640x360-yuv420p-30.h264"
NV12 = [np.empty((242, 322), "u1"), np.empty((121, 161, 2), "u1")]
CLIPS = {
    H264: NV12,
    "322x242-yuv420p-30.h265": NV12,
    "322x242-yuv420p10le-30.h265": [plane.astype("u2") for plane in NV12],
    "321x243-yuv444p-30.h265": [np.empty((243, 321), "u1")] * 3,
}
# The decoder then hands out its own few surfaces, and no copies.
SURFACES = pytest.param("num-output-surfaces=4", marks=needs_1_24)
decodes_beside_a_held_stream = pytest.mark.skipif(
    UNDER_SANITIZER, reason="compute-sanitizer can wait for a held stream inside the decoder's cuStreamQuery"
)


def downloaded(source, like):
    with playing(f"{source} ! cudadownload ! video/x-raw ! {SINK}") as pipeline:
        return [contents(sample.get_buffer(), sample.get_caps(), like) for sample in samples(pipeline)]


def frames(pipeline, stream, writable=False):
    return iter(lambda: Frame.pull(stream, pipeline.get_by_name("sink"), writable, 20 * Gst.SECOND), None)


@pytest.mark.parametrize("options", ["", SURFACES])
@pytest.mark.parametrize("name", CLIPS)
def test_every_plane_of_every_frame_equals_cudadownloads(stream, name, options):
    expected = downloaded(f"{decoding(name)} ! {ON_GPU}", CLIPS[name])
    assert len(expected) == 30 and not np.array_equal(expected[0][0], expected[1][0])
    with playing(f"{decoding(name, options)} ! {ON_GPU} ! {SINK}") as pipeline:
        for planes, sample in zip(expected, samples(pipeline), strict=True):
            with Frame.new_from_sample(stream, sample, False) as frame:
                assert_same(download(frame, stream), planes)
                assert frame.get_pts() == sample.get_buffer().pts


@pytest.mark.parametrize(
    ("format", "shapes"),
    [
        ("I420", [(75, 101), (38, 51), (38, 51)]),
        ("RGB", [(75, 101, 3)]),
        ("BGRA", [(75, 101, 4)]),
        ("RGBP", [(75, 101)] * 3),
    ],
)
def test_converted_frames_of_an_odd_size(stream, format, shapes):
    need_elements("cudaconvertscale")
    source = f"{decoding(H264)} ! cudaconvertscale ! {ON_GPU},format={format},width=101,height=75"
    expected = downloaded(source, random_planes(format, shapes))
    with playing(f"{source} ! {SINK}") as pipeline:
        for planes, frame in zip(expected, frames(pipeline, stream), strict=True):
            assert_same(download(frame, stream), planes)


@needs_1_24
def test_a_copy_of_a_decoders_surface(stream):
    expected = downloaded(f"{decoding(H264)} ! {ON_GPU}", NV12)
    branches = f"tee name=tee ! queue ! {SINK} tee. ! queue ! appsink name=other sync=false"
    with playing(f"{decoding(H264, 'num-output-surfaces=4')} ! {ON_GPU} ! {branches}") as pipeline:
        for planes in expected:
            original, copy = pull(pipeline, "other"), next(frames(pipeline, stream, True))
            assert (
                copy.get_plane(0).get_address()
                != Frame.new_from_sample(stream, original, False).get_plane(0).get_address()
            )
            assert_same(contents(copy.take_gst_buffer(), original.get_caps(), NV12), planes)


def test_a_pipeline_with_its_own_context(stream):
    with playing(f"{decoding(H264)} ! {ON_GPU} ! {SINK}", None) as pipeline, fails("INVALID_CONTEXT", "share_context"):
        next(frames(pipeline, stream))


@decodes_beside_a_held_stream
@pytest.mark.parametrize("options", ["", SURFACES])
def test_a_held_reader_still_sees_its_own_frame_and_the_decoder_goes_on(context, stream, options):
    expected, reader = downloaded(f"{decoding(H264)} ! {ON_GPU}", NV12), CudaGst.Stream.new(context)
    with playing(f"{decoding(H264, options)} ! {ON_GPU} ! {SINK}", most_buffers=4) as pipeline:
        coming, copy = frames(pipeline, stream), CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, [242, 322])
        first = next(coming)
        stream.synchronize()
        with held(reader):
            copy.copy_from(reader, first.get_plane(0))
            first.close()
            for planes in expected[1:20]:
                with next(coming) as frame:
                    assert_same(download(frame, stream), planes)
        assert_same([copy.numpy(reader)], expected[0][:1])


@decodes_beside_a_held_stream
def test_a_decoder_that_has_run_out_of_buffers_gets_them_back_unasked(stream):
    with playing(f"{decoding(H264)} ! {ON_GPU} ! {SINK}", most_buffers=4) as pipeline:
        sink, count = pipeline.get_by_name("sink"), 1
        next(frames(pipeline, stream)).close()
        with held(stream):
            while frame := Frame.pull(stream, sink, False, Gst.SECOND // 2):
                frame.close()
                count += 1
            assert count <= 5 and not sink.props.eos
        assert count + sum(1 for _ in samples(pipeline)) == 30


@pytest.mark.parametrize("width", [128, 101], ids=["in place", "copied"])
@pytest.mark.parametrize("format", ["RGB", "NV12"])
def test_cudaconvert_reads_a_tensor_as_it_reads_an_upload(stream, format, width):
    need_elements("cudaconvert")
    shapes = [(16, width, 3)] if format == "RGB" else [(16, width), (8, (width + 1) // 2, 2)]
    planes, caps, results = random_planes(format, shapes), new_caps(format, width, 16, CUDA), []
    tensors = [CudaGst.Tensor.from_numpy(stream, plane) for plane in planes]
    made = [Frame.new_from_planes(stream, tensors, caps)]
    if width == 128:
        whole = CudaGst.Tensor.from_numpy(
            stream, np.concatenate([plane.reshape(-1, *shapes[0][1:]) for plane in planes])
        )
        made.append(Frame.new_from_tensor(stream, whole, caps))
    converting = f"cudaconvert ! {ON_GPU},format=BGRA ! {SINK}"
    with playing(f"appsrc name=source format=time ! {converting}") as pipeline:
        for frame in made:
            frame.push(pipeline.get_by_name("source"))
            results.append(download(next(frames(pipeline, stream)), stream))
    with playing(f"appsrc name=source format=time ! cudaupload ! {converting}") as pipeline:
        push(pipeline, sample_of(system_buffer(new_caps(format, width, 16), planes), new_caps(format, width, 16)))
        expected = download(next(frames(pipeline, stream)), stream)
    for result in results:
        assert_same(result, expected)


def sobel(rgba):
    grey = np.pad((rgba[..., :3].astype(int) * [1, 2, 1]).sum(-1) // 4, 1, mode="edge")
    columns, rows = grey[:-2] + 2 * grey[1:-1] + grey[2:], grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]
    strength = np.minimum(abs(columns[:, 2:] - columns[:, :-2]) + abs(rows[2:] - rows[:-2]), 255)
    return np.stack([strength] * 3 + [np.full_like(strength, 255)], -1).astype("u1")


def test_the_element_in_gst_launch_through_a_change_of_resolution(tmp_path):
    need_elements("cudaconvert")
    (tmp_path / "in.h264").write_bytes(clip(H264).read_bytes() + clip(LARGER).read_bytes())
    # The one that the manual advises, since 1.22's nvh264dec drops frames at the change.
    decoder, outputs = "nvh264dec" if IS_MODERN else "nvh264sldec", []
    for middle in (f"{ON_GPU},format=RGBA", f"cudagstkernel location={EXAMPLES / 'edges.cu'}"):
        pipeline = f"filesrc location=in.h264 ! h264parse ! {decoder} ! cudaconvert ! {middle} ! cudadownload"
        result = run(
            ["gst-launch-1.0", "-q", *f"{pipeline} ! video/x-raw ! filesink location=out".split()], cwd=tmp_path
        )
        assert (result.returncode, result.stderr) == (0, "")
        small, large = np.split(np.fromfile(tmp_path / "out", "u1"), [30 * 242 * 322 * 4])
        outputs.append([*small.reshape(30, 242, 322, 4), *large.reshape(30, 360, 640, 4)])
    assert_same(outputs[1], list(map(sobel, outputs[0])))


def test_a_hundred_starts_and_stops_leak_nothing(context, stream):
    need_elements("cudaconvert")
    description = f"{decoding(H264)} ! cudaconvert ! cudagstkernel location={EXAMPLES / 'edges.cu'} ! {SINK}"

    def usage_after(count):
        for _ in range(count):
            with playing(description) as pipeline:
                # It is stopped in mid-stream, with a frame still open.
                frame = next(frames(pipeline, stream, True))
                weak = pipeline.weak_ref()
            assert frame.get_plane(0).numpy(stream)[..., 3].min() == 255
            del pipeline, frame
            assert weak() is None
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        return np.array([-free_memory(context), open_descriptors(), resident])

    before = usage_after(10)
    gpu, files, host = usage_after(100) - before
    assert gpu <= 0 and files <= 0 and host < 16 * MIB


def test_the_gjs_filter(tmp_path):
    need_elements("cudaconvert")
    result = run(["gjs", "-m", EXAMPLES / "negative.js", clip(H264), "filesink location=out"], cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    found = np.fromfile(tmp_path / "out", "u1").reshape(30, 363, 324)[..., :322]
    for rows, (luma, chroma) in zip(found, downloaded(f"{decoding(H264)} ! {ON_GPU}", NV12), strict=True):
        assert_same([rows], [~np.concatenate([luma, chroma.reshape(121, 322)])])


def test_gjs_maps_and_closes_ten_thousand_decoded_frames(tmp_path):
    (tmp_path / "long.h264").write_bytes(clip(H264).read_bytes() * 334)
    for way, options in [("sample", ""), ("pull", "num-output-surfaces=4" * IS_MODERN)]:
        source = f"filesrc location=long.h264 ! h264parse ! nvh264dec {options} ! {ON_GPU}"
        result = run(["gjs", "-m", ROOT / "tests/gjs/frames.js", way, source], cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        count, places = map(int, result.stdout.split())
        # A script's samples keep their buffers until they are collected.
        assert count == 10020 and (way == "sample" or places < 16)
