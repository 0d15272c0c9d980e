//! Puts a call's work behind the work on other streams that it conflicts with.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use smallvec::SmallVec;

use super::marks::Role;
use super::progress::{Point, Points, Source, SubmitGuard, Timeline};
use super::usage::{Access, Keeper};
use crate::driver::{self, Current};
use crate::types::Result;

/// Whether a call's work can stop its stream for ever.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blocking {
    #[default]
    No,
    /// It waits for something outside the library's sight: a collective, or another library's event.
    Barrier,
    /// A wait-value or a semaphore wait, which this very thread may have to end.
    Hold,
}

impl Timeline {
    /// The lock for work that needs no wait and no mark, with its accesses noted. This is all that a launch pays on a
    /// stream that used its memory last.
    #[inline(always)]
    pub(crate) fn submit_if_granted<'a, I: Iterator<Item = Access<'a>>>(
        self: &Arc<Self>,
        accesses: impl Fn() -> I,
    ) -> Option<SubmitGuard<'_>> {
        if self.marks_owed.load(Relaxed) > 0 || !accesses().all(|access| access.is_granted(self.id)) {
            return None;
        }
        let guard = self.lock();
        accesses().for_each(|access| access.note_granted(self, guard.count));
        Some(guard)
    }
}

/// What a stream is about to wait for. It is gathered first, since that takes the other streams' locks.
#[derive(Default)]
pub(crate) struct Waits {
    points: Points,
    events: SmallVec<[Arc<driver::Event>; 2]>,
    /// Whether the stream is in another library's capture, where only that capture's work can be waited for.
    is_captured: bool,
}

impl Waits {
    pub(crate) fn for_points(
        timeline: &Timeline,
        stream: &driver::Stream,
        current: &Current,
        mut points: Points,
    ) -> Result<Self> {
        points.retain(|point| point.timeline.id != timeline.id && !point.is_done() && !timeline.is_behind(point));
        let is_captured = !points.is_empty() && stream.is_capturing(current)?;
        let mut events = SmallVec::new();
        for point in &points {
            events.extend(if is_captured {
                event_in_capture(point, stream, current)?
            } else {
                point.timeline.event_behind(point.count)?
            });
        }
        Ok(Self { points, events, is_captured })
    }

    pub(crate) fn for_accesses(
        timeline: &Timeline,
        stream: &driver::Stream,
        current: &Current,
        accesses: &[Access],
    ) -> Result<Self> {
        let mut points = Points::new();
        for access in accesses.iter().filter(|access| !access.is_granted(timeline.id)) {
            access.usage.forget_finished();
            access.find_conflicts(timeline.id, &mut points)?;
        }
        Self::for_points(timeline, stream, current, points)
    }

    /// Queues the waits, behind a mark, so that whoever needs the stream's earlier work need not wait for them too.
    /// Returns how far the call blocks now: not at all, if the stream is being captured.
    pub(crate) fn queue(&self, guard: &SubmitGuard, current: &Current, blocking: Blocking) -> Result<Blocking> {
        let (timeline, Source::Stream(stream, _)) = (guard.timeline, &*guard.source) else { return Ok(Blocking::No) };
        let inherits = self.points.iter().any(|point| point.timeline.may_block());
        let mut blocking = blocking.max(if inherits { Blocking::Barrier } else { Blocking::No });
        let is_owed = timeline.marks_owed.fetch_update(Relaxed, Relaxed, |owed| owed.checked_sub(1)).is_ok();
        let role = match blocking {
            Blocking::No if self.events.is_empty() => is_owed.then_some(Role::Precaution),
            Blocking::No => Some(Role::Plain),
            _ => Some(Role::BeforeBarrier),
        };
        match role {
            Some(_) if self.is_captured || self.points.is_empty() && stream.is_capturing(current)? => {
                blocking = Blocking::No
            }
            Some(role) => guard.mark_before(current, role, blocking == Blocking::Hold)?,
            None => {}
        }
        for (counter, least) in [(&timeline.barrier, Blocking::Barrier), (&timeline.hold, Blocking::Hold)] {
            if blocking >= least {
                counter.store(guard.count, SeqCst);
            }
        }
        self.events.iter().try_for_each(|event| stream.wait_event(current, event))?;
        if !self.is_captured && !self.points.is_empty() {
            guard.note_follows(&self.points);
        }
        Ok(blocking)
    }

    /// For the accesses that the waits were gathered for, once they are queued.
    pub(crate) fn note(&self, guard: &SubmitGuard, access: &Access, keeper: &Keeper) {
        access.note(guard.timeline, guard.count, Some(keeper), !self.is_captured);
    }
}

/// An event behind `point`, if its stream is in the same capture as `stream`.
fn event_in_capture(point: &Point, stream: &driver::Stream, current: &Current) -> Result<Option<Arc<driver::Event>>> {
    let source = point.timeline.source.try_lock();
    let Some(Source::Stream(other, _)) = source.as_deref() else { return Ok(None) };
    let capture = |stream: &driver::Stream| match stream.is_legacy()
        || !std::ptr::eq(point.timeline.context, current.context())
    {
        true => Ok(None),
        false => stream.capture_info(current).map(|info| info.map(|info| info.id)),
    };
    if capture(other)?.is_none() || capture(other)? != capture(stream)? {
        return Ok(None);
    }
    let event = driver::Event::untimed(current)?;
    event.record(current, other).map(|()| Some(Arc::new(event)))
}

/// Makes a stream that has no timeline wait for `points`.
pub(crate) fn wait_on_foreign(current: &Current, stream: &driver::Stream, points: &[Point]) -> Result<()> {
    for point in points {
        if let Some(event) = point.timeline.event_behind(point.count)? {
            stream.wait_event(current, &event)?;
        }
    }
    Ok(())
}
