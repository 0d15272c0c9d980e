//! A failure of queued work that the driver knows nothing of. Without this, a wait for that work would succeed.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::sync::Mutex;
use crate::types::{Error, Result};

/// A context's. Any stream may have waited for the work, so every wait fails until `Context.synchronize()` clears it.
#[derive(Default)]
pub(crate) struct StickyError {
    latest: Mutex<Option<Error>>,
    raised: AtomicU64,
    cleared: AtomicU64,
}

impl StickyError {
    pub(crate) fn raise(&self, failure: &Error) {
        *self.latest.lock() = Some(failure.clone());
        self.raised.fetch_add(1, SeqCst);
    }

    fn check(&self, raised: u64, cleared: u64) -> Result<()> {
        let latest = (raised > cleared).then(|| self.latest.lock().clone()).flatten();
        latest.map_or(Ok(()), Err)
    }

    /// To be called as a wait begins, and its result as that ends.
    pub(super) fn listen(&'static self) -> impl FnOnce() -> Result<()> + Send {
        let cleared = self.cleared.load(SeqCst);
        move || {
            let outcome = self.check(self.raised.load(SeqCst), cleared);
            outcome.map_err(|failure| failure.advise("waits fail until Context.synchronize() has been called"))
        }
    }

    /// Like `listen`, for a wait for the whole context.
    pub(super) fn listen_and_clear(&self) -> impl FnOnce() -> Result<()> {
        let cleared = self.cleared.load(SeqCst);
        move || {
            let raised = self.raised.load(SeqCst);
            self.cleared.fetch_max(raised, SeqCst);
            self.check(raised, cleared)
        }
    }
}
