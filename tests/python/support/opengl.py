"""OpenGL's buffers and textures, registered with CUDA."""

from concurrent.futures import ThreadPoolExecutor

from support import CudaGst, GLib
from support.exporter import Headless
from support.images import GL_TEXTURE_2D

Resource, Register, Map = CudaGst.GraphicsResource, CudaGst.graphicsRegisterFlags, CudaGst.graphicsMapResourceFlags


def new_buffer(context, data=bytes(16), flags=0):
    name = Headless.gl_new_buffer(GLib.Bytes(data))
    return name, Resource.new_from_gl_buffer(context, name, flags)


def new_image(context, flags=0):
    name = Headless.gl_new_texture(GL_TEXTURE_2D, 8, 4, 0, 2)
    return name, Resource.new_from_gl_image(context, name, GL_TEXTURE_2D, flags)


def in_gl(name):
    return Headless.gl_read_buffer(name).get_data()


def on_another_thread(action):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(action).result()
