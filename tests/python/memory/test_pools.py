"""Pools with settings of their own, and the one behind Buffer.new."""

import contextlib
import struct
import time
from ctypes import byref, c_uint64, c_void_p

import pytest
from support import MIB, CudaGst, call, current, fails, free_memory, held, isolated, on_stand_in, read
from support.kinds import KINDS, POSIX_FD, Access, new_pool
from support.waiting import spin

Attribute, Handle, Location = CudaGst.memPool_attribute, CudaGst.memAllocationHandleType, CudaGst.memLocationType
Allocation = CudaGst.memAllocationType
needs_cuda_13 = pytest.mark.skipif(CudaGst.get_driver_version() < 13000, reason="such pools came with CUDA 13")


def test_every_field_is_read_back(context):
    props = CudaGst.memPoolProps.new(context.get_device())
    fields = {
        "alloc_type": (Allocation.PINNED, Allocation.MANAGED),
        "handle_types": (0, 9),
        "location_type": (Location.DEVICE, Location.HOST_NUMA),
        "location_id": (0, -3),
        "win32_security_attributes": (0, 2**64 - 8),
        "max_size": (0, 2**40 + 1),
        "usage": (0, 2),
    }
    for name, (default, value) in fields.items():
        assert getattr(props, f"get_{name}")() == default
        getattr(props, f"set_{name}")(value)
    assert all(getattr(props, f"get_{name}")() == value for name, (_, value) in fields.items())
    assert (props.maxSize, props.allocType) == (2**40 + 1, Allocation.MANAGED)


def test_every_field_reaches_the_driver_at_its_place():
    script = """
        from support.kinds import new_pool
        new_pool(
            CudaGst.Context.get_default(), handle_types=1, location_type=3, location_id=7,
            win32_security_attributes=2**63 + 5, max_size=2**40 + 1, usage=2,
        )
        print(bytes((ctypes.c_ubyte * 88).in_dll(driver, "standInLastPoolProps")).hex())
    """
    assert bytes.fromhex(on_stand_in(script)) == struct.pack("<iIiiQQH54x", 1, 1, 3, 7, 2**63 + 5, 2**40 + 1, 2)


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"handle_types": Handle.WIN32}, "NOT_SUPPORTED", "WIN32 exists only on Windows"),
        ({"handle_types": Handle.WIN32_KMT | POSIX_FD}, "NOT_SUPPORTED", "WIN32_KMT"),
        ({"handle_types": 64}, "INVALID_VALUE", "no combination"),
        ({"alloc_type": Allocation.INVALID}, "INVALID_VALUE", "PINNED or MANAGED"),
        ({"location_type": Location.INVALID}, "INVALID_VALUE", "no place for a pool"),
        ({"location_id": 99}, "INVALID_DEVICE", "device 99"),
    ],
)
def test_bad_properties(context, fields, code, words):
    with fails(code, words):
        new_pool(context, **fields)


def test_max_size_is_exact(context, stream):
    pool = new_pool(context, max_size=3 * MIB)
    first, second = pool.alloc(stream, 2 * MIB), pool.alloc(stream, MIB)
    with fails("OUT_OF_MEMORY", "1 bytes were asked for", f"0 free of its maxSize of {3 * MIB}"):
        pool.alloc(stream, 1)
    first.close()
    with fails("OUT_OF_MEMORY", f"{2 * MIB} free"):
        pool.alloc(stream, 2**64 - 1)
    assert pool.alloc(stream, 2 * MIB).fill(stream, 0) and second.fill(stream, 0)


def test_settings(context):
    pool = new_pool(context)
    switches = [value for name, value in vars(Attribute).items() if name.startswith("REUSE")]
    assert len(switches) == 3
    for attribute, values in [
        *((switch, (0, 1)) for switch in switches),
        (Attribute.RELEASE_THRESHOLD, (2**64 - 1, 5)),
    ]:
        for value in values:
            pool.set_attribute(attribute, value)
            assert pool.get_attribute(attribute) == value
    for attribute, words in [
        (switches[0], "0 or 1"),
        (Attribute.USED_MEM_CURRENT, "only be read"),
        (Attribute.RESERVED_MEM_CURRENT, "only be read"),
        (Attribute.USED_MEM_HIGH, "only be set to 0"),
    ]:
        with fails("INVALID_VALUE", words):
            pool.set_attribute(attribute, 2)


