"""Launch configurations, bound launches, and kernels that really run."""

import struct

import numpy as np
import pytest
from support import ON_STAND_IN, ONE, CudaGst, fails, kernel_from, last_launch, needs_gpu

Config, Tensor, Attribute = CudaGst.LaunchConfig, CudaGst.Tensor, CudaGst.function_attribute
SOURCE = """
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
struct Pair { int a, b; };
extern "C" {
__global__ void axpy(float a, const float *x, float *y, long long n) {
    long long i = blockIdx.x * (long long) blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
__global__ void __launch_bounds__(64) shape(unsigned *out) {
    unsigned shared, cluster = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
#if __CUDA_ARCH__ >= 900
    cluster = cg::this_cluster().num_blocks();
#endif
    unsigned seen[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, shared, cluster};
    memcpy(out, seen, sizeof seen);
}
__global__ void reverse(int *data, int n) {
    extern __shared__ int shared[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) shared[i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = shared[n - 1 - i];
}
__global__ void count(int *total, int *seen) {
    atomicAdd(total, 1);
    cg::this_grid().sync();
    seen[cg::this_grid().thread_rank()] = *total;
}
__global__ void add(Pair pair, int extra, int *sum) { *sum += pair.a + pair.b + extra; }
}
"""


@pytest.fixture(scope="module")
def module(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None)


@pytest.fixture
def shape(module, stream):
    """The grid, the block, the shared memory and the cluster's size, as a kernel of at most 64 threads sees them."""
    out = Tensor.new(stream, CudaGst.DataType.UINT32, [8])

    def shape(config):
        module.get_kernel("shape").launch(stream, config, [out])
        if not ON_STAND_IN:
            return out.numpy(stream).tolist()
        seen = last_launch()
        return [*seen.grid, *seen.block, seen.shared_memory, max(1, np.prod(seen.cluster))]

    return shape


def test_a_config_is_a_value():
    plain = Config.new([4, 2], [8])
    changed = plain.with_shared_memory(64).with_cooperative(True).with_cluster([2])
    describe = [Config.get_grid, Config.get_block, Config.get_shared_memory, Config.is_cooperative, Config.get_cluster]
    assert [getter(plain) for getter in describe] == [[4, 2, 1], [8, 1, 1], 0, False, []]
    assert [getter(changed) for getter in describe] == [[4, 2, 1], [8, 1, 1], 64, True, [2, 1, 1]]
    assert Config.for_elements(257).get_grid() == Config([2.0], [3]).get_grid() == [2, 1, 1]


def test_bad_configs():
    for grid, block in [([], [1]), ([1] * 4, [1]), ([1], [0]), ([0], [1]), ([1000 / 256], [256])]:
        for new in (Config.new, Config):
            with fails("INVALID_VALUE"):
                new(grid, block)
    with fails("INVALID_VALUE", "1.5 is not a whole number"):
        ONE.with_cluster([1.5])
    with fails("INVALID_VALUE", "blocks"):
        Config.for_elements(2**64 - 1)
    with fails("INVALID_VALUE"):
        ONE.with_shared_memory(2**32)
    with fails("INVALID_CLUSTER_SIZE", "does not divide"):
        Config.new([3], [1]).with_cluster([2])


def test_the_geometry_arrives(shape):
    assert shape(Config.new([2, 3, 4], [4, 2, 8]).with_shared_memory(100_000))[:7] == [2, 3, 4, 4, 2, 8, 100_000]
    assert shape(Config.for_elements(1000))[:6] == [16, 1, 1, 64, 1, 1]


def test_clusters(context, shape):
    if not context.get_device().get_attribute(CudaGst.device_attribute.CLUSTER_LAUNCH):
        pytest.skip("this GPU has no clusters")
    assert shape(Config.new([4, 2], [1]).with_cluster([2, 2]))[7] == 4


@pytest.mark.parametrize(
    ("name", "config", "words"),
    [
        ("axpy", Config.new([1], [2048]), "2048 threads, and axpy can have at most 1024"),
        ("axpy", Config.new([1], [2**31, 2]), "4294967296 threads"),
        ("axpy", Config.new([1], [1, 1, 128]), "allows 64 along z"),
        ("axpy", Config.new([1, 65536], [1]), "allows 65535 along y"),
        ("axpy", Config.new([2**31], [1]), "along x"),
        ("axpy", ONE.with_shared_memory(1 << 20), "shared memory"),
        ("shape", Config.new([1], [65]), "at most 64"),
    ],
)
def test_too_large_a_launch_says_what_is(module, stream, name, config, words):
    kernel, args = module.get_kernel(name), [0, None, None, 0] if name == "axpy" else [None]
    with fails("INVALID_VALUE", words):
        kernel.launch(stream, config, args)
    with fails("INVALID_VALUE", words):
        kernel.bind(config, args)


