//! Reads a sequence parameter set (SPS) of H.264 or H.265 as far as its range flag.
//!
//! The crates that parse whole sets refuse one for a flaw further on, which cameras' often have, and some abort at a
//! damaged one. Here nothing is allocated, and each turn of a loop takes at least one bit.

use super::bits::Bits;

const CHROMA_420: u32 = 1;
const CHROMA_422: u32 = 2;
const CHROMA_444: u32 = 3;

pub(super) struct Sequence {
    /// Whether the picture starts to the right of, or below, the corner of the coded one.
    pub(super) crops_corner: bool,
    /// In pixels, after the crop.
    pub(super) width: u32,
    pub(super) is_full_range: bool,
    /// Only for H.264.
    pub(super) slices: Option<SliceSyntax>,
}

#[derive(Clone, Copy)]
pub(super) struct SliceSyntax {
    pub(super) has_separate_planes: bool,
    pub(super) has_fields: bool,
    /// In bits.
    pub(super) number_width: u32,
    /// `None` if slices do not state their place in the order of display.
    pub(super) order_width: Option<u32>,
}

impl Bits<'_> {
    /// Whether the crop moves the corner, and the width that it leaves. It counts in samples of chroma.
    fn crop(&mut self, coded_width: u32, chroma_format: u32) -> Option<(bool, u32)> {
        if !self.flag()? {
            return Some((false, coded_width));
        }
        let [left, right, top, _bottom] = [self.golomb()?, self.golomb()?, self.golomb()?, self.golomb()?];
        let step = if matches!(chroma_format, CHROMA_420 | CHROMA_422) { 2 } else { 1 };
        Some((left > 0 || top > 0, coded_width.checked_sub(left.checked_add(right)?.checked_mul(step)?)?))
    }

    /// The start of the video usability information, which the two codecs share.
    fn is_full_range(&mut self) -> Option<bool> {
        const OWN_ASPECT_RATIO: u32 = 255;
        if !self.flag()? {
            return Some(false);
        }
        if self.flag()? && self.fixed(8)? == OWN_ASPECT_RATIO {
            self.skip(32)?;
        }
        // Overscan.
        if self.flag()? {
            self.skip(1)?;
        }
        Some(self.flag()? && self.fixed(4)? & 1 == 1)
    }
}

/// The syntax is in section 7.3.2.1.1 of H.264.
pub(super) fn read_h264(unit: &[u8]) -> Option<Sequence> {
    const MACROBLOCK: u32 = 16;
    const WITH_CHROMA_FORMAT: [u32; 13] = [44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244];
    let mut bits = Bits::after_header(unit, 1).filter(|_| unit.first().is_some_and(|header| header & 0x1f == 7))?;
    let (profile, _level, _id) = (bits.fixed(8)?, bits.skip(16)?, bits.golomb()?);
    let (mut chroma_format, mut has_separate_planes) = (CHROMA_420, false);
    if WITH_CHROMA_FORMAT.contains(&profile) {
        chroma_format = bits.golomb()?;
        let is_444 = chroma_format == CHROMA_444;
        has_separate_planes = is_444 && bits.flag()?;
        let (_depths, _bypass) = (bits.skip_golombs(2)?, bits.skip(1)?);
        if bits.flag()? {
            skip_h264_scaling_lists(&mut bits, if is_444 { 12 } else { 8 })?;
        }
    }
    let (number_width, order_type) = (bits.golomb()?.checked_add(4)?, bits.golomb()?);
    let order_width = if order_type == 0 { bits.golomb()?.checked_add(4) } else { None };
    if order_type == 1 {
        let (_is_zero, _offsets, cycle) = (bits.skip(1)?, bits.skip_golombs(2)?, bits.golomb()?);
        bits.skip_golombs(cycle)?;
    }
    let (_references, _gaps, last_column, _last_row) = (bits.golomb()?, bits.skip(1)?, bits.golomb()?, bits.golomb()?);
    let has_fields = !bits.flag()?;
    bits.skip(if has_fields { 2 } else { 1 })?;
    let (crops_corner, width) = bits.crop(last_column.checked_add(1)?.checked_mul(MACROBLOCK)?, chroma_format)?;
    let slices = Some(SliceSyntax { has_separate_planes, has_fields, number_width, order_width })
        .filter(|_| number_width.max(order_width.unwrap_or(0)) <= 16);
    Some(Sequence { crops_corner, width, is_full_range: bits.is_full_range() == Some(true), slices })
}

