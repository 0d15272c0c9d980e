"""The round trip of examples/glow.py at 4K, and the same work through host memory."""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import gi

gi.require_version("CudaGst", "1.0")
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from gi.repository import CudaGst

from examples.glow import Renderer, bind_glow

WIDTH, HEIGHT = 3840, 2160
renderer = Renderer(WIDTH, HEIGHT)
scene, stream, context = renderer.scene, renderer.stream, CudaGst.Context.get_default()
frame, result = (
    CudaGst.Array.new(context, CudaGst.array_format.UNSIGNED_INT8, 4, CudaGst.Extent.new(WIDTH, HEIGHT, 0), flags)
    for flags in (0, CudaGst.ArrayFlags.SURFACE_LOAD_STORE)
)
glow = bind_glow(context, frame, result)
on_host = (ctypes.c_ubyte * frame.get_size()).from_address(scene.get_host_address())


def render_through_host() -> None:
    scene.draw_to_host()
    frame.write(stream, on_host)
    glow.run(stream)
    result.read_into(stream, on_host)
    scene.show_from_host()


def screen_after(render: Callable[[], None]) -> bytes:
    render()
    pixels: bytes = scene.get_screen().read(0).get_data()
    return pixels


FIGURES: dict[str, Callable[[], int]] = {
    "host-memory": lambda: int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE"),
    "gpu-memory": lambda: -context.get_free_memory(),
    "files": lambda: len(os.listdir("/proc/self/fd")),
}

if screen_after(renderer.render) != screen_after(render_through_host):
    sys.exit("The two routes give different pictures.")
for line in sys.stdin:
    way, *request = line.split()
    if way in FIGURES:
        print(FIGURES[way](), flush=True)
        continue
    render, start = {"shared": renderer.render, "host": render_through_host}[way], time.perf_counter_ns()
    for _ in range(int(request[0])):
        render()
    print(time.perf_counter_ns() - start, flush=True)
