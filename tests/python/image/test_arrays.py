"""Arrays and mipmapped arrays, and the copies to and from them."""

from ctypes import c_void_p

import numpy as np
import pytest
from support import MIB, CudaGst, call, current, fails, free_memory, held, make, read
from support.images import (
    FORMATS,
    SHAPES,
    Extent,
    Flags,
    Format,
    fill_with_noise,
    lengths,
    levels_of,
    new_array,
    new_mipmap,
    noise,
)
from support.kinds import each_kind

Array, Tensor = CudaGst.Array, CudaGst.Tensor


@pytest.mark.parametrize("kind", SHAPES)
def test_every_format_makes_the_round_trip(context, stream, kind):
    extent, flags = SHAPES[kind]
    for dtype in FORMATS:
        for channels in (1, 2, 4):
            array, twin = (new_array(context, dtype, channels, extent, flags) for _ in range(2))
            values = fill_with_noise(array, stream)
            assert (array.get_format(), array.get_channels(), array.get_flags()) == (FORMATS[dtype], channels, flags)
            assert (lengths(array), array.get_size(), values.dtype) == (extent, values.nbytes, dtype)
            assert values.shape == tuple(n for n in (*extent[::-1], channels * (channels > 1)) if n)
            twin.copy_from(stream, array)
            assert np.array_equal(twin.numpy(stream), values) and array.read(stream).get_data() == values.tobytes()


