//! How a call gets its work into a stream: behind the stream's asynchronous calls, and behind the work of other streams
//! on the same memory.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::captures::Capture;
use super::stream::StreamState;
use super::tracker::{Access, Blocking, Keeper, Points, Release, SubmitGuard, Waits};
use crate::driver::{self, Current};
use crate::types::Result;

/// The right to queue one call's work on a stream.
pub(crate) struct Submission<'a> {
    pub(crate) guard: SubmitGuard<'a>,
    pub(crate) stream: &'a driver::Stream,
    /// The capture of ours that the work goes into.
    pub(crate) capture: Option<Arc<Capture>>,
    is_hold: bool,
}

/// The same, with the stream's context current, for work that uses no tracked memory.
pub(crate) struct Queue<'a> {
    pub(crate) guard: SubmitGuard<'a>,
    pub(crate) current: Current,
    pub(crate) stream: &'a driver::Stream,
}

impl Submission<'_> {
    /// For a call that may have queued a wait-value or a semaphore wait.
    #[inline]
    pub(crate) fn finish(&self, current: &Current) -> Result<()> {
        if self.is_hold { self.guard.mark_after_hold(current) } else { Ok(()) }
    }
}

impl StreamState {
    pub(crate) fn enter(&self) -> Result<Queue<'_>> {
        let current = self.context.driver.enter()?;
        self.wait_for_submit_queue()?;
        Ok(Queue { guard: self.timeline().lock(), current, stream: &self.handle.stream })
    }

    /// Like `enter`, for a wait for something outside the library's sight.
    pub(crate) fn enter_barrier(&self) -> Result<Queue<'_>> {
        let queue = self.enter()?;
        Waits::default().queue(&queue.guard, &queue.current, Blocking::Barrier).map(|_| queue)
    }

    /// Orders work with these accesses. `accesses` gives the same each time.
    #[inline(always)]
    pub(crate) fn submit<'a, I: Iterator<Item = Access<'a>>>(
        &self,
        accesses: impl Fn() -> I,
        blocking: Blocking,
    ) -> Result<Submission<'_>> {
        self.wait_for_submit_queue()?;
        if blocking == Blocking::No
            && !self.context.has_captures()
            && let Some(guard) = self.timeline().submit_if_granted(&accesses)
        {
            return Ok(Submission { guard, stream: &self.handle.stream, capture: None, is_hold: false });
        }
        self.submit_slowly(&mut accesses(), blocking)
    }

    #[inline(never)]
    fn submit_slowly(&self, accesses: &mut dyn Iterator<Item = Access>, blocking: Blocking) -> Result<Submission<'_>> {
        let (accesses, current) = (SmallVec::<[_; 8]>::from_iter(accesses), self.context.driver.enter()?);
        if self.capture()?.is_some() {
            let guard = self.timeline().lock();
            // Asked again, now that the capture cannot end on this stream.
            if let Some(capture) = self.capture()? {
                capture.order.lock().begin_call(&current, (self.id(), &self.handle.stream), &accesses)?;
                let mut most = capture.blocking.lock();
                *most = blocking.max(*most);
                drop(most);
                return Ok(Submission { guard, stream: &self.handle.stream, capture: Some(capture), is_hold: false });
            }
        }
        self.submit_after(&current, &self.find_waits(&current, &accesses)?, &accesses, blocking)
    }

    /// The two halves of `submit` outside a capture, for a call that locks several streams.
    pub(crate) fn find_waits(&self, current: &Current, accesses: &[Access]) -> Result<Waits> {
        Waits::for_accesses(self.timeline(), &self.handle.stream, current, accesses)
    }

    pub(crate) fn submit_after(
        &self,
        current: &Current,
        waits: &Waits,
        accesses: &[Access],
        blocking: Blocking,
    ) -> Result<Submission<'_>> {
        let (guard, keeper) = (self.timeline().lock(), self.context.keeper());
        let is_hold = waits.queue(&guard, current, blocking)? == Blocking::Hold;
        if is_hold {
            self.context.tracker.admit_hold();
        }
        accesses.iter().for_each(|access| waits.note(&guard, access, &keeper));
        Ok(Submission { guard, stream: &self.handle.stream, capture: None, is_hold })
    }

    /// Makes later work wait for `points`. It cannot be part of a capture.
    pub(crate) fn follow_points(&self, mut points: Points) -> Result<()> {
        points.retain(|point| !self.timeline().is_behind(point));
        if points.is_empty() {
            return Ok(());
        }
        let current = self.context.driver.enter()?;
        self.check_not_capturing(&current)?;
        self.wait_for_submit_queue()?;
        let waits = Waits::for_points(self.timeline(), &self.handle.stream, &current, points)?;
        self.submit_after(&current, &waits, &[], Blocking::No).map(drop)
    }

    /// Keeps `things` until the work that is queued so far is done. It makes no driver call.
    #[inline]
    pub(crate) fn keep_for_work(&self, things: impl IntoIterator<Item = Keeper>) {
        let timeline = self.timeline();
        let after = || [timeline.point(timeline.queued())].into_iter().collect();
        let releases = things.into_iter().map(|thing| Release::new(thing, (after(), Vec::new())));
        self.context.tracker.release_later(releases);
    }

    /// Like `keep_for_work`, for memory that comes with every launch, each with its addresses. Many share a mark.
    #[inline]
    pub(crate) fn keep_in_bulk(&self, things: impl Iterator<Item = (Keeper, Range<u64>)> + Clone) {
        self.keep_for_work(things.clone().map(|(thing, _)| thing));
        let is_due = self.handle.bulk.lock().count_launch(self.context.driver, things.map(|(_, range)| range));
        if is_due {
            self.collect();
        }
    }
}
