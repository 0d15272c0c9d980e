//! What a file says of its video that GStreamer does not pass on, or gets wrong.
//!
//! It is read from the bytes that the demuxer or decoder takes, so it works for a pipe or a server as for a file.

mod avi;
mod boxes;
mod matroska;
mod mp4;
mod qtdemux;
mod riff;
mod stills;
mod tape;
mod timeline;

use std::sync::{Arc, OnceLock};

use gst::prelude::*;
use gst_video::VideoOrientationMethod as Orientation;

use super::contents::{Contents, is_jpeg, kind_of};
use crate::look::tags_with;
use crate::orientation;
use crate::types::Error;
use tape::{Recorder, Tape};

/// A field that we add to caps, for the two pictures in a frame of interlaced Motion JPEG.
pub(super) const IS_BOTTOM_FIRST: &str = "cudagst-bottom-first";
/// QuickTime and Matroska share this value, for a bottom field that is stored whole before the top one.
const BOTTOM_FIRST: u8 = 6;
/// A demuxer may search all of a damaged file for its header.
const MOST_BEFORE_TRACKS: usize = 32 << 20;

type ReadTracks = fn(&Tape) -> Option<Vec<Track>>;

#[derive(Clone, Copy, Default)]
struct Track {
    /// The one that its demuxer puts in the stream's ID.
    number: u64,
    orientation: Option<Orientation>,
    is_bottom_first: bool,
    /// With no edit list, reordered frames end after the duration, and a decoder would drop them.
    shows_all: bool,
    /// The least that a whole file gives, where the demuxer does not know that.
    duration: Option<gst::ClockTime>,
}

impl Track {
    /// An ID ends in the track's number, which matroskademux follows with a colon and another.
    fn is_at(&self, pad: &gst::Pad) -> bool {
        pad.stream_id().and_then(|id| id.rsplit('/').next()?.split(':').next()?.parse().ok()) == Some(self.number)
    }

    fn corrected(&self, event: &gst::Event) -> Option<gst::Event> {
        match event.view() {
            gst::EventView::Tag(event) if event.tag().scope() == gst::TagScope::Stream => {
                Some(gst::event::Tag::new(event.tag().merge(&tags_with(self.orientation?), gst::TagMergeMode::Replace)))
            }
            gst::EventView::Caps(event) if self.is_bottom_first && is_jpeg(kind_of(&event.caps_owned())) => {
                let mut caps = event.caps_owned();
                caps.make_mut().set(IS_BOTTOM_FIRST, true);
                Some(gst::event::Caps::new(&caps))
            }
            gst::EventView::Segment(event) if self.shows_all => {
                let mut segment = event.segment().downcast_ref::<gst::ClockTime>()?.clone();
                segment.set_stop(gst::ClockTime::NONE);
                Some(gst::event::Segment::new(&segment))
            }
            _ => None,
        }
    }

    fn correct(self, outlet: &gst::Pad) {
        outlet.add_probe(gst::PadProbeType::EVENT_DOWNSTREAM, move |_, info| {
            if let Some(event) = info.event_mut()
                && let Some(corrected) = self.corrected(event)
            {
                *event = corrected;
            }
            gst::PadProbeReturn::Ok
        });
    }
}

/// Big-endian, of any length.
fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

/// A demuxer asks its source for the duration first, and passes on a pipe's "unknown" even if the file states one.
fn refuse_unknown_duration(inlet: &gst::Pad) {
    inlet.add_probe(gst::PadProbeType::QUERY_UPSTREAM | gst::PadProbeType::PULL, |_, info| {
        match info.query().map(|query| query.view()) {
            Some(gst::QueryView::Duration(query)) if query.result() == gst::GenericFormattedValue::Time(None) => {
                gst::PadProbeReturn::Drop
            }
            _ => gst::PadProbeReturn::Ok,
        }
    });
}

/// It has read its header by the time of its first pad.
fn watch_demuxer(demuxer: &gst::Element, contents: Arc<Contents>, recorder: Recorder, read: ReadTracks) {
    let tracks = OnceLock::new();
    demuxer.connect_pad_added(move |_, pad| {
        let tracks = tracks.get_or_init(|| recorder.stop().and_then(|tape| read(&tape)).unwrap_or_default());
        if let Some(track) = tracks.iter().find(|track| track.is_at(pad)) {
            let _ = track.duration.map(|duration| contents.duration.set(duration));
            track.correct(pad);
        }
    });
}

/// It has taken a whole picture by the time that it gives one.
fn watch_decoder(decoder: &gst::Element, inlet: gst::Pad, read: fn(&[u8]) -> Option<Orientation>) {
    let (Some(outlet), recorder) = (decoder.static_pad("src"), Recorder::on(&inlet, usize::MAX)) else { return };
    outlet.add_probe(gst::PadProbeType::BUFFER, move |outlet, _| {
        orientation::announce(recorder.restart().and_then(|tape| read(tape.at(0))), &inlet, outlet);
        gst::PadProbeReturn::Ok
    });
}

pub(super) fn watch(element: &gst::Element, contents: &Arc<Contents>, fail: impl Fn(Error) + Send + Sync + 'static) {
    let Some((inlet, factory)) = element.static_pad("sink").zip(element.factory()) else { return };
    let (recorder, read): (_, ReadTracks) = match factory.name().as_str() {
        "qtdemux" => (qtdemux::intercept(&inlet, fail), mp4::tracks),
        "matroskademux" => (Recorder::on(&inlet, MOST_BEFORE_TRACKS), matroska::tracks),
        "avidemux" => (Recorder::on(&inlet, MOST_BEFORE_TRACKS), avi::tracks),
        "pngdec" => return watch_decoder(element, inlet, stills::png_orientation),
        "webpdec" => return watch_decoder(element, inlet, stills::webp_orientation),
        _ => return,
    };
    refuse_unknown_duration(&inlet);
    watch_demuxer(element, contents.clone(), recorder, read);
}
