//! Reads the supplemental messages (SEI) of H.264 and H.265 that GStreamer does not pass on. Their syntax is in Annex D of each.

use gst_video::VideoOrientationMethod as Orientation;

use super::bits::Bits;
use super::units::Codec;

/// A type or a size, which is the sum of its bytes up to the first that is below 255.
fn long_number(bits: &mut Bits) -> Option<u32> {
    let mut sum = 0u32;
    loop {
        let byte = bits.fixed(8)?;
        sum = sum.checked_add(byte)?;
        if byte < 255 {
            return Some(sum);
        }
    }
}

/// The payload of the unit's first message of that type.
fn message(codec: Codec, unit: &[u8], wanted: u32) -> Option<Bits<'_>> {
    let mut bits = match (codec, unit) {
        (Codec::H264, [6, ..]) => Bits::after_header(unit, 1)?,
        // Type 39, in the base layer.
        (Codec::H265, [0x4e, 0..8, ..]) => Bits::after_header(unit, 2)?,
        _ => return None,
    };
    loop {
        let (kind, size) = (long_number(&mut bits)?, long_number(&mut bits)?);
        if kind == wanted {
            return Some(bits);
        }
        bits.skip(size.checked_mul(8)?)?;
    }
}

/// How many more reference frames of H.264 it takes until a picture is whole, if decoding starts here.
pub(super) fn recovery_count(unit: &[u8]) -> Option<u32> {
    message(Codec::H264, unit, 6)?.golomb()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Display {
    /// `None` if it cancels an earlier one, or its angle is no multiple of 90 degrees.
    pub(super) turn: Option<Orientation>,
    /// Whether it applies to later frames too.
    pub(super) persists: bool,
}

pub(super) fn display(codec: Codec, unit: &[u8]) -> Option<Display> {
    use Orientation::{_90l, _90r, _180, Horiz, Identity, UlLr, UrLl, Vert};
    const QUARTER: u32 = 1 << 14;
    let mut bits = message(codec, unit, 47)?;
    if bits.flag()? {
        return Some(Display::default());
    }
    // The flips come first, and the angle is anticlockwise.
    let (flips_columns, flips_rows, angle) = (bits.flag()?, bits.flag()?, bits.fixed(16)?);
    let turns = if flips_columns == flips_rows { [Identity, _90l, _180, _90r] } else { [Horiz, UlLr, Vert, UrLl] };
    let quarters = angle / QUARTER + 2 * u32::from(flips_rows);
    let persists = if codec == Codec::H264 { bits.golomb()? > 0 } else { bits.flag()? };
    Some(Display { turn: (angle % QUARTER == 0).then_some(turns[quarters as usize % 4]), persists })
}
