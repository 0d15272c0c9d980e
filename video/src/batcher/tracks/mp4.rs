//! The tracks of MP4 and QuickTime.

use gst_video::VideoOrientationMethod as Orientation;

use super::boxes::{boxes, field, header, inside};
use super::tape::Tape;
use super::timeline::{edit_list, shown_duration};
use super::{BOTTOM_FIRST, Track};

/// The fields of a visual sample entry, after which its own boxes start.
const SAMPLE_ENTRY: usize = 78;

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

fn tracks_in(movie: &[u8]) -> impl Iterator<Item = &[u8]> {
    boxes(movie).filter(|(kind, _)| *kind == b"trak").map(|(_, track)| track)
}

/// The first one that is not just a poster. `None` for a movie in fragments, which may need all its tracks to find their samples.
pub(super) fn only_video(movie: &[u8]) -> Option<&[u8]> {
    let is_video = |track: &&[u8]| inside(track, &[b"mdia", b"hdlr"]).and_then(|it| it.get(8..12)) == Some(b"vide");
    let videos = || tracks_in(movie).filter(is_video).map(|track| (track, shown_duration(track, movie)));
    let least = videos().filter_map(|(_, duration)| duration).max().map(|longest| longest / 5);
    Some(videos().find(|(_, duration)| *duration >= least)?.0).filter(|_| inside(movie, &[b"mvex"]).is_none())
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
    let duration = only_video(movie).and_then(|video| shown_duration(video, movie));
    let read = |track| {
        let own = inside(track, &[b"tkhd"])?;
        Some(Track {
            number: field(own, 12, 2)?.cast_unsigned().into(),
            orientation: orientation(own, inside(movie, &[b"mvhd"])?),
            is_bottom_first: fields_of(track) == Some(&[2, BOTTOM_FIRST]),
            shows_all: edit_list(track).is_none(),
            duration,
        })
    };
    Some(tracks_in(movie).filter_map(read).collect())
}
