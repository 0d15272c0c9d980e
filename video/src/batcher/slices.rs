//! Reads the start of a slice's header of H.264, which is in section 7.3.3.

use super::bits::Bits;
use super::sps::SliceSyntax;

/// Where a picture comes in the order of decoding and in the order of display. Both counts wrap around.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The two fields of a frame share it.
    pub(super) number: u32,
    /// Shifted to the top bits.
    order: u32,
}

impl Place {
    pub(super) fn is_shown_before(self, other: Self) -> bool {
        self.order.wrapping_sub(other.order).cast_signed() < 0
    }
}

pub(super) struct Slice {
    pub(super) is_idr: bool,
    pub(super) is_reference: bool,
    pub(super) place: Option<Place>,
}

fn read_place(unit: &[u8], syntax: SliceSyntax) -> Option<Place> {
    let mut bits = Bits::after_header(unit, 1)?;
    let (_start_type_and_set, _plane) = (bits.skip_golombs(3)?, bits.skip(2 * u32::from(syntax.has_separate_planes))?);
    let number = bits.fixed(syntax.number_width)?;
    if syntax.has_fields && bits.flag()? {
        bits.skip(1)?;
    }
    Some(Place { number, order: bits.fixed(syntax.order_width)? << (32 - syntax.order_width) })
}

/// `None` for a unit that is no slice.
pub(super) fn read(unit: &[u8], syntax: Option<SliceSyntax>) -> Option<Slice> {
    let (kind, is_reference) = unit.first().map(|header| (header & 0x1f, header >> 5 != 0))?;
    let place = syntax.filter(|_| kind != 5).and_then(|syntax| read_place(unit, syntax));
    matches!(kind, 1 | 2 | 5).then_some(Slice { is_idr: kind == 5, is_reference, place })
}
