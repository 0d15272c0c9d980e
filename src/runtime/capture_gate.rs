//! Keeps our captures apart from the calls that take in the whole context, which would break them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::sync::{Guard, Mutex, rank};
use crate::types::{Result, ensure};

#[derive(Default)]
pub(crate) struct CaptureGate {
    has_captures: AtomicBool,
    /// Each such call has a share. It is locked, after the stream's own locks, while a capture starts.
    context_waits: Mutex<Arc<()>, rank::ContextWaits>,
}

/// No capture begins while it lives.
pub(crate) struct NoCaptures(#[expect(dead_code, reason = "it is held for its drop")] Arc<()>);

impl CaptureGate {
    #[inline(always)]
    pub(crate) fn has_captures(&self) -> bool {
        self.has_captures.load(Relaxed)
    }

    pub(super) fn set_has_captures(&self, has_captures: bool) {
        self.has_captures.store(has_captures, Relaxed);
    }

    pub(crate) fn keep_out(&self) -> Result<NoCaptures> {
        let context_waits = self.context_waits.lock();
        ensure!(
            !self.has_captures(),
            STREAM_CAPTURE_UNSUPPORTED,
            "a stream is being captured, and waiting for the whole context would break that"
        );
        Ok(NoCaptures(context_waits.clone()))
    }

    /// For the start of a capture. `None` while a call takes in the whole context.
    pub(super) fn enter(&self) -> Option<Guard<'_, Arc<()>, rank::ContextWaits>> {
        Some(self.context_waits.lock()).filter(|waits| Arc::strong_count(waits) == 1)
    }
}
