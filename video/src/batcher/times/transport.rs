//! Finds the times in the packets of MPEG-TS.
//!
//! tsdemux puts them on a clock of its own, which closes gaps and follows the network. Its statistics have them as they are stored.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use gst::prelude::*;

use super::stored;
use crate::batcher::messages::tap;
use crate::batcher::pads::edit_buffers;
use crate::sync::Mutex;

const TICKS_PER_SECOND: u64 = 90_000;
/// A count of ticks has this many bits, so it wraps around after 26.5 hours.
const WIDTH: u32 = 33;

#[derive(Default)]
struct Video {
    /// Of the packets that the demuxer has begun and not given. It holds several only until it has found its clock.
    waiting: VecDeque<i64>,
    has_given: bool,
    latest: Option<i64>,
}

impl Video {
    fn begin_packet(&mut self, ticks: i64) {
        let shortest_step = |from: i64| (ticks - from) << (i64::BITS - WIDTH) >> (i64::BITS - WIDTH);
        let ticks = self.latest.map(|last| last + shortest_step(last)).filter(|it| *it >= 0).unwrap_or(ticks);
        self.latest = Some(ticks);
        // A packet that is still here was dropped.
        if self.has_given {
            self.waiting.clear();
        }
        self.waiting.push_back(ticks);
    }

    fn end_packet(&mut self) -> Option<gst::ClockTime> {
        self.has_given = true;
        gst::ClockTime::SECOND.mul_div_floor(u64::try_from(self.waiting.pop_front()?).ok()?, TICKS_PER_SECOND)
    }
}

/// A video's pad has a name such as "video_0_0100", which ends in the PID.
fn pid_of(outlet: &gst::Pad) -> Option<u32> {
    u32::from_str_radix(outlet.name().strip_prefix("video_")?.rsplit('_').next()?, 16).ok()
}

pub(super) fn note_times(demuxer: &gst::Element) {
    let videos = Arc::new(Mutex::<BTreeMap<u32, Video>>::new(BTreeMap::new()));
    let of_messages = videos.clone();
    demuxer.set_property("emit-stats", true);
    tap(demuxer, move |message| {
        if let Some(fields) = message.structure().filter(|fields| fields.name() == "tsdemux")
            && let (Ok(pid), Ok(ticks)) = (fields.get("pid"), fields.get::<u64>("pts"))
            && let Some(video) = of_messages.lock().get_mut(&pid)
        {
            video.begin_packet(ticks.cast_signed());
        }
    });
    demuxer.connect_pad_added(move |_, outlet| {
        let (Some(pid), videos) = (pid_of(outlet), videos.clone()) else { return };
        videos.lock().insert(pid, Video::default());
        edit_buffers(outlet, move |_, packet| {
            stored::note(packet, videos.lock().get_mut(&pid).and_then(Video::end_packet));
        });
    });
}
