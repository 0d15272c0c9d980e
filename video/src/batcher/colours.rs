//! Keeps what a video says of its colours from being forgotten on its way through a decoder.
//!
//! GStreamer's parsers pass a full range on only beside other facts of colour, and its decoders only beside a known
//! matrix. Cameras and FFmpeg often leave those open.

use gst::prelude::*;
use gst_video::{VideoColorMatrix, VideoColorRange, VideoColorimetry};

use super::headers::is_full_range;
use super::pads::{edit_buffers, restate, with_key_frame};
use crate::look::{matrix_of, stated_colours};

/// The caps that a decoder needs from this frame on, or `None` if nothing here tells the range.
fn restated(caps: &gst::Caps, key_frame: &[u8]) -> Option<gst::Caps> {
    let fields = caps.structure(0)?;
    let (stated, mut caps) = (stated_colours(fields), caps.clone());
    let is_full = stated.range() == VideoColorRange::Range0_255 || is_full_range(fields, key_frame)?;
    let matrix = match stated.matrix() {
        // It has no other, at any size.
        VideoColorMatrix::Unknown if fields.name() == "video/x-vp8" => VideoColorMatrix::Bt601,
        VideoColorMatrix::Unknown if is_full => matrix_of(&stated, fields.get::<i32>("height").ok()?.unsigned_abs()),
        matrix => matrix,
    };
    let range = if is_full { VideoColorRange::Range0_255 } else { stated.range() };
    let colours = VideoColorimetry::new(range, matrix, stated.transfer(), stated.primaries());
    if colours != stated {
        caps.make_mut().set("colorimetry", colours.to_string());
    }
    Some(caps)
}

pub(super) fn keep_through(decoder: &gst::Element) {
    let Some(inlet) = decoder.static_pad("sink") else { return };
    edit_buffers(&inlet, |inlet, buffer| {
        if let Some(caps) = with_key_frame(inlet, buffer, restated) {
            restate(inlet, &caps);
        }
    });
}
