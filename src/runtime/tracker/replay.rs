//! Lets one number stand for a graph's use of all its memory, so that a launch costs the same for any size.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// A graph's launches on one stream. Each allocation refers to it, so a launch updates them all at once.
pub(crate) struct Replay {
    pub(super) count: AtomicU64,
    /// Whether the next launch must look at each allocation again.
    is_stale: AtomicBool,
    pub(super) is_retired: AtomicBool,
}

impl Replay {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self { count: AtomicU64::new(0), is_stale: true.into(), is_retired: false.into() })
    }

    /// Returns whether it was stale. The launch that follows makes it fresh.
    pub(crate) fn refresh(&self) -> bool {
        self.is_stale.load(Acquire) && self.is_stale.swap(false, Acquire)
    }

    pub(crate) fn make_stale(&self) {
        self.is_stale.store(true, Release);
    }

    pub(crate) fn note_launch(&self, count: u64) {
        self.count.store(count, Release);
    }

    /// No launch will update it again.
    pub(crate) fn retire(&self) {
        self.is_retired.store(true, Release);
    }
}
