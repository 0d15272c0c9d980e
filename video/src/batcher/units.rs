//! Splits a frame of H.264 or H.265 into its NAL units.

use std::io::BufRead;

use h264_reader::annexb::AnnexBReader;
use h264_reader::nal::{Nal, RefNal};
use h264_reader::push::NalInterest;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    H264,
    H265,
}

impl Codec {
    pub(super) fn of(caps: &gst::StructureRef) -> Option<Self> {
        match caps.name().as_str() {
            "video/x-h264" => Some(Self::H264),
            "video/x-h265" => Some(Self::H265),
            _ => None,
        }
    }

    pub(super) fn is_sequence_set(self, unit: &[u8]) -> bool {
        unit.first().is_some_and(|header| if self == Self::H264 { header & 0x1f == 7 } else { header >> 1 == 33 })
    }
}

/// What `read` finds in the parameter sets of the caps' `codec_data`, and then in the frame. Other codecs have no units.
pub(super) fn read_each<T>(
    caps: &gst::StructureRef,
    mut frame: &[u8],
    read: impl Fn(Codec, &[u8]) -> Option<T>,
) -> Vec<T> {
    let Some(codec) = Codec::of(caps) else { return Vec::new() };
    let record = caps.get::<gst::Buffer>("codec_data").ok().and_then(|data| data.into_mapped_buffer_readable().ok());
    if let Some((width, sets)) = record.as_deref().and_then(|record| read_record(codec, record)) {
        let in_frame = std::iter::from_fn(|| take_unit(&mut frame, width));
        return sets.into_iter().chain(in_frame).filter_map(|unit| read(codec, unit)).collect();
    }
    let mut found = Vec::new();
    AnnexBReader::accumulate(|unit: RefNal| {
        // The frame is pushed whole, so a unit comes in one piece.
        found.extend(unit.reader().fill_buf().ok().and_then(|unit| read(codec, unit)));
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
