"""Lets Ctrl-C interrupt the calls that wait or compile, and runs Python's collector for those that allocate."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import _cudagst as native

# One that fails has changed nothing, so it can be made again.
ALLOCATING = {
    "Array": "new write read read_into copy_from copy_from_tensor copy_to_tensor",
    "Buffer": "new new_pinned new_managed new_shareable new_growable new_registered new_registered_at new_from_ipc "
    "new_from_ipc_full grow write read read_into",
    "ExternalMemory": "new_from_fd get_mipmapped_array",
    "MemoryPool": "new alloc import_buffer",
    "MipmappedArray": "new",
    "Module": "new new_from_source new_from_file new_from_bytes get_kernel",
    "PhysicalMemory": "new",
    "Tensor": "new new_pitched new_from_bytes from_numpy pack copy_from write read read_into",
}
WAITING = {
    "Communicator": "new new_full all_reduce reduce broadcast all_gather reduce_scatter send receive end_group",
    "Context": "get_default new_wrapped synchronize trim",
    "Device": "get_context",
    "Event": "synchronize",
    "ExternalSemaphore": "new_from_fd",
    "GraphicsResource": "new_from_gl_buffer new_from_gl_image",
    "Mapping": "set_access",
    "MemoryPool": "export_buffer set_access trim",
    "Program": "compile compile_file instantiate get_signature",
    "Reservation": "new map",
    "Stream": "synchronize",
}


def _waiting(plain: Callable[..., Any], may_repeat: bool) -> Callable[..., Any]:
    @functools.wraps(plain)
    def call(*arguments: object, **keywords: object) -> Any:
        return native.call_waiting(plain, arguments, keywords, may_repeat)

    return call


def wrap_calls(namespace: Any) -> None:
    for table in (ALLOCATING, WAITING):
        for class_name, names in table.items():
            owner = getattr(namespace, class_name)
            for name in names.split():
                member, call = vars(owner)[name], _waiting(getattr(owner, name), table is ALLOCATING)
                is_static = isinstance(member, staticmethod) or not getattr(member, "is_method", lambda: True)()
                setattr(owner, name, staticmethod(call) if is_static else call)
