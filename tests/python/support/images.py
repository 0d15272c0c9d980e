"""Short ways to make images and their descriptions."""

import numpy as np

from support import CudaGst, with_fields

Format, Flags, Extent = CudaGst.array_format, CudaGst.ArrayFlags, CudaGst.Extent
Address, Filter = CudaGst.address_mode, CudaGst.filter_mode
GL_TEXTURE_2D = 0x0DE1
FORMATS = {
    "uint8": Format.UNSIGNED_INT8,
    "uint16": Format.UNSIGNED_INT16,
    "uint32": Format.UNSIGNED_INT32,
    "int8": Format.SIGNED_INT8,
    "int16": Format.SIGNED_INT16,
    "int32": Format.SIGNED_INT32,
    "float16": Format.HALF,
    "float32": Format.FLOAT,
}
# The extent and the flags of each kind of array.
SHAPES = {
    "1D": ((13, 0, 0), 0),
    "2D": ((13, 7, 0), 0),
    "3D": ((13, 7, 5), 0),
    "1D layered": ((13, 0, 3), Flags.LAYERED),
    "2D layered": ((13, 7, 3), Flags.LAYERED),
    "cubemap": ((7, 7, 6), Flags.CUBEMAP),
    "layered cubemap": ((7, 7, 12), Flags.CUBEMAP | Flags.LAYERED),
}
generator = np.random.default_rng(5)


def noise(shape, dtype):
    if np.dtype(dtype).kind == "f":
        return generator.random(shape).astype(dtype)
    return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def lengths(image):
    extent = image.get_extent()
    return extent.get_width(), extent.get_height(), extent.get_depth()


def new_array(context, dtype="uint8", channels=4, extent=(8, 4, 0), flags=0):
    return CudaGst.Array.new(context, FORMATS[dtype], channels, Extent.new(*extent), flags)


def new_mipmap(context, levels, dtype="uint8", channels=4, extent=(8, 4, 0), flags=0):
    return CudaGst.MipmappedArray.new(context, FORMATS[dtype], channels, Extent.new(*extent), flags, levels)


def levels_of(mipmap):
    return [mipmap.get_level(level) for level in range(mipmap.get_num_levels())]


def fill_with_noise(array, stream):
    values = noise(array.get_shape(), array.get_dtype().value_nick)
    array.write(stream, values)
    return values


def sampling(**fields):
    return with_fields(CudaGst.TextureDesc.new(), **fields)


def view_as(name, **fields):
    return with_fields(CudaGst.ResourceViewDesc.new(getattr(CudaGst.resourceViewFormat, name)), **fields)
