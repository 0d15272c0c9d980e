//! The tracks of MP4 and QuickTime (ISO/IEC 14496-12).

use gst_video::VideoOrientationMethod as Orientation;

use super::tape::Tape;
use super::{BOTTOM_FIRST, Numbered, Track};

/// The fields of a visual sample entry, after which its own boxes start.
const SAMPLE_ENTRY: usize = 78;

/// A box's type, the length of its header, and its whole length.
fn header(bytes: &[u8]) -> Option<(&[u8], usize, usize)> {
    let (start, end) = match u32::from_be_bytes(*bytes.first_chunk()?) {
        0 => (8, bytes.len()),
        1 => (16, u64::from_be_bytes(*bytes.get(8..)?.first_chunk()?) as usize),
        size => (8, size as usize),
    };
    Some((bytes.get(4..8)?, start, end)).filter(|_| start <= end)
}

/// The type and the contents of each.
fn boxes(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (kind, start, end) = header(bytes)?;
        Some((kind, &bytes.split_off(..end)?[start..]))
    })
}

fn inside<'a>(bytes: &'a [u8], path: &[&[u8]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, step| Some(boxes(bytes).find(|(kind, _)| kind == step)?.1))
}

/// From a movie's or a track's header, whose version says how long its `times` are before that field.
fn field(header: &[u8], offset: usize, times: usize) -> Option<i32> {
    Some(i32::from_be_bytes(*header.get(offset + 4 * times * usize::from(*header.first()?)..)?.first_chunk()?))
}

/// The part that turns, mirrors and scales.
fn matrix(header: &[u8], offset: usize) -> Option<[i128; 4]> {
    let [a, b, c, d] = [0, 4, 12, 16].map(|at| field(header, offset + at, 3).map(i128::from));
    Some([a?, b?, c?, d?])
}

/// The track's matrix applies first, and then the movie's.
fn orientation(track: &[u8], movie: &[u8]) -> Option<Orientation> {
    let ([a, b, c, d], [e, f, g, h]) = (matrix(track, 40)?, matrix(movie, 36)?);
    Some(match [a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h].map(i128::signum) {
        [0, 1, -1, 0] => Orientation::_90r,
        [-1, 0, 0, -1] => Orientation::_180,
        [0, -1, 1, 0] => Orientation::_90l,
        [-1, 0, 0, 1] => Orientation::Horiz,
        [1, 0, 0, -1] => Orientation::Vert,
        [0, 1, 1, 0] => Orientation::UlLr,
        [0, -1, -1, 0] => Orientation::UrLl,
        _ => return None,
    })
}

fn fields_of(track: &[u8]) -> Option<&[u8]> {
    let (_, entry) = boxes(inside(track, &[b"mdia", b"minf", b"stbl", b"stsd"])?.get(8..)?).next()?;
    inside(entry.get(SAMPLE_ENTRY..)?, &[b"fiel"])
}

pub(super) fn tracks(tape: &Tape) -> Option<Numbered> {
    let mut offset = 0u64;
    while let Some((_, _, length)) = header(tape.at(offset)).filter(|(kind, ..)| *kind != b"moov") {
        offset = offset.checked_add(length as u64)?;
    }
    let movie = inside(tape.at(offset), &[b"moov"])?;
    let read = |(_, track)| {
        let own = inside(track, &[b"tkhd"])?;
        let orientation = orientation(own, inside(movie, &[b"mvhd"])?);
        let is_bottom_first = fields_of(track) == Some(&[2, BOTTOM_FIRST]);
        Some((field(own, 12, 2)?.cast_unsigned().into(), Track { orientation, is_bottom_first }))
    };
    Some(boxes(movie).filter(|(kind, _)| *kind == b"trak").filter_map(read).collect())
}
