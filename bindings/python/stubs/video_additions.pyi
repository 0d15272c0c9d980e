"""CudaGstVideo, as PyGObject presents it."""

# generate.py adds the rest, and uses these imports.
# ruff: noqa: F401
import builtins
from collections.abc import Callable, Sequence
from typing import Any

from gi.repository import Gio, Gst, GstVideo

from . import CudaGst
from .CudaGst import _Enum, _Object
