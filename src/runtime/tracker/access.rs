//! One call's use of an allocation: what it must wait for, and how it is recorded.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::partners::Partner;
use super::pending::{PendingCall, PendingCalls};
use super::progress::{Points, StreamId, Timeline};
use super::usage::{ID_SHIFT, KeepAlive, MAY_READ, MAY_WRITE, RIGHTS, Record, Slot, Usage};
use crate::types::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    /// It waits only for the allocation, and no other work waits for it.
    Unordered = 0,
    Read = MAY_READ as isize,
    Write = MAY_WRITE as isize,
}

#[derive(Clone)]
pub(crate) struct Access<'a> {
    pub(crate) usage: &'a Usage,
    /// Addresses, or `None` for all of the allocation.
    pub(crate) range: Option<Range<u64>>,
    pub(crate) mode: Mode,
}

/// All of a call's. It is no iterator, since a launch cannot afford what the compiler makes of their adapters.
pub(crate) trait Accesses<'a> {
    fn all(&self, test: impl FnMut(Access<'a>) -> bool) -> bool;
}

impl<'a, I: Iterator<Item = Access<'a>>, F: Fn() -> I> Accesses<'a> for F {
    #[inline(always)]
    fn all(&self, test: impl FnMut(Access<'a>) -> bool) -> bool {
        self().all(test)
    }
}

impl<'a, A: Accesses<'a>> Accesses<'a> for (A, Option<Access<'a>>) {
    #[inline(always)]
    fn all(&self, mut test: impl FnMut(Access<'a>) -> bool) -> bool {
        self.1.as_ref().is_none_or(|last| test(last.clone())) && self.0.all(test)
    }
}

/// What a call's accesses must be ordered with.
#[derive(Default)]
pub(crate) struct Conflicts {
    /// The last of each other stream.
    pub(crate) points: Points,
    pub(crate) partners: Vec<Partner>,
    /// Whether streams that we cannot name may have work on the memory.
    pub(crate) needs_fence: bool,
}

impl Conflicts {
    fn add(&mut self, timeline: &Arc<Timeline>, count: u64) {
        if count > timeline.done() {
            match self.points.iter_mut().find(|point| point.timeline.id == timeline.id) {
                Some(point) => point.count = point.count.max(count),
                None => self.points.push(timeline.point(count)),
            }
        }
    }

    fn covers(&self, timeline: &Timeline, count: u64) -> bool {
        count <= timeline.done() || self.points.iter().any(|it| it.timeline.id == timeline.id && it.count >= count)
    }
}

impl Usage {
    pub(crate) fn whole(&self, mode: Mode) -> Access<'_> {
        Access { usage: self, range: None, mode }
    }
}

impl<'a> Access<'a> {
    /// The stream's slot, if it is known to need no wait for this.
    #[inline(always)]
    fn granted_slot(&self, stream: StreamId) -> Option<&Slot> {
        let (wanted, ignored) = (stream << ID_SHIFT | self.mode as u64, RIGHTS & !(self.mode as u64));
        self.usage.slots.iter().find(|slot| slot.key.load(Relaxed) & !ignored == wanted)
    }

    #[inline(always)]
    pub(super) fn is_granted(&self, stream: StreamId) -> bool {
        self.granted_slot(stream).is_some() && (self.mode == Mode::Unordered || self.usage.are_rights_current())
    }

    /// Records the access if it `is_granted`, and returns whether it is. The stream's submit lock is held.
    #[inline(always)]
    pub(super) fn note_if_granted(&self, timeline: &Arc<Timeline>, count: u64) -> bool {
        let Some(slot) = self.granted_slot(timeline.id) else { return false };
        if self.mode == Mode::Unordered {
            return true;
        } else if self.range.is_some() || self.usage.aliases.is_some() {
            return self.note_range_if_granted(timeline, count);
        }
        slot.counts[usize::from(self.mode == Mode::Write)].store(count, Release);
        timeline.last_access.store(count, Relaxed);
        true
    }

    #[inline(never)]
    fn note_range_if_granted(&self, timeline: &Arc<Timeline>, count: u64) -> bool {
        let (is_granted, access) = (self.usage.are_rights_current(), self.resolve());
        if is_granted {
            access.record_in(&mut access.usage.record.lock(), timeline, count, None);
        }
        is_granted
    }

