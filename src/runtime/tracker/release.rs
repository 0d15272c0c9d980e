//! The release queue: what has been dropped, and the condition on which it can go.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use smallvec::SmallVec;

use super::progress::{Point, Points, StreamId, Timeline};
use super::usage::KeepAlive;
use crate::driver::{self, Current};
use crate::sync::{Mutex, rank};

/// A quick look asks about no more streams than this, so that its cost does not grow with their number.
const STREAMS_A_LOOK: usize = 4;
/// With more streams than that, only one in so many looks asks at all.
const LOOKS_A_TURN: u32 = 32;
/// How far back the search for something to reuse goes.
const SEARCHED: usize = 64;

/// Frees a resource ahead of its drop, on a stream that is behind all its uses.
type FreeOn = fn(&dyn Any, &Current, &driver::Stream);

/// A resource that is dropped once some points are done.
pub(crate) struct Release {
    /// It is first, so that it is dropped before the contexts that `keep_alives` has.
    pub(crate) resource: KeepAlive,
    pub(crate) after: Points,
    /// The memory that dropping it gives back. That of another library counts as none.
    pub(crate) size: u64,
    #[expect(dead_code, reason = "they are held for their drop")]
    pub(crate) keep_alives: Vec<KeepAlive>,
    pub(crate) free_on: Option<FreeOn>,
}

/// A resource whose destruction waits for every stream, and stalls every launch meanwhile.
pub(super) struct Stalling {
    pub(super) resource: Box<dyn Any + Send>,
    pub(super) size: u64,
}

/// The resources whose next point is on one stream, by its count.
struct Lane {
    timeline: Arc<Timeline>,
    releases: VecDeque<(u64, Release)>,
}

#[derive(Default)]
struct Contents {
    lanes: BTreeMap<StreamId, Lane>,
    /// The lane that the last quick look ended at, and the number of looks.
    cursor: StreamId,
    looks: u32,
    /// Those that wait for nothing but a moment at which no lock is held.
    due: Vec<Release>,
    stalling: VecDeque<Stalling>,
}

#[derive(Default)]
pub(super) struct ReleaseQueue {
    contents: Mutex<Contents, rank::Record>,
    /// Spares most calls the lock.
    is_waiting: AtomicBool,
    size: AtomicU64,
}

impl Release {
    pub(crate) fn new(resource: KeepAlive, (after, keep_alives): (Points, Vec<KeepAlive>)) -> Self {
        Self { resource, after, size: 0, keep_alives, free_on: None }
    }
}

impl Contents {
    /// Files it under its next point, or returns it if it has none left.
    fn file(&mut self, mut release: Release) -> Option<Release> {
        release.after.retain(|point| !point.is_done());
        let Some(Point { timeline, count }) = release.after.pop() else { return Some(release) };
        let lane = self.lanes.entry(timeline.id).or_insert_with(|| Lane { timeline, releases: VecDeque::new() });
        lane.releases.insert(lane.releases.partition_point(|(other, _)| *other <= count), (count, release));
        None
    }
}

impl Lane {
    fn last(&self) -> Point {
        self.timeline.point(self.releases.back().map_or(0, |(count, _)| *count))
    }
}

impl ReleaseQueue {
    #[inline]
    pub(super) fn is_waiting(&self) -> bool {
        self.is_waiting.load(Relaxed)
    }

    /// The bytes of all that is in the queue.
    #[inline]
    pub(super) fn size(&self) -> u64 {
        self.size.load(Relaxed)
    }

    pub(super) fn push(&self, releases: impl IntoIterator<Item = Release>) {
        let mut contents = self.contents.lock();
        for release in releases {
            self.size.fetch_add(release.size, Relaxed);
            let due = contents.file(release);
            contents.due.extend(due);
        }
        self.is_waiting.store(true, Relaxed);
    }

    /// The last point of each lane, or for a quick look of a few lanes and that of `own`.
    pub(super) fn points(&self, is_quick: bool, own: Option<StreamId>) -> SmallVec<[Point; STREAMS_A_LOOK + 1]> {
        let contents = &mut *self.contents.lock();
        if !is_quick || contents.lanes.len() <= STREAMS_A_LOOK {
            return contents.lanes.values().map(Lane::last).collect();
        }
        contents.looks = (contents.looks + 1) % LOOKS_A_TURN;
        let next = contents.lanes.range((Bound::Excluded(contents.cursor), Bound::Unbounded)).chain(&contents.lanes);
        let mut points: SmallVec<_> =
            next.take(usize::from(contents.looks == 0)).map(|(_, lane)| lane.last()).collect();
        contents.cursor = points.last().map_or(contents.cursor, |point: &Point| point.timeline.id);
        points.extend(own.and_then(|own| contents.lanes.get(&own)).map(Lane::last));
        points
    }

    pub(super) fn has_lane(&self, stream: StreamId) -> bool {
        self.contents.lock().lanes.contains_key(&stream)
    }

    /// Takes out what is done in the lanes of `points`, to be dropped with no lock held.
    pub(super) fn take_done(&self, points: &[Point]) -> Vec<Release> {
        let contents = &mut *self.contents.lock();
        let mut done = std::mem::take(&mut contents.due);
        for Point { timeline, .. } in points {
            while let Some(lane) = contents.lanes.get_mut(&timeline.id)
                && lane.releases.front().is_some_and(|(count, _)| *count <= timeline.done())
            {
                let next = lane.releases.pop_front();
                if lane.releases.is_empty() {
                    contents.lanes.remove(&timeline.id);
                }
                done.extend(next.and_then(|(_, release)| contents.file(release)));
            }
        }
        self.size.fetch_sub(done.iter().map(|release| release.size).sum(), Relaxed);
        self.is_waiting.store(!contents.lanes.is_empty(), Relaxed);
        done
    }

