"""OpenGL's buffers and textures. Beside the stand-in driver, Mesa's software renderer takes NVIDIA's place."""

import contextlib
import ctypes
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    ONE,
    CudaGst,
    GLib,
    fails,
    held,
    held_for_a_moment,
    isolated,
    kernel_from,
    needs_gpu,
    on_stand_in,
    read,
    rest_needs_stand_in,
)
from support.exporter import Headless, members, opengl
from support.images import GL_TEXTURE_2D, Flags, fill_with_noise, lengths, levels_of, noise
from support.opengl import Map, Register, Resource, in_gl, new_buffer, new_image, on_another_thread
from support.waiting import Call

GL_RENDERBUFFER, GL_RGBA8 = 0x8D41, 0x8058
# The target, the extent, the levels and the flags.
TEXTURES = {
    "2D": (GL_TEXTURE_2D, (13, 7, 0), 3, 0),
    "rectangle": (0x84F5, (13, 7, 0), 1, 0),
    "3D": (0x806F, (9, 4, 3), 2, 0),
    "array": (0x8C1A, (9, 4, 3), 2, Flags.LAYERED),
    "cube map": (0x8513, (9, 9, 6), 2, Flags.CUBEMAP),
}


@pytest.fixture(scope="module", autouse=True)
def gl(context):
    with opengl(context):
        yield


def test_the_devices(context):
    for which in members(CudaGst.GLDeviceList).values():
        assert CudaGst.Device.list_for_gl(which) == [context.get_device()]


def test_a_buffer_both_ways(context, stream):
    data, changes = os.urandom(1000), []
    name, resource = new_buffer(context, data)
    resource.connect("notify::mapped", lambda *_: changes.append(resource.is_mapped()))
    for byte in (b"\1", b"\2"):
        resource.map(stream, Map.NONE)
        assert read(resource.get_buffer(), stream) == data
        on_another_thread(lambda byte=byte: resource.get_buffer().slice(0, 1).fill(stream, byte[0]))
        resource.unmap(stream)
        data = byte + data[1:]
        assert in_gl(name) == data
    assert changes == [True, False] * 2


@pytest.mark.parametrize("kind", TEXTURES)
def test_a_texture_both_ways(context, stream, kind):
    target, extent, count, flags = TEXTURES[kind]
    name = Headless.gl_new_texture(target, *extent, count)
    written = [os.urandom(Headless.gl_read_texture(name, level).get_size()) for level in range(count)]
    for level, data in enumerate(written):
        Headless.gl_write_texture(name, level, GLib.Bytes(data))
    resource, layers = Resource.new_from_gl_image(context, name, target, 0), range(extent[2] if flags else 1)
    resource.map(stream, Map.NONE)
    for level, data in enumerate(written):
        assert b"".join(resource.get_array(layer, level).read(stream).get_data() for layer in layers) == data
    for place in [(len(layers), 0), (0, 4)]:
        with fails("INVALID_VALUE", "has no level"):
            resource.get_array(*place)
    if kind == "cube map":
        parts = [[resource.get_array(face, level) for face in layers] for level in range(count)]
        with fails("NOT_SUPPORTED", "face by face"):
            resource.get_mipmapped_array()
    else:
        mipmap = resource.get_mipmapped_array()
        assert (lengths(mipmap), mipmap.get_num_levels(), mipmap.get_flags()) == (extent, 4 if count > 1 else 1, flags)
        parts = [[level] for level in levels_of(mipmap)[:count]]
    written = [b"".join(fill_with_noise(part, stream).tobytes() for part in level) for level in parts]
    resource.unmap(stream)
    assert [Headless.gl_read_texture(name, level).get_data() for level in range(count)] == written