fn skip_h264_scaling_lists(bits: &mut Bits, count: u32) -> Option<()> {
    for list in 0..count {
        let (mut left, mut scale) = (u32::from(bits.flag()?) * if list < 6 { 16 } else { 64 }, 8u8);
        // A scale of zero ends a list early.
        while left > 0 && scale != 0 {
            (left, scale) = (left - 1, scale.wrapping_add(bits.signed_golomb()? as u8));
        }
    }
    Some(())
}

/// The syntax is in section 7.3.2.2.1 of H.265.
pub(super) fn read_h265(unit: &[u8]) -> Option<Sequence> {
    const PROFILE: u32 = 88;
    const LEVEL: u32 = 8;
    // Type 33, in the base layer.
    let mut bits = Bits::after_header(unit, 2).filter(|_| matches!(unit, [0x42, 0..8, ..]))?;
    let (_parent, sub_layers, _general) = (bits.skip(4)?, bits.fixed(3)?, bits.skip(1 + PROFILE + LEVEL)?);
    if sub_layers > 0 {
        // Two flags for each, padded to eight pairs, say whether it has a profile and a level of its own.
        let flags = bits.fixed(16)? >> (16 - 2 * sub_layers);
        bits.skip((flags & 0xaaaa).count_ones() * PROFILE + (flags & 0x5555).count_ones() * LEVEL)?;
    }
    let (_id, chroma_format) = (bits.golomb()?, bits.golomb()?);
    // Whether the planes are coded apart.
    bits.skip((chroma_format == CHROMA_444).into())?;
    let (coded_width, _coded_height) = (bits.golomb()?, bits.golomb()?);
    let (crops_corner, width) = bits.crop(coded_width, chroma_format)?;
    let range = skip_h265_coding_tools(&mut bits, sub_layers).and_then(|()| bits.is_full_range());
    Some(Sequence { crops_corner, width, is_full_range: range == Some(true), slices: None })
}

/// All that lies between the crop and the usability information.
fn skip_h265_coding_tools(bits: &mut Bits, sub_layers: u32) -> Option<()> {
    let (_depths, order_width) = (bits.skip_golombs(2)?, bits.golomb()?.checked_add(4)?);
    let orderings = if bits.flag()? { sub_layers + 1 } else { 1 };
    let (_orderings, _block_sizes) = (bits.skip_golombs(3 * orderings)?, bits.skip_golombs(6)?);
    if bits.flag()? && bits.flag()? {
        // For each size of block, how many scaling lists there are, and the codes in one that is not a copy.
        for (lists, codes) in [(6, 16), (6, 64), (6, 65), (2, 65)] {
            for _ in 0..lists {
                let is_own = bits.flag()?;
                bits.skip_golombs(if is_own { codes } else { 1 })?;
            }
        }
    }
    let (_partitions_and_offsets, has_pcm) = (bits.skip(2)?, bits.flag()?);
    if has_pcm {
        let (_depths, _sizes, _filter) = (bits.skip(8)?, bits.skip_golombs(2)?, bits.skip(1)?);
    }
    skip_h265_short_term_references(bits)?;
    if bits.flag()? {
        (0..bits.golomb()?).try_for_each(|_| bits.skip(order_width).and(bits.skip(1)))?;
    }
    bits.skip(2)
}

fn skip_h265_short_term_references(bits: &mut Bits) -> Option<()> {
    let mut pictures = 0;
    for set in 0..bits.golomb()? {
        if set > 0 && bits.flag()? {
            // It is the set before, shifted, and keeps some of its pictures and of one more.
            let (_sign, _shift) = (bits.skip(1)?, bits.golomb()?);
            pictures = (0..=pictures).map(|_| Some(u32::from(bits.flag()? || bits.flag()?))).sum::<Option<u32>>()?;
        } else {
            pictures = bits.golomb()?.checked_add(bits.golomb()?)?;
            (0..pictures).try_for_each(|_| bits.golomb().and(bits.skip(1)))?;
        }
    }
    Some(())
}
