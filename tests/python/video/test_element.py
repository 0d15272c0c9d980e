"""The element cudagstkernel. Without a GPU, the stand-in driver says what it launched."""

import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    CudaGst,
    fails,
    foreign,
    free_memory,
    held,
    isolated,
    last_launch,
    live,
    needs_gpu,
    open_descriptors,
    rest_needs_gpu,
    rest_needs_stand_in,
)
from support.gstreamer import (
    CUDA,
    IS_MODERN,
    ON_GPU,
    SINK,
    CudaGstVideo,
    Frame,
    Gst,
    GstCuda,
    Pool,
    assert_same,
    configure,
    contents,
    context_of,
    download,
    filtering,
    need_elements,
    new_caps,
    offer_pool,
    planes_of,
    pop,
    pull,
    push,
    random_planes,
    sample_of,
    shared,
    system_buffer,
)

PRELUDE = """
template <class T> __device__ T &at(T *rows, int pitch, int x, int y) { return ((T *) ((char *) rows + y * pitch))[x]; }
#define PIXEL int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; \\
    if (x >= width || y >= height) return;
"""
RGBA = "const uchar4 *in, int in_pitch, uchar4 *out, int out_pitch, int width, int height"
ADD = f"""{PRELUDE} __global__ void add({RGBA}, unsigned char red, float green) {{
    PIXEL uchar4 pixel = at(in, in_pitch, x, y);
    at(out, out_pitch, x, y) = make_uchar4(pixel.x + red, pixel.y + (int) green, pixel.z, pixel.w);
}}"""
INVERT = f"""{PRELUDE} extern "C" __global__ void invert(const unsigned short *in0, int in0_pitch, unsigned short *out0,
    int out0_pitch, const ushort2 *in1, int in1_pitch, ushort2 *out1, int out1_pitch, int width, int height) {{
    PIXEL at(out0, out0_pitch, x, y) = ~at(in0, in0_pitch, x, y);
    if ((x | y) % 2 == 0) at(out1, out1_pitch, x / 2, y / 2) = at(in1, in1_pitch, x / 2, y / 2);
}}"""
ADDING = {"source": ADD, "parameters": "p,green=2.5,red=1"}


def run_on(pipeline, stream, format, planes, pts=0):
    """Pushes a frame in CUDA memory, and gives the frame that comes out."""
    caps = new_caps(format, *planes[0].shape[1::-1], CUDA)
    frame = Frame.new_from_planes(stream, [CudaGst.Tensor.from_numpy(stream, plane) for plane in planes], caps)
    frame.set_times(pts, 1)
    frame.push(pipeline.get_by_name("source"))
    return Frame.new_from_sample(stream, pull(pipeline), False)


