//! The record of an allocation's use. It says what new work must wait for, and when the memory can go.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};

use smallvec::SmallVec;

use super::mirrors::{Mirror, Mirrors};
use super::partners::{Partner, Partners, Partnership};
use super::pending::PendingCalls;
use super::progress::{Point, Points, StreamId, Timeline};
use super::ranges::Footprint;
use super::replay::Replay;
use super::shared_ranges::{SharedRange, SharedRanges};
use crate::driver;
use crate::sync::{Mutex, rank};

/// So many streams can use an allocation without taking its lock.
const SLOTS: usize = 3;
/// The rights in a slot's key, below the stream's id.
pub(super) const MAY_READ: u64 = 1;
pub(super) const MAY_WRITE: u64 = 2;
pub(super) const RIGHTS: u64 = MAY_READ | MAY_WRITE;
pub(super) const ID_SHIFT: u32 = 2;

/// Keeps a stream's context usable, where that is not the allocation's own.
pub(crate) type KeepAlive = Arc<dyn Any + Send + Sync>;

/// A stream's part of the record that it can check and update with no lock.
///
/// A right says that the stream is behind all the conflicting work of others, and their next access takes it away. Only
/// the stream itself writes the counts, under its submit lock, so no race loses one.
#[derive(Default)]
pub(super) struct Slot {
    pub(super) key: AtomicU64,
    /// The last read and the last write of the whole allocation.
    pub(super) counts: [AtomicU64; 2],
}

pub(super) struct StreamUse {
    pub(super) timeline: Arc<Timeline>,
    keep_alive: Option<KeepAlive>,
    pub(super) slot: Option<usize>,
    footprint: Footprint,
    /// At this many parts, those that are done are forgotten.
    tidy_at: usize,
    replays: Vec<(Arc<Replay>, Arc<Footprint>)>,
}

#[derive(Default)]
pub(super) struct Record {
    /// Where the memory comes to exist in a stream's order.
    pub(super) allocated: Option<Point>,
    pub(super) streams: SmallVec<[StreamUse; 2]>,
    /// Behind the work of the streams that we cannot name.
    fence: Option<Point>,
    pub(super) pending: PendingCalls,
    pub(super) partners: Partners,
    /// The stream that made the last access, and the rights that all others are known to lack.
    revoked: (StreamId, u64),
}

#[derive(Default)]
pub(crate) struct Usage {
    pub(super) slots: [Slot; SLOTS],
    /// For memory that other allocations may stand for too: the record that orders them all, and this one's addresses.
    pub(super) aliases: Option<(Arc<Usage>, Range<u64>)>,
    /// In that record, it rises whenever another stream uses any alias. An alias has the value that its rights date from.
    pub(super) epoch: AtomicU64,
    pub(super) mirrors: Option<Arc<Mirrors>>,
    shared_ranges: Option<Arc<SharedRanges>>,
    pub(super) record: Mutex<Record, rank::Record>,
    /// For a result of captured work, until anything is queued that may write it, or a partner has it.
    pub(crate) awaits_graph: AtomicBool,
    /// The memory's own context, if another's streams may use it.
    context: Option<&'static driver::Context>,
}

impl StreamUse {
    pub(super) fn note(&mut self, range: Option<Range<u64>>, writes: bool, count: u64) {
        self.footprint.note(range, writes, count);
        if self.footprint.len() > self.tidy_at {
            self.footprint.forget_through(self.timeline.done());
            self.tidy_at = self.tidy_at.max(2 * self.footprint.len());
        }
    }
}

impl Record {
    pub(super) fn needs_fence(&self) -> bool {
        self.fence.as_ref().is_some_and(|fence| !fence.is_done())
    }

    /// Whether work on `stream` has no other library to mind.
    pub(super) fn is_private_to(&self, stream: StreamId) -> bool {
        self.partners.beside(stream).next().is_none() && !self.needs_fence()
    }
}

impl Usage {
    pub(crate) fn new(context: &'static driver::Context) -> Self {
        Self { context: Some(context), ..Self::default() }
    }

