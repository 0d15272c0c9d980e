//! Keeps GStreamer's parser of MPEG-4 part 2 from reading past a frame, for which it logs a critical.
//!
//! It tells a new frame by its offset, which starts at 0 with each segment. After a segment of one frame, as Matroska can
//! start with, it takes the next frame for more of that one. A byte of padding moves the first frame off 0.

use gst::prelude::*;

pub(super) fn guard(parser: &gst::Element) {
    let Some(inlet) = parser.static_pad("sink") else { return };
    inlet.add_probe(gst::PadProbeType::BUFFER | gst::PadProbeType::PUSH, |_, info| {
        if let Some(buffer) = info.buffer_mut().filter(|buffer| buffer.flags().contains(gst::BufferFlags::DISCONT)) {
            buffer.make_mut().prepend_memory(gst::Memory::from_slice([0]));
        }
        gst::PadProbeReturn::Ok
    });
}
