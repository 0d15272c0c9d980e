"""Gives tensors to other libraries, by DLPack and the CUDA array interface."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

from . import _cudagst as native
from ._cudagst_streams import (
    LEGACY_STREAM,
    NO_STREAM,
    PER_THREAD_STREAM,
    UNKNOWN_STREAM,
    CudaGst,
    current_streams,
    permanent_handles,
    permanent_stream,
)

# DLPack's kinds of memory.
CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
TYPE_STRINGS = {"bool": "|b1", "int8": "|i1", "uint8": "|u1", "complex64": "<c8", "complex128": "<c16"} | {
    f"{kind}{bits}": f"<{kind[0]}{bits // 8}" for kind in ("int", "uint", "float") for bits in (16, 32, 64)
}
# These read the CUDA array interface too, and work on streams that we cannot ask for.
OTHER_CONSUMERS = ("jax", "numba.cuda", "warp", "pycuda", "nvidia.dali", "rmm", "cvcuda")


def raise_for_dlpack(error: Any) -> NoReturn:
    raise BufferError(error.message) if getattr(error, "code", None) == CudaGst.Error.NOT_SUPPORTED else error


def check_negative_stride() -> None:
    if "torch" in sys.modules:
        raise BufferError("the tensor has a negative stride, for which PyTorch would abort the process; pack() a copy")


def _ordinal_of(tensor: Any) -> int:
    # If it has been closed, making a view raises the reason.
    return int((tensor.get_context() or tensor[...]).get_device().get_ordinal())


def _copy_of(tensor: Any, kind: int, must_be_done: bool) -> Any:
    stream = permanent_stream(_ordinal_of(tensor), 0)
    if kind == CUDA:
        copy = tensor.pack(stream)
    else:
        allocate = CudaGst.Buffer.new_managed if kind == MANAGED else CudaGst.Buffer.new_pinned
        memory = allocate(stream.get_context(), tensor.get_size())
        copy = CudaGst.Tensor.new_from_buffer(memory, tensor.get_dtype(), tensor.get_shape(), None, 0)
        if kind != MANAGED:
            # A download is never captured, and the host reads the copy at once.
            with tensor.create_reading_stream() as reading:
                tensor.read_into(reading, memory)
            return copy
        copy.copy_from(stream, tensor)
    if must_be_done:
        stream.synchronize()
    return copy


def _place(tensor: Any, dl_device: tuple[int, int] | None, copy: bool | None) -> tuple[int, bool]:
    """The kind of memory that the consumer wants, and whether the tensor's own will do."""
    own = tensor.__dlpack_device__()
    kind, ordinal = wanted = own if dl_device is None else (int(dl_device[0]), dl_device[1])
    if kind not in (CPU, CUDA, PINNED, MANAGED) or ordinal != (0 if kind in (CPU, PINNED) else _ordinal_of(tensor)):
        raise BufferError(f"the tensor is on the device {own}, and cannot go to {wanted}; copy it there yourself")
    is_in_reach = wanted == own or (kind == CPU and own[0] != CUDA)
    if copy is not None and not copy and not is_in_reach:
        raise BufferError(f"the tensor is on the device {own}, so it takes a copy to be on {wanted}")
    return kind, is_in_reach


def export(
    tensor: Any, stream: int, max_version: tuple[int, int] | None, dl_device: tuple[int, int] | None, copy: bool | None
) -> object:
    """`__dlpack__`, but for its plainest case."""
    is_copy, kind = bool(copy) or (copy is None and tensor.is_copy_on_export()), None
    if is_copy or dl_device is not None:
        kind, is_in_reach = _place(tensor, dl_device, copy)
        if is_copy := is_copy or not is_in_reach:
            # A consumer cannot order itself behind a copy that it does not know of.
            tensor = _copy_of(tensor, kind, must_be_done=stream == NO_STREAM)
    if kind == CPU:
        stream = NO_STREAM if is_copy else LEGACY_STREAM
    elif stream > PER_THREAD_STREAM and stream not in permanent_handles:
        current_streams(_ordinal_of(tensor))
    return native.to_capsule(tensor, stream, max_version, is_copy, kind == CPU)


def _lend_by_interface(tensor: Any) -> Any:
    """The consumer names no stream, and keeps only the object, which therefore keeps an export for each."""
    if not hasattr(tensor, "_lent"):
        tensor._lent = (_copy_of(tensor, CUDA, False) if tensor.is_copy_on_export() else tensor[...], {})
    lent, capsules = tensor._lent
    theirs = current_streams(_ordinal_of(tensor))
    if not theirs or not sys.modules.keys().isdisjoint(OTHER_CONSUMERS):
        theirs.append(UNKNOWN_STREAM)
    for stream in {LEGACY_STREAM, *(max(handle, LEGACY_STREAM) for handle in theirs)}:
        capsules[stream] = native.to_capsule(lent, stream, (1, 0), False, False)
    lent.keep_for_every_stream()
    return lent


class TensorAdditions:
    @property
    def __cuda_array_interface__(self: Any) -> dict[str, object]:
        name = self.get_dtype().value_nick
        if name not in TYPE_STRINGS or self.is_closed():
            raise AttributeError(
                f"{self!r} has no __cuda_array_interface__; for bfloat16 and the 8-bit floats, use DLPack"
            )
        lent = _lend_by_interface(self)
        return {
            "version": 3,
            "data": (lent.get_address() if lent.get_size() else 0, lent.is_read_only()),
            "typestr": TYPE_STRINGS[name],
            "shape": tuple(lent.get_shape()),
            "strides": None if lent.is_packed() else tuple(lent.get_strides()),
            "stream": LEGACY_STREAM,
        }
