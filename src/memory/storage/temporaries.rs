//! Memory that is allocated in a capture. Once the program has dropped it, a later allocation there can have it.
//!
//! Both are views of one allocation, so the capture orders their work as it does any other.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use super::allocation::Allocation;
use crate::runtime::StreamId;
use crate::sync::Mutex;

/// By their stream, the level of the graph that they were last allocated at, and their size.
type Free = BTreeMap<(StreamId, u64, u64), Vec<Arc<Allocation>>>;

#[derive(Default)]
pub(in crate::memory) struct Temporaries {
    free: Mutex<Free>,
    /// The capture knows its allocations by their addresses, so these too must last as long.
    unfit: Mutex<Vec<Arc<Allocation>>>,
}

/// Every view of the program's has a share, and the graph has none.
pub(in crate::memory) struct Lease {
    allocation: Arc<Allocation>,
    stream: StreamId,
    level: u64,
    temporaries: Weak<Temporaries>,
}

impl Temporaries {
    /// Only what was allocated at the same `level`. A loop reads older memory again in its next pass, dropped or not.
    pub(in crate::memory) fn take(&self, stream: StreamId, level: u64, size: u64) -> Option<Arc<Allocation>> {
        let mut free = self.free.lock();
        let (key, blocks) = free.range_mut((stream, level, size)..=(stream, level, size.saturating_mul(2))).next()?;
        let (key, block) = (*key, blocks.pop());
        if blocks.is_empty() {
            free.remove(&key);
        }
        drop(free);
        // What other work has written, such as an upload, is an input of each launch.
        if block.as_ref()?.usage.is_untouched() {
            return block;
        }
        self.unfit.lock().extend(block);
        None
    }

    pub(in crate::memory) fn lease(
        self: &Arc<Self>,
        allocation: Arc<Allocation>,
        stream: StreamId,
        level: u64,
    ) -> Lease {
        Lease { allocation, stream, level, temporaries: Arc::downgrade(self) }
    }
}

impl Lease {
    pub(in crate::memory) fn is_from(&self, temporaries: &Arc<Temporaries>) -> bool {
        std::ptr::eq(self.temporaries.as_ptr(), Arc::as_ptr(temporaries))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(temporaries) = self.temporaries.upgrade() {
            let key = (self.stream, self.level, self.allocation.region.size());
            temporaries.free.lock().entry(key).or_default().push(self.allocation.clone());
        }
    }
}
