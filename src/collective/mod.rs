//! Work across GPUs and machines, through NCCL.

mod agreement;
mod communicator;
mod leaving;
mod link;
mod operation;

pub use communicator::*;
