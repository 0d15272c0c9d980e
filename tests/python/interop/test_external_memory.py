"""Memory that Vulkan exported, as buffers and as images."""

import os

import numpy as np
import pytest
from support import (
    MIB,
    ONE,
    CudaGst,
    GLib,
    fails,
    free_memory,
    held,
    kernel_from,
    needs_gpu,
    on_stand_in,
    open_descriptors,
    read,
    with_fields,
)
from support.exporter import (
    Headless,
    Kind,
    MemoryType,
    SemaphoreType,
    exported,
    image_desc,
    import_memory,
    members,
    open_vulkan,
    start,
)
from support.images import Extent, Flags, Format, fill_with_noise, lengths, levels_of, noise

ExternalMemory, Channels = CudaGst.ExternalMemory, CudaGst.ChannelFormatDesc
either_way = pytest.mark.parametrize("dedicated", [True, False], ids=["dedicated", "at an offset"])


@pytest.fixture(scope="module", autouse=True)
def vulkan():
    start(open_vulkan)


@either_way
def test_a_buffer_both_ways(context, stream, dedicated):
    theirs, data = Headless.Memory.new_buffer(1000, dedicated), os.urandom(1000)
    theirs.write(0, GLib.Bytes(data))
    with import_memory(context, theirs, dedicated) as memory:
        assert (memory.get_size(), memory.is_dedicated()) == (theirs.get_size(), dedicated)
        buffer, middle = memory.get_buffer(theirs.get_offset(), 1000), memory.get_buffer(theirs.get_offset() + 3, 5)
    free_memory(context)
    assert read(buffer, stream) == data
    with fails("INVALID_VALUE", "overlap"):
        middle.copy_from(stream, buffer.slice(0, 5))
    with held(stream):
        middle.fill(stream, 7)
        buffer.close(), middle.close(), context.trim()
    stream.synchronize()
    assert theirs.read(0).get_data() == data[:3] + b"\7" * 5 + data[8:]


IMAGES = {
    "2D": (4, (8, 8, 8, 8, Kind.UNSIGNED), (37, 21, 0), 0, 6),
    "bytes": (1, (8, 0, 0, 0, Kind.UNSIGNED), (1001, 333, 0), 0, 10),
    "half": (2, (16, 0, 0, 0, Kind.FLOAT), (75, 3, 0), 0, 3),
    "normalized": (4, (8, 8, 8, 8, Kind.UNSIGNED_NORMALIZED_8X4), (37, 21, 0), 0, 2),
    "attachment": (4, (8, 8, 8, 8, Kind.UNSIGNED), (641, 479, 0), Flags.COLOR_ATTACHMENT, 4),
    "3D": (16, (32, 32, 32, 32, Kind.FLOAT), (19, 11, 7), 0, 5),
    "layered": (8, (16, 16, 16, 16, Kind.UNSIGNED), (37, 21, 3), Flags.LAYERED, 1),
    "layered, with levels": (4, (8, 8, 8, 8, Kind.UNSIGNED), (37, 21, 3), Flags.LAYERED, 6),
    "layered, with some levels": (4, (8, 8, 8, 8, Kind.UNSIGNED), (300, 201, 3), Flags.LAYERED, 3),
    "cubemap": (4, (8, 8, 8, 8, Kind.UNSIGNED), (37, 37, 6), Flags.CUBEMAP, 2),
}


def shared_image(context, kind, dedicated, more_flags=0):
    size, channels, (width, height, depth), flags, count = IMAGES[kind]
    depths = (0, depth) if flags & (Flags.LAYERED | Flags.CUBEMAP) else (depth, 0)
    theirs = Headless.Memory.new_image(size, width, height, *depths, count, dedicated, flags & Flags.COLOR_ATTACHMENT)
    desc = image_desc(
        (width, height, depth), channels, flags=flags | more_flags, num_levels=count, offset=theirs.get_offset()
    )
    with import_memory(context, theirs, dedicated) as memory:
        return theirs, memory.get_mipmapped_array(desc)


@either_way
@pytest.mark.parametrize("kind", IMAGES)
def test_every_level_is_copied_both_ways(context, stream, kind, dedicated):
    theirs, mipmap = shared_image(context, kind, dedicated)
    levels = levels_of(mipmap)
    mipmap.close(), free_memory(context)
    written = [os.urandom(level.get_size()) for level in levels]
    for number, data in enumerate(written):
        theirs.write(number, GLib.Bytes(data))
    assert [level.read(stream).get_data() == data for level, data in zip(levels, written, strict=True)] == [True] * len(
        levels
    )
    written = [fill_with_noise(level, stream).tobytes() for level in levels]
    stream.synchronize()
    assert [theirs.read(number).get_data() == data for number, data in enumerate(written)] == [True] * len(levels)


