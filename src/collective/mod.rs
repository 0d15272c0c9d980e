//! Work across GPUs and machines, through NCCL.

mod agreement;
mod communicator;
mod ending;
mod leaving;
mod link;
mod operation;

pub use communicator::*;
