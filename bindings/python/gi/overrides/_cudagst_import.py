"""Takes other libraries' arrays, by DLPack and the CUDA array interface."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from . import _cudagst as native
from ._cudagst_export import CUDA, MANAGED, PINNED, TYPE_STRINGS
from ._cudagst_records import record_type
from ._cudagst_streams import LEGACY_STREAM, NO_STREAM, UNKNOWN_STREAM, CudaGst, current_stream_for

# For the library's advice about a `Tensor`, what to do with each library's own array.
ADVICE = {
    r"(?<=is not packed; ).*": {
        "torch": "pass its contiguous()",
        "cupy": "pass cupy.ascontiguousarray() of it",
        "": "make it contiguous, or pack() a Tensor.from_dlpack() of it",
    },
    r"(?<=const may take)": {
        "torch": "; it requires a gradient, so pass its detach()",
        "jax": "; JAX's arrays never change, so write to a Tensor",
    },
    r"upload host memory first.*": {"torch": "it is on the CPU, so pass its cuda()"},
}


def _library_of(array: object) -> str:
    names = {base.__module__.partition(".")[0].removesuffix("lib") for base in type(array).__mro__}
    return next((name for name in ("torch", "cupy", "jax") if name in names), "")


def advise(error: Any, args: Sequence[object]) -> Any:
    """Puts a launch's error in the terms of the library whose array was refused."""
    # An earlier launch's bad index names an argument of that launch.
    is_own = getattr(error, "code", None) != CudaGst.Error.OUT_OF_BOUNDS
    found = re.search(r"\(index (\d+)\)", getattr(error, "message", "")) if is_own else None
    if found and not isinstance(array := args[int(found[1])], CudaGst.Resource):
        for pattern, advice in ADVICE.items():
            if text := advice.get(_library_of(array), advice.get("")):
                error.message = re.sub(pattern, text, error.message)
    return error


def _check_signs(array: object) -> None:
    if getattr(array, "is_neg", bool)():
        raise BufferError("the tensor's memory lacks a sign that PyTorch has put off; call resolve_neg()")
    if getattr(array, "is_conj", bool)():
        raise BufferError("the tensor's memory lacks a conjugation that PyTorch has put off; call resolve_conj()")


def _producer_of(stream: Any, array: object) -> int | None:
    """The stream that the array's library works on, if it can tell us."""
    ordinal = stream.get_context().get_device().get_ordinal() if not stream.is_closed() else 0
    handle = current_stream_for(array, ordinal)
    return native.current_stream(array, ordinal) if handle is None else handle


def _take_by_dlpack(stream: Any, array: Any) -> tuple[Any, int | None]:
    """A `ForeignTensor`, and its producer's stream if that is known."""
    if not hasattr(array, "__dlpack__"):
        (foreign := native.from_capsule(array)).set_producer_stream(UNKNOWN_STREAM)
        return foreign, None
    _check_signs(array)
    producer, is_of_jax, order = _producer_of(stream, array), _library_of(array) == "jax", {}
    if array.__dlpack_device__()[0] in (CUDA, MANAGED):
        if producer is not None:
            order["stream"] = NO_STREAM
        elif stream.is_capturing():
            # A producer's event would break the capture. JAX works on streams of its own, and takes -1 for a handle.
            order["stream"] = LEGACY_STREAM if is_of_jax else NO_STREAM
        else:
            order["stream"] = stream.get_handle()
    try:
        foreign = native.from_capsule(array.__dlpack__(max_version=(1, 0), **order))
    except TypeError:
        foreign = native.from_capsule(array.__dlpack__(**order))
    if is_of_jax:
        # Its arrays never change, and its capsules are of the kind that cannot say so.
        foreign.make_read_only()
    else:
        foreign.set_producer_stream(UNKNOWN_STREAM if producer is None else producer)
    return foreign, producer


def _has_records(array: object) -> bool:
    return getattr(getattr(array, "dtype", None), "names", None) is not None