LEVEL_KERNELS = """
extern "C" __global__ void load(cudaTextureObject_t t, float level, uchar4 *out) {
    float x = (blockIdx.x + 0.5f) / gridDim.x, y = (blockIdx.y + 0.5f) / gridDim.y;
    out[blockIdx.y * gridDim.x + blockIdx.x] = tex2DLod<uchar4>(t, x, y, level);
}
extern "C" __global__ void store(cudaSurfaceObject_t s, const uchar4 *in) {
    surf2Dwrite(in[blockIdx.y * gridDim.x + blockIdx.x], s, 4 * blockIdx.x, blockIdx.y);
}"""


@needs_gpu
@either_way
@pytest.mark.parametrize("kind", ["2D", "attachment"])
def test_kernels_read_and_write_every_level(context, stream, kind, dedicated):
    theirs, mipmap = shared_image(context, kind, dedicated, Flags.SURFACE_LOAD_STORE)
    load, store = (kernel_from(context, LEVEL_KERNELS, name) for name in ("load", "store"))
    levels, texture = levels_of(mipmap), CudaGst.Texture.new_from_mipmapped_array(mipmap, None, None)
    grids = [CudaGst.LaunchConfig.new(lengths(level)[:2], [1]) for level in levels]
    from_vulkan, from_cuda = ([noise(level.get_shape(), "uint8") for level in levels] for _ in range(2))
    for number, values in enumerate(from_vulkan):
        theirs.write(number, GLib.Bytes(values.tobytes()))
    for number, values in enumerate(from_vulkan):
        out = CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, values.shape)
        load.launch(stream, grids[number], [texture, number, out])
        assert np.array_equal(out.numpy(stream), values)
    for level, grid, values in zip(levels, grids, from_cuda, strict=True):
        store.launch(stream, grid, [CudaGst.Surface.new(level), CudaGst.Tensor.from_numpy(stream, values)])
    stream.synchronize()
    for number, values in enumerate(from_cuda):
        assert theirs.read(number).get_data() == values.tobytes()


@needs_gpu
def test_a_texture_stays_within_the_levels_that_vulkan_made(context, stream):
    theirs, mipmap = shared_image(context, "layered, with some levels", True)
    source = "__global__ void k(cudaTextureObject_t t, uchar4 *out) { *out = tex2DLayeredLod<uchar4>(t, 0, 0, 2, 9); }"
    last, out = noise(mipmap.get_level(2).get_shape(), "uint8"), CudaGst.Buffer.new(stream, 4)
    theirs.write(2, GLib.Bytes(last.tobytes()))
    kernel_from(context, source, "k").launch(
        stream, ONE, [CudaGst.Texture.new_from_mipmapped_array(mipmap, None, None), out]
    )
    assert read(out, stream) == last[2, 0, 0].tobytes()


def test_offsets_and_sizes_are_checked(context):
    theirs = Headless.Memory.new_image(4, 256, 256, 0, 0, 1, False, False)
    memory, size, offset = import_memory(context, theirs, False), theirs.get_size(), theirs.get_offset()
    assert memory.get_buffer(size, 0).get_size() == 0
    for place in [(0, size + 1), (size, 1), (2**64 - 1, 2)]:
        with fails("INVALID_VALUE", "do not fit", str(size)):
            memory.get_buffer(*place)
    for words, extent, fields in [
        (f"in the {size} bytes", (256, 257, 0), {"offset": offset}),
        ("with 2 levels", (256, 256, 0), {"offset": offset, "num_levels": 2}),
        (f"at offset {2**64 - 512}", (1, 1, 0), {"offset": 2**64 - 512}),
        ("multiple of 512", (1, 1, 0), {"offset": 1}),
        ("levels, not 0", (16, 16, 0), {"num_levels": 0}),
        ("1 to 5 levels", (16, 16, 0), {"num_levels": 6}),
        ("width of at least 1", (0, 0, 0), {}),
        ("no combination", (1, 1, 0), {"flags": 16}),
    ]:
        with fails("INVALID_VALUE", words):
            memory.get_mipmapped_array(image_desc(extent, **fields))
    with fails("INVALID_VALUE", "kind is NONE"):
        memory.get_mipmapped_array(CudaGst.ExternalMemoryMipmappedArrayDesc.new())
    with exported(theirs) as fd:
        for wrong in (0, size + 4 * MIB):
            with fails("INVALID_VALUE", f"not memory of {wrong} bytes"):
                ExternalMemory.new_from_fd(context, MemoryType.OPAQUE_FD, fd, wrong, False)