    /// Its address, which a later one may have once it is gone.
    pub(crate) fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The record that orders a context's aliases by their addresses.
    pub(crate) fn of_aliases() -> Self {
        Self { mirrors: Some(Arc::default()), shared_ranges: Some(Arc::default()), ..Self::default() }
    }

    /// In that record, notes that another process may use `addresses`. It is then a partner of every alias of them.
    pub(crate) fn add_shared_range(&self, addresses: Range<u64>) -> Option<SharedRange> {
        let range = self.shared_ranges.as_ref()?.add(addresses);
        self.revoke(&mut self.record.lock(), 0, RIGHTS);
        Some(range)
    }

    /// In that record, whether another process may use any of the `addresses`.
    #[inline]
    pub(crate) fn is_shared_range(&self, addresses: impl FnOnce() -> Range<u64>) -> bool {
        self.shared_ranges.as_ref().is_some_and(|ranges| ranges.overlaps(addresses))
    }

    /// In that record, notes that the physical `memory` is mapped at `addresses`.
    pub(crate) fn add_mapping(&self, memory: u64, addresses: Range<u64>) -> Option<Mirror> {
        self.mirrors.as_ref().map(|mirrors| mirrors.add(memory, addresses))
    }

    /// Leaves the ordering to `others`, in which this allocation has `addresses`.
    pub(crate) fn aliasing(self, others: &Arc<Self>, addresses: Range<u64>) -> Self {
        Self { aliases: Some((others.clone(), addresses)), ..self }
    }

    #[inline(always)]
    pub(super) fn are_rights_current(&self) -> bool {
        self.aliases.as_ref().is_none_or(|(shared, _)| shared.epoch.load(Relaxed) == self.epoch.load(Acquire))
    }

    /// For an alias that is about to get a right in `epoch`.
    pub(super) fn renew_rights(&self, epoch: u64) {
        if self.epoch.load(Relaxed) != epoch {
            self.slots.iter().for_each(|slot| _ = slot.key.fetch_and(!RIGHTS, SeqCst));
            self.epoch.store(epoch, SeqCst);
        }
    }

    /// For new memory, which exists from `point` on. Other streams wait for that.
    pub(crate) fn begin_at(&self, point: Point) {
        let mut record = self.record.lock();
        let index = self.entry(&mut record, &point.timeline, None);
        if let Some(slot) = self.slot_of(&mut record, index).filter(|_| self.aliases.is_none()) {
            slot.key.store(point.timeline.id << ID_SHIFT | RIGHTS, Relaxed);
        }
        point.timeline.last_access.fetch_max(point.count, Relaxed);
        record.allocated = Some(point);
    }

    /// Counts a stream of the memory's own context as a user, so that the memory outlasts its work.
    pub(crate) fn add_stream(&self, timeline: &Arc<Timeline>) {
        let mut record = self.record.lock();
        if record.streams.iter().all(|known| known.timeline.id != timeline.id) {
            drop(record);
            self.forget_finished();
            record = self.record.lock();
            self.entry(&mut record, timeline, None);
        }
    }

    /// From now on, our work on the memory is ordered both ways with `partner`'s.
    pub(crate) fn add_partner(&self, partner: Partner, is_permanent: bool) -> Partnership {
        self.awaits_graph.store(false, Relaxed);
        let mut record = self.record.lock();
        let (partnership, is_new) = record.partners.add(partner, is_permanent);
        if is_new {
            self.revoke(&mut record, 0, RIGHTS);
            drop(record);
            // Graphs are attached there.
            self.aliases.iter().for_each(|(shared, _)| shared.revoke(&mut shared.record.lock(), 0, RIGHTS));
        }
        partnership
    }

    /// `add_stream` and `add_partner` in one, for a stream that is known to have nothing to wait for. Else it is `None`.
    #[inline]
    pub(crate) fn lend_if_idle(&self, to: &Arc<Timeline>) -> Option<Partnership> {
        let mut record = self.record.lock();
        let is_idle = |known: &StreamUse| known.timeline.id == to.id || known.timeline.is_known_idle();
        if self.aliases.is_some() || record.pending.has_any_beside(0) || !record.streams.iter().all(is_idle) {
            return None;
        }
        self.awaits_graph.store(false, Relaxed);
        self.entry(&mut record, to, None);
        Some(record.partners.renew(to.id).unwrap_or_else(|| {
            self.revoke(&mut record, 0, RIGHTS);
            record.partners.add(Partner::Stream(to.clone()), false).0
        }))
    }

