"""A graph of one launch, made in either way, and a kernel whose effect shows on the stand-in too."""

import struct

from support import ON_STAND_IN, CudaGst, last_launch, read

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
