"""CudaGstVideo, as PyGObject presents it."""

# generate.py adds the rest, and uses these imports.
# ruff: noqa: F401
from collections.abc import Sequence

from gi.repository import Gst, GstVideo

from . import CudaGst
