"""The protocols by which Python's array libraries share memory and streams."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

from gi.module import get_introspection_module

from . import _cudagst as native

CudaGst = get_introspection_module("CudaGst")

NO_STREAM, LEGACY_STREAM, PER_THREAD_STREAM = -1, 1, 2
# DLPack's kinds of memory.
CUDA, PINNED, MANAGED = 2, 3, 13
TYPE_STRINGS = {"bool": "|b1", "int8": "|i1", "uint8": "|u1", "complex64": "<c8", "complex128": "<c16"} | {
    f"{kind}{bits}": f"<{kind[0]}{bits // 8}" for kind in ("int", "uint", "float") for bits in (16, 32, 64)
}

# By handle. PyTorch never destroys a stream.
_torch_streams: dict[int, Any] = {}
_latest_cupy_stream: dict[int, Any] = {}


def _wrap(context: Any, handle: int, owner: object) -> Any:
    return CudaGst.Stream.new_wrapped(context, handle, lambda _: None, owner)


def _wrap_consumers_stream(tensor: Any, handle: int) -> None:
    """Makes a `Stream` for the handle, if we can find what keeps that alive. The library can then follow its work."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    # An ExternalStream has its handle for an id.
    if (
        torch
        and torch.cuda.is_initialized()
        and (it := torch.cuda.current_stream()).cuda_stream == handle != it.stream_id
    ):
        _torch_streams[handle] = _wrap(tensor.get_context(), handle, None)
    elif (
        cupy
        and isinstance(it := cupy.cuda.get_current_stream(), cupy.cuda.Stream)
        and it.ptr == handle
        # One from Stream.from_external() cannot keep its owner from closing the handle.
        and getattr(it, "_foreign_stream_ref", None) is None
    ):
        _latest_cupy_stream.clear()
        _latest_cupy_stream[handle] = _wrap(tensor.get_context(), handle, it)


def _is_of_jax(array: object) -> bool:
    return type(array).__module__.startswith("jax")


def _stream_for_producer(stream: Any, array: object) -> int:
    if not stream.is_capturing():
        return int(stream.get_handle())
    # A producer's event would break the capture. JAX works on streams of its own, and takes -1 for a handle.
    return LEGACY_STREAM if _is_of_jax(array) else NO_STREAM


def _stream_of_interface(array: Any, interface: dict[str, Any]) -> int | None:
    """Before version 3 it names none, and PyTorch's is version 2."""
    if "stream" in interface or interface.get("version", 0) >= 3:
        return interface.get("stream")
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return int(torch.cuda.current_stream(array.device).cuda_stream)
    return LEGACY_STREAM


def _check_signs(array: object) -> None:
    if getattr(array, "is_neg", bool)():
        raise BufferError("the tensor's memory lacks a sign that PyTorch has put off; call resolve_neg()")
    if getattr(array, "is_conj", bool)():
        raise BufferError("the tensor's memory lacks a conjugation that PyTorch has put off; call resolve_conj()")


def _capsule_of(stream: Any, array: Any) -> object:
    _check_signs(array)
    order = {"stream": _stream_for_producer(stream, array)} if array.__dlpack_device__()[0] in (CUDA, MANAGED) else {}
    try:
        return array.__dlpack__(max_version=(1, 0), **order)
    except TypeError:
        return array.__dlpack__(**order)


def _from_dlpack(stream: Any, array: Any) -> Any:
    foreign = native.from_capsule(_capsule_of(stream, array) if hasattr(array, "__dlpack__") else array)
    # JAX's arrays never change, and its capsules are of the kind that cannot say so.
    if _is_of_jax(array):
        foreign.make_read_only()
    return foreign.to_tensor(stream)


def _from_interface(stream: Any, array: Any) -> Any:
    _check_signs(array)
    interface = array.__cuda_array_interface__
    names = [name for name, text in TYPE_STRINGS.items() if text[1:] == interface["typestr"][1:]]
    if not names or interface["typestr"][0] == ">" or interface.get("mask") is not None:
        raise BufferError(f"a tensor cannot hold {interface['typestr']} elements, or has no mask")
    (address, read_only), shape, size = interface["data"], list(interface["shape"]), int(interface["typestr"][2:])
    strides = interface.get("strides")
    if strides is None:
        strides = [size] * len(shape)
        for axis in reversed(range(1, len(shape))):
            strides[axis - 1] = strides[axis] * shape[axis]
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    below, total = (0, 0) if 0 in shape else (-sum(min(it, 0) for it in reaches), sum(map(abs, reaches)) + size)
    buffer = CudaGst.Buffer.new_wrapped(stream.get_context(), address - below, total, lambda _: None, array)
    tensor = CudaGst.Tensor.new_from_buffer(buffer, getattr(CudaGst.DataType, names[0].upper()), shape, strides, below)
    if (producer := _stream_of_interface(array, interface)) is not None:
        stream.wait_handle(producer)
    tensor.share_with_handle(stream.get_handle())
    return tensor.view_read_only() if read_only else tensor


