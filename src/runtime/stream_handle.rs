//! What all the objects for one `CUstream` share. The last one to go closes it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use super::tasks::{SerialQueue, next_turn};
use super::tracker::{Timeline, Tracker};
use crate::driver::{self, Current};
use crate::ffi::{Owner, SlotGroup};
use crate::sync::{Mutex, rank};
use crate::types::Result;

pub(super) struct StreamHandle {
    pub(super) timeline: Arc<Timeline>,
    pub(super) stream: Arc<driver::Stream>,
    /// The asynchronous calls that have yet to queue their work. Plain calls wait for them, which keeps all the work in
    /// the order of the calls.
    pub(super) submit_queue: Arc<SerialQueue>,
    /// The asynchronous calls whose work is done, and whose results are being made.
    pub(super) completions: Arc<SerialQueue>,
    /// The waiter's lines. Events have their own, since another library could record one again, out of order.
    pub(super) own_line: u64,
    pub(super) events_line: u64,
    /// What keeps a borrowed handle valid: one for each object that wraps it.
    pub(super) owners: Mutex<Vec<Weak<Owner>>>,
    /// Locked while the stream joins a capture, and for as long as one that it begins may yet be undone.
    pub(super) capture_start: Mutex<(), rank::CaptureStart>,
    /// How many of the program's objects stand for it.
    pub(super) objects: AtomicUsize,
    /// Those objects' slots. Each borrower is a call that is under way.
    pub(super) calls: Arc<SlotGroup>,
    /// Whether another library queues work on it between our calls, which an asynchronous call must not let overtake.
    pub(super) is_lent: AtomicBool,
    pub(super) known_flags_and_priority: OnceLock<(u32, i32)>,
    tracker: &'static Tracker,
    table: &'static StreamTable,
}

type OpenStream = (Weak<StreamHandle>, Arc<SerialQueue>);

/// A context's open streams, by their handles.
#[derive(Default)]
pub(super) struct StreamTable(Mutex<HashMap<u64, OpenStream>>);

impl StreamHandle {
    /// Keeps the handle valid. `None` once every object for it has gone.
    pub(super) fn owner(&self) -> Option<Arc<Owner>> {
        self.owners.lock().iter().find_map(Weak::upgrade)
    }

    /// `None` during a capture, which asking would invalidate.
    pub(super) fn flags_and_priority(&self, current: &Current) -> Result<Option<(u32, i32)>> {
        if self.known_flags_and_priority.get().is_none() && !self.stream.is_capturing(current)? {
            let _ = self.known_flags_and_priority.set(self.stream.flags_and_priority(current)?);
        }
        Ok(self.known_flags_and_priority.get().copied())
    }
}

impl StreamTable {
    pub(super) fn find(&self, handle: u64) -> Option<Arc<StreamHandle>> {
        self.0.lock().get(&handle)?.0.upgrade()
    }

    pub(super) fn open(
        &'static self,
        tracker: &'static Tracker,
        current: &Current,
        stream: driver::Stream,
    ) -> Result<Arc<StreamHandle>> {
        if let Some(known) = stream.is_borrowed().then(|| self.find(stream.handle())).flatten() {
            return Ok(known);
        }
        let stream = Arc::new(stream);
        let (submit_queue, completions, owners, capture_start, objects, calls) = Default::default();
        let new = Arc::new(StreamHandle {
            timeline: tracker.open_stream(current, stream.clone())?,
            own_line: next_turn(),
            events_line: next_turn(),
            is_lent: stream.is_borrowed().into(),
            known_flags_and_priority: OnceLock::new(),
            table: self,
            stream,
            submit_queue,
            completions,
            owners,
            capture_start,
            objects,
            calls,
            tracker,
        });
        self.0.lock().insert(new.stream.handle(), (Arc::downgrade(&new), new.submit_queue.clone()));
        Ok(new)
    }

    /// Waits until every asynchronous call has queued its work.
    pub(super) fn wait_for_submit_queues(&self) -> Result<()> {
        let busy: Vec<_> =
            self.0.lock().values().map(|(_, queue)| queue).filter(|it| !it.is_empty()).cloned().collect();
        busy.iter().try_for_each(|queue| queue.wait())
    }
}

impl Drop for StreamHandle {
    fn drop(&mut self) {
        if !driver::is_forked() {
            let (mut table, handle) = (self.table.0.lock(), self.stream.handle());
            // The handle may have been wrapped again by now.
            if table.get(&handle).is_some_and(|(known, _)| known.strong_count() == 0) {
                table.remove(&handle);
            }
            drop(table);
            self.tracker.close_stream(&self.timeline);
        }
    }
}
