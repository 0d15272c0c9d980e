"""Vulkan renders a frame, a kernel makes it glow, and Vulkan reads the result, all on the GPU. It writes a PNG."""

import argparse
import os
import sys
from pathlib import Path

import gi
from cudagst import CudaGst

gi.require_version("Headless", "1.0")
from gi.repository import GLib, Headless

Flags = CudaGst.ArrayFlags


def import_image(
    context: CudaGst.Context, image: Headless.Memory, width: int, height: int, flags: int
) -> CudaGst.Array:
    desc = CudaGst.ExternalMemoryMipmappedArrayDesc.new()
    desc.set_format_desc(CudaGst.ChannelFormatDesc.new(8, 8, 8, 8, CudaGst.ChannelFormatKind.UNSIGNED))
    desc.set_extent(CudaGst.Extent.new(width, height, 0))
    desc.set_flags(flags)
    fd, kind = image.export_fd(), CudaGst.externalMemoryHandleType.OPAQUE_FD
    try:
        memory = CudaGst.ExternalMemory.new_from_fd(context, kind, fd, image.get_size(), True)
    finally:
        os.close(fd)
    return memory.get_mipmapped_array(desc).get_level(0)


def import_timeline(context: CudaGst.Context, semaphore: Headless.Semaphore) -> CudaGst.ExternalSemaphore:
    fd, kind = semaphore.export_fd(), CudaGst.externalSemaphoreHandleType.TIMELINE_SEMAPHORE_FD
    try:
        return CudaGst.ExternalSemaphore.new_from_fd(context, kind, fd)
    finally:
        os.close(fd)


def bind_glow(context: CudaGst.Context, frame: CudaGst.Array, result: CudaGst.Array) -> CudaGst.Launch:
    sampling = CudaGst.TextureDesc.new()
    sampling.set_normalized_values(True)
    sampling.set_filter_mode(CudaGst.filter_mode.LINEAR)
    height, width, _ = frame.get_shape()
    kernel = CudaGst.Module.new_from_file(context, str(Path(__file__).with_name("glow.cu")), None).get_kernel("glow")
    config = CudaGst.LaunchConfig.new([-(-width // 16), -(-height // 16)], [16, 16])
    return kernel.bind(
        config, [CudaGst.Texture.new_from_array(frame, sampling, None), CudaGst.Surface.new(result), width, height]
    )


class Renderer:
    def __init__(self, width: int, height: int) -> None:
        device = CudaGst.Device.new(0)
        context = device.get_context()
        Headless.vulkan_start(device.get_uuid())
        self.scene, self.stream = Headless.Scene.new(width, height), CudaGst.Stream.new(context)
        frame = import_image(context, self.scene.get_frame(), width, height, Flags.COLOR_ATTACHMENT)
        result = import_image(context, self.scene.get_result(), width, height, Flags.SURFACE_LOAD_STORE)
        self.glow = bind_glow(context, frame, result)
        self.timeline, self.time = import_timeline(context, self.scene.get_timeline()), 0
        self.drawn, self.ready = CudaGst.ExternalSemaphoreWaitParams.new(), CudaGst.ExternalSemaphoreSignalParams.new()

    def render(self) -> None:
        """The timeline is odd once Vulkan has drawn a frame, and even once the kernel is done with it."""
        self.time += 2
        self.scene.draw(self.time - 1)
        self.drawn.set_fence_value(self.time - 1)
        self.timeline.wait(self.stream, self.drawn)
        self.glow.run(self.stream)
        self.ready.set_fence_value(self.time)
        self.timeline.signal(self.stream, self.ready)
        self.scene.show(self.time)


def main() -> None:
    from PIL import Image

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("glow.png"))
    output, size = parser.parse_args().output, (720, 720)
    renderer = Renderer(*size)
    renderer.render()
    Image.frombytes("RGBA", size, renderer.scene.get_screen().read(0).get_data()).save(output, "PNG")
    print(f"Wrote {output}")


if __name__ == "__main__":
    try:
        main()
    except GLib.Error as failure:
        sys.exit(failure.message)
    except OSError as failure:
        sys.exit(str(failure))
