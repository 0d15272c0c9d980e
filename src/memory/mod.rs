//! Device memory: buffers, tensors, and the transfers to and from them.

mod allocation;
mod buffer;
mod heap;
mod layout;
mod staging;
mod tensor;
mod transfer;

pub(crate) use allocation::Span;
pub use buffer::Buffer;
pub use tensor::Tensor;
pub(crate) use tensor::TensorState;
