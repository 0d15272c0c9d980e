//! Memory that another library used on a stream that we cannot follow, since its owner may have destroyed it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Home;
use crate::driver::HostBlock;
use crate::types::Locking;

/// From so many bytes on, an allocation tries to release them. Each thing counts as no less than the second.
const TOO_MUCH: u64 = 256 << 20;
const LEAST: u64 = TOO_MUCH / 256;

#[derive(Default)]
pub(super) struct Orphans {
    kept: Mutex<Vec<(Box<dyn Send>, u64)>>,
    size: AtomicU64,
}

impl Home {
    /// Keeps `thing` until every stream in the context has done the work that it has now.
    pub(crate) fn keep_for_every_stream(&self, thing: impl Send + 'static, size: u64) {
        self.orphans.size.fetch_add(size.max(LEAST), Relaxed);
        self.orphans.kept.locked().push((Box::new(thing), size.max(LEAST)));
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
        // Taken first: anything added later may belong to work that the wait has missed.
        let mut kept = std::mem::take(&mut *self.orphans.kept.locked());
        let (false, Ok(current)) = (kept.is_empty(), self.driver.enter()) else { return };
        // Freeing pinned memory waits for every stream. Unlike `cuCtxSynchronize`, it leaves others' captures whole.
        let waited = self.if_idle(|| current.beside_captures(|| HostBlock::new(&current, 1).map(drop)));
        drop(current);
        if let Some(Ok(())) = waited {
            self.orphans.size.fetch_sub(kept.iter().map(|(_, size)| size).sum(), Relaxed);
        } else {
            self.orphans.kept.locked().append(&mut kept);
        }
    }
}
