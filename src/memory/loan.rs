//! Memory that its owner takes back while views of it may still exist.

use std::sync::{Arc, Mutex};

use super::Span;
use super::access::Reach;
use super::allocation::{Allocation, Lender};
use crate::driver::Region;
use crate::ffi::Calls;
use crate::runtime::{Holding, Lease, StreamState};
use crate::types::{Locking, Result, ensure};

/// The calls that have been admitted to the memory, or `None` once it has been taken back.
pub(super) struct Term(Mutex<Option<Calls>>);

impl Term {
    pub(super) fn admit(&self) -> bool {
        self.0.locked().as_ref().inspect(|calls| calls.enter()).is_some()
    }
}

pub(crate) struct Loan {
    pub(crate) span: Span,
    term: Arc<Term>,
}

impl Loan {
    pub(crate) fn new(lease: &Lease, region: Region, read_only: bool, lender: Lender) -> Self {
        let term = Arc::new(Term(Mutex::new(Some(Calls::default()))));
        let mut allocation = Allocation::lent(lease, region, Reach::Loaned(term.clone()), lender);
        allocation.read_only = read_only;
        Self { span: allocation.into(), term }
    }

    /// Refuses new work, puts `stream` behind all that there is, and runs `give_back`. If that fails, the loan goes on.
    pub(crate) fn end(&self, stream: &StreamState, give_back: impl FnOnce() -> Result<()>) -> Result<()> {
        let uses = self.span.uses();
        ensure!(
            !self.term.0.locked().as_ref().is_some_and(Calls::include_this_thread),
            ILLEGAL_STATE,
            "this is a callback from within a call that is using the memory"
        );
        uses.wait_for_backlogs();
        let calls = self.term.0.locked().take();
        calls.into_iter().for_each(Calls::wait);
        let ended = uses.precede(self.span.lease(), stream).and_then(|()| give_back());
        ended.inspect_err(|_| *self.term.0.locked() = Some(Calls::default()))
    }
}
