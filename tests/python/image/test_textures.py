"""Textures and surfaces: what is refused, how kernels take them, and how long they last."""

import gc
from ctypes import c_void_p

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    ONE,
    CudaGst,
    call,
    current,
    fails,
    free_memory,
    held,
    kernel_from,
    last_launch,
    make,
    on_stand_in,
    rest_needs_gpu,
)
from support.images import (
    Address,
    Extent,
    Filter,
    Flags,
    Format,
    fill_with_noise,
    new_array,
    new_mipmap,
    sampling,
    view_as,
)

Texture, Surface, Tensor, DataType = CudaGst.Texture, CudaGst.Surface, CudaGst.Tensor, CudaGst.DataType
SOURCE = """
extern "C" __global__ void move(cudaTextureObject_t from, cudaSurfaceObject_t to) {
    if (from && to) surf2Dwrite(tex2D<float>(from, 0, 0), to, 0, 0);
}
typedef cudaTextureObject_t Picture;
struct Both { cudaTextureObject_t a, b; };
namespace ns {
__global__ void mangled(size_t n, const Picture p, unsigned long long any, Both both, cudaSurfaceObject_t *list) {}
}
template<class T> __global__ void generic(T first, cudaSurfaceObject_t second) {}
__global__ void twin(cudaTextureObject_t t) {}
__global__ void twin(float f) {}
"""


@pytest.fixture(scope="module")
def module(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None)


def pair(context, stream):
    """A texture over a single value, that value, and an array and its surface to move it to."""
    source, target = (new_array(context, "float32", 1, (1, 1, 0), Flags.SURFACE_LOAD_STORE) for _ in range(2))
    return Texture.new_from_array(source, None, None), fill_with_noise(source, stream), target, Surface.new(target)


def test_signatures_tell_images_from_integers(module):
    texture, surface, plain = "cudaTextureObject_t", "cudaSurfaceObject_t", "unsigned long long"
    assert module.get_kernel("move").get_signature() == [texture, surface]
    assert module.get_kernel("ns::mangled").get_signature() == ["unsigned long", texture, plain, "Both", plain + "*"]
    assert module.get_kernel(f"generic<{texture}>").get_signature() == [texture, surface]
    assert module.get_kernel(f"twin({plain})").get_signature() == [texture]


def test_a_source_that_needs_the_true_type_still_takes_them(context, stream):
    source = 'static_assert(sizeof(cudaTextureObject_t) == 8, ""); __global__ void k(cudaTextureObject_t t) {}'
    kernel = kernel_from(context, source, "k")
    assert kernel.get_signature() == ["cudaTextureObject_t"] and kernel.launch(stream, ONE, [pair(context, stream)[0]])


def test_arguments(context, other_context, stream, module):
    move, (texture, value, target, surface) = module.get_kernel("move"), pair(context, stream)
    move.launch(stream, ONE, [None, None])
    move.launch(stream, ONE, [texture, surface])
    if ON_STAND_IN:
        assert np.frombuffer(last_launch().parameters, np.uint64, 2).tolist() == [
            texture.get_handle(),
            surface.get_handle(),
        ]
    else:
        assert target.numpy(stream) == value
    for words, *arguments in [
        ("is cudaTextureObject_t: got a Surface; pass a Texture", surface, surface),
        ("is cudaSurfaceObject_t: got a Texture; pass a Surface", texture, texture),
        ("got an Array; pass a Surface", texture, target),
        ("got the integer 1; pass a Texture", 1, surface),
        ("got a Buffer", CudaGst.Buffer.new(stream, 8), surface),
        ("of another context", Texture.new_from_array(new_array(other_context), None, None), surface),
    ]:
        with fails("INVALID_VALUE", words):
            move.launch(stream, ONE, arguments)
    mangled = module.get_kernel("ns::mangled")
    mangled.launch(stream, ONE, [1, texture, surface, bytes(16), None])
    for wrong in (
        [texture, texture, 1, bytes(16), None],
        [1, texture, None, bytes(16), None],
        [1, texture, 1, bytes(16), surface],
    ):
        with fails("INVALID_VALUE"):
            mangled.launch(stream, ONE, wrong)
    bound = move.bind(ONE, [texture, surface])
    texture.close()
    with fails("CLOSED", "the Texture is closed"):
        move.launch(stream, ONE, [texture, surface])
    with fails("CLOSED", "argument 1"):
        bound.run(stream)


def test_raw_handles_and_precompiled_code(context, stream, module):
    texture, _, _, surface = pair(context, stream)
    move = module.get_kernel("move")
    move.set_signature(["unsigned long long", "cudaSurfaceObject_t"])
    assert move.launch(stream, ONE, [texture.get_handle(), surface])
    image = CudaGst.Program.compile(SOURCE, context.get_device().get_arch(), None).get_image()
    untyped = CudaGst.Module.new_from_bytes(context, image).get_kernel("move")
    untyped.launch(stream, ONE, [texture, surface])
    untyped.set_signature(["cudaTextureObject_t", "cudaSurfaceObject_t"])
    with fails("INVALID_VALUE", "pass a Texture"):
        untyped.launch(stream, ONE, [surface, texture])


