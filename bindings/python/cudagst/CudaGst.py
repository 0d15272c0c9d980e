"""Replaces itself with `gi.repository.CudaGst`, which the stub of the same name describes."""

import sys

from ._loading import load

sys.modules[__name__] = load()
