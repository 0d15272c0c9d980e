"""A way to make a buffer of each kind, for the tests of what must hold for them all."""

import mmap

import pytest

from support import CudaGst, with_fields
from support.gir_model import chosen_parameters, constructors_of

Buffer, Access = CudaGst.Buffer, CudaGst.memAccess_flags
POSIX_FD = CudaGst.memAllocationHandleType.POSIX_FILE_DESCRIPTOR


def new_pool(context, **fields):
    return CudaGst.MemoryPool.new(context, with_fields(CudaGst.memPoolProps.new(context.get_device()), **fields))


def map_whole(memory):
    reservation = CudaGst.Reservation.new(memory.get_context(), memory.get_size(), 0)
    return reservation.map(0, memory, Access.READWRITE).get_buffer()


def mapped(stream, size):
    context = stream.get_context()
    unit = context.get_granularity(CudaGst.memAllocationGranularity_flags.MINIMUM)
    whole = -(-size // unit) * unit
    return map_whole(CudaGst.PhysicalMemory.new(context, whole, 0)).slice(0, size)


def wrapped(stream, size):
    owner = Buffer.new_shareable(stream.get_context(), size)
    return Buffer.new_wrapped(stream.get_context(), owner.get_address(), size, owner.close)


def registered(stream, size):
    # Unmapped as soon as nothing refers to it, so that a late use cannot go unnoticed.
    pages = mmap.mmap(-1, max(size, 1), mmap.MAP_PRIVATE)
    return Buffer.new_registered(stream.get_context(), memoryview(pages)[:size])


def from_size(constructor):
    new = getattr(Buffer, constructor.node.get("name"))
    return lambda stream, size: new(stream.get_context(), size)


KINDS = {
    "plain": Buffer.new,
    "pooled": lambda stream, size: new_pool(stream.get_context()).alloc(stream, size),
    "registered": registered,
    "growable": lambda stream, size: Buffer.new_growable(stream.get_context(), size, 2 * size),
    "mapped": mapped,
    "wrapped": wrapped,
}
# A constructor that takes only a context and a size, such as new_pinned, needs no entry.
KINDS |= {
    constructor.name.removeprefix("Buffer.new_"): from_size(constructor)
    for constructor in constructors_of("Buffer")
    if [each.name for each in chosen_parameters(constructor)] == ["context", "size"]
}


def each_kind(name="new", but=()):
    kinds = {kind: new for kind, new in KINDS.items() if kind not in but}
    return pytest.mark.parametrize(name, kinds.values(), ids=kinds)
