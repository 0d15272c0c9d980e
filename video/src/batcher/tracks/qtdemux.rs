//! Shows qtdemux a header with which it reads all of a trimmed MP4.
//!
//! Trimming without encoding leaves an edit list that starts some way into the track. qtdemux then compares times in the
//! track with times in the movie, and ends the video early: at the movie's duration before 1.28, and from a pipe or a server
//! also when there is a second track. So it sees neither.

use gst::prelude::*;

use super::boxes::{boxes, inside};
use super::mp4::{find_movie, only_video};
use super::tape::{Recorder, Tape};
use super::timeline::{edit_list, edits_in, stored_ticks};
use super::unsigned;
use crate::types::{Error, error};

/// qtdemux refuses a larger one.
const LARGEST_HEADER: usize = 200 << 20;
/// The samples that it keeps while it waits for a header from a source that cannot seek.
const MOST_BEFORE_HEADER: usize = 16 << 20;

/// Its bytes in a movie's or a medium's header.
fn duration_in(header: &[u8]) -> Option<&[u8]> {
    header.get(if *header.first()? == 0 { 16..20 } else { 24..32 })
}

/// qtdemux also ends a track at its stated duration, which FFmpeg understates if it starts in an open group of pictures.
fn lengthened(track: &[u8]) -> Option<(&[u8], Vec<u8>)> {
    let (stated, stored) = (duration_in(inside(track, &[b"mdia", b"mdhd"])?)?, stored_ticks(track)?);
    let bytes = stored.to_be_bytes()[8 - stated.len()..].to_vec();
    (unsigned(stated) < unsigned(&bytes)).then_some((stated, bytes))
}

/// Each part of the movie that is to change, with its new bytes.
fn patches(movie: &[u8]) -> Option<Vec<(&[u8], Vec<u8>)>> {
    let (video, duration) = (only_video(movie)?, duration_in(inside(movie, &[b"mvhd"])?)?);
    let others = boxes(movie).filter(|(kind, track)| *kind == b"trak" && !std::ptr::eq(*track, video));
    let hidden = others.map(|(kind, _)| (kind, b"free".into()));
    // A pause at the end of the list makes it abort.
    let count =
        edit_list(video).and_then(|list| Some((list.get(4..8)?, (edits_in(list).len() as u32).to_be_bytes().into())));
    Some(hidden.chain(count).chain(lengthened(video)).chain([(duration, vec![0; duration.len()])]).collect())
}

fn has_several_parts(movie: &[u8]) -> bool {
    let edits = edits_in(only_video(movie).and_then(edit_list).unwrap_or_default());
    edits.iter().filter(|edit| edit.start.is_some()).count() > 1
}

/// `header` is what the tape has at `offset`, and holds `movie`.
fn patched(tape: &Tape, offset: u64, header: &[u8], movie: &[u8]) -> Vec<u8> {
    let mut bytes = tape.due_bytes().to_vec();
    for (part, new) in patches(movie).into_iter().flatten() {
        for (place, byte) in (offset + (part.as_ptr().addr() - header.as_ptr().addr()) as u64..).zip(new) {
            if let Some(old) = place.checked_sub(tape.due.start).and_then(|at| bytes.get_mut(at as usize)) {
                *old = byte;
            }
        }
    }
    bytes
}

pub(super) fn intercept(inlet: &gst::Pad, fail: impl Fn(Error) + Send + Sync + 'static) -> Recorder {
    Recorder::with_filter(inlet, LARGEST_HEADER + MOST_BEFORE_HEADER, move |inlet, tape, buffer| {
        // Fragments from HLS or DASH come with times, and need no patches.
        let segment = inlet.sticky_event::<gst::event::Segment>(0);
        let has_times = segment.is_some_and(|event| event.segment().format() == gst::Format::Time);
        let Some((offset, length)) = find_movie(tape).filter(|_| !has_times) else { return true };
        let (header, is_pushed) = (tape.at(offset), inlet.mode() == gst::PadMode::Push);
        match inside(header, &[b"moov"]) {
            // It is held back until it is whole.
            None => !is_pushed || length > LARGEST_HEADER,
            Some(movie) if is_pushed && has_several_parts(movie) => {
                fail(error!(NOT_SUPPORTED, "its edit list has several parts, which are followed only in a local file"));
                false
            }
            Some(movie) => {
                *buffer = gst::Buffer::from_mut_slice(patched(tape, offset, header, movie));
                true
            }
        }
    })
}
