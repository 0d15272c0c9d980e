"""CudaGst's additions to PyGObject. They convert values and call the C API; the rules are the library's."""

from __future__ import annotations

import contextlib
import functools
import numbers
import operator
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from gi.module import get_introspection_module, repository
from gi.overrides import override
from gi.repository import GLib, GObject

if TYPE_CHECKING:
    import numpy

    Release = Callable[..., object] | None

__all__: list[str] = []

CudaGst = get_introspection_module("CudaGst")


def _explain_missing(module: object, name: str) -> Any:
    try:
        return getattr(CudaGst, name)
    except AttributeError as error:
        raise AttributeError(
            f"CudaGst has no {name}, because the typelib that was loaded is GStreamer's "
            f"({repository.get_typelib_path('CudaGst')}). Put the folder of CudaGst's own first on "
            "GI_TYPELIB_PATH; cudagst-info shows which that is."
        ) from error


def _extends(target: type) -> Callable[[type], None]:
    """Copies a class's methods onto an introspected one, whose subclasses then have them too."""

    def extend(additions: type) -> None:
        for name, member in vars(additions).items():
            if callable(member) or isinstance(member, property):
                setattr(target, name, member)

    return extend


@functools.cache
def _number_reader(kind: type) -> Callable[[Any], float | None]:
    if issubclass(kind, numbers.Integral):
        return int
    if issubclass(kind, numbers.Real):
        return float
    if any(base.__name__ == "_SimpleCData" for base in kind.__mro__):
        return lambda scalar: scalar.value if isinstance(scalar.value, int | float) else None
    if kind.__module__ in ("numpy", "ml_dtypes") and hasattr(kind, "item"):
        return _only_item
    return lambda _: None


def _only_item(array: numpy.ndarray[Any, Any]) -> float | None:
    item = array.item() if array.ndim == 0 else None
    return item if isinstance(item, int | float) else None


def _as_number(value: object) -> float | None:
    """The Python number for a scalar of NumPy, ctypes or their like."""
    kind: type = type(value)
    return _number_reader(kind)(value)


def _view_by(tensor: Any, keys: tuple[Any, ...]) -> Any:
    for key in keys:
        if not isinstance(key, slice | type(...)) and (isinstance(key, bool) or not hasattr(key, "__index__")):
            raise TypeError(
                f"a tensor cannot be indexed by a {type(key).__name__}; take() takes indices, and reshape() adds axes"
            )
    tensor = tensor.reshape(shape := tensor.get_shape())
    ellipses = [index for index, key in enumerate(keys) if key is ...]
    if len(ellipses) > 1 or len(keys) - len(ellipses) > len(shape):
        raise IndexError(f"too many indices for the shape {shape}")
    for index, key in reversed(list(enumerate(keys))):
        axis = index if not ellipses or index < ellipses[0] else index + len(shape) - len(keys)
        if isinstance(key, slice):
            tensor = tensor.slice(axis, *key.indices(shape[axis]))
        elif key is not ...:
            if not -shape[axis] <= operator.index(key) < shape[axis]:
                raise IndexError(f"the index is {key}, and axis {axis} has {shape[axis]}")
            tensor = tensor.select(axis, operator.index(key) % shape[axis])
    return tensor


def _descriptor(data: Any) -> Any:
    return data if isinstance(data, GLib.Bytes) else GLib.Bytes.new(memoryview(data).tobytes())


def _with_buffer_protocol(introspected: Any) -> Any:
    from . import _cudagst as native

    return override(type(introspected)("Buffer", (introspected, native.host_view_type()), {"__module__": __name__}))


