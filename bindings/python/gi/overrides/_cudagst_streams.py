"""Other libraries' streams as `Stream`s. The library can follow the work of a stream only while one is open for it."""

from __future__ import annotations

import functools
import sys
import threading
from typing import Any

from gi.module import get_introspection_module

CudaGst = get_introspection_module("CudaGst")

NO_STREAM, LEGACY_STREAM, PER_THREAD_STREAM = -1, 1, 2
# No `Stream` can be open for this handle, so it stands for one that we cannot name.
UNKNOWN_STREAM = PER_THREAD_STREAM
permanent_handles: set[int] = set()


def handle_of(stream: Any) -> int:
    protocol = stream.__cuda_stream__
    version, handle = protocol() if callable(protocol) else protocol
    if version != 0:
        raise ValueError(f"__cuda_stream__ has the version {version}, and only 0 is known")
    return int(handle)


def _wrap(context: Any, handle: int, owner: object) -> Any:
    return CudaGst.Stream.new_wrapped(context, handle, lambda _: None, owner)


def _wrap_for_call(handle: int, owner: object) -> Any:
    """For a stream that its owner may destroy at any time."""
    return _wrap(CudaGst.Device.new_for_stream_handle(handle).get_context(), handle, owner)


@functools.cache
def permanent_stream(ordinal: int, handle: int) -> Any:
    """For the legacy stream and PyTorch's own, which are never destroyed."""
    stream = _wrap(CudaGst.Device.new(ordinal).get_context(), handle, None)
    permanent_handles.add(handle)
    return stream


@functools.lru_cache(maxsize=8)
def _kept_stream(ordinal: int, handle: int, owner: object) -> Any:
    return _wrap(CudaGst.Device.new(ordinal).get_context(), handle, owner)


def _of_torch(stream: Any) -> Any:
    # An ExternalStream has its handle for an id.
    is_own = stream.cuda_stream <= LEGACY_STREAM or stream.cuda_stream != stream.stream_id
    return permanent_stream(stream.device_index, stream.cuda_stream) if is_own else None


def _of_cupy(cupy: Any, stream: Any) -> Any:
    ordinal = stream.device_id if stream.device_id >= 0 else cupy.cuda.runtime.getDevice()
    if stream.ptr <= LEGACY_STREAM:
        return permanent_stream(ordinal, stream.ptr)
    # One from Stream.from_external() cannot keep its owner from closing the handle.
    is_own = isinstance(stream, cupy.cuda.Stream) and getattr(stream, "_foreign_stream_ref", None) is None
    return _kept_stream(ordinal, stream.ptr, stream) if is_own and stream.ptr != PER_THREAD_STREAM else None


def wrap_stream(stream: Any) -> tuple[Any, bool]:
    """A `Stream` for anything with `__cuda_stream__`, or else the object itself, and whether that serves for ever."""
    if not hasattr(stream, "__cuda_stream__"):
        return stream, False
    torch, cupy, ours = sys.modules.get("torch"), sys.modules.get("cupy"), None
    if torch and isinstance(stream, torch.cuda.Stream) and (ours := _of_torch(stream)):
        return ours, True
    if cupy and isinstance(stream, cupy.cuda.Stream):
        ours = _of_cupy(cupy, stream)
    if ours:
        return ours, False
    return _wrap_for_call(handle_of(stream), stream), False


def _torch_stream(torch: Any, ordinal: int) -> int:
    stream = torch.cuda.current_stream(ordinal)
    if stream.cuda_stream > LEGACY_STREAM:
        _of_torch(stream)
    return int(stream.cuda_stream)


def _cupy_stream(cupy: Any, ordinal: int) -> int:
    stream = cupy.cuda.get_current_stream(ordinal)
    if stream.ptr > LEGACY_STREAM:
        _of_cupy(cupy, stream)
    return int(stream.ptr)


def current_streams(ordinal: int) -> list[int]:
    """The handles of PyTorch's and CuPy's current streams. A `Stream` is opened for each, where that is safe."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    handles = [_torch_stream(torch, ordinal)] if torch and torch.cuda.is_initialized() else []
    return [*handles, _cupy_stream(cupy, ordinal)] if cupy else handles


def current_stream_for(array: object, ordinal: int) -> int | None:
    """Like `current_streams`, for the library that `array` is of."""
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        return _torch_stream(torch, ordinal)
    if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
        return _cupy_stream(cupy, ordinal)
    return None


class _Thread(threading.local):
    handles: tuple[int, int] = (0, 0)
    # By library, once it has left its default stream: its current one's handle, and the `Stream` if that can be open.
    moved: dict[str, tuple[int, Any]] | None = None


_thread = _Thread()


def _borrowed_for_call(library: str, handle: int) -> Any:
    """For a current stream that the library has borrowed. `None` if it cannot be wrapped, or its owner closed it."""
    if handle <= PER_THREAD_STREAM:
        return None
    current = sys.modules["cupy"].cuda.get_current_stream() if library == "cupy" else None
    owner = getattr(current, "_foreign_stream_ref", None)
    try:
        return _wrap_for_call(handle, owner) if owner is None or handle_of(owner) == handle else None
    except Exception:  # Each owner has its own way of saying that it is closed.
        return None


def stream_for_call(stream: Any, is_queuing: bool) -> Any:
    """Tells the library of PyTorch's and CuPy's current streams. Work goes into the capture of either."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    # The public call for PyTorch's takes as long as a launch. Either library may be half imported.
    has_torch = getattr(getattr(torch, "cuda", None), "_initialized", False)
    current_in_cupy = getattr(getattr(cupy, "cuda", None), "get_current_stream", None)
    handles = (
        torch._C._cuda_getCurrentRawStream(torch._C._cuda_getDevice()) if torch and has_torch else 0,
        current_in_cupy().ptr if current_in_cupy else 0,
    )
    if handles != _thread.handles:
        _thread.handles, _thread.moved = handles, _thread.moved or {}
        if torch and (handles[0] or "torch" in _thread.moved):
            _thread.moved["torch"] = handles[0], _of_torch(torch.cuda.current_stream()) if handles[0] else None
        if cupy and (handles[1] or "cupy" in _thread.moved):
            _thread.moved["cupy"] = handles[1], _of_cupy(cupy, cupy.cuda.get_current_stream()) if handles[1] else None
        CudaGst.set_current_streams([handle for handle, _ in _thread.moved.values()])
    if is_queuing and _thread.moved:
        for library, (handle, kept) in _thread.moved.items():
            theirs = kept or _borrowed_for_call(library, handle)
            is_capturing = theirs and theirs.is_capturing() and isinstance(stream, CudaGst.Stream)
            if is_capturing and theirs.get_context() is stream.get_context() and not stream.is_capturing():
                return theirs
    return stream


class StreamAdditions:
    @staticmethod
    def from_external(context: Any, stream: Any) -> Any:
        """Wraps and keeps another library's stream, which has `__cuda_stream__`."""
        return _wrap(context, handle_of(stream), stream)

    def __cuda_stream__(self: Any) -> tuple[int, int]:
        return 0, self.share_handle()


_plain_synchronize = CudaGst.Context.synchronize


class ContextAdditions:
    def synchronize(self: Any) -> Any:
        """Waits for all work in the context."""
        # The library refuses to break a capture, but only on a stream that it knows.
        if ("torch" in sys.modules or "cupy" in sys.modules) and (device := self.get_device()):
            current_streams(device.get_ordinal())
        return _plain_synchronize(self)
