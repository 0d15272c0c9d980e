"""The steps of the soak's random program. Each changes a buffer, and NumPy's copy of what it must hold, alike."""

import numpy as np
from gi.repository import Gio

from support import ON_STAND_IN, CudaGst, GLib
from support.dlpack import consume, give_back
from support.exporter import MemoryType, SemaphoreType, signal_of, wait_for
from support.gstreamer import SINK, CudaGstVideo, Frame, new_caps, playing, sample_of, system_buffer
from support.images import new_array, new_mipmap, sampling
from support.waiting import Call

Buffer, Tensor, Graph, MemOp = CudaGst.Buffer, CudaGst.Tensor, CudaGst.Graph, CudaGst.MemOp
UINT8, NON_BLOCKING = CudaGst.DataType.UINT8, CudaGst.stream_flags.NON_BLOCKING
SOURCE = """#include <cudagst/view.h>
extern "C" __global__ void add(unsigned char *x, unsigned n, unsigned char k) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += k;
}
struct Shift { unsigned char *from; unsigned char k; };
__global__ void shift(cudagst::view<unsigned char, 3> x, Shift by) {
    x(blockIdx.x, threadIdx.y, threadIdx.x) += by.k + *by.from;
}
struct alignas(64) TensorMap { long long opaque[16]; };
__global__ void hold(const __grid_constant__ TensorMap) {}"""
PLUS = CudaGst.Expression.new("x + k", ["x", "k"])
# Every buffer has at least a picture of 8 by 4 RGBA texels.
SHAPE, SMALLEST = (4, 8, 4), 128
STEPS = []


def step(weight):
    """A greater weight is chosen more often."""
    return lambda function: STEPS.extend([function] * weight)


def some_part(it, cell, size=None):
    """A view, which another thread may close at any moment, and the same part of the model."""
    size = it.random.randint(1, cell.model.size) if size is None else size
    offset = it.random.randint(0, cell.model.size - size)
    return it.expose(cell.buffer.slice(offset, size)), cell.model[offset : offset + size]


def some_picture(it, cell):
    view, model = some_part(it, cell, SMALLEST)
    return it.expose(Tensor.new_from_buffer(view, UINT8, SHAPE, None, 0)), model.reshape(SHAPE)


def scratch_with(it, values):
    return it.expose(Tensor.from_numpy(it.stream, values))


def assert_same(found, expected):
    assert np.array_equal(np.frombuffer(found, "u1").reshape(expected.shape), expected), "the data is wrong"


def added(model, amount):
    if not ON_STAND_IN:
        model += amount


def launch_on(view, model, amount):
    return CudaGst.LaunchConfig.for_elements(model.size), [view, model.size, amount]


@step(6)
def write(it, cell):
    view, model = some_part(it, cell)
    view.write(it.stream, 0, values := it.noise(model.size))
    model[:] = values


@step(6)
def check(it, cell):
    view, model = some_part(it, cell)
    assert_same(view.read(it.stream, 0, model.size).get_data(), model)


@step(4)
def fill(it, cell):
    view, model = some_part(it, cell)
    view.fill(it.stream, byte := it.random.randrange(256))
    model[:] = byte


@step(4)
def reverse_through_a_temporary(it, cell):
    tensor, model = some_picture(it, cell)
    tensor.copy_from(it.stream, it.expose(tensor[::-1, :, ::-1].pack(it.stream)))
    model[:] = model[::-1, :, ::-1].copy()


@step(3)
def copy_on_a_stream_that_is_dropped(it, cell):
    view, model = some_part(it, cell)
    source = Tensor.from_numpy(it.stream, values := it.noise(model.size)).get_buffer()
    copy, side = it.expose(Buffer.new(it.stream, model.size)), CudaGst.Stream.new(it.context)
    copy.copy_from(side, source)
    del source, side
    view.copy_from(it.stream, copy)
    model[:] = values


@step(5)
def launch(it, cell):
    (view, model), amount = some_part(it, cell), it.random.randrange(256)
    kernel = it.expose(it.module.get_kernel("add"))
    if amount % 2:
        kernel.launch(it.stream, *launch_on(view, model, amount))
    else:
        it.expose(kernel.bind(*launch_on(view, model, amount))).run(it.stream)
    added(model, amount)


@step(1)
def load_the_module_again(it, cell):
    it.module = CudaGst.Module.new(it.context, it.shared.program)


@step(1)
def load_a_linked_module(it, cell):
    it.module = CudaGst.Module.new(it.context, CudaGst.Program.link([it.shared.relocatable], None))


@step(3)
def capture(it, cell):
    (view, model), kernel = some_part(it, cell), it.module.get_kernel("add")
    source = Tensor.from_numpy(it.stream, values := it.noise(model.size)).get_buffer()
    with it.shared.captures.allowed():
        it.stream.begin_capture()
        try:
            view.copy_from(it.stream, source)
            kernel.launch(it.stream, *launch_on(view, model, 3))
        finally:
            graph = it.expose(it.stream.end_capture())
    source.close()
    for _ in range(it.random.randrange(3)):
        graph.launch(it.stream)
        model[:] = values
        added(model, 3)


