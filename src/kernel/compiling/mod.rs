//! From source to an image, through the cache. It needs no GPU.

pub(super) mod cache;
pub(super) mod compiler;
pub(super) mod image;
pub(super) mod includes;
pub(super) mod program;
pub(super) mod source;
mod standard;
pub(super) mod toolchain;
