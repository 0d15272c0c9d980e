//! What a compressed video's own headers say about its picture, and its caps do not.

use std::io::BufRead;

use gst::prelude::*;
use h264_reader::annexb::AnnexBReader;
use h264_reader::nal::sps::SeqParameterSet;
use h264_reader::nal::{Nal, RefNal};
use h264_reader::push::NalInterest;
use h264_reader::rbsp::{BitReader, ByteReader};

/// From a sequence parameter set of H.264 or H.265.
pub(super) struct Sequence {
    /// Whether the picture starts to the right of, or below, the corner of the coded one.
    pub(super) crops_corner: bool,
    pub(super) is_full_range: bool,
}

#[derive(Clone, Copy)]
enum Codec {
    H264,
    H265,
}

/// The width and height in a key frame of VP8.
pub(super) fn vp8_size(frame: &[u8]) -> Option<[i32; 2]> {
    let &[_, _, _, 0x9d, 0x01, 0x2a, a, b, c, d, ..] = frame else { return None };
    // The top two bits ask a player to scale.
    Some([[a, b], [c, d]].map(|side| i32::from(u16::from_le_bytes(side) & 0x3fff)))
}

/// Those in the caps' `codec_data`, and then those in the frame. One that cannot be read is left to the decoder.
pub(super) fn sequences(caps: &gst::StructureRef, mut frame: &[u8]) -> Vec<Sequence> {
    let codec = match caps.name().as_str() {
        "video/x-h264" => Codec::H264,
        "video/x-h265" => Codec::H265,
        _ => return Vec::new(),
    };
    let record = caps.get::<gst::Buffer>("codec_data").ok().and_then(|data| data.into_mapped_buffer_readable().ok());
    if let Some((width, sets)) = record.as_deref().and_then(|record| read_record(codec, record)) {
        let in_frame = std::iter::from_fn(|| take_unit(&mut frame, width));
        return sets.into_iter().chain(in_frame).filter_map(|unit| read_sequence(codec, unit)).collect();
    }
    let mut found = Vec::new();
    AnnexBReader::accumulate(|unit: RefNal| {
        // The frame is pushed whole, so a unit comes in one piece.
        found.extend(unit.reader().fill_buf().ok().and_then(|unit| read_sequence(codec, unit)));
        NalInterest::Ignore
    })
    .push(frame);
    found
}

/// Takes a NAL unit off the front of `data`, where its length comes first in `width` bytes.
fn take_unit<'a>(data: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let length = data.split_off(..width)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
    data.split_off(..length)
}

/// From an avcC or hvcC record, how many bytes a unit's length takes in a frame, and the parameter sets.
fn read_record(codec: Codec, record: &[u8]) -> Option<(usize, Vec<&[u8]>)> {
    let start = if matches!(codec, Codec::H264) { 4 } else { 21 };
    let (&[width, count], mut rest) = record.get(start..)?.split_first_chunk()?;
    let mut sets = Vec::new();
    match codec {
        Codec::H264 => sets.extend((0..count & 0x1f).map_while(|_| take_unit(&mut rest, 2))),
        Codec::H265 => {
            for _ in 0..count {
                let &[_kind, high, low] = rest.split_off(..3)? else { return None };
                sets.extend((0..u16::from_be_bytes([high, low])).map_while(|_| take_unit(&mut rest, 2)));
            }
        }
    }
    Some((usize::from(width & 3) + 1, sets))
}

fn read_sequence(codec: Codec, unit: &[u8]) -> Option<Sequence> {
    match (codec, unit) {
        (Codec::H264, [header, ..]) if header & 0x1f == 7 => {
            let set = SeqParameterSet::from_bits(BitReader::new(ByteReader::skipping_h264_header(unit))).ok()?;
            let signal = set.vui_parameters.and_then(|usability| usability.video_signal_type);
            Some(Sequence {
                crops_corner: set.frame_cropping.is_some_and(|crop| crop.left_offset > 0 || crop.top_offset > 0),
                is_full_range: signal.is_some_and(|signal| signal.video_full_range_flag),
            })
        }
        // Type 33, in the base layer.
        (Codec::H265, [0x42, 0..8, ..]) => {
            // The parser panics at a damaged scaling list.
            let set = std::panic::catch_unwind(|| scuffle_h265::SpsNALUnit::parse(unit)).ok()?.ok()?.rbsp;
            let window = set.conformance_window;
            Some(Sequence {
                crops_corner: window.conf_win_left_offset > 0 || window.conf_win_top_offset > 0,
                is_full_range: set.vui_parameters.is_some_and(|it| it.video_signal_type.video_full_range_flag),
            })
        }
        _ => None,
    }
}

/// Calls `inspect` with the caps and the bytes of a buffer that is entering a decoder, if it is a key frame.
pub(super) fn with_key_frame<T>(
    inlet: &gst::Pad,
    buffer: &gst::Buffer,
    inspect: impl FnOnce(&gst::Caps, &[u8]) -> Option<T>,
) -> Option<T> {
    let is_key = !buffer.flags().contains(gst::BufferFlags::DELTA_UNIT);
    inspect(&is_key.then(|| inlet.current_caps())??, &buffer.map_readable().ok()?)
}
