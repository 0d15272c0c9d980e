//! The stream of a web camera, which has a MIME part for each picture.

use gst::prelude::*;

use super::contents::{is_picture, kind_of};
use crate::types::{Error, error};

/// It has the demuxer say that no more streams will come. Decodebin would else wait for 8 MB of pictures.
const HAS_PICTURES: &str = "single-stream";

/// Whether a server says that each part replaces the one before, with no end. Anything else must lose no frame.
pub(super) fn announces_camera(message: &gst::Message) -> bool {
    let fields = message.structure().filter(|fields| fields.name() == "http-headers");
    let Some(headers) = fields.and_then(|it| it.get::<gst::Structure>("response-headers").ok()) else { return false };
    let header = |name| headers.iter().find(|(given, _)| given.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    // A header that is sent twice is an array.
    let kind = header("content-type").and_then(|kind| kind.serialize().ok()).unwrap_or_default();
    kind.to_ascii_lowercase().contains("multipart/x-mixed-replace") && header("content-length").is_none()
}

/// Shows decodebin only the demuxer's first stream of pictures, since sound or text beside it would stall that.
pub(super) fn guard(demuxer: &gst::Element, fail: impl Fn(Error) + Clone + Send + Sync + 'static) {
    demuxer.connect_pad_added(move |demuxer, pad| {
        if !demuxer.property::<bool>(HAS_PICTURES) && pad.current_caps().is_some_and(|caps| is_picture(kind_of(&caps)))
        {
            return demuxer.set_property(HAS_PICTURES, true);
        }
        demuxer.stop_signal_emission_by_name("pad-added");
        let fail = fail.clone();
        pad.add_probe(gst::PadProbeType::DATA_DOWNSTREAM, move |pad, info| {
            let is_end = info.event().is_some_and(|event| event.type_() == gst::EventType::Eos);
            if is_end && pad.parent().is_some_and(|demuxer| !demuxer.property::<bool>(HAS_PICTURES)) {
                fail(error!(NOT_SUPPORTED, "it has no video"));
            }
            if info.buffer().is_some() { gst::PadProbeReturn::Drop } else { gst::PadProbeReturn::Ok }
        });
    });
}
