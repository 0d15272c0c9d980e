//! What the segments before a JPEG picture's first scan say.

use gst_video::VideoOrientationMethod as Orientation;

use crate::batcher::avi::avid_is_bottom_first;
use crate::batcher::exif::{self, Tiff};

pub(super) const START: u8 = 0xd8;
pub(super) const END: u8 = 0xd9;
const APP1: u8 = 0xe1;
const APP2: u8 = 0xe2;
pub(super) const COMMENT: u8 = 0xfe;
pub(super) const SCAN: u8 = 0xda;

/// What follows `prefix` in the first segment of that kind that has it.
fn after<'a>(picture: &'a [u8], kind: u8, prefix: &[u8]) -> Option<&'a [u8]> {
    let mut rest = picture.strip_prefix(&[0xff, START])?;
    loop {
        // Any marker may have fill bytes before it.
        rest = &rest[rest.windows(2).position(|pair| pair[0] == 0xff && pair[1] != 0xff)?..];
        let &[0xff, marker, high, low] = rest.split_off(..4).filter(|start| start[1] != SCAN)? else { return None };
        let segment = rest.split_off(..usize::from(u16::from_be_bytes([high, low])).checked_sub(2)?)?;
        if let Some(found) = segment.strip_prefix(prefix).filter(|_| marker == kind) {
            return Some(found);
        }
    }
}

/// FFmpeg marks that with a comment.
pub(super) fn has_limited_range(picture: &[u8]) -> bool {
    after(picture, COMMENT, b"CS=ITU601").is_some()
}

pub(super) fn is_bottom_first(picture: &[u8]) -> Option<bool> {
    avid_is_bottom_first(*after(picture, COMMENT, b"AVID")?.get(8)?)
}

pub(super) fn is_arithmetic(picture: &[u8]) -> bool {
    (0xc9..=0xcb).any(|frame_header| after(picture, frame_header, b"").is_some())
}

pub(super) fn orientation(picture: &[u8]) -> Option<Orientation> {
    exif::orientation(after(picture, APP1, exif::PREFIX), after(picture, APP1, b"http://ns.adobe.com/xap/1.0/\0"))
}

/// The bytes in each picture that this one's index lists after it, such as a gain map or a preview.
pub(super) fn attachment_sizes(picture: &[u8]) -> Vec<usize> {
    const NUMBER_OF_IMAGES: usize = 0xb001;
    const IMAGES: usize = 0xb002;
    const ENTRY: usize = 16;
    /// An index is one segment, which has room for no more.
    const MOST_IMAGES: usize = 0x1_0000 / ENTRY;
    let index = Tiff(after(picture, APP2, b"MPF\0").unwrap_or_default());
    let Some((count, entries)) = index.field(NUMBER_OF_IMAGES).zip(index.field(IMAGES)) else { return Vec::new() };
    (1..count.min(MOST_IMAGES)).map_while(|image| index.number(entries + ENTRY * image + 4, 4)).collect()
}
