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
    let (name, is) = (factory.name(), |kind| factory.klass().contains(kind));
    let has_notes = contents.notes_times.fetch_or(matches!(name.as_str(), "tsdemux" | "mpegpsdemux"), Relaxed)
        && !contents.is_avi();
    if name == "mpegvideoparse" && has_notes {
        mpeg2::mend_first_duration(element);
        mpeg2::forget_skipped_times(element);
    }
    match name.as_str() {
        "tsdemux" => transport::note_times(element),
        "mpegpsdemux" => stored::note_program_times(element),
        "avidemux" => slots::time_pictures(element),
        _ if is("Decoder/Video") && contents.is_avi() => {
            contents.notes_times.store(true, Relaxed);
            slots::follow(element);
        }
        _ if is("Decoder/Video") && has_notes => stored::fill_in(element),
        _ if is("Video") && is("Parse") && has_notes => stored::keep_through(element),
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