@step(2)
def build_a_graph(it, cell):
    (view, model), graph = some_part(it, cell), it.expose(Graph.new(it.context))
    filled = graph.add_fill([], view, byte := it.random.randrange(256))
    node = graph.add_kernel([filled], it.module.get_kernel("add"), *launch_on(view, model, 1))
    for amount in (1, 2):
        node.set_arg(2, amount)
        graph.launch(it.stream)
        model[:] = byte
        added(model, amount)


@step(3)
def compute(it, cell):
    (tensor, model), amount = some_picture(it, cell), it.random.randrange(256)
    # The stand-in runs no kernels, so there a result holds nothing.
    result = it.expose(it.expose(PLUS.map(it.stream, [tensor[::-1], amount])).sort(it.stream, 1))
    if not ON_STAND_IN:
        tensor.copy_from(it.stream, result)
        model[:] = np.sort(model[::-1] + np.uint8(amount), 1)


@step(2)
def launch_on_a_view_and_a_struct(it, cell):
    (tensor, model), amount = some_picture(it, cell), it.random.randrange(255)
    by = {"from": scratch_with(it, np.uint8([1])), "k": amount}
    it.module.get_kernel("shift").launch(it.stream, CudaGst.LaunchConfig.new([4], [4, 8]), [tensor[::-1], by])
    added(model, amount + 1)


@step(2)
def capture_a_loop_and_a_branch(it, cell):
    (view, model), kernel, is_taken = some_part(it, cell), it.module.get_kernel("add"), it.random.random() < 0.5
    goes_on, flag = (Tensor.from_numpy(it.stream, np.uint8([each])) for each in (1, is_taken))
    with it.shared.captures.allowed():
        it.stream.begin_capture()
        try:
            chosen = Buffer.new(it.stream, model.size)
            it.stream.begin_while(goes_on)
            it.stream.begin_if(flag)
            chosen.fill(it.stream, 5)
            it.stream.begin_else()
            chosen.fill(it.stream, 7)
            it.stream.end_if()
            kernel.launch(it.stream, *launch_on(chosen, model, 1))
            goes_on.get_buffer().fill(it.stream, 0)
            it.stream.end_while()
            view.copy_from(it.stream, chosen)
            graph = it.expose(it.stream.end_capture())
        finally:
            it.stream.cancel_capture()
    graph.launch(it.stream)
    model[:] = 5 if is_taken else 7
    added(model, 1)


@step(2)
def update_a_graph(it, cell):
    (first, _), (second, model), graphs = (
        some_part(it, cell),
        some_part(it, cell),
        [Graph.new(it.context) for _ in "12"],
    )
    node, _ = (graph.add_fill([], view, 1) for graph, view in zip(graphs, (first, second), strict=True))
    it.expose(graphs[0]).update(it.expose(graphs[1]))
    graphs[0].launch(it.stream)
    model[:] = 1
    node.set_fill(second, byte := it.random.randrange(256))
    graphs[0].launch(it.stream)
    model[:] = byte


@step(2)
def copy_a_batch(it, cell):
    parts = [some_part(it, cell) for _ in range(3)]
    values = [it.noise(model.size) for _, model in parts]
    sources = [Tensor.from_numpy(it.stream, each).get_buffer() for each in values]
    Buffer.copy_batch(it.stream, sources, [view for view, _ in parts])
    for (_, model), each in zip(parts, values, strict=True):
        model[:] = each


@step(1)
def map_tiles(it, cell):
    tiles = it.expose(CudaGst.TensorMap.new(scratch_with(it, it.noise(SMALLEST)), [16]))
    it.module.get_kernel("hold").launch(it.stream, CudaGst.LaunchConfig.for_elements(1), [tiles])


@step(1)
def preprocess(it, cell):
    (tensor, model), caps, values = some_picture(it, cell), new_caps("RGBA", 8, 4), it.noise(SMALLEST).reshape(SHAPE)
    frame = it.expose(Frame.new_from_sample(it.stream, sample_of(system_buffer(caps, [values]), caps), False))
    prepare = CudaGstVideo.Preprocessor(width=8, height=4, dtype=UINT8, layout=CudaGstVideo.Layout.NHWC)
    batch = it.expose(prepare.run(it.stream, [frame]))
    if not ON_STAND_IN:
        tensor[:, :, :3].copy_from(it.stream, batch[0])
        model[:, :, :3] = values[:, :, :3]


@step(1)
def pull_a_batch(it, cell):
    (tensor, model), caps, values = some_picture(it, cell), new_caps("RGBA", 8, 4), it.noise(SMALLEST).reshape(SHAPE)
    with playing(f"appsrc name=source format=time ! {SINK}", None) as pipeline:
        batcher = it.expose(CudaGstVideo.Batcher.new(it.context, 1, 0))
        batcher.add_sink(pipeline.get_by_name("sink"))
        pipeline.get_by_name("source").emit("push-sample", sample_of(system_buffer(caps, [values]), caps))
        [frame] = batcher.pull(it.stream)
    tensor.copy_from(it.stream, it.expose(frame).get_plane(0))
    model[:] = values