def _add_conversions() -> None:
    from . import _cudagst as native
    from . import _cudagst_exchange, _cudagst_export, _cudagst_import, _cudagst_records, _cudagst_streams
    from ._cudagst_elements import check_elements, data_type, numpy_dtype
    from ._cudagst_errors import refuse

    native.initialize(GObject.Object, GObject.GBoxed, CudaGst.DataType, GLib.Error, _as_number, _cudagst_exchange)
    _extends(CudaGst.Tensor)(_cudagst_export.TensorAdditions)
    _extends(CudaGst.Tensor)(_cudagst_import.TensorAdditions)
    _extends(CudaGst.Stream)(_cudagst_streams.StreamAdditions)
    _extends(CudaGst.Context)(_cudagst_streams.ContextAdditions)
    native.add_methods(CudaGst.Kernel, CudaGst.Launch, CudaGst.Graph, CudaGst.Tensor, CudaGst.Expression)

    @_extends(CudaGst.Resource)
    class Resource:
        def __enter__(self) -> Any:
            return self

        def __exit__(self: Any, *exception: object) -> None:
            self.close()

    @_extends(CudaGst.Kernel)
    class Kernel:
        def bind(self, config: Any, args: Sequence[object]) -> Any:
            """Checks a launch now, and returns it to be run later."""
            return native.bind(self, config, args)

    @_extends(CudaGst.Launch)
    class Launch:
        def set_arg(self, index: int, value: object) -> bool:
            """Replaces the argument at `index`, counted from 0."""
            return native.set_arg(self, index, value)

    @_extends(CudaGst.Graph)
    class Graph:
        def add_kernel(self, after: Sequence[Any] | None, kernel: Any, config: Any, args: Sequence[object]) -> Any:
            """Adds a launch, which runs once the nodes in `after` are done."""
            return native.add_kernel(self, after or [], kernel, config, args)

    @_extends(CudaGst.GraphNode)
    class GraphNode:
        def set_arg(self, index: int, value: object) -> bool:
            """Replaces the kernel's argument at `index`, counted from 0, for later launches."""
            return native.node_set_arg(self, index, value)

    @_extends(CudaGst.LaunchConfig)
    class LaunchConfig:
        def __new__(cls: Any, grid: Sequence[int], block: Sequence[int]) -> Any:
            return cls.new(grid, block)

    @_extends(CudaGst.Module)
    class Module:
        @staticmethod
        def new_from_bytes(context: Any, bytes: object) -> Any:
            """Loads PTX, a cubin or a fatbin from any object with the buffer protocol."""
            return native.module_from_bytes(context, bytes)

    plain_program_from_bytes = CudaGst.Program.new_from_bytes

    @_extends(CudaGst.Program)
    class Program:
        @staticmethod
        def new_from_bytes(bytes: object) -> Any:
            """Takes compiled code, for `link()`, from any object with the buffer protocol."""
            return plain_program_from_bytes(_descriptor(bytes))

    plain_new_registered, plain_import_buffer = CudaGst.Buffer.new_registered, CudaGst.MemoryPool.import_buffer
    plain_from_ipc, plain_from_ipc_full = CudaGst.Buffer.new_from_ipc, CudaGst.Buffer.new_from_ipc_full
    plain_event_from_ipc, plain_write_async = CudaGst.Event.new_from_ipc, CudaGst.Buffer.write_async

    @_extends(CudaGst.Event)
    class Event:
        @staticmethod
        def new_from_ipc(context: Any, bytes: object) -> Any:
            """Opens what `export_ipc()` described."""
            return plain_event_from_ipc(context, _descriptor(bytes))

    @_extends(CudaGst.MemoryPool)
    class MemoryPool:
        def import_buffer(self, bytes: object) -> Any:
            """Opens what `export_buffer()` described."""
            return plain_import_buffer(self, _descriptor(bytes))

    @_extends(CudaGst.Buffer)
    class Buffer:
        new = staticmethod(native.buffer_new)

        @staticmethod
        def new_registered(context: Any, bytes: object) -> Any:
            """Pins any contiguous object with the buffer protocol where it is. The buffer is writable if that is."""
            if isinstance(bytes, GLib.Bytes):
                return plain_new_registered(context, bytes)
            return native.buffer_new_registered(context, bytes)

        @staticmethod
        def new_from_ipc(context: Any, bytes: object) -> Any:
            """Opens what `export_ipc()` described."""
            return plain_from_ipc(context, _descriptor(bytes))

        @staticmethod
        def new_from_ipc_full(context: Any, bytes: object, flags: int) -> Any:
            """Like `new_from_ipc()`, with `ipcMem_flags`."""
            return plain_from_ipc_full(context, _descriptor(bytes), flags)

        def write(self, stream: Any, offset: int, bytes: object) -> bool:
            """Uploads any object with the buffer protocol. It has been read on return."""
            return native.buffer_write(self, stream, offset, bytes)

        def write_async(self, stream: Any, offset: int, bytes: object, *rest: Any, **keywords: Any) -> Any:
            """Uploads any object with the buffer protocol, which is copied first if it is writable and not pinned."""
            lent = bytes if isinstance(bytes, GLib.Bytes) else native.lend_bytes(bytes)
            return plain_write_async(self, stream, offset, lent, *rest, **keywords)

        def read_into(self, stream: Any, offset: int, destination: object) -> bool:
            """Waits for `stream`, and fills a writable, contiguous buffer with the bytes from `offset`."""
            return native.buffer_read_into(self, stream, offset, destination)

    @_extends(CudaGst.Tensor)
    class Tensor:
        new = staticmethod(native.tensor_new)

        @staticmethod
        def new_from_bytes(stream: Any, dtype: int, shape: Sequence[int], bytes: object) -> Any:
            """Uploads bytes of exactly the tensor's size, or an array of its type and shape."""
            tensor = native.tensor_from_bytes(stream, dtype, shape, bytes)
            check_elements("Tensor.new_from_bytes", tensor, *native.tensor_layout(tensor), bytes)
            return tensor

        @staticmethod
        def from_numpy(stream: Any, array: numpy.typing.ArrayLike) -> Any:
            """Uploads an array to a packed tensor of the same type and shape."""
            import numpy

            if getattr(array, "mask", None) is not None and numpy.ma.is_masked(array):
                refuse(CudaGst.Error.INVALID_VALUE, "Tensor.from_numpy: a tensor has no mask; use filled()")
            if isinstance(array, CudaGst.Tensor) or (not hasattr(array, "__array__") and hasattr(array, "__dlpack__")):
                refuse(CudaGst.Error.INVALID_VALUE, "Tensor.from_numpy: for a GPU array, use Tensor.from_dlpack()")
            packed = numpy.asarray(array, order="C")
            if packed.dtype.names is not None:
                record, shape = _cudagst_records.record_type(packed.dtype), (*packed.shape, packed.itemsize)
                rows = packed.reshape(-1).view("u1")
                return native.tensor_from_bytes(stream, CudaGst.DataType.UINT8, shape, rows).view_records(record)
            dtype = data_type(packed.dtype)
            if not packed.dtype.isnative:
                packed = packed.astype(packed.dtype.newbyteorder("="))
            return native.tensor_from_bytes(stream, dtype, packed.shape, packed)

        def __getitem__(self: Any, key: Any) -> Any:
            """A view, by integers, slices and one ellipsis, as in NumPy."""
            return _view_by(self, key if isinstance(key, tuple) else (key,))

        def write(self, stream: Any, bytes: object) -> bool:
            """Sets the elements from bytes of exactly their size, or from an array of the same type and shape."""
            check_elements("Tensor.write", self, *native.tensor_layout(self), bytes)
            return native.tensor_write(self, stream, bytes)

        def numpy(self: Any, stream: Any) -> Any:
            """Waits for `stream`, and returns the elements as a new array."""
            import numpy

            dtype, shape = native.tensor_layout(self)
            native.tensor_read_into(self, stream, array := numpy.empty(shape, numpy_dtype(dtype)))
            record = self.get_record_type() if array.itemsize == 1 else None
            return array if record is None else _cudagst_records.as_records(array, record)

        def read_into(self, stream: Any, destination: object) -> bool:
            """Waits for `stream`, and fills writable, contiguous memory such as `write()` takes."""
            check_elements("Tensor.read_into", self, *native.tensor_layout(self), destination)
            return native.tensor_read_into(self, stream, destination)

    plain_join, plain_join_full = CudaGst.Communicator.new, CudaGst.Communicator.new_full

    @_extends(CudaGst.Communicator)
    class Communicator:
        @staticmethod
        def new(context: Any, id: object, rank: int, size: int) -> Any:
            """Joins as `rank` of `size`, and waits until all have."""
            return plain_join(context, _descriptor(id), rank, size)

        @staticmethod
        def new_full(context: Any, id: object, rank: int, size: int, timeout_ms: int) -> Any:
            """Like `new()`, with a time limit for joining and for each collective."""
            return plain_join_full(context, _descriptor(id), rank, size, timeout_ms)

    @_extends(CudaGst.Array)
    class Array:
        def write(self: Any, stream: Any, bytes: object) -> bool:
            """Sets the texels from bytes of exactly their size, or from an array of the same type and shape."""
            check_elements("Array.write", self, self.get_dtype(), tuple(self.get_shape()), bytes)
            return native.array_write(self, stream, bytes)

        def numpy(self: Any, stream: Any) -> Any:
            """Waits for `stream`, and returns the texels as a new array of `get_dtype()` and `get_shape()`."""
            import numpy

            native.array_read_into(self, stream, array := numpy.empty(self.get_shape(), numpy_dtype(self.get_dtype())))
            return array

        def read_into(self: Any, stream: Any, destination: object) -> bool:
            """Waits for `stream`, and fills writable, contiguous memory such as `write()` takes."""
            check_elements("Array.read_into", self, self.get_dtype(), tuple(self.get_shape()), destination)
            return native.array_read_into(self, stream, destination)