    /// Whether nothing has used it since it was allocated, on a stream of the library's own.
    pub(crate) fn is_untouched(&self) -> bool {
        self.record.lock().streams.len() <= 1 && !self.has_partners()
    }

    /// Whether something in this process may use it unseen.
    pub(crate) fn has_partners(&self) -> bool {
        let record = self.record.lock();
        record.needs_fence() || record.partners.has_any_in_this_process()
    }

    /// Whether a library in this process has it now.
    pub(crate) fn is_lent(&self) -> bool {
        let mut record = self.record.lock();
        self.settle_partners(&mut record);
        record.partners.has_any_in_this_process()
    }

    /// A stream that has given the memory back may have written it with any of the work that it has now. And an alias
    /// may have been exported under another name.
    pub(super) fn settle_partners(&self, record: &mut Record) {
        if self.aliases.as_ref().is_some_and(|(all, addresses)| all.is_shared_range(|| addresses.clone())) {
            record.partners.add(Partner::Process, true);
        }
        while let Some(partner) = record.partners.take_one_that_is_over() {
            if let Partner::Stream(timeline) = partner {
                let index = self.entry(record, &timeline, None);
                record.streams[index].note(None, true, timeline.now().count);
            }
        }
    }

    /// Makes the memory outlast `point`, which stands for the streams that we cannot name. Our work on it waits too.
    pub(crate) fn outlast(&self, point: Point) {
        let mut record = self.record.lock();
        record.fence = Some(point);
        self.revoke(&mut record, 0, RIGHTS);
    }

    pub(crate) fn needs_fence(&mut self) -> bool {
        self.record.get_mut().needs_fence()
    }

    /// The index of the stream's entry.
    pub(super) fn entry(&self, record: &mut Record, timeline: &Arc<Timeline>, keep_alive: Option<&KeepAlive>) -> usize {
        let known = record.streams.iter().position(|known| known.timeline.id == timeline.id);
        let index = known.unwrap_or_else(|| {
            let is_peer = self.context.is_some_and(|own| !std::ptr::eq(own, timeline.context));
            record.streams.push(StreamUse {
                timeline: timeline.clone(),
                keep_alive: keep_alive.filter(|_| is_peer).cloned(),
                slot: None,
                footprint: Footprint::default(),
                tidy_at: 64,
                replays: Vec::new(),
            });
            record.streams.len() - 1
        });
        // Among many, the next search is likely to be for the same.
        if index > SLOTS {
            record.streams.swap(0, index);
            return 0;
        }
        index
    }

    /// The slot of a stream that is behind the allocation, if it has or can get one.
    pub(super) fn slot_of(&self, record: &mut Record, index: usize) -> Option<&Slot> {
        let own = &mut record.streams[index];
        if own.slot.is_none() {
            own.slot = self.slots.iter().position(|slot| slot.key.load(Relaxed) == 0);
            own.slot.inspect(|slot| self.slots[*slot].key.store(own.timeline.id << ID_SHIFT, Relaxed));
        }
        own.slot.map(|slot| &self.slots[slot])
    }

    /// Forgets the streams that are closed and done. It can let go of a context, so no lock may be held.
    pub(super) fn forget_finished(&self) {
        let (mut record, mut keep_alives) = (self.record.lock(), Vec::new());
        record.streams.retain(|known| {
            let is_finished = known.timeline.is_finished();
            if let Some(slot) = known.slot.filter(|_| is_finished).map(|slot| &self.slots[slot]) {
                slot.counts.iter().chain([&slot.key]).for_each(|number| number.store(0, Relaxed));
            }
            keep_alives.extend(known.keep_alive.take_if(|_| is_finished));
            !is_finished
        });
        drop(record);
        if let Some((shared, _)) = &self.aliases {
            // That record only orders, so a stream is of no interest there once its accesses are done.
            let is_pending = |known: &mut StreamUse| {
                let is_done = known.footprint.conflict(&None, true) <= known.timeline.done();
                !(known.timeline.is_finished() || is_done && known.replays.is_empty())
            };
            shared.record.lock().streams.retain(is_pending);
        }
    }

