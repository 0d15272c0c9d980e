//! What AVI's writers say in their own ways, and whether a file is whole.

use std::fs::File;
use std::os::unix::fs::FileExt;

const CHUNK_HEADER: u64 = 8;

/// A writer that cannot seek leaves the size open.
pub(super) fn stated_size(bytes: [u8; 4]) -> Option<u32> {
    Some(u32::from_le_bytes(bytes)).filter(|size| ![0, u32::MAX].contains(size))
}

/// Avid names the television standard, and NTSC has its bottom field first.
pub(super) fn avid_is_bottom_first(standard: u8) -> Option<bool> {
    const NTSC: u8 = 1;
    const PAL: u8 = 2;
    matches!(standard, NTSC | PAL).then_some(standard == NTSC)
}

/// The length of the file and the length that it states, if it is an AVI file and is shorter than that.
/// The demuxer gives the duration of what is left, so only the length can tell.
pub(super) fn shortfall(file: &File) -> Option<(u64, u64)> {
    let (length, mut end) = (file.metadata().ok()?.len(), 0u64);
    // Some writers count the header in the size. A file of over a gigabyte has several chunks.
    while end <= length + CHUNK_HEADER {
        let (start, mut header) = (end.next_multiple_of(2), [0; 12]);
        file.read_exact_at(&mut header, start).ok()?;
        let [b'R', b'I', b'F', b'F', size @ .., b'A', b'V', b'I', b' ' | b'X'] = header else { return None };
        end = start + CHUNK_HEADER + u64::from(stated_size(size)?);
    }
    Some((length, end))
}
