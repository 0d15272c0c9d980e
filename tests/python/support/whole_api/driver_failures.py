"""As a program: for each exported function, fails each driver call that it makes in turn, and prints what went wrong.

Each try has a fresh process, so what a first call sets up fails too.
"""

import ctypes
import gc
import itertools
import re
import sys
import tempfile

from support import HANDLE_KINDS, CudaGst, driver, live, open_descriptors
from support.gir_model import FUNCTIONS, chosen_parameters
from support.gstreamer import IS_MODERN
from support.specimens import CALLABLE, Specimens, program
from support.whole_api.c_calls import call_c, free, in_child

Error = CudaGst.Error
driver.standInFailNth.restype = ctypes.c_char_p
# Putting the thread's context back has nobody to tell, and nor has entering it or asking a stream in order to free.
HOUSEKEEPING = "cuCtx(GetCurrent|SetCurrent|PushCurrent_v2|PopCurrent_v2)|cuStream(IsCapturing|Query)|cuMemFreeAsync"
UPLOADS = "(Buffer|Tensor|Array).write(_async)?|Tensor.new_from_bytes|Frame.(new_from_sample|pull)"
UPLOADS += "|Batcher.pull(_async)?|CudaGstVideo.draw_boxes"
FRAME_MAKERS = "Frame.new(_from_planes|_from_tensor)?"
# From GStreamer 1.24 those lend their memory. If it cannot be put behind its readers, it goes with the next frame's.
LENDING = FRAME_MAKERS if IS_MODERN else ""
# What else may fail in silence, and where.
DISPENSABLE = {
    # Staging space, or lent memory, is then given back later.
    "cuEventRecord": f"{UPLOADS}|{LENDING}",
    "cuStreamWaitEvent": LENDING,
    "cuEventQuery": f"Buffer.write_async|Tensor.r?fft(_into)?|{FRAME_MAKERS}",
    # The library's own kernels are then loaded by the first call that needs them.
    **dict.fromkeys(["cuModuleLoadDataEx", "cuModuleGetFunction"], "Context.(get_default|new_wrapped)"),
    # These wait for a stream that is idle already, so that a pool hears of its frees.
    "cuStreamSynchronize": f"Stream.new(_full)?|{FRAME_MAKERS}",
    "cuStreamEndCapture": "Stream.cancel_capture",
    "cuInit": "CudaGst.is_available",
    "cuDeviceGetCount": "CudaGst.is_available",
    "cuPointerGetAttributes": "MemoryPool.import_buffer",
}
# Each of these is the whole point of its function.
ESSENTIAL = {"Stream.is_capturing": "cuStreamIsCapturing", "Stream.is_done": "cuStreamQuery"}
# These free something. If that fails, or entering the context for it does, the safe thing is to leak.
FREEING = "(Buffer|Tensor).read_async|MemoryPool.(alloc|import_buffer)"
# A failure can use these calls' arguments up. A collective that cannot be watched aborts its communicator.
CONSUMING = "Tensor.new_from_dlpack|ForeignTensor.to_tensor|Frame.pu(ll|sh)|Batcher.pull.*|Communicator.*"
# A failure of these may end the capture.
MOVING = "Stream.((begin|end)_(while|if|else|switch|case)|end_capture)"
# When it cannot tell that its stream is idle, it makes one of the context's own, which is kept.
CACHED = {"Buffer.write_async": {"stream": 1, "event": 10}}


def leftovers(it):
    it.close()
    gc.collect()
    for _ in range(2):
        it.context.synchronize()
        it.context.trim()
    return {kind: live(kind) for kind in HANDLE_KINDS} | {"descriptor": open_descriptors()}


def try_once(function, folder, nth, code):
    """Gives the driver function that failed, the outcome, and what is left in the end."""
    it = Specimens(folder)

    def arguments():
        return {each.name: it.for_parameter(function, each) for each in chosen_parameters(function)}

    values = arguments()
    driver.standInFailNth(nth, code)
    # Dropping a writable frame delivers its edits, and warns if that fails.
    made = []
    outcome = call_c(function, values, free=(lambda *it: made.append(it)) if function.name == "Frame.new" else free)
    failed = (driver.standInFailNth(0, 0) or b"").decode()
    for each in made:
        free(*each)
    # A driver that did not start stays so.
    if failed == "cuInit":
        return failed, outcome, {}
    if outcome.code is not None or re.fullmatch(LENDING, function.name):
        is_over = re.fullmatch(MOVING, function.name) and not it.stream.is_capturing()
        is_consumed = is_over or re.fullmatch(CONSUMING, function.name)
        again = call_c(function, arguments() if is_consumed else values)
        assert again.code is None, f"after {failed} had failed, a second try gave {again}"
    del values
    return failed, outcome, leftovers(it)


def judge(function, code, failed, outcome, left, expected):
    if outcome.code is not None:
        assert outcome.code == code or failed in outcome.message, outcome
    elif re.fullmatch(FREEING, function.name) and re.fullmatch("cuCtx[GS]etCurrent|cuMemFreeAsync", failed):
        return
    elif (function.name, failed) == ("MemoryPool.import_buffer", "cuStreamSynchronize"):
        # That wait ends a free, and without it the pool must stay.
        left["pool"] -= 1
    elif code != Error.OUT_OF_MEMORY and not re.fullmatch(HOUSEKEEPING, failed):
        assert re.fullmatch(DISPENSABLE.get(failed, ""), function.name), f"{failed} failed in silence"
    # The driver destroys a body whose capture fails, and the graph around it cannot be destroyed after that.
    allowed = {"graph": 2} if failed == "cuStreamEndCapture" and "capture" not in function.name else {}
    allowed |= CACHED.get(function.name, {})
    leaks = {
        kind: count - expected[kind] for kind, count in left.items() if count > expected[kind] + allowed.get(kind, 0)
    }
    assert not leaks, f"when {failed} failed, it leaked {leaks}"


def check(function, folder):
    """Returns how many calls it failed."""
    (*_, expected), reported = in_child(try_once, function, folder, 0, 0), set()
    for nth in itertools.count(1):
        # Running out of memory starts a search for more, and another try.
        for code in (Error.OPERATING_SYSTEM, Error.OUT_OF_MEMORY):
            try:
                failed, outcome, left = in_child(try_once, function, folder, nth, code)
                if not failed:
                    assert ESSENTIAL.get(function.name) in (None, *reported), "its own call failed in silence"
                    return nth - 1
                judge(function, code, failed, outcome, left, expected)
            except AssertionError as failure:
                print(f"{function.name}, call {nth}: {failure}", flush=True)
                return nth
            if outcome.code is not None:
                reported.add(failed)
            if not re.search("Alloc|Create|Load|Instantiate", failed):
                break


def main(names):
    program()
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        names = names or [name for name in CALLABLE if not name.endswith("_finish")]
        print(sum(check(FUNCTIONS[name], folder) for name in names))


if __name__ == "__main__":
    main(sys.argv[1:])
