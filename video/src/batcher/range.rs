//! Keeps a video's full range of samples from being forgotten on its way through a decoder.
//!
//! GStreamer's parsers pass that range on only beside a known matrix, primaries and transfer curve, and its decoders
//! only beside a known matrix. Cameras and FFmpeg often leave those open.

use gst::prelude::*;
use gst_video::{VideoColorRange, VideoColorimetry};

use super::headers::{sequences, with_key_frame};
use crate::look::{matrix_of, stated_colours};

/// The caps with all that a decoder needs to keep a full range, if the video has one and they lack any of that.
fn restated(caps: &gst::Caps, key_frame: &[u8]) -> Option<gst::Caps> {
    let fields = caps.structure(0)?;
    let stated = stated_colours(fields);
    let is_full = stated.range() == VideoColorRange::Range0_255
        || sequences(fields, key_frame).last().is_some_and(|sequence| sequence.is_full_range);
    let matrix = match stated.matrix() {
        gst_video::VideoColorMatrix::Unknown => matrix_of(&stated, fields.get::<i32>("height").ok()?.unsigned_abs()),
        known => known,
    };
    let full = VideoColorimetry::new(VideoColorRange::Range0_255, matrix, stated.transfer(), stated.primaries());
    (is_full && full != stated).then(|| {
        let mut caps = caps.clone();
        caps.make_mut().set("colorimetry", full.to_string());
        caps
    })
}

pub(super) fn keep_through(decoder: &gst::Element) {
    let Some(inlet) = decoder.static_pad("sink") else { return };
    inlet.add_probe(gst::PadProbeType::BUFFER, |inlet, info| {
        if let Some(caps) = info.buffer().and_then(|buffer| with_key_frame(inlet, buffer, restated)) {
            inlet.send_event(gst::event::Caps::new(&caps));
        }
        gst::PadProbeReturn::Ok
    });
}
