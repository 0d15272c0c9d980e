//! A copy of the parts of a file that an element has read.

use std::ops::Range;
use std::sync::Arc;

use gst::prelude::*;

use crate::sync::{Mutex, Recording};

#[derive(Default)]
pub(super) struct Tape {
    /// Each with its offset in the file. A demuxer skips what it does not need.
    runs: Vec<(u64, Vec<u8>)>,
    /// Of all the buffers that it has had.
    size: usize,
    /// What has come, and has not gone on to the element.
    pub(super) due: Range<u64>,
}

impl Tape {
    /// All that was read in one run from there on.
    pub(super) fn at(&self, offset: u64) -> &[u8] {
        let rests = self.runs.iter().filter_map(|(start, run)| run.get(offset.checked_sub(*start)? as usize..));
        rests.max_by_key(|rest| rest.len()).unwrap_or_default()
    }

    pub(super) fn due_bytes(&self) -> &[u8] {
        &self.at(self.due.start)[..(self.due.end - self.due.start) as usize]
    }

    fn seek(&mut self, offset: u64) {
        self.due = offset..offset;
    }

    fn add(&mut self, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some((start, run)) if (*start..=*start + run.len() as u64).contains(&self.due.end) => {
                let known = run.len() - (self.due.end - *start) as usize;
                run.extend_from_slice(bytes.get(known..).unwrap_or_default());
            }
            _ => self.runs.push((self.due.end, bytes.into())),
        }
        self.due.end += bytes.len() as u64;
        self.size += bytes.len();
    }

    fn record(&mut self, info: &gst::PadProbeInfo) {
        if let Some(gst::EventView::Segment(event)) = info.event().map(|event| event.view())
            && let Some(start) = event.segment().downcast_ref::<gst::format::Bytes>().and_then(|it| it.start())
        {
            self.seek(*start);
        }
        if let Some(bytes) = info.buffer().and_then(|buffer| buffer.map_readable().ok()) {
            if info.mask.contains(gst::PadProbeType::PULL) {
                self.seek(info.offset);
            }
            self.add(&bytes);
        }
    }
}

/// It gives up, and frees its tape, once more than its limit of bytes has come.
pub(super) struct Recorder(Arc<Mutex<Option<Tape>, Recording>>);

impl Recorder {
    pub(super) fn on(inlet: &gst::Pad, limit: usize) -> Self {
        Self::with_filter(inlet, limit, |_, _, _| true)
    }

    /// `pass` may replace a buffer. If it returns false, the buffer is dropped and its bytes stay due.
    pub(super) fn with_filter(
        inlet: &gst::Pad,
        limit: usize,
        pass: impl Fn(&gst::Pad, &Tape, &mut gst::Buffer) -> bool + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Mutex::new(Some(Tape::default())));
        let recorder = Self(shared.clone());
        inlet.add_probe(gst::PadProbeType::BUFFER | gst::PadProbeType::EVENT_DOWNSTREAM, move |inlet, info| {
            let mut slot = shared.lock();
            slot.take_if(|tape| tape.size > limit);
            let Some(tape) = slot.as_mut() else { return gst::PadProbeReturn::Remove };
            tape.record(info);
            match info.buffer_mut().map(|buffer| pass(inlet, tape, buffer)) {
                // With `Drop` on a sink pad, GStreamer 1.22 would free the buffer again.
                Some(false) => return gst::PadProbeReturn::Handled,
                Some(true) => tape.seek(tape.due.end),
                None => {}
            }
            gst::PadProbeReturn::Ok
        });
        recorder
    }

    pub(super) fn stop(&self) -> Option<Tape> {
        self.0.lock().take()
    }

    pub(super) fn restart(&self) -> Option<Tape> {
        self.0.lock().replace(Tape::default())
    }
}
