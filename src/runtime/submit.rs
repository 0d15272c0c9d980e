//! How a call gets its work into a stream: behind the stream's asynchronous calls, and behind the work of other streams
//! on the same memory.

use std::sync::Arc;

use smallvec::SmallVec;

use super::captures::{Capture, check_graphs_have_run};
use super::stream::StreamState;
use super::stream_handle::StreamHandle;
use super::tasks::Awaited;
use super::tracker::{
    Access, Accesses, Blocking, Conflicts, KeepAlive, Mode, Partner, Points, Release, SubmitGuard, Waits,
    wait_for_holds_before,
};
use crate::driver::{self, Current};
use crate::types::Result;

/// The right to queue one call's work on a stream. The call ends with `finish`.
pub(crate) struct Submission<'a> {
    pub(crate) guard: SubmitGuard<'a>,
    /// Whether the same accesses would need no wait, until another stream uses the memory.
    pub(crate) is_repeatable: bool,
    state: &'a StreamState,
    /// The usual call has none.
    continuation: Option<Box<Continuation>>,
}

/// What is left to do once the work is queued.
#[derive(Default)]
struct Continuation {
    capture: Option<Arc<Capture>>,
    blocking: Blocking,
    partners: Vec<Partner>,
}

/// The same, with the stream's context current, for work that uses no tracked memory.
pub(crate) struct Queue<'a> {
    pub(crate) guard: SubmitGuard<'a>,
    pub(crate) current: Current,
    pub(crate) stream: &'a driver::Stream,
}