def _view_by_interface(stream: Any, array: Any) -> tuple[Any, int | None]:
    """A tensor that is ordered with nothing yet, and its producer's stream if that is known."""
    _check_signs(array)
    interface = array.__cuda_array_interface__
    names = [name for name, text in TYPE_STRINGS.items() if text[1:] == interface["typestr"][1:]]
    if _has_records(array):
        names = ["uint8"]
    if not names or interface["typestr"][0] == ">":
        raise BufferError(f"a tensor cannot hold {interface['typestr']} elements; convert the array first")
    if interface.get("mask") is not None:
        raise BufferError("the array has a mask, which a tensor cannot hold; fill the masked elements first")
    (address, read_only), shape, size = interface["data"], list(interface["shape"]), int(interface["typestr"][2:])
    strides = interface.get("strides")
    if min(shape, default=0) < 0 or (strides is not None and len(strides) != len(shape)):
        raise BufferError(f"no array has the shape {shape} and the strides {strides}")
    if strides is None:
        strides = [size] * len(shape)
        for axis in reversed(range(1, len(shape))):
            strides[axis - 1] = strides[axis] * shape[axis]
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    below, total = (0, 0) if 0 in shape else (-sum(min(it, 0) for it in reaches), sum(map(abs, reaches)) + size)
    if _has_records(array):
        shape, strides = [*shape, size], [*strides, 1]
    buffer = CudaGst.Buffer.new_wrapped(stream.get_context(), address - below, total, lambda _: None, array)
    tensor = CudaGst.Tensor.new_from_buffer(buffer, getattr(CudaGst.DataType, names[0].upper()), shape, strides, below)
    producer = _producer_of(stream, array)
    return tensor.view_read_only() if read_only else tensor, interface.get("stream") if producer is None else producer


def _lent_by(tensor: Any, producer: int | None) -> Any:
    foreign = CudaGst.ForeignTensor.new(tensor.to_dlpack(NO_STREAM))
    foreign.set_producer_stream(UNKNOWN_STREAM if producer is None else producer)
    return foreign


def as_argument(stream: Any, array: Any) -> Any:
    """A tensor for another library's array, or None if that is nothing that a kernel could use."""
    if _has_records(array):
        is_on_gpu = hasattr(array, "__cuda_array_interface__")
        return TensorAdditions.from_cuda_array_interface(stream, array) if is_on_gpu else None
    if hasattr(array, "__dlpack_device__"):
        if array.__dlpack_device__()[0] not in (CUDA, PINNED, MANAGED):
            return None
        foreign, producer = _take_by_dlpack(stream, array)
    elif hasattr(array, "__cuda_array_interface__"):
        view, producer = _view_by_interface(stream, array)
        foreign = _lent_by(view, producer)
    else:
        return None
    if _library_of(array) in ("torch", "cupy"):
        foreign.make_stream_ordered()
    # A launch takes a producer's handle at its word, so only a Tensor can wait for a stream that is unknown.
    return foreign.to_tensor(stream) if producer is None and not foreign.is_copy() else foreign


class TensorAdditions:
    @staticmethod
    def from_dlpack(stream: Any, array: object) -> Any:
        """A view of another library's array, or of a capsule's. Work on it is ordered both ways with that library's."""
        if isinstance(array, CudaGst.Tensor):
            return array[...]
        foreign, _ = _take_by_dlpack(stream, array)
        # Writes to it would be lost. Whoever made a capsule has asked for its copy.
        if foreign.is_copy() and hasattr(array, "__dlpack__"):
            foreign.make_read_only()
        return foreign.to_tensor(stream)

    @staticmethod
    def from_cuda_array_interface(stream: Any, array: Any) -> Any:
        """Like `from_dlpack()`, for an array that has only `__cuda_array_interface__`."""
        if isinstance(array, CudaGst.Tensor):
            return array[...]
        view, producer = _view_by_interface(stream, array)
        # As bytes, since DLPack cannot hold every stride.
        memory = view.get_buffer()
        whole = CudaGst.Tensor.new_from_buffer(memory, CudaGst.DataType.UINT8, [memory.get_size()], None, 0)
        memory = _lent_by(whole, producer).to_tensor(stream).get_buffer()
        layout = view.get_dtype(), view.get_shape(), view.get_strides(), view.get_offset()
        tensor = CudaGst.Tensor.new_from_buffer(memory, *layout)
        return tensor.view_records(record_type(array.dtype)) if _has_records(array) else tensor
