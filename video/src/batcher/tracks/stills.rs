//! The orientation of a PNG or a WebP picture.

use gst_video::VideoOrientationMethod as Orientation;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::riff;
use crate::batcher::exif;

/// No more than this of a compressed text is read.
const LONGEST_TEXT: usize = 16 << 20;

/// Each with its type.
fn png_chunks(file: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = file.get(8..).unwrap_or_default();
    std::iter::from_fn(move || {
        let size = u32::from_be_bytes(*rest.split_off(..4)?.first_chunk()?) as usize;
        let (kind, contents, _checksum) = (rest.split_off(..4)?, rest.split_off(..size)?, rest.split_off(..4)?);
        Some((kind, contents))
    })
}

fn png_text(file: &[u8], keyword: &str) -> Option<Vec<u8>> {
    let (is_compressed, text) = png_chunks(file).find_map(|(kind, contents)| {
        match (kind, contents.strip_prefix(keyword.as_bytes())?.strip_prefix(b"\0")?) {
            (b"tEXt", text) => Some((false, text)),
            (b"zTXt", [_method, text @ ..]) => Some((true, text)),
            // A language and a translation of the keyword come first.
            (b"iTXt", [flag, _method, rest @ ..]) => Some((*flag != 0, rest.splitn(3, |byte| *byte == 0).nth(2)?)),
            _ => None,
        }
    })?;
    let inflate = || decompress_to_vec_zlib_with_limit(text, LONGEST_TEXT).unwrap_or_else(|failure| failure.output);
    Some(if is_compressed { inflate() } else { text.into() })
}

/// ImageMagick, GIMP and Exiv2 store metadata as a text of its name, its length, and its bytes in hexadecimal.
fn raw_profile(file: &[u8], name: &str) -> Option<Vec<u8>> {
    let text = png_text(file, &format!("Raw profile type {name}"))?;
    let (_name, rest) = str::from_utf8(&text).ok()?.strip_prefix('\n')?.split_once('\n')?;
    hex::decode(rest.split_ascii_whitespace().skip(1).collect::<String>()).ok()
}

pub(super) fn png_orientation(file: &[u8]) -> Option<Orientation> {
    let own = png_chunks(file).find(|(kind, _)| kind == b"eXIf").map(|(_, contents)| contents.to_vec());
    let exif = own.or_else(|| raw_profile(file, "exif")).or_else(|| raw_profile(file, "APP1"));
    let exif = exif.or_else(|| png_text(file, "exif"));
    let xmp = png_text(file, "XML:com.adobe.xmp").or_else(|| raw_profile(file, "xmp"));
    exif::orientation(exif.as_deref(), xmp.as_deref())
}

pub(super) fn webp_orientation(file: &[u8]) -> Option<Orientation> {
    exif::orientation(riff::chunk(riff::body(file), b"EXIF"), riff::chunk(riff::body(file), b"XMP "))
}
