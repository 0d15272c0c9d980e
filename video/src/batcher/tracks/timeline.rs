//! Which of an MP4 track's samples are shown, and for how long.

use super::boxes::{field, inside};
use super::unsigned;

pub(super) struct Edit {
    /// In the movie's ticks.
    duration: u64,
    /// In the track's ticks. `None` for a pause.
    pub(super) start: Option<u64>,
}

pub(super) fn edit_list(track: &[u8]) -> Option<&[u8]> {
    inside(track, &[b"edts", b"elst"])
}

/// Without any pauses at the end.
pub(super) fn edits_in(list: &[u8]) -> Vec<Edit> {
    let width = if list.first() == Some(&1) { 8 } else { 4 };
    let read = |entry: &[u8]| Edit {
        duration: unsigned(&entry[..width]),
        start: (entry[width] < 0x80).then(|| unsigned(&entry[width..2 * width])),
    };
    let (count, entries) = (list.get(4..8).map_or(0, unsigned), list.get(8..).unwrap_or_default());
    let mut edits: Vec<_> = entries.chunks_exact(2 * width + 4).take(count as usize).map(read).collect();
    edits.truncate(edits.iter().rposition(|edit| edit.start.is_some()).map_or(0, |last| last + 1));
    edits
}

/// On the scale of a movie's or a medium's header.
fn time(ticks: f64, header: &[u8]) -> Option<gst::ClockTime> {
    gst::ClockTime::try_from_seconds_f64(ticks / f64::from(field(header, 12, 2)?)).ok()
}

/// How long all the samples last, in the track's ticks.
pub(super) fn stored_ticks(track: &[u8]) -> Option<u64> {
    let runs = inside(track, &[b"mdia", b"minf", b"stbl", b"stts"])?.get(8..)?.chunks_exact(8);
    // A last sample of no length would start at the end.
    Some(runs.map(|run| unsigned(&run[..4]) * unsigned(&run[4..]).max(1)).fold(0, u64::saturating_add))
}

/// It goes by the samples, since FFmpeg overstates the headers' durations for a variable frame rate.
pub(super) fn shown_duration(track: &[u8], movie: &[u8]) -> Option<gst::ClockTime> {
    let stored = stored_ticks(track)? as f64;
    let edits = edits_in(edit_list(track).unwrap_or_default());
    let skipped = edits.iter().find_map(|edit| edit.start).unwrap_or(0) as f64;
    let listed = Some(edits.iter().map(|edit| edit.duration as f64).sum()).filter(|sum| *sum > 0.0);
    let listed = listed.and_then(|ticks| time(ticks, inside(movie, &[b"mvhd"])?));
    time((stored - skipped).max(0.0), inside(track, &[b"mdia", b"mdhd"])?).into_iter().chain(listed).min()
}
