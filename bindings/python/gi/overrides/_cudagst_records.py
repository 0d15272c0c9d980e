"""NumPy's records and ctypes' structures, described so that the library can compare them with a kernel's structs."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from typing import Any

from gi.repository import GLib

from ._cudagst_errors import refuse
from ._cudagst_streams import CudaGst

# The name, the type, the offset and the count.
Field = tuple[str, str, int, int]
MOST_NUMBERS = 32 << 10
# By its description, the dtype that each record type was made from.
_dtypes: dict[tuple[str, int], Any] = {}


def _fields_of_dtype(dtype: Any, name: str, offset: int) -> Iterator[Field]:
    base, count = dtype.base, dtype.itemsize // max(dtype.base.itemsize, 1)
    if base.names is not None:
        for start in range(offset, offset + dtype.itemsize, max(base.itemsize, 1)):
            for inner in base.names:
                kind, at = base.fields[inner][:2]
                yield from _fields_of_dtype(kind, f"{name}.{inner}" if name else inner, start + at)
    elif base.kind == "S":
        yield name, "uint8", offset, dtype.itemsize
    elif not base.isnative:
        refuse(CudaGst.Error.INVALID_VALUE, f"the field {name} is big-endian; convert the array with astype()")
    elif not base.name.startswith("void"):
        yield name, base.name, offset, count


def _fields_of_ctype(kind: Any, name: str, offset: int) -> Iterator[Field]:
    """Unions and bit-fields are left out, as they are when the library compares."""
    import ctypes

    import numpy

    if issubclass(kind, ctypes.Array):
        element: Any = kind._type_
        for index in range(kind._length_):
            yield from _fields_of_ctype(element, name, offset + index * ctypes.sizeof(element))
    elif issubclass(kind, ctypes.Structure):
        declared = [field for base in reversed(kind.__mro__) for field in vars(base).get("_fields_", [])]
        for inner, part in (field for field in declared if len(field) == 2):
            yield from _fields_of_ctype(
                part, f"{name}.{inner}" if name else inner, offset + getattr(kind, inner).offset
            )
    elif issubclass(kind, ctypes._Pointer | ctypes.c_char_p):
        yield name, "uint64", offset, 1
    elif not issubclass(kind, ctypes.Union):
        yield from _fields_of_dtype(numpy.dtype(kind), name, offset)


@functools.lru_cache(maxsize=256)
def record_type(kind: Any) -> Any:
    """For a NumPy dtype, or a class of ctypes."""
    is_ctype = isinstance(kind, type)
    record = CudaGst.RecordType.new(sys.modules["ctypes"].sizeof(kind) if is_ctype else kind.itemsize)
    fields = (_fields_of_ctype if is_ctype else _fields_of_dtype)(kind, "", 0)
    for name, dtype, offset, count in sorted(fields, key=lambda field: field[2]):
        if not hasattr(CudaGst.DataType, dtype.upper()):
            refuse(CudaGst.Error.INVALID_VALUE, f"the field {name} is of {dtype}, which a kernel cannot take")
        record.add_field(name, getattr(CudaGst.DataType, dtype.upper()), offset, count)
    if not is_ctype:
        _dtypes[record.describe(), kind.itemsize] = kind
    return record


def as_records(rows: Any, record: Any) -> Any:
    """The array of records that these rows of bytes came from, if they came from NumPy's."""
    dtype = _dtypes.get((record.describe(), record.get_size()))
    return rows if dtype is None else rows.view(dtype)[..., 0]


def as_parts(value: Any, is_nested: bool) -> object:
    """An `Aggregate`, a dict, a list or a complex number for what stands for a struct or a vector, or else None."""
    numpy, ctypes = sys.modules.get("numpy"), sys.modules.get("ctypes")
    if isinstance(value, list | tuple):
        return value._asdict() if hasattr(value, "_asdict") else list(value)
    if ctypes and isinstance(value, ctypes.Structure):
        kind: Any = type(value)
        return CudaGst.Aggregate.new_from_record(record_type(kind), GLib.Bytes(bytes(value)))
    if not numpy or not isinstance(value, numpy.ndarray | numpy.generic):
        return None
    if value.dtype.names is not None and value.size == 1:
        return CudaGst.Aggregate.new_from_record(record_type(value.dtype), GLib.Bytes(value.tobytes()))
    # Bytes go as they are. An argument with more numbers than a vector has was probably meant to be uploaded.
    is_small = value.size <= MOST_NUMBERS if is_nested else value.size <= 4 and value.itemsize > 1
    return value.tolist() if is_small and value.dtype.kind in "biufc" else None
