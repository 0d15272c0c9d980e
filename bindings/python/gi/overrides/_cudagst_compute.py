"""Numbers and other libraries' arrays, where computing on tensors takes them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any

from . import _cudagst as native
from ._cudagst_streams import CudaGst

# By method, where it takes tensors, counted from the stream. PyGObject has them under these names too.
TAKING_TENSORS = {
    "argmax_into": "2 out",
    "argmin_into": "2 out",
    "argsort_into": "2 out",
    "astype_into": "1 out",
    "cumsum_into": "2 out",
    "fft_into": "2 out",
    "histogram_into": "4 out",
    "ifft_into": "2 out",
    "irfft_into": "3 out",
    "matmul": "1 other",
    "matmul_full": "1 other",
    "matmul_full_into": "1 other 3 out",
    "matmul_into": "1 other 2 out",
    "reduce_into": "3 out",
    "rfft_into": "2 out",
    "sort_into": "2 out",
    "take": "1 indices",
    "take_into": "1 indices 3 out",
    "top_k_into": "3 values 4 indices",
}


def as_tensor(stream: Any, array: object) -> Any:
    """Another library's array as a `Tensor`. Anything else is left for the call to refuse."""
    if isinstance(array, CudaGst.Tensor):
        return array
    if hasattr(array, "__dlpack__"):
        return CudaGst.Tensor.from_dlpack(stream, array)
    has_interface = hasattr(array, "__cuda_array_interface__")
    return CudaGst.Tensor.from_cuda_array_interface(stream, array) if has_interface else array


def _is_no_scalar(tensor: Any) -> bool:
    """A closed tensor is left for the download to refuse."""
    return not tensor.is_closed() and any(length != 1 for length in tensor.get_shape())


def _item(tensor: Any) -> Any:
    if _is_no_scalar(tensor):
        raise TypeError(f"only a tensor with one element is a number, and the shape is {tensor.get_shape()}")
    return tensor.__array__().item()


def _refusing_values(plain: Callable[[object, object], Any]) -> Callable[[object, object], Any]:
    def compare(tensor: object, other: object) -> Any:
        # PyGObject compares addresses, so `while count != 0` would never end, and `loss < best` would be chance.
        if isinstance(other, Number | CudaGst.Tensor) and other is not tensor:
            raise TypeError(
                "a tensor cannot be compared with a number or another tensor; "
                "compare int() or float() of it, write a formula, or use `is`"
            )
        return plain(tensor, other)

    return compare


def taking_tensors(plain: Callable[..., Any], places: str, stream_at: int = 1) -> Callable[..., Any]:
    def call(*arguments: object, **keywords: object) -> Any:
        given, words = list(arguments), places.split()
        stream = given[stream_at] if stream_at < len(given) else keywords.get("stream")
        for place, name in zip(map(int, words[::2]), words[1::2], strict=True):
            if stream_at + place < len(given):
                given[stream_at + place] = as_tensor(stream, given[stream_at + place])
            elif name in keywords:
                keywords[name] = as_tensor(stream, keywords[name])
        return plain(*given, **keywords)

    return call


def add_computing(extends: Callable[[type], Callable[[type], None]]) -> None:
    for name, places in TAKING_TENSORS.items():
        setattr(CudaGst.Tensor, name, taking_tensors(getattr(CudaGst.Tensor, name), places))
    for name in "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__":
        setattr(CudaGst.Tensor, name, _refusing_values(getattr(CudaGst.Tensor, name)))
    plain_reduce, plain_reduce_into = CudaGst.Expression.reduce, CudaGst.Expression.reduce_into
    plain_map_async, plain_reduce_async = CudaGst.Expression.prepare_map_async, CudaGst.Expression.prepare_reduce_async
    plain_new_full, plain_fill = CudaGst.Tensor.new_full, CudaGst.Tensor.fill
    plain_concatenate, plain_concatenate_into = CudaGst.Tensor.concatenate, CudaGst.Tensor.concatenate_into

    @extends(CudaGst.Expression)
    class Expression:
        def reduce(self, stream: Any, op: int, axes: Sequence[int] | None, args: Sequence[object]) -> Any:
            """Computes the formula and combines its results along `axes`, or along all if there are none."""
            return plain_reduce(self, stream, op, axes, native.as_values(stream, args))

        def reduce_into(
            self, stream: Any, op: int, axes: Sequence[int] | None, args: Sequence[object], out: object
        ) -> Any:
            """Like `reduce()`, into a tensor or another library's array."""
            return plain_reduce_into(self, stream, op, axes, native.as_values(stream, args), as_tensor(stream, out))

        def prepare_map_async(self, stream: Any, args: Sequence[object], *rest: Any, **keywords: Any) -> Any:
            """Compiles and loads the kernel that `map()` needs for arguments like these."""
            return plain_map_async(self, stream, native.as_values(stream, args), *rest, **keywords)

        def prepare_reduce_async(
            self, stream: Any, op: int, axes: Sequence[int] | None, args: Sequence[object], *rest: Any, **keywords: Any
        ) -> Any:
            """Compiles and loads the kernel that `reduce()` needs for arguments like these."""
            return plain_reduce_async(self, stream, op, axes, native.as_values(stream, args), *rest, **keywords)

    @extends(CudaGst.Tensor)
    class Tensor:
        @staticmethod
        def new_full(stream: Any, dtype: int, shape: Sequence[int], value: object) -> Any:
            """Allocates a tensor, and sets every element to a number."""
            return plain_new_full(stream, dtype, shape, *native.as_values(stream, [value]))

        def fill(self, stream: Any, value: object) -> Any:
            """Sets every element to a number."""
            return plain_fill(self, stream, *native.as_values(stream, [value]))

        @staticmethod
        def concatenate(stream: Any, tensors: Sequence[object], axis: int) -> Any:
            """Joins tensors or other libraries' arrays end to end along an axis."""
            return plain_concatenate(stream, [as_tensor(stream, each) for each in tensors], axis)

        @staticmethod
        def concatenate_into(stream: Any, tensors: Sequence[object], axis: int, out: object) -> Any:
            """Like `concatenate()`, into a tensor or another library's array."""
            parts = [as_tensor(stream, each) for each in tensors]
            return plain_concatenate_into(stream, parts, axis, as_tensor(stream, out))

        def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
            """For `numpy.asarray`. It waits for the work on the tensor."""
            if copy is not None and not copy:
                raise ValueError("a tensor's elements must be downloaded, which is a copy")
            with self.create_reading_stream() as stream:
                array = self.numpy(stream)
            return array if dtype is None else array.astype(dtype, copy=False)

        def __bool__(self: Any) -> bool:
            if _is_no_scalar(self):
                raise ValueError(
                    f"a tensor of the shape {self.get_shape()} is neither true nor false; "
                    "reduce() it to one element, or write `is not None`"
                )
            return bool(_item(self))

        def __int__(self: Any) -> int:
            return int(_item(self))

        def __float__(self: Any) -> float:
            return float(_item(self))

        def __complex__(self: Any) -> complex:
            return complex(_item(self))

        def __str__(self: Any) -> str:
            return repr(self) if self.is_closed() else str(self.describe(None))
