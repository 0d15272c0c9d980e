"""CudaGstVideo's additions to PyGObject: another library's stream serves as a frame's, and Ctrl-C ends waits."""

from gi.module import get_introspection_module

from ._cudagst_calls import wrap_call

__all__: list[str] = []

for _name in ("new", "new_from_planes", "new_from_sample", "new_from_tensor", "pull"):
    wrap_call(get_introspection_module("CudaGstVideo").Frame, _name, takes_a_stream=True)
wrap_call(get_introspection_module("CudaGstVideo").Frame, "push", takes_a_stream=False)
