//! A stream as the lifetime mechanism sees it: something that holds things until its work is done.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Instant;

use super::Home;
use super::backlog::Backlog;
use super::bulk::Bulk;
use super::completion::Completions;
use crate::driver::{self, Current};
use crate::ffi::Owner;
use crate::types::{Locking, Result, ensure, error};

/// A stream's events are made with it, since making one can block. When all are in use, holds share the next.
const FENCES: usize = 8;

/// A stream with less work than this is far from full. That takes about a thousand launches, or fewer long batches.
const ROOMY: u64 = 200;

/// Never 0, and never reused.
pub(crate) type StreamId = u64;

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
    pub(super) completions: Completions,
    /// What keeps a borrowed handle valid: one for each object that wraps it.
    pub(super) owners: Mutex<Vec<Weak<Owner>>>,
}

impl Open {
    pub(super) fn find(home: &Home, handle: u64) -> Option<Arc<Self>> {
        home.timelines(|timeline| timeline.handle == handle).iter().find_map(|timeline| timeline.open.upgrade())
    }

    pub(super) fn new(home: &'static Home, current: &Current, stream: driver::Stream) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let handle = stream.handle();
        if let Some(open) = stream.is_borrowed().then(|| Self::find(home, handle)).flatten() {
            return Ok(open);
        }
        let fences = (0..FENCES).map(|_| driver::Event::untimed(current));
        let holds = Mutex::new(Holds { spare_fences: fences.collect::<Result<_>>()?, ..Holds::default() });
        let (id, stream) = (NEXT_ID.fetch_add(1, Relaxed), Arc::new(stream));
        let gate = Mutex::new(Some(stream.clone()));
        let completions = Completions::new(current)?;
        let open = Arc::new_cyclic(|open| {
            let (open, is_shared) = (open.clone(), stream.is_borrowed().into());
            let (backlog, queued, passed, followed) = Default::default();
            let timeline =
                Timeline { id, home, handle, is_shared, open, gate, holds, backlog, queued, passed, followed };
            Self { timeline: Arc::new(timeline), stream, completions, owners: Mutex::default() }
        });
        home.add_timeline(open.timeline.clone());
        Ok(open)
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if !driver::is_forked() {
            self.timeline.home.abandon_capture(self.timeline.id, &self.stream);
            self.timeline.close();
        }
    }
}

pub(super) struct Timeline {
    pub(super) id: StreamId,
    pub(super) home: &'static Home,
    handle: u64,
    /// Whether others have the handle. Then it gets work that the counts below miss.
    is_shared: AtomicBool,
    open: Weak<Open>,
    /// Locked while work is queued, and empty once the stream is closed.
    ///
    /// A launch on a full stream blocks, and meanwhile the driver blocks every other call on that stream,
    /// even a free or a query. So whatever must not block touches the stream only if this is free.
    gate: Mutex<Option<Arc<driver::Stream>>>,
    holds: Mutex<Holds>,
    pub(super) backlog: Arc<Backlog>,
    /// How often it has been given work, and how much of that is known to be done.
    queued: AtomicU64,
    passed: AtomicU64,
    /// The stream that last waited for this one, and for how much of its work.
    followed: Mutex<(StreamId, u64)>,
}

#[derive(Default)]
struct Holds {
    /// Not yet behind an event, because the stream was busy or capturing, or had no event to spare.
    unfenced: Vec<Held>,
    bulk: Bulk,
    fenced: VecDeque<Batch>,
    spare_fences: Vec<driver::Event>,
    /// Set while an `IdleGate` exists.
    known_idle: bool,
    closed: bool,
}

struct Batch {
    /// `None` if the stream was closed when no event could be recorded. Only a wait for the context ends that.
    fence: Option<driver::Event>,
    held: Vec<Held>,
}

/// Exclusive use of a stream's queue.
pub(crate) type Gate<'a> = MutexGuard<'a, Option<Arc<driver::Stream>>>;

/// Keeps work off a stream that was found idle, for a call that may take long.
pub(super) struct IdleGate<'a>(&'a Timeline, Gate<'a>);

impl Drop for IdleGate<'_> {
    fn drop(&mut self) {
        let mut holds = self.0.holds.locked();
        holds.known_idle = false;
        if holds.closed {
            self.1.take();
        }
    }
}

