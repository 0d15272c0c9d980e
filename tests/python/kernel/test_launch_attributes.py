"""Dependent launch, priority, clusters' occupancy and green contexts."""

import time

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    ONE,
    CudaGst,
    fails,
    held,
    last_launch,
    needs_gpu,
    needs_stand_in,
    on_stand_in,
    overlaps_kernels,
)
from support.graphs import Countdown, Tally, built, captured

Config, Stream, Tensor = CudaGst.LaunchConfig, CudaGst.Stream, CudaGst.Tensor
SOURCE = """
#include <cudagst/dependent.h>
__device__ void spin(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;) {} }
__global__ void slow(volatile int *x) { cudagst::allow_next(); spin(20000000); *x = 1; }
__global__ void waits(const volatile int *x, int *seen) { seen[0] = *x; cudagst::wait_for_previous(); seen[1] = *x; }
__global__ void forgets(const volatile int *x, int *seen) { seen[0] = seen[1] = *x; }
__global__ void busy(long long cycles) { spin(cycles); }
__global__ void where(int *used) { unsigned id; asm("mov.u32 %0, %%smid;" : "=r"(id)); used[id] = 1; spin(200000); }
"""
EARLY = ONE.with_dependent_launch(True)


@pytest.fixture(scope="module")
def kernel(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel


@pytest.fixture(scope="module")
def hopper(context):
    if context.get_device().get_attribute(CudaGst.device_attribute.COMPUTE_CAPABILITY_MAJOR) < 9:
        pytest.skip("this needs sm_90")


@overlaps_kernels
@pytest.mark.parametrize("route", ["plain", "bound", "captured", "built"])
@pytest.mark.parametrize("name", ["waits", "forgets"])
def test_only_a_kernel_that_waits_starts_early(context, stream, kernel, hopper, name, route):
    x, seen = (Tensor.from_numpy(stream, np.int32(it)) for it in ([0], [7, 7]))
    # A new stream records an event behind each of its first calls, which would come between the two.
    for _ in range(10):
        kernel("busy").launch(stream, ONE, [1])
    if route == "built":
        graph = built(context, kernel("slow"), ONE, [x])
        graph.add_kernel(graph.list_nodes(), kernel(name), EARLY, [x, seen])
        graph.launch(stream)
    else:
        assert route != "captured" or stream.begin_capture()
        second = kernel(name).bind(EARLY, [x, seen])
        kernel("slow").launch(stream, ONE, [x])
        second.run(stream) if route == "bound" else kernel(name).launch(stream, EARLY, [x, seen])
        assert route != "captured" or stream.end_capture().launch(stream)
    if ON_STAND_IN:
        assert last_launch().dependent == (name == "waits" and route != "built")
    else:
        assert list(seen.numpy(stream)) == [name == "forgets", 1]


@needs_gpu
def test_a_dependent_node_that_is_switched_off_keeps_the_order(context, stream, kernel):
    x, seen, unused = (Tensor.from_numpy(stream, np.int32(it)) for it in ([0], [7, 7], [7, 7]))
    stream.begin_capture()
    kernel("slow").launch(stream, ONE, [x])
    for each in (unused, seen):
        kernel("waits").launch(stream, EARLY, [x, each])
    (graph := stream.end_capture()).list_nodes()[1].set_enabled(False)
    graph.launch(stream)
    assert (seen.numpy(stream)[1], unused.numpy(stream)[1]) == (1, 7)


def test_a_dependent_launch_waits_for_copies_and_other_streams(context, stream, kernel):
    x, seen, other = *(Tensor.from_numpy(stream, np.int32(it)) for it in ([0], [7, 7])), Stream.new(context)
    with held(other):
        x.get_buffer().fill32(other, 5)
        kernel("busy").launch(stream, ONE, [1000])
        kernel("waits").launch(stream, EARLY, [x, seen])
        time.sleep(0.02)
    assert seen.numpy(stream)[1] == 5 or ON_STAND_IN
    graph = CudaGst.Graph.new(context)
    graph.add_kernel([graph.add_fill32([], x.get_buffer(), 6)], kernel("waits"), EARLY, [x, seen])
    graph.launch(stream)
    assert x.numpy(stream)[0] == 6 and (ON_STAND_IN or seen.numpy(stream)[1] == 6)


@needs_stand_in
@pytest.mark.parametrize(("major", "is_early"), [(9, True), (8, False)])
def test_the_librarys_own_kernels_start_early_where_they_can(major, is_early):
    script = """
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        x = CudaGst.Tensor.new_full(stream, CudaGst.DataType.FLOAT32, [100000], 1)
        for call in (x.sort, x.cumsum, x.argmax, lambda stream, _: x.histogram(stream, 4, 0, 1)):
            call(stream, 0)
            print(last_launch().dependent)
    """
    assert on_stand_in(script, STAND_IN_MAJOR=major).split() == [str(int(is_early))] * 4


@needs_gpu
def test_a_long_chain_of_the_librarys_kernels_is_right(stream):
    x, step = Tensor.new_full(stream, CudaGst.DataType.INT32, [1 << 22], 0), CudaGst.Expression.new("x + 1", ["x"])
    for _ in range(300):
        x = step.map(stream, [x[::-1]])
    assert (x.numpy(stream) == 300).all()


def test_priority(context, stream, kernel):
    urgent = ONE.with_priority(-1)
    assert (urgent.get_priority(), urgent.is_dependent_launch(), EARLY.is_dependent_launch()) == (-1, False, True)
    kernel("busy").launch(stream, urgent, [1])
    assert not ON_STAND_IN or last_launch().priority == -1
    for make in (built, captured):
        assert make(context, kernel("busy"), urgent, [1]).launch(stream)
    for priority in (1, -100):
        with fails("INVALID_VALUE", f"priority {priority} is not in"):
            kernel("busy").launch(stream, ONE.with_priority(priority), [1])


def filling(context, waves):
    count = context.get_device().get_attribute(CudaGst.device_attribute.MULTIPROCESSOR_COUNT)
    return Config.new([2 * count * waves], [1024])


@needs_gpu
@overlaps_kernels
def test_an_urgent_launch_overtakes_blocks_that_have_yet_to_start(context, stream, kernel):
    crowd, busy = Stream.new(context), kernel("busy")
    busy.launch(crowd, filling(context, 400), [2_000_000])
    busy.launch(stream, ONE.with_priority(-1), [1])
    assert stream.synchronize() and not crowd.is_done()
    crowd.synchronize()


def test_clusters_occupancy(kernel, hopper):
    config, busy = Config.new([64], [256]), kernel("busy")
    pairs, fours = (busy.get_max_active_clusters(config.with_cluster([size])) for size in (2, 4))
    assert pairs > fours > 0 and busy.get_max_cluster_size(config) == 8
    with fails("INVALID_CLUSTER_SIZE", "with_cluster"):
        busy.get_max_active_clusters(config)
    with fails("INVALID_VALUE", "at most 1024"):
        busy.get_max_cluster_size(Config.new([1], [2048]))


@pytest.fixture(scope="module")
def parts(context):
    return context.split(1 if ON_STAND_IN else 16)


def test_splitting(context, other_context, parts):
    total = context.get_device().get_attribute(CudaGst.device_attribute.MULTIPROCESSOR_COUNT)
    small, rest = (part.get_multiprocessor_count() for part in parts)
    assert small + rest == total and [it.get_handle() for it in context.split(small)] == [
        it.get_handle() for it in parts
    ]
    assert sum(part.props.multiprocessor_count for part in context.split(total // 2)[0].split(total // 4)) >= total // 2
    for count in (0, total):
        with fails("INVALID_VALUE", f"{total} multiprocessors"):
            context.split(count)
    with fails("INVALID_CONTEXT", "primary"):
        other_context.split(1)
    with fails("INVALID_VALUE", "priority 5"):
        Stream.new_green(parts[0], 5)
    on_stand_in(
        'with fails("CALL_REQUIRES_NEWER_DRIVER", "12.5"): CudaGst.Context.get_default().split(2)',
        STAND_IN_VERSION=12040,
    )


def test_green_streams_share_memory_modules_and_order(context, stream, parts):
    tally, (first, second) = Tally(stream), (Stream.new_green(part, 0) for part in parts)
    assert first.get_context() == context
    with held(stream):
        for digit, each in enumerate([stream, first, second, first], 1):
            tally.add(digit, each)
        assert not first.is_done()
    assert tally.word.transpose(None).pack(second).numpy(first)[0] == ((3 + 2) * 3 + 3) * 3 + 4
    assert CudaGst.Stream.new_wrapped(context, first.get_handle()).synchronize()


def test_a_green_stream_captures_a_loop(parts):
    stream = Stream.new_green(parts[0], 0)
    tally, count = Tally(stream), Countdown(stream, 2)
    stream.begin_capture()
    with count.captured_loop():
        tally.add(1)
    tally.check(stream.end_capture(), 1, 1)


@needs_gpu
def test_each_part_has_its_own_multiprocessors(context, kernel, parts):
    seen = []
    for part in parts:
        used = Tensor.new_full(stream := Stream.new_green(part, 0), CudaGst.DataType.INT32, [1024], 0)
        kernel("where").launch(stream, filling(context, 1), [used])
        seen.append(used.numpy(stream))
    assert [each.sum() for each in seen] == [part.get_multiprocessor_count() for part in parts] and not (
        seen[0] & seen[1]
    ).any()


@needs_gpu
def test_a_graph_stays_on_its_part_when_it_is_changed(context, stream, kernel, parts):
    green, (first, second) = (
        Stream.new_green(parts[0], 0),
        (Tensor.from_numpy(stream, np.zeros(1024, "i4")) for _ in "12"),
    )
    green.begin_capture()
    kernel("where").launch(green, filling(context, 1), [first])
    (graph := green.end_capture()).launch(green)
    graph.list_nodes()[0].set_arg(0, second)
    graph.launch(green)
    assert [each.numpy(stream).sum() for each in (first, second)] == [parts[0].get_multiprocessor_count()] * 2


@needs_gpu
@overlaps_kernels
def test_a_short_kernel_runs_beside_one_that_fills_the_other_part(context, kernel, parts):
    (quiet, crowd), busy = (Stream.new_green(part, 0) for part in parts), kernel("busy")
    busy.launch(quiet, ONE, [1]), quiet.synchronize()
    busy.launch(crowd, filling(context, 1), [400_000_000])
    busy.launch(quiet, ONE, [1])
    assert quiet.synchronize() and not crowd.is_done()
    assert context.synchronize() and crowd.is_done()
