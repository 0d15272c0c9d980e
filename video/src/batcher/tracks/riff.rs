//! The chunks of AVI and WebP.

/// The type and the contents of each chunk after the four letters that name a list.
fn chunks_in(list: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = list.get(4..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (kind, size) = (rest.split_off(..4)?, u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?) as usize);
        let contents = rest.split_off(..size)?;
        let _padding = rest.split_off(..size % 2);
        Some((kind, contents))
    })
}

pub(super) fn body(file: &[u8]) -> &[u8] {
    file.get(8..).unwrap_or_default()
}

pub(super) fn chunk<'a>(list: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    Some(chunks_in(list).find(|(kind, _)| *kind == name)?.1)
}

pub(super) fn lists<'a>(list: &'a [u8], name: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    chunks_in(list).filter(move |(kind, inner)| *kind == b"LIST" && inner.starts_with(name)).map(|(_, inner)| inner)
}
