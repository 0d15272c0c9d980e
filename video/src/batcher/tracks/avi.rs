//! The tracks of AVI.

use super::tape::Tape;
use super::{Numbered, Track, riff};

/// From a `BITMAPINFOHEADER`. AVI states no order, and FFmpeg takes this one for that codec.
pub(super) fn is_bottom_first(format: &[u8]) -> bool {
    format.get(16..20) == Some(b"MJPG")
}

pub(super) fn tracks(tape: &Tape) -> Option<Numbered> {
    let streams = riff::lists(riff::lists(riff::body(tape.at(0)), b"hdrl").next()?, b"strl");
    let read = |stream| Track {
        orientation: None,
        is_bottom_first: riff::chunk(stream, b"strf").is_some_and(is_bottom_first),
    };
    Some((1..).zip(streams.map(read)).collect())
}
