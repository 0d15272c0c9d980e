//! Finds the streams that decodebin should give out as they are, to be left unread.
//!
//! Those are the videos after a file's first, so that a fault in one cannot stop the source. In MPEG-TS they are all other
//! streams too: where a broadcast replaces its streams, decodebin would wait for ever for the end of one that it had discarded.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gst::prelude::*;

use super::contents::{is_picture, kind_of};
use crate::sync::Mutex;

/// By the IDs of their streams.
#[derive(Default)]
pub(super) struct Unread(Arc<Mutex<BTreeSet<glib::GString>>>);

/// Until the video starts, decodebin holds the other streams back, and a full queue would stop the demuxer. One buffer goes
/// through, from which the queue learns that nobody reads it.
fn silence(pad: &gst::Pad) {
    let has_sent = AtomicBool::new(false);
    pad.add_probe(gst::PadProbeType::DATA_DOWNSTREAM, move |_, info| {
        let is_dropped = match info.event() {
            Some(event) => event.type_() == gst::EventType::Gap,
            None => has_sent.swap(true, Relaxed),
        };
        // With `Drop`, GStreamer 1.22 would free an event again.
        if is_dropped { gst::PadProbeReturn::Handled } else { gst::PadProbeReturn::Ok }
    });
}

impl Unread {
    pub(super) fn find_in(&self, demuxer: &gst::Element) {
        let (unread, has_video) = (self.0.clone(), Arc::new(AtomicBool::new(false)));
        let of_group = has_video.clone();
        let is_broadcast = demuxer.factory().is_some_and(|factory| factory.name() == "tsdemux");
        demuxer.connect_no_more_pads(move |demuxer| {
            of_group.store(false, Relaxed);
            // Decodebin gives out no stream until each has sent something, and one may have no packets.
            for pad in demuxer.src_pads().iter().filter(|_| is_broadcast) {
                pad.sticky_event::<gst::event::Caps>(0).map(|caps| pad.push_event(caps));
            }
        });
        demuxer.connect_pad_added(move |_, pad| {
            let is_video = pad.current_caps().is_some_and(|caps| kind_of(&caps).starts_with("video/"));
            let is_other = is_broadcast && pad.current_caps().is_some_and(|caps| !is_picture(kind_of(&caps)));
            let Some(id) = pad.stream_id() else { return };
            if is_other || is_video && has_video.swap(true, Relaxed) {
                unread.lock().insert(id);
                silence(pad);
            } else {
                unread.lock().remove(&id);
            }
        });
    }

    /// For a pad that decodebin asks about.
    pub(super) fn contains(&self, pad: &gst::GhostPad) -> bool {
        pad.target().and_then(|pad| pad.stream_id()).is_some_and(|id| self.0.lock().contains(&id))
    }
}
