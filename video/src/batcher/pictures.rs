//! Which kinds of picture, other than JPEG, are left to GStreamer.
//!
//! Its decoders of the rest fail on whole files (BMP, TIFF), give wrong pixels (PBM, Sun raster, JPEG 2000) or crash
//! (JPEG 2000), so only those that have been compared with FFmpeg's are used.

use gst::prelude::*;

use super::contents::is_jpeg;
use super::pads::stop_at_fault;
use crate::types::{Error, error};

/// Each media type, with the element that reads it.
const READERS: [(&str, &str); 7] = [
    ("image/png", "pngdec"),
    ("image/webp", "webpdec"),
    ("image/x-exr", "openexrdec"),
    ("image/x-portable-graymap", "pnmdec"),
    ("image/x-portable-pixmap", "pnmdec"),
    ("image/gif", "avdemux_gif"),
    ("image/gst-libav-gif", "avdec_gif"),
];

fn reader_of(kind: &str) -> Option<&'static str> {
    READERS.iter().find(|(known, _)| *known == kind).map(|(_, reader)| *reader)
}

pub(super) fn is_refused(kind: &str) -> bool {
    kind.starts_with("image/") && !is_jpeg(kind) && reader_of(kind).is_none()
}

pub(super) fn admits(factory: &gst::ElementFactory, kind: &str) -> bool {
    !kind.starts_with("image/")
        || reader_of(kind).is_some_and(|reader| factory.name() == reader || factory.klass().contains("Parse"))
}

pub(super) fn refusal(kind: &str) -> Error {
    error!(NOT_SUPPORTED, "it holds {kind}, which GStreamer does not decode reliably; convert it to 8-bit PNG or JPEG")
}

/// At 16 bits, pngdec gives each pixel its neighbour's alpha, and in 1.22 it mixes up the colours too.
pub(super) fn guard_png(decoder: &gst::Element, fail: impl Fn(Error) + Send + Sync + 'static) {
    let Some(outlet) = decoder.static_pad("src") else { return };
    let find = |outlet: &gst::Pad, _: &gst::Buffer| {
        let is_deep = outlet.current_caps()?.structure(0)?.get("format") == Ok("ARGB64");
        is_deep.then(|| refusal("PNG with 16 bits of colour or alpha"))
    };
    stop_at_fault(&outlet, find, fail);
}

/// webpdec fails on an animation, and does not say why.
pub(super) fn guard_webp(decoder: &gst::Element, fail: impl Fn(Error) + Send + Sync + 'static) {
    const IS_ANIMATED: u8 = 2;
    let Some(inlet) = decoder.static_pad("sink") else { return };
    let find = |_: &gst::Pad, buffer: &gst::Buffer| {
        let bytes = buffer.map_readable().ok()?;
        (bytes.get(8..16)? == b"WEBPVP8X" && bytes.get(20)? & IS_ANIMATED != 0).then(|| refusal("an animated WebP"))
    };
    stop_at_fault(&inlet, find, fail);
}
