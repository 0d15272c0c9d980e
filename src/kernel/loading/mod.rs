//! From an image to a module and its kernels.

pub(super) mod builtin;
pub(super) mod code;
pub(super) mod compile_async;
pub(super) mod function;
pub(super) mod module;
mod variables;
