//! A context's streams and release queue, and the collector that empties the queue.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use super::ordering::wait_on_foreign;
use super::polling::{Marking, Status};
use super::progress::{Point, StreamId, Timeline};
use super::release::{Release, ReleaseQueue, Stalling};
use crate::driver::{self, Current};
use crate::runtime::capture_gate::CaptureGate;
use crate::runtime::export::Export;
use crate::sync::{Mutex, rank};
use crate::types::Result;

/// With more bytes than this in the queue, an allocation waits for them.
const LIMIT: u64 = 256 << 20;
/// A handle counts as no less than this, which limits their number too.
const LEAST: u64 = LIMIT / 4096;
/// How long an allocation waits for a stream that makes no progress: one that has a wait-value or a semaphore wait,
/// one that may be waiting for something that we cannot see, and any other. That stream may be waiting for the caller.
const GRACE_PERIOD: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(2), Duration::from_secs(10)];
/// An event on an idle stream is done within this.
const MOMENT: Duration = Duration::from_millis(5);

/// What belongs to no context, and waits for no stream: pools, and the parts of virtual memory. Destroying one is a
/// system call that a drop should not pay for.
static UNBOUND: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());
static HAS_UNBOUND: AtomicBool = AtomicBool::new(false);

/// Why a call that may wait wants memory back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// An allocation in a stream's order. Below the limit, it destroys nothing that stalls.
    InStream(StreamId),
    /// Any other allocation, or an import. It also destroys what stalls, if all our streams are idle.
    Allocation,
    /// A module load, which stalls anyway, and so destroys all that does.
    Load,
    /// Takes all that can be had without waiting for our streams.
    Trim,
    /// Waits for all that has been dropped.
    OutOfMemory,
}

pub(crate) struct Tracker {
    pub(crate) driver: &'static driver::Context,
    /// Every open stream, and every closed one that may still be at work.
    timelines: Mutex<BTreeMap<StreamId, Arc<Timeline>>, rank::Record>,
    /// Stands for the streams that we cannot name.
    pub(crate) whole_context: Arc<Timeline>,
    pub(crate) capture_gate: CaptureGate,
    pub(super) stall: Mutex<(), rank::Stall>,
    queue: ReleaseQueue,
    /// Above `LIMIT` after waiting has not helped, so that not every allocation waits in vain.
    limit: AtomicU64,
}

