//! Starts H.264 at its first whole picture where it has no IDR frame first, as in a cut from a broadcast or a camera.
//!
//! The pictures before that refer to ones that are not there, and decoders give some of them out spoilt.

use gst::prelude::*;

use super::headers::sequences;
use super::pads::{is_key, with_frame};
use super::slices::{self, Place, Slice};
use super::sps::SliceSyntax;
use super::units::{Codec, read_each};
use super::{notes, sei};
use crate::sync::Mutex;

const UNWANTED: &str = "unwanted";

fn hide(buffer: &mut gst::Buffer) {
    notes::add(buffer, UNWANTED, true);
    // A decoder adds up durations where a stream has no timestamps.
    buffer.make_mut().set_duration(gst::ClockTime::ZERO);
}

fn is_unwanted(buffer: &gst::Buffer) -> bool {
    notes::get(buffer, UNWANTED) == Some(true)
}

fn h264(caps: &gst::Caps) -> Option<&gst::StructureRef> {
    caps.structure(0).filter(|caps| Codec::of(caps) == Some(Codec::H264))
}

fn slice_in(caps: &gst::StructureRef, frame: &[u8], syntax: Option<SliceSyntax>) -> Option<Slice> {
    read_each(caps, frame, |_, unit| slices::read(unit, syntax)).pop()
}

/// FFmpeg makes up the references that the first key frame lacks, and gst-libav before 1.28.2 fails on that frame after
/// the second of those. Each copy of the frame gets past at least one, and does no harm once there are enough.
pub(super) fn prime(decoder: &gst::Element) {
    const MOST_REFERENCES: usize = 16;
    let Some(inlet) = decoder.static_pad("sink") else { return };
    inlet.add_probe(gst::PadProbeType::BUFFER, |inlet, info| {
        let Some(key) = info.buffer().filter(|buffer| is_key(buffer)).cloned() else { return gst::PadProbeReturn::Ok };
        // The copies must not come here.
        info.id.take().into_iter().for_each(|probe| inlet.remove_probe(probe));
        if with_frame(inlet, &key, |caps, frame| slice_in(h264(caps)?, frame, None)).is_some_and(|it| !it.is_idr) {
            let mut copy = key.copy();
            hide(&mut copy);
            // A failure comes again with the frame itself.
            let _ = (0..MOST_REFERENCES).try_for_each(|_| inlet.chain(copy.clone()).map(drop));
        }
        gst::PadProbeReturn::Ok
    });
}

#[derive(Clone, Copy)]
enum Stage {
    BeforeKey,
    /// A video that refreshes its picture a stripe at a time needs this many more reference frames.
    Refreshing(u32),
    /// The first whole picture is here, and those that are shown before it may follow.
    Whole(Place),
}

enum Verdict {
    /// No decoder can use it.
    Skip,
    /// Later frames need it to be decoded.
    Hide,
    Show,
    ShowTheRest,
}

struct Start {
    stage: Stage,
    syntax: Option<SliceSyntax>,
}

impl Start {
    fn judge(&mut self, caps: &gst::StructureRef, frame: &[u8], is_key: bool) -> Verdict {
        self.syntax = sequences(caps, frame).pop().map_or(self.syntax, |sequence| sequence.slices);
        let Some(slice) = slice_in(caps, frame, self.syntax) else { return Verdict::Show };
        let left = match (self.stage, slice.place) {
            _ if slice.is_idr => return Verdict::ShowTheRest,
            (Stage::BeforeKey, _) if !is_key => return Verdict::Skip,
            (Stage::BeforeKey, _) => read_each(caps, frame, |_, unit| sei::recovery_count(unit)).pop().unwrap_or(0),
            (Stage::Refreshing(left), _) => left - u32::from(slice.is_reference),
            (Stage::Whole(first), Some(place)) if place.is_shown_before(first) => return Verdict::Hide,
            (Stage::Whole(first), Some(place)) if place.number == first.number => return Verdict::Show,
            (Stage::Whole(_), _) => return Verdict::ShowTheRest,
        };
        let verdict;
        (self.stage, verdict) = match (left, slice.place) {
            (1.., _) => (Stage::Refreshing(left), Verdict::Hide),
            (0, Some(place)) => (Stage::Whole(place), Verdict::Show),
            (0, None) => return Verdict::ShowTheRest,
        };
        verdict
    }
}

pub(super) fn hide_spoilt(decoder: &gst::Element) {
    let Some((inlet, outlet)) = decoder.static_pad("sink").zip(decoder.static_pad("src")) else { return };
    let start = Mutex::<Start>::new(Start { stage: Stage::BeforeKey, syntax: None });
    inlet.add_probe(gst::PadProbeType::BUFFER, move |inlet, info| {
        let Some(buffer) = info.buffer_mut().filter(|it| !is_unwanted(it)) else { return gst::PadProbeReturn::Ok };
        match with_frame(inlet, buffer, |caps, frame| Some(start.lock().judge(h264(caps)?, frame, is_key(buffer)))) {
            // With `Drop` on a sink pad, GStreamer 1.22 would free the buffer again.
            Some(Verdict::Skip) => return gst::PadProbeReturn::Handled,
            Some(Verdict::Hide) => hide(buffer),
            Some(Verdict::Show) => {}
            Some(Verdict::ShowTheRest) | None => return gst::PadProbeReturn::Remove,
        }
        gst::PadProbeReturn::Ok
    });
    outlet.add_probe(gst::PadProbeType::BUFFER, |_, info| {
        if info.buffer().is_some_and(is_unwanted) { gst::PadProbeReturn::Drop } else { gst::PadProbeReturn::Ok }
    });
}
