//! Keeps an asynchronous call's place in the program's order until a worker has queued its work.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::progress::StreamId;
use super::usage::Usage;
use crate::ffi::interrupt;
use crate::types::Result;

/// An asynchronous call that has yet to queue its work. Dropping it says that it has.
pub(crate) struct PendingCall(Arc<Pending>);

pub(super) struct Pending {
    /// Rises in the order of the calls.
    number: u64,
    stream: StreamId,
    is_queued: AtomicBool,
}

thread_local! {
    /// The number of the asynchronous call that this thread is queuing. Later ones wait for that, not the reverse.
    static QUEUING: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// The calls that are to use one allocation.
#[derive(Default)]
pub(super) struct PendingCalls(Vec<Arc<Pending>>);

impl PendingCall {
    /// Made in the order in which the stream's calls will queue their work.
    pub(crate) fn new(stream: StreamId, uses: &[&Usage]) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let pending = Arc::new(Pending { number: NEXT.fetch_add(1, Relaxed), stream, is_queued: false.into() });
        for usage in uses {
            usage.add_pending(stream, &pending);
        }
        Self(pending)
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
    pub(super) fn add(&mut self, call: &Arc<Pending>) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|other| !other.is_queued.load(Acquire));
        }
        self.0.push(call.clone());
    }

    fn beside(&self, stream: StreamId) -> impl Iterator<Item = &Arc<Pending>> {
        self.0.iter().filter(move |call| call.stream != stream && !call.is_queued.load(Acquire))
    }

    pub(super) fn has_any_beside(&self, stream: StreamId) -> bool {
        self.beside(stream).next().is_some()
    }

    /// Those that this thread's work on `stream` must come after.
    pub(super) fn ahead_of(&self, stream: StreamId) -> Self {
        Self(self.beside(stream).filter(|call| call.number < QUEUING.get()).cloned().collect())
    }

    pub(super) fn wait_until_queued(&self) -> Result<()> {
        let are_queued = || self.0.iter().all(|call| call.is_queued.load(Acquire));
        if are_queued() { Ok(()) } else { interrupt::poll(|_| Ok(are_queued().then_some(()))) }
    }
}
