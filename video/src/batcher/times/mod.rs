//! Gives frames the times that their file stores, where GStreamer would smooth, shift or guess those.

mod slots;
mod stored;
mod transport;

use gst::prelude::*;

use super::contents::Contents;
use super::decoding::times_of;

pub(super) fn follow(element: &gst::Element, factory: &gst::ElementFactory, contents: &Contents) {
    let is = |kind| factory.klass().contains(kind);
    match factory.name().as_str() {
        "tsdemux" => transport::note_times(element),
        "mpegpsdemux" => stored::note_program_times(element),
        "avidemux" => slots::time_pictures(element),
        _ if is("Decoder/Video") && contents.is_avi() => slots::follow(element),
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
    stored::noted(&buffer).unwrap_or(buffer.pts())
}
