//! Finds the first whole picture of a video that has no key frame first, or no IDR frame, as in a cut from a broadcast or a camera.

use super::headers::sequences;
use super::slices::{self, Slice, is_shown_before};
use super::sps::SliceSyntax;
use super::units::{Codec, read_each};
use super::{mpeg, sei};

/// How many frames are waited for a place to start. A camera that refreshes its picture a stripe at a time may never mark one,
/// and a live source would then give neither a frame nor an error.
pub(super) const PATIENCE: u32 = 3600;

#[derive(Clone, Copy)]
enum Stage {
    /// With the frames that have gone by.
    Waiting(u32),
    /// The picture is whole after this many more reference frames.
    Refreshing(u32),
    /// With the first whole picture's place in the order of display. Earlier pictures may still follow it.
    Whole(Option<u32>),
    /// The same for the other codecs, which tell those by their kind.
    AtEntry,
}

pub(super) enum Verdict {
    /// The decoder has no use for it.
    Skip,
    /// Later frames need it to be decoded. It has its place in the order of display, if that may yet come after the start.
    Hide(Option<u32>),
    Show,
    ShowTheRest,
    GiveUp,
}

pub(super) struct Start {
    stage: Stage,
    syntax: Option<SliceSyntax>,
    /// The last picture of H.264, if it started a reference frame.
    reference: Option<Slice>,
    /// Set where H.264 is first decoded, if that is no IDR frame.
    pub(super) entry: Option<Slice>,
}

impl Start {
    pub(super) fn new() -> Self {
        Self { stage: Stage::Waiting(0), syntax: None, reference: None, entry: None }
    }

    pub(super) fn is_awaited(&self) -> bool {
        matches!(self.stage, Stage::Waiting(1..))
    }

    /// For a picture that was hidden with that place.
    pub(super) fn shows(&self, order: u32) -> bool {
        matches!(self.stage, Stage::Whole(first) if is_shown_before(first, Some(order)))
    }

    pub(super) fn judge(&mut self, caps: &gst::StructureRef, frame: &[u8], is_key: bool) -> Verdict {
        match Codec::of(caps) {
            Some(Codec::H264) => self.judge_h264(caps, frame),
            Some(Codec::H265) => self.judge_h265(caps, frame),
            None if caps.name() == "video/mpeg" => self.judge_mpeg(caps, frame, is_key),
            None => Verdict::ShowTheRest,
        }
    }

    fn pass_over(&mut self, gone: u32, caps: &gst::StructureRef, frame: &[u8]) -> Verdict {
        if gone == PATIENCE {
            return Verdict::GiveUp;
        }
        self.stage = Stage::Waiting(gone + 1);
        // A parser may put the only parameter sets in the first frame.
        let has_sets = !caps.has_field("codec_data") && !sequences(caps, frame).is_empty();
        if has_sets { Verdict::Hide(None) } else { Verdict::Skip }
    }

    fn judge_h264(&mut self, caps: &gst::StructureRef, frame: &[u8]) -> Verdict {
        self.syntax = sequences(caps, frame).pop().map_or(self.syntax, |sequence| sequence.slices);
        let Some(syntax) = self.syntax else { return Verdict::ShowTheRest };
        let slices = read_each(caps, frame, |_, unit| slices::read(unit, syntax));
        let Some(&slice) = slices.first() else { return Verdict::Show };
        let is_second_field =
            self.reference.take().is_some_and(|last| last.number == slice.number && last.is_bottom != slice.is_bottom);
        self.reference = Some(slice).filter(|_| slice.is_reference && !is_second_field);
        let left = match self.stage {
            _ if slice.is_idr => return Verdict::ShowTheRest,
            Stage::Waiting(gone) => {
                let stated = read_each(caps, frame, |_, unit| sei::recovery_count(unit)).pop();
                // A camera may code just the stripe that it refreshes as an intra slice.
                let of_intra = slices.iter().all(|it| it.is_intra || it.is_bottom != slice.is_bottom).then_some(0);
                let Some(left) = stated.or(of_intra) else { return self.pass_over(gone, caps, frame) };
                self.entry = Some(slice);
                left
            }
            // It goes with its first field.
            _ if is_second_field => return Verdict::Show,
            Stage::Refreshing(_) if !slice.is_reference => return Verdict::Skip,
            Stage::Refreshing(left) => left - 1,
            Stage::Whole(first) if is_shown_before(slice.order, first) => {
                return if slice.is_reference { Verdict::Hide(None) } else { Verdict::Skip };
            }
            _ => return Verdict::ShowTheRest,
        };
        self.stage = if left == 0 { Stage::Whole(slice.order) } else { Stage::Refreshing(left) };
        if left == 0 { Verdict::Show } else { Verdict::Hide(slice.order) }
    }

    fn judge_mpeg(&mut self, caps: &gst::StructureRef, frame: &[u8], is_key: bool) -> Verdict {
        match self.stage {
            Stage::Waiting(gone) if !is_key => return self.pass_over(gone, caps, frame),
            Stage::Waiting(_) if !mpeg::starts_closed_group(caps, frame) => self.stage = Stage::AtEntry,
            Stage::AtEntry if mpeg::is_bidirectional(caps, frame) => return Verdict::Skip,
            _ => return Verdict::ShowTheRest,
        }
        Verdict::Show
    }

    /// The types of its units are in table 7-1 of H.265.
    fn judge_h265(&mut self, caps: &gst::StructureRef, frame: &[u8]) -> Verdict {
        let kinds = read_each(caps, frame, |_, unit| unit.first().map(|header| header >> 1).filter(|kind| *kind < 32));
        match (self.stage, kinds.first()) {
            (_, None) => return Verdict::Show,
            (Stage::Waiting(_), Some(16..=21)) => self.stage = Stage::AtEntry,
            (Stage::Waiting(gone), _) => return self.pass_over(gone, caps, frame),
            // These leading pictures need frames from before the entry, and those of types 6 and 7 do not.
            (Stage::AtEntry, Some(8 | 9)) => return Verdict::Skip,
            (Stage::AtEntry, Some(6 | 7)) => {}
            _ => return Verdict::ShowTheRest,
        }
        Verdict::Show
    }
}
