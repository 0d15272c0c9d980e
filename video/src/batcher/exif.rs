//! The metadata that JPEG, PNG and WebP have in common.

use gst_video::VideoOrientationMethod as Orientation;

pub(super) const PREFIX: &[u8] = b"Exif\0\0";

/// EXIF and the Multi-Picture Format (CIPA DC-007) keep their fields as TIFF does.
pub(super) struct Tiff<'a>(pub(super) &'a [u8]);

impl Tiff<'_> {
    pub(super) fn number(&self, at: usize, width: usize) -> Option<usize> {
        let (bytes, add) = (self.0.get(at..)?.get(..width)?.iter(), |sum, byte: &u8| sum << 8 | usize::from(*byte));
        Some(if self.0.starts_with(b"II") { bytes.rev().fold(0, add) } else { bytes.fold(0, add) })
    }

    /// From the first directory. A field that is too long for its entry gives its offset.
    pub(super) fn field(&self, tag: usize) -> Option<usize> {
        const ENTRY: usize = 12;
        const SHORT: usize = 3;
        let directory = self.number(4, 4)?;
        let mut entries = (0..self.number(directory, 2)?).map(|index| directory + 2 + ENTRY * index);
        let entry = entries.find(|&entry| self.number(entry, 2) == Some(tag))?;
        self.number(entry + 8, if self.number(entry + 2, 2)? == SHORT { 2 } else { 4 })
    }
}

/// XMP may have it as an attribute or as an element.
fn number_in_xmp(packet: &[u8]) -> Option<usize> {
    let text = String::from_utf8_lossy(packet);
    let value = text.split_once("tiff:Orientation")?.1.trim_start_matches(|it: char| "=>\"' \t\r\n".contains(it));
    value.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn orientation(exif: Option<&[u8]>, xmp: Option<&[u8]>) -> Option<Orientation> {
    use Orientation::{_90l, _90r, _180, Horiz, Identity, UlLr, UrLl, Vert};
    const ORIENTATION: usize = 0x0112;
    // Only JPEG should have the prefix, but some writers copy it from there.
    let in_exif = exif.and_then(|exif| Tiff(exif.strip_prefix(PREFIX).unwrap_or(exif)).field(ORIENTATION));
    let number = in_exif.or_else(|| number_in_xmp(xmp?))?;
    [Identity, Horiz, _180, Vert, UlLr, _90r, UrLl, _90l].get(number.checked_sub(1)?).copied()
}
