//! A video frame on the GPU: the object, its ways from a tensor, and its ways through appsink and appsrc.

mod app;
mod appearance;
mod from_tensor;
mod object;

pub(crate) use app::check_class;
pub(crate) use appearance::Pixels;
pub use object::Frame;
