//! Buffers and tensors, which are views of an allocation.

pub(super) mod buffer;
pub(super) mod layout;
pub(super) mod record;
pub(super) mod slicing;
pub(super) mod tensor;
