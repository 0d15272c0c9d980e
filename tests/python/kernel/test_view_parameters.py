"""A `cudagst::view` takes a tensor of any strides, and a bad index touches no memory."""

import struct
import sys

import numpy as np
import pytest
from support import ONE, PROLOGUE, CudaGst, fails, held, isolated, last_launch, needs_gpu, needs_stand_in, run
from support.views import report_bad_index
from support.waiting import spin

Tensor, Config = CudaGst.Tensor, CudaGst.LaunchConfig
SOURCE = """
#include <cooperative_groups.h>
#include <cudagst/view.h>
using cudagst::view;
__global__ void twice(view<const float, 2> x, view<float, 2> out) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y;
    if (j < out.extent(1)) out(i, j) = 2 * x(i, j);
}
extern "C" __global__ void swap(view<uchar4, 2> image) {
    uchar4 &pixel = image(blockIdx.x, threadIdx.x);
    pixel = make_uchar4(pixel.z, pixel.y, pixel.x, pixel.w);
}
template <class I> __global__ void poke(view<int, 3> cube, I i, I j, I k) { cube(i, j, k) = 7; }
float first(view<const float, 1> x) { return x[0]; }
__global__ void facts(view<float, 1> x, view<double, 1> out) {
    double all[] = {(double) x.size(), (double) x.stride(0), (double) x.contains(3), (double) x.contains(-1),
                    (double) x.extent(1), first(x), x.unchecked(1), *x.data()};
    for (int i = 0; i < 8; i++) out[i] = all[i];
}
__global__ void together(view<int, 1> x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] = 1;
    cooperative_groups::this_grid().sync();
}
__global__ void spectrum(view<const float2, 1> x) {}
"""
VALUES = np.arange(48, dtype="f4").reshape(6, 8)
ROWS = Config.new([1, 6], [32])


