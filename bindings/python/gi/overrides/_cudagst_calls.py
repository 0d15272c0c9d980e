"""Wraps the calls that wait, allocate, or take a stream, whole numbers, options or a path.

Ctrl-C interrupts them, another library's stream serves as their stream, and Python's collector runs before one gives up
on memory. The native methods, such as `Kernel.launch`, see to that themselves.
"""

from __future__ import annotations

import functools
import numbers
import os
from collections.abc import Callable
from typing import Any

from . import _cudagst as native
from ._cudagst_errors import refuse
from ._cudagst_streams import CudaGst

# One that fails has changed nothing, so it can be made again.
ALLOCATING = {
    "Array": "new write read read_into numpy copy_from copy_from_tensor copy_to_tensor",
    "Buffer": "new_pinned new_managed new_shareable new_growable new_registered new_from_ipc new_from_ipc_full "
    "grow write read read_into",
    "ExternalMemory": "new_from_fd get_mipmapped_array",
    "MemoryPool": "new alloc import_buffer",
    "MipmappedArray": "new",
    "Module": "new new_from_source new_from_file new_from_bytes get_kernel",
    "PhysicalMemory": "new",
    "Tensor": "new_pitched new_from_bytes from_numpy pack copy_from write read read_into numpy",
}
WAITING = {
    "Buffer": "export_ipc new_registered_at precede_handle synchronize synchronize_keeping_error",
    "Communicator": "new new_full end_group",
    "Context": "get_default new_wrapped synchronize trim",
    "Device": "get_context",
    "Event": "synchronize",
    "ExternalSemaphore": "new_from_fd",
    "Graph": "add_if add_switch add_while",
    "GraphicsResource": "new_from_gl_buffer new_from_gl_image",
    "Mapping": "set_access",
    "MemoryPool": "set_access trim",
    "Program": "compile compile_file instantiate get_signature link",
    "Reservation": "new map",
    "Stream": "synchronize begin_if begin_switch begin_while",
}
TAKING_A_STREAM = {
    "Array": "read read_into numpy",
    "Buffer": "prefetch read read_async read_into",
    "Event": "record",
    "Expression": "prepare_map_async prepare_reduce_async",
    "ForeignTensor": "to_tensor",
    "GraphicsResource": "map unmap",
    "MemoryPool": "alloc export_buffer",
    "Tensor": "describe new_from_bytes new_from_dlpack new_pitched read read_async read_into numpy from_numpy "
    "from_dlpack from_cuda_array_interface",
}
# These take one too. During PyTorch's or CuPy's capture they are captured or refused, and never run just once.
QUEUING = {
    "Array": "copy_from copy_from_buffer copy_from_tensor copy_to_buffer copy_to_tensor write",
    "Buffer": "copy_batch copy_from copy_2d_from copy_3d_from fill fill16 fill32 write write_async",
    "Communicator": "all_gather all_reduce broadcast receive reduce reduce_scatter send",
    "ExternalSemaphore": "signal wait",
    "Tensor": "copy_from pack write",
}
# These do all three: they allocate, may wait for a kernel to be loaded, and can be captured.
_WITH_INTO = (
    "argmax argmin argsort astype concatenate cumsum fft histogram ifft irfft matmul matmul_full reduce rfft sort take "
    "top_k"
)
COMPUTING = {
    "Expression": "reduce reduce_into",
    "Tensor": "new_full new_normal new_range new_uniform fill fill_normal fill_range fill_uniform "
    + " ".join(f"{name} {name}_into" for name in _WITH_INTO.split()),
}
# PyGObject would cut a fraction off, and `n / 256` blocks would silently be too few.
TAKING_WHOLE_NUMBERS = {
    "Array": "copy_from_buffer copy_to_buffer slice",
    "Buffer": "new_growable new_managed new_pinned new_shareable copy_2d_from copy_3d_from grow read read_async slice "
    "fill fill16 fill32",
    "Context": "set_limit split",
    "Extent": "new set_depth set_height set_width",
    "ExternalMemory": "new_from_fd get_buffer",
    "Graph": "add_fill add_fill16 add_fill32",
    "GraphNode": "get_body set_fill set_fill16 set_fill32",
    "GreenContext": "split",
    "Kernel": "get_max_active_blocks suggest_block_size",
    "LaunchConfig": "new for_elements with_cluster with_priority with_shared_memory",
    "MemOp": "new_wait_value32 new_wait_value64 new_write_value32 new_write_value64",
    "MemoryPool": "alloc trim",
    "PhysicalMemory": "new new_from_fd",
    "RecordType": "new add_field",
    "Reservation": "new get_buffer map",
    "Stream": "begin_case",
    "Tensor": "new_from_buffer new_pitched reshape select slice",
    "Texture": "new_from_pitched_buffer",
    "memPoolProps": "set_max_size",
}
# These take fractions too, so only this parameter is checked.
ONE_SIZE_OF_TENSOR = {
    **dict.fromkeys(["new_full", "new_normal", "new_uniform"], ("shape", 2)),
    **dict.fromkeys(["histogram", "histogram_into"], ("bins", 2)),
    **dict.fromkeys(["irfft", "irfft_into"], ("samples", 3)),
    **dict.fromkeys(["top_k", "top_k_into"], ("k", 2)),
}
# By call, where it takes a list of options. PyGObject would make an option of each letter of a string.
TAKING_OPTIONS = {
    "Module": {"new_from_source": 2, "new_from_file": 2, "compile_async": 2},
    "Program": {"compile": 2, "compile_file": 2, "link": 1},
}
TAKING_A_PATH = {"Module": "new_from_file", "Program": "compile_file new_from_file"}


