"""What kernels read from textures and surfaces, against the same sampling done in NumPy."""

import functools
import itertools

import numpy as np
import pytest
from support import CudaGst, kernel_from, needs_gpu
from support.images import (
    FORMATS,
    SHAPES,
    Address,
    Extent,
    Filter,
    Flags,
    Format,
    fill_with_noise,
    generator,
    levels_of,
    new_array,
    new_mipmap,
    noise,
    sampling,
    view_as,
)

pytestmark = needs_gpu
Texture, Tensor = CudaGst.Texture, CudaGst.Tensor
ADDRESS_MODES = {name: getattr(Address, name) for name in ("WRAP", "CLAMP", "MIRROR", "BORDER")}
FILTERS = {"POINT": Filter.POINT, "LINEAR": Filter.LINEAR}
BORDER = (0.25, 2.0, -1.0, 0.5)
# The GPU keeps 8 bits of a filter's weights, and the values here are at most 3 apart.
FILTERED = 0.02
FETCHES = {
    "1D": "tex1D<T>(t, p.x)",
    "2D": "tex2D<T>(t, p.x, p.y)",
    "3D": "tex3D<T>(t, p.x, p.y, p.z)",
    "1D layered": "tex1DLayered<T>(t, p.x, p.y)",
    "2D layered": "tex2DLayered<T>(t, p.x, p.y, p.z)",
    "cubemap": "texCubemap<T>(t, p.x, p.y, p.z)",
    "layered cubemap": "texCubemapLayered<T>(t, p.x, p.y, p.z, p.w)",
    "level": "tex2DLod<T>(t, p.x, p.y, p.z)",
    "gradient": "tex2DGrad<T>(t, p.x, p.y, make_float2(p.z, 0), make_float2(0, p.w))",
    "linear": "tex1Dfetch<T>(t, p.x)",
    "gather": "tex2Dgather<T>(t, p.x, p.y, p.z)",
}


@functools.cache
def sampler(context, fetch, vector):
    source = f"""typedef {vector} T;
    extern "C" __global__ void sample(cudaTextureObject_t t, const float4 *places, T *out, int n) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {{ float4 p = places[i]; out[i] = {FETCHES[fetch]}; }}
    }}"""
    return kernel_from(context, source, "sample")


def on_gpu(stream, texture, fetch, places, dtype="float32"):
    places = np.pad(np.float32(places), ((0, 0), (0, 4 - np.shape(places)[1])))
    out, count = Tensor.from_numpy(stream, np.zeros(places.shape, dtype)), len(places)
    kernel = sampler(stream.get_context(), fetch, {"float32": "float4", "int32": "int4", "uint32": "uint4"}[dtype])
    kernel.launch(
        stream, CudaGst.LaunchConfig.for_elements(count), [texture, Tensor.from_numpy(stream, places), out, count]
    )
    return out.numpy(stream)


def texels_at(values, indices, modes, border):
    """`values` has its channels last and x before them. `indices` has x first."""
    inside, wrapped = True, []
    for index, length, mode in zip(indices.T, values.shape[-2::-1], modes, strict=False):
        if mode == Address.BORDER:
            inside &= (index >= 0) & (index < length)
        folded = np.minimum(index % (2 * length), (-1 - index) % (2 * length))
        wrapped.append({Address.WRAP: index % length, Address.MIRROR: folded}.get(mode, index.clip(0, length - 1)))
    return np.where(np.reshape(inside, (-1, 1)), values[tuple(wrapped[::-1])], border[: values.shape[-1]])


def on_cpu(values, places, filter=Filter.POINT, modes=(Address.CLAMP,) * 3, border=BORDER):
    """`places` count texels."""
    if filter == Filter.POINT:
        return texels_at(values, np.floor(places).astype(int), modes, border)
    low, total = np.floor(places - 0.5), 0
    for corner in itertools.product((0, 1), repeat=places.shape[1]):
        weight = np.where(corner, places - 0.5 - low, 1.5 - places + low).prod(axis=1, keepdims=True)
        total += weight * texels_at(values, (low + corner).astype(int), modes, border)
    return total