    /// For each stream, the first point that some memory is waiting for.
    pub(super) fn first_points_with_memory(&self) -> Vec<Point> {
        let first = |lane: &Lane| {
            lane.releases.iter().find(|(_, release)| release.size > 0).map(|(count, _)| lane.timeline.point(*count))
        };
        self.contents.lock().lanes.values().filter_map(first).collect()
    }

    /// The resources that can be freed in a stream's order, and all the points that they are waiting for.
    pub(super) fn freeable(&self) -> (Vec<(KeepAlive, FreeOn)>, Vec<Point>) {
        let (contents, mut resources, mut points) = (self.contents.lock(), Vec::new(), Vec::new());
        for lane in contents.lanes.values() {
            for (count, release) in &lane.releases {
                if let Some(free_on) = release.free_on {
                    resources.push((release.resource.clone(), free_on));
                    points.extend(release.after.iter().cloned().chain([lane.timeline.point(*count)]));
                }
            }
        }
        (resources, points)
    }

    pub(super) fn push_stalling(&self, stalling: Stalling) {
        self.size.fetch_add(stalling.size, Relaxed);
        self.contents.lock().stalling.push_back(stalling);
    }

    /// Whether there is anything that stalls, or any other release that is `wanted`.
    pub(super) fn has_any(&self, wanted: impl Fn(&Release) -> bool) -> bool {
        let contents = self.contents.lock();
        let mut waiting = contents.lanes.values().flat_map(|lane| &lane.releases);
        !contents.stalling.is_empty() || waiting.any(|(_, release)| wanted(release))
    }

    pub(super) fn take_stalling(&self) -> VecDeque<Stalling> {
        let taken = std::mem::take(&mut self.contents.lock().stalling);
        self.size.fetch_sub(taken.iter().map(|stalling| stalling.size).sum(), Relaxed);
        taken
    }

    /// They stay ahead of those that have come meanwhile, which may be what they were made from.
    pub(super) fn put_back_stalling(&self, mut taken: VecDeque<Stalling>) {
        self.size.fetch_add(taken.iter().map(|stalling| stalling.size).sum(), Relaxed);
        let stalling = &mut self.contents.lock().stalling;
        taken.append(stalling);
        *stalling = taken;
    }

    /// Takes the newest resource of the type `T` that `fits`, and that no work uses.
    pub(super) fn reuse<T: Any>(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let stalling = &mut self.contents.lock().stalling;
        let is_wanted = |index: &usize| stalling[*index].resource.downcast_ref().is_some_and(&fits);
        let index = (0..stalling.len()).rev().take(SEARCHED).find(is_wanted)?;
        let Stalling { resource, size } = stalling.remove(index)?;
        self.size.fetch_sub(size, Relaxed);
        resource.downcast().ok().map(|resource| *resource)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stream() -> Arc<Timeline> {
        Timeline::of_context(driver::Context::without_driver())
    }

    fn release(size: u64, after: impl IntoIterator<Item = Point>) -> Release {
        Release { size, ..Release::new(Arc::new(()), (after.into_iter().collect(), Vec::new())) }
    }

    fn collect(queue: &ReleaseQueue) -> Vec<u64> {
        queue.take_done(&queue.points(false, None)).iter().map(|release| release.size).collect()
    }

    #[test]
    fn a_resource_goes_once_all_its_points_are_done_whatever_came_before_it() {
        let (queue, a, b) = (ReleaseQueue::default(), stream(), stream());
        queue.push([release(1, [a.point(9)]), release(2, [b.point(1), a.point(3)]), release(4, [a.point(2)])]);
        assert_eq!((collect(&queue), queue.size()), (vec![], 7));
        a.note_done(3);
        assert_eq!((collect(&queue), queue.size()), (vec![4], 3));
        b.note_done(1);
        assert_eq!(collect(&queue), [2]);
        a.note_done(9);
        assert_eq!((collect(&queue), queue.size(), queue.is_waiting()), (vec![1], 0, false));
    }

    #[test]
    fn quick_looks_ask_about_few_streams_and_reach_them_all_in_turn() {
        let (queue, streams) = (ReleaseQueue::default(), Vec::from_iter((0..100).map(|_| stream())));
        queue.push(streams.iter().map(|stream| release(1, [stream.point(1)])));
        let looks = (0..100 * LOOKS_A_TURN).flat_map(|_| queue.points(true, None));
        assert!(looks.map(|point| point.timeline.id).eq(streams.iter().map(|stream| stream.id)));
        assert_eq!(queue.points(true, Some(streams[7].id))[0].timeline.id, streams[7].id);
    }

    #[test]
    fn only_what_fits_is_reused() {
        let queue = ReleaseQueue::default();
        queue.push_stalling(Stalling { resource: Box::new(5u32), size: 1 });
        queue.push_stalling(Stalling { resource: Box::new(6u64), size: 2 });
        assert_eq!((queue.reuse(|it: &u32| *it == 6), queue.reuse(|_: &u32| true), queue.size()), (None, Some(5), 2));
    }
}
