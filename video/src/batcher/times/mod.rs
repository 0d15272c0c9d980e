//! Gives frames the times that their file stores, where GStreamer would smooth, shift or guess those.

mod mpeg2;
mod slots;
mod stored;
mod transport;

use std::sync::atomic::Ordering::Relaxed;

use gst::prelude::*;

use super::contents::Contents;
use super::decoding::times_of;

pub(super) fn follow(element: &gst::Element, factory: &gst::ElementFactory, contents: &Contents) {
    let is = |kind| factory.klass().contains(kind);
    let use_notes = || contents.notes_times.store(true, Relaxed);
    match factory.name().as_str() {
        "avidemux" => slots::time_pictures(element),
        _ if contents.is_avi() && is("Decoder/Video") => {
            use_notes();
            slots::follow(element);
        }
        "tsdemux" => {
            use_notes();
            transport::note_times(element);
        }
        "mpegpsdemux" => {
            use_notes();
            stored::note_program_times(element);
        }
        // The rest is for the parsers and decoders behind those two.
        _ if contents.is_avi() || !contents.notes_times.load(Relaxed) => {}
        "mpegvideoparse" => {
            mpeg2::mend_first_duration(element);
            mpeg2::forget_skipped_times(element);
            stored::keep_through(element);
        }
        _ if is("Decoder/Video") => stored::fill_in(element),
        _ if is("Video") && is("Parse") => stored::keep_through(element),
        _ => {}
    }
}

pub(super) fn of_sample(sample: &gst::Sample, contents: &Contents) -> Option<gst::ClockTime> {
    let buffer = sample.buffer_owned()?;
    // An MP4's timestamps are its track's, and only the segment has what its edit list makes of them.
    if contents.is_mp4() {
        return times_of(sample.segment()?, &buffer).map(|(start, _)| start);
    }
    if contents.notes_times.load(Relaxed) { stored::noted(&buffer) } else { buffer.pts() }
}
