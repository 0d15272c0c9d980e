//! Frames from many sources, a batch at a time.

mod avi;
mod bits;
mod colours;
mod contents;
mod crop;
mod decoding;
mod display;
mod exif;
mod headers;
mod jpeg;
mod location;
mod messages;
mod mpeg;
mod mpeg4;
mod multipart;
mod notes;
mod nvcodec;
mod object;
mod packed;
mod pads;
mod pictures;
mod recovery;
mod sei;
mod slices;
mod source;
mod sources;
mod sps;
mod start;
mod times;
mod tracks;
mod trim;
mod units;
mod unread;

pub use object::{Batcher, Delivery};
