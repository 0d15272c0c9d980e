"""Calls any exported function through its C symbol, as its GIR describes it, with no check of PyGObject's between."""

import ctypes
import os
import pickle
import signal
import traceback
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass

from gi.repository import GObject

from support import GLib
from support.dlpack import Legacy, Versioned, give_back
from support.gir_model import (
    BOXED,
    CLASSES,
    ENUMS,
    FUNCTIONS,
)
from support.gstreamer import pointer_of
from support.specimens import SIZE
from support.waiting import spin

NUMBERS = {
    "gboolean": ctypes.c_int,
    "gint": ctypes.c_int,
    "guint": ctypes.c_uint,
    "guint8": ctypes.c_uint8,
    "guint16": ctypes.c_uint16,
    "gint64": ctypes.c_int64,
    "guint64": ctypes.c_uint64,
    "gsize": c_size_t,
    "gdouble": ctypes.c_double,
    "GLib.Quark": ctypes.c_uint32,
    "Gst.ClockTime": ctypes.c_uint64,
} | dict.fromkeys(
    [
        *ENUMS,
        *(f"GstVideo.Video{it}" for it in ["Format", "ColorMatrix", "ColorRange", "ChromaSite", "OrientationMethod"]),
    ],
    ctypes.c_int,
)
# It has the others as dependencies.
library = ctypes.CDLL("libcudagst-video.so.1")
Ready = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
Release = ctypes.CFUNCTYPE(None, c_void_p)
GValue = ctypes.c_uint64 * 3
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
# Gets an entry whenever a release callback is called.
releases = []
count_release = Release(releases.append)


class GError(ctypes.Structure):
    _fields_ = (("domain", ctypes.c_uint32), ("code", ctypes.c_int), ("message", c_char_p))


@dataclass
class Outcome:
    result: object
    code: int | None = None
    message: str = ""


def in_c(symbol, result, *arguments):
    return ctypes.CFUNCTYPE(result, *map(type, arguments))((symbol, library))(*arguments)


def to_c(kind, value):
    if kind in NUMBERS:
        return NUMBERS[kind](value)
    if isinstance(value, str | bytes):
        return c_char_p(os.fsencode(value))
    if isinstance(value, GObject.Object):
        return c_void_p(capsule_pointer(value.__gpointer__, None))
    return c_void_p(None if value is None else pointer_of(value).value)


def to_c_array(kind, values):
    if values is None:
        return c_void_p()
    items = [to_c(kind, value) for value in values]
    if kind in NUMBERS:
        return (NUMBERS[kind] * len(items))(*items)
    if kind == "GObject.Value":
        return (GValue * len(items))(*(GValue.from_address(item.value) if item else GValue() for item in items))
    if kind == "utf8":
        return (c_char_p * (len(items) + 1))(*(item.value for item in items))
    return (c_void_p * len(items))(*items)


def free(function, result):
    """Of the host's own memory, only what can keep something of the driver's."""
    kind, name = function.result.type, function.name
    if not result or function.result.is_array:
        return
    if kind in CLASSES:
        in_c("g_object_unref", None, c_void_p(result))
    elif kind in BOXED:
        in_c("g_boxed_free", None, c_size_t(in_c(BOXED[kind], c_size_t)), c_void_p(result))
    elif kind in ("Gst.Buffer", "GLib.Bytes"):
        in_c("g_bytes_unref" if kind == "GLib.Bytes" else "gst_mini_object_unref", None, c_void_p(result))
    elif kind == "GLib.List":
        in_c("g_list_free_full", None, c_void_p(result), ctypes.cast(library.g_object_unref, c_void_p))
    elif name.endswith("export_fd"):
        os.close(result)
    elif "to_dlpack" in name:
        give_back((Legacy if name.endswith("legacy") else Versioned).from_address(result))


def call_c(function, values, result=None, free=free):
    """An asynchronous call is finished too. `result` is what a `_finish` function is given."""
    error, results, arguments = POINTER(GError)(), [], []
    supplied = {
        "length": ctypes.pointer(c_size_t()),
        "callback": Ready(lambda _, result, data: results.append(in_c("g_object_ref", c_void_p, c_void_p(result)))),
        "release": count_release,
        "destination": (ctypes.c_char * SIZE)(),
        "destination_size": c_size_t(SIZE),
        "result": c_void_p(result),
    }
    for each in function.parameters:
        if each.name in values:
            arguments.append((to_c_array if each.is_array else to_c)(each.type, values[each.name]))
            # A NULL array claims to have an element.
            supplied[f"n_{each.name}"] = c_size_t(len(values[each.name] or [0]) if each.is_array else 0)
        else:
            arguments.append(supplied.get(each.name, c_void_p()))
    if function.name.endswith(".free"):
        # The value itself is PyGObject's to free.
        arguments = [c_void_p(in_c(function.symbol.replace("_free", "_copy"), c_void_p, *arguments))]
    kind = None if function.result.type == "none" else NUMBERS.get(function.result.type, c_void_p)
    throws = [ctypes.cast(byref(error), c_void_p)] * function.throws
    returned = in_c(function.symbol, c_void_p if function.result.is_array else kind, *arguments, *throws)
    if function.name.endswith("_async"):
        spin(lambda: results)
        own = {name: value for name, value in values.items() if name == "self"}
        outcome = call_c(FUNCTIONS[function.name.replace("_async", "_finish")], own, results[0])
        in_c("g_object_unref", None, c_void_p(results[0]))
        return outcome
    if error:
        assert GLib.quark_to_string(error[0].domain) == "cuda-gst-error-quark"
        return Outcome(returned, error[0].code, error[0].message.decode())
    free(function, returned)
    return Outcome(returned)


def in_child(work, *arguments):
    """Runs `work` in a fork of this process, which must not have started CUDA. A crash or a hang is an exception."""
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        signal.alarm(60)
        try:
            answer = work(*arguments)
        except BaseException:
            answer = AssertionError(traceback.format_exc())
        os.write(writer, pickle.dumps(answer))
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        data, status = pipe.read(), os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    answer = pickle.loads(data) if status == 0 else AssertionError(f"it ended with the status {status}")
    if isinstance(answer, AssertionError):
        raise answer
    return answer
