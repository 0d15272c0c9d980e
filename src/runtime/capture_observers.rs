//! Tells whether another library's capture has ended, when that library's stream may be gone.

use crate::driver::{self, Current, SpareEvents};
use crate::types::Result;

/// Streams of ours with no work, each with the id of the last capture that it joined. It is in that until the end.
#[derive(Default)]
pub(super) struct Observers(Vec<(u64, driver::Stream)>);

impl Observers {
    /// Whether a capture that we have put work into is under way, of those whose id is `wanted`.
    pub(super) fn has_under_way(&self, current: &Current, wanted: impl Fn(u64) -> bool) -> Result<bool> {
        let mut observers = self.0.iter().filter(|(id, _)| wanted(*id));
        observers.try_fold(false, |found, (_, observer)| Ok(found || observer.is_capturing(current)?))
    }

    pub(super) fn observe(
        &mut self,
        current: &Current,
        relays: &SpareEvents,
        stream: &driver::Stream,
        id: u64,
    ) -> Result<()> {
        let observer = match self.0.iter().position(|(_, observer)| !observer.may_be_captured()) {
            Some(idle) => self.0.swap_remove(idle).1,
            None => driver::Stream::non_blocking(current)?,
        };
        relays.relay(current, stream, |event| observer.wait_event(current, event))?;
        relays.relay(current, &observer, |event| stream.wait_event(current, event))?;
        self.0.push((id, observer));
        Ok(())
    }
}
