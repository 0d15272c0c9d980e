//! Finds the first whole picture of a video that has no key frame first, or no IDR frame, as in a cut from a broadcast or a camera.

use super::headers::sequences;
use super::sei;
use super::slices::{self, Slice, is_shown_before};
use super::sps::SliceSyntax;
use super::units::{Codec, read_each};

/// A camera may refresh its picture a stripe at a time, and mark no frame as a start. This many frames are waited for
/// one, and as many again for the refresh.
const PATIENCE: u32 = 300;

#[derive(Clone, Copy)]
enum Stage {
    /// With the frames that have gone by.
    Waiting(u32),
    /// The picture is whole after `left` more reference frames than the one of that number.
    Refreshing { left: u32, number: u32 },
    /// Pictures that are shown before this first whole one may still follow it.
    Whole(Slice),
    /// The same for H.265, which names those.
    AtEntry,
}

pub(super) enum Verdict {
    /// The decoder has no use for it.
    Skip,
    /// Later frames need it to be decoded. It has its place in the order of display, if that may yet come after the start.
    Hide(Option<u32>),
    Show,
    ShowTheRest,
}

pub(super) struct Start {
    stage: Stage,
    syntax: Option<SliceSyntax>,
    /// Set where H.264 is first decoded, if that is no IDR frame.
    pub(super) entry: Option<Slice>,
}

impl Start {
    pub(super) fn new() -> Self {
        Self { stage: Stage::Waiting(0), syntax: None, entry: None }
    }

    /// For a picture that was hidden with that place.
    pub(super) fn shows(&self, order: u32) -> bool {
        matches!(self.stage, Stage::Whole(first) if is_shown_before(first.order, Some(order)))
    }

    pub(super) fn judge(&mut self, caps: &gst::StructureRef, frame: &[u8], is_key: bool) -> Verdict {
        match Codec::of(caps) {
            Some(Codec::H264) => self.judge_h264(caps, frame),
            Some(Codec::H265) => self.judge_h265(caps, frame),
            None => match self.stage {
                Stage::Waiting(gone @ ..PATIENCE) if !is_key && caps.name() == "video/mpeg" => {
                    self.pass_over(gone, caps, frame)
                }
                _ => Verdict::ShowTheRest,
            },
        }
    }

    fn pass_over(&mut self, gone: u32, caps: &gst::StructureRef, frame: &[u8]) -> Verdict {
        self.stage = Stage::Waiting(gone.saturating_add(1));
        // A parser may put the only parameter sets in the first frame.
        let has_sets = !caps.has_field("codec_data") && !sequences(caps, frame).is_empty();
        if has_sets { Verdict::Hide(None) } else { Verdict::Skip }
    }

    fn judge_h264(&mut self, caps: &gst::StructureRef, frame: &[u8]) -> Verdict {
        self.syntax = sequences(caps, frame).pop().map_or(self.syntax, |sequence| sequence.slices);
        let Some(syntax) = self.syntax else { return Verdict::ShowTheRest };
        let Some(&slice) = read_each(caps, frame, |_, unit| slices::read(unit, syntax)).first() else {
            return Verdict::Show;
        };
        let left = match self.stage {
            _ if slice.is_idr => return Verdict::ShowTheRest,
            Stage::Waiting(gone) => {
                let stated = read_each(caps, frame, |_, unit| sei::recovery_count(unit)).pop();
                let guessed = if slice.is_intra { Some(0) } else { (gone >= PATIENCE).then_some(PATIENCE) };
                let Some(left) = stated.or(guessed) else { return self.pass_over(gone, caps, frame) };
                self.entry = Some(slice);
                left
            }
            Stage::Refreshing { number, .. } if !slice.is_reference || slice.number == number => {
                return Verdict::Hide(slice.order);
            }
            Stage::Refreshing { left, .. } => left - 1,
            Stage::Whole(first) if is_shown_before(slice.order, first.order) => return Verdict::Hide(None),
            Stage::Whole(first) if slice.number == first.number => return Verdict::Show,
            _ => return Verdict::ShowTheRest,
        };
        self.stage = if left == 0 { Stage::Whole(slice) } else { Stage::Refreshing { left, number: slice.number } };
        if left == 0 { Verdict::Show } else { Verdict::Hide(slice.order) }
    }

    /// The types of its units are in table 7-1 of H.265.
    fn judge_h265(&mut self, caps: &gst::StructureRef, frame: &[u8]) -> Verdict {
        let kinds = read_each(caps, frame, |_, unit| unit.first().map(|header| header >> 1).filter(|kind| *kind < 32));
        match (self.stage, kinds.first()) {
            (_, None) => return Verdict::Show,
            (Stage::Waiting(_), Some(16..=21)) => self.stage = Stage::AtEntry,
            (Stage::Waiting(gone @ ..PATIENCE), _) => return self.pass_over(gone, caps, frame),
            (Stage::Waiting(gone), _) if gone < 2 * PATIENCE => {
                self.stage = Stage::Waiting(gone + 1);
                return Verdict::Hide(None);
            }
            // These leading pictures need frames from before the entry, and those of types 6 and 7 do not.
            (Stage::AtEntry, Some(8 | 9)) => return Verdict::Skip,
            (Stage::AtEntry, Some(6 | 7)) => {}
            _ => return Verdict::ShowTheRest,
        }
        Verdict::Show
    }
}
