"""Arguments with which each exported function works, on the stand-in driver.

A type needs an entry only if its first constructor or member will not do.
"""

import contextlib
import ctypes
import functools
import mmap
import os
from pathlib import Path

from gi.repository import GObject

from support import MIB, ONE, SHARED_EVENT, CudaGst, GLib, new_raw_context
from support.exporter import Headless, image_desc, open_vulkan, signal_of, wait_for
from support.gir_model import ENUMS, FUNCTIONS, chosen_parameters, constructors_of
from support.graphs import built
from support.gstreamer import CUDA, IS_MODERN, CudaGstVideo, Frame, Gst, eventually, new_caps, sample_of
from support.images import GL_TEXTURE_2D, Extent, Flags, new_array, new_mipmap, sampling, view_as
from support.kinds import POSIX_FD, Access, new_pool

SOURCE = (
    "__device__ int counter; __global__ void k(unsigned char *x, int n) {} template <class T> __global__ void t() {}"
)
# Every buffer, tensor and array is a picture of 8 by 4 RGBA texels.
WIDTH, HEIGHT, PITCH, SIZE = 8, 4, 32, 128
GRANULE = 2 * MIB
# GStreamer 1.22 has no analytics library.
CALLABLE = [name for name in FUNCTIONS if IS_MODERN or name != "Frame.attach_detections"]
Buffer, Tensor, Event = CudaGst.Buffer, CudaGst.Tensor, CudaGst.Event


@functools.cache
def program():
    return CudaGst.Program.compile(SOURCE, "sm_90", None)


def class_named(name):
    return getattr(CudaGst, name, None) or getattr(CudaGstVideo, name)


class Subclass(CudaGst.Resource):
    """Another library's."""


