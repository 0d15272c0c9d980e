//! Work across GPUs and machines, through NCCL.

mod agreement;
mod communicator;
mod connection;
mod guard;
mod operation;
mod teardown;

pub use communicator::*;