/// Takes a closed stream off the list once its work is done.
struct Closed(&'static Tracker, Arc<Timeline>);

impl Drop for Closed {
    fn drop(&mut self) {
        self.0.timelines.lock().remove(&self.1.id);
        self.1.drop_events();
    }
}

pub(super) fn destroy_later(thing: Box<dyn Send>) {
    UNBOUND.lock().push(thing);
    HAS_UNBOUND.store(true, SeqCst);
}

impl Tracker {
    pub(crate) fn new(driver: &'static driver::Context) -> Self {
        let (timelines, capture_gate, stall, queue) = Default::default();
        Self {
            driver,
            timelines,
            whole_context: Timeline::of_context(driver),
            capture_gate,
            stall,
            queue,
            limit: LIMIT.into(),
        }
    }

    pub(crate) fn open_stream(&self, current: &Current, stream: Arc<driver::Stream>) -> Result<Arc<Timeline>> {
        let timeline = Timeline::of_stream(current, stream)?;
        self.timelines.lock().insert(timeline.id, timeline.clone());
        Ok(timeline)
    }

    pub(crate) fn close_stream(&'static self, timeline: &Arc<Timeline>) {
        let end = timeline.close();
        self.release(Release::new(Arc::new(Closed(self, timeline.clone())), ([end].into_iter().collect(), Vec::new())));
    }

    pub(crate) fn timelines(&self) -> Vec<Arc<Timeline>> {
        self.timelines.lock().values().cloned().collect()
    }

    pub(crate) fn are_all_idle(&self) -> bool {
        self.timelines().iter().all(|timeline| timeline.is_idle())
    }

    /// Drops the resource now if its points are done, and else queues it. It never waits.
    pub(crate) fn release(&self, mut release: Release) {
        release.after.retain(|point| point.timeline.advance(point.count, Marking::IfRoomy) != Status::Done);
        if !release.after.is_empty() {
            self.queue.push([release]);
        }
    }

    /// Like `release`, with no driver call and no drop, for a caller that is in a hurry or holds a lock.
    pub(crate) fn release_later(&self, releases: impl IntoIterator<Item = Release>) {
        self.queue.push(releases);
    }

    /// Queues a resource whose destruction waits for every stream. Until then it can be reused.
    pub(crate) fn release_stalling(&self, resource: Box<dyn Any + Send>, size: u64) {
        self.queue.push_stalling(Stalling { resource, size: size.max(LEAST) });
    }

    /// Whether anything is waiting for a stream's work.
    #[inline]
    pub(crate) fn is_waiting(&self) -> bool {
        self.queue.is_waiting()
    }

    /// Whether the queue has anything that `hand_over_frees` does not see to.
    pub(crate) fn has_leftovers(&self) -> bool {
        self.queue.has_any(|release| release.free_on.is_none() && !release.resource.is::<Closed>())
    }

    fn collect_lanes(&self, is_quick: bool, own: Option<StreamId>) {
        if self.queue.is_waiting() {
            let points = self.queue.points(is_quick, own);
            points.iter().for_each(|point| _ = point.timeline.advance(point.count, Marking::IfRoomy));
            // What is released may call its owner back, who finds no lock held and the thread's own context current.
            drop(self.queue.take_done(&points));
        }
    }

    /// Releases what the GPU has finished with, on `own` and a few other streams. It never waits.
    #[inline]
    pub(crate) fn collect(&self, own: Option<StreamId>) {
        self.collect_lanes(true, own);
    }

    /// The same on every stream.
    pub(crate) fn collect_all(&self) {
        self.collect_lanes(false, None);
    }

    #[inline]
    fn is_over_limit(&self) -> bool {
        let size = self.queue.size();
        if size <= LIMIT && self.limit.load(Relaxed) != LIMIT {
            self.limit.store(LIMIT, Relaxed);
        }
        size > self.limit.load(Relaxed)
    }

    fn tolerate_more(&self) {
        self.limit.store(self.queue.size().max(LIMIT) + LIMIT / 4, Relaxed);
    }

    /// Takes back what `need` calls for. Returns whether no stream stood in the way.
    #[inline]
    pub(crate) fn reclaim(&self, need: Need) -> Result<bool> {
        if let Need::InStream(stream) = need {
            self.collect(Some(stream));
            if !self.is_over_limit() && !HAS_UNBOUND.load(Relaxed) {
                return Ok(false);
            }
        }
        self.reclaim_slowly(need)
    }

    #[inline(never)]
    fn reclaim_slowly(&self, need: Need) -> Result<bool> {
        let must_wait = || need == Need::OutOfMemory || need != Need::Trim && self.is_over_limit();
        let least = if need == Need::OutOfMemory { GRACE_PERIOD[1] } else { Duration::ZERO };
        Export::collect(matches!(need, Need::Trim | Need::OutOfMemory));
        self.collect_lanes(need != Need::Trim, None);
        while must_wait() && self.wait_for_memory(least)? {}
        let is_stuck = need == Need::OutOfMemory && !self.queue.first_points_with_memory().is_empty();
        let is_destroyed = match need {
            _ if must_wait() && !is_stuck || need == Need::Load => {
                self.destroy_stalling(|it| self.wait_patiently(&it.now(), least))?
            }
            Need::InStream(_) => false,
            _ => self.destroy_stalling(|timeline| Ok(timeline.is_idle()))?,
        };
        if self.is_over_limit() && need != Need::Trim {
            self.tolerate_more();
        }
        let mut are_frees_done = true;
        if matches!(need, Need::Trim | Need::OutOfMemory) {
            // A pool gives up only the memory whose free the host has waited for.
            for frees in self.timelines().iter().map(Timeline::after_frees).filter(|frees| !frees.is_done()) {
                are_frees_done &= match need {
                    Need::OutOfMemory if !is_stuck && is_destroyed && are_frees_done => {
                        self.wait_patiently(&frees, least)?
                    }
                    _ => frees.timeline.is_idle() && frees.wait(MOMENT)?,
                };
            }
            self.collect_all();
        }
        self.destroy_unbound(need);
        Ok(are_frees_done && !is_stuck && is_destroyed)
    }

    fn wait_patiently(&self, point: &Point, least: Duration) -> Result<bool> {
        let timeline = &point.timeline;
        let kind =
            if timeline.may_be_held() { 0 } else { 1 + usize::from(!timeline.is_shared() && !timeline.may_block()) };
        point.wait(GRACE_PERIOD[kind].max(least))
    }

    /// Waits until some memory has left the lanes. Returns false if there is none, or its streams are stuck.
    fn wait_for_memory(&self, least: Duration) -> Result<bool> {
        let size = self.queue.size();
        self.collect_all();
        if self.queue.size() < size {
            return Ok(true);
        }
        let points = self.queue.first_points_with_memory();
        // A stream that is held must not keep the others' memory from being waited for.
        let best = points.iter().min_by_key(|point| (point.timeline.may_be_held(), point.timeline.is_shared()));
        let Some(point) = best else { return Ok(false) };
        let has_passed = match point.timeline.id == self.whole_context.id {
            true => self.fence_if_awaited(least)? && point.is_done(),
            false => self.wait_patiently(point, least)?,
        };
        self.collect_all();
        if !has_passed && self.is_over_limit() {
            self.tolerate_more();
        }
        Ok(has_passed)
    }

    fn is_fence_awaited(&self) -> bool {
        self.queue.is_waiting() && self.queue.has_lane(self.whole_context.id)
    }

    /// Waits for every stream in the context, other libraries' too. The stall lock is held.
    ///
    /// Freeing pinned memory does that, since any stream may be using it. `cuCtxSynchronize` and `cuCtxRecordEvent`
    /// would invalidate a capture on a stream that we do not know of.
    pub(super) fn fence(&self, current: &Current) -> Result<()> {
        let block = driver::HostBlock::new(current, 1)?;
        let clock = self.whole_context.clock();
        block.free(current).map(|()| clock.note_waited())
    }

    /// Makes a call that waits for every stream, if `has_passed` finds each of ours past the work that it has now. So
    /// the call has little left to wait for. Returns whether they had.
    fn stall_after(
        &self,
        has_passed: impl Fn(&Arc<Timeline>) -> Result<bool>,
        call: impl FnOnce(&Current),
    ) -> Result<bool> {
        let blocker = self.timelines().iter().map(has_passed).find(|passed| !matches!(passed, Ok(true)));
        if blocker.is_none()
            && let (Some(_stall), Ok(current)) = (self.stall.try_lock(), self.driver.enter())
            && !self.timelines().iter().any(|timeline| timeline.may_be_held())
        {
            call(&current);
        }
        blocker.unwrap_or(Ok(true))
    }

    /// Waits for the streams that we cannot name, if anything is waiting for that. After a failure it goes on waiting.
    pub(crate) fn fence_if_awaited(&self, least: Duration) -> Result<bool> {
        let has_passed = |timeline: &Arc<Timeline>| self.wait_patiently(&timeline.now(), least);
        if self.is_fence_awaited() {
            self.stall_after(has_passed, |current| drop(self.fence(current)))
        } else {
            Ok(true)
        }
    }

    /// Destroys what stalls, if `has_passed` says so of each stream. Returns whether it did.
    fn destroy_stalling(&self, has_passed: impl Fn(&Arc<Timeline>) -> Result<bool>) -> Result<bool> {
        // Taken first: anything added later may belong to work that the check misses.
        let mut taken = self.queue.take_stalling();
        if taken.is_empty() && !self.is_fence_awaited() {
            return Ok(true);
        }
        let outcome = self.stall_after(has_passed, |current| {
            if self.is_fence_awaited() {
                let _ = self.fence(current);
            }
            // No graph may outlast its module.
            current.finish_discarding();
            taken.clear();
        });
        self.queue.put_back_stalling(taken);
        self.collect_all();
        outcome
    }

    /// On return, all that was dropped before the call is gone, even if another thread had begun on it.
    fn destroy_unbound(&self, need: Need) {
        static DESTROYING: Mutex<(), rank::Stall> = Mutex::new(());
        let Ok(current) = self.driver.enter() else { return };
        if !matches!(need, Need::InStream(_)) {
            current.destroy_discarded();
        }
        let _alone = DESTROYING.lock();
        HAS_UNBOUND.store(false, SeqCst);
        let dropped = std::mem::take(&mut *UNBOUND.lock());
        drop(dropped);
    }

    /// A dropped resource that `fits`, and that no work uses any more. Past the limit, it waits for one.
    pub(crate) fn reuse<T: Any>(&self, fits: impl Fn(&T) -> bool) -> Result<Option<T>> {
        self.collect(None);
        loop {
            let found = self.queue.reuse(&fits);
            if found.is_some() || !self.is_over_limit() || !self.wait_for_memory(Duration::ZERO)? {
                return Ok(found);
            }
        }
    }

    /// For a context that may be destroyed before the next collection. Pool memory would outlive it, so the frees that
    /// are still due are queued behind the work that they wait for.
    pub(crate) fn hand_over_frees(&self, current: &Current) -> Result<()> {
        let (resources, points) = self.queue.freeable();
        if !resources.is_empty() {
            let stream = driver::Stream::non_blocking(current)?;
            wait_on_foreign(current, &stream, &points)?;
            resources.iter().for_each(|(resource, free_on)| free_on(&**resource, current, &stream));
        }
        Ok(())
    }
}
