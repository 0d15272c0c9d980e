//! The tracks of MP4 and QuickTime (ISO/IEC 14496-12).

use gst_video::VideoOrientationMethod as Orientation;

use super::tape::Tape;
use super::{BOTTOM_FIRST, Track};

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
        [1, 0, 0, 1] => Orientation::Identity,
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

/// From a movie's, a track's or a medium's header. `None` if that leaves it open.
fn duration(header: &[u8], offset: usize, scale_from: &[u8]) -> Option<gst::ClockTime> {
    let (high, low) = (field(header, offset, 2)?.cast_unsigned(), field(header, offset, 3)?.cast_unsigned());
    let ticks = if header[0] == 0 { low.into() } else { u64::from(high) << 32 | u64::from(low) };
    let scale = field(scale_from, 12, 2).filter(|scale| *scale > 0 && ticks > 0 && high != u32::MAX)?;
    gst::ClockTime::try_from_seconds_f64(ticks as f64 / f64::from(scale)).ok()
}

/// A track's own duration follows its edit list, which may reach past its samples.
fn shown_duration(track: &[u8], movie: &[u8]) -> Option<gst::ClockTime> {
    let medium = inside(track, &[b"mdia", b"mdhd"])?;
    let shown = duration(inside(track, &[b"tkhd"])?, 20, inside(movie, &[b"mvhd"])?);
    shown.into_iter().chain(duration(medium, 16, medium)).min()
}

fn tracks_in(movie: &[u8]) -> impl Iterator<Item = &[u8]> {
    boxes(movie).filter(|(kind, _)| *kind == b"trak").map(|(_, track)| track)
}

/// The first one that is not just a poster. `None` for a movie in fragments, which may need all its tracks to find their samples.
fn only_video(movie: &[u8]) -> Option<&[u8]> {
    let is_video = |track: &&[u8]| inside(track, &[b"mdia", b"hdlr"]).and_then(|it| it.get(8..12)) == Some(b"vide");
    let videos = || tracks_in(movie).filter(is_video).map(|track| (track, shown_duration(track, movie)));
    let least = videos().filter_map(|(_, duration)| duration).max().map(|longest| longest / 5);
    Some(videos().find(|(_, duration)| *duration >= least)?.0).filter(|_| inside(movie, &[b"mvex"]).is_none())
}

/// The bytes to write into a `moov` box, at their offsets, so that it has no duration and no track but the video.
pub(super) fn edits(whole: &[u8]) -> Option<Vec<(usize, &'static [u8])>> {
    let offset_of = |part: &[u8]| part.as_ptr().addr() - whole.as_ptr().addr();
    let movie = inside(whole, &[b"moov"])?;
    let (video, own) = (only_video(movie)?, inside(movie, &[b"mvhd"])?);
    let stated = own.get(if *own.first()? == 0 { 16..20 } else { 24..32 })?;
    let others = boxes(movie).filter(|(kind, track)| *kind == b"trak" && !std::ptr::eq(*track, video));
    let hidden = others.map(|(kind, _)| (offset_of(kind), b"free".as_slice()));
    Some(hidden.chain([(offset_of(stated), &[0; 8][..stated.len()])]).collect())
}

/// The offset and the length of the `moov` box.
pub(super) fn find_movie(tape: &Tape) -> Option<(u64, usize)> {
    let mut offset = 0u64;
    loop {
        match header(tape.at(offset))? {
            (b"moov", _, length) => return Some((offset, length)),
            (_, _, length) => offset = offset.checked_add(length as u64)?,
        }
    }
}

pub(super) fn tracks(tape: &Tape) -> Option<Vec<Track>> {
    let movie = inside(tape.at(find_movie(tape)?.0), &[b"moov"])?;
    let video = only_video(movie);
    let read = |track| {
        let own = inside(track, &[b"tkhd"])?;
        Some(Track {
            number: field(own, 12, 2)?.cast_unsigned().into(),
            orientation: orientation(own, inside(movie, &[b"mvhd"])?),
            is_bottom_first: fields_of(track) == Some(&[2, BOTTOM_FIRST]),
            shows_all: inside(track, &[b"edts", b"elst"]).is_none(),
            duration: video.and_then(|video| shown_duration(video, movie)),
        })
    };
    Some(tracks_in(movie).filter_map(read).collect())
}