@needs_gpu
def test_a_kernel_goes_from_one_texture_to_another(context, stream):
    source = """__global__ void k(cudaTextureObject_t from, cudaSurfaceObject_t to) {
        surf2Dwrite(tex2D<uchar4>(from, 7 - blockIdx.x, blockIdx.y), to, 4 * blockIdx.x, blockIdx.y);
    }"""
    mirror = kernel_from(context, source, "k")
    (first, reading), (second, writing) = (
        new_image(context, Register.READ_ONLY),
        new_image(context, Register.SURFACE_LOAD_STORE),
    )
    for _ in range(20):
        values = noise((4, 8, 4), "uint8")
        Headless.gl_write_texture(first, 0, GLib.Bytes(values.tobytes()))
        reading.map(stream, Map.NONE), writing.map(stream, Map.WRITE_DISCARD)
        images = [
            CudaGst.Texture.new_from_array(reading.get_array(0, 0), None, None),
            CudaGst.Surface.new(writing.get_array(0, 0)),
        ]
        mirror.launch(stream, CudaGst.LaunchConfig.new([8, 4], [1]), images)
        reading.unmap(stream), writing.unmap(stream)
        assert Headless.gl_read_texture(second, 0).get_data() == np.flip(values, 1).tobytes()


@needs_gpu
@pytest.mark.parametrize(
    ("target", "depth", "sample", "texel"),
    [
        (GL_TEXTURE_2D, 0, "tex2DLod<uchar4>(t, .75, .75, 1)", 3),
        (0x806F, 4, "tex3DLod<uchar4>(t, .25, .75, .75, 1)", 6),
        (0x8C1A, 3, "tex2DLayeredLod<uchar4>(t, .75, .25, 2, 1)", 9),
    ],
    ids=["2D", "3D", "array"],
)
def test_a_level_is_sampled(context, stream, target, depth, sample, texel):
    kernel = kernel_from(context, f"__global__ void k(cudaTextureObject_t t, uchar4 *out) {{ *out = {sample}; }}", "k")
    name, out = Headless.gl_new_texture(target, 4, 4, depth, 2), CudaGst.Buffer.new(stream, 4)
    level = os.urandom(Headless.gl_read_texture(name, 1).get_size())
    Headless.gl_write_texture(name, 1, GLib.Bytes(level))
    with Resource.new_from_gl_image(context, name, target, 0) as resource:
        resource.map(stream, Map.NONE)
        texture = CudaGst.Texture.new_from_mipmapped_array(resource.get_mipmapped_array(), None, None)
        kernel.launch(stream, ONE, [texture, out])
    assert read(out, stream) == level[4 * texel : 4 * texel + 4]


@pytest.mark.skipif(ON_STAND_IN, reason="the stand-in driver has no renderbuffers")
def test_a_renderbuffer(context, stream):
    gl, name, (texture, _) = ctypes.CDLL("libGL.so.1"), ctypes.c_uint(), new_image(context)
    gl.glCreateRenderbuffers(1, ctypes.byref(name))
    gl.glNamedRenderbufferStorage(name, GL_RGBA8, 8, 4)
    with Resource.new_from_gl_image(context, name.value, GL_RENDERBUFFER, 0) as resource:
        resource.map(stream, Map.WRITE_DISCARD)
        values = fill_with_noise(resource.get_array(0, 0), stream)
    gl.glCopyImageSubData(name, GL_RENDERBUFFER, 0, 0, 0, 0, texture, GL_TEXTURE_2D, 0, 0, 0, 0, 8, 4, 1)
    assert Headless.gl_read_texture(texture, 0).get_data() == values.tobytes()


def test_closing_unmaps(context, stream):
    name, resource = new_buffer(context)
    with resource:
        resource.map(stream, Map.NONE)
        view = resource.get_buffer()
        view.fill(stream, 6)
    assert in_gl(name) == b"\6" * 16
    with fails("NOT_MAPPED"):
        view.fill(stream, 0)


def test_a_callback_cannot_unmap_what_its_caller_is_using(context, stream):
    (_, resource), owner, refusals = new_buffer(context, bytes(4 << 20)), CudaGst.Buffer.new_shareable(context, 4), []

    def release():
        owner.get_size()
        with fails("ILLEGAL_STATE", "callback"):
            resource.unmap(stream)
        refusals.append(1)

    resource.map(stream, Map.NONE)
    view, wrapped = resource.get_buffer(), CudaGst.Buffer.new_wrapped(context, owner.get_address(), 4, release)
    with held(stream):
        wrapped.fill(stream, 0), wrapped.close()
    assert read(view, stream) == bytes(4 << 20) and refusals == [1] and resource.unmap(stream)


