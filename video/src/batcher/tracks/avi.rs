//! The tracks of AVI.

use super::tape::Tape;
use super::{Track, riff};
use crate::batcher::avi::{avid_is_bottom_first, stated_size};

/// From a `BITMAPINFOHEADER` and what follows it. AVI states no order, so these are FFmpeg's rules.
pub(super) fn is_bottom_first(format: &[u8]) -> bool {
    let by_avid = match format.get(40..53) {
        Some(&[0x2c, 0, 0, 0, 0x18, 0, 0, 0, .., standard]) => avid_is_bottom_first(standard),
        _ => None,
    };
    by_avid.unwrap_or(format.get(16..20) == Some(b"MJPG"))
}

pub(super) fn tracks(tape: &Tape) -> Option<Vec<Track>> {
    let streams = riff::lists(riff::lists(riff::body(tape.at(0)), b"hdrl").next()?, b"strl");
    // Beside an open size, the stated duration is one of days.
    let is_open = stated_size(*tape.at(0).get(4..)?.first_chunk()?).is_none();
    let read = |(number, stream)| Track {
        number,
        is_bottom_first: riff::chunk(stream, b"strf").is_some_and(is_bottom_first),
        duration: is_open.then_some(gst::ClockTime::ZERO),
        ..Track::default()
    };
    Some((1..).zip(streams).map(read).collect())
}
