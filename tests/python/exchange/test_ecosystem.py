"""PyTorch, CuPy and JAX on the GPU, both ways."""

import contextlib
import gc
import os
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    UNDER_SANITIZER,
    CudaGst,
    fails,
    foreign,
    free_memory,
    gstreamer,
    held,
    held_for_a_moment,
    kernel_from,
    make,
    needs_gpu,
)
from support.dlpack import VALUES

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["JAX_ENABLE_X64"] = "true"
pytestmark = needs_gpu
Stream, Tensor = CudaGst.Stream, CudaGst.Tensor
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64 complex64 complex128"
SOURCE = """
__global__ void twice(const float *in, float *out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void complex(const float2 *in) {}
"""
ALL = CudaGst.LaunchConfig.new([1], [24])


def torch_peer():
    torch = pytest.importorskip("torch")

    def download(tensor):
        values = tensor.cpu()
        return (values.float() if values.dtype == torch.bfloat16 else values).numpy()

    def upload(values):
        plain = values.astype("f4") if values.dtype.name == "bfloat16" else values
        return torch.from_numpy(plain.copy()).to("cuda", getattr(torch, values.dtype.name))

    @contextlib.contextmanager
    def side_stream():
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            yield stream.cuda_stream

    return SimpleNamespace(
        name="torch",
        take=torch.from_dlpack,
        upload=upload,
        download=download,
        address=torch.Tensor.data_ptr,
        side_stream=side_stream,
    )


def cupy_peer():
    cupy = pytest.importorskip("cupy")

    @contextlib.contextmanager
    def side_stream():
        with cupy.cuda.Stream(non_blocking=True) as stream:
            yield stream.ptr

    return SimpleNamespace(
        name="cupy",
        take=cupy.from_dlpack,
        upload=cupy.asarray,
        download=cupy.asnumpy,
        address=lambda array: array.data.ptr,
        side_stream=side_stream,
    )


def jax_peer():
    jax = pytest.importorskip("jax")
    return SimpleNamespace(
        name="jax",
        take=jax.dlpack.from_dlpack,
        upload=jax.numpy.asarray,
        download=np.asarray,
        address=lambda array: array.unsafe_buffer_pointer(),
    )


@pytest.fixture(params=[torch_peer, cupy_peer, jax_peer])
def peer(request):
    return request.param()


@pytest.fixture(params=[torch_peer, cupy_peer])
def peer_with_streams(request):
    return request.param()


@pytest.fixture(scope="module")
def twice(context):
    return kernel_from(context, SOURCE, "twice")


@pytest.mark.parametrize("dtype", DTYPES.split())
def test_every_type_both_ways(stream, peer, dtype):
    pytest.importorskip("ml_dtypes")
    values = (VALUES % 5 * (1 + 2j if dtype.startswith("complex") else 1)).astype(dtype)
    ours, theirs = Tensor.from_numpy(stream, values), peer.upload(values)
    taken, view = peer.take(ours), Tensor.from_dlpack(stream, theirs)
    assert (peer.address(taken), view.get_address()) == (ours.get_address(), peer.address(theirs))
    assert (taken.dtype, view.get_dtype()) == (theirs.dtype, ours.get_dtype())
    assert np.array_equal(peer.download(taken), values) and np.array_equal(view.numpy(stream), values)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 1)], ids=str)
def test_scalars_and_empty_arrays(stream, peer, shape):
    values = np.full(shape, 7, "f4")
    assert np.array_equal(peer.download(peer.take(Tensor.from_numpy(stream, values))), values)
    assert np.array_equal(Tensor.from_dlpack(stream, peer.upload(values)).numpy(stream), values)


def test_a_transposed_tensor(stream, peer):
    ours = Tensor.from_numpy(stream, VALUES)
    taken = peer.take(ours.transpose(None))
    assert peer.address(taken) == ours.get_address() and np.array_equal(peer.download(taken), VALUES.T)
    assert np.array_equal(Tensor.from_dlpack(stream, peer.upload(VALUES).T).numpy(stream), VALUES.T)


