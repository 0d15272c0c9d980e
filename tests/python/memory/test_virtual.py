"""Reservations, physical memory, mappings, and buffers that grow."""

import os

import numpy as np
import pytest
from support import ONE, CudaGst, fails, free_memory, held, kernel_from, on_stand_in, open_descriptors, read
from support.kinds import POSIX_FD, Access, map_whole

Buffer, Physical, Reservation = CudaGst.Buffer, CudaGst.PhysicalMemory, CudaGst.Reservation
Granularity = CudaGst.memAllocationGranularity_flags


@pytest.fixture
def unit(context):
    return context.get_granularity(Granularity.MINIMUM)


def test_sizes_and_offsets_are_checked(context, unit):
    assert unit > 0 and context.get_granularity(Granularity.RECOMMENDED) % unit == 0
    reservation, memory = Reservation.new(context, 2 * unit, 1 << 30), Physical.new(context, 2 * unit, 0)
    assert reservation.get_address() % (1 << 30) == 0 and reservation.get_size() == memory.get_size() == 2 * unit
    for words, action, *arguments in [
        (f"granularity, {unit}", Reservation.new, context, unit + 1, 0),
        ("no power of two", Reservation.new, context, unit, 3 * unit),
        (f"granularity, {unit}", Physical.new, context, 1, 0),
        ("the offset is 1", reservation.map, 1, memory, Access.READWRITE),
        ("do not fit", reservation.map, unit, memory, Access.READWRITE),
        ("do not fit", reservation.map, 2**64 - unit, memory, Access.READWRITE),
        ("NONE, READ or READWRITE", reservation.map, 0, memory, Access.MAX),
        (f"{2 * unit} bytes", reservation.get_buffer, 2**64 - 1, 2),
    ]:
        with fails("INVALID_VALUE", words):
            action(*arguments)
    with fails("NOT_SUPPORTED", "WIN32"):
        Physical.new(context, unit, CudaGst.memAllocationHandleType.WIN32)
    for action, *arguments in [(Reservation.new, 2**62, 0), (Buffer.new_growable, 0, 2**64 - 1)]:
        with fails("OUT_OF_MEMORY", "addresses"):
            action(context, *arguments)


def test_a_ring_from_one_memory_mapped_twice(context, stream, unit):
    reservation, memory = Reservation.new(context, 2 * unit, 0), Physical.new(context, unit, 0)
    mappings = [reservation.map(offset, memory, Access.READWRITE) for offset in (0, unit)]
    assert [mapping.get_address() - reservation.get_address() for mapping in mappings] == [0, unit]
    ring = reservation.get_buffer(0, 2 * unit)
    for each in (reservation, memory, *mappings):
        each.close()
    free_memory(context)
    ring.write(stream, unit - 2, b"wrap")
    assert ring.read(stream, 0, 2).get_data() == b"ap" and ring.read(stream, unit - 2, 4).get_data() == b"wrap"


def test_copies_and_fills_cross_mappings(context, stream, unit):
    reservation = Reservation.new(context, 3 * unit, 0)
    mappings = [reservation.map(index * unit, Physical.new(context, unit, 0), Access.READWRITE) for index in range(3)]
    whole, other = reservation.get_buffer(0, 3 * unit), Buffer.new(stream, 3 * unit)
    whole.fill32(stream, 0x01010101)
    assert read(mappings[2].get_buffer(), stream) == b"\1" * unit
    data = np.random.default_rng(0).bytes(3 * unit)
    whole.write(stream, 0, data)
    other.copy_from(stream, whole)
    assert read(other, stream) == read(Buffer.new_wrapped(context, whole.get_address(), 3 * unit), stream) == data
    other.copy_2d_from(stream, 64, whole, unit, 64, 3)
    assert other.read(stream, 128, 64).get_data() == data[2 * unit :][:64]


def test_holes_and_overlaps(context, stream, unit):
    reservation, memory = Reservation.new(context, 3 * unit, 0), Physical.new(context, unit, 0)
    first, _last = (reservation.map(offset, memory, Access.READWRITE) for offset in (0, 2 * unit))
    with fails("NOT_MAPPED", f"offset {unit}"):
        reservation.get_buffer(0, 3 * unit)
    with fails("ALREADY_MAPPED", "close that mapping"):
        reservation.map(0, memory, Access.READWRITE)
    first.get_buffer().fill(stream, 8)
    stream.synchronize()
    first.close()
    with fails("NOT_MAPPED", "offset 0"):
        reservation.get_buffer(0, 1)
    with CudaGst.Stream.new(context) as other, held(other):
        assert reservation.map(0, memory, Access.READ).get_buffer().read(stream, 0, 1).get_data() == b"\x08"


