"""What the tests share: the driver as another library would see it, and ways to run and to fail."""

import contextlib
import ctypes
import gc
import os
import re
import shutil
import subprocess
import sys
import textwrap
import threading
from ctypes import byref, c_size_t, c_uint, c_void_p
from pathlib import Path
from types import SimpleNamespace

import pytest
from cudagst import CudaGst
from gi.repository import GLib

ROOT = Path(__file__).resolve().parents[3]
ONE = CudaGst.LaunchConfig.new([1], [1])
MIB = 1 << 20
SHARED_EVENT = CudaGst.event_flags.INTERPROCESS | CudaGst.event_flags.DISABLE_TIMING
CONNECTIONS, SANITIZER = "CUDA_DEVICE_MAX_CONNECTIONS", "CUDAGST_TEST_SANITIZER"
PROLOGUE = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})\nfrom support import *\n"
# What the stand-in counts, in the order of its own enum.
HANDLE_KINDS = [
    name.lower().removesuffix("_block").removesuffix("_resource")
    for name in re.findall(
        r"(\w+),", re.search(r"\{([^{]*)N_KINDS", (ROOT / "tests/stand-in/stand-in.h").read_text())[1]
    )
]

driver = ctypes.CDLL(os.environ.get("CUDAGST_DRIVER_LIBRARY", "libcuda.so.1"))
ON_STAND_IN = hasattr(driver, "standInLive")
UNDER_SANITIZER = SANITIZER in os.environ
# The seconds for which a test may hold a stream. Under the sanitizer many tests wait that out, and are skipped.
WATCHDOG = 3 if UNDER_SANITIZER else 15
needs_gpu = pytest.mark.skipif(ON_STAND_IN, reason="the stand-in driver runs no kernels")
needs_stand_in = pytest.mark.skipif(not ON_STAND_IN, reason="it is for the stand-in driver, and never uses the GPU")
destroys_a_held_stream = pytest.mark.skipif(
    UNDER_SANITIZER, reason="compute-sanitizer waits for a stream to destroy it"
)
overlaps_kernels = pytest.mark.skipif(UNDER_SANITIZER, reason="compute-sanitizer runs one kernel at a time")
fills_a_stream = pytest.mark.skipif(UNDER_SANITIZER, reason="under compute-sanitizer, a full stream stalls the others")


def needs(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


def rest_needs_gpu():
    """Comes before a test's last checks, so that the report shows that they were not made."""
    __tracebackhide__ = True
    if ON_STAND_IN:
        pytest.skip("all but the last checks passed, and those need a GPU")


def rest_needs_stand_in():
    __tracebackhide__ = True
    if not ON_STAND_IN:
        pytest.skip("all but the last checks passed, and those need the stand-in driver")


def need_tools(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"this needs {missing[0]}")


@contextlib.contextmanager
def fails(code, *words):
    with pytest.raises(GLib.Error) as caught:
        yield caught
    error = caught.value
    assert error.matches(CudaGst.Error.quark(), getattr(CudaGst.Error, code)), (error.code, error.message)
    for word in words:
        assert word in error.message


def call(function, *arguments):
    assert getattr(driver, function)(*arguments) == 0, function


def make(function, *arguments):
    """Calls a driver function whose first parameter receives a handle."""
    handle = c_void_p()
    call(function, byref(handle), *arguments)
    return handle.value


@contextlib.contextmanager
def current(context):
    call("cuCtxPushCurrent_v2", c_void_p(context.get_handle()))
    try:
        yield
    finally:
        make("cuCtxPopCurrent_v2")


def new_raw_context():
    call("cuInit", 0)
    handle = make("cuCtxCreate_v2", 0, 0)
    make("cuCtxPopCurrent_v2")
    return handle


def new_raw_stream(context):
    with current(context):
        return make("cuStreamCreateWithPriority", 1, 0)


def foreign(context, handle):
    """Another library's stream, for `held`."""
    return SimpleNamespace(get_context=lambda: context, get_handle=lambda: handle)


@contextlib.contextmanager
def _released_after(seconds, word, is_watchdog=True):
    """Sets a word that holds a stream, at the end or after some seconds."""
    timer = threading.Timer(seconds, word.__setitem__, (0, 1))
    timer.start()
    try:
        yield
        assert not (is_watchdog and word[0]), "something waited for the held stream"
    except AssertionError:
        if UNDER_SANITIZER and is_watchdog and word[0]:
            pytest.skip("compute-sanitizer has work on other streams wait for the held one")
        raise
    finally:
        timer.cancel()
        word[0] = 1


@contextlib.contextmanager
def held(stream, watchdog=WATCHDOG):
    """Stops a stream. If the body waits for it, a watchdog lets it go and the test fails."""
    with current(stream.get_context()):
        word = (c_uint * 1).from_address(make("cuMemHostAlloc", c_size_t(4), 3))
        word[0] = 0
    # Collecting one of GStreamer's buffers would wait for the stream with the GIL, which the watchdog needs.
    gc.disable()
    try:
        with _released_after(watchdog, word):
            with current(stream.get_context()):
                call("cuStreamWaitValue32_v2", c_void_p(stream.get_handle()), word, 1, 0)
            yield
    finally:
        gc.enable()


@contextlib.contextmanager
def holding(stream, seconds=None, watchdog=WATCHDOG):
    """Like `held`, with a wait-value that the library knows of. It can let the stream go after some `seconds`."""
    word = memoryview(flag := CudaGst.Buffer.new_pinned(stream.get_context(), 4))
    word[:] = bytes(4)
    stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(flag, 0, 1, CudaGst.streamWaitValue_flags.GEQ)])
    with _released_after(watchdog if seconds is None else seconds, word, seconds is None):
        yield


