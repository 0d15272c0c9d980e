"""Seeded random programs on four streams, with no event between them, beside a NumPy model that runs them in order."""

import random

import numpy as np

from support import ON_STAND_IN, ONE, CudaGst, GLib
from support.images import new_array
from support.kinds import KINDS
from support.waiting import Call

Buffer, Stream, Tensor, Event = CudaGst.Buffer, CudaGst.Stream, CudaGst.Tensor, CudaGst.Event
WORDS, STEPS = 64, 60
ALL = CudaGst.LaunchConfig.new([1], [WORDS])
# The stand-in driver imitates `fold_words`.
SOURCE = """
extern "C" __global__ void fold_words(unsigned *to, const unsigned *from, unsigned count) {
    if (threadIdx.x < count) to[threadIdx.x] = 3 * to[threadIdx.x] + from[threadIdx.x];
}
extern "C" __global__ void delay(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;) {} }
"""


def fold_words(to, source):
    to[:] = 3 * to + source


class Program:
    """Each step makes a call on a random stream, and does the same to the model. With `is_tracked` off, every view is
    an unordered one."""

    def __init__(self, module, communicator, seed, is_tracked):
        self.context, self.communicator, self.draw = module.get_context(), communicator, random.Random(seed)
        self.kernel, self.delay, self.is_tracked = (
            module.get_kernel("fold_words"),
            module.get_kernel("delay"),
            is_tracked,
        )
        self.streams = [Stream.new(self.context) for _ in range(4)]
        self.memory = [self.allocate(self.streams[0]) for _ in range(4)]
        self.array, self.texels = new_array(self.context, "uint32", 1, (WORDS, 0, 0)), np.zeros(WORDS, "u4")
        self.array.write(self.streams[0], self.texels)
        # Each graph with what it does to the model, and each pending call with its right result.
        self.graphs, self.pending, self.wrong = [], [], []

    def allocate(self, stream):
        kind = self.draw.choice(["plain", "plain", "pooled", "pinned", "shareable", "mapped", "wrapped"])
        buffer, value = KINDS[kind](stream, 4 * WORDS), self.draw.getrandbits(32)
        buffer = buffer if self.is_tracked else buffer.view_unordered()
        buffer.fill32(stream, value)
        return buffer, np.full(WORDS, value, "u4")

    def parts(self, how_many, count=None):
        """Equally long ranges of different buffers, each with its part of the model."""
        count = count or self.draw.choice([WORDS, WORDS // 2, self.draw.randint(1, WORDS)])
        chosen = [(*pair, self.draw.randint(0, WORDS - count)) for pair in self.draw.sample(self.memory, how_many)]
        return [(buffer.slice(4 * at, 4 * count), model[at : at + count]) for buffer, model, at in chosen]

    def noise(self, count):
        return np.frombuffer(self.draw.randbytes(4 * count), "u4")

    def check(self, what, found, right):
        if found.get_data() != right:
            self.wrong.append(what)

    # These can be captured. Each returns what it does to the model.

    def launch(self, stream):
        (to, ours), (source, theirs) = self.parts(2)
        if self.draw.random() < 0.5:
            self.kernel.launch(stream, ALL, [as_tensor(to), as_tensor(source), len(ours)])
        else:
            self.kernel.bind(ALL, [to, source, len(ours)]).run(stream)
        return lambda: fold_words(ours, theirs)

    def fill(self, stream):
        [(to, model)], value = self.parts(1), self.draw.getrandbits(32)
        to.fill32(stream, value)
        return lambda: model.fill(value)

    def copy(self, stream):
        (to, ours), (source, theirs) = self.parts(2)
        to.copy_from(stream, source)
        return lambda: np.copyto(ours, theirs)

    def use_array(self, stream):
        [(buffer, model)] = self.parts(1, WORDS)
        if self.draw.random() < 0.5:
            self.array.copy_from_buffer(stream, buffer, 0)
            return lambda: np.copyto(self.texels, model)
        self.array.copy_to_buffer(stream, buffer, 0)
        return lambda: np.copyto(model, self.texels)

    # These cannot.

    def reverse(self, stream):
        (to, ours), (source, theirs) = self.parts(2)
        as_tensor(to).copy_from(stream, as_tensor(source)[::-1])
        ours[:] = theirs[::-1]

    def write(self, stream):
        [(to, model)] = self.parts(1)
        model[:] = values = self.noise(len(model))
        if self.draw.random() < 0.5:
            to.write(stream, 0, values)
        else:
            self.pending.append((Call(to, "write", stream, 0, values), None))

    def read(self, stream):
        [(source, model)] = self.parts(1)
        if self.draw.random() < 0.5:
            self.check("read", source.read(stream, 0, model.nbytes), model.tobytes())
        else:
            self.pending.append((Call(source, "read", stream, 0, model.nbytes), model.tobytes()))

    def reduce(self, stream):
        (to, ours), (source, theirs) = self.parts(2)
        if self.communicator and to.get_memory_type() == source.get_memory_type() == CudaGst.memorytype.DEVICE:
            self.communicator.all_reduce(stream, as_tensor(source), as_tensor(to), CudaGst.ReduceOp.SUM)
            ours[:] = theirs

    def replace(self, stream):
        self.memory[self.draw.randrange(4)] = self.allocate(stream)

    def capture(self, stream):
        """All four streams join, and only the tracker orders what is between the fork and the join."""
        others, event = [other for other in self.streams if other is not stream], Event.new(self.context, 2)
        self.finish_calls()
        stream.begin_capture()
        event.record(stream)
        assert all(other.wait_event(event) for other in others)
        steps = [self.draw.choice([self.launch, self.fill, self.copy, self.use_array]) for _ in range(6)]
        effects = [step(self.draw.choice(self.streams)) for step in steps]
        assert all(event.record(other) and stream.wait_event(event) for other in others)
        self.graphs.append((stream.end_capture(), effects, None))

    def build(self, _):
        graph, [(to, ours), (source, theirs)] = CudaGst.Graph.new(self.context), self.parts(2, WORDS)
        node = graph.add_kernel([], self.kernel, ALL, [to, source, WORDS])
        self.graphs.append((graph, [lambda: fold_words(ours, theirs)], node))

    def replay(self, stream):
        if self.graphs:
            graph, effects, node = self.draw.choice(self.graphs)
            if node and self.draw.random() < 0.3:
                (to, ours), (source, theirs) = self.parts(2, WORDS)
                assert node.set_arg(0, to) and node.set_arg(1, source)
                effects[0] = lambda: fold_words(ours, theirs)
            for _ in range(self.draw.randint(1, 2)):
                graph.launch(stream)
                for effect in effects:
                    effect()

    def finish_calls(self):
        while self.pending:
            call, right = self.pending.pop()
            result = call.wait()
            if right is not None:
                self.check("read_async", result, right)

    def run(self):
        """Returns the reads that differed from the model."""
        weights = {self.launch: 8, self.fill: 3, self.copy: 3, self.use_array: 2, self.reverse: 2, self.write: 3}
        weights |= {self.read: 2, self.reduce: 1, self.replace: 1, self.capture: 0.5, self.build: 0.5, self.replay: 4}
        for step in self.draw.choices(list(weights), list(weights.values()), k=STEPS):
            stream = self.draw.choice(self.streams)
            # On a GPU, this is what lets one stream overtake another.
            if self.draw.random() < 0.3 and not ON_STAND_IN:
                self.delay.launch(stream, ONE, [self.draw.randrange(2_000_000)])
            if effect := step(stream):
                effect()
        for buffer, model in self.memory:
            self.check("end", buffer.read(self.draw.choice(self.streams), 0, 4 * WORDS), model.tobytes())
        self.check("array", self.array.read(self.draw.choice(self.streams)), self.texels.tobytes())
        self.finish_calls()
        self.context.synchronize()
        return self.wrong


def as_tensor(buffer):
    return Tensor.new_from_buffer(buffer, CudaGst.DataType.UINT32, [buffer.get_size() // 4], None, 0)


def wrong_seeds(seeds, is_tracked=True):
    context = CudaGst.Context.get_default()
    module = CudaGst.Module.new_from_source(context, SOURCE, None)
    try:
        communicator = CudaGst.Communicator.new(context, CudaGst.Communicator.create_id(), 0, 1)
    except GLib.Error as error:
        assert error.code == CudaGst.Error.NO_LIBRARY, error
        communicator = None
    return [seed for seed in seeds if Program(module, communicator, seed, is_tracked).run()]
