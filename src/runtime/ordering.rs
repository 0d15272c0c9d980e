//! Puts a stream behind all the work on a resource, whichever streams have that.

use super::timeline::Timeline;
use super::{Home, Lease, SideStream, StreamState, Uses, foreign};
use crate::driver::{self, Current};
use crate::types::Result;

impl Uses {
    /// Waits until the asynchronous calls on the streams have queued their work.
    pub(crate) fn wait_for_backlogs(&self) {
        self.select(|timeline| !timeline.backlog.is_empty()).iter().for_each(|timeline| timeline.backlog.wait());
    }

    /// Makes `stream` wait for the work that is queued on the others now.
    pub(crate) fn precede(&self, lease: &Lease, stream: &StreamState) -> Result<()> {
        for timeline in self.select(|timeline| !timeline.is_ahead_of(Some(stream.id()))) {
            let followed = relay(&timeline, lease, |wait| {
                let queue = stream.enter()?;
                stream.check_not_capturing(&queue.current)?;
                wait(&queue.current, queue.stream)
            })?;
            followed.into_iter().for_each(|queued| timeline.note_followed(stream.id(), queued));
        }
        Ok(())
    }

    /// Like `precede`, for another library's stream.
    fn precede_foreign(&self, lease: &Lease, current: &Current, stream: &driver::Stream) -> Result<()> {
        for timeline in self.select(|timeline| !timeline.is_ahead_of(None)) {
            foreign::check_not_capturing(current, stream)?;
            relay(&timeline, lease, |wait| wait(current, stream))?;
        }
        Ok(())
    }

    /// Makes the stream `handle` wait for the resource's work. If we can keep that stream open, it counts as a user,
    /// and is returned. Any other's handle must not be used again.
    pub(crate) fn lend(&self, lease: &Lease, handle: u64) -> Result<Option<StreamState>> {
        self.wait_for_backlogs();
        let known = if handle <= 1 { Some(lease.legacy_stream()?) } else { SideStream::find(lease, handle) };
        if let Some(known) = &known {
            self.precede(lease, known)?;
            self.note(lease, known);
        } else {
            let current = lease.driver.enter()?;
            self.precede_foreign(lease, &current, &driver::Stream::foreign(&current, handle)?)?;
        }
        Ok(known)
    }
}

type Wait<'a> = &'a dyn Fn(&Current, &driver::Stream) -> Result<()>;

/// Gives `follow` a way to make a stream wait for `timeline`. Returns how much work that covers, if it is open.
fn relay(timeline: &Timeline, lease: &Lease, follow: impl FnOnce(Wait) -> Result<()>) -> Result<Option<u64>> {
    // A peer's stream takes only an event of its own context.
    let home: &Home = if timeline.is_closed() { lease } else { timeline.home };
    let current = home.driver.enter()?;
    home.with_relay(&current, |event| {
        let queued = timeline.mark(&current, event)?;
        let _own = lease.driver.enter()?;
        follow(&|current, stream| {
            if queued.is_some() { stream.wait_event(current, event) } else { timeline.precede_closed(current, stream) }
        })?;
        Ok(queued)
    })
}