def test_channel_formats():
    for kind, prefix in [(Kind.SIGNED, "SIGNED"), (Kind.UNSIGNED, "UNSIGNED")]:
        for bits in (8, 16, 32):
            for count in (1, 2, 4):
                desc = Channels.new(*[bits] * count, *[0] * (4 - count), kind)
                assert desc.to_array_format() == getattr(Format, f"{prefix}_INT{bits}")
    for *desc, format in [
        (16, 16, 0, 0, Kind.FLOAT, Format.HALF),
        (32, 0, 0, 0, Kind.FLOAT, Format.FLOAT),
        (8, 0, 0, 0, Kind.UNSIGNED_NORMALIZED_8X1, Format.UNORM_INT8X1),
        (16, 16, 16, 16, Kind.SIGNED_NORMALIZED_16X4, Format.SNORM_INT16X4),
        (10, 10, 10, 2, Kind.UNSIGNED_NORMALIZED_1010102, Format.UNORM_INT_101010_2),
        (8, 8, 8, 8, Kind.UNSIGNED_BLOCK_COMPRESSED_1, Format.BC1_UNORM),
        (8, 8, 0, 0, Kind.SIGNED_BLOCK_COMPRESSED_5, Format.BC5_SNORM),
        (16, 16, 16, 0, Kind.UNSIGNED_BLOCK_COMPRESSED_6H, Format.BC6H_UF16),
        (8, 8, 8, 8, Kind.UNSIGNED_BLOCK_COMPRESSED_7_SRGB, Format.BC7_UNORM_SRGB),
    ]:
        assert Channels.new(*desc).to_array_format() == format
    for *desc, words in [
        (8, 8, 8, 0, Kind.UNSIGNED, "three channels"),
        (5, 6, 5, 0, Kind.UNSIGNED, "mixed widths"),
        (8, 0, 8, 0, Kind.UNSIGNED, "no gap"),
        (0, 0, 0, 0, Kind.SIGNED, "start at x"),
        (8, 0, 0, 0, Kind.FLOAT, "16 or 32 bits, not 8"),
        (-8, 0, 0, 0, Kind.SIGNED, "not -8"),
        (8, 8, 0, 0, Kind.UNSIGNED_NORMALIZED_8X4, "[8, 8, 8, 8] bits"),
    ]:
        with fails("INVALID_VALUE", words):
            Channels.new(*desc).to_array_format()
    with fails("NOT_SUPPORTED", "NV12"):
        Channels.new(8, 8, 8, 0, Kind.NV12).to_array_format()


def test_each_field_reads_back():
    format = with_fields(Channels.new(0, 0, 0, 0, Kind.NONE), x=1, y=2, z=3, w=4, kind=Kind.FLOAT)
    extent = with_fields(Extent.new(0, 0, 0), width=5, height=6, depth=2**40)
    desc = with_fields(image_desc((0, 0, 0)), offset=2**41, format_desc=format, extent=extent, flags=34, num_levels=7)
    format.set_x(9)
    format = desc.get_format_desc()
    assert [getattr(format, f"get_{name}")() for name in ("x", "y", "z", "w", "kind")] == [1, 2, 3, 4, Kind.FLOAT]
    assert (desc.get_offset(), lengths(desc), desc.get_flags(), desc.get_num_levels()) == (2**41, (5, 6, 2**40), 34, 7)


def test_the_driver_gets_each_field():
    script = """
        import struct
        from support.exporter import *
        def last(name, layout):
            return struct.unpack_from(layout, (ctypes.c_char * 128).in_dll(driver, f"standInLast{name}").raw)
        context, theirs = CudaGst.Context.get_default(), Headless.Memory.new_buffer(99999, True)
        desc = image_desc((9, 9, 12), (16, 16, 0, 0, Kind.FLOAT), offset=1024, flags=39, num_levels=4)
        import_memory(context, theirs, True).get_mipmapped_array(desc)
        print(*last("MemoryHandle", "I20xQI"), *last("MipmappedDesc", "4Q3I4xI"))
        memory = CudaGst.ExternalMemory.new_from_fd(context, MemoryType.DMABUF_FD, theirs.export_fd(), 512, True)
        print(*last("MemoryHandle", "I20xQI"))
        with fails("NOT_SUPPORTED", "DMABUF_FD"):
            memory.get_mipmapped_array(desc)
    """
    assert on_stand_in(script, STAND_IN_DMABUF=1) == "1 99999 1 1024 9 9 12 16 2 39 4\n9 512 0\n"


