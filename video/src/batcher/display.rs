//! Tags each picture of H.264 or H.265 with the orientation that the video itself states, if it does.

use std::sync::Arc;

use gst::prelude::*;

use super::pads::with_frame;
use super::sei::{self, Display};
use super::{notes, units};
use crate::orientation;
use crate::sync::Mutex;

const NOTE: &str = "orientation";

/// What a frame says, which may be just that the earlier message has ended.
fn stated_in(caps: &gst::Caps, frame: &[u8]) -> Option<(Option<Display>, bool)> {
    let read = |codec: units::Codec, unit: &[u8]| match sei::display(codec, unit) {
        None => codec.starts_sequence(unit).then_some(None),
        display => Some(display),
    };
    let found = units::read_each(caps.structure(0)?, frame, read);
    Some((found.iter().find_map(|display| *display), !found.is_empty()))
}

pub(super) fn follow(decoder: &gst::Element) {
    let Some((inlet, outlet)) = decoder.static_pad("sink").zip(decoder.static_pad("src")) else { return };
    // It is `None` until the first message, so that the tags of other videos are left alone.
    let current = Arc::new(Mutex::<Option<Display>>::new(None));
    let latest = current.clone();
    inlet.add_probe(gst::PadProbeType::BUFFER, move |inlet, info| {
        let Some(buffer) = info.buffer_mut() else { return gst::PadProbeReturn::Ok };
        let (own, replaces) = with_frame(inlet, buffer, stated_in).unwrap_or_default();
        let mut latest = latest.lock();
        *latest = own.or(latest.map(|old| if old.persists && !replaces { old } else { Display::default() }));
        if let Some(turn) = latest.and_then(|display| display.turn) {
            notes::add(buffer, NOTE, turn);
        }
        gst::PadProbeReturn::Ok
    });
    outlet.add_probe(gst::PadProbeType::BUFFER, move |outlet, info| {
        if current.lock().is_some() {
            orientation::announce(info.buffer().and_then(|buffer| notes::get(buffer, NOTE)), &inlet, outlet);
        }
        gst::PadProbeReturn::Ok
    });
}
