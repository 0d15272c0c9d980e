"""The override's own refusals, which are the same `GLib.Error` as the library's."""

from typing import NoReturn

from gi.repository import GLib

from ._cudagst_streams import CudaGst


def refuse(code: int, message: str) -> NoReturn:
    raise GLib.Error.new_literal(CudaGst.Error.quark(), message, code)
