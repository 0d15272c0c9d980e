//! The tracks of AVI.

use super::tape::Tape;
use super::{Track, riff};

/// From a `BITMAPINFOHEADER` and what follows it. AVI states no order, so these are FFmpeg's rules.
pub(super) fn is_bottom_first(format: &[u8]) -> bool {
    const NTSC: u8 = 1;
    match format.get(40..53) {
        // Avid names the television standard.
        Some(&[0x2c, 0, 0, 0, 0x18, 0, 0, 0, .., standard @ (1 | 2)]) => standard == NTSC,
        _ => format.get(16..20) == Some(b"MJPG"),
    }
}

pub(super) fn tracks(tape: &Tape) -> Option<Vec<Track>> {
    let streams = riff::lists(riff::lists(riff::body(tape.at(0)), b"hdrl").next()?, b"strl");
    // A writer that cannot seek leaves the size open, and states a duration of days.
    let is_open = matches!(tape.at(0).get(4..8)?, [0, 0, 0, 0] | [0xff, 0xff, 0xff, 0xff]);
    let read = |(number, stream)| Track {
        number,
        is_bottom_first: riff::chunk(stream, b"strf").is_some_and(is_bottom_first),
        duration: is_open.then_some(gst::ClockTime::ZERO),
        ..Track::default()
    };
    Some((1..).zip(streams).map(read).collect())
}
