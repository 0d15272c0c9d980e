//! Frames from many sources, a batch at a time.

mod avi;
mod decoding;
mod headers;
mod nvcodec;
mod object;
mod range;
mod source;

pub use object::{Batcher, Delivery};