def test_strided_views_share_their_memory(stream, peer_with_streams):
    peer, ours, key = peer_with_streams, Tensor.from_numpy(stream, VALUES), np.s_[1::2, 1:5:3]
    theirs, expected = peer.upload(VALUES), VALUES.copy()
    expected[key] = 0
    peer.take(ours[key])[...] = 0
    Tensor.from_dlpack(stream, theirs[key]).write(stream, bytes(16))
    assert np.array_equal(ours.numpy(stream), expected) and np.array_equal(peer.download(theirs), expected)


def test_negative_and_zero_strides(stream, monkeypatch):
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    backwards = Tensor.from_numpy(stream, VALUES)[::-1]
    for take in (torch.from_dlpack, lambda tensor: torch.as_tensor(tensor, device="cuda")):
        with pytest.raises((BufferError, RuntimeError)):
            take(backwards)
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "torch")
        assert np.array_equal(cupy.from_dlpack(backwards).get(), VALUES[::-1])
    assert np.array_equal(
        Tensor.from_dlpack(stream, cupy.asarray(VALUES)[::-1, ::-2]).numpy(stream), VALUES[::-1, ::-2]
    )
    assert (
        Tensor.from_dlpack(stream, torch.arange(2, device="cuda").expand(2, 2)).numpy(stream).tolist() == [[0, 1]] * 2
    )


def test_a_read_only_tensor(stream, peer):
    ours = Tensor.from_numpy(stream, VALUES).view_read_only()
    try:
        taken = peer.take(ours)
    except BufferError as error:
        assert peer.name == "jax" and "read-only" in str(error)
    else:
        assert peer.address(taken) == ours.get_address() and np.array_equal(peer.download(taken), VALUES)
    assert Tensor.from_dlpack(stream, peer.upload(VALUES)).is_read_only() == (peer.name == "jax")


def test_an_array_goes_straight_to_a_kernel(stream, peer, twice):
    source, ours = peer.upload(VALUES), Tensor.new(stream, CudaGst.DataType.FLOAT32, [4, 6])
    twice.launch(stream, ALL, [source, ours])
    assert np.array_equal(ours.numpy(stream), 2 * VALUES)
    with fails("INVALID_VALUE", "argument 1", "float64"):
        twice.launch(stream, ALL, [peer.upload(VALUES.astype("f8")), ours])
    if peer.name == "jax":
        with fails("INVALID_VALUE", "argument 2", "read-only"):
            twice.launch(stream, ALL, [ours, source])
        return
    with fails("INVALID_VALUE", "argument 1", "packed", "contiguous"):
        twice.launch(stream, ALL, [source.T, ours])
    with held_for_a_moment(stream):
        twice.launch(stream, ALL, [ours, source])
        assert np.array_equal(peer.download(source), 4 * VALUES)


@pytest.mark.parametrize("side", [False, True], ids=["default stream", "side stream"])
@pytest.mark.parametrize("way", ["launch", "from_dlpack"])
def test_we_follow_the_producer_and_its_memory_is_not_reused_too_soon(
    context, stream, peer_with_streams, twice, side, way
):
    peer, result = peer_with_streams, Tensor.new(stream, CudaGst.DataType.FLOAT32, [4, 6])
    with peer.side_stream() if side else contextlib.nullcontext(1) as handle:
        source = peer.upload(VALUES)
        # Their first use of a kernel loads it, which waits for every stream.
        source += 1
        source * 0
        context.synchronize()
        with held(foreign(context, handle)):
            source += 1
            twice.launch(stream, ALL, [source if way == "launch" else Tensor.from_dlpack(stream, source), result])
            # One of these takes its memory, if that is free.
            other, source = source * 0, None
            assert len([other * 0 for _ in range(4)]) == 4
            time.sleep(0.05)
            assert not stream.is_done()
    assert np.array_equal(result.numpy(stream), 2 * (VALUES + 2))


def test_we_follow_jax(stream, twice):
    jax = pytest.importorskip("jax")
    # The product has to be slow, and under the sanitizer a small one is.
    size = 1024 if UNDER_SANITIZER else 8192
    big, result = jax.numpy.ones((size, size), "f4"), Tensor.new(stream, CudaGst.DataType.FLOAT32, [24])
    slow = jax.jit(lambda matrix, factor: (matrix @ matrix @ matrix).max(axis=0)[:24] * factor)
    for factor in (1, 2, 3):
        twice.launch(stream, ALL, [slow(big, factor), result])
        assert (result.numpy(stream) == 2 * factor * size**2).all()


