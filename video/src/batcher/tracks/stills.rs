//! The orientation of a PNG or a WebP picture.

use gst_video::VideoOrientationMethod as Orientation;

use super::riff;
use crate::batcher::exif;

/// What follows `prefix` in the first chunk of that type that has it.
fn png_chunk<'a>(file: &'a [u8], name: &[u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let mut rest = file.get(8..)?;
    loop {
        let size = u32::from_be_bytes(*rest.split_off(..4)?.first_chunk()?) as usize;
        let (kind, contents, _checksum) = (rest.split_off(..4)?, rest.split_off(..size)?, rest.split_off(..4)?);
        if let Some(found) = contents.strip_prefix(prefix).filter(|_| kind == name) {
            return Some(found);
        }
    }
}

pub(super) fn png_orientation(file: &[u8]) -> Option<Orientation> {
    exif::orientation(png_chunk(file, b"eXIf", b""), png_chunk(file, b"iTXt", b"XML:com.adobe.xmp\0"))
}

pub(super) fn webp_orientation(file: &[u8]) -> Option<Orientation> {
    exif::orientation(riff::chunk(riff::body(file), b"EXIF"), riff::chunk(riff::body(file), b"XMP "))
}
