//! What a compressed video's own headers say about its picture, and its caps do not.

use super::sps::{self, Sequence};
use super::units::{Codec, read_each};

/// The width and height in a key frame of VP8.
pub(super) fn vp8_size(frame: &[u8]) -> Option<[i32; 2]> {
    let &[_, _, _, 0x9d, 0x01, 0x2a, a, b, c, d, ..] = frame else { return None };
    // The top two bits ask a player to scale.
    Some([[a, b], [c, d]].map(|side| i32::from(u16::from_le_bytes(side) & 0x3fff)))
}

/// From a key frame of VP9, whose header is in section 6.2 of its specification.
fn vp9_is_full_range(frame: &[u8]) -> Option<bool> {
    const SYNC_CODE: u64 = 0x49_8342;
    let header = u64::from_be_bytes(*frame.first_chunk()?);
    let field = |start: u64, width: u64| header << start >> (64 - width);
    let profile = field(2, 1) + 2 * field(3, 1);
    let sync_code = 8 + u64::from(profile == 3);
    // Past the depth, which only the higher profiles have, and the colour space.
    let range = sync_code + 24 + u64::from(profile >= 2) + 3;
    let is_key = field(sync_code - 4, 2) == 0 && field(sync_code, 24) == SYNC_CODE;
    is_key.then(|| field(range, 1) == 1)
}

/// `None` if this key frame does not tell.
pub(super) fn is_full_range(caps: &gst::StructureRef, key_frame: &[u8]) -> Option<bool> {
    match caps.name().as_str() {
        "video/x-vp8" => Some(false),
        "video/x-vp9" => vp9_is_full_range(key_frame),
        _ => Some(sequences(caps, key_frame).last()?.is_full_range),
    }
}

/// Those in the caps' `codec_data`, and then those in the frame. One that cannot be read is left to the decoder.
pub(super) fn sequences(caps: &gst::StructureRef, frame: &[u8]) -> Vec<Sequence> {
    read_each(caps, frame, |codec, unit| match codec {
        Codec::H264 => sps::read_h264(unit),
        Codec::H265 => sps::read_h265(unit),
    })
}
