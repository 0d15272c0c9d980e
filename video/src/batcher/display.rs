//! Tags each picture of H.264 or H.265 with the orientation that the video itself states, if it does.
//!
//! By the standards a message ends at the next IDR frame. Here it lasts until the next message, as in FFmpeg, since that
//! writes its messages after each IDR frame.

use std::sync::Arc;

use gst::prelude::*;
use gst_video::VideoOrientationMethod as Orientation;

use super::contents::Contents;
use super::pads::{edit_buffers, with_frame};
use super::sei::{self, Display};
use super::{notes, units};
use crate::orientation;

const NOTE: &str = "orientation";

fn stated_in(inlet: &gst::Pad, buffer: &gst::Buffer) -> Option<Display> {
    with_frame(inlet, buffer, |caps, frame| units::read_each(caps.structure(0)?, frame, sei::display).first().copied())
}

/// A parser drops a message that comes before the first parameter sets.
pub(super) fn read_ahead(parser: &gst::Element, contents: Arc<Contents>) {
    let Some((inlet, outlet)) = parser.static_pad("sink").zip(parser.static_pad("src")) else { return };
    inlet.add_probe(gst::PadProbeType::BUFFER, move |inlet, info| {
        if outlet.has_current_caps() {
            return gst::PadProbeReturn::Remove;
        }
        let read = |codec: units::Codec, unit: &[u8]| {
            codec.is_sequence_set(unit).then_some(None).or_else(|| sei::display(codec, unit).map(Some))
        };
        // A parser that pulls from a file is given no caps.
        let caps = inlet.current_caps().unwrap_or_else(|| inlet.pad_template_caps());
        let given = caps.structure(0).zip(info.buffer().and_then(|buffer| buffer.map_readable().ok()));
        let found = given.map(|(caps, bytes)| units::read_each(caps, &bytes, read)).unwrap_or_default();
        if let Some(display) = found.into_iter().map_while(|display| display).last() {
            *contents.display.lock() = Some(display);
        }
        gst::PadProbeReturn::Ok
    });
}

pub(super) fn follow(decoder: &gst::Element, contents: Arc<Contents>) {
    let Some((inlet, outlet)) = decoder.static_pad("sink").zip(decoder.static_pad("src")) else { return };
    let of_inlet = contents.clone();
    edit_buffers(&inlet, move |inlet, buffer| {
        let (own, mut latest) = (stated_in(inlet, buffer), of_inlet.display.lock());
        *latest = own.or(latest.map(|old| if old.persists { old } else { Display::default() }));
        if let Some(turn) = latest.and_then(|display| display.turn) {
            notes::add(buffer, NOTE, turn);
        }
    });
    edit_buffers(&outlet, move |outlet, buffer| {
        // Players go by a container's turn.
        if contents.display.lock().is_some() && orientation::latest_at(&inlet) == Orientation::Identity {
            orientation::announce(notes::get(buffer, NOTE), &inlet, outlet);
        }
    });
}
