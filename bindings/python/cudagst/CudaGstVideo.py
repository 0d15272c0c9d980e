"""Replaces itself with `gi.repository.CudaGstVideo`, which the stub of the same name describes."""

import sys

from ._loading import load_video

sys.modules[__name__] = load_video()