@pytest.fixture(scope="module")
def kernel(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel


def test_the_signature_names_them(kernel):
    assert kernel("twice").get_signature() == ["cudagst::view<const float, 2>", "cudagst::view<float, 2>"]
    assert kernel("swap").get_signature() == ["cudagst::view<uchar4, 2>"]


@needs_stand_in
def test_the_driver_gets_the_address_the_shape_and_the_strides(kernel, stream):
    x = Tensor.from_numpy(stream, VALUES)[::-2, 1:].transpose(None)
    kernel("twice").launch(stream, ONE, [x, None])
    given = struct.unpack_from("=QQ2q2qII2I", bytes(last_launch().parameters))
    assert (given[0], *given[2:6], *given[7:]) == (x.get_address(), 7, 3, 4, -64, 0, 7, 3)


@needs_gpu
@pytest.mark.parametrize("key", [np.s_[:], np.s_[::-1, ::2], np.s_[1:5, ::-3], np.s_[2:3, :0]])
@pytest.mark.parametrize("way", ["launch", "bound", "captured", "built"])
def test_any_strides_by_any_route(kernel, stream, context, key, way):
    x, out = (Tensor.from_numpy(stream, each) for each in (VALUES, np.zeros((8, 6), "f4")))
    config, args = Config.new([1, len(VALUES[key])], [32]), [x[key], out.transpose(None)[key]]
    if way == "launch":
        kernel("twice").launch(stream, config, args)
    elif way == "bound":
        kernel("twice").bind(config, args).run(stream)
    elif way == "captured":
        stream.begin_capture()
        kernel("twice").launch(stream, config, args)
        stream.end_capture().launch(stream)
    else:
        (graph := CudaGst.Graph.new(context)).add_kernel(None, kernel("twice"), config, [None, None]).set_arg(
            0, args[0]
        )
        graph.list_nodes()[0].set_arg(1, args[1])
        graph.launch(stream)
    expected = np.zeros((6, 8), "f4")
    expected[key] = 2 * VALUES[key]
    assert np.array_equal(out.numpy(stream).T, expected)


@needs_gpu
def test_a_vector_type_takes_the_last_axis(kernel, stream):
    pixels = np.arange(96, dtype="u1").reshape(4, 6, 4)
    image = Tensor.from_numpy(stream, pixels)
    kernel("swap").launch(stream, Config.new([4], [3]), [image[:, ::2]])
    pixels[:, ::2] = pixels[:, ::2][..., [2, 1, 0, 3]]
    assert np.array_equal(image.numpy(stream), pixels)


@needs_gpu
def test_what_a_kernel_can_ask_of_one(kernel, stream):
    out = Tensor.from_numpy(stream, np.zeros(8))
    kernel("facts").launch(stream, ONE, [Tensor.from_numpy(stream, VALUES)[1:5, 2], out])
    assert list(out.numpy(stream)) == [4, 32, 1, 0, 0, 10, 18, 10]


def test_the_wrong_tensor_is_refused(kernel, stream):
    x, image = Tensor.from_numpy(stream, VALUES), Tensor.new(stream, CudaGst.DataType.UINT8, [4, 6, 8])
    shifted = Tensor.new_from_buffer(image.get_buffer(), CudaGst.DataType.UINT8, [2, 2, 4], [10, 4, 1], 0)
    for name, args, words in [
        ("twice", [Tensor.from_numpy(stream, np.zeros((2, 2))), x], "float64, not of float32"),
        ("twice", [x, x[0]], "argument 2 (index 1) of twice is cudagst::view<float, 2>: got a Tensor of float32 with"),
        ("twice", [x, x.view_read_only()], "only a view of const"),
        ("twice", [x.get_buffer(), x], "pass a Tensor"),
        ("twice", [bytes(64), x], "upload host memory"),
        ("twice", [x.get_address(), x], "pass a Tensor"),
        ("swap", [image], "[4, 6, 8], and the view takes 2 axes, and then one of 4"),
        ("swap", [image[..., ::2]], "last axis is not packed"),
        ("swap", [shifted], "aligned to 4 bytes"),
    ]:
        with fails("INVALID_VALUE", words):
            kernel(name).launch(stream, ONE, args)
    for either in (np.zeros(3, "c8"), np.zeros((3, 2), "f4")):
        assert kernel("spectrum").launch(stream, ONE, [Tensor.from_numpy(stream, either)])
    x.close()
    with fails("CLOSED"):
        kernel("twice").launch(stream, ONE, [x, None])


@pytest.mark.parametrize("index", ["1.5f", "1, 2"])
def test_an_index_of_the_wrong_kind_does_not_compile(index):
    source = f"#include <cudagst/view.h>\n__global__ void k(cudagst::view<int, 1> x) {{ x({index}) = 1; }}"
    with fails("COMPILE"):
        CudaGst.Program.compile(source, "sm_75", None)


@needs_gpu
@pytest.mark.parametrize("kind", ["int", "unsigned", "long long", "size_t"])
def test_a_bad_index_touches_nothing_and_fails_the_next_wait(kernel, stream, kind):
    whole = Tensor.from_numpy(stream, np.zeros((4, 5, 6), "i4"))
    bad = [(2, 0, 0), (0, 3, 0), (1, 2, 4), (0, 0, 2**31 - 1)]
    bad += [(0, -1, 0)] * (kind in ("int", "long long")) + [(0, 0, 2**32)] * (kind in ("long long", "size_t"))
    for index in bad:
        kernel(f"poke<{kind}>").launch(stream, ONE, [whole[1:3, 1:4, 1:5], *index])
        with fails("OUT_OF_BOUNDS", "poke<", "argument 1 (index 0), cube,", str(list(index)), "shape [2, 3, 4]"):
            stream.synchronize()
    kernel(f"poke<{kind}>").launch(stream, ONE, [whole[1:3, 1:4, 1:5], 1, 2, 3])
    assert np.argwhere(whole.numpy(stream)).tolist() == [[2, 3, 4]]


@needs_gpu
def test_millions_of_bad_indices_are_one_error(kernel, stream):
    x, out = Tensor.from_numpy(stream, VALUES), Tensor.new(stream, CudaGst.DataType.FLOAT32, [4096, 4096])
    stream.begin_capture()
    kernel("twice").launch(stream, Config.new([16, 4096], [256]), [x, out])
    graph = stream.end_capture()
    for _ in range(2):
        graph.launch(stream)
        with fails("OUT_OF_BOUNDS", "twice", ", x,", "shape [6, 8]"):
            out.numpy(stream)
        assert np.array_equal(out.numpy(stream)[:6, :8], 2 * VALUES)


@needs_gpu
def test_a_grid_still_synchronizes_after_a_bad_index(kernel, stream):
    x = Tensor.from_numpy(stream, np.zeros(64, "i4"))
    kernel("together").launch(stream, Config.new([4], [64]).with_cooperative(True), [x])
    with fails("OUT_OF_BOUNDS"):
        stream.synchronize()
    assert x.numpy(stream).all()


@needs_stand_in
@pytest.mark.parametrize(
    "wait", ["stream", "event", "context", "buffer", "download", "async", "after the module has gone"]
)
def test_whichever_wait_is_next_reports_it_once(context, stream, wait):
    module = CudaGst.Module.new_from_source(context, SOURCE, None)
    x, event = Tensor.from_numpy(stream, VALUES), CudaGst.Event.new(context, 0)
    module.get_kernel("twice").launch(stream, ONE, [x, x])
    event.record(stream)
    report_bad_index(64, 2, [6, -1], [6, 8])

    def wait_asynchronously():
        results = []
        stream.synchronize_async(None, lambda _, result: results.append(result))
        spin(lambda: results)
        return stream.synchronize_finish(results[0])

    waits = {"event": event.synchronize, "context": context.synchronize, "async": wait_asynchronously}
    waits["buffer"] = x.get_buffer().synchronize
    if wait.startswith("after"):
        module.close()
        context.trim()
    with fails("OUT_OF_BOUNDS", "twice gave its argument 2 (index 1), out, the index [6, -1]", "shape [6, 8]"):
        (waits | {"download": lambda: x.numpy(stream)}).get(wait, stream.synchronize)()
    assert stream.synchronize()


@needs_stand_in
@pytest.mark.parametrize("way", ["launch", "bound", "graph", "an operation"])
def test_without_a_wait_the_next_launch_reports_it(kernel, context, stream, way):
    x, graph = Tensor.from_numpy(stream, VALUES), CudaGst.Graph.new(context)
    graph.add_fill([], x.get_buffer(), 0)
    launches = {"bound": kernel("twice").bind(ONE, [x, x]).run, "graph": graph.launch}
    launches["an operation"] = lambda on: x.take(on, Tensor.from_numpy(on, np.int32([0])), 0)
    launch = launches.get(way, lambda on: kernel("twice").launch(on, ONE, [x, x]))
    with CudaGst.Module.new_from_source(context, SOURCE, None) as gone:
        gone.get_kernel("twice").launch(stream, ONE, [x, x])
        assert stream.synchronize()
    report_bad_index(64, 2, [6, -1], [6, 8])
    context.trim()
    assert np.frombuffer(CudaGst.Buffer.new_pinned(context, 4), "u1").flags.writeable
    with fails("OUT_OF_BOUNDS", "nothing was launched", "the index [6, -1]"):
        launch(stream)
    assert np.array_equal(x.numpy(stream), VALUES) and launch(stream) is not None and stream.synchronize()


@pytest.mark.parametrize("is_heard", [False, True])
def test_with_no_later_call_it_is_printed_at_the_exit(is_heard):
    script = f"""
from support.views import report_bad_index
stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
x = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [6, 8])
kernel_from(context, {SOURCE!r}, "twice").launch(stream, CudaGst.LaunchConfig.new([1, 7], [1]), [x, x])
if ON_STAND_IN:
    report_bad_index(0, 2, [6, 0], [6, 8])
with current(context):
    call("cuCtxSynchronize")
if {is_heard}:
    with fails("OUT_OF_BOUNDS"):
        stream.synchronize()
"""
    result = run([sys.executable, "-c", PROLOGUE + script])
    assert result.returncode == 0, result.stderr
    assert result.stderr == "" if is_heard else "no call has reported it: twice gave its argument" in result.stderr


def test_const_makes_it_a_read(kernel, context, stream):
    x, out, other = (Tensor.from_numpy(stream, VALUES) for _ in range(3))
    kernel("twice").launch(stream, ROWS, [x, out])
    stream.synchronize()
    reader, writer = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
    with held(stream):
        kernel("twice").launch(stream, ROWS, [x[::-1], out])
        kernel("twice").launch(reader, ROWS, [x, other])
        reader.synchronize()
        kernel("twice").launch(writer, ROWS, [other, x[::-1, ::-1]])
        assert not writer.is_done()


def test_precompiled_code_has_them_too(context, stream):
    image = CudaGst.Program.compile(SOURCE, context.get_device().get_arch(), None).get_image()
    module, pixels = CudaGst.Module.new_from_bytes(context, image), Tensor.from_numpy(stream, np.ones((1, 1, 4), "u1"))
    assert module.get_kernel("twice").launch(stream, ONE, [None, None])
    (swap := module.get_kernel("swap")).set_signature(["cudagst::view<uchar4, 2>"])
    assert swap.launch(stream, ONE, [pixels])


def test_they_do_not_keep_a_template_from_being_added_or_two_kernels_from_overlapping():
    isolated(f"""
        context = CudaGst.Context.get_default()
        poke = kernel_from(context, {SOURCE!r}, "poke<short>")
        first, second = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
        a, b = (CudaGst.Tensor.new(stream, CudaGst.DataType.INT32, [1, 1, 1]) for stream in (first, second))
        poke.launch(first, ONE, [a, 0, 0, 0])
        with held(first):
            poke.launch(first, ONE, [a, 0, 0, 0])
            poke.launch(second, ONE, [b, 0, 0, 0])
            second.synchronize()
    """)


@pytest.mark.parametrize("linkage", ["", 'extern "C"'])
def test_nothing_gets_past_the_checks_by_its_type(context, stream, linkage):
    source = f"""#include <cudagst/view.h>
        struct Quad {{ float a, b[3]; }};
        struct Holder {{ Quad *quad; }};
        {linkage} __global__ void by_reference(const cudagst::view<float, 2> &x) {{ x(0, 0) = 1; }}
        {linkage} __global__ void held(Holder holder) {{ holder.quad->a = 1; }}
        {linkage} __global__ void by_pointer(Quad *x) {{ x->a = 1; }}
        {linkage} __global__ void quads(cudagst::view<Quad, 1> x) {{ x[0].a = 1; }}"""
    program = CudaGst.Program.compile(source, context.get_device().get_arch(), None)
    get = CudaGst.Module.new(context, program).get_kernel
    floats, wholes, raw = (Tensor.from_numpy(stream, np.zeros((4, 4), dtype)) for dtype in ("f4", "i4", "u1"))
    assert get("quads").bind(ONE, [floats])
    assert all(get("by_pointer").bind(ONE, [each]) for each in (floats, raw, wholes.get_buffer()))
    for name, argument, words in [
        ("by_reference", floats, "take a view by value"),
        ("quads", wholes, "not of float32"),
        ("by_pointer", wholes, "not of float32"),
        ("held", {"quad": wholes}, "not of float32"),
        ("quads", raw, "one of 16"),
        ("held", {"quad": raw[0, 1:]}, "aligned to 4"),
    ]:
        with fails("INVALID_VALUE", words):
            get(name).bind(ONE, [argument])
    if not linkage:
        with fails("INVALID_VALUE", "pass a tensor of records"):
            CudaGst.Module.new_from_bytes(context, program.get_image()).get_kernel("quads").bind(ONE, [raw])
    with fails("COMPILE", "give the view more axes"):
        CudaGst.Program.compile(source.replace("<Quad, 1>", "<float[3], 1>"), "sm_90", None)