class Specimens:
    """Makes values by a parameter's name or type. What the objects hold is let go by `close()`."""

    def __init__(self, folder):
        self.folder, self.cleanup, self.kept = Path(folder), contextlib.ExitStack(), []

    def keep(self, thing):
        self.kept.append(thing)
        return thing

    def close(self):
        self.cleanup.close()
        for thing in reversed(self.kept):
            if isinstance(thing, CudaGst.Resource):
                thing.close()
        self.kept.clear()

    @functools.cached_property
    def context(self):
        return CudaGst.Context.get_default()

    @functools.cached_property
    def stream(self):
        return self.keep(CudaGst.Stream.new(self.context))

    @functools.cached_property
    def graph(self):
        return self.keep(CudaGst.Graph.new(self.context))

    @functools.cached_property
    def pool(self):
        return self.keep(new_pool(self.context, handle_types=POSIX_FD))

    def of_type(self, name):
        if name in BY_TYPE:
            return self.keep(BY_TYPE[name](self))
        if name in ENUMS:
            return getattr(class_named(name), MEMBERS.get(name, ENUMS[name][0]))
        constructors = constructors_of(name)
        assert constructors, f"{name} has no constructor, so it needs an entry in BY_TYPE"
        arguments = [self.for_parameter(constructors[0], each) for each in chosen_parameters(constructors[0])]
        return self.keep(getattr(class_named(name), constructors[0].node.get("name"))(*arguments))

    def for_parameter(self, function, parameter):
        """The rule for this very parameter, else the one for its name, else the one for its type."""
        for rules in (BY_FUNCTION.get(function.name, {}), BY_NAME):
            if parameter.name in rules:
                rule = rules[parameter.name]
                return self.keep(rule(self) if callable(rule) else rule)
        return [self.of_type(parameter.type)] if parameter.is_array else self.of_type(parameter.type)

    def descriptor(self, fd):
        self.cleanup.callback(os.close, fd)
        return fd

    def file(self, contents=None):
        (path := self.folder / "source.cu").write_bytes(contents or SOURCE.encode())
        return str(path)

    def host_address(self):
        return ctypes.addressof(ctypes.c_char.from_buffer(self.keep(mmap.mmap(-1, SIZE))))

    def shareable(self):
        return self.keep(Buffer.new_shareable(self.context, SIZE))

    def shared_event(self):
        return self.keep(Event.new(self.context, SHARED_EVENT))

    def pooled(self):
        return self.keep(self.pool.alloc(self.stream, SIZE))

    def recorded(self):
        (event := Event.new(self.context, 0)).record(self.stream)
        event.synchronize()
        return event

    def capturing(self):
        self.stream.begin_capture()
        return self.stream

    def within(self, word, *more):
        getattr(self.capturing(), f"begin_{word}")(flag := self.keep(FLAG(self)), *more)
        flag.get_buffer().fill(self.stream, 0)
        return self.stream

    def physical(self):
        return self.keep(CudaGst.PhysicalMemory.new(self.context, GRANULE, POSIX_FD))

    def mapped_reservation(self):
        reservation = self.of_type("Reservation")
        self.keep(reservation.map(0, self.physical(), Access.READWRITE))
        return reservation

    def vulkan_memory(self):
        open_vulkan()
        return self.descriptor(self.keep(Headless.Memory.new_buffer(MIB, True)).export_fd())

    def vulkan_semaphore(self):
        open_vulkan()
        return self.descriptor(self.keep(Headless.Semaphore.new(True)).export_fd())

    def gl_name(self, is_image):
        start_gl()
        if is_image:
            return Headless.gl_new_texture(GL_TEXTURE_2D, WIDTH, HEIGHT, 0, 1)
        return Headless.gl_new_buffer(GLib.Bytes(bytes(SIZE)))

    def gl_resource(self, is_image=False, is_mapped=True):
        new = CudaGst.GraphicsResource
        arguments = (self.context, self.gl_name(is_image), *[GL_TEXTURE_2D] * is_image, 0)
        resource = (new.new_from_gl_image if is_image else new.new_from_gl_buffer)(*arguments)
        assert not is_mapped or resource.map(self.stream, CudaGst.graphicsMapResourceFlags.NONE)
        return resource

    def communicator_id(self):
        return CudaGst.Communicator.create_id()

    def in_group(self):
        (ranks := self.of_type("Communicator")).begin_group()
        return ranks

    def fed_batcher(self):
        (batcher := self.keep(CudaGstVideo.Batcher.new(self.context, 1, 0))).add_sink(self.playing("sink"))
        return batcher

    def playing(self, name):
        pipeline = Gst.parse_launch("appsrc name=source format=time ! appsink name=sink sync=false")
        pipeline.set_state(Gst.State.PLAYING)
        self.cleanup.callback(stop, pipeline)
        pipeline.get_by_name("source").emit("push-sample", self.of_type("Gst.Sample"))
        return pipeline.get_by_name(name)


def stop(pipeline):
    pipeline.set_state(Gst.State.NULL)
    # The thread that finished its start may hold it a moment longer, and with it the descriptors of its bus.
    eventually(lambda: pipeline.__grefcount__ == 1)


@functools.cache
def start_gl():
    Headless.gl_start(True)


def given(kind, value):
    return GObject.Value(kind, value)


def tensor(dtype, *shape):
    return lambda it: Tensor.new_full(it.stream, getattr(CudaGst.DataType, dtype), shape, 0)


def with_into(name, out, **rules):
    return {name: rules, f"{name}_into": rules | {"out": out}}


def gl_image(it):
    return it.gl_resource(is_image=True)