def test_a_dma_bufs_descriptor_is_closed_with_the_import():
    script = """
        from support.exporter import *
        from support import open_descriptors
        context, theirs = CudaGst.Context.get_default(), Headless.Memory.new_buffer(512, False)
        with exported(theirs) as fd:
            before = open_descriptors()
            with CudaGst.ExternalMemory.new_from_fd(context, MemoryType.DMABUF_FD, fd, 512, False):
                print(open_descriptors() - before)
            with fails("INVALID_VALUE"):
                CudaGst.ExternalMemory.new_from_fd(context, MemoryType.DMABUF_FD, fd, 1 << 30, False)
            context.synchronize()
            print(open_descriptors() - before)
    """
    assert on_stand_in(script, STAND_IN_DMABUF=1) == "1\n0\n"


def test_every_handle_type_is_passed_on_or_refused_by_name(context):
    def attempt(new, name, kind, *rest):
        with fails("NOT_SUPPORTED", f"_HANDLE_TYPE_{name} "):
            new(context, kind, *rest)

    memory_types, semaphore_types = members(MemoryType), members(SemaphoreType)
    assert (len(memory_types), len(semaphore_types)) == (9, 10)
    theirs = Headless.Memory.new_buffer(16, True)
    with exported(theirs) as fd:
        # The driver itself refuses DMABUF_FD on all but the newest Jetson boards.
        for name in set(memory_types) - {"OPAQUE_FD"}:
            attempt(ExternalMemory.new_from_fd, name, memory_types[name], fd, 16, True)
    for name in set(semaphore_types) - {"OPAQUE_FD", "TIMELINE_SEMAPHORE_FD"}:
        attempt(CudaGst.ExternalSemaphore.new_from_fd, name, semaphore_types[name], -1)


def test_a_thousand_imports_leave_the_descriptors_as_they_were(context):
    memory, semaphore = Headless.Memory.new_buffer(MIB, True), Headless.Semaphore.new(True)

    def as_memory(fd, size=MIB, kind=MemoryType.OPAQUE_FD):
        ExternalMemory.new_from_fd(context, kind, fd, size, True).close()

    def as_semaphore(fd):
        CudaGst.ExternalSemaphore.new_from_fd(context, SemaphoreType.TIMELINE_SEMAPHORE_FD, fd).close()

    with exported(memory) as memory_fd, exported(semaphore) as semaphore_fd, open(os.devnull) as nothing:
        as_memory(memory_fd), as_semaphore(semaphore_fd)
        given = (memory_fd, semaphore_fd, nothing.fileno())
        before = free_memory(context), open_descriptors(), [os.readlink(f"/proc/self/fd/{fd}") for fd in given]
        for _ in range(125):
            as_memory(memory_fd), as_semaphore(semaphore_fd)
            for code, action, *arguments in [
                ("INVALID_VALUE", as_memory, nothing.fileno()),
                ("INVALID_VALUE", as_memory, memory_fd, 0),
                ("INVALID_VALUE", as_memory, memory_fd, 64 * MIB),
                ("NOT_SUPPORTED", as_memory, memory_fd, MIB, MemoryType.DMABUF_FD),
                ("INVALID_VALUE", as_semaphore, nothing.fileno()),
                ("INVALID_VALUE", as_semaphore, -1),
            ]:
                with fails(code):
                    action(*arguments)
        assert free_memory(context) > before[0] - 4 * MIB
        assert (open_descriptors(), [os.readlink(f"/proc/self/fd/{fd}") for fd in given]) == before[1:]


def test_nothing_is_left_behind():
    script = """
        from support.exporter import *
        context = CudaGst.Context.get_default()
        memory = import_memory(context, Headless.Memory.new_buffer(4096, True), True)
        level, semaphore = memory.get_mipmapped_array(image_desc((4, 4, 0))).get_level(0), new_semaphore(context)[1]
        for each in (memory, level, semaphore):
            each.close(), free_memory(context)
            print(live("external"), live("image"), live("semaphore"))
    """
    assert on_stand_in(script) == "1 1 1\n0 0 1\n0 0 0\n"


@needs_gpu
def test_the_example_takes_no_gpu_but_the_one_that_it_is_given():
    with pytest.raises(GLib.Error, match="UUID"):
        Headless.vulkan_start(GLib.Bytes.new(bytes(16)))