impl Timeline {
    #[inline]
    pub(super) fn lock(&self) -> Gate<'_> {
        self.gate.locked()
    }

    #[inline(always)]
    pub(super) fn lock_for_work(&self) -> Gate<'_> {
        let gate = self.lock();
        self.queued.store(self.queued() + 1, Relaxed);
        gate
    }

    /// The gate, if it is free and an event can be recorded without waiting for room.
    pub(super) fn lock_if_roomy(&self) -> Option<Gate<'_>> {
        self.gate.locked_if_free().filter(|_| self.queued().saturating_sub(self.passed.load(Relaxed)) < ROOMY)
    }

    pub(super) fn lock_before(&self, deadline: Instant) -> Option<Gate<'_>> {
        loop {
            match self.gate.locked_if_free() {
                None if Instant::now() < deadline => std::thread::yield_now(),
                gate => return gate,
            }
        }
    }

    pub(super) fn is_gate_free(&self) -> bool {
        self.gate.locked_if_free().is_some()
    }

    #[inline(always)]
    pub(super) fn queued(&self) -> u64 {
        self.queued.load(Relaxed)
    }

    /// Like `queued`, without the gate. Whoever has that has been counted, but may not have reached the driver.
    pub(super) fn surely_queued(&self) -> u64 {
        self.gate.locked_if_free().map_or(0, |_gate| self.queued())
    }

    pub(super) fn reveal_handle(&self) -> u64 {
        self.is_shared.store(true, Relaxed);
        self.handle
    }

    pub(super) fn note_passed(&self, queued: u64) {
        self.passed.fetch_max(queued, Relaxed);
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
            return self.home.ask_for_sweep();
        } else {
            drop(holds);
            return drop(thing);
        }
        drop(holds);
        self.home.ask_for_sweep();
        self.if_available(|current, stream| self.holds.locked().fence(current, stream, 1));
    }

    /// For an open stream. Returns whether it is time to sweep, which also puts the things behind an event.
    #[inline]
    pub(super) fn hold_in_bulk(&self, things: impl Iterator<Item = (Held, Range<u64>)>) -> bool {
        let mut holds = self.holds.locked();
        for (thing, range) in things {
            holds.unfenced.push(thing);
            holds.bulk.count(self.home, range);
        }
        self.home.ask_for_sweep();
        holds.bulk.end_launch()
    }

    /// Moves what the stream has finished with to `released`, to be dropped with no lock held.
    pub(super) fn settle(&self, current: &Current, released: &mut Vec<Held>) {
        let gate = self.gate.locked_if_free();
        let mut holds = self.holds.locked();
        let has_passed =
            |batch: &Batch| batch.fence.as_ref().is_some_and(|fence| fence.is_done(current).unwrap_or(false));
        while holds.fenced.front().is_some_and(has_passed) {
            if let Some(Batch { fence, held }) = holds.fenced.pop_front() {
                if let Some(last) = fence.as_ref().filter(|_| holds.closed) {
                    // It has passed, but a pool gives up only the memory whose free has been waited for.
                    let _ = last.synchronize(current);
                }
                released.extend(held);
                holds.spare_fences.extend(fence);
            }
        }
        if holds.closed {
            holds.spare_fences.clear();
        } else if let Some(stream) = gate.as_ref().and_then(|gate| gate.as_deref())
            && !holds.unfenced.is_empty()
            && !stream.is_capturing(current).unwrap_or(true)
        {
            if stream.is_done(current).unwrap_or(false) {
                released.append(&mut holds.unfenced);
            } else {
                holds.fence(current, stream, 1);
            }
        }
    }

    /// Leaves a last event in the stream's place, since a wrapped handle may be destroyed from now on.
    fn close(&self) {
        // No call is using the stream any more, so only housekeeping can have the gate: briefly, or as an `IdleGate`.
        let mut gate = loop {
            if let Some(gate) = self.gate.locked_if_free() {
                break gate;
            }
            let mut holds = self.holds.locked();
            if holds.known_idle {
                holds.closed = true;
                let done = std::mem::take(&mut holds.unfenced);
                drop(holds);
                self.home.ask_for_sweep();
                return drop(done);
            }
            drop(holds);
            std::thread::yield_now();
        };
        let Some(stream) = gate.take() else { return };
        let mut holds = self.holds.locked();
        let (batches, mut is_finished) = (holds.fenced.len(), false);
        if let Ok(current) = self.home.driver.enter()
            && !stream.is_capturing(&current).unwrap_or(true)
        {
            current.beside_captures(|| {
                is_finished = holds.is_empty() && stream.is_done(&current).unwrap_or(false);
                if !is_finished {
                    holds.fence(&current, &stream, 0);
                } else if !stream.is_borrowed() {
                    // For the pools again. Nobody else can have queued anything to wait for.
                    let _ = stream.synchronize(&current);
                }
            });
        }
        if !is_finished && holds.fenced.len() == batches {
            holds.push_batch(None);
        }
        holds.closed = true;
        holds.spare_fences.clear();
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

    /// Whether all the work that is queued so far is known to be done. It never waits.
    pub(super) fn is_idle(&self) -> bool {
        let mut is_done = false;
        self.if_available(|current, stream| is_done = stream.is_done(current).unwrap_or(false));
        is_done || self.is_finished()
    }

    /// Like `is_idle`, and lets the driver's pools know. It can wait for work that another library queues meanwhile.
    pub(super) fn confirm_idle(&self) -> bool {
        let mut is_done = false;
        self.if_available(|current, stream| {
            is_done = stream.is_done(current).unwrap_or(false) && stream.synchronize(current).is_ok();
        });
        is_done || self.is_finished()
    }

    pub(super) fn lock_if_idle(&self, current: &Current) -> Option<IdleGate<'_>> {
        let is_done = |stream: &driver::Stream| Result::Ok(!stream.is_capturing(current)? && stream.is_done(current)?);
        let is_idle =
            |gate: &Gate| gate.as_deref().map_or_else(|| self.is_finished(), |stream| is_done(stream).unwrap_or(false));
        let gate = self.gate.locked_if_free().filter(is_idle)?;
        self.holds.locked().known_idle = true;
        Some(IdleGate(self, gate))
    }

    /// Whether `follower` is known to be behind all the work that we have queued here, with no call to the driver.
    #[inline]
    pub(super) fn is_ahead_of(&self, follower: Option<StreamId>) -> bool {
        let queued = self.queued();
        let is_followed = || follower.is_some_and(|follower| *self.followed.locked() == (follower, queued));
        follower == Some(self.id)
            || !self.is_shared.load(Relaxed) && (self.passed.load(Relaxed) >= queued || is_followed())
    }

    /// Records `event` behind the stream's work, and gives the count of that. `None` if the stream is closed.
    pub(super) fn mark(&self, current: &Current, event: &driver::Event) -> Result<Option<u64>> {
        let gate = self.lock_for_work();
        let Some(stream) = gate.as_deref() else { return Ok(None) };
        ensure!(
            !stream.is_capturing(current)?,
            STREAM_CAPTURE_UNSUPPORTED,
            "another stream that has used the memory is being captured; end that capture first"
        );
        event.record(current, stream).map(|()| Some(self.queued()))
    }

    pub(super) fn note_followed(&self, follower: StreamId, queued: u64) {
        *self.followed.locked() = (follower, queued);
    }

    /// Makes `stream` wait for all the work of this closed one.
    pub(super) fn precede(&self, current: &Current, stream: &driver::Stream) -> Result<()> {
        let holds = self.holds.locked();
        if holds.closed && holds.is_empty() {
            return Ok(());
        }
        let last = holds.fenced.back().and_then(|batch| batch.fence.as_ref()).filter(|_| holds.closed);
        stream.wait_event(
            current,
            last.ok_or_else(|| error!(NOT_READY, "a closed stream may still be at work; call Context.synchronize()"))?,
        )
    }

    pub(super) fn held(&self) -> Vec<Held> {
        self.holds.locked().fenced.iter().flat_map(|batch| batch.held.iter().cloned()).collect()
    }
}

impl Holds {
    fn is_empty(&self) -> bool {
        self.unfenced.is_empty() && self.fenced.is_empty()
    }

    /// Puts the loose holds behind an event, if more than `reserve` are spare: closing needs the last one.
    /// The gate must be locked, and the stream not capturing.
    fn fence(&mut self, current: &Current, stream: &driver::Stream, reserve: usize) {
        if self.spare_fences.len() > reserve
            && let Some(fence) = self.spare_fences.pop_if(|fence| fence.record(current, stream).is_ok())
        {
            self.push_batch(Some(fence));
        }
    }

    fn push_batch(&mut self, fence: Option<driver::Event>) {
        let held = std::mem::take(&mut self.unfenced);
        self.fenced.push_back(Batch { fence, held });
    }
}
