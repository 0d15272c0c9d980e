"""`cudagstkernel` with views: other sizes and formats, earlier frames, and tables."""

import numpy as np
import pytest
from support import rest_needs_gpu
from support.gstreamer import (
    CUDA,
    ON_GPU,
    SINK,
    Frame,
    Gst,
    Pool,
    download,
    filtering,
    new_caps,
    pop,
    pull,
    push,
    random_planes,
    shared,
)

HEAD = """#include <cudagst/view.h>
using cudagst::view;
#define PLACE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y
"""
HALVE = """__global__ void k(view<const unsigned char, 2> luma, view<const uchar2, 2> chroma,
    view<uchar4, 2> out) {
    PLACE; if (out.contains(y, x)) out(y, x) = {luma(2 * y, 2 * x), chroma(y, x).x, chroma(y, x).y, 9}; }"""
HISTORY = """__global__ void k(view<const uchar4, 2> now, view<const uchar4, 2> last, view<const uchar4, 2> older,
    view<uchar4, 2> out, int frame) {
    PLACE; if (out.contains(y, x)) out(y, x) = make_uchar4(now(y, x).x, last(y, x).x, older(y, x).x, frame); }"""
TABLES = """__global__ void k(view<const uchar4, 2> in, view<uchar4, 2> out, float3 tint,
    const int *row, view<const unsigned char, 2> table) {
    PLACE; if (out.contains(y, x)) out(y, x) = make_uchar4(tint.z, row[1], table(1, 2), table.extent(0)); }"""


def through(context, stream, format, inputs, after=SINK, **properties):
    caps = new_caps(format, *inputs[0][0].shape[1::-1], CUDA)
    with (
        Pool(shared(context), caps) as pool,
        filtering(context, after=after, format=format.lower(), **properties) as pipeline,
    ):
        outputs = []
        for planes in inputs:
            push(pipeline, pool.sample(planes))
            with Frame.new_from_sample(stream, pull(pipeline), False) as frame:
                outputs.append(download(frame, stream))
        return outputs


def test_another_size_and_format(context, stream):
    luma, chroma = planes = random_planes("NV12", [(16, 32), (8, 16, 2)])
    after = f"{ON_GPU},width=16,height=8 ! {SINK}"
    ((out,),) = through(context, stream, "NV12", [planes], after, source=HEAD + HALVE, output_format="rgba")
    assert out.shape == (8, 16, 4)
    rest_needs_gpu()
    assert np.array_equal(out[..., :3], np.dstack([luma[::2, ::2], chroma]))


def test_the_shape_and_the_colours_of_a_picture_outlast_a_resize(context):
    source = HEAD + "using B = unsigned char;"
    source += "__global__ void k(view<const B, 2>, view<const uchar2, 2>, view<B, 2>, view<uchar2, 2>) {}"
    caps, after = new_caps("NV12", 64, 720, CUDA), f"{ON_GPU},width=64,height=360,pixel-aspect-ratio=[1/9,9/1] ! {SINK}"
    with Pool(shared(context), caps) as pool, filtering(context, after=after, format="nv12", source=source) as pipeline:
        push(pipeline, pool.sample(random_planes("NV12", [(720, 64), (360, 32, 2)])))
        found = pull(pipeline).get_caps().to_string()
    assert "pixel-aspect-ratio=(fraction)1/2" in found and "colorimetry=(string)bt709" in found


def test_earlier_frames_and_the_frames_number(context, stream):
    inputs = [[np.full((4, 8, 4), 10 * index + 10, "u1")] for index in range(4)]
    outputs = through(context, stream, "RGBA", inputs, source=HEAD + HISTORY, history=2)
    assert [out.shape for (out,) in outputs] == [(4, 8, 4)] * 4
    rest_needs_gpu()
    assert [out[3, 7].tolist() for (out,) in outputs] == [
        [10, 10, 10, 0],
        [20, 10, 10, 1],
        [30, 20, 10, 2],
        [40, 30, 20, 3],
    ]


def test_vectors_and_tables(context, stream, tmp_path):
    (tmp_path / "table.csv").write_bytes("\ufeff# levels\r\n1, 2, 3\r\n\r\n4,5, 6.0\r\n".encode())
    parameters = f'p,tint=<0.5,1.0,7.0>,row=<8,9>,table="{tmp_path}/table.csv"'
    ((out,),) = through(context, stream, "RGBA", [random_planes("RGBA")], source=HEAD + TABLES, parameters=parameters)
    assert out.shape == (17, 33, 4)
    rest_needs_gpu()
    assert out[0, 0].tolist() == [7, 9, 6, 2]


@pytest.mark.parametrize(
    ("kernel", "table", "words"),
    [
        (HALVE, None, "must begin (cudagst::view<const uchar4, 2>, cudagst::view<uchar4, 2>)"),
        (TABLES, None, "cannot be read"),
        (TABLES, "1 2\n3", "row 2 differs"),
        (TABLES, "1 two", '"two" is no number'),
        (TABLES, "1 256", "256 does not fit in const unsigned char"),
    ],
    ids=["signature", "absent", "ragged", "word", "large"],
)
def test_what_does_not_fit_is_an_error_on_the_bus(context, tmp_path, kernel, table, words):
    if table:
        (tmp_path / "table").write_text(table)
    parameters = f'p,tint=<0,0,0>,row=<1>,table="{tmp_path}/table"'
    with filtering(context, source=HEAD + kernel, parameters=parameters) as pipeline:
        assert words in pop(pipeline, Gst.MessageType.ERROR).parse_error()[0].message
