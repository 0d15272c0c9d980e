//! The tracks of Matroska and WebM (RFC 9559).

use gst_video::VideoOrientationMethod as Orientation;

use super::tape::Tape;
use super::{BOTTOM_FIRST, Track, avi, unsigned};

const SEGMENT: u64 = 0x1853_8067;
const SEEK_HEAD: u64 = 0x114d_9b74;
const SEEK_ID: u64 = 0x53ab;
const SEEK_POSITION: u64 = 0x53ac;
const TRACKS: u64 = 0x1654_ae6b;
const TRACK_ENTRY: u64 = 0xae;
const TRACK_NUMBER: u64 = 0xd7;
const CODEC_PRIVATE: u64 = 0x63a2;
const VIDEO: u64 = 0xe0;
const FIELD_ORDER: u64 = 0x9d;
const PROJECTION: u64 = 0x7670;
const PROJECTION_TYPE: u64 = 0x7671;
/// Yaw, pitch and roll.
const POSE: [u64; 3] = [0x7673, 0x7674, 0x7675];
const UNDETERMINED: u64 = 2;

fn float(bytes: &[u8]) -> f64 {
    let bits = unsigned(bytes);
    if bytes.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// An element's ID, the length of its header, and its whole length.
fn header(bytes: &[u8]) -> Option<(u64, usize, usize)> {
    let number = |at: usize| bytes.get(at..at + 1 + bytes.get(at).filter(|it| **it != 0)?.leading_zeros() as usize);
    let id = number(0)?;
    let size = number(id.len())?;
    let start = id.len() + size.len();
    Some((unsigned(id), start, start + (unsigned(size) ^ 1 << (7 * size.len())) as usize))
}

/// The ID and the contents of each.
fn elements(mut bytes: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || {
        let (id, start, end) = header(bytes)?;
        Some((id, &bytes.split_off(..end)?[start..]))
    })
}

fn inside<'a>(bytes: &'a [u8], path: &[u64]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, step| Some(elements(bytes).find(|(id, _)| id == step)?.1))
}

/// In a panorama, the pose is where the viewer looks.
fn orientation(projection: &[u8]) -> Option<Orientation> {
    use Orientation::{_90l, _90r, _180, Horiz, Identity, UlLr, UrLl, Vert};
    let quarters = |id| {
        let degrees = inside(projection, &[id]).map_or(0.0, float);
        (degrees % 90.0 == 0.0).then_some((degrees / 90.0).rem_euclid(4.0) as usize)
    };
    let is_flat = inside(projection, &[PROJECTION_TYPE]).is_none_or(|kind| unsigned(kind) == 0);
    match POSE.map(quarters) {
        [Some(0), Some(0), Some(roll)] if is_flat => [Identity, _90l, _180, _90r].get(roll).copied(),
        [Some(2), Some(0), Some(roll)] if is_flat => [Horiz, UlLr, Vert, UrLl].get(roll).copied(),
        _ => None,
    }
}

fn track((_, entry): (u64, &[u8])) -> Option<Track> {
    let is_bottom_first = match inside(entry, &[VIDEO, FIELD_ORDER]).map(unsigned) {
        // A track that came from AVI may have kept its format.
        None | Some(UNDETERMINED) => inside(entry, &[CODEC_PRIVATE]).is_some_and(avi::is_bottom_first),
        Some(order) => order == u64::from(BOTTOM_FIRST),
    };
    let orientation = inside(entry, &[VIDEO, PROJECTION]).and_then(orientation);
    Some(Track { number: unsigned(inside(entry, &[TRACK_NUMBER])?), orientation, is_bottom_first, ..Track::default() })
}

/// The offset of a segment's first element.
fn segment_start(tape: &Tape) -> Option<u64> {
    let offset = in_order(tape, 0, SEGMENT)?;
    Some(offset + header(tape.at(offset))?.1 as u64)
}

fn in_order(tape: &Tape, mut offset: u64, wanted: u64) -> Option<u64> {
    loop {
        match header(tape.at(offset))? {
            (id, ..) if id == wanted => return Some(offset),
            (_, _, length) => offset = offset.checked_add(length as u64)?,
        }
    }
}

/// An editor moves the tracks to the end if they grow, and then only an index leads there, perhaps by way of a second one.
fn find_tracks(tape: &Tape) -> Option<u64> {
    let start = segment_start(tape)?;
    let listed = |index, wanted| {
        let mut entries = elements(inside(tape.at(index), &[SEEK_HEAD])?).map(|(_, entry)| entry);
        let entry = entries.find(|entry| inside(entry, &[SEEK_ID]).map(unsigned) == Some(wanted))?;
        start.checked_add(unsigned(inside(entry, &[SEEK_POSITION])?))
    };
    in_order(tape, start, TRACKS).or_else(|| {
        let index = in_order(tape, start, SEEK_HEAD)?;
        listed(index, TRACKS).or_else(|| listed(listed(index, SEEK_HEAD)?, TRACKS))
    })
}

pub(super) fn tracks(tape: &Tape) -> Option<Vec<Track>> {
    let entries = elements(inside(tape.at(find_tracks(tape)?), &[TRACKS])?);
    Some(entries.filter(|(id, _)| *id == TRACK_ENTRY).filter_map(track).collect())
}