    /// Takes `rights` from every stream but one.
    pub(super) fn revoke(&self, record: &mut Record, but: StreamId, rights: u64) {
        let lacking = if but == record.revoked.0 && but != 0 { record.revoked.1 } else { 0 };
        if rights & !lacking == 0 {
            return;
        } else if lacking == 0 && self.aliases.is_none() {
            self.epoch.store(self.epoch.load(Relaxed) + 1, Relaxed);
        }
        record.revoked = (but, rights);
        for other in record.streams.iter().filter(|other| other.timeline.id != but) {
            other.slot.inspect(|slot| _ = self.slots[*slot].key.fetch_and(!rights, SeqCst));
            let is_affected = |footprint: &Footprint| rights == RIGHTS || footprint.conflict(&None, false) > 0;
            let affected = other.replays.iter().filter(|(_, footprint)| is_affected(footprint));
            affected.for_each(|(replay, _)| replay.make_stale());
        }
    }

    /// The last of `other`'s calls that an access conflicts with.
    pub(super) fn conflict(&self, other: &StreamUse, range: &Option<Range<u64>>, writes: bool) -> u64 {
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
        let Some(own) = record.streams.iter_mut().find(|known| known.timeline.id == stream) else { return };
        for (retired, footprint) in own.replays.extract_if(.., |(known, _)| known.is_retired.load(Acquire)) {
            let count = retired.count.load(Acquire);
            footprint.ranges().for_each(|(range, writes)| own.footprint.note(range, writes, count));
        }
        if !own.replays.iter().any(|(known, _)| Arc::ptr_eq(known, replay)) {
            own.replays.push((replay.clone(), accesses.clone()));
        }
    }

    /// What another library must wait for before it takes the memory over. That includes the work after the last
    /// access, which may have reached the memory by its address, unless the stream may block for ever in between.
    pub(crate) fn hand_over_points(&self, but: StreamId) -> Points {
        let mut lasts = Points::new();
        if let Some((shared, addresses)) = &self.aliases {
            let range = Some(shared.mirrors.as_ref().map_or(addresses.clone(), |it| it.widen(addresses.clone())));
            let record = shared.record.lock();
            let points = record.streams.iter().map(|known| known.timeline.point(shared.conflict(known, &range, true)));
            lasts.extend(points.filter(|point| !point.is_done()));
        }
        let record = self.record.lock();
        for known in &record.streams {
            let allocated = record.allocated.iter().filter(|point| point.timeline.id == known.timeline.id);
            let count = allocated.map(|point| point.count).fold(self.conflict(known, &None, true), u64::max);
            match lasts.iter_mut().find(|last| last.timeline.id == known.timeline.id) {
                Some(last) => last.count = last.count.max(count),
                None if known.timeline.id != but && !known.timeline.is_known_idle() => {
                    lasts.push(known.timeline.point(count))
                }
                None => {}
            }
        }
        lasts.retain(|Point { timeline, count }| {
            if *count == 0 || timeline.barrier.load(Relaxed) <= timeline.done().max(*count) {
                *count = timeline.now().count;
            }
            timeline.id != but && *count > timeline.done()
        });
        lasts
    }

    /// All the work that the streams which used the memory have now, and what keeps those streams' contexts.
    pub(crate) fn release_points(&self) -> (Points, Vec<KeepAlive>) {
        let record = self.record.lock();
        let points = record.streams.iter().map(|known| known.timeline.now()).chain(record.fence.clone()).collect();
        (points, record.streams.iter().filter_map(|known| known.keep_alive.clone()).collect())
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
        let only = at_work.next().filter(|only| only.keep_alive.is_none() && at_work.next().is_none())?;
        let is_own = |point: &Point| point.timeline.id == only.timeline.id || point.timeline.is_finished();
        allocated.as_ref().is_none_or(is_own).then_some(&only.timeline)
    }
}
