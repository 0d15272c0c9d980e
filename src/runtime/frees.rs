//! The frees of `MemoryPool`s on a stream. To the driver they are pending until the host has waited for them, whatever
//! a query says, and driver 580 crashes in a later wait if a pool is destroyed before that.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

#[derive(Default)]
pub(super) struct Frees {
    queued: AtomicU64,
    waited: AtomicU64,
}

impl Frees {
    /// Only once the driver has it, or a wait that began earlier could claim it.
    pub(super) fn count_one(&self) {
        self.queued.fetch_add(1, SeqCst);
    }

    pub(super) fn are_pending(&self) -> bool {
        self.waited.load(SeqCst) < self.queued.load(SeqCst)
    }

    /// For the start of a wait. What it gives is called once that has succeeded.
    pub(super) fn begin_wait(&self) -> impl FnOnce() {
        let queued = self.queued.load(SeqCst);
        move || _ = self.waited.fetch_max(queued, SeqCst)
    }
}