def scatter(extent, reach=1.2):
    """Places within and beyond an image, none so near a texel's edge that rounding would decide."""
    cells = np.floor(generator.uniform(-reach, 1 + reach, (500, len(extent))) * extent)
    return cells + generator.uniform(0.05, 0.95, cells.shape)


def assert_near(found, expected, tolerance=0):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("filter", FILTERS.values(), ids=FILTERS)
@pytest.mark.parametrize("mode", ADDRESS_MODES.values(), ids=ADDRESS_MODES)
@pytest.mark.parametrize("kind", ["1D", "2D", "3D", "1D layered", "2D layered", "pitched"])
def test_each_address_mode_and_filter(context, stream, kind, mode, filter):
    extent, flags = SHAPES.get(kind, SHAPES["2D"])
    array = new_array(context, "float32", 4, extent, flags)
    values, extent = fill_with_noise(array, stream), [n for n in extent[: 2 if flags else 3] if n]
    for normalized in [True, False] if mode in (Address.CLAMP, Address.BORDER) else [True]:
        desc = sampling(address_mode=mode, filter_mode=filter, normalized_coordinates=normalized, border_color=BORDER)
        if kind == "pitched":
            rows = Tensor.new_pitched(stream, array.get_dtype(), array.get_shape(), 0)
            array.copy_to_tensor(stream, rows)
            pitched = (rows.get_buffer(), Format.FLOAT, 4, *extent, rows.get_strides()[0], desc)
            texture = Texture.new_from_pitched_buffer(*pitched) if normalized else Texture.new_from_tensor(rows, desc)
            rows.close()
        else:
            texture = Texture.new_from_array(array, desc, None)
        for layer, image in enumerate(values if flags else [values]):
            places = scatter(extent)
            given = np.pad(places / extent if normalized else places, ((0, 0), (0, 1)), constant_values=layer)
            found = on_gpu(stream, texture, "2D" if kind == "pitched" else kind, given)
            assert_near(found, on_cpu(image, places, filter, [mode] * 3), FILTERED * filter)


def test_each_axis_has_its_own_mode(context, stream):
    array, modes = new_array(context, "float32", 4, (5, 4, 3)), (Address.MIRROR, Address.BORDER, Address.WRAP)
    values, places = fill_with_noise(array, stream), scatter((5, 4, 3))
    desc = sampling(address_modes=modes, normalized_coordinates=True, border_color=BORDER)
    found = on_gpu(stream, Texture.new_from_array(array, desc, None), "3D", places / (5, 4, 3))
    assert_near(found, on_cpu(values, places, modes=modes))


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize("dtype", FORMATS)
def test_each_format(context, stream, dtype, channels):
    array, places = new_array(context, dtype, channels, (13, 7, 0)), scatter((13, 7))
    values = fill_with_noise(array, stream).reshape(7, 13, channels)
    read_as, border = {"u": ("uint32", (9, 200, 0, 3)), "i": ("int32", (-9, 100, 0, -128)), "f": ("float32", BORDER)}[
        dtype[0]
    ]
    texture = Texture.new_from_array(array, sampling(address_mode=Address.BORDER, border_color=border), None)
    found = on_gpu(stream, texture, "2D", places, read_as)[:, :channels]
    assert_near(found, on_cpu(values, places, modes=[Address.BORDER] * 2, border=border))

    buffer = Tensor.from_numpy(stream, values).get_buffer()
    linear = Texture.new_from_buffer(buffer, FORMATS[dtype], channels, None)
    found = on_gpu(stream, linear, "linear", np.arange(91).reshape(-1, 1), read_as)[:, :channels]
    assert_near(found, values.reshape(91, channels))

    if dtype[0] != "f" and values.itemsize < 4:
        fractions = np.maximum(values / np.iinfo(dtype).max, -1)
        texture = Texture.new_from_array(array, sampling(normalized_values=True, filter_mode=Filter.LINEAR), None)
        assert_near(
            on_gpu(stream, texture, "2D", places)[:, :channels], on_cpu(fractions, places, Filter.LINEAR), FILTERED
        )


