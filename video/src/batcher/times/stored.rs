//! Carries the times in the packets of MPEG-TS and MPEG-PS to the decoded frames.
//!
//! They go in notes, since a decoder guesses a timestamp that is missing, and changes one that is earlier than the last.

use std::collections::VecDeque;
use std::sync::Arc;

use gst::prelude::*;

use crate::batcher::notes;
use crate::batcher::pads::edit_buffers;
use crate::sync::Mutex;

const TIME: &str = "time";

/// `None` for a packet that states no time.
pub(super) fn note(buffer: &mut gst::Buffer, time: Option<gst::ClockTime>) {
    notes::add(buffer, TIME, time);
}

pub(super) fn noted(buffer: &gst::Buffer) -> Option<gst::ClockTime> {
    notes::get::<Option<gst::ClockTime>>(buffer, TIME).flatten()
}

/// mpegpsdemux takes a second between two packs for a restart of the clock, unless it ignores that clock.
pub(super) fn note_program_times(demuxer: &gst::Element) {
    demuxer.set_property("ignore-scr", true);
    demuxer.connect_pad_added(|_, outlet| {
        edit_buffers(outlet, |_, buffer| note(buffer, buffer.pts()));
        // Where the clock does restart, a decoder would drop the frames from before the segment.
        outlet.add_probe(gst::PadProbeType::EVENT_DOWNSTREAM, |_, info| {
            if let Some(event) = info.event_mut().filter(|event| event.type_() == gst::EventType::Segment) {
                *event = gst::event::Segment::new(&gst::FormattedSegment::<gst::ClockTime>::new());
            }
            gst::PadProbeReturn::Ok
        });
    });
}

struct Packet {
    /// The timestamp that it went into the parser with.
    label: gst::ClockTime,
    /// tsdemux gives none where it cannot relate a time to its clock.
    had_timestamp: bool,
    time: gst::ClockTime,
}

#[derive(Default)]
struct Packets {
    waiting: VecDeque<Packet>,
    last_label: Option<gst::ClockTime>,
}

/// A parser cuts packets into frames, and gives a packet's timestamp to the first frame that starts in it.
pub(super) fn keep_through(parser: &gst::Element) {
    let Some((inlet, outlet)) = parser.static_pad("sink").zip(parser.static_pad("src")) else { return };
    let packets = Arc::new(Mutex::<Packets>::new(Packets::default()));
    let of_inlet = packets.clone();
    edit_buffers(&inlet, move |_, buffer| {
        let (time, timestamp, mut packets) = (noted(buffer), buffer.pts(), of_inlet.lock());
        notes::clear(buffer);
        let Some(time) = time else { return };
        // A parser ignores a timestamp that is the same as the one before.
        let label = timestamp.unwrap_or(time);
        let label = label.saturating_add(gst::ClockTime::from_nseconds((packets.last_label == Some(label)).into()));
        buffer.make_mut().set_pts(label);
        packets.last_label = Some(label);
        packets.waiting.push_back(Packet { label, had_timestamp: timestamp.is_some(), time });
    });
    edit_buffers(&outlet, move |_, frame| {
        let packets = &mut packets.lock().waiting;
        let found = packets.iter().position(|packet| frame.pts() == Some(packet.label));
        let packet = found.and_then(|at| packets.drain(..=at).next_back());
        // A decoder would drop the frame if its label were outside the segment.
        if packet.as_ref().is_some_and(|packet| !packet.had_timestamp) {
            frame.make_mut().set_pts(None);
            frame.make_mut().set_dts(None);
        }
        note(frame, packet.map(|packet| packet.time));
    });
}

/// A frame whose packet states no time starts when the one before it ends.
pub(super) fn fill_in(decoder: &gst::Element) {
    let Some(outlet) = decoder.static_pad("src") else { return };
    let last_end = Mutex::<Option<gst::ClockTime>>::new(None);
    edit_buffers(&outlet, move |_, frame| {
        let (stated, mut last_end) = (noted(frame), last_end.lock());
        if stated.is_none() {
            note(frame, *last_end);
        }
        *last_end = stated.or(*last_end).opt_checked_add(frame.duration()).ok().flatten();
    });
}
