"""A way to start each asynchronous call."""

from support import CudaGst
from support.waiting import Call

Buffer, Event, Module, Tensor = CudaGst.Buffer, CudaGst.Event, CudaGst.Module, CudaGst.Tensor

NOTHING = 'extern "C" __global__ void nothing() {}'


def recorded(stream):
    event = Event.new(stream.get_context(), CudaGst.event_flags.DISABLE_TIMING)
    event.record(stream)
    return event


STARTS = {
    "stream": lambda stream, **options: Call(stream, "synchronize", **options),
    "event": lambda stream, **options: Call(recorded(stream), "synchronize", **options),
    "read": lambda stream, **options: Call(Buffer.new(stream, 4), "read", stream, 0, 4, **options),
    "write": lambda stream, **options: Call(Buffer.new(stream, 4), "write", stream, 0, b"1234", **options),
    "tensor": lambda stream, **options: Call(Tensor.new(stream, CudaGst.DataType.INT8, [4]), "read", stream, **options),
    "compile": lambda stream, **options: Call(Module, "compile", stream.get_context(), NOTHING, None, **options),
}
