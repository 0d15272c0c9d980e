//! Drops the placeholders from the packed MPEG-4 of DivX and Xvid.
//!
//! Those store a B-frame with the frame before it, and put an empty frame in the place that that frees. A parser takes the two
//! apart and leaves the empty one, which costs gst-libav 1.28 the video's last picture.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gst::prelude::*;

use super::mpeg;
use super::pads::with_frame;

/// The encoder's name is in the first this many bytes of a key frame.
const HEADERS: usize = 256;
/// A start code, a type and a time, with room for some seconds of that. Any picture but the very smallest takes more.
const PLACEHOLDER: usize = 8;

/// The name is then one such as "DivX503b1393p".
fn says_packed(frame: &[u8]) -> bool {
    frame[..frame.len().min(HEADERS)]
        .split(|byte| *byte == 0)
        .any(|it| it.starts_with(b"\x01\xb2DivX") && it.ends_with(b"p"))
}

pub(super) fn drop_placeholders(decoder: &gst::Element) {
    let Some(inlet) = decoder.static_pad("sink") else { return };
    let [is_packed, follows_b_frame] = [false; 2].map(AtomicBool::new);
    inlet.add_probe(gst::PadProbeType::BUFFER, move |inlet, info| {
        let judge = |caps: &gst::Caps, frame: &[u8]| {
            let caps = caps.structure(0).filter(|caps| caps.get("mpegversion") == Ok(4))?;
            if !is_packed.fetch_or(says_packed(frame), Relaxed) {
                return Some(false);
            }
            let is_b_frame = mpeg::is_bidirectional(caps, frame);
            Some(follows_b_frame.swap(is_b_frame, Relaxed) && !is_b_frame && frame.len() <= PLACEHOLDER)
        };
        match info.buffer().and_then(|buffer| with_frame(inlet, buffer, judge)) {
            // With `Drop` on a sink pad, GStreamer 1.22 would free the buffer again.
            Some(true) => gst::PadProbeReturn::Handled,
            Some(false) => gst::PadProbeReturn::Ok,
            None => gst::PadProbeReturn::Remove,
        }
    });
}