impl<'a> Submission<'a> {
    #[inline(always)]
    pub(crate) fn stream(&self) -> &'a driver::Stream {
        &self.state.handle.stream
    }

    /// The capture that the work goes into, be it ours or another library's.
    #[inline(always)]
    pub(crate) fn capture(&self) -> Option<&Arc<Capture>> {
        self.continuation.as_ref()?.capture.as_ref()
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> Result<()> {
        match self {
            Self { continuation: continuation @ None, .. } => {
                // Its drop would be a call that does nothing.
                std::mem::forget(continuation);
                Ok(())
            }
            _ => self.unlock()?(),
        }
    }

    /// The first half of `finish`. It returns the second, which must run with no stream locked.
    #[inline(never)]
    pub(crate) fn unlock(self) -> Result<impl FnOnce() -> Result<()> + 'a> {
        let Self { guard, state, continuation, .. } = self;
        let (Continuation { capture, blocking, partners }, enter) =
            (*continuation.unwrap_or_default(), || state.context.driver.enter());
        if blocking.is_hold() {
            guard.mark_after_hold(&enter()?, blocking)?;
        }
        let event = if partners.is_empty() || capture.is_some() { None } else { guard.mark_after(&enter()?)? };
        let point = state.timeline().point(guard.count);
        Ok(move || {
            for partner in &partners {
                match (partner, &event) {
                    (Partner::Stream(theirs), _) if capture.is_some() => state.relay_in_capture(theirs, false)?,
                    (Partner::Stream(theirs), Some(event)) => theirs.follow(&point, event)?,
                    _ => {}
                }
            }
            if event.is_none() || !partners.iter().any(Partner::needs_host_wait) {
                return Ok(());
            } else if blocking == Blocking::Hold {
                // A graph can have a hold of its own.
                wait_for_holds_before([&point])?;
            }
            state.synchronize()
        })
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

    /// Orders work with these accesses.
    #[inline(always)]
    pub(crate) fn submit<'a>(&self, accesses: impl Accesses<'a>, blocking: Blocking) -> Result<Submission<'_>> {
        self.wait_for_submit_queue()?;
        if blocking == Blocking::No
            && !self.may_be_captured()
            && let Some(guard) = self.timeline().submit_if_granted(&accesses)
        {
            return Ok(Submission { guard, is_repeatable: true, state: self, continuation: None });
        }
        self.submit_slowly(accesses, blocking)
    }

    /// Only another library that has the handle can begin a capture unseen.
    #[inline(always)]
    pub(crate) fn may_be_captured(&self) -> bool {
        let StreamHandle { timeline, stream, capture_start, .. } = &*self.handle;
        self.context.has_captures() || timeline.is_shared() && (capture_start.is_locked() || stream.may_be_captured())
    }

    #[inline(never)]
    fn submit_slowly<'a>(&self, all: impl Accesses<'a>, blocking: Blocking) -> Result<Submission<'_>> {
        let (mut accesses, current) = (SmallVec::<[Access; 8]>::new(), self.context.driver.enter()?);
        all.all(|access| {
            // A tensor is often passed twice, and a write of all of it stands for any other access.
            let is_whole_write = |it: &Access| it.range.is_none() && it.mode == Mode::Write;
            match accesses.iter_mut().rev().take(8).find(|known| std::ptr::eq(known.usage, access.usage)) {
                Some(known) if is_whole_write(known) || (&known.range, known.mode) == (&access.range, access.mode) => {}
                Some(known) if is_whole_write(&access) => *known = access,
                _ => accesses.push(access),
            }
            true
        });
        if self.capture()?.is_some() {
            let guard = self.timeline().lock();
            // Asked again, now that the capture cannot end on this stream.
            if let Some(capture) = self.capture()? {
                return self.submit_to_capture(&current, guard, &accesses, blocking, (capture, Vec::new()));
            }
        }
        if self.timeline().is_shared()
            && let Some(entered) = self.enter_foreign_capture(&current, &accesses)?
        {
            return self.submit_to_capture(&current, self.timeline().lock(), &accesses, blocking, entered);
        }
        if self.context.has_captures() {
            self.context.captures.check_has_values(&accesses)?;
        }
        self.submit_after(&current, &self.find_waits(&accesses)?, &accesses, blocking)
    }

    fn submit_to_capture<'s>(
        &'s self,
        current: &Current,
        guard: SubmitGuard<'s>,
        accesses: &[Access],
        blocking: Blocking,
        (capture, partners): (Arc<Capture>, Vec<Partner>),
    ) -> Result<Submission<'s>> {
        capture.order.lock().begin_call(current, (self.id(), &self.handle.stream), accesses)?;
        self.note_captured_writes(&capture, accesses);
        capture.note_results(accesses);
        let mut most = capture.blocking.lock();
        *most = blocking.max(*most);
        drop(most);
        let continuation = Continuation { capture: Some(capture), blocking: Blocking::No, partners };
        Ok(Submission { guard, is_repeatable: true, state: self, continuation: Some(Box::new(continuation)) })
    }

    /// The two halves of `submit` outside a capture, for a call that locks several streams.
    pub(crate) fn find_waits(&self, accesses: &[Access]) -> Result<Waits> {
        check_graphs_have_run(accesses)?;
        let mut found = Conflicts::of(self.id(), accesses)?;
        self.context.add_current_streams(self.id(), &mut found)?;
        if self.handle.submit_queue.is_running_here() {
            // An asynchronous call completes only after its work, and the program tells no other process before that.
            found.partners.retain(|partner| !matches!(partner, Partner::Process));
        }
        self.context.wait_for_unknown_streams(&found)?;
        let waits = Waits::new(self.timeline(), found)?;
        if waits.found.partners.iter().any(Partner::needs_host_wait) {
            // Waiting for these first lets the call fail with nothing queued.
            wait_for_holds_before(waits.found.points.iter().chain([&self.timeline().latest()]))?;
        }
        Ok(waits)
    }

    pub(crate) fn submit_after(
        &self,
        current: &Current,
        waits: &Waits,
        accesses: &[Access],
        blocking: Blocking,
    ) -> Result<Submission<'_>> {
        let (guard, keep_alive) = (self.timeline().lock(), self.context.keep_alive());
        let (blocking, partners) = (waits.queue(&guard, current, blocking)?, &waits.found.partners);
        if blocking.is_hold() {
            self.context.tracker.admit_hold();
        }
        let is_repeatable = accesses.iter().filter(|access| !waits.note(&guard, access, &keep_alive)).count() == 0;
        let continuation = || Box::new(Continuation { capture: None, blocking, partners: partners.clone() });
        Ok(Submission {
            guard,
            is_repeatable,
            state: self,
            continuation: (blocking.is_hold() || !partners.is_empty()).then(continuation),
        })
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
        let waits = Waits::new(self.timeline(), Conflicts { points, ..Conflicts::default() })?;
        self.submit_after(&current, &waits, &[], Blocking::No).map(drop)
    }

    /// Keeps another library's `thing` for the work that is queued so far, and needs no further call to let it go.
    pub(crate) fn give_back_after_work(&self, thing: KeepAlive) -> Result<()> {
        if let Some((capture, _)) = self.enter_foreign_capture(&self.context.driver.enter()?, &[])? {
            capture.keep(thing);
        } else {
            let awaited = Awaited::Release(Arc::downgrade(&thing));
            self.keep_for_work([thing]);
            self.collect();
            self.context.collect_until(awaited);
        }
        Ok(())
    }

    /// Keeps `things` until the work that is queued so far is done. It makes no driver call.
    #[inline]
    pub(crate) fn keep_for_work(&self, things: impl IntoIterator<Item = KeepAlive>) {
        let timeline = self.timeline();
        let after = || [timeline.point(timeline.queued())].into_iter().collect();
        let releases = things.into_iter().map(|thing| Release::new(thing, (after(), Vec::new())));
        self.context.tracker.release_later(releases);
    }
}
