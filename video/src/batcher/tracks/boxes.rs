//! The boxes that MP4 and QuickTime are made of (ISO/IEC 14496-12).

/// A box's type, the length of its header, and its whole length.
pub(super) fn header(bytes: &[u8]) -> Option<(&[u8], usize, usize)> {
    let (start, end) = match u32::from_be_bytes(*bytes.first_chunk()?) {
        0 => (8, bytes.len()),
        1 => (16, u64::from_be_bytes(*bytes.get(8..)?.first_chunk()?) as usize),
        size => (8, size as usize),
    };
    Some((bytes.get(4..8)?, start, end)).filter(|_| start <= end)
}

/// The type and the contents of each.
pub(super) fn boxes(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (kind, start, end) = header(bytes)?;
        Some((kind, &bytes.split_off(..end)?[start..]))
    })
}

pub(super) fn inside<'a>(bytes: &'a [u8], path: &[&[u8]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, step| Some(boxes(bytes).find(|(kind, _)| kind == step)?.1))
}

/// From a movie's or a track's header, whose version says how long its `times` are before that field.
pub(super) fn field(header: &[u8], offset: usize, times: usize) -> Option<i32> {
    Some(i32::from_be_bytes(*header.get(offset + 4 * times * usize::from(*header.first()?)..)?.first_chunk()?))
}
