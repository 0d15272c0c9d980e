"""PyTorch's and CuPy's arrays as views, fields, records and 8-bit floats."""

import numpy as np
import pytest
from support import ONE, CudaGst, fails, needs_gpu

pytestmark = needs_gpu
SOURCE = """
#include <cuda_fp8.h>
#include <cudagst/view.h>
using cudagst::view;
struct Job { view<const float, 2> x; float *out; };
struct Body { float mass; int id; };
__global__ void twice(view<const float, 2> x, view<float, 2> out) {
    out(blockIdx.x, threadIdx.x) = 2 * x(blockIdx.x, threadIdx.x);
}
__global__ void corner(Job job) { *job.out = job.x(2, 1); }
__global__ void weigh(Body *all) { all[1].mass += all[1].id; }
__global__ void widen(const __nv_fp8_e4m3 *x, const __nv_fp8_e5m2 *y, float *out) { *out = float(*x) + float(*y); }
"""
GRID = CudaGst.LaunchConfig.new([3], [2])


@pytest.fixture(scope="module")
def kernel(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_strided_arrays_as_views_and_fields(kernel, stream, library):
    module, values = pytest.importorskip(library), np.arange(12, dtype="f4").reshape(4, 3)
    upload = module.asarray if library == "cupy" else lambda array: module.from_numpy(array).cuda()
    x, out, one = upload(values), upload(np.zeros((2, 3), "f4")), upload(np.zeros(1, "f4"))
    kernel("twice").launch(stream, GRID, [x[::2].T, out.T])
    kernel("corner").launch(stream, ONE, [{"x": x.T, "out": one}])
    assert (out.tolist(), one.tolist()) == ((2 * values[::2]).tolist(), [5])
    with fails("INVALID_VALUE", "shape [3]"):
        kernel("twice").launch(stream, GRID, [x[0], out])
    kernel("twice").launch(stream, GRID, [x, out])
    with fails("OUT_OF_BOUNDS", ", out,", "[2, 3]"):
        stream.synchronize()
    assert kernel("twice").launch(stream, GRID, [x, out]) and out.tolist()
    with fails("OUT_OF_BOUNDS", "nothing was launched", ", out,"):
        kernel("corner").launch(stream, ONE, [{"x": x.T, "out": one}])


def test_cupys_records(kernel, stream):
    cupy = pytest.importorskip("cupy")

    def upload(array):
        made = cupy.empty(array.shape, array.dtype)
        made.set(array)
        return made

    bodies = upload(np.array([(1, 2), (3, 4)], [("mass", "f4"), ("id", "i4")]))
    kernel("weigh").launch(stream, ONE, [bodies])
    assert bodies.get().tolist() == [(1, 2), (7, 4)]
    with fails("INVALID_VALUE", "int32 id at byte 0"):
        kernel("weigh").launch(stream, ONE, [upload(np.zeros(2, [("id", "i4"), ("mass", "f4")]))])


def test_pytorchs_8_bit_floats(kernel, stream):
    torch = pytest.importorskip("torch")
    x, y = (torch.tensor([1.5], device="cuda").to(dtype) for dtype in (torch.float8_e4m3fn, torch.float8_e5m2))
    kernel("widen").launch(stream, ONE, [x, y, out := torch.zeros(1, device="cuda")])
    assert (out.item(), torch.from_dlpack(CudaGst.Tensor.from_dlpack(stream, y)).dtype) == (3, torch.float8_e5m2)
    with fails("INVALID_VALUE", "float8_e5m2, not of float8_e4m3fn"):
        kernel("widen").launch(stream, ONE, [y, x, out])


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_computing_on_their_arrays(stream, library):
    module = pytest.importorskip(library)
    x = module.arange(1 << 22, **{"device": "cuda"} if library == "torch" else {}).reshape(2048, 2048)
    out, formula = module.empty_like(x), CudaGst.Expression.new("x * n - y", ["x", "y", "n"])
    for n in range(5):
        x += 1
        formula.map_into(stream, [x.T, x, n], out)
        assert bool((out == x.T * n - x).all())
    assert formula.reduce(stream, CudaGst.ReduceOp.MAX, None, [x, 0, 2]).numpy(stream) == 2 * int(x.max())
    CudaGst.Tensor.from_dlpack(stream, x).cumsum_into(stream, 0, out)
    assert bool((out == x.cumsum(0)).all())
    assert CudaGst.Tensor.concatenate(stream, [x[:2], out[:1]], 0).get_shape() == [3, 2048]


def test_a_formula_in_pytorchs_graph(stream):
    torch = pytest.importorskip("torch")
    x, total, graph = torch.ones(1 << 20, device="cuda"), torch.zeros((), device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        CudaGst.Expression.new("x * 3", ["x"]).reduce_into(
            torch.cuda.current_stream(), CudaGst.ReduceOp.SUM, None, [x + 1], total
        )
    x += 1
    graph.replay()
    assert total.item() == 9 << 20
