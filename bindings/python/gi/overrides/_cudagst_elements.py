"""The types and shapes of the host's arrays, beside those of tensors and CUDA arrays."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from gi.repository import GLib, GObject

from ._cudagst_records import record_type
from ._cudagst_streams import CudaGst

# By the format of the buffer protocol. The size is the buffer's own.
_KINDS = {"b h i l q n": "int", "B H I L Q N": "uint", "e f d g": "float", "Zf Zd Zg": "complex"}
_BYTES = "uint8"


def refuse(code: int, message: str) -> NoReturn:
    raise GLib.Error.new_literal(CudaGst.Error.quark(), message, code)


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
def _name_of_dtype(dtype: Any) -> str | None:
    """None if the elements are no numbers."""
    if dtype.kind in "SO" or dtype.name.startswith(("void", "record")):
        return None
    return str(dtype.name) if dtype.isnative else f"big-endian {dtype.name}"


def _name_of_format(view: memoryview) -> str | None:
    """None if the elements are no numbers."""
    code, order = view.format.lstrip("@=<>!"), "big-endian " if view.format[0] in ">!" and view.itemsize > 1 else ""
    names = (f"{order}{kind}{8 * view.itemsize}" for codes, kind in _KINDS.items() if code in codes.split())
    return "bool" if code == "?" else next(names, None)


def _check_records(function: str, target: Any, dtype: Any) -> None:
    if isinstance(target, CudaGst.Tensor) and (ours := target.get_record_type()) is not None:
        theirs = record_type(dtype)
        if (ours.describe(), ours.get_size()) != (theirs.describe(), theirs.get_size()):
            message = f"{function}: the GPU's records are {ours.describe()}, and the host's {theirs.describe()}"
            refuse(CudaGst.Error.INVALID_VALUE, message)


def _are_alike(*shapes: Sequence[int]) -> bool:
    """Axes of 1 move no element, and a flat array can stand for any shape."""
    first, second = ([length for length in shape if length != 1] for shape in shapes)
    return first == second or min(len(first), len(second)) <= 1


def check_elements(function: str, target: Any, dtype: int, shape: tuple[int, ...], data: Any) -> None:
    """The C API takes bytes, so only Python can see that a transfer would make other numbers of them."""
    if (numpy := sys.modules.get("numpy")) and isinstance(data, numpy.ndarray | numpy.generic):
        name = _name_of_dtype(data.dtype)
        if data.dtype.names is not None:
            _check_records(function, target, data.dtype)
        given = data.shape
    elif isinstance(data, bytes | GLib.Bytes | GObject.Object):
        return
    else:
        with memoryview(data) as view:
            name, given = _name_of_format(view), view.shape or ()
    if name is None or (name == (wanted := _name(dtype)) and given == shape) or target.is_closed():
        return
    if name != wanted and _BYTES not in (name, wanted):
        advice = "give the array that type, or to copy its bytes as they are, view it as uint8"
        refuse(
            CudaGst.Error.INVALID_VALUE, f"{function}: the GPU's elements are {wanted}, and the host's {name}; {advice}"
        )
    if name == wanted and not _are_alike(given, shape):
        advice = "transpose or reshape the array"
        refuse(
            CudaGst.Error.INVALID_VALUE,
            f"{function}: the GPU's shape is {list(shape)}, and the host's {list(given)}; {advice}",
        )
