//! Keeps back the spoilt pictures that decoders give where a video was cut from a longer one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gst::prelude::*;

use super::contents::Contents;
use super::notes;
use super::pads::{is_key, stop, with_frame};
use super::start::{PATIENCE, Start, Verdict};
use crate::sync::Mutex;
use crate::types::{Error, error};

const IS_HIDDEN: &str = "is-hidden";
const ORDER: &str = "order";

fn hide(buffer: &mut gst::Buffer, order: Option<u32>) {
    notes::add(buffer, IS_HIDDEN, true);
    order.into_iter().for_each(|order| notes::add(buffer, ORDER, order));
    // A decoder adds up durations where a stream has no timestamps.
    if buffer.pts().is_none() {
        buffer.make_mut().set_duration(gst::ClockTime::ZERO);
    }
}

fn is_hidden(buffer: &gst::Buffer) -> bool {
    notes::get(buffer, IS_HIDDEN) == Some(true)
}

/// FFmpeg makes up the references that the first frame lacks, and gst-libav before 1.28.2 fails on that frame after
/// the second of those. Each copy of the frame gets past at least one, and does no harm once there are enough.
fn prime(inlet: &gst::Pad, first: &gst::Buffer) {
    const MOST_REFERENCES: usize = 16;
    let mut copy = first.copy();
    hide(&mut copy, None);
    // A failure comes again with the frame itself.
    let _ = (0..MOST_REFERENCES).try_for_each(|_| inlet.chain(copy.clone()).map(drop));
}

pub(super) fn guard(decoder: &gst::Element, contents: Arc<Contents>, fail: impl Fn(Error) + Send + Sync + 'static) {
    let Some((inlet, outlet)) = decoder.static_pad("sink").zip(decoder.static_pad("src")) else { return };
    let is_libav_before = |minor, micro| {
        decoder.factory().is_some_and(|it| it.name() == "avdec_h264" && !it.check_version(1, minor, micro))
    };
    // The FFmpeg that 1.22 is built with fails only if it has one thread.
    let (may_fail, seldom_fails) = (is_libav_before(28, 2), is_libav_before(24, 0));
    let start = Arc::new(Mutex::<Start>::new(Start::new()));
    let (judge, is_first) = (start.clone(), AtomicBool::new(true));
    inlet.add_probe(gst::PadProbeType::BUFFER, move |inlet, info| {
        let Some(buffer) = info.buffer_mut().filter(|it| !is_hidden(it)) else { return gst::PadProbeReturn::Ok };
        let is_key = is_key(buffer);
        let verdict =
            with_frame(inlet, buffer, |caps, frame| Some(judge.lock().judge(caps.structure(0)?, frame, is_key)));
        // nvcodec reads MPEG-4's headers from the caps only at a discontinuity, and the first may have been skipped.
        if !matches!(verdict, Some(Verdict::Skip)) && is_first.swap(false, Relaxed) {
            buffer.make_mut().set_flags(gst::BufferFlags::DISCONT);
        }
        let goes_on_judging = !matches!(verdict, Some(Verdict::ShowTheRest) | None);
        contents.awaits_start.store(goes_on_judging && judge.lock().is_awaited(), Relaxed);
        let entry = judge.lock().entry.take().filter(|_| may_fail);
        match entry.map(|slice| slice.is_bottom.is_some()) {
            Some(false) => prime(inlet, buffer),
            // Copies of a field would spoil its frame.
            Some(true) if !seldom_fails => {
                let kind = "H.264 that is coded in fields and starts with no IDR frame";
                fail(error!(NOT_SUPPORTED, "this gst-libav decodes {kind} wrongly; install 1.28.2 or later"));
                return stop(info);
            }
            _ => {}
        }
        match verdict {
            // With `Drop` on a sink pad, GStreamer 1.22 would free the buffer again.
            Some(Verdict::Skip) => return gst::PadProbeReturn::Handled,
            Some(Verdict::Hide(order)) => hide(buffer, order),
            Some(Verdict::GiveUp) => {
                let remedy = "have the encoder send key frames, or decode the video yourself and use add_sink";
                fail(error!(ILLEGAL_STATE, "the search ends after {PATIENCE} frames; {remedy}"));
                return stop(info);
            }
            Some(Verdict::Show) => {}
            Some(Verdict::ShowTheRest) | None => return gst::PadProbeReturn::Remove,
        }
        gst::PadProbeReturn::Ok
    });
    outlet.add_probe(gst::PadProbeType::BUFFER, move |_, info| {
        let is_shown = |buffer| notes::get(buffer, ORDER).is_some_and(|order| start.lock().shows(order));
        let is_spoilt = info.buffer().is_some_and(|buffer| is_hidden(buffer) && !is_shown(buffer));
        if is_spoilt { gst::PadProbeReturn::Drop } else { gst::PadProbeReturn::Ok }
    });
}
