//! Memory that another library used on a stream that we cannot follow, since its owner may have destroyed it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::Home;
use crate::driver::HostBlock;
use crate::types::Locking;

/// From so many bytes on, an allocation tries to release them. Each thing counts as no less than the second.
const TOO_MUCH: u64 = 256 << 20;
const LEAST: u64 = TOO_MUCH / 4096;

type Orphan = Arc<dyn Send + Sync>;

#[derive(Default)]
pub(super) struct Orphans {
    /// By their addresses, so that each counts once.
    kept: Mutex<HashMap<usize, Orphan>>,
    size: AtomicU64,
}

impl Home {
    /// Keeps `thing` until every stream in the context has done the work that it has now.
    pub(crate) fn adopt_orphan(&self, thing: Orphan, size: u64) {
        self.orphans.kept.locked().entry(Arc::as_ptr(&thing).addr()).or_insert_with(|| {
            self.orphans.size.fetch_add(size.max(LEAST), Relaxed);
            thing
        });
    }

    /// Like `sweep`. It waits for other libraries' streams only once they have left much behind.
    #[inline]
    pub(crate) fn sweep_to_allocate(&self) {
        self.sweep();
        if self.orphans.size.load(Relaxed) >= TOO_MUCH {
            self.release_orphans();
        }
    }

    #[cold]
    pub(super) fn release_orphans(&self) {
        let wait = || {
            let current = self.driver.enter().ok()?;
            let block = current.beside_captures(|| HostBlock::new(&current, 1)).ok()?;
            // Taken first: anything added later may belong to work that the wait has missed.
            let mut kept = self.orphans.kept.locked();
            self.orphans.size.store(0, Relaxed);
            let released = std::mem::take(&mut *kept);
            drop(kept);
            // This waits for every stream. `cuCtxSynchronize` and `cuCtxRecordEvent` would break others' captures.
            drop(block);
            Some(released)
        };
        if self.orphans.size.load(Relaxed) > 0 {
            drop(self.if_idle(wait));
        }
    }
}