def _is_static(owner: type, name: str) -> bool:
    member = vars(owner)[name]
    return isinstance(member, staticmethod | classmethod) or not getattr(member, "is_method", lambda: True)()


def _replace(owner: type, name: str, call: Callable[..., Any]) -> None:
    call = functools.wraps(getattr(owner, name))(call)
    setattr(owner, name, staticmethod(call) if _is_static(owner, name) else call)


def _refuse_fraction(function: str, value: object) -> None:
    refuse(CudaGst.Error.INVALID_VALUE, f"{function}: {value} is not a whole number; round it first")


def check_whole(function: str, values: Any) -> None:
    for value in values:
        if type(value) is int:
            continue
        if isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
            check_whole(function, value)
        elif isinstance(value, CudaGst.Tensor):
            if "float" in value.get_dtype().value_nick:
                _refuse_fraction(function, "a tensor of floats")
        elif (isinstance(value, numbers.Real) or getattr(value, "ndim", None) == 0) and value % 1 != 0:
            _refuse_fraction(function, value)


def refuse_fractions(owner: type, name: str, parameter: str = "", position: int = 0) -> None:
    """In one parameter if that is named, and else in all but `self`."""
    first = int(not _is_static(owner, name))
    plain, function = getattr(owner, name), f"{owner.__name__}.{name}"

    def call(*arguments: object, **keywords: object) -> Any:
        chosen = (*arguments[position : position + 1], keywords.get(parameter))
        check_whole(function, chosen if parameter else (*arguments[first:], *keywords.values()))
        return plain(*arguments, **keywords)

    _replace(owner, name, call)


def _refuse_lone_option(owner: type, name: str, position: int) -> None:
    plain = getattr(owner, name)

    def call(*arguments: object, **keywords: object) -> Any:
        for options in (*arguments[position : position + 1], keywords.get("options")):
            if isinstance(options, str) and options:
                raise TypeError(f"{owner.__name__}.{name}: the options are a list, as in {options.split()}")
        return plain(*arguments, **keywords)

    _replace(owner, name, call)


def accept_paths(owner: type, name: str) -> None:
    plain = getattr(owner, name)

    def text(value: object) -> object:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def call(*arguments: object, **keywords: object) -> Any:
        return plain(*map(text, arguments), **{key: text(value) for key, value in keywords.items()})

    _replace(owner, name, call)


def _point_to_new(root: Any) -> None:
    plain = root.__init__

    def initialize(self: object, *arguments: object, **properties: object) -> None:
        if arguments:
            name = type(self).__name__
            raise TypeError(f"{name}() takes no arguments; call one of the class's functions, such as {name}.new…()")
        plain(self, **properties)

    root.__init__ = initialize


def waiting(
    plain: Callable[..., Any], stream_at: int | None, is_queuing: bool = False, may_repeat: bool = False
) -> Callable[..., Any]:
    def call(*arguments: object, **keywords: object) -> Any:
        return native.call_waiting(plain, arguments, keywords, stream_at, is_queuing, may_repeat)

    return call


def wrap_call(owner: type, name: str, takes_a_stream: bool, is_queuing: bool = False, may_repeat: bool = False) -> None:
    stream_at = int(not _is_static(owner, name)) if takes_a_stream else None
    _replace(owner, name, waiting(getattr(owner, name), stream_at, is_queuing, may_repeat))


def wrap_calls(namespace: Any) -> None:
    for owner, names in TAKING_WHOLE_NUMBERS.items():
        for name in names.split():
            refuse_fractions(getattr(namespace, owner), name)
    for name, (parameter, position) in ONE_SIZE_OF_TENSOR.items():
        refuse_fractions(namespace.Tensor, name, parameter, position)
    refuse_fractions(namespace.Buffer, "write_async", "offset", 2)
    # These take a tensor as an operand too.
    refuse_fractions(namespace.Graph, "add_switch", "cases", 3)
    refuse_fractions(namespace.Stream, "begin_switch", "cases", 2)
    refuse_fractions(namespace.TensorMap, "new", "tile", 1)
    refuse_fractions(namespace.TensorMap, "new_full", "tile", 1)
    refuse_fractions(namespace.TensorMap, "new_full", "steps", 2)
    for owner, positions in TAKING_OPTIONS.items():
        for name, position in positions.items():
            _refuse_lone_option(getattr(namespace, owner), name, position)
    for owner, names in TAKING_A_PATH.items():
        for name in names.split():
            accept_paths(getattr(namespace, owner), name)
    for root in namespace.Resource, namespace.Device, namespace.Expression, namespace.Program:
        _point_to_new(root)
    allocating, waiting, taking_a_stream, queuing, computing = (
        {(owner, name) for owner, names in table.items() for name in names.split()}
        for table in (ALLOCATING, WAITING, TAKING_A_STREAM, QUEUING, COMPUTING)
    )
    allocating |= computing
    queuing |= computing
    taking_a_stream |= queuing
    for call in allocating | waiting | taking_a_stream:
        wrap_call(getattr(namespace, call[0]), call[1], call in taking_a_stream, call in queuing, call in allocating)
