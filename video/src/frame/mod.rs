//! A video frame on the GPU: the object, its ways from a tensor, and its ways through appsink and appsrc.

mod app;
mod from_tensor;
mod object;

pub use object::Frame;
