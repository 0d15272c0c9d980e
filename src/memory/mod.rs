//! Memory of every kind: its views, where it comes from, and the copies between.

mod context;
mod copies;
mod mem_op;
mod sources;
mod storage;
mod views;
mod virtual_memory;

pub(crate) use copies::{copy, transfer};
pub use mem_op::MemOp;
pub use sources::pool::MemoryPool;
pub use sources::pool_props::MemPoolProps;
pub(crate) use storage::loan::Loan;
pub(crate) use storage::reclaim::{AllocationRequest, reusing};
pub(crate) use storage::span::{Denial, MemoryUse, Order, Span, Use, queue_blocking_work, queue_launch, queue_work};
pub use views::buffer::Buffer;
pub(crate) use views::buffer::BufferState;
pub(crate) use views::layout::Layout;
pub use views::record::RecordType;
pub use views::tensor::Tensor;
pub(crate) use views::tensor::TensorState;
pub use virtual_memory::mapping::Mapping;
pub use virtual_memory::physical::PhysicalMemory;
pub use virtual_memory::reservation::Reservation;