def test_access_is_checked_before_the_gpu_could_fault(context, stream, unit):
    source = 'extern "C" __global__ void set(int *x) {} extern "C" __global__ void get(const int *x) {}'
    device, setter, getter = context.get_device(), *(kernel_from(context, source, name) for name in ("set", "get"))
    mapping = Reservation.new(context, unit, 0).map(0, Physical.new(context, unit, 0), Access.READWRITE)
    buffer = mapping.get_buffer().slice(0, 4)
    bound = setter.bind(ONE, [buffer])
    buffer.write(stream, 0, b"kept")
    mapping.set_access(device, Access.READ)
    assert mapping.get_access(device) == Access.READ and buffer.is_read_only() and read(buffer, stream) == b"kept"
    assert getter.launch(stream, ONE, [buffer])
    for action, *arguments in [(buffer.fill, 0), (setter.launch, ONE, [buffer]), (bound.run,)]:
        with fails("INVALID_VALUE", "read-only"):
            action(stream, *arguments)
    mapping.set_access(device, Access.NONE)
    for action, *arguments in [(buffer.read, 0, 1), (getter.launch, ONE, [buffer]), (bound.run,)]:
        with fails("INVALID_VALUE", "access"):
            action(stream, *arguments)
    mapping.set_access(device, Access.READWRITE)
    assert bound.run(stream) and read(buffer, stream) == b"kept"


def test_access_for_another_device():
    script = """
        from support.kinds import Access
        context, device, unit = CudaGst.Context.get_default(), CudaGst.Device.new(1), 2 * MIB
        memory, far = CudaGst.PhysicalMemory.new(context, unit, 0), CudaGst.Stream.new(device.get_context())
        mapping = CudaGst.Reservation.new(context, unit, 0).map(0, memory, Access.READWRITE)
        buffer = mapping.get_buffer().slice(0, 2)
        with fails("INVALID_VALUE", "device 1 has no access"):
            buffer.fill(far, 1)
        mapping.set_access(device, Access.READWRITE)
        buffer.write(far, 0, b"ok")
        print(read(buffer, far))
    """
    assert on_stand_in(script) == "b'ok'\n"


def test_a_mapping_that_failed_can_be_tried_again():
    script = """
        from support.kinds import Access
        context, unit = CudaGst.Context.get_default(), 2 * MIB
        stream, memory = CudaGst.Stream.new(context), CudaGst.PhysicalMemory.new(context, unit, 0)
        reservation = CudaGst.Reservation.new(context, unit, 0)
        driver.standInFail(b"cuMemSetAccess", int(CudaGst.Error.OUT_OF_MEMORY))
        with fails("OUT_OF_MEMORY", "giving device 0"):
            reservation.map(0, memory, Access.READWRITE)
        with held(stream):
            print(reservation.map(0, memory, Access.READWRITE).get_size() == unit)
    """
    assert on_stand_in(script) == "True\n"


def test_what_belongs_to_no_context_is_freed_after_a_wrapped_one_has_gone():
    script = """
        from support.kinds import KINDS
        handle, context = new_raw_context(), CudaGst.Context.get_default()
        context.trim()
        before = live("pool")
        with CudaGst.Context.new_wrapped(handle) as wrapped, CudaGst.Stream.new(wrapped) as stream:
            for kind in ("mapped", "growable", "pooled"):
                KINDS[kind](stream, MIB).close()
        call("cuCtxDestroy_v2", c_void_p(handle))
        context.synchronize()
        print(live("physical"), live("reservation"), live("pool") - before)
    """
    assert on_stand_in(script) == "0 0 0\n"


def test_a_file_descriptor_keeps_the_memory(context, stream, unit):
    with Physical.new(context, unit, POSIX_FD) as memory, map_whole(memory) as buffer:
        buffer.write(stream, 0, b"kept")
        fd = memory.export_fd()
    free_memory(context)
    before = open_descriptors()
    with Physical.new_from_fd(context, fd, unit) as imported:
        assert not os.get_inheritable(fd) and map_whole(imported).read(stream, 0, 4).get_data() == b"kept"
        with fails("NOT_PERMITTED", "imported"):
            imported.export_fd()
    with fails("INVALID_VALUE", "is that its size?"):
        map_whole(Physical.new_from_fd(context, fd, 2 * unit))
    free_memory(context)
    assert open_descriptors() == before
    os.close(fd)
    with fails("INVALID_VALUE", "without POSIX_FILE_DESCRIPTOR"):
        Physical.new(context, unit, 0).export_fd()


def test_a_buffer_grows_in_place_under_queued_work(context, stream, unit):
    buffer, sizes = Buffer.new_growable(context, 5, 1 << 40), []
    buffer.connect("notify::size", lambda it, _: sizes.append(it.get_size()))
    address, early = buffer.get_address(), buffer.slice(0, 5)
    with held(stream):
        buffer.write(stream, 0, b"first")
        for size in (9, 3, 2 * unit + 4):
            buffer.grow(size)
        buffer.write(stream, 2 * unit, b"last")
    assert (sizes, buffer.get_address(), early.get_size()) == ([9, 2 * unit + 4], address, 5)
    assert read(buffer, stream)[:: 2 * unit] == b"fl" and read(early, stream) == b"first"


def test_growth_that_fails_loses_nothing(context, stream):
    buffer = Buffer.new_growable(context, 4, 1 << 40)
    buffer.write(stream, 0, b"kept")
    with fails("INVALID_VALUE", f"max_size of {1 << 40}"):
        buffer.grow((1 << 40) + 1)
    with fails("OUT_OF_MEMORY", "free"):
        buffer.grow(1 << 40)
    for other in (buffer.slice(0, 4), Buffer.new(stream, 4)):
        with fails("INVALID_VALUE", "new_growable()"):
            other.grow(8)
    assert read(buffer, stream) == b"kept"
