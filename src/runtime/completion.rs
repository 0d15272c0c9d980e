//! How an asynchronous call gets its work into a stream, and hears of its end, without ever blocking its caller.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::context_ref::ContextRef;
use super::stream::{Stream, StreamState};
use super::tasks::{SerialQueue, Wait, await_in_line, collect_soon};
use super::tracker::{Access, Clock, PendingCall, StreamId, SubmitGuard};
use crate::driver::{self, Current};
use crate::ffi::{Class, Task};
use crate::sync::Mutex;
use crate::types::Result;

/// A call that has been queuing its work for this long is taken to be waiting for room.
const STUCK: Duration = Duration::from_millis(1);

/// The event that a wait is for, or `None` once its work is known to be done.
pub(super) type Target = Mutex<Option<Arc<driver::Event>>>;

/// Once `target` has passed, `finish` makes the task's result.
pub(super) struct Completion<T, F> {
    pub(super) target: Arc<Target>,
    pub(super) clock: Option<Arc<Clock>>,
    pub(super) task: Task<T>,
    pub(super) finish: F,
    /// The stream's completions, which keep their order, and whether this one takes too long for the waiter's thread.
    pub(super) order: Option<(StreamId, Arc<SerialQueue>, bool)>,
    pub(super) context: ContextRef,
}

impl<T: Send + 'static, F: FnOnce() -> Result<T> + Send + 'static> Wait for Completion<T, F> {
    fn is_over(&self) -> Result<bool> {
        if !self.task.is_awaited() {
            return Ok(true);
        }
        let current = self.context.driver.enter()?;
        self.target.lock().as_ref().map_or(Ok(true), |event| event.is_done(&current))
    }

    fn end(self: Box<Self>, outcome: Result<()>) {
        let Self { target, clock, task, finish, order, context } = *self;
        drop(target);
        if let Some(clock) = clock.filter(|_| outcome.is_ok() && task.is_awaited()) {
            clock.confirm();
        }
        let (stream, unfinished) = (order.as_ref().map(|(stream, ..)| *stream), task.clone());
        let complete = move || {
            if task.is_awaited() {
                task.complete(outcome.and_then(|()| finish()));
            }
            if context.tracker.is_waiting() {
                collect_soon(&context.tracker, context.keep_alive(), stream);
            }
        };
        match order.filter(|(_, queue, is_slow)| *is_slow || !queue.is_empty()) {
            Some((_, queue, _)) => {
                let added = queue.add(|| (), |()| (complete(), Box::new(|| ()) as _).1);
                added.unwrap_or_else(|failure| unfinished.complete(Err(failure)));
            }
            None => complete(),
        }
    }
}

/// A point behind a stream's work, and the event that tells of it.
struct Mark(Option<Arc<driver::Event>>, Clock);

impl Mark {
    fn new(guard: SubmitGuard, current: &Current) -> Result<Self> {
        guard.into_event(current).map(|(event, clock)| Self(event, clock))
    }
}

impl StreamState {
    /// The calls that are queuing work now, each as its stream and its count there. One that waits for room in its
    /// stream stalls the making of an event.
    fn calls_queuing(&self) -> Vec<(StreamId, u64)> {
        let timelines = self.context.tracker.timelines();
        timelines.iter().filter(|timeline| timeline.is_queuing()).map(|it| (it.id, it.queued())).collect()
    }

    fn mark_if_quick(&self) -> Result<Option<Mark>> {
        let (timeline, current) = (self.timeline(), self.context.driver.enter()?);
        self.check_not_capturing(&current)?;
        let has_event = timeline.has_event() || self.calls_queuing().is_empty();
        let guard = (has_event && self.handle.submit_queue.is_empty()).then(|| timeline.lock_if_roomy());
        guard.flatten().map(|guard| Mark::new(guard, &current)).transpose()
    }

    /// It makes an event only once no launch is stuck. Keeping launches out meanwhile would let another library's full
    /// stream stall all of ours.
    fn mark(&self) -> Result<Mark> {
        let (timeline, current) = (self.timeline(), self.context.driver.enter()?);
        while !timeline.has_event() {
            let (before, clock) = (self.calls_queuing(), timeline.clock());
            if before.is_empty() {
                break;
            } else if timeline.is_idle() {
                return Ok(Mark(None, clock));
            }
            std::thread::sleep(STUCK);
            self.context.driver.check_usable()?;
            if self.calls_queuing().iter().all(|call| !before.contains(call)) {
                break;
            }
        }
        Mark::new(timeline.lock(), &current)
    }

    fn complete_at<T: Send + 'static>(
        &self,
        Mark(event, clock): Mark,
        task: Task<T>,
        is_slow: bool,
        finish: impl FnOnce() -> Result<T> + Send + 'static,
    ) {
        let (turn, heard) = (clock.count(), self.context.sticky_error.listen());
        let completion = Completion {
            target: Arc::new(Mutex::new(event)),
            clock: Some(Arc::new(clock)),
            task,
            finish: move || heard().and_then(|()| finish()),
            order: Some((self.id(), self.handle.completions.clone(), is_slow)),
            context: self.context.clone(),
        };
        await_in_line(self.handle.own_line, turn, Box::new(completion));
    }

    /// Has a worker run `queue`, in this call's place in the order of the stream and of its `accesses`. When
    /// the GPU has done that work, the function that `queue` returned makes the task's result, on a worker again.
    pub(crate) fn queue_async<T: Send + 'static, F: FnOnce() -> Result<T> + Send + 'static>(
        &self,
        task: Task<T>,
        accesses: &[Access],
        queue: impl FnOnce(&Self) -> Result<F> + Send + 'static,
    ) -> Result<()> {
        let (stream, is_slow) = (self.clone(), !accesses.is_empty());
        self.handle.submit_queue.add(
            || {
                let call = PendingCall::new(self.id());
                accesses.iter().for_each(|access| access.announce(&call));
                call
            },
            move |pending| {
                let marked = pending.queue(|| queue(&stream)).and_then(|finish| Ok((stream.mark()?, finish)));
                Box::new(move || match marked {
                    Ok((mark, finish)) => stream.complete_at(mark, task, is_slow, finish),
                    Err(failure) => task.complete(Err(failure)),
                })
            },
        )?;
        // Another library does not know of the submit queue, so the work must be in the stream before it can add any.
        let is_shared = |access: &Access| self.handle.is_lent.load(Relaxed) || access.usage.has_partners();
        if accesses.iter().any(is_shared) {
            // The call is under way, so an interruption is not its result.
            let _ = self.wait_for_submit_queue();
        }
        Ok(())
    }
}

impl Stream {
    /// Completes when the work that is queued on the stream now is done. Later work does not delay it.
    ///
    /// Calls: cuEventRecord, cuEventQuery
    pub fn synchronize_async(&self, task: Task<()>) -> Result<()> {
        let stream = self.state()?;
        match stream.mark_if_quick()? {
            Some(mark) => {
                task.expect_soon();
                stream.complete_at(mark, task, false, || Ok(()));
            }
            None => stream.queue_async(task, &[], |_| Ok(|| Ok(())))?,
        }
        Ok(())
    }
}
