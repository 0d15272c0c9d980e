//! The record of an allocation's use. It says what new work must wait for, and when the memory can go.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use smallvec::SmallVec;

use super::pending::{Pending, PendingCalls};
use super::progress::{Point, Points, StreamId, Timeline};
use super::ranges::Footprint;
use super::replay::Replay;
use crate::driver;
use crate::sync::{Mutex, rank};
use crate::types::{Result, ensure};

/// So many streams can use an allocation without taking its lock.
const SLOTS: usize = 3;
/// The rights in a slot's key, below the stream's id.
const MAY_READ: u64 = 1;
const MAY_WRITE: u64 = 2;
const RIGHTS: u64 = MAY_READ | MAY_WRITE;
const ID_SHIFT: u32 = 2;

/// Keeps a stream's context usable, where that is not the allocation's own.
pub(crate) type Keeper = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    /// It waits only for the allocation, and no other work waits for it.
    Unordered = 0,
    Read = MAY_READ as isize,
    Write = MAY_WRITE as isize,
}

/// One call's use of some memory.
#[derive(Clone)]
pub(crate) struct Access<'a> {
    pub(crate) usage: &'a Usage,
    /// Addresses, or `None` for all of the allocation.
    pub(crate) range: Option<Range<u64>>,
    pub(crate) mode: Mode,
}

/// A stream's part of the record that it can check and update with no lock.
///
/// A right says that the stream is behind all the conflicting work of others, and their next access takes it away. Only
/// the stream itself writes the counts, under its submit lock, so no race loses one.
#[derive(Default)]
struct Slot {
    key: AtomicU64,
    /// The last read and the last write of the whole allocation.
    counts: [AtomicU64; 2],
}

struct StreamUse {
    timeline: Arc<Timeline>,
    keeper: Option<Keeper>,
    slot: Option<usize>,
    footprint: Footprint,
    /// At this many parts, those that are done are forgotten.
    tidy_at: usize,
    replays: Vec<(Arc<Replay>, Arc<Footprint>)>,
}

#[derive(Default)]
struct Record {
    /// Where the memory comes to exist in a stream's order.
    allocated: Option<Point>,
    streams: SmallVec<[StreamUse; 2]>,
    fence: Option<Point>,
    pending: PendingCalls,
}

#[derive(Default)]
pub(crate) struct Usage {
    slots: [Slot; SLOTS],
    record: Mutex<Record, rank::Record>,
    /// The memory's own context, if another's streams may use it.
    context: Option<&'static driver::Context>,
    /// For memory that other allocations may stand for too: the record that orders them all, and this one's addresses.
    aliases: Option<(Arc<Usage>, Range<u64>)>,
}

impl<'a> Access<'a> {
    #[inline(always)]
    fn slot(&self, stream: StreamId) -> Option<(&Slot, u64)> {
        let keys = self.usage.slots.iter().map(|slot| (slot, slot.key.load(Relaxed)));
        keys.into_iter().find(|(_, key)| key >> ID_SHIFT == stream)
    }

    /// Whether `stream` is known to need no wait for this.
    #[inline(always)]
    pub(super) fn is_granted(&self, stream: StreamId) -> bool {
        self.slot(stream).is_some_and(|(_, key)| key & self.mode as u64 == self.mode as u64)
    }

