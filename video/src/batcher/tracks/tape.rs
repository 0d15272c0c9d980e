//! A copy of the parts of a file that an element has read.

use std::sync::Arc;

use gst::prelude::*;

use crate::sync::Mutex;

#[derive(Default)]
pub(super) struct Tape {
    /// Each with its offset in the file. A demuxer skips what it does not need.
    runs: Vec<(u64, Vec<u8>)>,
    /// The offset of the next buffer that is pushed.
    position: u64,
}

impl Tape {
    /// All that was read in one run from there on.
    pub(super) fn at(&self, offset: u64) -> &[u8] {
        let rests = self.runs.iter().filter_map(|(start, run)| run.get(offset.checked_sub(*start)? as usize..));
        rests.max_by_key(|rest| rest.len()).unwrap_or_default()
    }

    fn add(&mut self, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some((start, run)) if (*start..=*start + run.len() as u64).contains(&self.position) => {
                let known = run.len() - (self.position - *start) as usize;
                run.extend_from_slice(bytes.get(known..).unwrap_or_default());
            }
            _ => self.runs.push((self.position, bytes.into())),
        }
        self.position += bytes.len() as u64;
    }

    fn record(&mut self, info: &gst::PadProbeInfo) {
        if let Some(gst::EventView::Segment(event)) = info.event().map(|event| event.view())
            && let Some(start) = event.segment().downcast_ref::<gst::format::Bytes>().and_then(|it| it.start())
        {
            self.position = *start;
        }
        if let Some(bytes) = info.buffer().and_then(|buffer| buffer.map_readable().ok()) {
            if info.mask.contains(gst::PadProbeType::PULL) {
                self.position = info.offset;
            }
            self.add(&bytes);
        }
    }
}

pub(super) struct Recorder(Arc<Mutex<Option<Tape>>>);

impl Recorder {
    pub(super) fn on(inlet: &gst::Pad) -> Self {
        let tape = Arc::new(Mutex::new(Some(Tape::default())));
        let recorder = Self(tape.clone());
        inlet.add_probe(gst::PadProbeType::BUFFER | gst::PadProbeType::EVENT_DOWNSTREAM, move |_, info| {
            let recorded = tape.lock().as_mut().map(|tape| tape.record(info));
            recorded.map_or(gst::PadProbeReturn::Remove, |()| gst::PadProbeReturn::Ok)
        });
        recorder
    }

    pub(super) fn stop(&self) -> Option<Tape> {
        self.0.lock().take()
    }
}
