//! Reads the start of a slice's header of H.264, which is in section 7.3.3.

use super::bits::Bits;
use super::sps::SliceSyntax;

#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub(super) is_idr: bool,
    pub(super) is_intra: bool,
    pub(super) is_reference: bool,
    /// `None` unless it is of a field.
    pub(super) is_bottom: Option<bool>,
    /// It counts reference frames, and wraps around. The two fields of a frame share it.
    pub(super) number: u32,
    /// Its place in the order of display, shifted to the top bits so that it wraps around as a `u32` does.
    pub(super) order: Option<u32>,
}

/// False unless both are known.
pub(super) fn is_shown_before(order: Option<u32>, other: Option<u32>) -> bool {
    order.zip(other).is_some_and(|(order, other)| order.wrapping_sub(other).cast_signed() < 0)
}

/// Its first byte, its type, and the bits that follow that. `None` for a unit that is no slice.
fn open(unit: &[u8]) -> Option<(u8, u32, Bits<'_>)> {
    let (header, mut bits) =
        (*unit.first().filter(|header| matches!(*header & 0x1f, 1 | 2 | 5))?, Bits::after_header(unit, 1)?);
    let (_start, kind) = (bits.golomb()?, bits.golomb()?);
    Some((header, kind % 5, bits))
}

pub(super) fn is_bidirectional(unit: &[u8]) -> Option<bool> {
    open(unit).map(|(_, kind, _)| kind == 1)
}

pub(super) fn read(unit: &[u8], syntax: SliceSyntax) -> Option<Slice> {
    let (header, kind, mut bits) = open(unit)?;
    let (is_idr, is_reference, _set) = (header & 0x1f == 5, header >> 5 != 0, bits.golomb()?);
    bits.skip(2 * u32::from(syntax.has_separate_planes))?;
    let (number, is_field) = (bits.fixed(syntax.number_width)?, syntax.has_fields && bits.flag()?);
    let is_bottom = if is_field { Some(bits.flag()?) } else { None };
    bits.skip_golombs(is_idr.into())?;
    let order = syntax.order_width.and_then(|width| Some(bits.fixed(width)? << (32 - width)));
    Some(Slice { is_idr, is_intra: kind == 2, is_reference, is_bottom, number, order })
}