# fmt: off
BY_TYPE = {
    "gboolean": lambda it: False,
    **dict.fromkeys(["gint", "guint", "guint8", "guint16", "gint64", "guint64", "gdouble"], lambda it: 0),
    "Gst.ClockTime": lambda it: 10 * Gst.SECOND,
    "GLib.Bytes": lambda it: GLib.Bytes(bytes(SIZE)),
    "GObject.Value": lambda it: given(GObject.TYPE_OBJECT, it.of_type("Buffer")),
    "filename": Specimens.file,
    "Device": lambda it: it.context.get_device(),
    "Context": lambda it: it.context,
    "Stream": lambda it: it.stream,
    "Event": Specimens.recorded,
    "Resource": lambda it: it.of_type("Buffer"),
    "MemoryPool": lambda it: it.pool,
    "PhysicalMemory": Specimens.physical,
    "Mapping": lambda it: it.of_type("Reservation").map(0, it.physical(), Access.READWRITE),
    "MemOp": lambda it: CudaGst.MemOp.new_write_value32(it.shareable(), 0, 1, 0),
    "Program": lambda it: program(),
    "Kernel": lambda it: it.of_type("Module").get_kernel("k"),
    "Launch": lambda it: it.of_type("Kernel").bind(ONE, [it.of_type("Buffer"), 1]),
    "Graph": lambda it: it.of_type("GraphNode") and it.graph,
    "GraphNode": lambda it: it.graph.add_kernel([], it.of_type("Kernel"), ONE, [it.of_type("Buffer"), 1]),
    "GreenContext": lambda it: it.context.split(1)[1],
    "Expression": lambda it: CudaGst.Expression.new("x + y", ["x", "y"]),
    "RecordType": lambda it: CudaGst.RecordType.new(4),
    "Extent": lambda it: Extent.new(WIDTH, HEIGHT, 0),
    "Array": lambda it: new_array(it.context, flags=Flags.SURFACE_LOAD_STORE),
    "MipmappedArray": lambda it: new_mipmap(it.context, 2),
    "TextureDesc": lambda it: sampling(normalized_coordinates=True),
    "ResourceViewDesc": lambda it: view_as("UINT_4X8"),
    "Texture": lambda it: CudaGst.Texture.new_from_array(it.of_type("Array"), sampling(), None),
    "ChannelFormatDesc": lambda it: CudaGst.ChannelFormatDesc.new(8, 8, 8, 8, CudaGst.ChannelFormatKind.UNSIGNED),
    "ExternalMemoryMipmappedArrayDesc": lambda it: image_desc((WIDTH, HEIGHT, 0), num_levels=1),
    "ExternalSemaphoreWaitParams": lambda it: wait_for(0),
    "ExternalSemaphoreSignalParams": lambda it: signal_of(1),
    "GraphicsResource": Specimens.gl_resource,
    "Gst.Caps": lambda it: new_caps("RGBA", WIDTH, HEIGHT),
    "Gst.Sample": lambda it: sample_of(Gst.Buffer.new_allocate(None, SIZE, None), it.of_type("Gst.Caps")),
    "Gst.Element": lambda it: Gst.Pipeline(),
    "Gst.Plugin": lambda it: None,
    "GstVideo.VideoOrientationMethod": lambda it: 0,
    "Preprocessor": lambda it: CudaGstVideo.Preprocessor.new(WIDTH, HEIGHT),
    "Frame": lambda it: Frame.new_from_sample(it.stream, it.of_type("Gst.Sample"), False),
}
MEMBERS = {
    "DataType": "UINT8", "array_format": "UNSIGNED_INT8", "ChannelFormatKind": "UNSIGNED",
    "device_attribute": "WARP_SIZE", "function_attribute": "MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "memAccess_flags": "READWRITE", "memAllocationType": "PINNED", "memLocationType": "DEVICE",
    "memPool_attribute": "RELEASE_THRESHOLD", "address_mode": "CLAMP", "resourceViewFormat": "UINT_4X8",
    "MemoryAdvice": "SET_READ_MOSTLY",
    "ReduceOp": "MAX", "externalSemaphoreHandleType": "TIMELINE_SEMAPHORE_FD", "GLDeviceList": "ALL",
}
BY_NAME = {
    "size": SIZE, "max_size": SIZE, "count": 1, "width": WIDTH, "height": HEIGHT, "depth": 1, "channels": 4,
    "pitch": PITCH, "source_pitch": PITCH, "slice_pitch": SIZE, "source_slice_pitch": SIZE, "num_levels": 1,
    "shape": [HEIGHT, WIDTH, 4], "strides": [PITCH, 4, 1], "axes": [2, 0, 1], "stop": 1, "step": 1,
    "grid": [1], "block": [1], "cluster": [1], "block_size": 32, "ratio": 1, "high": 1, "timeout_ms": 5000,
    "multiprocessors": 2, "cases": 2, "tile": [16], "steps": [1],
    "condition": lambda it: FLAG(it), "selector": lambda it: FLAG(it),
    "name": "a", "arch": "sm_90", "options": None, "names": ["t<int>"], "types": ["unsigned char*", "int"],
    "id": Specimens.communicator_id, "folder": lambda it: str(it.folder),
    "args": lambda it: [it.of_type("GObject.Value"), given(GObject.TYPE_INT, 1)],
    "managed": lambda it: it.of_type("Tensor").to_dlpack(-1),
    "address": lambda it: it.shareable().get_address(),
}
TEXT = {"source": SOURCE}
CUDA_CAPS = {"caps": lambda it: new_caps("RGBA", WIDTH, HEIGHT, CUDA)}
PICTURE, SQUARE, SPECTRUM = tensor("UINT8", HEIGHT, WIDTH, 4), tensor("FLOAT32", 2, 2), tensor("COMPLEX64", 2, 2)
FORMULA = {"args": lambda it: [given(GObject.TYPE_OBJECT, it.of_type("Tensor")), given(GObject.TYPE_INT, 1)]}
NUMBER = {"value": lambda it: given(GObject.TYPE_INT, 1)}
BOXES, SCORES, INPUT = tensor("FLOAT32", 1, 1, 4), tensor("FLOAT32", 1, 1), tensor("FLOAT32", 1, 3, HEIGHT, WIDTH)
FOUND = {"boxes": BOXES, "scores": SCORES, "classes": tensor("INT64", 1, 1), "labels": ["a"]}
WRITABLE = {"frames": lambda it: [it.keep(Frame.new(it.stream, new_caps("RGBA", WIDTH, HEIGHT, CUDA)))]}
FLAG = tensor("INT32")
CAPTURING, ROW = {"self": Specimens.capturing}, {"tensor": tensor("UINT8", SIZE)}
FILLING = {"self": lambda it: it.graph.add_fill([], it.of_type("Buffer"), 0)}
FED = {"self": Specimens.fed_batcher}
BY_FUNCTION = {
    "Batcher.add_uri": {"uri": "absent://"},
    "Batcher.add_sink": {"sink": lambda it: it.playing("sink")},
    **dict.fromkeys(["Batcher.remove_source", "Batcher.get_dropped_count", "Batcher.pull", "Batcher.pull_async"], FED),
    "Preprocessor.set_normalization": {"mean": [0, 0, 0], "deviation": [1, 1, 1]},
    **with_into("Preprocessor.run", INPUT),
    **with_into("Preprocessor.run_regions", INPUT, boxes=BOXES),
    **with_into("Preprocessor.map_boxes", BOXES, boxes=BOXES),
    "Frame.attach_detections": FOUND,
    "CudaGstVideo.non_max_suppression": FOUND,
    "CudaGstVideo.draw_boxes": FOUND | WRITABLE,
    "CudaGstVideo.draw_masks": WRITABLE | {"masks": tensor("INT32", 1, 1)},
    "Expression.new": {"text": "x", "names": ["x"]},
    **with_into("Expression.map", PICTURE, **FORMULA),
    **with_into("Expression.reduce", tensor("UINT8"), **FORMULA),
    "Expression.prepare_map_async": FORMULA,
    "Expression.prepare_reduce_async": FORMULA,
    "Tensor.new_full": NUMBER,
    "Tensor.fill": NUMBER,
    "Tensor.new_normal": {"dtype": CudaGst.DataType.FLOAT32},
    "Tensor.fill_normal": {"self": SQUARE},
    **with_into("Tensor.reduce", tensor("UINT8")),
    **with_into("Tensor.argmax", tensor("INT64", WIDTH, 4)),
    **with_into("Tensor.argmin", tensor("INT64", WIDTH, 4)),
    **with_into("Tensor.argsort", tensor("INT64", HEIGHT, WIDTH, 4)),
    **with_into("Tensor.cumsum", SQUARE, self=SQUARE),
    **with_into("Tensor.histogram", tensor("INT64", 2), bins=2),
    **with_into("Tensor.take", PICTURE, indices=tensor("UINT8", HEIGHT)),
    **with_into("Tensor.top_k", None, k=HEIGHT, indices=tensor("INT64", HEIGHT, WIDTH, 4)),
    **with_into("Tensor.matmul", SQUARE, self=SQUARE, other=SQUARE),
    **with_into("Tensor.matmul_full", SQUARE, self=SQUARE, other=SQUARE),
    **with_into("Tensor.fft", SPECTRUM, self=SPECTRUM, axes=[1]),
    **with_into("Tensor.ifft", SPECTRUM, self=SPECTRUM, axes=[1]),
    **with_into("Tensor.rfft", SPECTRUM, self=SQUARE, axes=[1]),
    **with_into("Tensor.irfft", SQUARE, self=SPECTRUM, axes=[1]),
    "Resource.open": {"self": lambda it: Subclass()},
    **{f"MemOp.new_{what}_value{bits}": {"buffer": Specimens.shareable}
       for what in ("wait", "write") for bits in (32, 64)},
    "Frame.new": CUDA_CAPS,
    "Frame.new_from_planes": CUDA_CAPS,
    "Frame.new_from_tensor": CUDA_CAPS,
    "Context.new_wrapped": {"handle": lambda it: new_raw_context()},
    "Context.enable_peer_access": {"peer": lambda it: CudaGst.Device.new(1).get_context()},
    "Device.list_for_gl": {"which": lambda it: start_gl() or it.of_type("GLDeviceList")},
    "Stream.new_wrapped": {"handle": lambda it: it.stream.get_handle()},
    **{f"Stream.{name}": CAPTURING for name in ("cancel_capture", "end_capture")},
    **{f"Stream.begin_{name}": CAPTURING for name in ("while", "if", "switch")},
    "Stream.end_while": {"self": lambda it: it.within("while")},
    **{f"Stream.{name}": {"self": lambda it: it.within("if")} for name in ("begin_else", "end_if")},
    "Stream.begin_case": {"self": lambda it: it.within("switch", 2), "index": 1},
    "Stream.end_switch": {"self": lambda it: it.within("switch", 2)},
    "Graph.update": {"other": lambda it: built(it.context, it.of_type("Kernel"), ONE, [it.of_type("Buffer"), 2])},
    "GraphNode.get_body": {"self": lambda it: it.graph.add_if([], it.keep(FLAG(it)))},
    "GraphNode.set_copy": {"self": lambda it: it.graph.add_copy([], it.of_type("Buffer"), it.of_type("Buffer"))},
    **dict.fromkeys(["GraphNode.set_fill", "GraphNode.set_fill16", "GraphNode.set_fill32"], FILLING),
    "Kernel.launch_flat": {"kinds": 0b110},
    "Kernel.get_max_active_clusters": {"config": lambda it: ONE.with_cluster([1])},
    **dict.fromkeys(["TensorMap.new", "TensorMap.new_full"], ROW),
    "Buffer.advise": {"self": lambda it: Buffer.new_managed(it.context, SIZE)},
    "Event.export_ipc": {"self": Specimens.shared_event},
    "Event.new_from_ipc": {"bytes": lambda it: it.shared_event().export_ipc()},
    "Buffer.export_ipc": {"self": Specimens.shareable},
    "Buffer.new_from_ipc": {"bytes": lambda it: it.shareable().export_ipc()},
    "Buffer.new_from_ipc_full": {"bytes": lambda it: it.shareable().export_ipc()},
    "Buffer.new_registered_at": {"address": Specimens.host_address},
    "Buffer.grow": {"self": lambda it: Buffer.new_growable(it.context, SIZE, 2 * GRANULE), "size": 2 * GRANULE},
    "Buffer.prefetch": {"self": lambda it: Buffer.new_managed(it.context, SIZE)},
    "ForeignTensor.new_legacy": {"managed": lambda it: it.of_type("Tensor").to_dlpack_legacy(-1)},
    "Tensor.pack": {"self": lambda it: it.of_type("Tensor").transpose([2, 0, 1])},
    "MemoryPool.new_from_fd": {"fd": lambda it: it.descriptor(it.pool.export_fd())},
    "MemoryPool.export_buffer": {"buffer": Specimens.pooled},
    "MemoryPool.import_buffer": {
        "self": lambda it: CudaGst.MemoryPool.new_from_fd(it.context, it.descriptor(it.pool.export_fd())),
        "bytes": lambda it: it.pool.export_buffer(it.stream, it.pooled()),
    },
    "PhysicalMemory.new": {"size": GRANULE},
    "PhysicalMemory.new_from_fd": {"fd": lambda it: it.descriptor(it.physical().export_fd()), "size": GRANULE},
    "Reservation.new": {"size": GRANULE},
    "Reservation.get_buffer": {"self": Specimens.mapped_reservation},
    "Program.compile": TEXT,
    "Program.get_signature": {"name": "k"},
    "Program.new_from_bytes": {"bytes": lambda it: program().get_image()},
    "Program.new_from_file": {"path": lambda it: it.file(program().get_image().get_data())},
    "Aggregate.new_from_record": {"bytes": lambda it: GLib.Bytes(bytes(4))},
    "Module.new_from_source": TEXT,
    "Module.compile_async": TEXT,
    "Module.new_from_bytes": {"bytes": lambda it: program().get_image()},
    "Module.get_kernel": {"name": "k"},
    "Module.get_global": {"name": "counter"},
    "Graph.add_child": {"child": lambda it: CudaGst.Graph.new(it.context)},
    "Array.new_wrapped": {"handle": lambda it: it.of_type("Array").get_handle()},
    "Buffer.copy_2d_from": {"width": PITCH},
    "Texture.new_from_buffer": {"desc": lambda it: sampling()},
    "ExternalMemory.new_from_fd": {"fd": Specimens.vulkan_memory, "size": MIB, "dedicated": True},
    "ExternalSemaphore.new_from_fd": {"fd": Specimens.vulkan_semaphore},
    "GraphicsResource.new_from_gl_buffer": {"name": lambda it: it.gl_name(False)},
    "GraphicsResource.new_from_gl_image": {"name": lambda it: it.gl_name(True), "target": GL_TEXTURE_2D},
    "GraphicsResource.map": {"self": lambda it: it.gl_resource(is_mapped=False)},
    "GraphicsResource.get_array": {"self": gl_image},
    "GraphicsResource.get_mipmapped_array": {"self": gl_image},
    "Communicator.new": {"size": 1},
    "Communicator.new_full": {"size": 1},
    "Communicator.send": {"self": Specimens.in_group},
    "Communicator.receive": {"self": Specimens.in_group},
    "Communicator.end_group": {"self": Specimens.in_group},
    "Frame.pull": {"sink": lambda it: it.playing("sink")},
    "Frame.push": {"source": lambda it: it.playing("source")},
}
# fmt: on
