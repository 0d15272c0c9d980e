//! Records a stream's marks, and asks the driver how far the stream has come.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::marks::{Mark, Role};
use super::ordering::Blocking;
use super::progress::{END, PRECAUTIONS, Point, Source, SubmitGuard, Timeline};
use crate::driver::{self, Current};
use crate::ffi::interrupt;
use crate::types::{Result, bail};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marking {
    Never,
    /// For a call that must not block.
    IfRoomy,
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Done,
    Pending,
    /// The stream is being captured, or the driver fails, so waiting is of no use.
    Unknown,
}

impl SubmitGuard<'_> {
    /// Makes sure of a mark behind the earlier accesses, or behind all earlier work. The stream must not be capturing.
    pub(super) fn mark_before(&self, current: &Current, role: Role, all_work: bool) -> Result<()> {
        let (timeline, before) = (self.timeline, self.count - 1);
        let needed = if all_work { before } else { timeline.last_access.load(Relaxed) };
        match timeline.find_mark(needed, |mark| mark.promote(role)) {
            Some(_) => Ok(()),
            None => timeline.mark(current, &self.source, before, role, true).map(drop),
        }
    }

    /// An event behind this call's work, or `None` if that is known to be done.
    pub(crate) fn mark_after(&self, current: &Current) -> Result<Option<Arc<driver::Event>>> {
        self.timeline.mark(current, &self.source, self.count, Role::Plain, true)
    }

    /// For a call that has queued a wait-value or a semaphore wait. The mark tells when that has ended.
    pub(crate) fn mark_after_hold(&self, current: &Current, blocking: Blocking) -> Result<()> {
        let role = if blocking == Blocking::Hold { Role::AfterHold } else { Role::AfterSharedHold };
        self.timeline.mark(current, &self.source, self.count, role, true).map(drop)
    }

    /// For a call that ends a stream's own work before a capture begins, during which nothing can be recorded.
    pub(crate) fn mark_before_capture(&self, current: &Current) -> Result<()> {
        // Another library may have added work since the last mark, and only this call's own count is sure to have none.
        let (timeline, count) = (self.timeline, self.count - u64::from(!self.timeline.is_shared()));
        timeline.capture_id.store(0, Relaxed);
        timeline.before_capture.store(count, Relaxed);
        timeline.mark(current, &self.source, count, Role::BeforeBarrier, true).map(drop)
    }

    /// For a stream that has been in captures ever since `mark_before_capture`, and is now in this one.
    pub(crate) fn note_capture(&self, id: u64) {
        self.timeline.capture_id.store(id, Relaxed);
    }
}

impl Point {
    /// Waits for the point. Returns false once the stream has made no progress for as long as `timeout`.
    pub(crate) fn wait(&self, timeout: Duration) -> Result<bool> {
        let mut progress = (self.timeline.done(), Instant::now());
        interrupt::poll(|_| {
            self.timeline.context.check_usable()?;
            let status = self.timeline.advance(self.count, Marking::Always);
            if progress.0 != self.timeline.done() {
                progress = (self.timeline.done(), Instant::now());
            }
            Ok((status != Status::Pending || progress.1.elapsed() >= timeout).then_some(status == Status::Done))
        })
    }
}

impl Timeline {
    /// Has the stream's next call mark all the work before it. That call may wait for room anyway.
    pub(crate) fn ask_for_mark(&self) {
        self.last_access.fetch_max(self.queued(), Relaxed);
        self.marks_owed.fetch_max(1, Relaxed);
    }

    /// Whether a mark can be had without making an event.
    pub(crate) fn has_event(&self) -> bool {
        let mut marks = self.marks.lock();
        marks.forget_through(self.done());
        let is_marked = !self.is_shared() && marks.covering(self.queued()).is_some();
        is_marked || marks.take().map(|event| marks.put_back(event)).is_some()
    }

    /// The first mark behind the call `count`, or `Some(None)` if that is done.
    pub(super) fn find_mark(
        &self,
        count: u64,
        visit: impl FnOnce(&mut Mark<driver::Event>),
    ) -> Option<Option<Arc<driver::Event>>> {
        let mut marks = self.marks.lock();
        // Read under the lock: once a mark is forgotten, the next may lie beyond a barrier.
        if self.done() >= count {
            return Some(None);
        }
        let mark = marks.covering(count)?;
        visit(mark);
        Some(Some(mark.event.clone()))
    }