def test_normalized_formats_and_srgb(context, stream):
    array, places = CudaGst.Array.new(context, Format.UNORM_INT8X4, 4, Extent.new(13, 7, 0), 0), scatter((13, 7))
    values = fill_with_noise(array, stream) / 255
    assert_near(on_gpu(stream, Texture.new_from_array(array, None, None), "2D", places), on_cpu(values, places), 1e-6)
    array = new_array(context, extent=(13, 7, 0))
    values = fill_with_noise(array, stream) / 255
    colours = values[..., :3]
    colours[...] = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    texture = Texture.new_from_array(array, sampling(normalized_values=True, srgb=True), None)
    assert_near(on_gpu(stream, texture, "2D", places), on_cpu(values, places), 0.005)


def directions(faces, places):
    """Those that meet the faces at `places`, which run from -1 to 1."""
    (s, t), one = places.T, np.ones(len(places))
    each = np.array([(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)])
    return each[faces, :, np.arange(len(places))]


@pytest.mark.parametrize(("kind", "first"), [("cubemap", 0), ("layered cubemap", 0), ("layered cubemap", 1)])
def test_cubemaps(context, stream, kind, first):
    array = new_array(context, "float32", 4, *SHAPES[kind])
    values, places = fill_with_noise(array, stream)[6 * first :], scatter((7, 7), 0)
    layers = generator.integers(0, len(values), len(places))
    texture = Texture.new_from_array(array, None, view_as("NONE", layer_range=(6, 11)) if first else None)
    found = on_gpu(stream, texture, kind, np.c_[directions(layers % 6, places / 3.5 - 1), layers // 6])
    assert_near(found, on_cpu(values, np.c_[places, layers]))


def test_a_seamless_cubemap_filters_across_its_edges(context, stream):
    array = new_array(context, "float32", 1, (4, 4, 6), Flags.CUBEMAP)
    array.write(stream, np.repeat(np.arange(6, dtype=np.float32), 16))
    for seamless, expected in [(False, 0), (True, 2)]:
        texture = Texture.new_from_array(array, sampling(filter_mode=Filter.LINEAR, seamless_cubemap=seamless), None)
        assert_near(on_gpu(stream, texture, "cubemap", [(1, 0, 0.9999)])[0, 0], expected, FILTERED)


@pytest.mark.parametrize("within", FILTERS.values(), ids=FILTERS)
@pytest.mark.parametrize("between", FILTERS.values(), ids=FILTERS)
@pytest.mark.parametrize(
    ("first", "bias", "clamp"), [(0, 0, (0, 31)), (0, 0, (1, 2)), (0, 1, (0, 31)), (1, 0, (0, 31))], ids=str
)
def test_levels(context, stream, within, between, first, bias, clamp):
    mipmap = new_mipmap(context, 4, "float32", 4, (32, 16, 0))
    values = [fill_with_noise(level, stream) for level in levels_of(mipmap)][first:]
    desc = sampling(
        filter_mode=within,
        mipmap_filter_mode=between,
        mipmap_level_bias=bias,
        mipmap_level_clamp=clamp,
        trilinear_optimization=False,
    )
    texture = Texture.new_from_mipmapped_array(mipmap, desc, view_as("NONE", level_range=(first, 3)) if first else None)
    places = scatter((32, 16), 0.1) / (32, 16)
    each = np.array([on_cpu(level, places * level.shape[1::-1], within) for level in values])
    for asked in (-1, 0, 0.25, 0.75, 1, 1.75, 2.25, 3, 7):
        level = min(np.clip(asked + bias, *clamp), len(values) - 1)
        low, weight = (int(level), level % 1) if between == Filter.LINEAR else (round(level), 0)
        expected = each[low] * (1 - weight) + each[min(low + 1, len(values) - 1)] * weight
        found = on_gpu(stream, texture, "level", np.c_[places, np.full(len(places), asked)])
        assert_near(found, expected, FILTERED * max(within, between))


def test_anisotropy_keeps_a_finer_level(context, stream):
    mipmap = new_mipmap(context, 5, "float32", 1, (16, 16, 0))
    for number, level in enumerate(levels_of(mipmap)):
        level.write(stream, np.full(level.get_shape(), number, np.float32))
    for ratio, expected in [(1, 3), (8, 0)]:
        texture = Texture.new_from_mipmapped_array(
            mipmap, sampling(max_anisotropy=ratio, filter_mode=Filter.LINEAR), None
        )
        assert_near(on_gpu(stream, texture, "gradient", [(0.5, 0.5, 8 / 16, 1 / 16)])[0, 0], expected, FILTERED)


def test_views_of_layers_and_formats(context, stream):
    array, places = new_array(context, "uint8", 4, (13, 7, 4), Flags.LAYERED), scatter((13, 7, 2))
    values = fill_with_noise(array, stream)
    texture = Texture.new_from_array(array, None, view_as("SINT_2X16", layer_range=(1, 2)))
    places[:, 2] = places[:, 2].clip(0).astype(int)
    assert_near(
        on_gpu(stream, texture, "2D layered", places, "int32")[:, :2], on_cpu(values[1:3].view("int16"), places)
    )


@pytest.mark.parametrize("way", ["view", "array"])
def test_compressed_blocks(context, stream, way):
    # Each block is all of its first colour, which is black or has full red, green or blue.
    colours, places = generator.integers(0, 2, (2, 3, 3)), scatter((12, 8), 0)
    blocks = np.uint32(np.stack([colours @ [0xF800, 0x07E0, 0x001F], np.zeros((2, 3))], axis=-1))
    if way == "view":
        array, view = new_array(context, "uint32", 2, (3, 2, 0)), view_as("UNSIGNED_BC1")
    else:
        array, view = CudaGst.Array.new(context, Format.BC1_UNORM, 4, Extent.new(12, 8, 0), 0), None
    array.write(stream, blocks)
    assert_near(
        on_gpu(stream, Texture.new_from_array(array, None, view), "2D", places)[:, :3], on_cpu(colours, places / 4)
    )


def test_gathering(context, stream):
    array = new_array(context, "float32", 4, (4, 4, 0), Flags.TEXTURE_GATHER)
    values = fill_with_noise(array, stream)
    found = on_gpu(stream, Texture.new_from_array(array, None, None), "gather", [(2, 1, 0)])
    assert_near(found[0], values[(1, 1, 0, 0), (1, 2, 2, 1), 0])


SURFACE_CALLS = {
    "1D": ("surf1D", ""),
    "2D": ("surf2D", ", y"),
    "3D": ("surf3D", ", y, z"),
    "1D layered": ("surf1DLayered", ", z"),
    "2D layered": ("surf2DLayered", ", y, z"),
    "cubemap": ("surfCubemap", ", y, z"),
    "layered cubemap": ("surfCubemapLayered", ", y, z"),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_surfaces_are_read_and_written(context, stream, kind):
    (extent, flags), (prefix, rest) = SHAPES[kind], SURFACE_CALLS[kind]
    source = f"""__global__ void k(cudaSurfaceObject_t s, const unsigned *mask) {{
        int x = blockIdx.x, y = blockIdx.y, z = blockIdx.z;
        unsigned flipped = {prefix}read<unsigned>(s, 4 * x{rest}) ^ mask[(z * gridDim.y + y) * gridDim.x + x];
        {prefix}write(flipped, s, 4 * x{rest});
    }}"""
    level = new_mipmap(context, 2, "uint32", 1, extent, flags | Flags.SURFACE_LOAD_STORE).get_level(1)
    for array in (new_array(context, "uint32", 1, extent, flags | Flags.SURFACE_LOAD_STORE), level):
        values, mask, size = fill_with_noise(array, stream), noise(array.get_shape(), "uint32"), array.get_extent()
        grid = CudaGst.LaunchConfig.new([size.get_width(), size.get_height() or 1, size.get_depth() or 1], [1])
        kernel_from(context, source, "k").launch(
            stream, grid, [CudaGst.Surface.new(array), Tensor.from_numpy(stream, mask)]
        )
        assert np.array_equal(array.numpy(stream), values ^ mask)
