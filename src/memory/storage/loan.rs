//! Memory that its owner takes back while views of it may still exist.

use std::sync::Arc;

use super::access::{AccessScope, LoanState};
use super::allocation::Allocation;
use super::span::Span;
use crate::driver::Region;
use crate::ffi::Calls;
use crate::runtime::{ContextRef, KeepAlive, Mode, StreamState};
use crate::sync::Mutex;
use crate::types::{Result, ensure};

pub(crate) struct Loan {
    pub(crate) span: Span,
    state: Arc<LoanState>,
}

impl Loan {
    pub(crate) fn new(context: &ContextRef, region: Region, read_only: bool, keep_alive: KeepAlive) -> Self {
        let state = Arc::new(LoanState(Mutex::new(Some(Calls::default()))));
        let mut allocation = Allocation::lent(context, region, AccessScope::Loaned(state.clone()), keep_alive);
        allocation.read_only = read_only;
        Self { span: allocation.into(), state }
    }

    /// Refuses new work, puts `stream` behind all that there is, and runs `give_back`. If that fails, the loan goes on.
    pub(crate) fn end(&self, stream: &StreamState, give_back: impl FnOnce() -> Result<()>) -> Result<()> {
        let usage = self.span.usage();
        ensure!(
            !self.state.0.lock().as_ref().is_some_and(Calls::include_this_thread),
            ILLEGAL_STATE,
            "this is a callback from within a call that is using the memory"
        );
        usage.whole(Mode::Write).wait_for_pending_calls()?;
        let calls = self.state.0.lock().take();
        calls.into_iter().for_each(Calls::wait);
        let ended = stream.follow_points(usage.hand_over_points(stream.id())).and_then(|()| give_back());
        ended.inspect_err(|_| *self.state.0.lock() = Some(Calls::default()))
    }
}
