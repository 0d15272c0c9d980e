//! What a file says of its video that GStreamer does not pass on.
//!
//! It is read from the bytes that the demuxer or decoder takes, so it works for a pipe or a server as for a file.

mod avi;
mod matroska;
mod mp4;
mod riff;
mod stills;
mod tape;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use gst::prelude::*;
use gst_video::VideoOrientationMethod as Orientation;

use crate::sync::Mutex;
use tape::{Recorder, Tape};

/// QuickTime and Matroska share this value, for a bottom field that is stored whole before the top one.
const BOTTOM_FIRST: u8 = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    pub(super) orientation: Option<Orientation>,
    /// Of the two pictures in a frame of interlaced Motion JPEG.
    pub(super) is_bottom_first: bool,
}

/// Each under the number that its demuxer puts in the stream's ID.
type Numbered = Vec<(u64, Track)>;

/// By the IDs of their streams, which stay the same through a decoder.
#[derive(Clone, Default)]
pub(super) struct Tracks(Arc<Mutex<HashMap<glib::GString, Track>>>);

/// An ID ends in the track's number, which matroskademux follows with a colon and another.
fn number_in(id: &str) -> Option<u64> {
    id.rsplit('/').next()?.split(':').next()?.parse().ok()
}

impl Tracks {
    pub(super) fn of(&self, pad: &gst::Pad) -> Track {
        pad.stream_id().and_then(|id| self.0.lock().get(&id).copied()).unwrap_or_default()
    }

    pub(super) fn watch(&self, element: &gst::Element, factory: &str) {
        match factory {
            "qtdemux" => self.watch_demuxer(element, mp4::tracks),
            "matroskademux" => self.watch_demuxer(element, matroska::tracks),
            "avidemux" => self.watch_demuxer(element, avi::tracks),
            "pngdec" => self.watch_decoder(element, stills::png_orientation),
            "webpdec" => self.watch_decoder(element, stills::webp_orientation),
            _ => None,
        };
    }

    /// It has read its header by the time of its first pad.
    fn watch_demuxer(&self, demuxer: &gst::Element, read: fn(&Tape) -> Option<Numbered>) -> Option<()> {
        let (tracks, recorder, all) = (self.clone(), Recorder::on(&demuxer.static_pad("sink")?), OnceLock::new());
        demuxer.connect_pad_added(move |_, pad| {
            let all = all.get_or_init(|| read(&recorder.stop()?));
            if let Some(id) = pad.stream_id()
                && let Some((_, track)) = all.iter().flatten().find(|(number, _)| Some(*number) == number_in(&id))
            {
                tracks.0.lock().insert(id, *track);
            }
        });
        Some(())
    }

    /// It has taken a whole picture by the time of its first caps.
    fn watch_decoder(&self, decoder: &gst::Element, read: fn(&[u8]) -> Option<Orientation>) -> Option<()> {
        let (tracks, recorder) = (self.clone(), Recorder::on(&decoder.static_pad("sink")?));
        decoder.static_pad("src")?.connect_caps_notify(move |outlet| {
            if let Some((id, turn)) = outlet.stream_id().zip(recorder.stop().and_then(|tape| read(tape.at(0)))) {
                tracks.0.lock().entry(id).or_default().orientation = Some(turn);
            }
        });
        Some(())
    }
}
