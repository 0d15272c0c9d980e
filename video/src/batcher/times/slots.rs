//! Finds the times of AVI's frames.
//!
//! The file has a slot for each frame in the order of decoding, and an empty one where a frame was skipped. A player shows
//! what its decoder gives in each slot, which with B-frames is a frame or two behind. That delay is taken off.

use std::collections::BTreeSet;
use std::sync::Arc;

use gst::ClockTime;
use gst::prelude::*;

use super::stored;
use crate::batcher::contents::{is_jpeg, kind_of};
use crate::batcher::pads::{edit_buffers, must_follow_frames, with_frame};
use crate::batcher::units::{Codec, read_each};
use crate::batcher::{mpeg, notes, slices};
use crate::sync::Mutex;

const SLOT: &str = "slot";

#[derive(Default)]
struct Slots {
    /// Those that a frame has gone in at, and that none has been shown in.
    free: BTreeSet<ClockTime>,
    /// The shortest time between two.
    step: Option<ClockTime>,
    /// In frames. Slots that are passed over beyond the most are those of frames that the decoder dropped.
    delay: usize,
    most_delay: usize,
    /// The same delay as a time.
    lag: ClockTime,
    shown: u64,
    last_shown: Option<ClockTime>,
}

impl Slots {
    fn add(&mut self, slot: ClockTime) {
        let step = self.free.last().or(self.last_shown.as_ref()).and_then(|last| slot.checked_sub(*last));
        self.step = self.step.into_iter().chain(step.filter(|step| !step.is_zero())).min();
        self.free.extend(Some(slot).filter(|slot| Some(*slot) > self.last_shown));
    }

    /// The slot that shows the decoder's next frame, which went in at `own`.
    fn show(&mut self, own: Option<ClockTime>) -> Option<ClockTime> {
        let passed: Vec<_> = self.free.extract_if(..own.unwrap_or_default(), |_| true).collect();
        let (step, added) = (self.step.unwrap_or_default(), passed.len().min(self.most_delay - self.delay));
        if let Some(last) = self.last_shown.filter(|_| added > 0) {
            self.delay += added;
            // An encoder leaves slots empty after the first frame while it looks ahead.
            let lag = if self.shown == 1 {
                passed[added - 1].saturating_sub(last)
            } else {
                step.saturating_mul(added as u64)
            };
            self.lag = self.lag.saturating_add(lag);
        }
        self.shown += 1;
        self.last_shown = self.free.pop_first().or(self.last_shown.map(|last| last.saturating_add(step)));
        self.last_shown
    }

    fn stamp(&mut self, frame: &mut gst::Buffer) {
        let slot = self.show(notes::get(frame, SLOT));
        // The last frame's slot tells whether the file is whole.
        frame.make_mut().set_pts(slot);
        stored::note(frame, slot.map(|slot| slot.saturating_sub(self.lag)));
    }
}

/// By how many frames this one may put the decoder behind.
fn most_delay(caps: &gst::StructureRef, frame: &[u8]) -> usize {
    match Codec::of(caps) {
        Some(Codec::H264) if read_each(caps, frame, |_, unit| slices::is_bidirectional(unit)).contains(&true) => 2,
        Some(Codec::H265) => 2,
        None if caps.name() == "video/mpeg" => mpeg::is_bidirectional(caps, frame).into(),
        _ => 0,
    }
}

pub(super) fn follow(decoder: &gst::Element) {
    let Some((inlet, outlet)) = decoder.static_pad("sink").zip(decoder.static_pad("src")) else { return };
    let slots = Arc::new(Mutex::<Slots>::new(Slots::default()));
    let of_inlet = slots.clone();
    edit_buffers(&inlet, move |inlet, buffer| {
        let (Some(slot), mut slots) = (buffer.dts(), of_inlet.lock()) else { return };
        slots.add(slot);
        if slots.most_delay == 0 {
            let most = with_frame(inlet, buffer, |caps, frame| Some(most_delay(caps.structure(0)?, frame)));
            slots.most_delay = most.unwrap_or(0);
        }
        notes::add(buffer, SLOT, slot);
    });
    stamp_frames(&outlet, slots);
}

/// A decoder may catch up at a key frame, and give a frame whose slot has not come yet. That one waits for the next.
fn stamp_frames(outlet: &gst::Pad, slots: Arc<Mutex<Slots>>) {
    let held = Mutex::<Option<gst::Buffer>>::new(None);
    outlet.add_probe(gst::PadProbeType::BUFFER | gst::PadProbeType::EVENT_DOWNSTREAM, move |outlet, info| {
        if !must_follow_frames(info) {
            return gst::PadProbeReturn::Ok;
        }
        let early = held.lock().take();
        if let Some((mut frame, next)) = early.zip(outlet.peer()) {
            slots.lock().stamp(&mut frame);
            // A failure comes again with what follows.
            let _ = next.chain(frame);
        }
        let Some(frame) = info.buffer_mut() else { return gst::PadProbeReturn::Ok };
        if slots.lock().free.is_empty() {
            *held.lock() = Some(frame.clone());
            return gst::PadProbeReturn::Drop;
        }
        slots.lock().stamp(frame);
        gst::PadProbeReturn::Ok
    });
}

/// These pass through none of GStreamer's decoders, and from a pipe they have only their slots.
pub(super) fn time_pictures(demuxer: &gst::Element) {
    demuxer.connect_pad_added(|_, outlet| {
        if outlet.current_caps().is_some_and(|caps| is_jpeg(kind_of(&caps)) || kind_of(&caps) == "video/x-raw") {
            edit_buffers(outlet, |_, picture| {
                let slot = picture.dts();
                picture.make_mut().set_pts(slot);
            });
        }
    });
}
