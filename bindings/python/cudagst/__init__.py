"""CUDA for the GObject world. `from cudagst import CudaGst` needs no environment variable."""

from . import CudaGst

__all__ = ["CudaGst"]
