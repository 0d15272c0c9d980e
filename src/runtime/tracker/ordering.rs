//! Puts a call's work behind the work on other streams that it conflicts with.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use smallvec::SmallVec;

use super::access::{Access, Accesses, Conflicts, Mode};
use super::marks::Role;
use super::partners::Partner;
use super::progress::{Point, Source, StreamId, SubmitGuard, Timeline};
use super::usage::KeepAlive;
use crate::driver::{self, Current};
use crate::types::{Result, ensure};

/// Whether a call's work can stop its stream for ever.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blocking {
    #[default]
    No,
    /// It waits for something outside the library's sight: a collective, or another library's event.
    Barrier,
    /// A wait-value on memory that is shared with another process, which may rightly take any time to end it.
    SharedHold,
    /// Any other wait-value, or a semaphore wait, which this very thread may have to end.
    Hold,
}

impl Blocking {
    pub(crate) fn is_hold(self) -> bool {
        self >= Self::SharedHold
    }
}

impl Timeline {
    /// The lock for work that needs no wait and no mark, with its accesses noted. This is all that a launch pays on a
    /// stream that used its memory last.
    #[inline(always)]
    pub(crate) fn submit_if_granted<'a>(self: &Arc<Self>, accesses: &impl Accesses<'a>) -> Option<SubmitGuard<'_>> {
        if self.marks_owed.load(Relaxed) > 0 {
            return None;
        }
        // The rights are read under the lock, by which a stream that revokes one can tell that this call is under way.
        let guard = self.lock();
        let count = guard.count;
        if accesses.all(
            #[inline(always)]
            |access| access.note_if_granted(self, count),
        ) {
            return Some(guard);
        }
        guard.cancel();
        None
    }

    /// Makes later work wait for `point`, which `event` is behind. A stream that is closed has none.
    pub(crate) fn follow(self: &Arc<Self>, point: &Point, event: &Arc<driver::Event>) -> Result<()> {
        let (mut waits, current) = (Waits::default(), self.context.enter()?);
        waits.found.points.push(point.clone());
        waits.events.push(event.clone());
        waits.queue(&self.lock(), &current, Blocking::No).map(drop)
    }
}

/// What a stream is about to wait for. It is gathered first, since that takes the other streams' locks.
#[derive(Default)]
pub(crate) struct Waits {
    pub(crate) found: Conflicts,
    events: SmallVec<[Arc<driver::Event>; 2]>,
}

impl Conflicts {
    pub(crate) fn of(stream: StreamId, accesses: &[Access]) -> Result<Self> {
        let mut found = Self::default();
        for access in accesses.iter().filter(|access| !access.is_granted(stream)) {
            if !access.usage.whole(Mode::Unordered).is_granted(stream) || access.usage.aliases.is_some() {
                // The stream may be new to the record, which must not grow for ever.
                access.usage.forget_finished();
            }
            access.find_conflicts(stream, &mut found)?;
        }
        Ok(found)
    }

    /// Any of the work that a partner's stream has now may use the memory.
    #[inline]
    pub(crate) fn cover_partner_streams(&mut self) {
        for partner in &self.partners {
            if let Partner::Stream(theirs) = partner {
                self.points.retain(|point| point.timeline.id != theirs.id);
                self.points.push(theirs.now());
            }
        }
    }

    pub(crate) fn wait_on_host(&self) -> Result<()> {
        for point in &self.points {
            let reason = "a stream that has used the memory is being captured; end that capture first";
            // A stream that could not be asked counts as captured too, so it is asked once more.
            ensure!(point.wait(Duration::MAX)? || point.wait(Duration::MAX)?, STREAM_CAPTURE_UNSUPPORTED, "{reason}");
        }
        Ok(())
    }
}

impl Waits {
    /// For a stream that is not being captured.
    pub(crate) fn new(timeline: &Timeline, mut found: Conflicts) -> Result<Self> {
        found.cover_partner_streams();
        let mut events = SmallVec::new();
        for point in &found.points {
            if point.timeline.id != timeline.id && !timeline.is_behind(point) {
                let is_theirs = |it: &Partner| matches!(it, Partner::Stream(theirs) if theirs.id == point.timeline.id);
                events.extend(point.timeline.event_behind(point.count, found.partners.iter().any(is_theirs))?);
            }
        }
        Ok(Self { found, events })
    }

    /// Queues the waits, behind a mark, so that whoever needs the stream's earlier work need not wait for them too.
    /// Returns how far the call blocks now: not at all, if the stream is being captured.
    pub(crate) fn queue(&self, guard: &SubmitGuard, current: &Current, blocking: Blocking) -> Result<Blocking> {
        let (timeline, Source::Stream(stream, _)) = (guard.timeline, &*guard.source) else { return Ok(Blocking::No) };
        let (Conflicts { points, partners, .. }, is_waiting) = (&self.found, !self.events.is_empty());
        let inherits = is_waiting && (!partners.is_empty() || points.iter().any(|point| point.timeline.may_block()));
        let mut blocking = blocking.max(if inherits { Blocking::Barrier } else { Blocking::No });
        let is_owed = timeline.marks_owed.fetch_update(Relaxed, Relaxed, |owed| owed.checked_sub(1)).is_ok();
        let role = match blocking {
            Blocking::No if !is_waiting => is_owed.then_some(Role::Precaution),
            Blocking::No => Some(Role::Plain),
            _ => Some(Role::BeforeBarrier),
        };
        match role {
            Some(_) if !is_waiting && stream.is_capturing(current)? => blocking = Blocking::No,
            Some(role) => guard.mark_before(current, role, blocking.is_hold())?,
            None => {}
        }
        for (counter, least) in [(&timeline.barrier, Blocking::Barrier), (&timeline.hold, Blocking::SharedHold)] {
            if blocking >= least {
                counter.store(guard.count, SeqCst);
            }
        }
        if is_waiting {
            self.events.iter().try_for_each(|event| stream.wait_event(current, event))?;
            guard.note_follows(points);
        }
        Ok(blocking)
    }

    /// For the accesses that the waits were gathered for, once they are queued. Returns whether the stream could repeat
    /// this one with no wait.
    pub(crate) fn note(&self, guard: &SubmitGuard, access: &Access, keep_alive: &KeepAlive) -> bool {
        access.note_if_granted(guard.timeline, guard.count)
            || access.note(guard.timeline, guard.count, Some(keep_alive), &self.found)
    }
}

/// Makes a stream that has no timeline wait for `points`.
pub(crate) fn wait_on_foreign(current: &Current, stream: &driver::Stream, points: &[Point]) -> Result<()> {
    for point in points {
        if let Some(event) = point.timeline.event_behind(point.count, false)? {
            stream.wait_event(current, &event)?;
        }
    }
    Ok(())
}
