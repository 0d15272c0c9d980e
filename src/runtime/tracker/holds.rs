//! Keeps calls that wait on the host, for every stream or for their own work, apart from a stream that is on hold.
//!
//! Such a call would never return if the hold is one that the calling thread is to end.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::collector::Tracker;
use super::marks::Role;
use super::polling::{Marking, Status};
use super::progress::{InheritedHold, Point, SubmitGuard, Timeline};
use crate::ffi::interrupt;
use crate::types::{Result, ensure};

/// How long a stream may stay at one hold.
const GRACE_PERIOD: Duration = Duration::from_secs(10);

const FOR_EVERY_STREAM: &str =
    "this call waits for every stream; end that wait first, or make the call before queuing it";
const FOR_OWN_WORK: &str = "a call on memory that is shared with the host or another process waits for its work; end that \
                            wait first, or work on view_unordered() of the memory";

impl InheritedHold {
    fn pending(&self) -> Option<Point> {
        Some(Point { timeline: self.timeline.upgrade()?, count: self.count }).filter(|hold| !hold.is_done())
    }
}

/// The last hold that `points` are behind on each stream, in any context. It leaves out those that another process can end.
fn holds_before<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Point> {
    let mut holds = Vec::new();
    for Point { timeline, count } in points.into_iter().filter(|point| point.timeline.may_block() && !point.is_done()) {
        holds.extend(timeline.marks.lock().last_hold_through(*count).map(|hold| timeline.point(hold)));
        let inherited = timeline.inherited_holds.lock();
        holds.extend(inherited.iter().filter(|hold| hold.since <= *count).filter_map(InheritedHold::pending));
    }
    holds.sort_unstable_by_key(|hold| (hold.timeline.id, Reverse(hold.count)));
    holds.dedup_by_key(|hold| hold.timeline.id);
    holds
}

impl SubmitGuard<'_> {
    /// For a call that has made the stream wait for `point`.
    #[cold]
    pub(super) fn inherit_holds(&self, point: &Point) {
        for Point { timeline, count } in holds_before([point]) {
            let (timeline, mut inherited) = (Arc::downgrade(&timeline), self.timeline.inherited_holds.lock());
            if !inherited.iter().rev().any(|known| known.timeline.ptr_eq(&timeline) && known.count >= count) {
                inherited.retain(|known| known.pending().is_some());
                inherited.push(InheritedHold { since: self.count, timeline, count });
            }
        }
    }
}

/// For a call that is about to wait for `points` on the host.
pub(crate) fn wait_for_holds_before<'a>(points: impl IntoIterator<Item = &'a Point>) -> Result<()> {
    let holds = holds_before(points);
    if holds.is_empty() { Ok(()) } else { wait_for(holds, Role::AfterHold, FOR_OWN_WORK, || Ok(true)) }
}

/// Waits for `holds`, or until `is_wanted` says no. Work ahead of one may take any time, unless its role is `least` or more.
fn wait_for(holds: Vec<Point>, least: Role, reason: &str, is_wanted: impl Fn() -> Result<bool>) -> Result<()> {
    let mut held: Vec<_> = holds.into_iter().map(|hold| (hold.timeline.done(), Instant::now(), hold)).collect();
    interrupt::poll(|_| {
        held.retain(|(.., hold)| hold.timeline.advance(hold.count, Marking::IfRoomy) == Status::Pending);
        for (done, since, Point { timeline, .. }) in &mut held {
            // On a stream that is full, the mark behind the hold may still be waiting for room.
            let is_stopped = timeline.is_at_hold(least) || timeline.is_queuing();
            if !is_stopped || std::mem::replace(done, timeline.done()) != *done {
                *since = Instant::now();
            }
            check_timeout(timeline, *since, reason)?;
        }
        Ok((!is_wanted()? || held.is_empty()).then_some(()))
    })
}

impl Tracker {
    /// For a call that has counted a hold, and is about to queue it. Whatever missed the count is over on return.
    pub(crate) fn admit_hold(&self) {
        drop(self.stall.lock());
    }

    /// Waits for the holds that are queued now, or until `is_wanted` says no.
    pub(crate) fn wait_for_holds(&self, is_wanted: impl Fn() -> bool) -> Result<()> {
        let held = self.timelines().into_iter().filter(|timeline| timeline.may_be_held());
        let holds = held.map(|timeline| timeline.point(timeline.hold.load(SeqCst))).collect();
        wait_for(holds, Role::AfterSharedHold, FOR_EVERY_STREAM, || self.driver.check_usable().map(|()| is_wanted()))
    }

    /// For work on memory that streams which we cannot name may be using.
    pub(crate) fn wait_for_every_stream(&self) -> Result<()> {
        self.without_holds(|| self.fence(&self.driver.enter()?))
    }

    /// Runs `call`, which waits for every stream, at a moment when none is on hold. No hold is queued meanwhile.
    pub(crate) fn without_holds<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut first_try = None;
        loop {
            self.wait_for_holds(|| true)?;
            let _stall = self.stall.lock();
            match self.timelines().iter().find(|timeline| timeline.may_be_held()) {
                Some(timeline) => {
                    check_timeout(timeline, *first_try.get_or_insert_with(Instant::now), FOR_EVERY_STREAM)?
                }
                None => return call(),
            }
        }
    }
}

fn check_timeout(timeline: &Timeline, since: Instant, reason: &str) -> Result<()> {
    ensure!(
        since.elapsed() < GRACE_PERIOD,
        TIMEOUT,
        "the stream {:#x} has been held by a wait-value or a semaphore wait for {} seconds, and {reason}",
        timeline.handle,
        GRACE_PERIOD.as_secs()
    );
    Ok(())
}
