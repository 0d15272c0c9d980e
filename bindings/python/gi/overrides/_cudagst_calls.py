"""Wraps the calls that wait, allocate or take a stream.

Ctrl-C interrupts them, another library's stream serves as their stream, and Python's collector runs before one gives up
on memory. The native methods, such as `Kernel.launch`, see to that themselves.
"""

from __future__ import annotations

import functools
from typing import Any

from . import _cudagst as native

# One that fails has changed nothing, so it can be made again.
ALLOCATING = {
    "Array": "new write read read_into copy_from copy_from_tensor copy_to_tensor",
    "Buffer": "new_pinned new_managed new_shareable new_growable new_registered new_from_ipc new_from_ipc_full "
    "grow write read read_into",
    "ExternalMemory": "new_from_fd get_mipmapped_array",
    "MemoryPool": "new alloc import_buffer",
    "MipmappedArray": "new",
    "Module": "new new_from_source new_from_file new_from_bytes get_kernel",
    "PhysicalMemory": "new",
    "Tensor": "new new_pitched new_from_bytes from_numpy pack copy_from write read read_into",
}
WAITING = {
    "Buffer": "new_registered_at precede_handle",
    "Communicator": "new new_full end_group",
    "Context": "get_default new_wrapped synchronize trim",
    "Device": "get_context",
    "Event": "synchronize",
    "ExternalSemaphore": "new_from_fd",
    "GraphicsResource": "new_from_gl_buffer new_from_gl_image",
    "Mapping": "set_access",
    "MemoryPool": "set_access trim",
    "Program": "compile compile_file instantiate get_signature",
    "Reservation": "new map",
    "Stream": "synchronize",
}
TAKING_A_STREAM = {
    "Array": "read read_into numpy",
    "Buffer": "prefetch read read_async read_into",
    "Event": "record",
    "ForeignTensor": "to_tensor",
    "GraphicsResource": "map unmap",
    "MemoryPool": "alloc export_buffer",
    "Tensor": "new new_from_bytes new_from_dlpack new_pitched read read_async read_into numpy from_numpy from_dlpack "
    "from_cuda_array_interface",
}
# These take one too. During PyTorch's or CuPy's capture they are captured or refused, and never run just once.
QUEUING = {
    "Array": "copy_from copy_from_buffer copy_from_tensor copy_to_buffer copy_to_tensor write",
    "Buffer": "copy_from copy_2d_from copy_3d_from fill fill16 fill32 write write_async",
    "Communicator": "all_gather all_reduce broadcast receive reduce reduce_scatter send",
    "ExternalSemaphore": "signal wait",
    "Tensor": "copy_from pack write",
}


def wrap_call(owner: type, name: str, takes_a_stream: bool, is_queuing: bool = False, may_repeat: bool = False) -> None:
    member, plain = vars(owner)[name], getattr(owner, name)
    is_static = isinstance(member, staticmethod | classmethod) or not getattr(member, "is_method", lambda: True)()
    stream_at = int(not is_static) if takes_a_stream else None

    @functools.wraps(plain)
    def call(*arguments: object, **keywords: object) -> Any:
        return native.call_waiting(plain, arguments, keywords, stream_at, is_queuing, may_repeat)

    setattr(owner, name, staticmethod(call) if is_static else call)


def wrap_calls(namespace: Any) -> None:
    allocating, waiting, taking_a_stream, queuing = (
        {(owner, name) for owner, names in table.items() for name in names.split()}
        for table in (ALLOCATING, WAITING, TAKING_A_STREAM, QUEUING)
    )
    taking_a_stream |= queuing
    for call in allocating | waiting | taking_a_stream:
        wrap_call(getattr(namespace, call[0]), call[1], call in taking_a_stream, call in queuing, call in allocating)