@pytest.mark.parametrize(
    ("name", "channels", "shape"),
    [
        ("UNORM_INT8X4", 4, [7, 13, 4]),
        ("SNORM_INT16X2", 2, [7, 13, 2]),
        ("UNORM_INT_101010_2", 4, [7, 13]),
        ("BC1_UNORM", 4, [2, 4, 8]),
        ("BC4_SNORM", 1, [2, 4, 8]),
        ("BC6H_UF16", 3, [2, 4, 16]),
    ],
)
def test_normalized_and_compressed_formats(context, stream, name, channels, shape):
    array = Array.new(context, getattr(Format, name), channels, Extent.new(13, 7, 0), 0)
    values = fill_with_noise(array, stream)
    assert array.get_shape() == shape and np.array_equal(array.numpy(stream), values)
    edge = 4 if name.startswith("BC") else 1
    assert np.array_equal(array.slice(8, 4, 0, Extent.new(5, 3, 0)).numpy(stream), values[4 // edge :, 8 // edge :])


@each_kind()
def test_copies_with_each_kind_of_buffer(context, stream, new):
    array, buffer = new_array(context, extent=(5, 3, 2)), new(stream, 140)
    values = fill_with_noise(array, stream)
    buffer.fill(stream, 0)
    with held(stream):
        array.copy_to_buffer(stream, buffer.slice(1, 135), 23)
    rows = np.frombuffer(read(buffer, stream), np.uint8)[1:139].reshape(6, 23)
    assert np.array_equal(rows[:, :20].reshape(values.shape), values) and not rows[:, 20:].any()
    array.copy_from_buffer(stream, buffer, 0)
    assert array.read(stream).get_data() == read(buffer, stream)[:120]


VIEWS = {
    "packed": lambda it: it.reshape(-1)[:120].reshape(3, 4, 5, 2),
    "box": lambda it: it[1:4, 2:6, 1:6, :],
    "every other row": lambda it: it[:3, ::2, :5],
    "every other texel": lambda it: it[:3, :4, ::2],
    "flipped": lambda it: it[2::-1, 3::-1, :5],
    "swapped channels": lambda it: it[:3, :4, :5, ::-1],
    "transposed": lambda it: it.transpose(1, 0, 2, 3)[:3, :4, :5],
}


@pytest.mark.parametrize("cut", VIEWS.values(), ids=VIEWS)
def test_copies_with_tensors_of_any_strides(context, stream, cut):
    array, whole = new_array(context, "int16", 2, (5, 4, 3)), noise((5, 8, 10, 2), "int16")
    tensor, part = Tensor.from_numpy(stream, whole), cut(whole)
    offset = part.ctypes.data - whole.ctypes.data
    view = Tensor.new_from_buffer(tensor.get_buffer(), tensor.get_dtype(), part.shape, part.strides, offset)
    array.copy_from_tensor(stream, view)
    assert np.array_equal(array.numpy(stream), part)
    part[...] = fill_with_noise(array, stream)
    array.copy_to_tensor(stream, view)
    assert np.array_equal(tensor.numpy(stream), whole)


def test_a_single_channel_may_have_its_axis(context, stream):
    array, values = new_array(context, "float32", 1, (1, 0, 3), Flags.LAYERED), noise((3, 1, 1), "float32")
    array.copy_from_tensor(stream, Tensor.from_numpy(stream, values))
    assert np.array_equal(array.numpy(stream), values[..., 0])


def test_slices(context, stream):
    cube = new_array(context, "uint16", 2, (6, 6, 6), Flags.CUBEMAP)
    values, face = fill_with_noise(cube, stream), cube.slice(0, 0, 4, Extent.new(6, 6, 0))
    values[4, 2:5, 1:3] = fill_with_noise(face.slice(1, 2, 0, Extent.new(2, 3, 0)), stream)
    cube.slice(0, 0, 1, Extent.new(6, 6, 1)).copy_from(stream, face)
    with Array.new_wrapped(context, cube.get_handle()) as twin:
        cube.slice(0, 0, 2, Extent.new(6, 6, 1)).copy_from(stream, twin.slice(0, 0, 4, Extent.new(6, 6, 1)))
    values[1] = values[2] = values[4]
    assert np.array_equal(cube.numpy(stream), values)
    cube.close()
    assert np.array_equal(face.numpy(stream), values[4])
    for place in [(1, 0, 0), (0, 1, 0), (0, 0, 1), (2**64 - 1, 0, 0)]:
        with fails("INVALID_VALUE", "do not fit"):
            face.slice(*place, Extent.new(6, 6, 0))
    with fails("INVALID_VALUE", "overlap"):
        face.slice(0, 0, 0, Extent.new(3, 3, 0)).copy_from(stream, face.slice(2, 2, 0, Extent.new(3, 3, 0)))
    with fails("INVALID_VALUE", "only for copies"):
        CudaGst.Texture.new_from_array(face, None, None)
    with fails("INVALID_VALUE", "cut through"):
        Array.new(context, Format.BC1_UNORM, 4, Extent.new(8, 8, 0), 0).slice(2, 0, 0, Extent.new(4, 4, 0))


@pytest.mark.parametrize("kind", SHAPES)
def test_levels(context, stream, kind):
    (width, height, depth), flags = SHAPES[kind]
    count = width.bit_length()
    with new_mipmap(context, count, "float16", 2, (width, height, depth), flags) as mipmap:
        levels = levels_of(mipmap)
        assert lengths(mipmap) == (width, height, depth) and len(levels) == count
        with fails("INVALID_VALUE", f"no level {count}"):
            mipmap.get_level(count)
    written = [fill_with_noise(level, stream) for level in levels]
    for number, (level, values) in enumerate(zip(levels, written, strict=True)):
        halved = [n and max(n >> number, 1) for n in (width, height, depth)]
        assert lengths(level) == (*halved[:2], depth if flags else halved[2]) and level.get_flags() == flags
        assert np.array_equal(level.numpy(stream), values)
    for wrong in (0, count + 1):
        with fails("INVALID_VALUE", f"1 to {count} levels, not {wrong}"):
            new_mipmap(context, wrong, extent=(width, height, depth), flags=flags)


@pytest.mark.parametrize(
    ("extent", "flags", "words"),
    [
        ((0, 4, 0), 0, "width of at least 1"),
        ((4, 0, 4), 0, "only a LAYERED"),
        ((4, 4, 0), Flags.LAYERED, "number of layers"),
        ((4, 5, 6), Flags.CUBEMAP, "square"),
        ((4, 4, 12), Flags.CUBEMAP, "depth of 6"),
        ((4, 4, 8), Flags.CUBEMAP | Flags.LAYERED, "multiple of 6"),
        ((4, 4, 4), Flags.TEXTURE_GATHER, "2D images alone"),
        ((4, 4, 0), Flags.COLOR_ATTACHMENT, "ExternalMemory"),
        ((4, 4, 0), 64, "no combination"),
        ((2**32 + 8, 8, 0), 0, "that large"),
        ((8, 2**20, 0), 0, "the height is 1048576, and this GPU allows"),
    ],
)
def test_bad_shapes(context, extent, flags, words):
    with fails("INVALID_VALUE", words):
        new_array(context, extent=extent, flags=flags)
    with fails("INVALID_VALUE", words):
        new_mipmap(context, 1, extent=extent, flags=flags)


def test_bad_formats(context):
    for code, words, format, channels, flags in [
        ("INVALID_VALUE", "not 3; pad it", Format.FLOAT, 3, 0),
        ("INVALID_VALUE", "not 0", Format.FLOAT, 0, 0),
        ("INVALID_VALUE", "has 4 channels, not 1", Format.UNORM_INT8X4, 1, 0),
        ("NOT_SUPPORTED", "CU_AD_FORMAT_NV12 is a video format", Format.NV12, 3, 0),
        ("NOT_SUPPORTED", "cannot be a surface", Format.BC7_UNORM, 4, Flags.SURFACE_LOAD_STORE),
    ]:
        with fails(code, words):
            Array.new(context, format, channels, Extent.new(8, 8, 0), flags)
    with fails("OUT_OF_MEMORY", "were asked for"):
        new_array(context, "float32", 4, (16384, 16384, 16384))


def test_bad_copies_change_nothing(context, other_context, stream):
    array, buffer = new_array(context), CudaGst.Buffer.new(stream, 128)
    values = fill_with_noise(array, stream)
    for words, action, *arguments in [
        ("have 128 bytes, not 127", array.write, bytes(127)),
        ("have 128 bytes, not 129", array.read_into, bytearray(129)),
        ("the pitch is 31", array.copy_from_buffer, buffer, 31),
        ("take 131 bytes", array.copy_from_buffer, buffer, 33),
        ("a slice takes", array.copy_to_buffer, buffer, 2**64 - 1),
        ("read-only", array.copy_to_buffer, buffer.view_read_only(), 0),
        ("the tensor is int8", array.copy_from_tensor, Tensor.from_numpy(stream, values.view("int8"))),
        ("of shape [8, 4, 4]", array.copy_from_tensor, Tensor.from_numpy(stream, values.reshape(8, 4, 4))),
        ("texels of 1 × float32", array.copy_from, new_array(context, "float32", 1)),  # noqa: RUF001
        ("[4, 8, 0]", array.copy_from, new_array(context, extent=(4, 8, 0))),
        ("overlap", array.copy_from, array),
    ]:
        with fails("INVALID_VALUE", words):
            action(stream, *arguments)
    with fails("INVALID_CONTEXT", "different contexts"):
        array.copy_from(stream, new_array(other_context))
    assert np.array_equal(array.numpy(stream), values)


def test_an_array_outlasts_its_work_and_then_goes(context, stream):
    before, buffer = free_memory(context), CudaGst.Buffer.new(stream, 16 * MIB)
    array = new_array(context, extent=(2048, 2048, 0))
    values = fill_with_noise(array, stream)
    with held(stream):
        array.copy_to_buffer(stream, buffer, 0)
        array.close()
        new_array(context).close()
    assert read(buffer, stream) == values.tobytes()
    buffer.close()
    assert free_memory(context) > before - 4 * MIB


def test_a_captured_copy_keeps_the_array(context, stream):
    array, buffer = new_array(context, extent=(8, 0, 2), flags=Flags.LAYERED), CudaGst.Buffer.new(stream, 68)
    values = fill_with_noise(array, stream)
    stream.begin_capture()
    with fails("STREAM_CAPTURE_UNSUPPORTED"):
        array.write(stream, bytes(64))
    array.copy_to_buffer(stream, buffer, 36)
    graph = stream.end_capture()
    array.close()
    free_memory(context)
    graph.launch(stream)
    found = read(buffer, stream)
    assert found[:32] + found[36:] == values.tobytes()


def test_a_wrapped_array(context, stream):
    with current(context):
        handle = make("cuArray3DCreate_v2", np.array([5, 3, 0, 2 << 32 | 32, 0], np.uint64).tobytes())
    released = []
    with Array.new_wrapped(context, handle, released.append, "owner") as array:
        assert (array.get_handle(), array.get_shape(), array.get_format()) == (handle, [3, 5, 2], Format.FLOAT)
        assert np.array_equal(fill_with_noise(array, stream), array.numpy(stream))
    assert released == ["owner"]
    with current(context):
        call("cuArrayDestroy", c_void_p(handle))
    with fails("INVALID_HANDLE", "is 0"):
        Array.new_wrapped(context, 0)