def as_argument(stream: Any, array: Any) -> Any:
    """A tensor for another library's array, or None if that is nothing that a kernel could use."""
    if hasattr(array, "__dlpack_device__"):
        return _from_dlpack(stream, array) if array.__dlpack_device__()[0] in (CUDA, PINNED, MANAGED) else None
    return _from_interface(stream, array) if hasattr(array, "__cuda_array_interface__") else None


def raise_for_dlpack(error: Any) -> NoReturn:
    raise BufferError(error.message) if error.code == CudaGst.Error.NOT_SUPPORTED else error


def check_negative_stride() -> None:
    if "torch" in sys.modules:
        raise BufferError("the tensor has a negative stride, for which PyTorch would abort the process; pack() a copy")


def _copy_of(tensor: Any) -> Any:
    with CudaGst.Stream.new_wrapped(tensor.get_context(), LEGACY_STREAM) as legacy:
        tensor.share_with_handle(LEGACY_STREAM)
        kind, context = tensor.__dlpack_device__()[0], tensor.get_context()
        if kind == CUDA:
            copy = tensor.pack(legacy)
        else:
            buffer = (CudaGst.Buffer.new_pinned if kind == PINNED else CudaGst.Buffer.new_managed)(
                context, tensor.get_size()
            )
            copy = CudaGst.Tensor.new_from_buffer(buffer, tensor.get_dtype(), tensor.get_shape(), None, 0)
            copy.copy_from(legacy, tensor)
        # The tensor's own streams know nothing of the copy, and their later work could overtake it.
        legacy.synchronize()
        return copy


def export(
    tensor: Any, stream: int, max_version: tuple[int, int] | None, dl_device: tuple[int, int] | None, copy: bool | None
) -> object:
    """`__dlpack__`, but for its plainest case."""
    if copy:
        tensor = _copy_of(tensor)
    if dl_device is not None and tuple(dl_device) != tensor.__dlpack_device__():
        raise BufferError(f"the tensor is not on the device {dl_device}; download it with numpy()")
    if stream > PER_THREAD_STREAM and stream not in _torch_streams and stream not in _latest_cupy_stream:
        _wrap_consumers_stream(tensor, stream)
    return native.to_capsule(tensor, stream, max_version, bool(copy))


class TensorAdditions:
    @staticmethod
    def from_dlpack(stream: Any, array: object) -> Any:
        """A view of another library's array, or of a capsule's, for work on `stream` or behind it."""
        return _from_dlpack(stream, array)

    @staticmethod
    def from_cuda_array_interface(stream: Any, array: object) -> Any:
        """Like `from_dlpack()`, for an array that has only `__cuda_array_interface__`."""
        return _from_interface(stream, array)

    @property
    def __cuda_array_interface__(self: Any) -> dict[str, object]:
        name = self.get_dtype().value_nick
        if name not in TYPE_STRINGS or self.is_closed():
            raise AttributeError(f"{self!r} has no __cuda_array_interface__; for bfloat16, use DLPack")
        # A consumer keeps only this object, and names no stream. So the object keeps an export to one that we cannot
        # follow, and with that the memory, even once it is closed.
        if not hasattr(self, "_export"):
            self._export = native.to_capsule(self, PER_THREAD_STREAM, (1, 0), False)
        self.share_with_handle(LEGACY_STREAM)
        return {
            "version": 3,
            "data": (self.get_address() if self.get_size() else 0, self.is_read_only()),
            "typestr": TYPE_STRINGS[name],
            "shape": tuple(self.get_shape()),
            "strides": None if self.is_packed() else tuple(self.get_strides()),
            "stream": LEGACY_STREAM,
        }


class StreamAdditions:
    @staticmethod
    def from_external(context: Any, stream: Any) -> Any:
        """Wraps and keeps another library's stream, which has `__cuda_stream__`."""
        protocol = stream.__cuda_stream__
        version, handle = protocol() if callable(protocol) else protocol
        if version != 0:
            raise ValueError(f"__cuda_stream__ has the version {version}, and only 0 is known")
        return _wrap(context, handle, stream)

    def __cuda_stream__(self: Any) -> tuple[int, int]:
        # A closed stream's handle is 0, which would pass for the default stream. This raises the reason.
        self.is_capturing()
        return 0, self.get_handle()
