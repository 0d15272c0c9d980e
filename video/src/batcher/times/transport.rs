//! Finds the times in the packets of MPEG-TS.
//!
//! tsdemux puts them on a clock of its own, which closes gaps and follows the network. Its statistics have them as they are stored.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use gst::prelude::*;
use memchr::memmem;

use super::stored;
use crate::batcher::messages::tap;
use crate::batcher::pads::edit_buffers;
use crate::sync::Mutex;

const TICKS_PER_SECOND: u64 = 90_000;
/// A count of ticks has this many bits, so it wraps around after 26.5 hours.
const WIDTH: u32 = 33;
/// tsdemux leaves a time out of its statistics if it is over five seconds from the time of decoding, as after a gap.
const FAR: i64 = 4 * TICKS_PER_SECOND.cast_signed();
/// A packet's header, up to the end of those two times.
const HEADER: usize = 19;
/// How many such times are kept, since those of other programs are never asked for.
const MOST_FAR: usize = 4096;

fn shortest_step(from: i64, to: i64) -> i64 {
    (to - from) << (i64::BITS - WIDTH) >> (i64::BITS - WIDTH)
}

#[derive(Default)]
struct Video {
    /// Of the packets that the demuxer has begun and not given. It holds several only until it has found its clock.
    waiting: VecDeque<i64>,
    has_given: bool,
    /// From then on, the packet that it gives is the one that it began last.
    is_in_step: bool,
    /// The latest packet's offset in the stream, and its time.
    latest: Option<(u64, i64)>,
}

impl Video {
    fn begin_packet(&mut self, offset: u64, ticks: i64) {
        let unwrapped = self.latest.map(|(_, last)| last + shortest_step(last, ticks)).filter(|it| *it >= 0);
        let latest = (offset, unwrapped.unwrap_or(ticks));
        if self.latest.replace(latest) != Some(latest) {
            self.is_in_step = self.has_given;
            // A packet that is still here was dropped.
            if self.is_in_step {
                self.waiting.clear();
            }
            self.waiting.push_back(latest.1);
        }
    }

    fn end_packet(&mut self, may_have_time: bool) -> Option<gst::ClockTime> {
        self.has_given = true;
        let ticks = (may_have_time || self.is_in_step).then(|| self.waiting.pop_front())??;
        gst::ClockTime::SECOND.mul_div_floor(ticks.try_into().ok()?, TICKS_PER_SECOND)
    }
}

/// The times of decoding and of display, if a packet of video starts here and states both.
fn times_in(header: &[u8]) -> Option<(i64, i64)> {
    let [0, 0, 1, 0xe0..=0xef, _, _, _, 0xc0..=0xff, _, times @ ..] = header else { return None };
    let ticks = |bytes: &[u8]| {
        let bits = bytes.iter().fold(0, |bits, byte| bits << 8 | i64::from(*byte));
        (bits >> 33 & 7) << 30 | (bits >> 17 & 0x7fff) << 15 | bits >> 1 & 0x7fff
    };
    Some((ticks(&times[5..]), ticks(&times[..5])))
}

/// The times that the statistics may lack, from the bytes that the demuxer takes.
#[derive(Default)]
struct FarTimes {
    /// Each with its time of decoding first.
    found: VecDeque<(i64, i64)>,
    /// A header may start in one buffer and end in the next.
    unread: Vec<u8>,
}

impl FarTimes {
    fn search(&mut self, bytes: &[u8]) {
        self.unread.extend_from_slice(bytes);
        let stated =
            memmem::find_iter(&self.unread, &[0, 0, 1]).filter_map(|at| times_in(self.unread.get(at..at + HEADER)?));
        self.found.extend(stated.filter(|(decoding, display)| shortest_step(*decoding, *display).abs() > FAR));
        self.found.drain(..self.found.len().saturating_sub(MOST_FAR));
        self.unread.drain(..self.unread.len().saturating_sub(HEADER - 1));
    }

    fn of(&self, decoding: i64) -> Option<i64> {
        self.found.iter().rev().find(|times| times.0 == decoding).map(|times| times.1)
    }
}

/// A video's pad has a name such as "video_0_0100", which ends in the PID.
fn pid_of(outlet: &gst::Pad) -> Option<u32> {
    u32::from_str_radix(outlet.name().strip_prefix("video_")?.rsplit('_').next()?, 16).ok()
}

pub(super) fn note_times(demuxer: &gst::Element) {
    let Some(inlet) = demuxer.static_pad("sink") else { return };
    let videos = Arc::new(Mutex::<BTreeMap<u32, Video>>::new(BTreeMap::new()));
    let far = Arc::new(Mutex::<FarTimes>::new(FarTimes::default()));
    let (of_messages, of_inlet) = (videos.clone(), far.clone());
    edit_buffers(&inlet, move |_, buffer| buffer.map_readable().iter().for_each(|bytes| of_inlet.lock().search(bytes)));
    demuxer.set_property("emit-stats", true);
    tap(demuxer, move |message| {
        let Some(fields) = message.structure().filter(|fields| fields.name() == "tsdemux") else { return };
        let stated = |name| fields.get(name).ok().map(u64::cast_signed);
        if let Some(ticks) = stated("pts").or_else(|| far.lock().of(stated("dts")?))
            && let (Ok(pid), Ok(offset)) = (fields.get("pid"), fields.get("offset"))
            && let Some(video) = of_messages.lock().get_mut(&pid)
        {
            video.begin_packet(offset, ticks);
        }
    });
    demuxer.connect_pad_added(move |_, outlet| {
        let (Some(pid), videos) = (pid_of(outlet), videos.clone()) else { return };
        videos.lock().insert(pid, Video::default());
        edit_buffers(outlet, move |outlet, packet| {
            // It stamps no packet once it has given up on its clock.
            let may_have_time =
                packet.pts().is_some() || outlet.parent().is_some_and(|demuxer| demuxer.property("ignore-pcr"));
            stored::note(packet, videos.lock().get_mut(&pid).and_then(|video| video.end_packet(may_have_time)));
        });
    });
}