    /// Makes sure of a mark at `count`, which is all that is queued. `None` if that is done, or there is no event.
    pub(super) fn mark(
        &self,
        current: &Current,
        source: &Source,
        count: u64,
        role: Role,
        may_create: bool,
    ) -> Result<Option<Arc<driver::Event>>> {
        if let Some(found) = self.find_mark(count, |mark| mark.promote(role)) {
            return Ok(found);
        }
        let take = || {
            let mut marks = self.marks.lock();
            marks.forget_through(self.done());
            marks.take()
        };
        let spare = take().or_else(|| {
            self.poll(current, true);
            take()
        });
        let event = match spare {
            Some(event) => event,
            None if may_create => Arc::new(driver::Event::untimed(current)?),
            None => return Ok(None),
        };
        let recorded = match source {
            Source::Stream(stream, _) => event.record(current, stream),
            _ => bail!(NOT_READY, "a closed stream may still be at work; call Context.synchronize()"),
        };
        let mut marks = self.marks.lock();
        match recorded {
            Ok(()) => marks.push(Mark { count, role, event: event.clone() }),
            Err(_) => marks.put_back(event.clone()),
        }
        recorded.map(|()| Some(event))
    }

    /// An event for another stream to wait for, behind the call `count`. `None` if that is done.
    /// If this stream `is_to_follow` the other in turn, it must not be in a capture.
    pub(super) fn event_behind(&self, count: u64, is_to_follow: bool) -> Result<Option<Arc<driver::Event>>> {
        let take_precautions = |mark: &mut Mark<_>| {
            if mark.count > count || mark.role == Role::Precaution {
                self.marks_owed.store(PRECAUTIONS, Relaxed);
            }
        };
        if let Some(found) = self.find_mark(count, take_precautions) {
            return Ok(found);
        }
        let (current, source) = (self.context.enter()?, self.source.lock());
        if let Some(found) = self.find_mark(count, take_precautions) {
            return Ok(found);
        }
        if let Source::Stream(stream, _) = &*source
            && stream.is_capturing(&current)?
        {
            // Captured work does not run, so the mark at the capture's start is behind all that does.
            let is_ours = |id| id != 0 && id == self.capture_id.load(Relaxed);
            if !is_to_follow
                && stream.capture_info(&current).is_ok_and(|info| info.is_some_and(|info| is_ours(info.id)))
                && let Some(found) = self.find_mark(self.before_capture.load(Relaxed), |_| ())
            {
                return Ok(found);
            }
            let reason = "another stream that has used the memory is being captured; end that capture first";
            stream.refuse_capture(&current, reason)?;
        }
        let queued = self.catch_up();
        if queued > count {
            self.marks_owed.store(PRECAUTIONS, Relaxed);
        }
        self.mark(&current, &source, queued, Role::Plain, true)
    }

    /// Asks about the marks, the oldest first. Returns false if the driver fails.
    fn poll(&self, current: &Current, has_lock: bool) -> bool {
        loop {
            let mut marks = self.marks.lock();
            marks.forget_through(self.done());
            let Some((count, event)) = marks.oldest().map(|mark| (mark.count, mark.event.clone())) else { return true };
            drop(marks);
            match event.is_done(current) {
                Ok(true) if !self.must_wait() => self.note_done(count),
                // The wait returns at once, unless a launch on the full stream stalls it.
                Ok(true) => match has_lock.then_some(None).or_else(|| self.source.try_lock().map(Some)) {
                    Some(_lock) if event.synchronize(current).is_ok() => self.note_waited(count),
                    lock => return lock.is_none(),
                },
                outcome => return outcome.is_ok(),
            }
        }
    }

    /// For a stream that is not capturing, with the lock held. Returns whether it is idle.
    pub(super) fn ask_stream(&self, current: &Current, stream: &driver::Stream) -> Result<bool> {
        let queued = self.catch_up();
        if !stream.is_done(current)? {
            return Ok(false);
        }
        // A wait for a shared stream could take in another library's work.
        if self.must_wait()
            && let _marks = self.marks.lock()
            && !self.is_shared()
        {
            stream.synchronize(current)?;
            self.note_waited(queued);
        }
        self.note_done(queued);
        self.follows.lock().drain(..).for_each(|point| point.timeline.note_done(point.count));
        Ok(true)
    }

