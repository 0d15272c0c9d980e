//! Pinned host memory is cached, because pinning is slow and freeing waits for every stream.

use std::collections::BTreeMap;

use crate::driver::HostBlock;
use crate::runtime::Tracker;
use crate::sync::Mutex;

/// A cache that is larger than this and has nothing that fits is emptied.
const MOST_UNSUITABLE: u64 = 192 << 20;

#[derive(Default)]
pub(in crate::memory) struct PinnedCache(Mutex<Blocks>);

#[derive(Default)]
struct Blocks {
    /// By size, and then by address.
    all: BTreeMap<(u64, u64), HostBlock>,
    size: u64,
}

/// A block in use, which goes back to the cache.
pub(in crate::memory) struct CachedBlock(&'static PinnedCache, Option<HostBlock>);

/// Few different sizes make for more reuse.
pub(in crate::memory) fn block_size(size: u64) -> u64 {
    const HUGE_PAGE: u64 = 2 << 20;
    if size < HUGE_PAGE {
        size.max(512).next_power_of_two()
    } else {
        size.checked_next_multiple_of(HUGE_PAGE).unwrap_or(size)
    }
}

impl PinnedCache {
    /// The smallest block that fits, unless more than half of it would be wasted.
    pub(in crate::memory) fn take(&self, size: u64) -> Option<HostBlock> {
        let mut blocks = self.0.lock();
        let key = *blocks.all.range((size, 0)..=(size.saturating_mul(2), u64::MAX)).next()?.0;
        blocks.size -= key.0;
        blocks.all.remove(&key)
    }

    pub(in crate::memory) fn lend(&'static self, block: HostBlock) -> CachedBlock {
        CachedBlock(self, Some(block))
    }

    pub(in crate::memory) fn release_all(&self, tracker: &Tracker) {
        let blocks = std::mem::take(&mut *self.0.lock());
        blocks.all.into_iter().for_each(|((size, _), block)| tracker.release_stalling(Box::new(block), size));
    }

    pub(in crate::memory) fn release_if_large(&self, tracker: &Tracker) {
        if self.0.lock().size > MOST_UNSUITABLE {
            self.release_all(tracker);
        }
    }
}

impl Drop for CachedBlock {
    fn drop(&mut self) {
        if let Some(block) = self.1.take() {
            let (region, mut blocks) = (block.region(), self.0.0.lock());
            blocks.size += region.size();
            blocks.all.insert((region.size(), region.address()), block);
        }
    }
}