def _add_wrapping() -> None:
    from . import _cudagst as native

    def bound(release: Release, user_data: tuple[object, ...]) -> Release:
        if release is not None and not callable(release):
            raise TypeError(f"argument release: expected a function or None, but got {type(release).__name__}")
        return None if release is None else functools.partial(release, *user_data)

    @_extends(CudaGst.Context)
    class Context:
        @staticmethod
        def new_wrapped(handle: int, release: Release = None, *user_data: object) -> Any:
            """Borrows a `CUcontext` until `release(*user_data)` is called."""
            return native.wrap_context(handle, bound(release, user_data))

    @_extends(CudaGst.Stream)
    class Stream:
        @staticmethod
        def new_wrapped(context: Any, handle: int, release: Release = None, *user_data: object) -> Any:
            """Borrows a `CUstream` until `release(*user_data)` is called."""
            return native.wrap_stream(context, handle, bound(release, user_data))

    @_extends(CudaGst.Array)
    class Array:
        @staticmethod
        def new_wrapped(context: Any, handle: int, release: Release = None, *user_data: object) -> Any:
            """Borrows a `CUarray` until `release(*user_data)` is called."""
            return native.wrap_array(context, handle, bound(release, user_data))

    @_extends(CudaGst.Buffer)
    class Buffer:
        @staticmethod
        def new_wrapped(context: Any, address: int, size: int, release: Release = None, *user_data: object) -> Any:
            """Borrows device, pinned or managed memory until `release(*user_data)` is called."""
            return native.wrap_buffer(context, address, size, bound(release, user_data))

        @staticmethod
        def new_registered_at(
            context: Any, address: int, size: int, read_only: bool, release: Release = None, *user_data: object
        ) -> Any:
            """Pins ordinary memory where it is, until `release(*user_data)` is called."""
            return native.register_at(context, address, size, bool(read_only), bound(release, user_data))


