//! Counts the references to an export across processes, with three locks that go with their process if it is killed.
//!
//! | Lock | Is held by | While |
//! |---|---|---|
//! | `HELD` | the exporter | its program has a reference |
//! | `KEPT` | the exporter | the thing exists |
//! | `OPEN` | each importer | the driver has it open there |
//!
//! An importer takes `OPEN` and then looks at `KEPT`. The exporter lets `KEPT` go and then looks at `OPEN`. So whichever
//! comes second sees the other.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Weak};

use crate::driver::{self, ByteLock};
use crate::sync::Mutex;
use crate::types::{Error, Result, error};

const HELD: u64 = 0;
const KEPT: u64 = 1;
const OPEN: u64 = 2;

/// A process's ID would not do: each container counts its own.
static THIS_PROCESS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(std::process::id()));
/// For this process's own imports, which the driver would refuse.
static HELD_HERE: Mutex<BTreeMap<u64, Weak<dyn Any + Send + Sync>>> = Mutex::new(BTreeMap::new());
/// What only other processes still use.
static OPEN_ELSEWHERE: Mutex<VecDeque<(ExportId, Box<dyn Send>)>> = Mutex::new(VecDeque::new());
/// How often this process has each export open.
static OPEN_HERE: Mutex<BTreeMap<ByteLock, usize>> = Mutex::new(BTreeMap::new());

/// Names an export.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ExportId {
    pub(super) process: u64,
    pub(super) number: u64,
}

/// The exporting program's reference. It must be given to `end`.
pub(crate) struct Export(ExportId);

/// An importer's reference.
pub(crate) struct Import(ByteLock);

fn gone() -> Error {
    error!(CLOSED, "the exporter has closed it or has exited; it must keep it open until it has been imported")
}

impl ExportId {
    fn lock(self, kind: u64) -> ByteLock {
        ByteLock((self.process.wrapping_add(kind << 48).wrapping_add(self.number) % (1 << 62)) as i64)
    }

    pub(crate) fn is_own(self) -> bool {
        self.process == *THIS_PROCESS
    }

    /// What this process has exported.
    pub(crate) fn find<T: Any + Send + Sync>(self) -> Result<Arc<T>> {
        let found = HELD_HERE.lock().get(&self.number).cloned();
        found.and_then(|thing| thing.upgrade()?.downcast().ok()).ok_or_else(gone)
    }

    pub(super) fn import(self) -> Result<Import> {
        let (open, mut counts) = (self.lock(OPEN), OPEN_HERE.lock());
        let was_open = counts.contains_key(&open) || open.is_locked_elsewhere()?;
        open.lock()?;
        *counts.entry(open).or_default() += 1;
        drop(counts);
        let import = Import(open);
        let is_in_use = was_open || self.lock(HELD).is_locked_elsewhere()?;
        if is_in_use && self.lock(KEPT).is_locked_elsewhere()? { Ok(import) } else { Err(gone()) }
    }

    /// Returns whether no process has it open, or can open it from now on.
    fn withdraw(self) -> bool {
        let is_unused = || self.lock(OPEN).is_locked_elsewhere().is_ok_and(|is_open| !is_open);
        if !is_unused() {
            return false;
        }
        self.lock(KEPT).unlock();
        let is_withdrawn = is_unused();
        if !is_withdrawn {
            // After a failure, later imports are refused.
            let _ = self.lock(KEPT).lock();
        }
        is_withdrawn
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        if !driver::is_forked() {
            let mut counts = OPEN_HERE.lock();
            match counts.remove(&self.0) {
                Some(count @ 2..) => drop(counts.insert(self.0, count - 1)),
                _ => self.0.unlock(),
            }
        }
    }
}

impl Export {
    pub(crate) fn new() -> Result<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let export = Self(ExportId { process: *THIS_PROCESS, number: NEXT.fetch_add(1, Relaxed) });
        [KEPT, HELD].into_iter().try_for_each(|kind| export.0.lock(kind).lock()).map(|()| export)
    }

    /// `thing` is what this process gets if it imports the ticket itself.
    pub(crate) fn id_for<T: Any + Send + Sync>(&self, thing: &Arc<T>) -> ExportId {
        HELD_HERE.lock().insert(self.0.number, Arc::<T>::downgrade(thing));
        self.0
    }

    /// Drops `thing` now, or once the importers are gone.
    pub(crate) fn end(self, thing: impl Send + 'static) {
        HELD_HERE.lock().remove(&self.0.number);
        self.0.lock(HELD).unlock();
        if !self.0.withdraw() {
            OPEN_ELSEWHERE.lock().push_back((self.0, Box::new(thing)));
        }
    }

    /// Drops what the importers have let go of. It asks about a few exports in turn, unless it `is_thorough`.
    pub(crate) fn collect(is_thorough: bool) {
        let mut waiting = OPEN_ELSEWHERE.lock();
        let count = waiting.len().min(if is_thorough { usize::MAX } else { 8 });
        let (unused, open): (Vec<_>, Vec<_>) = waiting.drain(..count).partition(|(export_id, _)| export_id.withdraw());
        waiting.extend(open);
        drop((waiting, unused));
    }
}
