//! Drops the frame before the cut in a trimmed MP4.
//!
//! A decoder keeps a frame that lasts past the cut, and moves its start there. Parsers guess how long frames last, so only
//! the next one's start shows whether it really does.

use gst::prelude::*;

use super::pads::{must_follow_frames, segment_start};
use crate::sync::Mutex;

pub(super) fn drop_hidden(outlet: &gst::Pad) {
    let held = Mutex::<Option<gst::Buffer>>::new(None);
    outlet.add_probe(gst::PadProbeType::BUFFER | gst::PadProbeType::EVENT_DOWNSTREAM, move |outlet, info| {
        let cut = segment_start(outlet).filter(|start| !start.is_zero());
        let at_cut = info.buffer().filter(|buffer| cut.is_some() && buffer.pts() == cut);
        if let Some(buffer) = at_cut {
            let _hidden = held.lock().replace(buffer.clone());
            return gst::PadProbeReturn::Drop;
        }
        if must_follow_frames(info) {
            let shown = held.lock().take();
            // A failure comes again with what follows.
            let _ = shown.zip(outlet.peer()).map(|(buffer, next)| next.chain(buffer));
        }
        gst::PadProbeReturn::Ok
    });
}