@pytest.mark.parametrize("side", [False, True], ids=["default stream", "side stream"])
def test_the_consumer_follows_us_and_keeps_our_memory(context, stream, peer, twice, side):
    if side and peer.name == "jax":
        pytest.skip("JAX chooses its own streams")
    with peer.side_stream() if side else contextlib.nullcontext():
        peer.download(peer.take(Tensor.from_numpy(stream, VALUES)) + 1)
        ours = Tensor.from_numpy(stream, VALUES)
        context.synchronize()
        with (held_for_a_moment if peer.name == "jax" else held)(stream):
            twice.launch(stream, ALL, [ours, ours])
            result = peer.take(ours) + 1
            ours.close()
            gc.collect()
            Tensor.new(stream, CudaGst.DataType.FLOAT32, [4, 6]).get_buffer().fill(stream, 0)
        assert np.array_equal(peer.download(result), 2 * VALUES + 1)


def test_memory_outlasts_work_on_the_consumers_stream(context, stream, peer_with_streams):
    peer = peer_with_streams
    with peer.side_stream() as handle:
        ours = Tensor.from_numpy(stream, VALUES)
        taken = peer.take(ours)
        taken + 1
        context.synchronize()
        with held(foreign(context, handle)):
            result, taken = taken + 1, None
            ours.close()
            Tensor.from_numpy(stream, 0 * VALUES).numpy(stream)
        assert np.array_equal(peer.download(result), VALUES + 1)


def test_an_array_outlives_the_stream_that_took_it(context, stream):
    peer = cupy_peer()
    for _ in range(10):
        with peer.side_stream():
            taken = peer.take(Tensor.from_numpy(stream, VALUES))
        gc.collect()
        context.synchronize()
        assert np.array_equal(peer.download(taken), VALUES)


def test_nothing_leaks(context, stream, peer):
    def exchange(count):
        for _ in range(count):
            Tensor.from_dlpack(stream, peer.take(Tensor.new(stream, CudaGst.DataType.UINT8, [16 * MIB])))
        # JAX lets go at its next call.
        peer.download(peer.upload(VALUES))
        return free_memory(context)

    assert exchange(2) - exchange(200) <= 64 * MIB


def test_releasing_leaves_another_librarys_capture_whole(context, stream):
    cupy, peer = pytest.importorskip("cupy"), jax_peer()
    peer.take(Tensor.from_numpy(stream, VALUES)).delete()
    array = cupy.zeros(4)
    array += 1
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True) as theirs:
        theirs.begin_capture()
        array += 1
        context.trim()
        theirs.end_capture().launch()
        assert array.tolist() == [2] * 4


def test_the_array_interface_both_ways(stream, peer):
    theirs, ours = peer.upload(VALUES), Tensor.from_numpy(stream, VALUES)
    only_interface = SimpleNamespace(__cuda_array_interface__=theirs.__cuda_array_interface__)
    view = Tensor.from_cuda_array_interface(stream, only_interface)
    assert view.get_address() == peer.address(theirs) and np.array_equal(view.numpy(stream), VALUES)
    take = pytest.importorskip("torch").as_tensor if peer.name == "torch" else peer.upload
    only_interface = SimpleNamespace(__cuda_array_interface__=ours.__cuda_array_interface__)
    taken = take(only_interface, **({"device": "cuda"} if peer.name == "torch" else {}))
    assert np.array_equal(peer.download(taken), VALUES)
    assert peer.name == "jax" or peer.address(taken) == ours.get_address()


def test_pytorchs_array_interface_is_behind_its_current_stream(context, stream):
    peer = torch_peer()
    with peer.side_stream() as handle:
        theirs = peer.upload(VALUES).add_(1)
        context.synchronize()
        with held(foreign(context, handle)):
            view = Tensor.from_cuda_array_interface(stream, theirs.add_(1))
            assert not stream.is_done()
    assert np.array_equal(view.numpy(stream), VALUES + 2)


