//! Mends the time and the duration that mpegvideoparse gives its first frame, from which those of the next ones may follow.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gst::prelude::*;

use super::stored;
use crate::batcher::mpeg;
use crate::batcher::pads::edit_buffers;

/// It skips all before the first sequence header, and would give the frame there the time of one that it skipped.
pub(super) fn forget_skipped_times(parser: &gst::Element) {
    let (Some(inlet), has_started) = (parser.static_pad("sink"), AtomicBool::new(false)) else { return };
    edit_buffers(&inlet, move |_, packet| {
        if !has_started.load(Relaxed) {
            let follows_picture = packet.map_readable().ok().and_then(|bytes| mpeg::sequence_follows_picture(&bytes));
            has_started.store(follows_picture.is_some(), Relaxed);
            if follows_picture != Some(false) {
                stored::note(packet, None);
            }
        }
    });
}

/// It leaves out the repeated field of a film's first frame, since it does not yet know the rate.
pub(super) fn mend_first_duration(parser: &gst::Element) {
    let Some(outlet) = parser.static_pad("src") else { return };
    outlet.add_probe(gst::PadProbeType::BUFFER, |outlet, info| {
        let lasting = |frame: &gst::Buffer| {
            let fields = mpeg::fields_with_repeats(&frame.map_readable().ok()?)?;
            let rate = outlet.current_caps()?.structure(0)?.get::<gst::Fraction>("framerate").ok()?;
            let [frames, seconds] = [rate.numer(), rate.denom()].map(|part| u64::from(part.unsigned_abs()));
            (frames > 0).then(|| gst::ClockTime::SECOND.mul_div_floor(fields * seconds, 2 * frames))?
        };
        if let Some(frame) = info.buffer_mut()
            && let Some(duration) = lasting(frame)
        {
            frame.make_mut().set_duration(duration);
        }
        gst::PadProbeReturn::Remove
    });
}