def _view_bytes(bytes: Any) -> memoryview:
    """A read-only view of a `GLib.Bytes`, whose `get_data()` would copy it."""
    import ctypes

    from . import _cudagst as native

    address, size = native.locate_bytes(bytes)
    data: Any = (ctypes.c_ubyte * size).from_address(address)
    data.owner = bytes
    return memoryview(data).cast("B").toreadonly() if size else memoryview(b"")


def _add_nvrtc_search_path(folder: str | os.PathLike[str]) -> Any:
    """Adds a folder to those that are searched for NVRTC."""
    return CudaGst.add_nvrtc_search_path(os.fspath(folder))


class _ProfileRange(contextlib.ContextDecorator):
    """An NVTX range around a `with` block, or around each call of a function that it decorates."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError('profile_range takes a name, as in @profile_range("name")')
        self.name = name

    def __enter__(self) -> None:
        CudaGst.push_range(self.name)

    def __exit__(self, *exception: object) -> None:
        CudaGst.pop_range()


if hasattr(CudaGst, "Kernel"):
    from ._cudagst_calls import wrap_calls
    from ._cudagst_compute import add_computing
    from ._cudagst_repr import add_reprs

    _add_conversions()
    _add_wrapping()
    add_computing(_extends)
    wrap_calls(CudaGst)
    add_reprs(CudaGst)
    Buffer = _with_buffer_protocol(CudaGst.Buffer)
    add_nvrtc_search_path, profile_range, view_bytes = _add_nvrtc_search_path, _ProfileRange, _view_bytes
    __all__ += ["Buffer", "add_nvrtc_search_path", "profile_range", "view_bytes"]
    for _folder in sys.path:
        if isinstance(_folder, str) and os.path.isdir(os.path.join(_folder, "nvidia")):
            CudaGst.add_nvrtc_search_path(_folder or ".")
else:
    # PyGObject loads this file over GStreamer's typelib too, for anyone who imports GstCuda.
    # The module's class is made for this namespace alone.
    setattr(type(sys.modules["gi.repository.CudaGst"]), "__getattr__", _explain_missing)  # noqa: B010
