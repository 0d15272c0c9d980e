//! Counts a context's leases. After the last, a wrapped one may be destroyed, and no sweep will come.

use super::Home;
use super::timeline::Timeline;
use crate::driver::{self, Current};
use crate::types::{Locking, Result};

impl Home {
    pub(super) fn join(context: &'static driver::Context) -> &'static Self {
        let home = Self::of(context);
        *home.leases.locked() += 1;
        home
    }

    pub(super) fn leave(&self) {
        if driver::is_forked() {
            return;
        }
        self.sweep();
        let mut leases = self.leases.locked();
        *leases -= 1;
        if let (0, Ok(current)) = (*leases, self.driver.enter()) {
            // A failure leaks, which is the safe way to fail.
            let _ = current.beside_captures(|| self.hand_over(&current));
            current.destroy_discarded();
        }
    }

    /// Pool memory would outlive the context, so the frees that are still due are queued behind the work that they wait
    /// for. The library's own streams are still open.
    fn hand_over(&self, current: &Current) -> Result<()> {
        let pending = self.timelines(Timeline::is_holding);
        if pending.is_empty() {
            return Ok(());
        }
        let stream = driver::Stream::non_blocking(current)?;
        for timeline in &pending {
            self.with_relay(current, |event| match timeline.mark(current, event)? {
                Some(_) => stream.wait_event(current, event),
                None => timeline.precede_closed(current, &stream),
            })?;
        }
        pending.iter().flat_map(|timeline| timeline.held()).for_each(|held| held.free_on(current, &stream));
        Ok(())
    }
}