def test_a_call_that_a_capture_refuses_leaves_nothing_in_it(context, stream):
    _, resource = new_image(context)
    resource.map(stream, Map.NONE)
    stream.begin_capture()
    with fails("STREAM_CAPTURE_UNSUPPORTED"):
        resource.get_array(0, 0).write(stream, bytes(128))
    graph = stream.end_capture()
    assert resource.unmap(stream) and graph.launch(stream)


def test_calls_out_of_turn(context, other_context, stream):
    (_, buffer), (_, image) = new_buffer(context), new_image(context)
    for action in (buffer.get_buffer, image.get_mipmapped_array, lambda: buffer.unmap(stream)):
        with fails("NOT_MAPPED", "not mapped"):
            action()
    with fails("INVALID_CONTEXT"):
        buffer.map(CudaGst.Stream.new(other_context), Map.NONE)
    buffer.map(stream, Map.NONE)
    stream.begin_capture()
    for action in (lambda: buffer.unmap(stream), lambda: image.map(stream, Map.NONE)):
        with fails("STREAM_CAPTURE_UNSUPPORTED"):
            action()
    stream.end_capture()
    image.map(stream, Map.NONE)
    with fails("ALREADY_MAPPED", "call unmap()"):
        buffer.map(stream, Map.NONE)
    with fails("NOT_MAPPED_AS_ARRAY", "get_buffer()"):
        buffer.get_array(0, 0)
    with fails("NOT_MAPPED_AS_POINTER", "get_array()"):
        image.get_buffer()
    assert buffer.unmap(stream) and image.unmap(stream)


def test_a_view_is_exported_only_as_a_copy(context, stream):
    _, resource = new_buffer(context, b"four")
    resource.map(stream, Map.NONE)
    tensor = CudaGst.Tensor.new_from_buffer(resource.get_buffer(), CudaGst.DataType.UINT8, [4], None, 0)
    for attempt in (tensor.__dlpack__, lambda: tensor.__cuda_array_interface__):
        with pytest.raises(BufferError, match="unmapping"):
            attempt()
    copy = CudaGst.Tensor.from_dlpack(stream, tensor.__dlpack__(copy=True))
    assert tensor.get_buffer().is_graphics_view() and not copy.get_buffer().is_graphics_view()
    assert resource.unmap(stream) and copy.numpy(stream).tobytes() == b"four"


def test_no_view_works_after_unmapping(context, stream):
    (name, buffer), (_, image) = new_buffer(context, bytes(512)), new_image(context, Register.SURFACE_LOAD_STORE)
    kernel = kernel_from(context, "__global__ void k(char *p, unsigned long long image) { if (p) *p = 1; }", "k")
    buffer.map(stream, Map.NONE), image.map(stream, Map.NONE)
    view, array, mipmap = buffer.get_buffer(), image.get_array(0, 0), image.get_mipmapped_array()
    tensor = CudaGst.Tensor.new_from_buffer(view, CudaGst.DataType.INT8, [4], None, 0)
    texture, surface = CudaGst.Texture.new_from_array(array, None, None), CudaGst.Surface.new(array)
    bound, graph = kernel.bind(ONE, [view, 0]), CudaGst.Graph.new(context)
    graph.add_kernel(None, kernel, ONE, [None, surface])
    graph.launch(stream)
    buffer.unmap(stream), image.unmap(stream)
    # Mapping it again does not bring them back.
    buffer.map(stream, Map.NONE)
    for action, *arguments in [
        (view.fill, stream, 1),
        (view.slice(0, 1).write, stream, 0, b"\1"),
        (Call(view, "write", stream, 0, b"\1").wait,),
        (tensor.numpy, stream),
        (array.write, stream, bytes(128)),
        (array.read, stream),
        (mipmap.get_level, 0),
        (CudaGst.Texture.new_from_array, array, None, None),
        (CudaGst.Surface.new, array),
        (kernel.launch, stream, ONE, [tensor, 0]),
        (kernel.launch, stream, ONE, [None, texture]),
        (bound.run, stream),
        (graph.launch, stream),
        (graph.add_fill, None, view, 1),
    ]:
        with fails("NOT_MAPPED", "has been unmapped"):
            action(*arguments)
    assert buffer.unmap(stream) and in_gl(name) == bytes(512)


