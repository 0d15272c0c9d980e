//! Which other streams' work a stream is known to follow, so that no order is made twice.

use std::sync::Arc;

use super::marks::Role;
use super::polling::Marking;
use super::progress::{END, Point, Source, StreamId, SubmitGuard, Timeline};
use crate::driver::{self, Current};
use crate::types::Result;

/// A point, and the points of other streams that are known to come before it.
pub(crate) struct Clock {
    own: Point,
    follows: Vec<Point>,
}

impl Clock {
    pub(crate) fn points(&self) -> impl Iterator<Item = &Point> {
        self.follows.iter().chain([&self.own])
    }

    pub(crate) fn stream(&self) -> StreamId {
        self.own.timeline.id
    }

    pub(crate) fn count(&self) -> u64 {
        self.own.count
    }

    pub(crate) fn may_block(&self) -> bool {
        self.own.timeline.may_block()
    }

    /// For a query that has found the work done.
    pub(crate) fn note_done(&self) {
        self.points().for_each(|point| point.timeline.note_done(point.count));
    }

    /// Like `note_done`, once its own mark is done. That may take a wait for the mark, which returns at once.
    pub(crate) fn confirm(&self) {
        self.note_done();
        self.own.timeline.advance(self.own.count, Marking::Never);
    }

    /// For a wait on the host that has ended.
    pub(crate) fn note_waited(&self) {
        self.own.timeline.note_waited(self.own.count);
        self.note_done();
    }
}

impl SubmitGuard<'_> {
    /// For a call that queues nothing else: an event behind all the work so far, or `None` if that is known to be done.
    pub(crate) fn into_event(mut self, current: &Current) -> Result<(Option<Arc<driver::Event>>, Clock)> {
        self.count -= u64::from(!self.timeline.is_shared());
        Ok((self.timeline.mark(current, &self.source, self.count, Role::Plain, true)?, self.clock()))
    }

    /// Like `into_event`, behind our own work alone.
    pub(crate) fn into_mark(mut self, current: &Current) -> Result<Option<Arc<driver::Event>>> {
        self.count -= 1;
        self.mark_after(current)
    }

    /// For a call that has made the stream wait for `points`.
    pub(crate) fn note_follows<'a>(&self, points: impl IntoIterator<Item = &'a Point>) {
        for point in points.into_iter().filter(|point| point.timeline.id != self.timeline.id && !point.is_done()) {
            if point.timeline.may_block() {
                self.inherit_holds(point);
            }
            let mut follows = self.timeline.follows.lock();
            if follows.len() == follows.capacity() {
                follows.retain(|known| !known.is_done());
            }
            match follows.binary_search_by_key(&point.timeline.id, |known| known.timeline.id) {
                Ok(index) => follows[index].count = follows[index].count.max(point.count),
                Err(index) => follows.insert(index, point.clone()),
            }
        }
    }

    /// What an event that this call records stands for.
    pub(crate) fn clock(&self) -> Clock {
        self.timeline.clock_at(self.count)
    }
}

impl Timeline {
    fn clock_at(self: &Arc<Self>, count: u64) -> Clock {
        let follows = self.follows.lock().iter().filter(|point| !point.is_done()).cloned().collect();
        Clock { own: self.point(count), follows }
    }

    /// What a wait for the stream that begins now will cover.
    pub(crate) fn clock(self: &Arc<Self>) -> Clock {
        let count = match self.source.try_lock().as_deref() {
            Some(Source::Closed) => END,
            Some(_) => self.catch_up(),
            None => self.queued(),
        };
        self.clock_at(count)
    }

    pub(crate) fn is_behind(&self, point: &Point) -> bool {
        let follows = self.follows.lock();
        let found = follows.binary_search_by_key(&point.timeline.id, |known| known.timeline.id);
        found.is_ok_and(|index| follows[index].count >= point.count)
    }
}
