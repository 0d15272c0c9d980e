//! Keeps the driver's calls that wait for every stream apart from a stream that is on hold.
//!
//! Such a call would never return if the hold is one that the calling thread is to end.

use std::collections::HashSet;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::collector::Tracker;
use super::polling::{Marking, Status};
use super::progress::{Point, Points, Timeline};
use crate::ffi::interrupt;
use crate::types::{Result, ensure};

/// How long a stream may stay at one hold.
const GRACE_PERIOD: Duration = Duration::from_secs(10);

impl Point {
    /// Whether the work may be waiting for a hold, on its own stream or on one that it follows, in any context.
    pub(crate) fn may_wait_for_hold(&self) -> bool {
        let (mut open, mut seen) = (Points::from_iter([self.clone()]), HashSet::new());
        while let Some(Point { timeline, count }) = open.pop() {
            if timeline.done() < count && timeline.may_block() && seen.insert((timeline.id, count)) {
                let last = Some(timeline.hold.load(SeqCst)).filter(|last| *last <= count);
                let hold = last.or_else(|| timeline.marks.lock().last_hold_through(count));
                if hold.is_some_and(|hold| timeline.advance(hold, Marking::IfRoomy) == Status::Pending) {
                    return true;
                }
                open.extend(timeline.follows.lock().iter().cloned());
            }
        }
        false
    }
}

impl Tracker {
    /// For a call that has counted a hold, and is about to queue it. Whatever missed the count is over on return.
    pub(crate) fn admit_hold(&self) {
        drop(self.stall.lock());
    }

    /// Waits for the holds that are queued now, or until `is_wanted` says no. Work ahead of one may take any time.
    pub(crate) fn wait_for_holds(&self, is_wanted: impl Fn() -> bool) -> Result<()> {
        let held = self.timelines().into_iter().filter(|timeline| timeline.may_be_held());
        let mut held: Vec<_> = held.map(|it| (it.point(it.hold.load(SeqCst)), it.done(), Instant::now())).collect();
        interrupt::poll(|_| {
            self.driver.check_usable()?;
            held.retain(|(hold, ..)| hold.timeline.advance(hold.count, Marking::IfRoomy) == Status::Pending);
            for (Point { timeline, .. }, done, since) in &mut held {
                // On a stream that is full, the mark behind the hold may still be waiting for room.
                let is_stopped = timeline.is_at_hold() || timeline.is_queuing();
                if !is_stopped || std::mem::replace(done, timeline.done()) != *done {
                    *since = Instant::now();
                }
                check_timeout(timeline, *since)?;
            }
            Ok((held.is_empty() || !is_wanted()).then_some(()))
        })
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
                Some(timeline) => check_timeout(timeline, *first_try.get_or_insert_with(Instant::now))?,
                None => return call(),
            }
        }
    }
}

fn check_timeout(timeline: &Timeline, since: Instant) -> Result<()> {
    ensure!(
        since.elapsed() < GRACE_PERIOD,
        TIMEOUT,
        "the stream {:#x} has been held by a wait-value or a semaphore wait for {} seconds, and this call waits for \
         every stream; end that wait first, or make the call before queuing it",
        timeline.handle,
        GRACE_PERIOD.as_secs()
    );
    Ok(())
}
