//! Reads the headers of a picture of MPEG-1, 2 or 4.

use gst::prelude::*;
use memchr::memmem;

use super::pads::stop_at_fault;
use crate::types::{Error, error};

fn find_header(bytes: &[u8], code: u8) -> Option<usize> {
    memmem::find(bytes, &[0, 0, 1, code])
}

/// That many bits, from that bit on, of the first header with that start code.
fn field(frame: &[u8], code: u8, start: u32, width: u32) -> Option<u32> {
    let at = find_header(frame, code)? + 4;
    // A B-frame in which nothing moves can be shorter.
    let header = std::array::from_fn(|index| frame.get(at + index).copied().unwrap_or(0));
    Some(u32::from_be_bytes(header) << start >> (32 - width))
}

pub(super) fn is_bidirectional(caps: &gst::StructureRef, frame: &[u8]) -> bool {
    match caps.get("mpegversion") {
        Ok(4) => field(frame, 0xb6, 0, 2) == Some(2),
        _ => field(frame, 0, 10, 3) == Some(3),
    }
}

/// The B-frames that follow then need no frame from before it.
pub(super) fn starts_closed_group(caps: &gst::StructureRef, frame: &[u8]) -> bool {
    match caps.get("mpegversion") {
        Ok(4) => field(frame, 0xb3, 18, 1) == Some(1),
        _ => field(frame, 0xb8, 25, 1) == Some(1),
    }
}

/// Whether a picture of MPEG-1 or 2 starts before the first sequence header. `None` if there is no such header.
pub(super) fn sequence_follows_picture(bytes: &[u8]) -> Option<bool> {
    let header = find_header(bytes, 0xb3)?;
    Some(find_header(&bytes[..header], 0).is_some())
}

/// For how many fields the first frame of a sequence of MPEG-2 is shown. `None` unless it repeats some.
pub(super) fn fields_with_repeats(frame: &[u8]) -> Option<u64> {
    let flag = |extension: u8, bit: u32| {
        let start = frame.windows(5).position(|code| code[..4] == [0, 0, 1, 0xb5] && code[4] >> 4 == extension)?;
        Some(field(&frame[start..], 0xb5, bit, 1)? == 1)
    };
    let (is_progressive, is_top_first, repeats) = (flag(1, 12)?, flag(8, 24)?, flag(8, 30)?);
    repeats.then_some(if is_progressive { 4 + 2 * u64::from(is_top_first) } else { 3 })
}

/// GStreamer can take MPEG-PS whose start is gone for a bare stream, and would then decode its packets' headers as pictures.
pub(super) fn refuse_packets(parser: &gst::Element, fail: impl Fn(Error) + Send + Sync + 'static) {
    const VIDEO_PACKET: u8 = 0xe0;
    let Some(outlet) = parser.static_pad("src") else { return };
    let cause =
        "it is MPEG-PS whose start is gone, which GStreamer took for a bare stream; copy it into MP4 with FFmpeg";
    stop_at_fault(
        &outlet,
        |_, frame| find_header(&frame.map_readable().ok()?, VIDEO_PACKET),
        move |_| fail(error!(NOT_SUPPORTED, "{cause}")),
    );
}
