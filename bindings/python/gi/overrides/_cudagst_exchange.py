"""What the native module calls for the less common cases of the protocols by which Python's libraries share arrays."""

from ._cudagst_calls import check_whole
from ._cudagst_compute import as_tensor
from ._cudagst_export import check_negative_stride, export, raise_for_dlpack
from ._cudagst_import import advise, as_argument
from ._cudagst_records import as_parts
from ._cudagst_streams import stream_for_call, wrap_stream

__all__ = [
    "advise",
    "as_argument",
    "as_parts",
    "as_tensor",
    "check_negative_stride",
    "check_whole",
    "export",
    "raise_for_dlpack",
    "stream_for_call",
    "wrap_stream",
]
