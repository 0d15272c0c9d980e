//! How an asynchronous call gets its work into a stream, and hears of its end, without ever blocking its caller.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::waiter::{Waiter, next_turn};
use super::{Stream, StreamState};
use crate::driver::{self, Current};
use crate::ffi::{Class, Task};
use crate::types::{Locking, Result};

/// Made with a stream, since making one can block.
const FIRST_MARKERS: usize = 2;
const MOST_SPARE_MARKERS: usize = 64;
/// A call that has been queuing its work for this long is taken to be waiting for room.
const STUCK: Duration = Duration::from_millis(1);

type Spares = Mutex<Vec<Arc<driver::Event>>>;

/// An open stream's means of waiting.
pub(super) struct Completions {
    spare_markers: Arc<Spares>,
    of_stream: Arc<Waiter>,
    /// Apart, since another library could record an event again, and so put it out of order.
    pub(super) of_events: Arc<Waiter>,
}

pub(super) fn new_marker(current: &Current) -> Result<Arc<driver::Event>> {
    driver::Event::untimed(current).map(Arc::new)
}

impl Completions {
    pub(super) fn new(current: &Current) -> Result<Self> {
        let markers = (0..FIRST_MARKERS).map(|_| new_marker(current)).collect::<Result<_>>()?;
        Ok(Self { spare_markers: Arc::new(Mutex::new(markers)), of_stream: Arc::default(), of_events: Arc::default() })
    }
}

/// An event that goes back to its stream's spares when it is dropped.
struct Marker(Arc<driver::Event>, Weak<Spares>);

impl Drop for Marker {
    fn drop(&mut self) {
        if let Some(spares) = self.1.upgrade() {
            let mut spares = spares.locked();
            if spares.len() < MOST_SPARE_MARKERS {
                spares.push(self.0.clone());
            }
        }
    }
}

/// A point behind a stream's work.
struct Mark {
    /// `None` if the stream was idle.
    marker: Option<Marker>,
    turn: u64,
    /// How much work the stream had been given by then.
    queued: u64,
}

impl StreamState {
    /// Making an event blocks while a launch on any stream waits for room, so that is done only if nobody
    /// is launching, or if `all_flowing` says that none of them is stuck. Keeping launches out meanwhile would let
    /// another library's full stream stall all of ours.
    fn marker(&self, current: &Current, all_flowing: bool) -> Result<Option<Marker>> {
        let spares = &self.open.completions.spare_markers;
        let mut event = spares.locked().pop();
        if event.is_none() && (all_flowing || self.lease.calls_queuing().is_empty()) {
            event = Some(new_marker(current)?);
        }
        Ok(event.map(|event| Marker(event, Arc::downgrade(spares))))
    }

    /// The gate must be locked.
    fn mark_with(&self, current: &Current, marker: Option<Marker>) -> Result<Mark> {
        marker.iter().try_for_each(|marker| marker.0.record(current, &self.open.stream))?;
        Ok(Mark { marker, turn: next_turn(), queued: self.open.timeline.queued() })
    }

    fn mark_if_quick(&self) -> Result<Option<Mark>> {
        let (timeline, current) = (&self.open.timeline, self.lease.driver.enter()?);
        self.check_not_capturing(&current)?;
        let marker = self.marker(&current, false)?;
        let gate = timeline.lock_if_roomy().filter(|_| marker.is_some() && timeline.backlog.is_empty());
        gate.map(|_gate| self.mark_with(&current, marker)).transpose()
    }

    fn mark(&self) -> Result<Mark> {
        let current = self.lease.driver.enter()?;
        let mut marker = self.marker(&current, false)?;
        while marker.is_none() && !self.is_idle() {
            let before = self.lease.calls_queuing();
            std::thread::sleep(STUCK);
            self.lease.driver.check_usable()?;
            marker = self.marker(&current, self.lease.calls_queuing().iter().all(|call| !before.contains(call)))?;
        }
        let _gate = self.open.timeline.lock();
        self.mark_with(&current, marker)
    }

    fn complete_at<T: Send + 'static>(
        &self,
        Mark { marker, turn, queued }: Mark,
        task: Task<T>,
        finish: impl FnOnce() -> Result<T> + Send + 'static,
    ) {
        let point = Arc::new(Mutex::new(marker.as_ref().map(|marker| marker.0.clone())));
        let (timeline, heard) = (self.open.timeline.clone(), self.lease.listen());
        self.open.completions.of_stream.add(&self.lease, (turn, point), task, move || {
            timeline.note_passed(queued);
            drop(marker);
            heard().and_then(|()| finish())
        });
    }

    /// Has another thread run `queue`, in this call's place in the stream's order. When the GPU has done that work,
    /// the function that `queue` returned makes the task's result, on another thread again.
    pub(crate) fn queue_async<T: Send + 'static, F: FnOnce() -> Result<T> + Send + 'static>(
        &self,
        task: Task<T>,
        queue: impl FnOnce(&Self) -> Result<F> + Send + 'static,
    ) -> Result<()> {
        let stream = self.clone();
        self.open.timeline.backlog.add(move || {
            let marked = queue(&stream).and_then(|finish| Ok((stream.mark()?, finish)));
            Box::new(move || match marked {
                Ok((mark, finish)) => stream.complete_at(mark, task, finish),
                Err(failure) => task.complete(Err(failure)),
            })
        })
    }
}

impl Stream {
    /// Completes when the work that is queued on the stream now is done. Later work does not delay it.
    pub fn synchronize_async(&self, task: Task<()>) -> Result<()> {
        let stream = self.state()?;
        match stream.mark_if_quick()? {
            Some(mark) => {
                task.expect_soon();
                stream.complete_at(mark, task, || Ok(()));
            }
            None => stream.queue_async(task, |_| Ok(|| Ok(())))?,
        }
        Ok(())
    }
}