@pytest.mark.parametrize("wait", ["synchronize", "poll", "close when done", "close at once"])
def test_counters_and_trimming(context, stream, wait):
    pool = new_pool(context)
    pool.set_attribute(Attribute.RELEASE_THRESHOLD, 2**64 - 1)
    done = CudaGst.Event.new(context, 0)
    with held(stream):
        with pool.alloc(stream, 64 * MIB):
            assert pool.get_attribute(Attribute.USED_MEM_CURRENT) == 64 * MIB
        done.record(stream)
        if wait == "close at once":
            stream.close()
    while not (stream.synchronize() if wait == "synchronize" else done.is_done()):
        pass
    time.sleep(0.01)
    if wait == "close when done":
        stream.close()
    pool.trim(2**40)
    assert pool.get_attribute(Attribute.RESERVED_MEM_CURRENT) >= 64 * MIB
    pool.trim(0)
    assert pool.get_attribute(Attribute.RESERVED_MEM_CURRENT) == pool.get_attribute(Attribute.USED_MEM_CURRENT) == 0
    for mark in (Attribute.USED_MEM_HIGH, Attribute.RESERVED_MEM_HIGH):
        assert pool.get_attribute(mark) >= 64 * MIB
        pool.set_attribute(mark, 0)
        assert pool.get_attribute(mark) == 0


def test_out_of_memory_takes_back_what_a_pool_keeps(context, stream):
    pool, size = new_pool(context), free_memory(context) * 6 // 10
    pool.set_attribute(Attribute.RELEASE_THRESHOLD, 2**64 - 1)
    for new in (KINDS["plain"], KINDS["shareable"], KINDS["mapped"]):
        pool.alloc(stream, size).close()
        assert new(stream, size).get_size() == size
    free_memory(context)


def test_a_buffer_keeps_its_pool(context, stream):
    with new_pool(context) as pool:
        buffer = pool.alloc(stream, 4)
    free_memory(context)
    buffer.write(stream, 0, b"kept")
    assert read(buffer, stream) == b"kept"


@pytest.mark.parametrize("streams", [1, 2])
@pytest.mark.parametrize("wait", ["synchronize", "poll", "close"])
def test_a_pool_lasts_until_its_last_block_is_freed(context, streams, wait):
    for _ in range(4):
        stream, other = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
        with held(stream):
            with new_pool(context) as pool, pool.alloc(stream if streams == 1 else other, MIB) as buffer:
                buffer.fill(stream, 0)
            context.trim()
            if wait == "close":
                stream.close()
        if wait == "synchronize":
            context.synchronize()
        time.sleep(0.01)
        # Making a pool destroys those that are due.
        assert new_pool(context).alloc(other, MIB).fill(other, 0)


@pytest.mark.parametrize("is_busy_at_the_drop", [False, True])
@pytest.mark.parametrize("kind", ["own", "wrapped", "wrapped anew"])
def test_a_pool_goes_whole_while_its_stream_has_other_work(context, stream, raw_stream, kind, is_busy_at_the_drop):
    """The program never waits for the free, without which the driver would put the pool's end off, and crash later."""
    user = CudaGst.Stream.new(context) if kind == "own" else CudaGst.Stream.new_wrapped(context, raw_stream)
    event, before = CudaGst.Event.new(context, 0), free_memory(context)

    @contextlib.contextmanager
    def busy():
        # Holding it directly would give its handle away.
        with held(stream):
            yield event.record(stream), user.wait_event(event)

    with busy() if is_busy_at_the_drop else contextlib.nullcontext(), new_pool(context) as pool:
        pool.alloc(user, 256 * MIB).close()
        if kind == "wrapped anew":
            user.close()
            user = CudaGst.Stream.new_wrapped(context, raw_stream)
    spin(user.is_done)
    with busy():
        context.trim()
        assert context.get_free_memory() > before - 64 * MIB
    with user:
        assert user.synchronize()


@pytest.mark.parametrize("wait", ["stream.synchronize()", "context.synchronize()", "context.trim()"])
def test_after_a_wait_a_pool_goes_though_its_stream_is_held(wait):
    on_stand_in(f"""
        from support.kinds import new_pool
        context = CudaGst.Context.get_default()
        stream, pool = CudaGst.Stream.new(context), new_pool(context)
        pool.alloc(stream, MIB).close()
        {wait}
        with held(stream):
            before = live("pool")
            pool.close()
            context.trim()
            assert live("pool") == before - 1
    """)


