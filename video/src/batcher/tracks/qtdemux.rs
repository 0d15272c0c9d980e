//! Shows qtdemux a header with which it reads all of a trimmed MP4.
//!
//! Trimming without encoding leaves an edit list that starts some way into the track. qtdemux then compares times in the
//! track with times in the movie, and ends the video early: at the movie's duration before 1.28, and from a pipe or a server
//! also when there is a second track. So it sees neither.

use gst::prelude::*;

use super::mp4::{edits, find_movie};
use super::tape::{Recorder, Tape};

/// qtdemux refuses a larger one.
const LARGEST_HEADER: usize = 200 << 20;
/// The samples that it keeps while it waits for a header from a source that cannot seek.
const MOST_BEFORE_HEADER: usize = 16 << 20;

/// The bytes that are due, if they are not just the latest buffer. `Err` holds that back.
fn edited(tape: &Tape, may_hold: bool) -> Result<Option<Vec<u8>>, ()> {
    let Some((offset, length)) = find_movie(tape) else { return Ok(None) };
    let Some(movie) = tape.at(offset).get(..length) else {
        return if may_hold && length <= LARGEST_HEADER { Err(()) } else { Ok(None) };
    };
    let (start, mut bytes) = (tape.due.start, tape.due_bytes().to_vec());
    for (at, new) in edits(movie).into_iter().flatten() {
        for (place, byte) in (offset + at as u64..).zip(new) {
            place.checked_sub(start).and_then(|at| bytes.get_mut(at as usize)).into_iter().for_each(|old| *old = *byte);
        }
    }
    Ok(Some(bytes))
}

pub(super) fn intercept(inlet: &gst::Pad) -> Recorder {
    Recorder::with_filter(inlet, LARGEST_HEADER + MOST_BEFORE_HEADER, |inlet, tape, buffer| {
        // Fragments from HLS or DASH come with times, and need no edits.
        let segment = inlet.sticky_event::<gst::event::Segment>(0);
        if segment.is_some_and(|event| event.segment().format() == gst::Format::Time) {
            return true;
        }
        let edited = edited(tape, inlet.mode() == gst::PadMode::Push);
        let is_passed = edited.is_ok();
        if let Ok(Some(bytes)) = edited {
            *buffer = gst::Buffer::from_mut_slice(bytes);
        }
        is_passed
    })
}
