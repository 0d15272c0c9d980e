"""The types and shapes of the host's arrays, beside those of tensors and CUDA arrays."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Sequence
from typing import Any

from gi.repository import GLib, GObject

from ._cudagst_errors import refuse
from ._cudagst_records import record_type
from ._cudagst_streams import CudaGst

# By the format of the buffer protocol. The size is the buffer's own.
_KINDS = {"b h i l q n": "int", "B H I L Q N": "uint", "e f d g": "float", "Zf Zd Zg": "complex"}
_BYTES = "uint8"


@functools.cache
def _name(dtype: int) -> str:
    return str(CudaGst.DataType(dtype).value_nick).replace("-", "_")


@functools.cache
def numpy_dtype(dtype: int) -> Any:
    import numpy

    if not (name := _name(dtype)).startswith(("bfloat", "float8")):
        return numpy.dtype(name)
    try:
        import ml_dtypes
    except ImportError:
        refuse(CudaGst.Error.NOT_SUPPORTED, f"Tensor.numpy: NumPy has no {name}; install ml_dtypes, or use read()")
    return numpy.dtype(getattr(ml_dtypes, name))


@functools.cache
def data_type(dtype: Any) -> Any:
    found = getattr(CudaGst.DataType, dtype.name.upper(), None)
    if found is None:
        message = f"Tensor.from_numpy: a tensor cannot hold {dtype}; convert the array with astype()"
        refuse(CudaGst.Error.INVALID_VALUE, message)
    return found


@functools.lru_cache(maxsize=256)
def _element_of_dtype(dtype: Any) -> Any:
    """A number's name, or the dtype of a record."""
    if dtype.names is not None:
        return dtype
    if dtype.kind in "SO" or dtype.name.startswith("void"):
        return _BYTES
    return str(dtype.name) if dtype.isnative else f"big-endian {dtype.name}"


def _element_of_view(view: memoryview) -> Any:
    """A number's name, or the dtype or the ctypes class of a record."""
    code, order = view.format.lstrip("@=<>!"), "big-endian " if view.format[0] in ">!" and view.itemsize > 1 else ""
    if code.startswith("T{"):
        kind: Any = type(view.obj)
        while hasattr(kind, "_length_"):
            kind = kind._type_
        return kind if hasattr(kind, "_fields_") else getattr(view.obj, "dtype", _BYTES)
    names = (f"{order}{kind}{8 * view.itemsize}" for codes, kind in _KINDS.items() if code in codes.split())
    return "bool" if code == "?" else next(names, _BYTES)


def _check_types(function: str, ours: Any, theirs: Any) -> None:
    """`ours` is a number's name or a `RecordType`. Records and numbers agree if every field has the number's type."""
    if any(isinstance(side, str) and side == _BYTES for side in (ours, theirs)):
        return
    sides: tuple[Any, Any] = ours, theirs if isinstance(theirs, str) else record_type(theirs)
    texts = [side if isinstance(side, str) else side.describe() for side in sides]
    if any(isinstance(side, str) for side in sides):
        types = {field.partition(" ")[0] for text in texts for field in text.split(", ")}
        # NumPy has no bfloat16, so its bits travel as uint16.
        agree = len(types) == 1 or texts == ["bfloat16", "uint16"]
    else:
        agree = texts[0] == texts[1] and sides[0].get_size() == sides[1].get_size()
    if not agree:
        refuse(
            CudaGst.Error.INVALID_VALUE,
            f"{function}: the GPU's elements are {texts[0]}, and the host's {texts[1]}; "
            "give the array that type, or to copy its bytes as they are, pass them as flat bytes",
        )


def _check_shapes(function: str, size: int, ours: Sequence[int], theirs: Sequence[int]) -> None:
    """Joining or splitting axes moves no element, so one side's pitches must all be among the other's."""
    shapes = ours, theirs
    largest = max(size // math.prod(shape) for shape in shapes)
    first, second = (
        {pitch for rows in itertools.accumulate(shape, operator.mul) if largest < (pitch := size // rows) < size}
        for shape in shapes
    )
    if not (first <= second or second <= first):
        refuse(
            CudaGst.Error.INVALID_VALUE,
            f"{function}: the GPU's shape is {list(ours)}, and the host's {list(theirs)}; "
            "transpose or flatten the array",
        )


def check_elements(function: str, target: Any, dtype: int, shape: tuple[int, ...], data: Any) -> None:
    """The C API takes bytes, so only Python can see that a transfer would make other numbers of them."""
    if (numpy := sys.modules.get("numpy")) and isinstance(data, numpy.ndarray | numpy.generic):
        element, given, size = _element_of_dtype(data.dtype), data.shape, data.nbytes
    elif isinstance(data, bytes | GLib.Bytes | GObject.Object):
        return
    else:
        with memoryview(data) as view:
            element, given, size = _element_of_view(view), view.shape or (), view.nbytes
    if (isinstance(element, str) and element == _name(dtype) and given == shape) or target.is_closed():
        return
    record = target.get_record_type() if isinstance(target, CudaGst.Tensor) else None
    _check_types(function, record or _name(dtype), element)
    # The library refuses another size.
    if 0 < size == target.get_size():
        _check_shapes(function, size, shape, given)
