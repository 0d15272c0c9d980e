//! Copies between buffers, and transfers to and from the program's memory.

mod batch;
pub(crate) mod copy;
pub(super) mod pattern;
pub(crate) mod transfer;
pub(super) mod transfer_async;