    /// The same access, in the record that orders it.
    pub(crate) fn resolve(&self) -> Access<'a> {
        match &self.usage.aliases {
            Some((usage, whole)) => {
                Access { usage, range: Some(self.range.clone().unwrap_or(whole.clone())), mode: self.mode }
            }
            None => self.clone(),
        }
    }

    /// Adds the points of other streams that work on `stream` must wait for.
    pub(crate) fn find_conflicts(&self, stream: StreamId, points: &mut Points) -> Result<()> {
        let mut add = |timeline: &Arc<Timeline>, count: u64| {
            if timeline.id != stream && count > timeline.done() {
                match points.iter_mut().find(|point| point.timeline.id == timeline.id) {
                    Some(point) => point.count = point.count.max(count),
                    None => points.push(timeline.point(count)),
                }
            }
        };
        self.usage.record.lock().allocated.iter().for_each(|point| add(&point.timeline, point.count));
        if self.mode != Mode::Unordered {
            let Access { usage, range, mode } = self.resolve();
            usage.wait_for_pending_calls(stream)?;
            for other in usage.record.lock().streams.iter().filter(|other| other.timeline.id != stream) {
                add(&other.timeline, usage.conflict(other, &range, mode == Mode::Write));
            }
        }
        Ok(())
    }

    /// Waits on the host for the work that it conflicts with.
    pub(crate) fn wait_on_host(&self) -> Result<()> {
        let mut points = Points::new();
        self.find_conflicts(0, &mut points)?;
        for point in points {
            let reason = "a stream that has used the memory is being captured; end that capture first";
            ensure!(point.wait(Duration::MAX)?, STREAM_CAPTURE_UNSUPPORTED, "{reason}");
        }
        Ok(())
    }

    /// For an access that `is_granted`, with the stream's submit lock held.
    #[inline(always)]
    pub(super) fn note_granted(&self, timeline: &Arc<Timeline>, count: u64) {
        match (self.slot(timeline.id), self.mode) {
            (Some(_), Mode::Unordered) => {}
            (Some((slot, _)), mode) if self.range.is_none() => {
                slot.counts[usize::from(mode == Mode::Write)].store(count, Release);
                timeline.last_access.store(count, Relaxed);
            }
            _ => self.note(timeline, count, None, false),
        }
    }

    /// With the stream's submit lock held. `has_waited` says that the stream is behind all the conflicts.
    #[inline(never)]
    pub(super) fn note(&self, timeline: &Arc<Timeline>, count: u64, keeper: Option<&Keeper>, has_waited: bool) {
        let (usage, writes) = (self.usage, self.mode == Mode::Write);
        let mut record = usage.record.lock();
        let index = usage.entry(&mut record, timeline, keeper, has_waited);
        if self.mode == Mode::Unordered {
            return;
        } else if usage.aliases.is_some() {
            drop(record);
            // This record keeps the stream's context until the work is done, and the other is not asked after that.
            return self.resolve().note(timeline, count, None, false);
        }
        timeline.last_access.store(count, Relaxed);
        let own = &mut record.streams[index];
        own.footprint.note(self.range.clone(), writes, count);
        if own.footprint.len() > own.tidy_at {
            own.footprint.forget_through(timeline.done());
            own.tidy_at = own.tidy_at.max(2 * own.footprint.len());
        }
        usage.revoke(&record, timeline.id, if writes { RIGHTS } else { MAY_WRITE });
        let is_overtaken = record.pending.has_any_beside(timeline.id);
        if let Some(slot) = record.streams[index].slot.filter(|_| has_waited && self.range.is_none() && !is_overtaken) {
            usage.slots[slot].key.fetch_or(if writes { RIGHTS } else { MAY_READ }, Relaxed);
        }
    }
}

impl Usage {
    pub(crate) fn new(context: &'static driver::Context) -> Self {
        Self { context: Some(context), ..Self::default() }
    }

    /// Leaves the ordering to `others`, in which this allocation has `addresses`.
    pub(crate) fn aliasing(self, others: &Arc<Self>, addresses: Range<u64>) -> Self {
        Self { aliases: Some((others.clone(), addresses)), ..self }
    }

    fn ordering(&self) -> &Self {
        self.aliases.as_ref().map_or(self, |(usage, _)| usage)
    }

