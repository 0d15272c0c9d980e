"""PyTorch's and CuPy's own streams and graphs, with our work in them."""

import contextlib
import gc
import sys

import numpy as np
import pytest
from support import MIB, ONE, CudaGst, fails, foreign, gstreamer, held_for_a_moment, kernel_from, needs_gpu
from support.waiting import spin

pytestmark = needs_gpu
Tensor = CudaGst.Tensor
SOURCE = (
    "__global__ void put(float *x, float v) { *x = v; } __global__ void move(const float *x, float *out) { *out = *x; }"
)


@pytest.fixture
def torch(monkeypatch):
    # Its presence makes a consumer of the array interface an unknown one.
    monkeypatch.delitem(sys.modules, "jax", raising=False)
    torch = pytest.importorskip("torch")
    # The first use of a kernel loads it, which waits for every stream.
    assert (torch.zeros(1, device="cuda").fill_(1) + 1).item() == 2 and torch.cuda.Stream()
    return torch


@pytest.fixture
def cupy():
    cupy = pytest.importorskip("cupy")
    assert (cupy.zeros(1, "f4") + 1).item() == 1
    return cupy


@pytest.fixture(params=["default stream", "side stream"])
def theirs(request, context, torch):
    with torch.cuda.stream(torch.cuda.Stream()) if request.param == "side stream" else contextlib.nullcontext():
        yield foreign(context, torch.cuda.current_stream().cuda_stream)


@pytest.fixture(scope="module")
def put(context):
    return kernel_from(context, SOURCE, "put")


@pytest.fixture(scope="module")
def move(context):
    return kernel_from(context, SOURCE, "move")


def zero(stream):
    return Tensor.from_numpy(stream, np.float32([0]))


@pytest.mark.usefixtures("theirs")
def test_pytorch_waits_for_our_reads_and_writes(torch, stream, put, move):
    x, out = torch.ones(1, device="cuda"), zero(stream)
    with held_for_a_moment(stream):
        move.launch(stream, ONE, [x, out])
        x.fill_(2)
        put.launch(stream, ONE, [x, 7])
        assert (x.item(), out.numpy(stream)[0]) == (7, 1)


@pytest.mark.parametrize("way", ["from_dlpack", "as_tensor"])
def test_a_lent_tensor_is_ordered_both_ways(torch, stream, theirs, put, way):
    ours = zero(stream)
    with held_for_a_moment(stream):
        put.launch(stream, ONE, [ours, 1])
        taken = torch.from_dlpack(ours) if way == "from_dlpack" else torch.as_tensor(ours, device="cuda")
        assert taken.item() == 1
    with held_for_a_moment(theirs):
        taken.fill_(2)
        assert ours.numpy(stream)[0] == 2
    with held_for_a_moment(stream):
        put.launch(stream, ONE, [ours, 3])
        assert taken.item() == 3


def test_a_tensor_follows_pytorch_to_another_stream(torch, stream, put):
    view = Tensor.from_dlpack(stream, x := torch.zeros(1, device="cuda"))
    with torch.cuda.stream(torch.cuda.Stream()), held_for_a_moment(stream):
        put.launch(stream, ONE, [view, 7])
        assert x.item() == 7


def test_pytorchs_pinned_memory_is_ordered_both_ways(torch, stream, theirs, put):
    pinned = torch.zeros(1).pin_memory()
    view, one = Tensor.from_dlpack(stream, pinned), torch.ones(1, device="cuda")
    with held_for_a_moment(theirs):
        pinned.copy_(one, non_blocking=True)
        assert view.numpy(stream)[0] == 1
    with held_for_a_moment(stream):
        put.launch(stream, ONE, [view, 2])
        assert pinned.item() == 2


@pytest.mark.usefixtures("theirs")
def test_pytorchs_stream_serves_and_its_memory_is_not_kept(torch, put):
    before, x = torch.cuda.memory_allocated(), torch.empty(64 * MIB, device="cuda")
    put.launch(torch.cuda.current_stream(), ONE, [x, 7])
    assert x[0].item() == 7 and zero(torch.cuda.current_stream()).numpy(torch.cuda.current_stream())[0] == 0
    del x
    assert torch.cuda.memory_allocated() <= before
    view = Tensor.from_dlpack(torch.cuda.current_stream(), torch.empty(64 * MIB, device="cuda"))
    put.launch(torch.cuda.current_stream(), ONE, [view, 7])
    del view
    spin(lambda: torch.cuda.memory_allocated() <= before)


def test_a_download_by_dlpack(torch, stream):
    ours = Tensor.from_numpy(stream, np.float32([1, 2]))
    assert np.from_dlpack(ours, device="cpu").tolist() == torch.from_dlpack(ours, device="cpu").tolist() == [1, 2]


