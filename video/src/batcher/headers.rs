//! What a compressed video's own headers say about its picture, and its caps do not.

use std::num::NonZeroUsize;

use h264_reader::annexb::AnnexBReader;
use h264_reader::nal::sps::SeqParameterSet;
use h264_reader::nal::{Nal, RefNal};
use h264_reader::push::NalInterest;
use h264_reader::rbsp::{BitRead, BitReader, BitReaderError, ByteReader};

/// The width and height in a key frame of VP8.
pub(super) fn vp8_size(frame: &[u8]) -> Option<[i32; 2]> {
    let &[_, _, _, 0x9d, 0x01, 0x2a, a, b, c, d, ..] = frame else { return None };
    // The top two bits ask a player to scale.
    Some([[a, b], [c, d]].map(|side| i32::from(u16::from_le_bytes(side) & 0x3fff)))
}

/// Takes a NAL unit off the front of `data`, where its length comes first in `width` bytes.
fn take_unit<'a>(data: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let length = data.split_off(..width)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
    data.split_off(..length)
}

/// The codecs whose sequence parameter set (SPS) can crop the picture.
#[derive(Clone, Copy)]
pub(super) enum NalCodec {
    H264,
    H265,
}

impl NalCodec {
    pub(super) fn of(caps: &gst::StructureRef) -> Option<Self> {
        match caps.name().as_str() {
            "video/x-h264" => Some(Self::H264),
            "video/x-h265" => Some(Self::H265),
            _ => None,
        }
    }

    /// Whether an SPS moves the picture's top left corner. One can be in the caps' `codec_data`, or in the frame.
    pub(super) fn crops_corner(self, codec_data: Option<&[u8]>, mut frame: &[u8]) -> bool {
        if let Some((width, sets)) = codec_data.and_then(|record| self.read_record(record)) {
            let in_frame = std::iter::from_fn(|| take_unit(&mut frame, width));
            return sets.into_iter().chain(in_frame).any(|unit| self.unit_crops_corner(unit));
        }
        let mut crops = false;
        let mut reader = AnnexBReader::accumulate(|unit: RefNal| {
            // The whole frame is pushed at once, so a unit comes in one piece.
            crops |= std::io::BufRead::fill_buf(&mut unit.reader()).is_ok_and(|unit| self.unit_crops_corner(unit));
            NalInterest::Ignore
        });
        reader.push(frame);
        crops
    }

    /// From an avcC or hvcC record, how many bytes a unit's length takes in a frame, and the parameter sets.
    fn read_record(self, record: &[u8]) -> Option<(usize, Vec<&[u8]>)> {
        let at = if matches!(self, Self::H264) { 4 } else { 21 };
        let (&[width, count], mut rest) = record.get(at..)?.split_first_chunk()?;
        let mut sets = Vec::new();
        match self {
            Self::H264 => sets.extend((0..count & 0x1f).map_while(|_| take_unit(&mut rest, 2))),
            Self::H265 => {
                for _ in 0..count {
                    let &[_kind, high, low] = rest.split_off(..3)? else { return None };
                    sets.extend((0..u16::from_be_bytes([high, low])).map_while(|_| take_unit(&mut rest, 2)));
                }
            }
        }
        Some((usize::from(width & 3) + 1, sets))
    }

    /// An SPS that cannot be read is left to the decoder.
    fn unit_crops_corner(self, unit: &[u8]) -> bool {
        let bits_after = |header| BitReader::new(ByteReader::skipping_bytes(unit, header));
        match (self, unit) {
            (Self::H264, [first, ..]) if first & 0x1f == 7 => {
                let crop =
                    SeqParameterSet::from_bits(bits_after(NonZeroUsize::MIN)).ok().and_then(|sps| sps.frame_cropping);
                crop.is_some_and(|crop| crop.left_offset > 0 || crop.top_offset > 0)
            }
            // Type 33, of the base layer.
            (Self::H265, [0x42, 0..8, ..]) => {
                h265_corner(bits_after(NonZeroUsize::MIN.saturating_add(1))).is_ok_and(|corner| corner != [0, 0])
            }
            _ => false,
        }
    }
}

/// The left and top offsets of the conformance window.
fn h265_corner(mut sps: impl BitRead) -> Result<[u32; 2], BitReaderError> {
    const PROFILE: u32 = 88;
    const LEVEL: u32 = 8;
    sps.skip(4, "video parameter set")?;
    let sub_layers = sps.read::<3, u32>("sub-layers")?;
    sps.skip(1 + PROFILE + LEVEL, "general profile")?;
    if sub_layers > 0 {
        // Two flags for each, padded to eight pairs, say whether it has a profile and a level of its own.
        let flags = sps.read::<16, u32>("sub-layer flags")? >> (16 - 2 * sub_layers);
        sps.skip(
            (flags & 0xaaaa).count_ones() * PROFILE + (flags & 0x5555).count_ones() * LEVEL,
            "sub-layer profiles",
        )?;
    }
    sps.read_ue("id")?;
    if sps.read_ue("chroma format")? == 3 {
        sps.skip(1, "separate planes")?;
    }
    sps.read_ue("width")?;
    sps.read_ue("height")?;
    if !sps.read_bit("conformance window")? {
        return Ok([0, 0]);
    }
    let (left, _right, top) = (sps.read_ue("left")?, sps.read_ue("right")?, sps.read_ue("top")?);
    Ok([left, top])
}
