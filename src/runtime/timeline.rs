//! A stream as the lifetime mechanism sees it: something that holds things until its work is done.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use super::Home;
use crate::driver::{self, Current};
use crate::types::{EventFlags, Locking, Result, error};

/// Released by being dropped, once every timeline that holds it has let go.
pub(crate) type Held = Arc<dyn Holdable>;

pub(crate) trait Holdable: Send + Sync {
    /// Frees it ahead of its drop, if it can be freed in stream order. `stream` is behind all its uses.
    fn free_on(&self, _current: &Current, _stream: &driver::Stream) {}
}

/// Keeps a timeline open. All the objects that stand for one stream share it, and so share one gate.
pub(super) struct Open {
    pub(super) timeline: Arc<Timeline>,
    pub(super) stream: Arc<driver::Stream>,
}

impl Open {
    pub(super) fn new(home: &'static Home, stream: driver::Stream) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let handle = stream.handle();
        let twins =
            if stream.is_borrowed() { home.timelines(|timeline| timeline.handle == handle) } else { Vec::new() };
        twins.iter().find_map(|timeline| timeline.open.upgrade()).unwrap_or_else(|| {
            let (id, stream) = (NEXT_ID.fetch_add(1, Relaxed), Arc::new(stream));
            let (gate, holds) = (Mutex::new(Some(stream.clone())), Mutex::default());
            let open = Arc::new_cyclic(|open| Self {
                timeline: Arc::new(Timeline { id, home, handle, open: open.clone(), gate, holds }),
                stream,
            });
            home.add_timeline(open.timeline.clone());
            open
        })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if !driver::is_forked() {
            self.timeline.close();
        }
    }
}

pub(super) struct Timeline {
    /// Never 0, and never reused.
    pub(super) id: u64,
    pub(super) home: &'static Home,
    handle: u64,
    open: Weak<Open>,
    /// Locked while work is queued, and empty once the stream is closed.
    ///
    /// A launch on a full stream blocks, and meanwhile the driver blocks every other call on that stream,
    /// even a free or a query. So whatever must not block touches the stream only if this is free.
    gate: Mutex<Option<Arc<driver::Stream>>>,
    holds: Mutex<Holds>,
}

#[derive(Default)]
struct Holds {
    /// Held while the stream was busy or capturing, and so not yet behind an event.
    unfenced: Vec<Held>,
    fenced: VecDeque<Batch>,
    closed: bool,
}

struct Batch {
    /// `None` if the stream was closed when no event could be recorded. Only a wait for the context ends that.
    fence: Option<driver::Event>,
    held: Vec<Held>,
}

/// Exclusive use of a stream's queue.
pub(crate) type Gate<'a> = MutexGuard<'a, Option<Arc<driver::Stream>>>;

fn fence(current: &Current, stream: &driver::Stream) -> Result<Option<driver::Event>> {
    if stream.is_capturing(current)? {
        return Ok(None);
    }
    let event = driver::Event::new(current, EventFlags::DISABLE_TIMING.0 as u32)?;
    event.record(current, stream).map(|()| Some(event))
}

impl Timeline {
    #[inline]
    pub(super) fn lock(&self) -> Gate<'_> {
        self.gate.locked()
    }

    /// Runs `work` if the stream can take it right now, outside any capture.
    pub(super) fn if_available(&self, work: impl FnOnce(&Current, &driver::Stream)) {
        if let (Ok(current), Some(gate)) = (self.home.driver.enter(), self.gate.locked_if_free())
            && let Some(stream) = gate.as_deref()
            && stream.is_capturing(&current).is_ok_and(|capturing| !capturing)
        {
            current.beside_captures(|| work(&current, stream));
        }
    }

    /// Keeps `thing` until the work that is queued so far is done.
    pub(super) fn hold(&self, thing: Held) {
        let mut holds = self.holds.locked();
        if !holds.closed {
            holds.unfenced.push(thing);
        } else if let Some(last) = holds.fenced.back_mut() {
            last.held.push(thing);
        } else {
            drop(holds);
            return drop(thing);
        }
        drop(holds);
        self.home.ask_for_sweep();
        self.if_available(|current, stream| self.fence_loose_holds(current, stream));
    }

    /// The gate must be locked, so that no work can get in between the event and what it stands for.
    fn fence_loose_holds(&self, current: &Current, stream: &driver::Stream) {
        if !self.holds.locked().unfenced.is_empty()
            && let Ok(fence @ Some(_)) = fence(current, stream)
        {
            self.holds.locked().push_batch(fence);
        }
    }

    /// Moves what the stream has finished with to `released`, to be dropped with no lock held.
    pub(super) fn settle(&self, current: &Current, released: &mut Vec<Held>) {
        let Some(gate) = self.gate.locked_if_free() else { return };
        if let Some(stream) = gate.as_deref() {
            self.fence_loose_holds(current, stream);
        }
        let has_passed =
            |batch: &Batch| batch.fence.as_ref().is_some_and(|fence| fence.is_done(current).unwrap_or(false));
        let mut holds = self.holds.locked();
        while holds.fenced.front().is_some_and(has_passed) {
            released.extend(holds.fenced.pop_front().into_iter().flat_map(|batch| batch.held));
        }
    }

    /// Leaves a last event in the stream's place, since a wrapped handle may be destroyed from now on.
    fn close(&self) {
        // No call is using the stream any more, so the gate is at most briefly taken.
        let mut gate = self.lock();
        let Some(stream) = gate.take() else { return };
        let last = self.home.driver.enter().and_then(|current| current.beside_captures(|| fence(&current, &stream)));
        let mut holds = self.holds.locked();
        holds.push_batch(last.ok().flatten());
        holds.closed = true;
        self.home.ask_for_sweep();
    }

    /// For a closed stream whose work is known to be done.
    pub(super) fn finish(&self) {
        let batches = std::mem::take(&mut self.holds.locked().fenced);
        self.home.ask_for_sweep();
        drop(batches);
    }

    pub(super) fn is_holding(&self) -> bool {
        !self.holds.locked().is_empty()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.holds.locked().closed
    }

    pub(super) fn is_finished(&self) -> bool {
        let holds = self.holds.locked();
        holds.closed && holds.is_empty()
    }

    pub(super) fn lock_if_idle(&self, current: &Current) -> Option<Gate<'_>> {
        let is_done = |stream: &driver::Stream| Result::Ok(!stream.is_capturing(current)? && stream.is_done(current)?);
        let is_idle =
            |gate: &Gate| gate.as_deref().map_or_else(|| self.is_finished(), |stream| is_done(stream).unwrap_or(false));
        self.gate.locked_if_free().filter(is_idle)
    }

    /// Makes `stream` wait for all the work of this closed one.
    pub(super) fn precede(&self, current: &Current, stream: &driver::Stream) -> Result<()> {
        let holds = self.holds.locked();
        let last = holds.fenced.back().and_then(|batch| batch.fence.as_ref()).filter(|_| holds.closed);
        stream.wait_event(current, last.ok_or_else(|| error!(NOT_READY, "the stream has no last event"))?)
    }

    pub(super) fn held(&self) -> Vec<Held> {
        self.holds.locked().fenced.iter().flat_map(|batch| batch.held.iter().cloned()).collect()
    }
}

impl Holds {
    fn is_empty(&self) -> bool {
        self.unfenced.is_empty() && self.fenced.is_empty()
    }

    fn push_batch(&mut self, fence: Option<driver::Event>) {
        let held = std::mem::take(&mut self.unfenced);
        self.fenced.push_back(Batch { fence, held });
    }
}
