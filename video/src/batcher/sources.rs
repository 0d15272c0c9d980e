//! Which of a batcher's sources run, and which files wait for their turn.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::location::{Location, Queue};
use super::source::{Bell, Next, Source};
use crate::ffi::cudagst::{Context, Stream};
use crate::frame::Frame;
use crate::types::{Error, Result, ensure, error};

/// For each queue. A source takes threads, file descriptors and decoded frames, which a folder of photographs would use up.
const MOST_OPEN_FILES: usize = 64;
const QUEUES: [Queue; 2] = [Queue::Files, Queue::WebPhotographs];

/// Stopping a pipeline waits, so the methods hand back the sources that go, to be dropped without the batcher's lock.
pub(super) struct Sources {
    context: Context,
    bell: Arc<Bell>,
    /// In the order of their next turns.
    running: VecDeque<Source>,
    queued: BTreeMap<(Queue, i32), Location>,
    added: i32,
    /// Of the sources that have gone after dropping any.
    dropped: BTreeMap<i32, u64>,
}

fn named(failure: Error, number: i32, name: &str) -> Error {
    failure.with_prefix(format_args!("source {number}, {name}"))
}

impl Sources {
    pub(super) fn new(context: Context, bell: Arc<Bell>) -> Self {
        Self { context, bell, running: VecDeque::new(), queued: BTreeMap::new(), added: 0, dropped: BTreeMap::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty() && self.queued.is_empty()
    }

    pub(super) fn has_sink(&self, sink: &gst::Element) -> bool {
        self.running.iter().any(|source| source.sink == *sink)
    }

    fn next_number(&mut self) -> Result<i32> {
        let next = self.added.checked_add(1).ok_or_else(|| error!(NOT_SUPPORTED, "it has run out of numbers"))?;
        Ok(std::mem::replace(&mut self.added, next))
    }

    fn check_number(&self, number: i32) -> Result<()> {
        ensure!((0..self.added).contains(&number), INVALID_VALUE, "there has been no source {number}");
        Ok(())
    }

    /// It leaves the source where it is if it fails.
    pub(super) fn add(&mut self, source: &mut Option<Source>) -> Result<i32> {
        let number = self.next_number()?;
        self.running.extend(source.take().map(|source| source.numbered(number)));
        Ok(number)
    }

    pub(super) fn enqueue(&mut self, queue: Queue, file: Location) -> Result<i32> {
        let number = self.next_number()?;
        self.queued.insert((queue, number), file);
        Ok(number)
    }

    /// Starts as many of the queued files as there is room for, and returns the failures of that.
    pub(super) fn admit(&mut self) -> Vec<Error> {
        let mut failures = Vec::new();
        for queue in QUEUES {
            while let Some((&key @ (_, number), file)) = self.queued.range((queue, 0)..=(queue, i32::MAX)).next()
                && self.running.iter().filter(|source| source.holds_up(queue)).count() < MOST_OPEN_FILES
            {
                match Source::of_location(file, Some(queue), &self.context, &self.bell) {
                    Ok(source) => self.running.push_back(source.numbered(number)),
                    Err(failure) => failures.push(named(failure, number, &file.name)),
                }
                self.queued.remove(&key);
            }
        }
        failures
    }

    fn retire(&mut self, source: Source) -> Source {
        self.dropped.extend((source.dropped() > 0).then(|| (source.number, source.dropped())));
        source
    }

    pub(super) fn remove(&mut self, number: i32) -> Result<Option<Source>> {
        self.check_number(number)?;
        for queue in QUEUES {
            self.queued.remove(&(queue, number));
        }
        let found = self.running.iter().position(|it| it.number == number).and_then(|at| self.running.remove(at));
        Ok(found.map(|source| self.retire(source)))
    }

    pub(super) fn dropped_count(&self, number: i32) -> Result<u64> {
        self.check_number(number)?;
        let running = self.running.iter().find(|it| it.number == number).map(Source::dropped);
        Ok(running.or(self.dropped.get(&number).copied()).unwrap_or(0))
    }

    /// Gives the sources a turn each, until one has a frame or fails.
    pub(super) fn next(&mut self, stream: &Stream, is_writable: bool, gone: &mut Vec<Source>) -> Option<Result<Frame>> {
        for _ in 0..self.running.len() {
            let mut source = self.running.pop_front()?;
            let outcome = match source.next() {
                Ok(Next::Sample(sample)) => {
                    Frame::of_sink(stream, &source.sink, &sample, is_writable).and_then(|frame| {
                        frame.set_times(source.time_of(&sample), frame.get_duration())?;
                        frame.set_source(source.number).map(|()| frame)
                    })
                }
                Ok(Next::Nothing) => {
                    self.running.push_back(source);
                    continue;
                }
                Ok(Next::End) => {
                    gone.push(self.retire(source));
                    continue;
                }
                Err(failure) => Err(failure),
            };
            let outcome = outcome.map_err(|failure| named(failure, source.number, &source.name));
            match outcome {
                // It goes at the very next turn, which makes room for another file.
                Ok(_) if source.is_spent() => self.running.push_front(source),
                Ok(_) => self.running.push_back(source),
                Err(_) => gone.push(self.retire(source)),
            }
            return Some(outcome);
        }
        None
    }
}
