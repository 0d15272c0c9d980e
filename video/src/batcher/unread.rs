//! Finds the streams that decodebin should give out as they are, to be left unread.
//!
//! Those are the videos after a file's first, so that a fault in one cannot stop the source, and a poster beside a video.
//! In MPEG-TS they are all other streams too: where a broadcast replaces its streams, decodebin would wait for ever for the
//! end of one that it had discarded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gst::prelude::*;

use super::contents::{is_picture, kind_of};
use crate::sync::Mutex;

#[derive(Default)]
pub(super) struct Unread {
    /// A demuxer's own. Their streams' IDs would not do, since a broadcast may give a video's to the sound that replaces it.
    pads: Arc<Mutex<Vec<glib::WeakRef<gst::Pad>>>>,
    /// The IDs of their streams. They are known only once decodebin has begun to decode them.
    posters: Arc<Mutex<Vec<glib::GString>>>,
}

fn has_kind(pad: &gst::Pad, prefix: &str) -> bool {
    pad.current_caps().is_some_and(|caps| kind_of(&caps).starts_with(prefix))
}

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
        let (unread, has_video) = (self.pads.clone(), Arc::new(AtomicBool::new(false)));
        let (posters, of_group) = (self.posters.clone(), has_video.clone());
        let is_broadcast = demuxer.factory().is_some_and(|factory| factory.name() == "tsdemux");
        demuxer.connect_no_more_pads(move |demuxer| {
            if of_group.swap(false, Relaxed) {
                let ids: Vec<_> = demuxer
                    .src_pads()
                    .iter()
                    .filter(|pad| has_kind(pad, "image/"))
                    .filter_map(|pad| pad.stream_id())
                    .collect();
                posters.lock().extend(ids);
            }
            // Decodebin gives out no stream until each has sent something, and one may have no packets.
            for pad in demuxer.src_pads().iter().filter(|_| is_broadcast) {
                pad.sticky_event::<gst::event::Caps>(0).map(|caps| pad.push_event(caps));
            }
        });
        demuxer.connect_pad_added(move |_, pad| {
            let is_other = is_broadcast && pad.current_caps().is_some_and(|caps| !is_picture(kind_of(&caps)));
            if is_other || has_kind(pad, "video/") && has_video.swap(true, Relaxed) {
                silence(pad);
                let mut unread = unread.lock();
                unread.retain(|pad| pad.upgrade().is_some());
                unread.push(pad.downgrade());
            }
        });
    }

    pub(super) fn contains(&self, pad: &gst::Pad) -> bool {
        self.pads.lock().iter().any(|unread| unread.upgrade().as_ref() == Some(pad))
    }

    pub(super) fn is_poster(&self, pad: &gst::Pad) -> bool {
        pad.stream_id().is_some_and(|id| self.posters.lock().contains(&id))
    }
}