def finish_or_cancel(it, owner, name, *arguments):
    """Gives `None` if it was cancelled."""
    call = Call(owner, name, *arguments, cancellable=(cancellable := Gio.Cancellable()))
    if it.random.random() < 0.4:
        cancellable.cancel()
    try:
        return call.wait(it.main_context)
    except GLib.Error as error:
        if not (cancellable.is_cancelled() and error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)):
            raise


@step(3)
def write_async(it, cell):
    # A cancelled write happens all the same, but would not say that its buffer had been closed.
    finish_or_cancel(it, cell.buffer, "write", it.stream, 0, values := it.noise(it.random.randint(1, cell.model.size)))
    cell.model[: values.size] = values


@step(3)
def read_async(it, cell):
    view, model = some_part(it, cell)
    if data := finish_or_cancel(it, view, "read", it.stream, 0, model.size):
        assert_same(data.get_data(), model)


@step(3)
def wait_async(it, cell):
    finish_or_cancel(it, it.random.choice([it.stream, it.expose(it.mark())]), "synchronize")


@step(3)
def pass_through_an_image(it, cell):
    (source, values), (destination, model) = some_picture(it, cell), some_picture(it, cell)
    if it.random.random() < 0.5:
        array = it.expose(new_array(it.context, flags=CudaGst.ArrayFlags.SURFACE_LOAD_STORE))
        it.expose(CudaGst.Surface.new(array))
    else:
        array = it.expose(it.expose(new_mipmap(it.context, 2)).get_level(0))
    it.expose(CudaGst.Texture.new_from_array(array, sampling(), None))
    array.copy_from_tensor(it.stream, source)
    array.copy_to_tensor(it.stream, destination)
    model[:] = values.copy()


@step(2)
def write_a_value(it, cell):
    (view, model), flag = some_part(it, cell, 4), it.expose(Buffer.new_pinned(it.context, 4))
    value, equal = it.random.getrandbits(32), CudaGst.streamWaitValue_flags.EQ
    it.stream.batch_mem_op([MemOp.new_write_value32(flag, 0, value, 0), MemOp.new_wait_value32(flag, 0, value, equal)])
    view.copy_from(it.stream, flag)
    model[:] = np.frombuffer(value.to_bytes(4, "little"), "u1")


@step(2)
def export_and_import(it, cell):
    view, model = some_part(it, cell)
    with Buffer.new_shareable(it.context, model.size) as exported:
        exported.write(it.stream, 0, values := it.noise(model.size))
        imported = it.expose(Buffer.new_from_ipc(it.context, exported.export_ipc()))
    view.copy_from(it.stream, imported)
    model[:] = values


@step(3)
def lend_by_dlpack(it, cell):
    tensor, model = some_picture(it, cell)
    give_back(consume(tensor, stream=it.stream.get_handle()))
    borrowed = it.expose(Tensor.from_dlpack(it.stream, tensor))
    borrowed.write(it.stream, values := it.noise(SMALLEST))
    model[:] = values.reshape(SHAPE)


@step(2)
def map_a_frame(it, cell):
    (tensor, model), caps, values = some_picture(it, cell), new_caps("RGBA", 8, 4), it.noise(SMALLEST).reshape(SHAPE)
    frame = it.expose(Frame.new_from_sample(it.stream, sample_of(system_buffer(caps, [values]), caps), False))
    tensor.copy_from(it.stream, frame.get_plane(0))
    model[:] = values


@step(2)
def pass_through_vulkans_memory(it, cell):
    (view, model), (memory_fd, size, semaphore_fd) = some_part(it, cell, SMALLEST), it.vulkan
    memory = it.expose(CudaGst.ExternalMemory.new_from_fd(it.context, MemoryType.OPAQUE_FD, memory_fd, size, True))
    kind = SemaphoreType.TIMELINE_SEMAPHORE_FD
    semaphore = it.expose(CudaGst.ExternalSemaphore.new_from_fd(it.context, kind, semaphore_fd))
    (theirs := memory.get_buffer(0, SMALLEST)).write(it.stream, 0, values := it.noise(SMALLEST))
    semaphore.signal(it.stream, signal_of(value := next(it.fence_values)))
    semaphore.wait(it.stream, wait_for(value))
    view.copy_from(it.stream, theirs)
    model[:] = values


@step(2)
def reduce_on_one_rank(it, cell):
    (tensor, model), values = some_picture(it, cell), it.noise(SMALLEST).reshape(SHAPE)
    it.shared.ranks.all_reduce(it.stream, scratch_with(it, values), tensor, CudaGst.ReduceOp.SUM)
    model[:] = values


@step(1)
def wait_for_everything(it, cell):
    with it.shared.captures.excluded():
        it.random.choice([it.context.synchronize, it.context.trim])()


@step(1)
def change_streams(it, cell):
    old, it.stream = it.stream, CudaGst.Stream.new_full(it.context, NON_BLOCKING, -it.random.randrange(2))
    it.expose(old)


@step(1)
def move_to_a_green_stream(it, cell):
    old, it.stream = it.stream, CudaGst.Stream.new_green(it.random.choice(it.shared.parts), 0)
    it.expose(old)