    /// The same access, in the record that orders it.
    pub(crate) fn resolve(&self) -> Access<'a> {
        let Some((usage, whole)) = &self.usage.aliases else { return self.clone() };
        let range = self.range.clone().unwrap_or(whole.clone());
        Access {
            usage,
            range: Some(usage.mirrors.as_ref().map_or(range.clone(), |it| it.widen(range))),
            mode: self.mode,
        }
    }

    /// Adds what work on `stream` must be ordered with.
    pub(crate) fn find_conflicts(&self, stream: StreamId, found: &mut Conflicts) -> Result<()> {
        let mut record = self.usage.record.lock();
        let allocated = record.allocated.iter().filter(|point| point.timeline.id != stream);
        allocated.for_each(|point| found.add(&point.timeline, point.count));
        if self.mode == Mode::Unordered {
            return Ok(());
        }
        self.usage.settle_partners(&mut record);
        record.partners.beside(stream).for_each(|partner| partner.add_to(&mut found.partners));
        found.needs_fence |= record.needs_fence();
        let ordering = self.resolve();
        if self.usage.aliases.is_some() {
            self.add_streams(&record, stream, found);
            drop(record);
            record = ordering.usage.record.lock();
        }
        let ahead = ordering.calls_ahead(&record, stream);
        if !ahead.is_empty() {
            drop(record);
            ahead.wait_until_queued()?;
            record = ordering.usage.record.lock();
        }
        ordering.add_streams(&record, stream, found);
        Ok(())
    }

    fn add_streams(&self, record: &Record, but: StreamId, found: &mut Conflicts) {
        for other in record.streams.iter().filter(|other| other.timeline.id != but) {
            found.add(&other.timeline, self.usage.conflict(other, &self.range, self.mode == Mode::Write));
        }
    }

    fn calls_ahead(&self, record: &Record, stream: StreamId) -> PendingCalls {
        record.pending.ahead_of(stream, &self.range, self.mode == Mode::Write)
    }

    /// Waits until the earlier asynchronous calls that it conflicts with have queued their work.
    pub(crate) fn wait_for_pending_calls(&self) -> Result<()> {
        let ordering = self.resolve();
        let ahead = ordering.calls_ahead(&ordering.usage.record.lock(), 0);
        ahead.wait_until_queued()
    }

    /// For an asynchronous call that is to make this access.
    pub(crate) fn announce(&self, call: &PendingCall) {
        if self.mode != Mode::Unordered {
            let Access { usage, range, mode } = self.resolve();
            let mut record = usage.record.lock();
            record.pending.add(call, range, mode == Mode::Write);
            usage.revoke(&mut record, 0, RIGHTS);
        }
    }

    /// Waits on the host for our work that it conflicts with.
    pub(crate) fn wait_on_host(&self) -> Result<()> {
        let mut found = Conflicts::default();
        self.find_conflicts(0, &mut found)?;
        found.wait_on_host()
    }

    /// Returns the index of the stream's entry.
    fn record_in(
        &self,
        record: &mut Record,
        timeline: &Arc<Timeline>,
        count: u64,
        keep_alive: Option<&KeepAlive>,
    ) -> usize {
        let (index, writes) = (self.usage.entry(record, timeline, keep_alive), self.mode == Mode::Write);
        timeline.last_access.store(count, Relaxed);
        record.streams[index].note(self.range.clone(), writes, count);
        self.usage.revoke(record, timeline.id, if writes { RIGHTS } else { MAY_WRITE });
        index
    }

    /// Whether no other stream has made a conflicting access beyond those that were `found`, or is about to.
    ///
    /// The others' rights are revoked by now. One that read its right before that still has its submit lock.
    fn is_unrivalled(&self, record: &Record, stream: StreamId, found: &Conflicts) -> bool {
        let mut others = record.streams.iter().filter(|other| other.timeline.id != stream);
        !record.pending.has_any_beside(stream)
            && others.all(|other| {
                !(other.slot.is_some() && other.timeline.is_queuing())
                    && found.covers(&other.timeline, self.usage.conflict(other, &self.range, self.mode == Mode::Write))
            })
    }

    /// Records an access whose stream has waited for what was `found`. The stream's submit lock is held.
    ///
    /// Returns whether the stream could repeat it with no wait.
    pub(super) fn note(
        &self,
        timeline: &Arc<Timeline>,
        count: u64,
        keep_alive: Option<&KeepAlive>,
        found: &Conflicts,
    ) -> bool {
        let (usage, ordering) = (self.usage, self.resolve());
        let mut epoch = None;
        if self.mode != Mode::Unordered && usage.aliases.is_some() {
            // The alias's own record keeps the stream's context until the work is done.
            let mut record = ordering.usage.record.lock();
            ordering.record_in(&mut record, timeline, count, None);
            epoch = ordering.is_unrivalled(&record, timeline.id, found).then(|| ordering.usage.epoch.load(Relaxed));
        }
        let mut record = usage.record.lock();
        let index = match self.mode == Mode::Unordered || usage.aliases.is_some() {
            true => usage.entry(&mut record, timeline, keep_alive),
            false => self.record_in(&mut record, timeline, count, keep_alive),
        };
        let slot = usage.slot_of(&mut record, index);
        if self.mode == Mode::Unordered {
            return true;
        }
        let is_clear = (epoch.is_some() || usage.aliases.is_none())
            && record.is_private_to(timeline.id)
            && self.is_unrivalled(&record, timeline.id, found);
        if let Some(slot) = slot.filter(|_| is_clear && self.range.is_none()) {
            epoch.inspect(|epoch| usage.renew_rights(*epoch));
            slot.key.fetch_or(if self.mode == Mode::Write { RIGHTS } else { MAY_READ }, Relaxed);
        }
        is_clear
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver;
    use crate::runtime::tracker::{Footprint, Replay};

    fn streams<const N: usize>() -> [Arc<Timeline>; N] {
        std::array::from_fn(|_| Timeline::of_context(driver::Context::without_driver()))
    }

    /// Does what `submit` does, and returns the stream and the count of each wait, sorted.
    fn run(stream: &Arc<Timeline>, usage: &Usage, range: Option<Range<u64>>, mode: Mode) -> Vec<(StreamId, u64)> {
        let (access, mut found) = (Access { usage, range, mode }, Conflicts::default());
        if access.is_granted(stream.id) {
            assert!(access.note_if_granted(stream, stream.lock().count));
        } else {
            access.find_conflicts(stream.id, &mut found).unwrap();
            access.note(stream, stream.lock().count, None, &found);
        }
        found.points.sort_by_key(|point| point.timeline.id);
        found.points.iter().map(|point| (point.timeline.id, point.count)).collect()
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
        let ([a, b], shared) = (streams(), Arc::new(Usage::of_aliases()));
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
        let (first, second) = (PendingCall::new(b.id), PendingCall::new(a.id));
        usage.whole(Mode::Write).announce(&first);
        usage.whole(Mode::Read).announce(&second);
        assert!(!usage.whole(Mode::Read).is_granted(a.id));
        assert_eq!(first.queue(|| run(&b, &usage, None, Mode::Write)), [(a.id, 1)]);
        assert_eq!(second.queue(|| run(&a, &usage, None, Mode::Read)), [(b.id, 1)]);
    }

    #[test]
    fn a_pending_call_holds_up_no_reader_and_no_other_range() {
        let [a, b] = streams();
        let (usage, call) = (Usage::default(), PendingCall::new(a.id));
        Access { usage: &usage, range: Some(0..8), mode: Mode::Read }.announce(&call);
        assert!(run(&b, &usage, None, Mode::Read).is_empty() && run(&b, &usage, Some(8..9), Mode::Write).is_empty());
    }

    #[test]
    fn an_access_that_was_overtaken_gets_no_right() {
        let ([a, b], mut found) = (streams(), Conflicts::default());
        let usage = allocated_on(&a);
        usage.whole(Mode::Write).find_conflicts(b.id, &mut found).unwrap();
        run(&a, &usage, None, Mode::Write);
        usage.whole(Mode::Write).note(&b, b.lock().count, None, &found);
        assert_eq!(run(&b, &usage, None, Mode::Write), [(a.id, 2)]);
    }

    #[test]
    fn an_alias_keeps_its_right_until_another_stream_uses_any_alias() {
        let ([a, b], shared) = (streams(), Arc::new(Usage::of_aliases()));
        let [first, second] = [0..8, 4..12].map(|addresses| Usage::default().aliasing(&shared, addresses));
        run(&a, &first, None, Mode::Write);
        run(&a, &second, None, Mode::Read);
        assert!(first.whole(Mode::Write).is_granted(a.id) && run(&a, &first, None, Mode::Write).is_empty());
        assert_eq!(run(&b, &second, None, Mode::Read), [(a.id, 3)]);
        assert!(!first.whole(Mode::Write).is_granted(a.id));
    }

    #[test]
    fn a_partner_is_met_by_every_access_and_its_last_work_by_every_stream() {
        let [a, b, theirs] = streams();
        let usage = allocated_on(&a);
        let partners = |stream: &Arc<Timeline>| {
            let mut found = Conflicts::default();
            usage.whole(Mode::Read).find_conflicts(stream.id, &mut found).map(|()| found.partners.len()).unwrap()
        };
        let partnership = usage.add_partner(Partner::Stream(theirs.clone()), false);
        run(&a, &usage, None, Mode::Write);
        assert!(!usage.whole(Mode::Read).is_granted(a.id) && (partners(&a), partners(&theirs)) == (1, 0));
        drop(partnership);
        assert_eq!((run(&a, &usage, None, Mode::Read), partners(&a)), (vec![(theirs.id, 2)], 0));
        assert!(run(&b, &usage, None, Mode::Read).contains(&(theirs.id, 2)));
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
