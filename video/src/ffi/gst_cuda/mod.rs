//! GStreamer's CUDA library. It is loaded at run time, since 1.22 has neither streams nor wrapped memory.

mod context;
mod library;
mod memory;
mod pool;
mod stream;
mod wrapping;

pub(crate) use context::CudaContext;
pub(crate) use memory::CudaMemory;
pub(crate) use pool::align_planes;
pub(crate) use stream::CudaStream;

pub(crate) const CAPS_FEATURE: &str = "memory:CUDAMemory";