    /// Finds out whether the call `count` is done. If not, it sees to a mark that will tell.
    pub(super) fn advance(&self, count: u64, marking: Marking) -> Status {
        if self.done() >= count {
            return Status::Done;
        }
        let Ok(current) = self.context.enter() else { return Status::Unknown };
        let find_or_mark = || {
            if !self.poll(&current, false) {
                return None;
            } else if self.find_mark(count, |_| ()).is_some() {
                return Some(true);
            }
            let Some(source) = self.source.try_lock() else { return Some(false) };
            let Source::Stream(stream, _) = &*source else { return None };
            stream.is_capturing(&current).ok().filter(|is_capturing| !is_capturing)?;
            let is_idle = self.ask_stream(&current, stream).ok()?;
            if marking == Marking::Never || marking == Marking::IfRoomy && !is_idle && !self.is_roomy() {
                return Some(false);
            }
            let mark = self.mark(&current, &source, self.catch_up(), Role::Plain, marking == Marking::Always).ok()?;
            Some(mark.is_some() && (!is_idle || self.poll(&current, true)))
        };
        let is_marked = find_or_mark();
        if self.done() >= count {
            return Status::Done;
        } else if is_marked != Some(true) && marking != Marking::Never {
            self.ask_for_mark();
        }
        is_marked.map_or(Status::Unknown, |_| Status::Pending)
    }

    /// Whether all the work that is queued so far is known to be done. It never waits.
    pub(crate) fn is_idle(&self) -> bool {
        let (Some(source), Ok(current)) = (self.source.try_lock(), self.context.enter()) else { return false };
        match &*source {
            Source::Stream(..) if self.is_known_idle() => true,
            Source::Stream(stream, _) => {
                !stream.is_capturing(&current).unwrap_or(true) && self.ask_stream(&current, stream).unwrap_or(false)
            }
            _ => self.poll(&current, true) && self.is_finished(),
        }
    }

    /// Whether the stream is in a capture. One that is being given work is taken not to be.
    pub(crate) fn is_capturing(&self, current: &Current) -> bool {
        let source = self.source.try_lock();
        matches!(source.as_deref(), Some(Source::Stream(stream, _)) if stream.is_capturing(current).unwrap_or(true))
    }

    /// Whether the stream has done all that came before a wait-value or a semaphore wait, and not yet that.
    pub(super) fn is_at_hold(&self, least: Role) -> bool {
        self.marks.lock().oldest().is_some_and(|mark| mark.role >= least)
    }

    /// Leaves a last mark in the stream's place, since a wrapped handle may be destroyed from now on.
    pub(super) fn close(self: &Arc<Self>) -> Point {
        let mut source = self.source.lock();
        self.is_closed.store(true, Relaxed);
        self.after_frees();
        if let Source::Stream(stream, event) = std::mem::replace(&mut *source, Source::Closed)
            && let Ok(current) = self.context.enter()
        {
            if stream.is_capturing(&current).unwrap_or(true) {
                // Nothing can be recorded, but what has been captured is no work.
                match self.find_mark(self.last_access.load(Relaxed), |_| ()) {
                    Some(None) => self.note_done(END),
                    Some(Some(event)) => self.marks.lock().push(Mark { count: END, role: Role::Plain, event }),
                    None => {}
                }
            } else if self.ask_stream(&current, &stream).unwrap_or(false) && !self.must_wait() {
                self.note_done(END);
            } else if event.record(&current, &stream).is_ok() {
                self.marks.lock().push(Mark { count: END, role: Role::Plain, event: Arc::new(event) });
            }
        }
        self.follows.lock().clear();
        self.drop_events();
        self.point(END)
    }

    /// For a closed stream, which records nothing more.
    pub(super) fn drop_events(&self) {
        let mut marks = self.marks.lock();
        marks.forget_through(self.done());
        marks.drop_spares();
    }
}
