//! A stream as the lifetime mechanism sees it: a gate for its work, and a count of how far that has come.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use super::Home;
use super::backlog::Backlog;
use super::capture::refuse_capture;
use super::frees::Frees;
use super::holds::Holds;
use super::open::Open;
use crate::driver::{self, Current};
use crate::types::{Locking, Result};

/// A stream with less work than this is far from full. That takes about a thousand launches, or fewer long batches.
const ROOMY: u64 = 200;

/// Never 0, and never reused.
pub(crate) type StreamId = u64;

pub(super) struct Timeline {
    pub(super) id: StreamId,
    pub(super) home: &'static Home,
    pub(super) handle: u64,
    /// Whether others have the handle. Then it gets work that the counts below miss.
    is_shared: AtomicBool,
    pub(super) open: Weak<Open>,
    /// Locked while work is queued, and empty once the stream is closed.
    ///
    /// A launch on a full stream blocks, and meanwhile the driver blocks every other call on that stream,
    /// even a free or a query. So whatever must not block touches the stream only if this is free.
    gate: Mutex<Option<Arc<driver::Stream>>>,
    pub(super) holds: Mutex<Holds>,
    pub(super) backlog: Arc<Backlog>,
    pub(super) frees: Frees,
    /// How often it has been given work, and how much of that is known to be done.
    queued: AtomicU64,
    passed: AtomicU64,
    /// The stream that last waited for this one, and for how much of its work.
    followed: Mutex<(StreamId, u64)>,
}

/// Exclusive use of a stream's queue.
pub(crate) type Gate<'a> = MutexGuard<'a, Option<Arc<driver::Stream>>>;

impl Timeline {
    pub(super) fn new(home: &'static Home, stream: Arc<driver::Stream>, open: Weak<Open>, holds: Holds) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let (id, handle, is_shared) = (NEXT_ID.fetch_add(1, Relaxed), stream.handle(), stream.is_borrowed().into());
        let (gate, holds) = (Mutex::new(Some(stream)), Mutex::new(holds));
        let (backlog, frees, queued, passed, followed) = Default::default();
        Self { id, home, handle, is_shared, open, gate, holds, backlog, frees, queued, passed, followed }
    }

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

    pub(super) fn lock_if_free(&self) -> Option<Gate<'_>> {
        self.gate.locked_if_free()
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
        if !self.is_shared() {
            // Whoever has these may be about to wait for a stream that nobody else can give work.
            let _holds = self.holds.locked();
            self.is_shared.store(true, Relaxed);
        }
        self.handle
    }

    pub(super) fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    pub(super) fn synchronize(&self, current: &Current, stream: &driver::Stream) -> Result<()> {
        let end_wait = self.frees.begin_wait();
        stream.synchronize(current).map(|()| end_wait())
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

    /// Whether all the work that is queued so far is known to be done. It never waits.
    pub(super) fn is_idle(&self) -> bool {
        self.is_finished_or(|current, stream| stream.is_done(current).unwrap_or(false))
    }

    /// Like `is_idle`, and lets the driver's pools know. It can wait for work that another library queues meanwhile.
    pub(super) fn confirm_idle(&self) -> bool {
        self.is_finished_or(|current, stream| {
            stream.is_done(current).unwrap_or(false) && self.synchronize(current, stream).is_ok()
        })
    }

    /// Asks the stream if it is available.
    fn is_finished_or(&self, ask: impl FnOnce(&Current, &driver::Stream) -> bool) -> bool {
        let mut answer = false;
        self.if_available(|current, stream| answer = ask(current, stream));
        answer || self.is_finished()
    }

    /// Whether `follower` is known to be behind all the work that we have queued here, with no call to the driver.
    #[inline]
    pub(super) fn is_ahead_of(&self, follower: Option<StreamId>) -> bool {
        let queued = self.queued();
        let is_followed = || follower.is_some_and(|follower| *self.followed.locked() == (follower, queued));
        follower == Some(self.id) || !self.is_shared() && (self.passed.load(Relaxed) >= queued || is_followed())
    }

    /// Records `event` behind the stream's work, and gives the count of that. `None` if the stream is closed.
    pub(super) fn mark(&self, current: &Current, event: &driver::Event) -> Result<Option<u64>> {
        let gate = self.lock_for_work();
        let Some(stream) = gate.as_deref() else { return Ok(None) };
        let reason = "another stream that has used the memory is being captured; end that capture first";
        refuse_capture(current, stream, reason)?;
        event.record(current, stream).map(|()| Some(self.queued()))
    }

    pub(super) fn note_followed(&self, follower: StreamId, queued: u64) {
        *self.followed.locked() = (follower, queued);
    }
}