@pytest.mark.parametrize("way", ["plain", "asynchronous", "graph", "closed stream"])
def test_unmapping_follows_the_work_of_other_streams(context, stream, way):
    (name, resource), other, graph = new_buffer(context), CudaGst.Stream.new(context), CudaGst.Graph.new(context)
    resource.map(stream, Map.NONE)
    view = resource.get_buffer()
    graph.add_fill(None, view, 5), graph.prepare(), stream.synchronize()
    with held_for_a_moment(other):
        if way == "asynchronous":
            view.write_async(other, 0, b"\5" * 16, None, None)
        elif way == "graph":
            graph.launch(other)
        else:
            view.fill(other, 5)
        if way == "closed stream":
            other.close()
        resource.unmap(stream)
        assert in_gl(name) == b"\5" * 16


def test_unmapping_races_with_a_writer(context, stream):
    (name, resource), other = new_buffer(context), CudaGst.Stream.new(context)

    def write_until_refused(view, started):
        count = 0
        with fails("NOT_MAPPED"):
            while view.fill32(other, count + 1):
                count += 1
                started.set()
        return count

    with ThreadPoolExecutor(1) as thread:
        for _ in range(50):
            resource.map(stream, Map.NONE), stream.synchronize()
            started = threading.Event()
            written = thread.submit(write_until_refused, resource.get_buffer(), started)
            started.wait()
            resource.unmap(stream)
            assert in_gl(name) == np.full(4, written.result(), np.uint32).tobytes()


@pytest.mark.parametrize(("registered", "mapped"), [(Register.READ_ONLY, Map.NONE), (Register.NONE, Map.READ_ONLY)])
def test_read_only(context, stream, registered, mapped):
    (_, buffer), (_, image) = (
        new_buffer(context, b"1234", registered),
        new_image(context, registered | Register.SURFACE_LOAD_STORE),
    )
    buffer.map(stream, mapped), image.map(stream, mapped)
    view, array = buffer.get_buffer(), image.get_array(0, 0)
    assert view.is_read_only() and array.is_read_only() and read(view, stream) == b"1234"
    for action, *arguments in [(view.fill, stream, 0), (array.write, stream, bytes(128)), (CudaGst.Surface.new, array)]:
        with fails("INVALID_VALUE", "read-only"):
            action(*arguments)
    buffer.unmap(stream), image.unmap(stream)


def test_bad_registrations(context, stream):
    (buffer, resource), (texture, _) = new_buffer(context, flags=Register.READ_ONLY), new_image(context)
    for words, action, *arguments in [
        ("no buffer 9999", Resource.new_from_gl_buffer, 9999, 0),
        ("for images alone", Resource.new_from_gl_buffer, buffer, Register.TEXTURE_GATHER),
        ("rule each other out", Resource.new_from_gl_buffer, buffer, 3),
        ("no combination", Resource.new_from_gl_buffer, buffer, 16),
        (f"no GL_RENDERBUFFER {texture}", Resource.new_from_gl_image, texture, GL_RENDERBUFFER, 0),
        ("must be one of GL_TEXTURE_2D", Resource.new_from_gl_image, texture, 0x0DE0, 0),
    ]:
        with fails("INVALID_VALUE", words):
            action(context, *arguments)
    with fails("OUT_OF_MEMORY", "no storage"):
        new_buffer(context, b"")
    with fails("INVALID_VALUE", "registered as READ_ONLY"):
        resource.map(stream, Map.WRITE_DISCARD)


def test_a_thread_with_no_gl_context_is_told_so_and_breaks_nothing(context, stream):
    (name, mapped), (_, unmapped) = new_buffer(context), new_buffer(context)
    mapped.map(stream, Map.NONE)
    for action in [
        lambda: CudaGst.Device.list_for_gl(CudaGst.GLDeviceList.ALL),
        lambda: Resource.new_from_gl_buffer(context, name, 0),
        lambda: unmapped.map(stream, Map.NONE),
        lambda: mapped.unmap(stream),
    ]:
        with fails("INVALID_GRAPHICS_CONTEXT", "no OpenGL context is current"):
            on_another_thread(action)
    mapped.get_buffer().fill(stream, 3)
    assert mapped.unmap(stream) and in_gl(name) == b"\3" * 16


def test_with_no_gl_at_all():
    script = """
        with fails("INVALID_GRAPHICS_CONTEXT", "no OpenGL context is current"):
            CudaGst.GraphicsResource.new_from_gl_buffer(CudaGst.Context.get_default(), 1, 0)
    """
    assert isolated(script) == ""


