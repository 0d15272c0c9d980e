//! How an asynchronous call gets its work into a stream, and hears of its end, without ever blocking its caller.

use std::sync::{Arc, Mutex};

use super::waiter::{Waiter, next_turn};
use super::{Stream, StreamState};
use crate::driver::{self, Current};
use crate::ffi::{Class, Task};
use crate::types::{EventFlags, Locking, Result};

/// Made with a stream, since making one can block.
const FIRST_MARKERS: usize = 2;
const MOST_SPARE_MARKERS: usize = 64;

/// An open stream's means of waiting.
pub(super) struct Completions {
    spare_markers: Arc<Mutex<Vec<Arc<driver::Event>>>>,
    of_stream: Arc<Waiter>,
    /// Apart, since another library could record an event again, and so put it out of order.
    pub(super) of_events: Arc<Waiter>,
}

pub(super) fn new_marker(current: &Current) -> Result<Arc<driver::Event>> {
    driver::Event::new(current, EventFlags::DISABLE_TIMING.0 as u32).map(Arc::new)
}

impl Completions {
    pub(super) fn new(current: &Current) -> Result<Self> {
        let markers = (0..FIRST_MARKERS).map(|_| new_marker(current)).collect::<Result<_>>()?;
        Ok(Self { spare_markers: Arc::new(Mutex::new(markers)), of_stream: Arc::default(), of_events: Arc::default() })
    }
}

/// An event that has been recorded behind a stream's work.
struct Mark {
    marker: Arc<driver::Event>,
    turn: u64,
    /// How much work the stream had been given by then.
    queued: u64,
}

impl StreamState {
    /// The gate must be locked.
    fn mark(&self, current: &Current, spare: Option<Arc<driver::Event>>) -> Result<Mark> {
        let marker = spare.map_or_else(|| new_marker(current), Ok)?;
        marker.record(current, &self.open.stream)?;
        Ok(Mark { marker, turn: next_turn(), queued: self.open.timeline.queued() })
    }

    fn spare_marker(&self) -> Option<Arc<driver::Event>> {
        self.open.completions.spare_markers.locked().pop()
    }

    fn mark_if_quick(&self) -> Result<Option<Mark>> {
        let (timeline, current) = (&self.open.timeline, self.lease.driver.enter()?);
        self.check_not_capturing(&current)?;
        let spare = self.spare_marker();
        let is_quick = timeline.backlog.is_empty() && (spare.is_some() || self.lease.is_nobody_queuing());
        match timeline.lock_if_roomy().filter(|_| is_quick) {
            Some(_gate) => self.mark(&current, spare).map(Some),
            None => {
                self.open.completions.spare_markers.locked().extend(spare);
                Ok(None)
            }
        }
    }

    fn complete_at<T: Send + 'static>(
        &self,
        Mark { marker, turn, queued }: Mark,
        task: Task<T>,
        finish: impl FnOnce() -> Result<T> + Send + 'static,
    ) {
        let Completions { spare_markers, of_stream, .. } = &self.open.completions;
        let (spare_markers, timeline) = (Arc::downgrade(spare_markers), self.open.timeline.clone());
        let point = Arc::new(Mutex::new(Some(marker.clone())));
        of_stream.add(&self.lease, (turn, point), task, move || {
            timeline.note_passed(queued);
            if let Some(spare_markers) = spare_markers.upgrade() {
                let mut spare = spare_markers.locked();
                if spare.len() < MOST_SPARE_MARKERS {
                    spare.push(marker);
                }
            }
            finish()
        });
    }

    /// Has another thread run `queue`, in this call's place in the stream's order. When the GPU has done that work,
    /// the function that `queue` returned makes the task's result, on another thread again.
    pub(crate) fn queue_async<T: Send + 'static, F: FnOnce() -> Result<T> + Send + 'static>(
        &self,
        task: Task<T>,
        queue: impl FnOnce(&Self) -> Result<F> + Send + 'static,
    ) -> Result<()> {
        self.check_not_capturing(&self.lease.driver.enter()?)?;
        let stream = self.ahead_of_backlog();
        self.open.timeline.backlog.add(move || {
            let marked = queue(&stream).and_then(|finish| {
                let (current, spare) = (stream.lease.driver.enter()?, stream.spare_marker());
                let _gate = stream.open.timeline.lock();
                Ok((stream.mark(&current, spare)?, finish))
            });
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
            Some(mark) => stream.complete_at(mark, task, || Ok(())),
            None => stream.queue_async(task, |_| Ok(|| Ok(())))?,
        }
        Ok(())
    }
}
