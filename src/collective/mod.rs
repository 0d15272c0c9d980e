//! Work across GPUs and machines, through NCCL.

mod agreement;
mod captured;
mod communicator;
mod connection;
mod guard;
mod operation;
mod queueing;
mod teardown;

pub use communicator::*;
