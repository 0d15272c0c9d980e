"""Small graphs, and work whose effect shows on the stand-in too."""

import contextlib
import functools
import struct

import numpy as np

from support import ON_STAND_IN, ONE, CudaGst, kernel_from, last_launch, read
from support.programs import SOURCE

Graph, Stream = CudaGst.Graph, CudaGst.Stream

STORE = 'extern "C" __global__ void store(long long value, long long *out) { if (out) *out = value; }'


def stored(buffer, stream):
    """What `store` wrote to the buffer, or on the stand-in was last told to."""
    value = struct.unpack("<q", read(buffer, stream)[:8])[0]
    if ON_STAND_IN:
        value, address = struct.unpack_from("<qQ", last_launch().parameters)
        assert address == buffer.get_address()
    return value


def built(context, kernel, config, args):
    graph = Graph.new(context)
    graph.add_kernel([], kernel, config, args)
    return graph


def captured(context, kernel, config, args):
    stream = Stream.new(context)
    stream.begin_capture()
    kernel.launch(stream, config, args)
    return stream.end_capture()


class Tally:
    """A word that shows what ran, and in which order: `add(n)` makes it three times as much, and n more."""

    def __init__(self, stream):
        self.stream, self.kernel = stream, kernel_from(stream.get_context(), SOURCE, "fold_words")
        self.digits, self.word = (CudaGst.Tensor.from_numpy(stream, np.uint32(it)) for it in (range(10), [0]))

    def arguments(self, digit):
        return [self.word, self.digits[digit:], 1]

    def add(self, digit, stream=None):
        self.kernel.launch(stream or self.stream, ONE, self.arguments(digit))

    def add_node(self, graph, digit, after=()):
        return graph.add_kernel(after, self.kernel, ONE, self.arguments(digit))

    def check(self, graph, *digits):
        self.word.get_buffer().fill(self.stream, 0)
        graph.launch(self.stream)
        assert self.word.numpy(self.stream)[0] == functools.reduce(lambda word, it: (3 * word + it) % 2**32, digits, 0)


class Countdown:
    """A condition that ends a loop on the stand-in too: the first of a row of words, which each pass moves along."""

    def __init__(self, stream, passes):
        self.stream = stream
        self.start, self.row, self.spare = (CudaGst.Tensor.new(stream, CudaGst.DataType.INT32, [9]) for _ in range(3))
        self.condition = self.row[0]
        self.set(passes)

    def set(self, passes):
        for each in (self.start, self.row):
            each.write(self.stream, np.int32(np.arange(9) < passes))

    def copies(self):
        """Each source and destination of a pass."""
        row, spare = self.row.get_buffer(), self.spare.get_buffer().slice(0, 32)
        return [(row.slice(4, 32), spare), (spare, row.slice(0, 32))]

    @contextlib.contextmanager
    def captured_loop(self):
        self.row.copy_from(self.stream, self.start)
        self.stream.begin_while(self.condition)
        yield
        for source, destination in self.copies():
            destination.copy_from(self.stream, source)
        self.stream.end_while()

    def add_loop(self, graph, after=()):
        rewind = graph.add_copy(after, self.start.get_buffer(), self.row.get_buffer())
        loop, chain = graph.add_while([rewind], self.condition), []
        for source, destination in self.copies():
            chain = [loop.get_body(0).add_copy(chain, source, destination)]
        return loop