@pytest.mark.parametrize(
    ("streams", "call"), [(1, "cuMemFreeAsync"), (2, "cuMemFreeAsync"), (2, "cuStreamSynchronize")]
)
def test_a_pool_is_kept_if_a_free_has_failed(streams, call):
    on_stand_in(f"""
        from support.kinds import new_pool
        context = CudaGst.Context.get_default()
        streams = [CudaGst.Stream.new(context) for _ in range({streams})]
        buffer = new_pool(context).alloc(streams[0], MIB)
        assert buffer.fill(streams[-1], 0) and context.synchronize()
        before = live("pool")
        driver.standInFail(b"{call}", 999)
        buffer.close()
        context.synchronize()
        assert live("pool") == before
    """)


def test_a_stream_of_another_context(context, other_context):
    with fails("INVALID_CONTEXT", "different contexts"):
        new_pool(context).alloc(CudaGst.Stream.new(other_context), 1)


@needs_cuda_13
@pytest.mark.parametrize(
    ("fields", "memory_type"),
    [
        ({"location_type": Location.HOST}, "HOST"),
        ({"location_type": Location.HOST_NUMA}, "HOST"),
        ({"alloc_type": Allocation.MANAGED}, "UNIFIED"),
    ],
)
def test_pools_of_other_memory(context, stream, fields, memory_type):
    pool, pinned = new_pool(context, **fields), CudaGst.Buffer.new_pinned(context, 4)
    first, second = pool.alloc(stream, 4), pool.alloc(stream, 4)
    with held(stream):
        first.write(stream, 0, b"abcd")
        second.copy_from(stream, first)
        pinned.copy_from(stream, second)
    assert first.get_memory_type() == getattr(CudaGst.memorytype, memory_type)
    assert read(second, stream) == bytes(second) == bytes(pinned) == b"abcd"


def test_its_own_device_has_access(context):
    pool, device = new_pool(context), context.get_device()
    assert pool.set_access(device, Access.READWRITE) and pool.get_access(device) == Access.READWRITE
    with fails("NOT_SUPPORTED", "always has READWRITE"):
        pool.set_access(device, Access.NONE)


def test_access_for_another_device():
    script = """
        from support.kinds import Access, new_pool
        context, device = CudaGst.Context.get_default(), CudaGst.Device.new(1)
        pool, near, far = new_pool(context), CudaGst.Stream.new(context), CudaGst.Stream.new(device.get_context())
        buffer = pool.alloc(near, 2)
        near.synchronize()
        with fails("INVALID_VALUE", "device 1 has no access", "set_access()"):
            buffer.fill(far, 1)
        pool.set_access(device, Access.READWRITE)
        assert pool.get_access(device) == Access.READWRITE
        buffer.fill(far, 1)
        pool.set_access(device, Access.NONE)
        with fails("INVALID_VALUE", "no access"):
            read(buffer, far)
        print(read(buffer, near))
    """
    assert on_stand_in(script) == "b'\\x01\\x01'\n"


def test_buffer_new_keeps_its_memory_until_it_is_trimmed(context, stream):
    before = free_memory(context)
    CudaGst.Buffer.new(stream, 256 * MIB).close()
    context.synchronize()
    if context.get_device().get_name() == "Stand-in GPU":
        pytest.skip("the stand-in's pools hold no freed memory")
    assert context.get_free_memory() <= before - 200 * MIB
    assert free_memory(context) >= before - 64 * MIB


def test_buffer_new_leaves_the_default_pool_alone():
    script = """
        context = CudaGst.Context.get_default()
        def default_pool():
            with current(context):
                pool, values = c_void_p(make("cuDeviceGetDefaultMemPool", 0)), [ctypes.c_uint64() for _ in range(8)]
                for attribute, value in enumerate(values, 1):
                    call("cuMemPoolGetAttribute", pool, attribute, byref(value))
            return [value.value for value in values]
        before, stream = default_pool(), CudaGst.Stream.new(context)
        buffer = CudaGst.Buffer.new(stream, MIB)
        print(default_pool() == before)
    """
    assert isolated(script) == "True\n"


def test_the_handle_is_the_drivers(context):
    pool, threshold = new_pool(context), c_uint64()
    pool.set_attribute(Attribute.RELEASE_THRESHOLD, 12345)
    with current(context):
        call("cuMemPoolGetAttribute", c_void_p(pool.get_handle()), int(Attribute.RELEASE_THRESHOLD), byref(threshold))
    assert threshold.value == 12345
