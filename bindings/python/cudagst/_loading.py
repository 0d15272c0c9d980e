"""Makes PyGObject find this install's library, typelib and override, ahead of any other."""

import ctypes
import importlib
import importlib.machinery
import importlib.util
import os
import site
import sys
from types import ModuleType
from typing import Any

from . import _places


def _installed(place: str) -> str:
    here = os.path.dirname(os.path.realpath(__file__))
    moved = os.path.normpath(os.path.join(here, os.path.relpath(place, _places.PACKAGE)))
    return moved if os.path.exists(moved) else place


def _import_pygobject() -> Any:
    # A folder that has only overrides passes for a package too, but has no origin.
    if getattr(importlib.util.find_spec("gi"), "origin", None):
        return importlib.import_module("gi")
    # PyPI has no wheel of it, so a virtual environment borrows that of the Python it was made from.
    spec = importlib.machinery.PathFinder.find_spec("gi", site.getsitepackages([sys.base_prefix]))
    if not (spec and spec.origin and spec.loader):
        raise ImportError(
            f"CudaGst needs PyGObject, and the Python in {sys.base_prefix} has none: "
            "use /usr/bin/python3 with your distribution's python3-gi, install conda-forge's pygobject, "
            "or run `pip install PyGObject` ('PyGObject<3.52' on a GLib before 2.80)"
        )
    gi = sys.modules["gi"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(gi)
    except BaseException:
        del sys.modules["gi"]
        raise
    return gi


def _put_first(gi: Any) -> None:
    # The typelib and the override ask for the library by its soname, which then matches this one.
    ctypes.CDLL(_installed(_places.LIBRARY))
    repository, typelibs = gi.Repository.get_default(), _installed(_places.TYPELIBS)
    if hasattr(repository, "prepend_search_path"):
        repository.prepend_search_path(typelibs)
    else:
        ctypes.CDLL(gi._gi.__file__).g_irepository_prepend_search_path(os.fsencode(typelibs))
    importlib.import_module("gi.overrides").__path__.insert(0, _installed(_places.OVERRIDES))


def load() -> ModuleType:
    gi = _import_pygobject()
    repository = gi.Repository.get_default()
    if "CudaGst" not in repository.get_loaded_namespaces():
        _put_first(gi)
    elif not repository.find_by_name("CudaGst", "Kernel"):
        raise ImportError(
            f"GStreamer's CudaGst typelib ({repository.get_typelib_path('CudaGst')}) is loaded already, and a process "
            "can have only one. Import cudagst before GstCuda, which works on ours too."
        )
    gi.require_version("CudaGst", "1.0")
    return importlib.import_module("gi.repository.CudaGst")


def load_video() -> ModuleType:
    gi = importlib.import_module("gi")
    if not _places.VIDEO_LIBRARY:
        raise ImportError("This CudaGst was built without GStreamer. Install its development files, and build again.")
    try:
        for namespace in ("Gst", "GstVideo", "CudaGstVideo"):
            gi.require_version(namespace, "1.0")
        # This loads the GStreamer that goes with PyGObject, such as conda's. Our library would take the system's.
        importlib.import_module("gi.repository.GstVideo").VideoInfo()
        ctypes.CDLL(_installed(_places.VIDEO_LIBRARY))
    except (OSError, ValueError) as error:
        raise ImportError(f"CudaGstVideo needs GStreamer 1.22 or later, with its typelibs: {error}") from error
    return importlib.import_module("gi.repository.CudaGstVideo")
