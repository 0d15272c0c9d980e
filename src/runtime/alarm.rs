//! A failure of queued work that the driver knows nothing of. Without this, a wait for that work would succeed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::types::{Error, Locking, Result};

/// A stream's. Each failure is for the waits that began before it was first reported.
#[derive(Clone, Default)]
pub(crate) struct Alarm(Arc<Failures>);

#[derive(Default)]
struct Failures {
    latest: Mutex<Option<Error>>,
    raised: AtomicU64,
    reported: AtomicU64,
}

impl Alarm {
    pub(crate) fn raise(&self, failure: &Error) {
        let mut latest = self.0.latest.locked();
        *latest = Some(failure.clone());
        self.0.raised.fetch_add(1, Relaxed);
    }

    /// To be called as a wait begins, and its result as that ends.
    pub(super) fn listen(&self) -> impl FnOnce() -> Result<()> + Send + use<> {
        let (failures, known) = (self.0.clone(), self.0.reported.load(Relaxed));
        move || {
            let latest = failures.latest.locked();
            let raised = failures.raised.load(Relaxed);
            failures.reported.store(raised, Relaxed);
            latest.as_ref().filter(|_| raised > known).cloned().map_or(Ok(()), Err)
        }
    }
}