    pub(crate) fn whole(&self, mode: Mode) -> Access<'_> {
        Access { usage: self, range: None, mode }
    }

    /// For new memory, which exists from `point` on. Other streams wait for that.
    pub(crate) fn begin_at(&self, point: Point) {
        let mut record = self.record.lock();
        let index = self.entry(&mut record, &point.timeline, None, true);
        if let Some(slot) = record.streams[index].slot.filter(|_| self.aliases.is_none()) {
            self.slots[slot].key.fetch_or(RIGHTS, Relaxed);
        }
        point.timeline.last_access.fetch_max(point.count, Relaxed);
        record.allocated = Some(point);
    }

    /// Counts a stream of the memory's own context as a user, so that the memory outlasts its work. For borrowed
    /// memory, the first such stream is the one that its producer has made wait.
    pub(crate) fn add_stream(&self, timeline: &Arc<Timeline>) {
        if self.whole(Mode::Unordered).is_granted(timeline.id) {
            return;
        }
        self.forget_finished();
        let mut record = self.record.lock();
        if record.streams.is_empty() && self.aliases.is_some() {
            drop(record);
            return self.begin_at(timeline.now());
        }
        self.entry(&mut record, timeline, None, false);
    }

    /// Makes the memory outlast `point`, which stands for the streams that we cannot name.
    pub(crate) fn outlast(&self, point: Point) {
        self.record.lock().fence = Some(point);
    }

    pub(crate) fn needs_fence(&mut self) -> bool {
        self.record.get_mut().fence.as_ref().is_some_and(|fence| !fence.is_done())
    }

    /// The index of the stream's entry. Only a stream that is behind the allocation may get a slot.
    fn entry(
        &self,
        record: &mut Record,
        timeline: &Arc<Timeline>,
        keeper: Option<&Keeper>,
        may_get_slot: bool,
    ) -> usize {
        let index = record.streams.iter().position(|known| known.timeline.id == timeline.id).unwrap_or_else(|| {
            record.streams.push(StreamUse {
                timeline: timeline.clone(),
                keeper: keeper
                    .filter(|_| self.context.is_some_and(|own| !std::ptr::eq(own, timeline.context)))
                    .cloned(),
                slot: None,
                footprint: Footprint::default(),
                tidy_at: 64,
                replays: Vec::new(),
            });
            record.streams.len() - 1
        });
        if may_get_slot && record.streams[index].slot.is_none() {
            let free = self.slots.iter().position(|slot| slot.key.load(Relaxed) == 0);
            free.inspect(|slot| self.slots[*slot].key.store(timeline.id << ID_SHIFT, Relaxed));
            record.streams[index].slot = free;
        }
        index
    }

    /// Forgets the streams that are closed and done. It can let go of a context, so no lock may be held.
    pub(super) fn forget_finished(&self) {
        for usage in [self].into_iter().chain(self.aliases.as_ref().map(|(usage, _)| &**usage)) {
            let (mut record, mut keepers) = (usage.record.lock(), Vec::new());
            record.streams.retain(|known| {
                let is_finished = known.timeline.is_finished();
                if let Some(slot) = known.slot.filter(|_| is_finished).map(|slot| &usage.slots[slot]) {
                    slot.counts.iter().chain([&slot.key]).for_each(|number| number.store(0, Relaxed));
                }
                keepers.extend(known.keeper.take_if(|_| is_finished));
                !is_finished
            });
            drop(record);
        }
    }

    /// Takes `rights` from every stream but one.
    fn revoke(&self, record: &Record, but: StreamId, rights: u64) {
        for other in record.streams.iter().filter(|other| other.timeline.id != but) {
            other.slot.inspect(|slot| _ = self.slots[*slot].key.fetch_and(!rights, Relaxed));
            let is_affected = |footprint: &Footprint| rights == RIGHTS || footprint.conflict(&None, false) > 0;
            let affected = other.replays.iter().filter(|(_, footprint)| is_affected(footprint));
            affected.for_each(|(replay, _)| replay.make_stale());
        }
    }

    /// The last of `other`'s calls that an access conflicts with.
    fn conflict(&self, other: &StreamUse, range: &Option<Range<u64>>, writes: bool) -> u64 {
        let is_empty = range.as_ref().is_some_and(Range::is_empty);
        let whole =
            other.slot.iter().filter(|_| !is_empty).flat_map(|slot| &self.slots[*slot].counts[usize::from(!writes)..]);
        let graphs = other.replays.iter().filter(|(_, footprint)| footprint.conflict(range, writes) > 0);
        let counts = whole.chain(graphs.map(|(replay, _)| &replay.count)).map(|count| count.load(Acquire));
        counts.fold(other.footprint.conflict(range, writes), u64::max)
    }

    /// Has `replay` stand for the graph's accesses from now on. A launch that was just noted has made them.
    pub(crate) fn attach(&self, stream: StreamId, replay: &Arc<Replay>, accesses: &Arc<Footprint>) {
        let mut record = self.record.lock();
        let is_overtaken = record.pending.has_any_beside(stream);
        let Some(own) = record.streams.iter_mut().find(|known| known.timeline.id == stream) else { return };
        for (retired, footprint) in own.replays.extract_if(.., |(known, _)| known.is_retired.load(Acquire)) {
            let count = retired.count.load(Acquire);
            footprint.ranges().for_each(|(range, writes)| own.footprint.note(range, writes, count));
        }
        if !own.replays.iter().any(|(known, _)| Arc::ptr_eq(known, replay)) {
            own.replays.push((replay.clone(), accesses.clone()));
        }
        if is_overtaken {
            replay.make_stale();
        }
    }

    pub(super) fn add_pending(&self, stream: StreamId, call: &Arc<Pending>) {
        let (usage, mut record) = (self.ordering(), self.ordering().record.lock());
        record.pending.add(call);
        usage.revoke(&record, stream, RIGHTS);
    }

    /// Waits until the earlier asynchronous calls on other streams have queued their work.
    pub(crate) fn wait_for_pending_calls(&self, stream: StreamId) -> Result<()> {
        let ahead = self.ordering().record.lock().pending.ahead_of(stream);
        ahead.wait_until_queued()
    }

    /// What another library must wait for before it takes the memory over. That includes the work after the last
    /// access, which may have reached the memory by its address, unless the stream may block for ever in between.
    pub(crate) fn hand_over_points(&self, but: StreamId) -> Points {
        let record = self.record.lock();
        let point = |known: &StreamUse| {
            let allocated = record.allocated.iter().filter(|point| point.timeline.id == known.timeline.id);
            let last = allocated.map(|point| point.count).fold(self.conflict(known, &None, true), u64::max);
            let is_cut_off = last > 0 && known.timeline.barrier.load(Relaxed) > last.max(known.timeline.done());
            if is_cut_off && self.aliases.is_none() { known.timeline.point(last) } else { known.timeline.now() }
        };
        record
            .streams
            .iter()
            .filter(|known| known.timeline.id != but)
            .map(point)
            .filter(|point| !point.is_done())
            .collect()
    }

    /// All the work that the streams which used the memory have now, and what keeps those streams' contexts.
    pub(crate) fn release_points(&self) -> (Points, Vec<Keeper>) {
        let record = self.record.lock();
        let points = record.streams.iter().map(|known| known.timeline.now()).chain(record.fence.clone()).collect();
        (points, record.streams.iter().filter_map(|known| known.keeper.clone()).collect())
    }

    /// Like `release_points`, for a pool: the frees on each stream must have been waited for.
    pub(crate) fn free_points(&self) -> Points {
        self.record.lock().streams.iter().map(|known| known.timeline.after_frees()).collect()
    }

    /// The stream that the memory was allocated on, if no other that is still at work has used it.
    pub(crate) fn only_stream(&mut self) -> Option<&Arc<Timeline>> {
        (!self.needs_fence()).then_some(())?;
        let Record { allocated, streams, .. } = self.record.get_mut();
        let mut at_work = streams.iter().filter(|known| !known.timeline.is_finished());
        let only = at_work.next().filter(|only| only.keeper.is_none() && at_work.next().is_none())?;
        let is_own = |point: &Point| point.timeline.id == only.timeline.id || point.timeline.is_finished();
        allocated.as_ref().is_none_or(is_own).then_some(&only.timeline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::tracker::PendingCall;

    fn streams<const N: usize>() -> [Arc<Timeline>; N] {
        std::array::from_fn(|_| Timeline::of_context(driver::Context::without_driver()))
    }

    /// Does what `submit` does, and returns the stream and the count of each wait.
    fn run(stream: &Arc<Timeline>, usage: &Usage, range: Option<Range<u64>>, mode: Mode) -> Vec<(StreamId, u64)> {
        let (access, mut points) = (Access { usage, range, mode }, Points::new());
        if access.is_granted(stream.id) {
            access.note_granted(stream, stream.lock().count);
        } else {
            access.find_conflicts(stream.id, &mut points).unwrap();
            access.note(stream, stream.lock().count, None, true);
        }
        points.iter().map(|point| (point.timeline.id, point.count)).collect()
    }

    fn allocated_on(stream: &Arc<Timeline>) -> Usage {
        let usage = Usage::default();
        usage.begin_at(stream.point(stream.lock().count));
        usage
    }

    #[test]
    fn a_read_waits_for_writes_and_a_write_for_reads_too() {
        let [a, b, c] = streams();
        let usage = allocated_on(&a);
        assert_eq!(run(&a, &usage, None, Mode::Write), []);
        assert_eq!(run(&a, &usage, None, Mode::Read), []);
        assert_eq!(run(&b, &usage, None, Mode::Read), [(a.id, 2)]);
        assert_eq!(run(&b, &usage, None, Mode::Read), []);
        assert_eq!(run(&c, &usage, None, Mode::Write), [(a.id, 3), (b.id, 2)]);
        a.note_done(3);
        assert_eq!(run(&b, &usage, None, Mode::Read), [(c.id, 1)]);
    }

    #[test]
    fn disjoint_ranges_and_unordered_views_wait_only_for_the_allocation() {
        let [a, b, c] = streams();
        let usage = allocated_on(&a);
        assert_eq!(run(&a, &usage, Some(0..8), Mode::Write), []);
        assert_eq!(run(&b, &usage, Some(8..16), Mode::Write), [(a.id, 1)]);
        assert_eq!(run(&c, &usage, None, Mode::Unordered), [(a.id, 1)]);
        assert_eq!(run(&a, &usage, Some(0..8), Mode::Write), []);
        assert_eq!(run(&a, &usage, Some(7..9), Mode::Read), [(b.id, 1)]);
    }

    #[test]
    fn more_streams_than_slots_are_ordered_too() {
        let all = streams::<6>();
        let usage = Usage::default();
        all.iter().chain(&all).for_each(|stream| assert_eq!(run(stream, &usage, None, Mode::Read), []));
        let others: Vec<_> = all[..5].iter().map(|stream| (stream.id, 2)).collect();
        assert_eq!(run(&all[5], &usage, None, Mode::Write), others);
        assert_eq!(run(&all[0], &usage, None, Mode::Read), [(all[5].id, 3)]);
    }

    #[test]
    fn allocations_of_the_same_addresses_are_ordered_together() {
        let ([a, b], shared) = (streams(), Arc::default());
        let [first, second, apart] =
            [0..8, 4..12, 12..16].map(|addresses| Usage::default().aliasing(&shared, addresses));
        run(&a, &first, None, Mode::Write);
        assert_eq!(run(&b, &apart, None, Mode::Write), []);
        assert_eq!(run(&b, &second, None, Mode::Read), [(a.id, 1)]);
        assert_eq!(run(&a, &first, None, Mode::Write), [(b.id, 2)]);
    }

    #[test]
    fn a_replay_stands_for_a_graphs_launches_until_another_stream_conflicts() {
        let ([a, b], usage, replay, mut reads) = (streams(), Usage::default(), Replay::new(), Footprint::default());
        reads.note(None, false, 1);
        assert!(replay.refresh());
        run(&a, &usage, None, Mode::Read);
        usage.attach(a.id, &replay, &Arc::new(reads));
        replay.note_launch(7);
        assert!(run(&b, &usage, None, Mode::Read).is_empty() && !replay.refresh());
        assert_eq!(run(&b, &usage, None, Mode::Write), [(a.id, 7)]);
        assert!(replay.refresh());
    }

    #[test]
    fn a_pending_call_takes_the_other_streams_rights_and_waits_for_no_later_one() {
        let [a, b] = streams();
        let usage = allocated_on(&a);
        let (first, second) = (PendingCall::new(b.id, &[&usage]), PendingCall::new(a.id, &[&usage]));
        assert!(!usage.whole(Mode::Read).is_granted(a.id));
        assert_eq!(first.queue(|| run(&b, &usage, None, Mode::Write)), [(a.id, 1)]);
        assert_eq!(second.queue(|| run(&a, &usage, None, Mode::Read)), [(b.id, 1)]);
    }

    #[test]
    fn memory_is_freed_in_stream_order_only_while_one_stream_has_it() {
        let [a, b] = streams();
        let mut usage = allocated_on(&a);
        assert_eq!(usage.only_stream().map(|only| only.id), Some(a.id));
        run(&b, &usage, None, Mode::Unordered);
        assert!(usage.only_stream().is_none() && usage.release_points().0.len() == 2);
        b.note_done(u64::MAX);
        usage.forget_finished();
        assert!(usage.only_stream().is_some() && usage.release_points().0.len() == 1);
    }
}
