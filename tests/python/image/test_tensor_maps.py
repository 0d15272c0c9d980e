"""Tensor maps: their checks, their life as arguments, and real loads and stores."""

import struct

import numpy as np
import pytest
from support import ON_STAND_IN, ONE, CudaGst, fails, held, last_launch, on_stand_in, rest_needs_gpu
from support.graphs import built

Tensor, TensorMap, Swizzle = CudaGst.Tensor, CudaGst.TensorMap, CudaGst.Swizzle
VALUES = np.arange(20 * 40, dtype="f4").reshape(20, 40)
SOURCE = """
#include <cuda.h>
#include <cuda/ptx>
namespace ptx = cuda::ptx;

__global__ void load(const __grid_constant__ CUtensorMap map, int row, int column, int count, float *out) {
    __shared__ alignas(1024) float tile[256];
    __shared__ uint64_t arrived;
    ptx::mbarrier_init(&arrived, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived, 4 * count);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, {column, row}, &arrived);
    while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {}
    for (int i = 0; i < count; i++) out[i] = tile[i];
}
__global__ void store(const __grid_constant__ CUtensorMap map, int row, int column) {
    __shared__ alignas(128) float tile[32];
    for (float &each : tile) each = -1;
    ptx::fence_proxy_async();
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &map, {column, row}, tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}
__global__ void other(float *x) {}
"""


@pytest.fixture(scope="module")
def kernel(context):
    if context.get_device().get_attribute(CudaGst.device_attribute.COMPUTE_CAPABILITY_MAJOR) < 9:
        pytest.skip("this needs sm_90")
    return CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel


@pytest.fixture
def x(stream, kernel):
    return Tensor.from_numpy(stream, VALUES)


def loaded(stream, kernel, tiles, row, column, shape):
    out = Tensor.new(stream, CudaGst.DataType.FLOAT32, shape)
    kernel("load").launch(stream, ONE, [tiles, row, column, int(np.prod(shape)), out])
    return out.numpy(stream)


def test_a_tile_of_a_slice_is_loaded_with_zeros_beyond_its_edge(stream, kernel, x):
    tiles = TensorMap.new(x[2:, 4:36], [4, 8])
    found = [loaded(stream, kernel, tiles, row, column, [4, 8]) for row, column in [(1, 8), (16, 28)]]
    assert tiles.get_tile() == [4, 8]
    if ON_STAND_IN:
        assert struct.unpack_from("7Q", last_launch().parameters) == (x[2:, 4:].get_address(), 32, 0, 8, 18, 160, 4)
    rest_needs_gpu()
    assert np.array_equal(found, [VALUES[3:7, 12:20], np.pad(VALUES[18:, 32:36], [(0, 2), (0, 4)])])


def test_steps_swizzling_and_nan(stream, kernel, x):
    stepped = loaded(stream, kernel, TensorMap.new_full(x, [8, 8], [2, 1], Swizzle.NONE, True), 16, 0, [4, 8])
    swizzled = loaded(stream, kernel, TensorMap.new_full(x, [8, 32], [], Swizzle.BYTES_128, False), 0, 0, [8, 8, 4])
    rest_needs_gpu()
    assert np.array_equal(stepped[:2], VALUES[16::2, :8]) and np.isnan(stepped[2:]).all()
    rows = np.arange(8)[:, None]
    assert np.array_equal(swizzled[rows, rows ^ np.arange(8)].reshape(8, 32), VALUES[:8, :32])


def test_a_store_is_ordered_and_a_graph_keeps_the_memory(context, stream, kernel, x):
    with TensorMap.new(x, [4, 8]) as tiles:
        graph, other = built(context, kernel("store"), ONE, [tiles, 1, 4]), CudaGst.Stream.new(context)
    copy = Tensor.new(stream, CudaGst.DataType.FLOAT32, [20, 40])
    graph.prepare()
    with held(other):
        graph.launch(other)
        copy.copy_from(stream, x)
        x.close()
        assert not stream.is_done()
    context.trim()
    assert graph.launch(stream)
    rest_needs_gpu()
    (expected := VALUES.copy())[1:5, 4:12] = -1
    assert np.array_equal(copy.numpy(stream), expected)


def test_a_read_only_tensors_map_only_reads_and_keeps_the_memory(context, stream, kernel, x):
    tiles, other = TensorMap.new(x.view_read_only(), [4, 8]), CudaGst.Stream.new(context)
    out = Tensor.new(other, CudaGst.DataType.FLOAT32, [32])
    x.close()
    context.trim()
    with held(other):
        kernel("load").bind(ONE, [tiles, 0, 0, 32, out]).run(other)
        found = loaded(stream, kernel, tiles, 0, 0, [4, 8])
    rest_needs_gpu()
    assert np.array_equal(found, VALUES[:4, :8])


def test_arguments_are_checked(stream, kernel, x):
    tiles = TensorMap.new(x, [4, 8])
    with fails("INVALID_VALUE", "argument 1", "got a Tensor of float32; pass a TensorMap"):
        kernel("store").launch(stream, ONE, [x, 0, 0])
    with fails("INVALID_VALUE", "got a TensorMap; pass a Buffer"):
        kernel("other").launch(stream, ONE, [tiles])
    bound = kernel("store").bind(ONE, [tiles, 0, 0])
    tiles.close()
    for launch in (bound.run, lambda stream: kernel("store").launch(stream, ONE, [tiles, 0, 0])):
        with fails("CLOSED"):
            launch(stream)


def test_each_rule_is_named(stream, x):
    for tensor, tile, words in [
        (x[0, 0], [], "0 axes"),
        (x[:0], [4, 8], "1 to 2^32"),
        (x[:, ::2], [4, 8], "not packed"),
        (x[:, 1:], [4, 8], "not aligned to 16"),
        (x[::-1], [4, 8], "not negative"),
        (x.reshape([80, 10]), [4, 8], "multiples of 16"),
        (x, [8], "each of the tensor's 2 axes"),
        (x, [257, 8], "1 to 256"),
        (x, [4, 6], "24 bytes"),
        (x, [4.5, 8], "whole number"),
    ]:
        with fails("INVALID_VALUE", words):
            TensorMap.new(tensor, tile)
    integers = Tensor.from_numpy(stream, np.zeros((4, 16), "i4"))
    for steps, swizzle, nan, words in [
        ([9, 1], Swizzle.NONE, False, "1 to 8"),
        ([1, 2], Swizzle.NONE, False, "last axis"),
        ([], Swizzle.BYTES_32, False, "allows 32"),
        ([], Swizzle.NONE, True, "NaN"),
    ]:
        with fails("INVALID_VALUE", words):
            TensorMap.new_full(integers, [4, 16], steps, swizzle, nan)
    script = """
        x = CudaGst.Tensor.new(CudaGst.Stream.new(CudaGst.Context.get_default()), CudaGst.DataType.UINT8, [16])
        with fails("NOT_SUPPORTED", "need sm_90"):
            CudaGst.TensorMap.new(x, [16])
    """
    on_stand_in(script, STAND_IN_MAJOR=8)
