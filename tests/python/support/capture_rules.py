"""Which calls break a capture, on whichever driver is loaded."""

import ctypes

from support import CudaGst, capturing, current, driver

Stream = CudaGst.Stream


def calls_that_break_a_capture():
    context, word, broken = CudaGst.Context.get_default(), ctypes.byref(ctypes.c_void_p()), set()
    with Stream.new(context) as other, CudaGst.Event.new(context, 0) as event:
        event.record(other)
        idle, recorded, one = (
            ctypes.c_void_p(other.get_handle()),
            ctypes.c_void_p(event.get_handle()),
            ctypes.c_size_t(1),
        )
        for function, *arguments in [
            *[(name, "own", word) for name in ("cuStreamGetFlags", "cuStreamGetPriority", "cuStreamGetCtx")],
            *[(name, idle) for name in ("cuStreamQuery", "cuStreamSynchronize")],
            *[(name, recorded) for name in ("cuEventQuery", "cuEventSynchronize")],
            ("cuMemAlloc_v2", word, one),
            ("cuMemHostAlloc", word, one, 0),
            ("cuMemGetInfo_v2", word, word),
            ("cuEventCreate", word, 0),
            ("cuStreamCreateWithPriority", word, 1, 0),
            ("cuCtxSynchronize",),
        ]:
            try:
                with Stream.new(context) as stream, capturing(stream), current(context):
                    own = ctypes.c_void_p(stream.get_handle())
                    getattr(driver, function)(*(own if it == "own" else it for it in arguments))
            except AssertionError:
                broken.add(function)
    return broken