@pytest.mark.parametrize("on", ["its stream", "our stream"])
def test_a_launch_in_pytorchs_graph(torch, context, stream, on):
    x, y, graph = torch.zeros(1, device="cuda"), torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    move, scratch, second = kernel_from(context, SOURCE + "// unloaded below", "move"), zero(stream), zero(stream)
    with torch.cuda.graph(graph):
        used = stream if on == "our stream" else torch.cuda.current_stream()
        move.launch(used, ONE, [x + 1, scratch])
        move.launch(used, ONE, [scratch, second])
        move.launch(used, ONE, [second, y])
        z = y + 1
        assert zero(CudaGst.Stream.new(context)) is not None and context.trim()
        with fails("STREAM_CAPTURE_UNSUPPORTED"):
            context.synchronize()
    del move, scratch, second
    assert y.item() == 0 and gc.collect() >= 0 and context.synchronize()
    others = [zero(stream) for _ in range(40)]
    for value in (1, 5):
        x.fill_(value)
        graph.replay()
        assert z.item() == value + 2
    assert not any(other.numpy(stream)[0] for other in others)


def test_a_launch_in_cupys_graph(cupy, stream, put, move):
    x, ours = cupy.zeros(1, "f4"), zero(stream)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream() as theirs:
        theirs.begin_capture()
        put.launch(theirs, ONE, [ours, 7])
        move.launch(theirs, ONE, [ours, x])
        graph = theirs.end_capture()
        del ours
        assert x.item() == 0
        graph.launch()
        assert x.item() == 7


@pytest.fixture
def core_stream():
    core = pytest.importorskip("cuda.core")
    core.Device().set_current()
    with contextlib.closing(core.Device().create_stream()) as stream:
        yield stream


@pytest.mark.parametrize("on", ["its stream", "our stream"])
def test_pytorchs_graph_on_an_external_stream(torch, context, stream, raw_stream, put, on):
    ours, graph, theirs = zero(stream), torch.cuda.CUDAGraph(), torch.cuda.ExternalStream(raw_stream)
    with torch.cuda.graph(graph, stream=theirs):
        put.launch(stream if on == "our stream" else theirs, ONE, [ours, 7])
        for refused in lambda: bool(ours), context.synchronize:
            with fails("STREAM_CAPTURE_UNSUPPORTED"):
                refused()
    assert not ours
    graph.replay()
    assert float(ours) == 7


def test_cupys_graph_on_a_borrowed_stream(cupy, stream, core_stream, put):
    ours = zero(stream)
    with cupy.cuda.Stream.from_external(core_stream) as theirs:
        theirs.begin_capture()
        put.launch(stream, ONE, [ours, 7])
        graph = theirs.end_capture()
        assert not ours
        graph.launch()
        assert float(ours) == 7


def test_cuda_cores_graph(stream, core_stream, put):
    ours, builder = zero(stream), core_stream.create_graph_builder().begin_building()
    put.launch(builder, ONE, [ours, 7])
    with fails("STREAM_CAPTURE_UNSUPPORTED", "a capture writes the tensor"):
        bool(ours)
    graph = builder.end_building().complete()
    assert not ours
    graph.launch(core_stream)
    assert float(ours) == 7


def test_a_tensor_follows_pytorch_to_an_external_stream(torch, stream, raw_stream, put):
    view = Tensor.from_dlpack(stream, x := torch.zeros(1, device="cuda"))
    with torch.cuda.stream(torch.cuda.ExternalStream(raw_stream)), held_for_a_moment(stream):
        put.launch(stream, ONE, [view, 7])
        assert x.item() == 7
    assert view.numpy(stream)[0] == 7


def test_another_reader_of_the_array_interface_is_an_unknown_one(torch, stream, put, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba.cuda", sys)
    assert (ours := zero(stream)).__cuda_array_interface__
    with held_for_a_moment(stream):
        assert put.launch(stream, ONE, [ours, 7]) and stream.is_done()


def test_cuda_cores_stream_serves(put):
    core = pytest.importorskip("cuda.core")
    core.Device().set_current()
    theirs = core.Device().create_stream()
    ours = zero(theirs)
    assert put.launch(theirs, ONE, [ours, 7]) and ours.numpy(theirs)[0] == 7
    theirs.close()
    assert ours.close() is None and CudaGst.Context.get_default().synchronize()


def test_writing_to_a_shared_plane_changes_no_other_branch(torch, cupy, stream):
    gstreamer.need_elements("cudaupload")
    source = f"videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=RGBA ! cudaupload ! {gstreamer.ON_GPU}"
    with gstreamer.playing(f"{source} ! tee name=t ! queue ! appsink name=a t. ! queue ! appsink name=b") as pipeline:
        first, second = (gstreamer.Frame.pull(stream, pipeline.get_by_name(it), False, 10**10) for it in "ab")
        for take in (torch.from_dlpack, cupy.from_dlpack, cupy.asarray):
            taken = take(first.get_plane(0))
            assert taken.min() == 255
            taken[...] = 0
        assert second.get_plane(0).numpy(stream).min() == 255
        assert torch.from_dlpack(first.get_plane(0), copy=False).data_ptr() == second.get_plane(0).get_address()
        first.close(), second.close()
