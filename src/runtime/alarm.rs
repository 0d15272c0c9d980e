//! A failure of queued work that the driver knows nothing of. Without this, a wait for that work would succeed.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::StreamState;
use crate::types::{Error, Locking, Result};

/// Each stream has one, and so has each context. A failure is for the waits that began before it was first reported.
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
        *self.0.latest.locked() = Some(failure.clone());
        self.0.raised.fetch_add(1, SeqCst);
    }

    /// To be called as a wait begins, and its result as that ends.
    pub(super) fn listen(&self) -> impl FnOnce() -> Result<()> + Send + use<> {
        let (failures, known) = (self.0.clone(), self.0.reported.load(SeqCst));
        move || {
            let raised = failures.raised.load(SeqCst);
            if raised <= known {
                return Ok(());
            }
            failures.reported.fetch_max(raised, SeqCst);
            failures.latest.locked().clone().map_or(Ok(()), Err)
        }
    }
}

impl StreamState {
    pub(crate) fn alarm(&self) -> Alarm {
        self.open.timeline.alarm.clone()
    }

    /// Any stream may have waited for the one that failed, so this hears the context's alarm too.
    pub(super) fn listen(&self) -> impl FnOnce() -> Result<()> + Send + use<> {
        let (own, any) = (self.open.timeline.alarm.listen(), self.lease.alarm.listen());
        move || own().and(any())
    }
}