def assert_added(frame, stream, values, red, green):
    plane = frame.get_plane(0)
    if ON_STAND_IN:
        stream.synchronize()
        launch, (height, width, _) = last_launch(), values.shape
        _, in_pitch, *rest = struct.unpack_from("=QiQiiiBf", bytes(launch.parameters))
        assert in_pitch >= 4 * width and rest == [
            plane.get_address(),
            plane.get_strides()[0],
            width,
            height,
            red,
            green,
        ]
        assert (launch.grid[:], launch.block[:]) == ([-(-width // 32), -(-height // 8), 1], [32, 8, 1])
    else:
        assert_same([plane.numpy(stream)], [values + np.uint8([red, int(green), 0, 0])])


def test_it_follows_changes_of_size_and_of_parameters(context, stream):
    with filtering(context, **ADDING) as pipeline:
        for number, shape in enumerate([(17, 33, 4), (17, 33, 4), (70, 200, 4), (1, 1, 4)]):
            configure(pipeline.get_by_name("kernel"), parameters=f"p,green=2.5,red={number}")
            frame = run_on(pipeline, stream, "RGBA", planes := random_planes("RGBA", [shape]), number)
            assert (frame.get_pts(), frame.get_height(), frame.get_width()) == (number, *shape[:2])
            assert_added(frame, stream, planes[0], number, 2.5)


@pytest.mark.parametrize(
    ("words", "parameters"),
    [
        ("not in 0 to 255", "p,red=256,green=0"),
        ("no extra parameter blue", "p,red=2,green=0,blue=1"),
        ("green has no value", "p,red=2"),
    ],
)
def test_bad_parameters_while_playing_are_a_warning_and_the_old_ones_stay(context, stream, words, parameters):
    with filtering(context, **ADDING) as pipeline:
        configure(pipeline.get_by_name("kernel"), parameters=parameters)
        assert_added(run_on(pipeline, stream, "RGBA", planes := random_planes("RGBA")), stream, planes[0], 1, 2.5)
        assert words in pop(pipeline, Gst.MessageType.WARNING).parse_warning()[0].message
        assert pipeline.get_by_name("kernel").props.parameters.get_value("red") == 1


@needs_gpu
def test_each_plane_has_its_parameters(context, stream):
    with filtering(context, source=INVERT, format="p010-10le") as pipeline:
        luma, chroma = planes = random_planes("P010_10LE")
        assert_same(download(run_on(pipeline, stream, "P010_10LE", planes), stream), [~luma, chroma])


def test_it_is_ordered_between_its_neighbours_and_holds_a_fast_source_back(context, stream):
    with filtering(context, **ADDING) as pipeline, Pool(shared(context), new_caps("RGBA", feature=CUDA)) as pool:
        inputs, sink = [pool.sample(planes := random_planes("RGBA")) for _ in range(8)], pipeline.get_by_name("sink")
        address = [Frame.new_from_sample(stream, each, False).get_plane(0).get_address() for each in inputs][-1]
        # GStreamer allocates the outputs now, which it could not beside a held stream.
        for each in inputs:
            push(pipeline, each)
        assert all([pull(pipeline) for _ in inputs]) and context.synchronize()
        with held(foreign(context, pool.handle)):
            for each in inputs:
                push(pipeline, each)
            early = list(iter(lambda: Frame.pull(stream, sink, False, Gst.SECOND // 2), None))
            assert len(early) == (4 if IS_MODERN else 0) and not (early and stream.is_done())
        late = [Frame.pull(stream, sink, False, 10 * Gst.SECOND) for _ in inputs[len(early) :]]
        assert_added(late[-1], stream, planes[0], 1, 2.5)
        rest_needs_stand_in()
        assert struct.unpack_from("Q", bytes(last_launch().parameters)) == (address,)


def test_the_time_options_and_a_file(context, stream, tmp_path):
    (tmp_path / "prelude.h").write_text(PRELUDE)
    (tmp_path / "clock.cu").write_text(f"""#include "prelude.h"
        __global__ void other() {{}}
        __global__ void clock({RGBA}, double time, SCALE) {{ PIXEL at(out, out_pitch, x, y).x = time * scale; }}""")
    properties = {"location": tmp_path / "clock.cu", "kernel": "clock", "options": "'-DSCALE=int scale' -DUNUSED"}
    with filtering(context, parameters="p,extra1=10", **properties) as pipeline:
        frame = run_on(pipeline, stream, "RGBA", random_planes("RGBA"), 2500 * Gst.MSECOND)
        if ON_STAND_IN:
            assert stream.synchronize() and struct.unpack_from("=QiQiiidi", bytes(last_launch().parameters))[-2:] == (
                2.5,
                10,
            )
        else:
            assert (frame.get_plane(0).numpy(stream)[..., 0] == 25).all()


@pytest.mark.parametrize(
    ("code", "words", "properties"),
    [
        ("COMPILE", ["source.cu(2)", '"nothing" is undefined'], {"source": "\n__global__ void k() { nothing; }"}),
        ("FILE_NOT_FOUND", ["absent.cu"], {"location": "absent.cu"}),
        ("INVALID_VALUE", ["location and source"], {}),
        ("INVALID_VALUE", ["location and source"], {"location": "a.cu", "source": ADD}),
        ("NOT_FOUND", ["property kernel"], {"source": "__global__ void a() {} __global__ void b() {}"}),
        ("NOT_FOUND", ["add"], ADDING | {"kernel": "subtract"}),
        ("INVALID_VALUE", ["cannot be split"], ADDING | {"options": "'"}),
        ("NOT_SUPPORTED", ["v210"], ADDING | {"format": "v210"}),
        ("NOT_SUPPORTED", ["cannot allocate", "NV24"], {"source": ADD, "format": "nv24"}),
        ("NOT_SUPPORTED", ["UNKNOWN"], ADDING | {"format": "unknown"}),
        ("INVALID_VALUE", ["const uchar2* in1, int in1_pitch", "add has (const uchar4*,"], ADDING | {"format": "nv12"}),
        ("INVALID_VALUE", ["(const uchar3* in, int in_pitch, uchar3* out"], ADDING | {"format": "rgb"}),
        ("INVALID_VALUE", ["has (uchar4*"], {"source": f"__global__ void k({RGBA.removeprefix('const')}) {{}}"}),
        (
            "INVALID_VALUE",
            ["has (const float4*"],
            {"source": f"__global__ void k({RGBA.replace('uchar', 'float')}) {{}}"},
        ),
        ("INVALID_VALUE", ["float)"], {"source": f"__global__ void k({RGBA.replace('int h', 'float h')}) {{}}"}),
        ("INVALID_VALUE", ["red has no value"], {"source": ADD}),
        ("INVALID_VALUE", ["a string"], {"source": ADD, "parameters": "p,red=much,green=1"}),
        ("INVALID_VALUE", ["not a whole number"], {"source": f"__global__ void k({RGBA}, int time) {{}}"}),
    ],
)
def test_what_keeps_it_from_starting_is_posted(context, code, words, properties):
    with filtering(context, **properties) as pipeline:
        message = pop(pipeline, Gst.MessageType.ERROR)
        assert message.src.get_name() == "kernel" and pipeline.get_state(0)[0] == Gst.StateChangeReturn.FAILURE
        with fails(code, *words):
            raise message.parse_error()[0]


def test_its_caps_are_its_formats(context):
    with filtering(context, source=INVERT, format="p010-10le") as pipeline:
        caps = pipeline.get_by_name("kernel").get_static_pad("sink").query_caps(None)
        assert caps.can_intersect(new_caps("P010_10LE", feature=CUDA))
        assert not any(map(caps.can_intersect, [new_caps("P010_10LE"), new_caps("RGBA", feature=CUDA)]))


def test_it_makes_a_context_and_answers_queries(stream):
    with filtering(None, **ADDING) as pipeline:
        theirs, pad = context_of(pipeline), pipeline.get_by_name("kernel").get_static_pad("sink")
        assert pad.query(query := Gst.Query.new_context("gst.cuda.context"))
        assert query.parse_context().get_structure().get_value("gst.cuda.context") is theirs

        caps = new_caps("RGBA", feature=CUDA)
        push(pipeline, sample_of(system_buffer(caps, random_planes("RGBA")), caps))
        assert GstCuda.is_cuda_memory(pull(pipeline).get_buffer().peek_memory(0))
        query = Gst.Query.new_allocation(caps, True)
        assert pad.query(query)
        pool, size, *_ = query.parse_nth_allocation_pool(0)
        assert pool.context is theirs and size >= 33 * 17 * 4 and query.get_n_allocation_metas() == 1
        assert not IS_MODERN or GstCuda.buffer_pool_config_get_cuda_stream(pool.get_config())
        assert not pad.query(Gst.Query.new_allocation(new_caps("GRAY8", feature=CUDA), True))


def test_it_takes_a_neighbours_context(other_context):
    first, second = (Gst.ElementFactory.make("cudagstkernel") for _ in range(2))
    CudaGstVideo.share_context(first, other_context)
    first.link(second)
    configure(second, **ADDING)
    assert second.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.SUCCESS
    assert second.get_static_pad("src").query(query := Gst.Query.new_context("gst.cuda.context"))
    assert query.parse_context().get_structure().get_value("gst.cuda.context") is shared(other_context)
    second.set_state(Gst.State.NULL)


def test_it_takes_up_the_context_of_a_frame(context, other_context):
    caps = new_caps("RGBA", feature=CUDA)
    with filtering(context, **ADDING) as pipeline:
        for each in (other_context, context):
            with Pool(shared(each), caps) as pool, CudaGst.Stream.new(each) as stream:
                push(pipeline, pool.sample(planes := random_planes("RGBA")))
                assert_added(Frame.new_from_sample(stream, pull(pipeline), False), stream, planes[0], 1, 2.5)


def test_it_waits_for_work_on_a_tensor_parameter(context, stream):
    source = f"""{PRELUDE} __global__ void k({RGBA}, const unsigned char *level) {{
        PIXEL at(out, out_pitch, x, y).x = *level;
    }}"""
    level, other = CudaGst.Tensor.from_numpy(stream, np.uint8([1])), CudaGst.Stream.new(context)
    (parameters := Gst.Structure.new_empty("p")).set_value("level", level)
    with filtering(context, source=source, start=False) as pipeline:
        pipeline.get_by_name("kernel").props.parameters = parameters
        pipeline.set_state(Gst.State.PLAYING)
        # GStreamer allocates now, which it could not beside a held stream.
        caps, sink = new_caps("RGBA", feature=CUDA), pipeline.get_by_name("sink")
        with Pool(shared(context), caps) as pool:
            push(pipeline, sample := pool.sample(random_planes("RGBA")))
            assert pull(pipeline) and context.synchronize()
            with held(other):
                level.get_buffer().fill(other, 9)
                push(pipeline, sample)
                frame = Frame.pull(stream, sink, False, Gst.SECOND // 4)
                assert not (frame and stream.is_done())
            frame = frame or Frame.pull(stream, sink, False, 10 * Gst.SECOND)
            red = frame.get_plane(0).numpy(stream)[..., 0]
    rest_needs_gpu()
    assert (red == 9).all()


def test_it_passes_a_gap_on(context, stream):
    with filtering(context, **ADDING) as pipeline:
        (gap := Gst.Buffer.new()).set_flags(Gst.BufferFlags.GAP)
        gap.pts = 7
        push(pipeline, sample_of(gap, new_caps("RGBA", feature=CUDA)))
        passed = pull(pipeline).get_buffer()
        assert (passed.pts, passed.get_size(), passed.has_flags(Gst.BufferFlags.GAP)) == (7, 0, True)
        assert_added(run_on(pipeline, stream, "RGBA", planes := random_planes("RGBA"), 8), stream, planes[0], 1, 2.5)


@pytest.mark.parametrize("ending", ["stop", "flush"])
def test_its_wait_for_a_buffer_can_be_ended(context, stream, ending):
    with filtering(context, start=False, **ADDING) as pipeline, ThreadPoolExecutor(1) as worker:
        pool, _probe = offer_pool(pipeline, 2)
        pipeline.set_state(Gst.State.PLAYING)
        kept = [run_on(pipeline, stream, "RGBA", random_planes("RGBA")) for _ in range(2)]
        source = pipeline.get_by_name("source")
        Frame.new(stream, new_caps("RGBA", feature=CUDA)).push(source)
        assert not Frame.pull(stream, pipeline.get_by_name("sink"), False, Gst.SECOND // 5)

        def flush():
            return source.send_event(Gst.Event.new_flush_start()) and source.send_event(Gst.Event.new_flush_stop(True))

        try:
            assert worker.submit(flush if ending == "flush" else lambda: pipeline.set_state(Gst.State.NULL)).result(10)
        except TimeoutError:
            pool.set_flushing(True)
            raise
        kept.clear()
        if ending == "flush":
            assert_added(run_on(pipeline, stream, "RGBA", planes := random_planes("RGBA")), stream, planes[0], 1, 2.5)


@pytest.mark.parametrize("height", [16, 17])
def test_the_host_sees_all_of_an_i420_buffer(context, stream, height):
    pointers = ", ".join(f"const void *i{n}, int ip{n}, void *o{n}, int op{n}" for n in range(3))
    planes = random_planes("I420", [(height, 1280), *[((height + 1) // 2, 640)] * 2])
    caps = new_caps("I420", 1280, height, CUDA)
    with filtering(context, source=f"__global__ void k({pointers}, int w, int h) {{}}", format="i420") as pipeline:
        made = run_on(pipeline, stream, "I420", planes).take_gst_buffer()
        query = Gst.Query.new_allocation(caps, True)
        assert pipeline.get_by_name("kernel").get_static_pad("sink").query(query)
        offered = query.parse_nth_allocation_pool(0)[0]
        assert offered.set_active(True)
        for buffer in (made, offered.acquire_buffer(None)[1]):
            frame = Frame.new_from_sample(stream, sample_of(buffer, caps), False)
            for plane, values in zip(planes_of(frame), planes, strict=True):
                # As a kernel writes them.
                memory = CudaGst.Buffer.new_wrapped(context, plane.get_address(), plane.get_buffer().get_size())
                CudaGst.Tensor.new_from_buffer(memory, plane.get_dtype(), values.shape, plane.get_strides(), 0).write(
                    stream, values
                )
            assert stream.synchronize()
            assert_same(contents(buffer, caps, planes), planes)
        offered.set_active(False)


@needs_gpu
def test_a_kernels_fault_is_posted():
    isolated(f"""
        from support.gstreamer import *
        caps = new_caps("RGBA", feature=CUDA)
        with filtering(None, after="fakesink", source="__global__ void k({RGBA}) {{ __trap(); }}") as pipeline:
            push(pipeline, sample_of(system_buffer(caps, random_planes("RGBA")), caps))
            pipeline.get_by_name("source").emit("end-of-stream")
            assert "lost" in pop(pipeline, Gst.MessageType.ERROR).parse_error()[0].message
            os._exit(0)
    """)


@pytest.mark.parametrize("is_shared", [True, False], ids=["our context", "its own"])
def test_between_gstreamers_cuda_elements(context, is_shared):
    need_elements("cudaupload", "cudadownload")
    before = "videotestsrc num-buffers=20 pattern=solid-color foreground-color=0xff102030 ! cudaupload"
    after = f"{ON_GPU},width=33,height=17 ! cudadownload ! video/x-raw ! {SINK}"
    with filtering(context if is_shared else None, before, after, **ADDING) as pipeline:
        pictures = [pull(pipeline).get_buffer().extract_dup(0, 33 * 17 * 4) for _ in range(20)]
        assert not pull(pipeline)
    rest_needs_gpu()
    assert pictures == [bytes([0x11, 0x22, 0x30, 0xFF]) * 33 * 17] * 20


def test_a_hundred_starts_and_stops_leak_nothing(context, stream):
    def usage_after(count):
        for _ in range(count):
            with filtering(context, **ADDING) as pipeline:
                run_on(pipeline, stream, "RGBA", random_planes("RGBA")).close()
        del pipeline
        kinds = ["stream", "event", "module", "device", "host"] * ON_STAND_IN
        return np.array([-free_memory(context), open_descriptors(), *map(live, kinds)])

    before = usage_after(3)
    # One leak in each round would be far more than the events that are kept for reuse.
    assert (usage_after(100) - before).max() < 20


def test_a_program_can_register_it(tmp_path):
    script = """
        from cudagst import CudaGstVideo
        from gi.repository import Gst
        Gst.init([])
        assert not Gst.ElementFactory.find("cudagstkernel")
        assert CudaGstVideo.register_elements(None) and Gst.ElementFactory.make("cudagstkernel").props.source is None
    """
    isolated(script, GST_PLUGIN_PATH=None, GST_PLUGIN_SYSTEM_PATH="", GST_REGISTRY=tmp_path / "registry")