@contextlib.contextmanager
def held_for_a_moment(stream):
    hold = held(stream)
    hold.__enter__()
    release = threading.Timer(0.2, hold.__exit__, (None, None, None))
    release.start()
    yield
    release.join()


@contextlib.contextmanager
def capturing(stream):
    """Another library's capture, in the strictest mode, which must end whole. The list then gets its graph."""
    handle, graphs = c_void_p(stream.get_handle()), []
    with current(stream.get_context()):
        call("cuStreamBeginCapture_v2", handle, 0)
    try:
        yield graphs
    finally:
        with current(stream.get_context()):
            result = driver.cuStreamEndCapture(handle, byref(graph := c_void_p()))
    assert result == 0, f"the capture ended with {result}"
    graphs.append(graph)


class LastLaunch(ctypes.Structure):
    _fields_ = (
        ("count", c_uint),
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("cluster", c_uint * 3),
        ("shared_memory", c_uint),
        ("cooperative", c_uint),
        ("dependent", c_uint),
        ("priority", ctypes.c_int),
        ("size", c_uint),
        ("parameters", ctypes.c_ubyte * 32768),
    )


def last_launch():
    return LastLaunch.in_dll(driver, "standInLastLaunch")


def live(kind):
    return driver.standInLive(HANDLE_KINDS.index(kind))


def free_memory(context):
    """What the GPU has free once everything that was dropped has gone back."""
    gc.collect()
    context.synchronize()
    context.trim()
    return context.get_free_memory()


def open_descriptors():
    return len(os.listdir("/proc/self/fd"))


def read(buffer, stream):
    return buffer.read(stream, 0, buffer.get_size()).get_data()


def filled(stream, byte, size=MIB, new=CudaGst.Buffer.new):
    buffer = new(stream, size)
    buffer.fill(stream, byte)
    return buffer


def with_fields(value, **fields):
    for name, given in fields.items():
        getattr(value, f"set_{name}")(*given if isinstance(given, tuple) else [given])
    return value


def kernel_from(context, source, name, options=None):
    return CudaGst.Module.new_from_source(context, source, options).get_kernel(name)


def run(command, cwd=None, timeout=100, **variables):
    """Runs a program. A variable of None is removed from its environment."""
    # A program gets a user's number of connections, with which a context is also made much sooner.
    # The sanitizer does not follow it.
    variables = {CONNECTIONS: None, SANITIZER: None} | variables
    environment = {name: str(value) for name, value in (os.environ | variables).items() if value is not None}
    return subprocess.run(
        command, env=environment, cwd=cwd, capture_output=True, text=True, timeout=timeout, check=False
    )


def succeed(command, folder=None, **variables):
    result = run(command, folder, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_python(script, **variables):
    """Runs a script in a fresh process, which must succeed in silence, and returns what it printed."""
    result = run([sys.executable, "-c", textwrap.dedent(script)], **variables)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


def isolated(script, **variables):
    """Like run_python, with this module's names in scope."""
    return run_python(PROLOGUE + textwrap.dedent(script), **{CONNECTIONS: os.environ.get(CONNECTIONS)} | variables)


def on_stand_in(script, library="libcuda.so.1", **variables):
    folder = Path(needs("CUDAGST_TEST_STAND_INS"))
    libraries = f"{folder / 'headless'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    variables = {f"CUDAGST_{name}_LIBRARY": folder / library for name in ("NCCL", "CUBLASLT", "CUFFT")} | variables
    return isolated(script, CUDAGST_DRIVER_LIBRARY=folder / library, LD_LIBRARY_PATH=libraries, **variables)