@pytest.mark.parametrize("way", ["launch", "bound", "built graph", "captured graph", "replaced in a graph"])
def test_queued_work_keeps_them(context, stream, module, way):
    move, (texture, value, target, surface) = module.get_kernel("move"), pair(context, stream)
    arguments, graph = [texture, surface], CudaGst.Graph.new(context)
    if way == "captured graph":
        stream.begin_capture()
        move.launch(stream, ONE, arguments)
        graph = stream.end_capture()
    elif "graph" in way:
        node = graph.add_kernel(None, move, ONE, arguments)
    if "graph" in way:
        texture.close(), surface.close(), free_memory(context), graph.prepare()
    with held(stream):
        if way == "launch":
            move.launch(stream, ONE, arguments)
        else:
            move.bind(ONE, arguments).run(stream) if way == "bound" else graph.launch(stream)
        if way == "replaced in a graph":
            node.set_arg(0, None)
        texture.close(), surface.close(), graph.close(), gc.collect(), context.trim()
        # If the first one's handle were free, this would get it.
        other = Texture.new_from_array(new_array(context, "float32", 1), None, None)
    found = target.numpy(stream)
    assert other.get_handle()
    rest_needs_gpu()
    assert found == value


def test_a_wrapped_array_may_be_destroyed_as_soon_as_it_is_released(context, stream, module):
    def destroy(handle):
        with current(context):
            call("cuArrayDestroy", c_void_p(handle))
        destroyed.append(handle)

    destroyed, one_float = [], np.array([1, 1, 0, 1 << 32 | int(Format.FLOAT), int(Flags.SURFACE_LOAD_STORE)], "u8")
    with current(context):
        handle = make("cuArray3DCreate_v2", one_float.tobytes())
    with CudaGst.Array.new_wrapped(context, handle, destroy, handle) as array:
        Texture.new_from_array(array, None, None).close(), Surface.new(array).close()
    assert destroyed == [handle]
    # The driver's texture and surface may only go now.
    texture, value, target, surface = pair(context, stream)
    free_memory(context)
    module.get_kernel("move").launch(stream, ONE, [texture, surface])
    found = target.numpy(stream)
    rest_needs_gpu()
    assert found == value


def test_nothing_is_left_behind():
    script = """
        from support.images import *
        context = CudaGst.Context.get_default()
        stream = CudaGst.Stream.new(context)
        kernel = kernel_from(context, "__global__ void k(cudaTextureObject_t t, cudaSurfaceObject_t s) {}", "k")
        for _ in range(100):
            level = new_mipmap(context, 2, flags=Flags.SURFACE_LOAD_STORE).get_level(1)
            linear = CudaGst.Texture.new_from_buffer(CudaGst.Buffer.new(stream, 16), Format.FLOAT, 1, None)
            kernel.launch(stream, ONE, [linear, CudaGst.Surface.new(level)])
        assert live("image") < 5 and live("object") < 10
        del level, linear
        free_memory(context)
        print(live("image"), live("object"), live("device"))
    """
    assert on_stand_in(script) == "0 0 0\n"


@pytest.mark.parametrize(
    ("dtype", "fields", "words"),
    [
        ("float32", {"address_mode": Address.WRAP}, "need normalized coordinates"),
        ("float32", {"address_modes": (Address.CLAMP, Address.MIRROR, Address.CLAMP)}, "need normalized coordinates"),
        ("uint8", {"filter_mode": Filter.LINEAR}, "integers cannot be filtered"),
        ("int32", {"normalized_values": True}, "cannot be normalized"),
        ("float32", {"srgb": True}, "sRGB needs"),
        ("uint8", {"srgb": True}, "sRGB needs"),
        ("uint8", {"seamless_cubemap": True}, "only a CUBEMAP"),
        ("uint8", {"border_color": (0.5, 0, 0, 0)}, "has 0.5, and the texture is read as uint8"),
        ("float32", {"border_color": (1e300, 0, 0, 0)}, "no finite float"),
        ("int8", {"border_color": (0, 128, 0, 0)}, "has 128"),
    ],
)
def test_what_the_gpu_would_get_wrong_is_refused(context, dtype, fields, words):
    with fails("INVALID_VALUE", words):
        Texture.new_from_array(new_array(context, dtype), sampling(**fields), None)


