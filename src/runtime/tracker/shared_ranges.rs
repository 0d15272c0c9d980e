//! The addresses of memory that another process may use. Another library's array of it is known by these alone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::sync::Mutex;

/// Each is a whole block or mapping of the driver's, so two are either the same or apart.
#[derive(Default)]
pub(super) struct SharedRanges {
    /// How often each start and end has been added.
    counts: Mutex<BTreeMap<(u64, u64), usize>>,
    has_any: AtomicBool,
}

/// One of them, for as long as this lives. It must go before the driver can reuse the addresses.
pub(crate) struct SharedRange(Arc<SharedRanges>, (u64, u64));

impl SharedRanges {
    pub(super) fn add(self: &Arc<Self>, Range { start, end }: Range<u64>) -> SharedRange {
        let mut counts = self.counts.lock();
        *counts.entry((start, end)).or_default() += 1;
        self.has_any.store(true, Relaxed);
        SharedRange(self.clone(), (start, end))
    }

    /// `addresses` is called only if there are any, which spares most programs' launches the work.
    #[inline]
    pub(super) fn overlaps(&self, addresses: impl FnOnce() -> Range<u64>) -> bool {
        self.has_any.load(Relaxed) && self.search(addresses())
    }

    #[inline(never)]
    fn search(&self, addresses: Range<u64>) -> bool {
        let last = self.counts.lock().range(..(addresses.end, 0)).next_back().map(|(range, _)| *range);
        !addresses.is_empty() && last.is_some_and(|(_, end)| addresses.start < end)
    }
}

impl Drop for SharedRange {
    fn drop(&mut self) {
        if !crate::driver::is_forked() {
            let mut counts = self.0.counts.lock();
            if let Some(count @ 2..) = counts.remove(&self.1) {
                counts.insert(self.1, count - 1);
            }
            self.0.has_any.store(!counts.is_empty(), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_shared_until_its_last_holder_has_gone() {
        let ranges = Arc::new(SharedRanges::default());
        let [first, again, _later] = [8..16, 8..16, 32..40].map(|addresses| ranges.add(addresses));
        let shared = || [0..8, 7..9, 15..16, 16..32, 12..12, 0..64].map(|addresses| ranges.overlaps(|| addresses));
        drop(first);
        assert_eq!(shared(), [false, true, true, false, false, true]);
        drop(again);
        assert_eq!(shared(), [false, false, false, false, false, true]);
    }
}