def test_with_a_software_context():
    script = """
        from support.exporter import *
        try:
            Headless.gl_start(True)
        except GLib.Error as error:
            sys.exit(print(error.message))
        with fails("INVALID_GRAPHICS_CONTEXT", "software renderer", "pipe"):
            CudaGst.GraphicsResource.new_from_gl_buffer(CudaGst.Context.get_default(), 1, 0)
    """
    if missing := isolated(script, STAND_IN_REFUSES_SOFTWARE_GL=1):
        pytest.skip(missing.strip())


def test_a_view_outlives_its_resource_and_the_exit_is_clean():
    script = """
        from support.opengl import *
        Headless.gl_start(ON_STAND_IN)
        context = CudaGst.Context.get_default()
        stream, (name, resource), (_, survivor) = CudaGst.Stream.new(context), new_buffer(context), new_image(context)
        resource.map(stream, Map.NONE), survivor.map(stream, Map.NONE)
        view = resource.get_buffer()
        with held(stream):
            del resource
            view.fill(stream, 9)
            view.close()
        on_another_thread(lambda: free_memory(context))
        before = ON_STAND_IN and live("gl")
        free_memory(context)
        print(set(in_gl(name)), before, ON_STAND_IN and live("gl"))
    """
    contents, *registered = isolated(script).split()
    assert contents == "{9}"
    rest_needs_stand_in()
    assert registered == ["2", "1"]


@needs_gpu
def test_a_resource_whose_gl_context_is_gone():
    script = """
        from support.opengl import *
        context = CudaGst.Context.get_default()
        stream = CudaGst.Stream.new(context)
        for _ in range(3):
            Headless.gl_start(False)
            (name, mapped), (_, unmapped) = new_buffer(context), new_image(context)
            mapped.map(stream, Map.NONE), mapped.get_buffer().fill(stream, 4), mapped.unmap(stream)
            print(set(in_gl(name)))
            mapped.map(stream, Map.NONE)
            Headless.gl_stop()
            mapped.close(), unmapped.close(), free_memory(context)
    """
    assert isolated(script) == "{4}\n" * 3


def test_a_close_does_not_unmap_in_a_capture_that_begins_meanwhile():
    script = """
        import time
        from support.opengl import *
        Headless.gl_start(True)
        context = CudaGst.Context.get_default()
        stream, other, (_, resource) = CudaGst.Stream.new(context), CudaGst.Stream.new(context), new_buffer(context)
        resource.map(stream, Map.NONE)
        driver.standInDelay(b"cuStreamSynchronize", 800)
        threading.Thread(target=read, args=(resource.get_buffer(), other)).start()
        time.sleep(0.2)
        threading.Timer(0.2, stream.begin_capture).start()
        resource.close()
        print(stream.end_capture().list_nodes())
    """
    if not ON_STAND_IN:
        pytest.skip("only the stand-in driver can delay a call, and it needs Mesa")
    assert on_stand_in(script) == "[]\n"


def test_frames_leave_nothing_behind():
    script = """
        from support.opengl import *
        Headless.gl_start(True)
        context = CudaGst.Context.get_default()
        stream, (_, resource) = CudaGst.Stream.new(context), new_image(context)
        kernel = kernel_from(context, "__global__ void k(cudaTextureObject_t t) {}", "k")
        for _ in range(100):
            resource.map(stream, Map.NONE)
            kernel.launch(stream, ONE, [CudaGst.Texture.new_from_array(resource.get_array(0, 0), None, None)])
            resource.unmap(stream)
        print(live("object") < 3, live("image"))
    """
    if not ON_STAND_IN:
        pytest.skip("only the stand-in driver counts its handles, and it needs Mesa")
    assert on_stand_in(script) == "True 0\n"


def test_an_unmap_follows_its_map_on_another_stream(context, stream):
    (_, resource), second, hold = new_buffer(context), CudaGst.Stream.new(context), contextlib.ExitStack()
    if not ON_STAND_IN:
        pytest.skip("a real driver may wait for the stream in order to map")
    hold.enter_context(held(stream))
    resource.map(stream, Map.NONE)
    threading.Timer(0.2, hold.close).start()
    assert resource.unmap(second) and second.synchronize() and stream.is_done()
