//! From source to an image, through the cache. It needs no GPU.

pub(super) mod build;
pub(super) mod cache;
pub(super) mod image;
pub(super) mod includes;
pub(super) mod linking;
mod passes;
mod precompiled;
pub(super) mod program;
pub(super) mod request;
pub(super) mod source;
mod standard;
pub(super) mod toolchain;
