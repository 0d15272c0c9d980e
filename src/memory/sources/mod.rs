//! The other kinds of memory that a buffer can have.

pub(super) mod ipc;
pub(super) mod managed;
pub(super) mod pool;
pub(super) mod pool_props;
pub(super) mod registered;
pub(super) mod wrapped;
