"""The other side of an import: Vulkan on a GPU, and its imitation beside the stand-in driver."""

import contextlib
import os

import gi
import pytest

from support import ON_STAND_IN, CudaGst, GLib, free_memory, with_fields
from support.images import Extent

gi.require_version("Headless", "1.0")
from gi.repository import Headless

MemoryType, SemaphoreType = CudaGst.externalMemoryHandleType, CudaGst.externalSemaphoreHandleType
Kind = CudaGst.ChannelFormatKind


def open_vulkan():
    return Headless.vulkan_start(CudaGst.Context.get_default().get_device().get_uuid())


def start(api, *arguments):
    try:
        api(*arguments)
    except GLib.Error as error:
        pytest.skip(error.message)


@contextlib.contextmanager
def opengl(context):
    start(Headless.gl_start, ON_STAND_IN)
    yield Headless
    # What was dropped is unregistered while OpenGL's context is still there.
    free_memory(context)
    Headless.gl_stop()


@contextlib.contextmanager
def exported(thing):
    fd = thing.export_fd()
    try:
        yield fd
    finally:
        os.close(fd)


def import_memory(context, memory, dedicated):
    with exported(memory) as fd:
        return CudaGst.ExternalMemory.new_from_fd(context, MemoryType.OPAQUE_FD, fd, memory.get_size(), dedicated)


def new_semaphore(context, timeline=True):
    """Vulkan's, and ours."""
    start(open_vulkan)
    theirs = Headless.Semaphore.new(timeline)
    with exported(theirs) as fd:
        kind = SemaphoreType.TIMELINE_SEMAPHORE_FD if timeline else SemaphoreType.OPAQUE_FD
        return theirs, CudaGst.ExternalSemaphore.new_from_fd(context, kind, fd)


def image_desc(extent, channels=(8, 8, 8, 8, Kind.UNSIGNED), **fields):
    format, desc = CudaGst.ChannelFormatDesc.new(*channels), CudaGst.ExternalMemoryMipmappedArrayDesc.new()
    return with_fields(desc, extent=Extent.new(*extent), format_desc=format, **fields)


def wait_for(value, **fields):
    return with_fields(CudaGst.ExternalSemaphoreWaitParams.new(), fence_value=value, **fields)


def signal_of(value, **fields):
    return with_fields(CudaGst.ExternalSemaphoreSignalParams.new(), fence_value=value, **fields)


def members(enum):
    return {name: getattr(enum, name) for name in dir(enum) if name.isupper()}
