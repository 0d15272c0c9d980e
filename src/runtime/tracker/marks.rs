//! The events that are recorded on a stream for the tracker, and their reuse.

use std::collections::VecDeque;
use std::sync::Arc;

const MOST_SPARE: usize = 64;
/// So many of the newest marks are never recorded again, since a pipeline's other streams are about to need them.
const RECENT: usize = 4;
/// How far back the search for a mark to record again goes.
const SEARCHED: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Role {
    Plain,
    /// Recorded in case another stream wants it.
    Precaution,
    /// What follows it may block for ever, so no later mark can stand in for it.
    BeforeBarrier,
    /// It directly follows a wait-value that another process can end.
    AfterSharedHold,
    /// It directly follows any other wait-value, or a semaphore wait.
    AfterHold,
}

pub(super) struct Mark<E> {
    /// It is behind the calls up to this one.
    pub(super) count: u64,
    pub(super) role: Role,
    /// Whoever is about to wait for it has a share, which keeps it from being recorded again.
    pub(super) event: Arc<E>,
}

impl<E> Mark<E> {
    /// For a mark that is to serve in `role` too.
    pub(super) fn promote(&mut self, role: Role) {
        if role >= Role::BeforeBarrier && role > self.role {
            self.role = role;
        }
    }
}

pub(super) struct Marks<E> {
    /// Those that are not known to be done, the oldest first.
    pending: VecDeque<Mark<E>>,
    spare: Vec<Arc<E>>,
}

fn is_free<E>(event: &Arc<E>) -> bool {
    Arc::strong_count(event) == 1
}

impl<E> Marks<E> {
    pub(super) fn new(events: impl IntoIterator<Item = E>) -> Self {
        let spare: Vec<_> = events.into_iter().map(Arc::new).collect();
        Self { pending: VecDeque::with_capacity(spare.len()), spare }
    }

    pub(super) fn oldest(&self) -> Option<&Mark<E>> {
        self.pending.front()
    }

    /// The first that is behind the call `count`.
    pub(super) fn covering(&mut self, count: u64) -> Option<&mut Mark<E>> {
        let index = self.pending.partition_point(|mark| mark.count < count);
        self.pending.get_mut(index)
    }

    /// The count of the last `AfterHold` up to the call `count`, unless that is known to be done.
    pub(super) fn last_hold_through(&self, count: u64) -> Option<u64> {
        self.pending.iter().rfind(|mark| mark.role == Role::AfterHold && mark.count <= count).map(|mark| mark.count)
    }

    pub(super) fn push(&mut self, mark: Mark<E>) {
        self.pending.push_back(mark);
    }

    pub(super) fn put_back(&mut self, event: Arc<E>) {
        if self.spare.len() < MOST_SPARE {
            self.spare.push(event);
        }
    }

    pub(super) fn forget_through(&mut self, done: u64) {
        while self.oldest().is_some_and(|mark| mark.count <= done) {
            self.pending.pop_front().into_iter().for_each(|mark| self.put_back(mark.event));
        }
    }

    /// An event to record. It may be that of an older mark, for which the next one then stands in. The oldest always
    /// stays, or a stream that is never idle would never be seen to make progress.
    pub(super) fn take(&mut self) -> Option<Arc<E>> {
        if let Some(index) = self.spare.iter().rposition(is_free) {
            return Some(self.spare.swap_remove(index));
        }
        let length = self.pending.len();
        let index = (length.saturating_sub(SEARCHED).max(1)..length.saturating_sub(RECENT))
            .find(|index| self.pending[*index].role < Role::BeforeBarrier && is_free(&self.pending[*index].event))?;
        self.pending.remove(index).map(|mark| mark.event)
    }

    pub(super) fn drop_spares(&mut self) {
        self.spare.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(marks: &mut Marks<()>, count: u64, role: Role) -> bool {
        marks.take().map(|event| marks.push(Mark { count, role, event })).is_some()
    }

    fn counts(marks: &Marks<()>) -> Vec<u64> {
        marks.pending.iter().map(|mark| mark.count).collect()
    }

    #[test]
    fn a_few_events_serve_for_ever_and_keep_the_oldest_and_the_newest() {
        let mut marks = Marks::new([(); 8]);
        assert!((1..=1000).all(|count| record(&mut marks, count, Role::Plain)));
        assert_eq!(counts(&marks), [1, 994, 995, 996, 997, 998, 999, 1000]);
        assert_eq!(marks.covering(2).map(|mark| mark.count), Some(994));
        assert!(marks.covering(1001).is_none());
    }

    #[test]
    fn a_mark_before_a_barrier_stays_until_it_is_done() {
        let mut marks = Marks::new([(); 8]);
        let role = |count| if count == 5 { Role::BeforeBarrier } else { Role::Plain };
        assert!((1..=100).all(|count| record(&mut marks, count, role(count))));
        assert_eq!(marks.covering(3).map(|mark| mark.count), Some(5));
        marks.forget_through(5);
        assert_eq!((counts(&marks)[0], marks.spare.len()), (95, 2));
    }

    #[test]
    fn an_event_that_is_being_waited_for_is_not_recorded_again() {
        let mut marks = Marks::new([()]);
        assert!(record(&mut marks, 1, Role::Plain));
        let awaited = marks.covering(1).unwrap().event.clone();
        marks.forget_through(1);
        assert!(marks.take().is_none());
        drop(awaited);
        assert!(marks.take().is_some());
    }
}
