"""CudaGstVideo's additions to PyGObject: other libraries' streams and arrays serve as ours, and Ctrl-C ends waits."""

from __future__ import annotations

from typing import Any

from gi.module import get_introspection_module
from gi.repository import GObject

from ._cudagst_calls import accept_paths, check_whole, refuse_fractions, waiting, wrap_call
from ._cudagst_compute import taking_tensors

__all__ = ["draw_boxes", "draw_masks", "non_max_suppression"]

_video = get_introspection_module("CudaGstVideo")
# By method, where it takes tensors, counted from the stream.
_TAKING_TENSORS = {
    "Frame.attach_detections": "1 boxes 2 scores 3 classes",
    "Preprocessor.map_boxes": "2 boxes",
    "Preprocessor.map_boxes_into": "2 boxes 3 out",
    "Preprocessor.run_into": "2 out",
    "Preprocessor.run_regions": "2 boxes",
    "Preprocessor.run_regions_into": "2 boxes 3 out",
}


def _wrap_methods() -> None:
    for method, places in _TAKING_TENSORS.items():
        owner, name = method.split(".")
        setattr(getattr(_video, owner), name, taking_tensors(getattr(getattr(_video, owner), name), places))
    for name in ("new", "new_from_planes", "new_from_sample", "new_from_tensor", "pull", "attach_detections"):
        wrap_call(_video.Frame, name, takes_a_stream=True)
    wrap_call(_video.Frame, "push", takes_a_stream=False)
    wrap_call(_video.Frame, "to_rgb", takes_a_stream=True, is_queuing=True, may_repeat=True)
    refuse_fractions(_video.Batcher, "new")
    refuse_fractions(_video.Preprocessor, "new")
    accept_paths(_video.Batcher, "add_uri")
    for name in ("pull", "pull_async"):
        wrap_call(_video.Batcher, name, takes_a_stream=True)
    for name in ("run", "run_into", "run_regions", "run_regions_into", "map_boxes", "map_boxes_into"):
        wrap_call(_video.Preprocessor, name, takes_a_stream=True, is_queuing=True, may_repeat=True)


def _initialize_preprocessor(self: object, *arguments: object, **properties: object) -> None:
    if arguments:
        raise TypeError("Preprocessor() takes its settings by name; or call Preprocessor.new(width, height)")
    check_whole("Preprocessor", properties.values())
    GObject.Object.__init__(self, **properties)


def _function(name: str, places: str) -> Any:
    call = waiting(taking_tensors(getattr(_video, name), places, stream_at=0), 0, is_queuing=True)
    call.__name__, call.__doc__ = name, getattr(_video, name).__doc__
    return call


_wrap_methods()
_video.Preprocessor.__init__ = _initialize_preprocessor
draw_boxes, draw_masks = _function("draw_boxes", "2 boxes 3 classes"), _function("draw_masks", "2 masks")
non_max_suppression = _function("non_max_suppression", "1 boxes 2 scores 3 classes")