def test_an_array_is_an_argument_in_a_capture_of_cupys_current_stream(context, stream, peer, twice):
    cupy, theirs, result = pytest.importorskip("cupy"), peer.upload(VALUES), Tensor.from_numpy(stream, 0 * VALUES)
    peer.download(theirs)
    with cupy.cuda.Stream.from_external(stream):
        stream.begin_capture()
        twice.launch(stream, ALL, [theirs, result])
        twice.launch(stream, ALL, [Tensor.from_dlpack(stream, theirs), result])
        graph = stream.end_capture()
    assert graph.launch(stream) and np.array_equal(result.numpy(stream), 2 * VALUES)


def test_a_stream_that_cupy_has_borrowed_is_not_used_once_it_is_closed(context, stream):
    cupy, core = map(pytest.importorskip, ("cupy", "cuda.core"))
    core.Device().set_current()
    borrowed, ours = core.Device().create_stream(), Tensor.from_numpy(stream, VALUES)
    with cupy.cuda.Stream.from_external(borrowed):
        assert np.array_equal(cupy.from_dlpack(ours).get(), VALUES)
    with fails("INVALID_HANDLE", "another library's"):
        ours.share_with_handle(int(borrowed.handle))
    borrowed.close()
    ours.close()
    assert context.synchronize()


def test_what_pytorch_has_not_made_plain_is_refused(context, stream, twice):
    torch = pytest.importorskip("torch")
    plain, learnt = torch.ones(24, device="cuda"), torch.ones(24, device="cuda", requires_grad=True)
    twice.launch(stream, ALL, [learnt, plain])
    with fails("INVALID_VALUE", "read-only", "detach()"):
        twice.launch(stream, ALL, [plain, learnt])
    with fails("INVALID_VALUE", "argument 1", "cuda()"):
        twice.launch(stream, ALL, [torch.ones(24), plain])
    conjugate = torch.tensor([1j], device="cuda").conj()
    for kernel, args in [(kernel_from(context, SOURCE, "complex"), [conjugate]), (twice, [conjugate.imag, plain])]:
        with pytest.raises(BufferError, match="resolve_"):
            kernel.launch(stream, ONE, args)
        for take in (Tensor.from_dlpack, Tensor.from_cuda_array_interface):
            with pytest.raises(BufferError, match="resolve_"):
                take(stream, args[0])
    with pytest.raises(Exception, match=r"(?i)sparse|storage|strided"):
        twice.launch(stream, ALL, [plain.to_sparse(), plain])
    assert np.array_equal(Tensor.from_dlpack(stream, torch.arange(3).pin_memory()).numpy(stream), [0, 1, 2])


def test_streams_both_ways(context, stream):
    torch, cupy, core = map(pytest.importorskip, ("torch", "cupy", "cuda.core"))
    for theirs, handle in [(torch.cuda.Stream(), "cuda_stream"), (cupy.cuda.Stream(), "ptr")]:
        assert Stream.from_external(context, theirs).get_handle() == getattr(theirs, handle)
    assert cupy.cuda.Stream.from_external(stream).ptr == stream.get_handle()
    core.Device().set_current()
    assert int(core.Device().create_stream(stream).handle) == stream.get_handle()


def test_we_share_pytorchs_context(context):
    torch = pytest.importorskip("torch")
    torch.ones(1, device="cuda")
    assert make("cuCtxGetCurrent") == context.get_handle()


@pytest.mark.parametrize("on_side_stream", [False, True])
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_a_frames_buffer_waits_for_the_stream_that_took_its_plane(context, stream, library, on_side_stream):
    peer = {"torch": torch_peer, "cupy": cupy_peer}[library]()
    [values] = planes = gstreamer.random_planes("RGBA", [(2, 33, 4)])
    pool = gstreamer.Pool(gstreamer.shared(context), gstreamer.new_caps("RGBA", 33, 2, gstreamer.CUDA), 1)
    with pool, peer.side_stream() if on_side_stream else contextlib.nullcontext(0) as handle:
        frame = gstreamer.Frame.new_from_sample(stream, pool.sample(planes), False)
        # The first use loads a kernel, which waits for every stream.
        assert peer.download(peer.take(frame.get_plane(0)) + 1).tolist() == (values + 1).tolist()
        with held(foreign(context, handle)):
            result = peer.take(frame.get_plane(0)) + 1
            frame.close()
            time.sleep(0.05)
            assert not pool.take()
        gstreamer.fill(gstreamer.eventually(pool.take), pool.caps, [~values])
        assert peer.download(result).tolist() == (values + 1).tolist()