def test_each_setting_reads_back():
    fields = {
        "filter_mode": Filter.LINEAR,
        "mipmap_filter_mode": Filter.LINEAR,
        "mipmap_level_bias": -0.5,
        "mipmap_level_clamp": (1, 2.5),
        "border_color": (1, 2, 3, 4),
        "max_anisotropy": 16,
        "normalized_coordinates": True,
        "normalized_values": True,
        "srgb": True,
        "trilinear_optimization": False,
        "seamless_cubemap": True,
    }
    for changed, value in fields.items():
        desc = sampling(**{changed: value})
        for name in fields:
            expected = getattr(sampling(), f"get_{name}")() if name != changed else value
            assert np.array_equal(getattr(desc, f"get_{name}")(), expected), (changed, name)
    desc = sampling(address_modes=(Address.WRAP, Address.BORDER, Address.MIRROR))
    assert [desc.get_address_mode(axis) for axis in range(3)] == [Address.WRAP, Address.BORDER, Address.MIRROR]
    for action, *arguments in [
        (desc.get_address_mode, 3),
        (desc.set_max_anisotropy, 17),
        (desc.set_mipmap_level_bias, float("nan")),
        (desc.set_mipmap_level_clamp, 2, 1),
    ]:
        with fails("INVALID_VALUE"):
            action(*arguments)
    view = view_as("UINT_1X8", level_range=(1, 2), layer_range=(3, 4))
    assert (view.get_format(), view.get_level_range(), view.get_layer_range()) == (1, [1, 2], [3, 4])


def test_bad_views(context):
    mipmap = new_mipmap(context, 3)
    for words, view in [
        ("takes 16 bytes at a time, and the array's texels have 4", view_as("FLOAT_4X32")),
        ("levels 1 to 3, and the array 0 to 2", view_as("NONE", level_range=(1, 3))),
        ("levels 2 to 1", view_as("NONE", level_range=(2, 1))),
        ("layers 0 to 1, and the array 0 to 0", view_as("NONE", layer_range=(0, 1))),
    ]:
        with fails("INVALID_VALUE", words):
            Texture.new_from_mipmapped_array(mipmap, None, view)
    with fails("INVALID_VALUE", "whole cubes"):
        cubes = new_array(context, extent=(4, 4, 12), flags=Flags.CUBEMAP | Flags.LAYERED)
        Texture.new_from_array(cubes, None, view_as("NONE", layer_range=(1, 3)))
    with fails("INVALID_VALUE", "needs an array of UNSIGNED_INT32"):
        Texture.new_from_array(new_array(context, "uint16"), None, view_as("UNSIGNED_BC1"))
    with fails("NOT_SUPPORTED", "takes no view"):
        Texture.new_from_array(
            CudaGst.Array.new(context, Format.BC1_UNORM, 4, Extent.new(8, 8, 0), 0), None, view_as("NONE")
        )
    with fails("INVALID_VALUE", "without SURFACE_LOAD_STORE"):
        Surface.new(mipmap.get_level(0))


def test_bad_linear_and_pitched_memory(stream):
    buffer, floats = Tensor.new_pitched(stream, DataType.UINT8, [2, 512], 0).get_buffer(), (Format.FLOAT, 1)
    assert (
        Texture.new_from_pitched_buffer(buffer, *floats, 8, 32, 32, None).get_resource_type()
        == CudaGst.resourcetype.PITCH2D
    )

    def tensor(dtype, shape, strides=None):
        return Texture.new_from_tensor, Tensor.new_from_buffer(buffer, dtype, shape, strides, 0), None

    for words, action, *arguments in [
        ("not aligned to 512", Texture.new_from_buffer, buffer.slice(256, 4), *floats, None),
        ("no whole number", Texture.new_from_buffer, buffer.slice(0, 6), *floats, None),
        ("has 0 texels", Texture.new_from_buffer, buffer.slice(0, 0), *floats, None),
        ("tex1Dfetch() has no", Texture.new_from_buffer, buffer, *floats, sampling(filter_mode=Filter.LINEAR)),
        ("multiple of 32", Texture.new_from_pitched_buffer, buffer, *floats, 8, 8, 48, None),
        ("a row takes 36", Texture.new_from_pitched_buffer, buffer, *floats, 9, 8, 32, None),
        ("the buffer has 1024", Texture.new_from_pitched_buffer, buffer, *floats, 8, 33, 32, None),
        ("the width is 0", Texture.new_from_pitched_buffer, buffer, *floats, 0, 1, 32, None),
        ("cannot hold float64", *tensor(DataType.FLOAT64, [4, 4])),
        ("neither", *tensor(DataType.FLOAT32, [4])),
        ("not 3", *tensor(DataType.UINT8, [2, 32, 3])),
        ("is empty", *tensor(DataType.UINT8, [0, 32])),
        ("not those of rows", *tensor(DataType.UINT8, [32, 32], [1, 32])),
        ("see Tensor.new_pitched()", *tensor(DataType.UINT8, [4, 20])),
    ]:
        with fails("INVALID_VALUE", words):
            action(*arguments)