def test_no_elements_launch_nothing_but_are_checked(module, stream):
    # With a thread, this would fault.
    assert module.get_kernel("shape").launch(stream, Config.for_elements(0), [None])
    with fails("INVALID_VALUE"):
        module.get_kernel("shape").launch(stream, Config.for_elements(0), [1])


def test_a_stream_of_another_context(module, other_context):
    with fails("INVALID_CONTEXT", "different contexts"):
        module.get_kernel("shape").launch(CudaGst.Stream.new(other_context), ONE, [None])


def test_attributes_and_occupancy(module):
    kernel = module.get_kernel("shape")
    assert kernel.get_attribute(Attribute.MAX_THREADS_PER_BLOCK) == kernel.props.max_block_size == 64
    assert kernel.get_attribute(Attribute.NUM_REGS) > 0
    kernel.set_attribute(Attribute.PREFERRED_SHARED_MEMORY_CARVEOUT, 50)
    assert kernel.get_attribute(Attribute.PREFERRED_SHARED_MEMORY_CARVEOUT) == 50
    with fails("INVALID_VALUE", "NUM_REGS"):
        kernel.set_attribute(Attribute.NUM_REGS, 1)
    assert kernel.get_max_active_blocks(64, 0) > kernel.get_max_active_blocks(64, 60_000) > 0
    assert 0 < kernel.suggest_block_size(0) <= 64
    with fails("INVALID_VALUE", "1 to 64"):
        kernel.get_max_active_blocks(0, 0)


def test_a_bound_launch(module, stream):
    total = Tensor.from_numpy(stream, np.int32(0))
    pair = bytearray(struct.pack("ii", 1, 2))
    launch = module.get_kernel("add").bind(ONE, [pair, 10, total])
    pair[:] = bytes(8)
    launch.run(stream)
    launch.set_arg(1, 100)
    with fails("INVALID_VALUE", "argument 2"):
        launch.set_arg(1, 0.5)
    with fails("INVALID_VALUE", "index 3"):
        launch.set_arg(3, 1)
    launch.run(stream)
    if ON_STAND_IN:
        assert struct.unpack_from("3i", last_launch().parameters) == (1, 2, 100)
    else:
        assert total.numpy(stream) == 116
    assert (launch.props.kernel_name, launch.get_config().get_grid()) == ("add", [1, 1, 1])
    total.close()
    with fails("CLOSED", "argument 3"):
        launch.run(stream)


def test_too_large_a_cooperative_launch(module, stream):
    with fails("COOPERATIVE_LAUNCH_TOO_LARGE", "get_max_active_blocks"):
        module.get_kernel("count").launch(stream, Config.new([100_000], [256]).with_cooperative(True), [None, None])


@needs_gpu
def test_the_result_matches_numpy(module, stream):
    x, y = np.random.default_rng(0).integers(-1000, 1000, (2, 1_000_003)).astype("f4")
    result = Tensor.from_numpy(stream, y)
    module.get_kernel("axpy").launch(
        stream, Config.for_elements(x.size), [2, Tensor.from_numpy(stream, x), result, x.size]
    )
    assert np.array_equal(result.numpy(stream), 2 * x + y)


@needs_gpu
def test_shared_memory_above_48_kib(module, stream):
    values = np.arange(15_000, dtype="i4")
    data = Tensor.from_numpy(stream, values)
    config = Config.new([1], [256]).with_shared_memory(values.nbytes)
    module.get_kernel("reverse").launch(stream, config, [data, values.size])
    assert np.array_equal(data.numpy(stream), values[::-1])


@needs_gpu
def test_a_cooperative_grid_synchronizes(module, stream):
    total, seen = Tensor.from_numpy(stream, np.int32(0)), Tensor.new(stream, CudaGst.DataType.INT32, [8 * 64])
    module.get_kernel("count").launch(stream, Config.new([8], [64]).with_cooperative(True), [total, seen])
    assert (seen.numpy(stream) == 8 * 64).all()


@needs_gpu
def test_half_precision(context, stream):
    source = "#include <cuda_fp16.h>\n__global__ void twice(half a, half *x) { x[threadIdx.x] *= a; }"
    x = Tensor.from_numpy(stream, np.float16([1, 2.5]))
    kernel_from(context, source, "twice").launch(stream, Config.new([1], [2]), [2, x])
    assert x.numpy(stream).tolist() == [2, 5]
