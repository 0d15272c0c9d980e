"""What is closed is freed or reused though some stream is always busy, and a refusal costs nothing."""

import gc
import itertools
import textwrap

import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    fails,
    free_memory,
    holding,
    isolated,
    kernel_from,
    needs_gpu,
    on_stand_in,
    rest_needs_gpu,
)
from support.churn import MAKERS, STEPS, sizes, use_and_close
from support.kinds import KINDS, new_pool

Buffer, Stream, Tensor = CudaGst.Buffer, CudaGst.Stream, CudaGst.Tensor
SPIN = "__global__ void spin(long long cycles) { for (auto start = clock64(); clock64() - start < cycles;) {} }"
BOUND = 512 * MIB


@pytest.mark.parametrize("kind", MAKERS)
def test_growth_is_bounded_though_no_stream_is_ever_idle(kind):
    # In the worst order, the stand-in does no work until the host waits for it.
    script = f"""
        from support.churn import sizes, use_and_close
        Buffer, Stream = CudaGst.Buffer, CudaGst.Stream
        context = CudaGst.Context.get_default()
        stream, other, busy = (Stream.new(context) for _ in range(3))
        scratch, before, most = Buffer.new(busy, 1), context.get_free_memory(), 0
        for size in sizes():
            scratch.fill(busy, 0)
            use_and_close({kind!r}, stream, other, size)
            most = max(most, before - context.get_free_memory(), 32 * MIB * live("host"))
        print(most)
    """
    assert int(on_stand_in(script, STAND_IN_WORST_ORDER=1)) <= BOUND


@needs_gpu
@pytest.mark.parametrize("kind", [kind for kind in MAKERS if kind not in ("pinned", "registered")])
def test_growth_is_bounded_beside_a_busy_stream(context, stream, kind):
    spin, busy = kernel_from(context, SPIN, "spin"), Stream.new(context)
    before, most = free_memory(context), 0
    for size in itertools.islice(sizes(), 24):
        spin.launch(busy, ONE, [10_000_000])
        use_and_close(kind, stream, busy, size)
        most = max(most, before - context.get_free_memory())
    assert free_memory(context) >= before - 64 * MIB and most <= BOUND


@pytest.mark.parametrize("kind", ["plain", "pinned", "shareable", "array", "mipmap"])
def test_one_size_is_reused_beside_a_stream_that_is_held_for_good(context, stream, kind):
    other, stopped, before = Stream.new(context), Stream.new(context), free_memory(context)
    with holding(stopped):
        for _ in range(STEPS):
            use_and_close(kind, stream, other, 32 * MIB)
            assert before - context.get_free_memory() <= BOUND


def test_past_the_bound_an_allocation_gives_up_on_a_held_stream(context, stream):
    stopped = Stream.new(context)
    with holding(stopped):
        for size in itertools.islice(sizes(), 12):
            use_and_close("exported", stream, stopped, size)
    free_memory(context)


def test_before_cuda_12_5_lent_memory_is_bounded_too():
    script = """
        from support.churn import lent, sizes
        stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
        before = context.get_free_memory()
        print(max(before - (lent(stream, size) and context.get_free_memory()) for size in sizes()))
    """
    assert int(on_stand_in(script, "libcuda-old.so.1", STAND_IN_VERSION=12000)) <= BOUND


@pytest.mark.parametrize("own_pool", [False, True])
def test_a_refusal_leaves_the_gpu_as_it_was_and_tells_what_is_free(context, stream, own_pool):
    allocate = new_pool(context).alloc if own_pool else Buffer.new
    with Buffer.new(stream, free_memory(context) // 2):
        before = free_memory(context)
        with fails("OUT_OF_MEMORY") as caught:
            allocate(stream, before + 1024 * MIB)
        told = int(caught.value.message.split(" has ")[1].split()[0])
        assert before - context.get_free_memory() < 64 * MIB and abs(told - context.get_free_memory()) < 64 * MIB
    free_memory(context)


@pytest.mark.parametrize("kind", ["plain", "shareable"])
def test_out_of_memory_runs_pythons_collector(context, stream, kind):
    size = free_memory(context) * 6 // 10
    gc.disable()
    try:
        for _ in range(3):
            cycle = [KINDS[kind](stream, size)]
            cycle.append(cycle)
            assert cycle[0].get_size() == size
            del cycle
    finally:
        gc.enable()
    free_memory(context)


WRAPPED = """
    import time
    from support.waiting import spin
    context, raw, released = CudaGst.Context.get_default(), new_raw_context(), []
    def used():
        return before - context.get_free_memory()
    def fill_and_close(wrapped, stream):
        for new in (CudaGst.Buffer.new_shareable, lambda _, size: CudaGst.Buffer.new(stream, size)):
            with new(wrapped, 256 * MIB) as buffer:
                buffer.fill(stream, 0)
    before = context.get_free_memory()
"""


def with_a_raw_context(script):
    return isolated(textwrap.dedent(WRAPPED) + textwrap.dedent(script))


def test_a_wrapped_context_gives_back_its_closed_memory_with_its_wrapper():
    script = """
        with CudaGst.Context.new_wrapped(raw) as wrapped, CudaGst.Stream.new(wrapped) as stream:
            fill_and_close(wrapped, stream)
            stream.synchronize()
        print(used() < 128 * MIB)
    """
    assert with_a_raw_context(script) == "True\n"


@pytest.mark.parametrize("ending", ["callback", "no callback", "destroyed"])
def test_a_wrapped_context_that_is_busy_gives_it_back_later(ending):
    script = f"""
        callback = (released.append, 1) if {ending!r} == "callback" else ()
        with CudaGst.Context.new_wrapped(raw, *callback) as wrapped, CudaGst.Stream.new(wrapped) as stream:
            (hold := held(stream)).__enter__()
            with CudaGst.Buffer.new_shareable(wrapped, 200 * MIB) as buffer:
                buffer.fill(stream, 0)
        assert used() >= 200 * MIB and not released
        hold.__exit__(None, None, None)
        if callback:
            spin(lambda: released)
        else:
            call("cuCtxSetCurrent", c_void_p(raw)), call("cuCtxSynchronize"), call("cuCtxSetCurrent", None)
            if {ending!r} == "destroyed":
                call("cuCtxDestroy_v2", c_void_p(raw))
            context.trim()
        print(used())
    """
    used = int(with_a_raw_context(script))
    if ending == "destroyed":
        # The stand-in frees nothing with a context.
        rest_needs_gpu()
    assert used < 128 * MIB
