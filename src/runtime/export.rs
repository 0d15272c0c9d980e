//! Keeps what has been exported until the program closes it. No collector can see another process's use.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::driver;
use crate::sync::Mutex;
use crate::types::{Result, error};

struct Kept {
    /// The exports of one allocation's views share this.
    family: usize,
    thing: Box<dyn Any + Send>,
}

static KEPT: Mutex<BTreeMap<u64, Kept>> = Mutex::new(BTreeMap::new());

/// An object's ticket, once it has been exported. Dropping it ends nothing.
#[derive(Default)]
pub(crate) struct Export(OnceLock<u64>);

impl Export {
    /// Returns the ticket, by which this process can find `thing` again.
    pub(crate) fn keep(&self, family: usize, thing: impl Any + Send) -> u64 {
        static NEXT_TICKET: AtomicU64 = AtomicU64::new(1);
        let ticket = *self.0.get_or_init(|| NEXT_TICKET.fetch_add(1, Relaxed));
        // One that it replaces is dropped after the lock is.
        let _replaced = KEPT.lock().insert(ticket, Kept { family, thing: Box::new(thing) });
        ticket
    }

    pub(crate) fn end(&self) {
        if let Some(ticket) = self.0.get().filter(|_| !driver::is_forked()) {
            let _ended = KEPT.lock().remove(ticket);
        }
    }

    pub(crate) fn end_family(family: usize) {
        if !driver::is_forked() {
            let _ended: Vec<_> = KEPT.lock().extract_if(.., |_, kept| kept.family == family).collect();
        }
    }

    /// For an import by the exporting process itself, which the driver would refuse.
    pub(crate) fn find<T: Any + Clone>(ticket: u64) -> Result<T> {
        let found = KEPT.lock().get(&ticket).and_then(|kept| kept.thing.downcast_ref().cloned());
        found.ok_or_else(|| error!(CLOSED, "this process exported it, and has closed it since"))
    }
}
