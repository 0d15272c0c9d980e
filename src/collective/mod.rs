//! Work across GPUs and machines, through NCCL.

mod communicator;
mod link;
mod operation;

pub use communicator::*;
