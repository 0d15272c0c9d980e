//! Orders a graph's launches against other streams, at a cost that does not grow with the graph.
//!
//! On its first launch on a stream, a graph records that stream as a user of each of its allocations, and attaches one
//! `Replay` to them all. Later launches only update that, until another stream uses one of the allocations.

use std::collections::HashMap;
use std::sync::Arc;

use crate::memory::{MemoryUse, Span};
use crate::runtime::{Blocking, Footprint, Mode, Replay, StreamId, StreamState, Submission, Usage};
use crate::types::Result;

/// Keeps `replays` short when streams come and go. One that falls out only has a first launch again.
const MOST_STREAMS: usize = 64;

pub(super) struct Tracking {
    memory: Vec<MemoryUse>,
    /// What the graph does to each allocation, with the index of some of that allocation's `memory`.
    footprints: Vec<(usize, Arc<Footprint>)>,
    /// The newest is last.
    replays: Vec<(StreamId, Arc<Replay>)>,
}

impl Tracking {
    pub(super) fn new(memory: Vec<MemoryUse>) -> Self {
        let mut footprints = HashMap::<_, (usize, Footprint)>::new();
        for (index, MemoryUse(span, writes)) in memory.iter().enumerate() {
            let access = span.access(*writes).resolve();
            if access.mode != Mode::Unordered {
                let known = footprints.entry(std::ptr::from_ref(access.usage)).or_insert((index, Footprint::default()));
                known.1.note(access.range, access.mode == Mode::Write, 1);
            }
        }
        let footprints = footprints.into_values().map(|(index, footprint)| (index, Arc::new(footprint))).collect();
        Self { memory, footprints, replays: Vec::new() }
    }

    fn replay_on(&mut self, stream: StreamId) -> usize {
        self.replays.iter().rposition(|(known, _)| *known == stream).unwrap_or_else(|| {
            if self.replays.len() == MOST_STREAMS {
                self.replays.remove(0).1.retire();
            }
            self.replays.push((stream, Replay::new()));
            self.replays.len() - 1
        })
    }

    /// Orders a launch that uses `more` memory too. `graph` learns of the stream.
    #[inline]
    pub(super) fn submit<'a, 's, I: Iterator<Item = (&'a Span, bool)>>(
        &'a mut self,
        stream: &'s StreamState,
        graph: &Usage,
        more: impl Fn() -> I,
        blocking: Blocking,
    ) -> Result<Submission<'s>> {
        let index = self.replay_on(stream.id());
        let (replay, memory) = (&self.replays[index].1, &self.memory[..]);
        let is_stale = replay.refresh();
        let own =
            || memory[..if is_stale { memory.len() } else { 0 }].iter().map(|MemoryUse(span, writes)| (span, *writes));
        let accesses = || own().chain(more()).map(|(span, writes)| span.access(writes));
        let submission = stream.submit(accesses, blocking).inspect_err(|_| replay.make_stale())?;
        replay.note_launch(submission.guard.count);
        submission.guard.note_access();
        if is_stale {
            graph.add_stream(stream.timeline());
            for (index, footprint) in &self.footprints {
                memory[*index].0.access(false).resolve().usage.attach(stream.id(), replay, footprint);
            }
            if !submission.is_repeatable {
                replay.make_stale();
            }
        }
        Ok(submission)
    }
}

impl Drop for Tracking {
    fn drop(&mut self) {
        self.replays.iter().for_each(|(_, replay)| replay.retire());
    }
}
