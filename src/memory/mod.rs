//! Memory of every kind: its views, where it comes from, and the copies between.

mod access;
mod allocation;
mod buffer;
mod copy;
mod growable;
mod heap;
mod host_ranges;
mod ipc;
mod layout;
mod managed;
mod mapping;
mod pattern;
mod physical;
mod pinned;
mod pool;
mod pool_props;
mod reclaim;
mod registered;
mod reservation;
mod shared;
mod span;
mod spare;
mod staging;
mod tensor;
mod transfer;
mod wrapped;

pub use buffer::Buffer;
pub(crate) use buffer::BufferState;
pub use mapping::Mapping;
pub use physical::PhysicalMemory;
pub use pool::MemoryPool;
pub use pool_props::MemPoolProps;
pub use reservation::Reservation;
pub(crate) use span::{Denial, Span};
pub use tensor::Tensor;
pub(crate) use tensor::TensorState;
