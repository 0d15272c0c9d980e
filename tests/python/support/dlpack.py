"""DLPack as another library sees it: a consumer and a producer, written against its structures."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

import numpy as np
import pytest

CPU, CUDA, PINNED, ROCM, MANAGED = 1, 2, 3, 10, 13
# ctypes lets the GIL go while it calls one.
Deleter = ctypes.CFUNCTYPE(None, c_void_p)
PLAIN = (
    ("data", c_uint64),
    ("device", c_int32 * 2),
    ("dimensions", c_int32),
    ("code", c_uint8),
    ("bits", c_uint8),
    ("lanes", c_uint16),
    ("shape", POINTER(c_int64)),
    ("strides", POINTER(c_int64)),
    ("byte_offset", c_uint64),
)
OWNER = (("context", c_void_p), ("deleter", Deleter))


class Legacy(ctypes.Structure):
    _fields_ = (*PLAIN, *OWNER)
    name, used = b"dltensor", b"used_dltensor"


class Versioned(ctypes.Structure):
    _fields_ = (("version", c_uint32 * 2), *OWNER, ("flags", c_uint64), *PLAIN)
    name, used = b"dltensor_versioned", b"used_dltensor_versioned"


def python_function(name, *signature):
    return ctypes.PYFUNCTYPE(*signature)((name, ctypes.pythonapi))


capsule_new = python_function("PyCapsule_New", ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, ctypes.py_object, ctypes.c_char_p)
capsule_rename = python_function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)


def consume(tensor, kind=Versioned, **options):
    capsule = tensor.__dlpack__(max_version=(1, 1) if kind is Versioned else None, **options)
    managed = kind.from_address(capsule_pointer(capsule, kind.name))
    capsule_rename(capsule, kind.used)
    return managed


def give_back(managed):
    managed.deleter(ctypes.addressof(managed))


class Producer:
    """An array of float32 over a buffer. It counts the exports that are not given back yet."""

    everything = []  # noqa: RUF012

    def __init__(self, buffer, shape, strides=None, kind=Versioned, **fields):
        self.buffer, self.kind, self.lent, self.streams = buffer, kind, 0, []
        self.fields = {"data": buffer.get_address(), "device": (CUDA, 0), "code": 2, "bits": 32, "lanes": 1}
        self.fields |= {"dimensions": len(shape), "shape": (c_int64 * len(shape))(*shape), "version": (1, 0)}
        self.fields |= {"strides": strides and (c_int64 * len(shape))(*strides), "deleter": Deleter(self.delete)}
        self.fields |= fields

    def delete(self, managed):
        self.lent -= 1

    def __dlpack_device__(self):
        return self.fields["device"]

    def __dlpack__(self, stream=None, **newer):
        if newer and self.kind is Legacy:
            raise TypeError("it knows no max_version")
        self.lent += 1
        self.streams.append(stream)
        self.everything.append(managed := self.kind(**self.fields))
        return capsule_new(ctypes.addressof(managed), self.kind.name, None)


Export = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(c_void_p))
CurrentStream = ctypes.PYFUNCTYPE(ctypes.c_int, c_int32, c_int32, POINTER(c_uint64))


class Table(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("before", c_void_p * 2),
        ("export", Export),
        ("between", c_void_p * 2),
        ("current_stream", CurrentStream),
    )


class ProducerWithTable(Producer):
    """It has DLPack's table of C functions, as PyTorch's tensors have."""

    current_stream = 0

    def export(self, result):
        result[0] = capsule_pointer(self.__dlpack__(stream="by the table"), Versioned.name)
        return 0

    def tell_stream(kind, ordinal, result):
        result[0] = ProducerWithTable.current_stream
        return 0

    table, name = (
        Table(version=(1, 2), export=Export(export), current_stream=CurrentStream(tell_stream)),
        b"dlpack_exchange_api",
    )
    __dlpack_c_exchange_api__ = capsule_new(ctypes.addressof(table), name, None)


VALUES = np.arange(24, dtype="f4").reshape(4, 6)
both_kinds = pytest.mark.parametrize("kind", [Versioned, Legacy])
