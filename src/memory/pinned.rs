//! Pinned host memory. It is cached, because pinning is slow and freeing waits for every stream.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::Buffer;
use super::access::Reach;
use super::allocation::Allocation;
use super::heap::Heap;
use super::reclaim::{Wanted, reclaiming};
use crate::driver::HostBlock;
use crate::ffi::Class;
use crate::runtime::Context;
use crate::types::{Locking, Result};

/// A cache that is larger than this and has nothing that fits is emptied.
const MOST_UNSUITABLE: u64 = 256 << 20;

/// By size, and then by address.
#[derive(Default)]
pub(super) struct PinnedCache(Mutex<BTreeMap<(u64, u64), HostBlock>>);

impl PinnedCache {
    /// The smallest block that fits, unless more than half of it would be wasted.
    fn take(&self, size: u64) -> Option<HostBlock> {
        let mut blocks = self.0.locked();
        let key = *blocks.range((size, 0)..=(size.saturating_mul(2), u64::MAX)).next()?.0;
        blocks.remove(&key)
    }

    fn size(&self) -> u64 {
        self.0.locked().keys().map(|(size, _)| size).sum()
    }

    pub(super) fn take_all(&self) -> impl Sized {
        std::mem::take(&mut *self.0.locked())
    }
}

/// A block in use, which goes back to the cache.
struct CachedBlock(&'static PinnedCache, Option<HostBlock>);

impl Drop for CachedBlock {
    fn drop(&mut self) {
        let entry = self.1.take().map(|block| ((block.region().size(), block.region().address()), block));
        self.0.0.locked().extend(entry);
    }
}

/// Few different sizes make for more reuse.
fn block_size(size: u64) -> u64 {
    const HUGE_PAGE: u64 = 2 << 20;
    if size < HUGE_PAGE {
        size.max(512).next_power_of_two()
    } else {
        size.checked_next_multiple_of(HUGE_PAGE).unwrap_or(size)
    }
}

impl Buffer {
    /// Allocates `size` bytes of pinned host memory, not cleared. The host and any context's streams can use it.
    ///
    /// Copies to and from it run at the speed of the bus, with no staging.
    pub fn new_pinned(context: &Context, size: u64) -> Result<Self> {
        let lease = context.state()?;
        let (cache, rounded) = (&Heap::of(&lease)?.pinned, block_size(size));
        lease.sweep_to_allocate();
        let block = match cache.take(rounded) {
            Some(block) => block,
            None => {
                if cache.size() > MOST_UNSUITABLE {
                    lease.if_idle(|| drop(cache.take_all()));
                }
                // Reclaiming can bring a block that fits back to the cache, where it stays while a stream is at work.
                let find = |current: &_| cache.take(rounded).map_or_else(|| HostBlock::new(current, rounded), Ok);
                reclaiming(&lease, Wanted::Host(size), find)?
            }
        };
        let (region, cached) = (block.region(), Arc::new(CachedBlock(cache, Some(block))));
        Ok(Self::origin(Allocation::lent(&lease, region.part(0, size)?, Reach::Everywhere, cached).into()))
    }
}
