//! Keeps an asynchronous call's place in the program's order until a worker has queued its work.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::progress::StreamId;
use crate::ffi::interrupt;
use crate::types::Result;

/// An asynchronous call that has yet to queue its work. Dropping it says that it has.
pub(crate) struct PendingCall(Arc<Pending>);

struct Pending {
    /// Rises in the order of the calls.
    number: u64,
    stream: StreamId,
    is_queued: AtomicBool,
}

thread_local! {
    /// The number of the asynchronous call that this thread is queuing. Later ones wait for that, not the reverse.
    static QUEUING: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// The calls that are to use one allocation, each with its range and whether it writes.
#[derive(Default)]
pub(super) struct PendingCalls(Vec<(Arc<Pending>, Option<Range<u64>>, bool)>);

impl PendingCall {
    /// Made in the order in which the stream's calls will queue their work.
    pub(crate) fn new(stream: StreamId) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(Pending { number: NEXT.fetch_add(1, Relaxed), stream, is_queued: false.into() }))
    }

    pub(crate) fn queue<T>(self, work: impl FnOnce() -> T) -> T {
        QUEUING.set(self.0.number);
        work()
    }
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        self.0.is_queued.store(true, Release);
        if QUEUING.get() == self.0.number {
            QUEUING.set(u64::MAX);
        }
    }
}

impl PendingCalls {
    pub(super) fn add(&mut self, call: &PendingCall, range: Option<Range<u64>>, writes: bool) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|(other, ..)| !other.is_queued.load(Acquire));
        }
        self.0.push((call.0.clone(), range, writes));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has_any_beside(&self, stream: StreamId) -> bool {
        self.0.iter().any(|(call, ..)| call.is_pending_beside(stream))
    }

    /// Those that this thread's access on `stream` must come after.
    pub(super) fn ahead_of(&self, stream: StreamId, range: &Option<Range<u64>>, writes: bool) -> Self {
        let ahead = self.0.iter().filter(|(call, its_range, it_writes)| {
            let mut both = range.iter().zip(its_range);
            let overlaps = both.all(|(own, its)| own.start < its.end && its.start < own.end);
            call.is_pending_beside(stream) && call.number < QUEUING.get() && overlaps && (writes || *it_writes)
        });
        Self(ahead.cloned().collect())
    }

    pub(super) fn wait_until_queued(&self) -> Result<()> {
        let are_queued = || self.0.iter().all(|(call, ..)| call.is_queued.load(Acquire));
        if are_queued() { Ok(()) } else { interrupt::poll(|_| Ok(are_queued().then_some(()))) }
    }
}

impl Pending {
    fn is_pending_beside(&self, stream: StreamId) -> bool {
        self.stream != stream && !self.is_queued.load(Acquire)
    }
}
