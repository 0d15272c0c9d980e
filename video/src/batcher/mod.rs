//! Frames from many sources, a batch at a time.

mod avi;
mod colours;
mod contents;
mod crop;
mod decoding;
mod exif;
mod headers;
mod jpeg;
mod location;
mod multipart;
mod nvcodec;
mod object;
mod pads;
mod pictures;
mod source;
mod sources;
mod sps;
mod tracks;

pub use object::{Batcher, Delivery};
