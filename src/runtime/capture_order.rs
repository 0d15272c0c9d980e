//! Orders the streams within one capture. Their work does not run, so a conflict becomes an edge in the graph.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::tracker::{Access, Footprint, Mode, StreamId};
use crate::driver::{self, Current, Node};
use crate::types::Result;

/// For each stream, how many of its calls come before some point.
type Clock = BTreeMap<StreamId, u64>;

struct Branch {
    stream: Arc<driver::Stream>,
    /// For each call, the nodes that end its work. Those of the last are asked for only when they are needed.
    ends: Vec<Vec<Node>>,
    calls: u64,
    follows: Clock,
}

#[derive(Default)]
pub(super) struct CaptureOrder {
    branches: HashMap<StreamId, Branch>,
    /// By the id of the allocation's `Usage`.
    accesses: HashMap<usize, BTreeMap<StreamId, Footprint>>,
    /// By the event's handle.
    events: HashMap<u64, Clock>,
    /// Recorded where the capture last moved. It stands for the events from before that, which the driver has forgotten.
    start: Option<Arc<driver::Event>>,
}

impl Branch {
    fn end_call(&mut self, current: &Current) -> Result<()> {
        if (self.ends.len() as u64) < self.calls {
            self.ends.push(self.stream.capture_dependencies(current)?);
        }
        Ok(())
    }
}

fn raise(clock: &mut Clock, stream: StreamId, count: u64) {
    clock.entry(stream).and_modify(|known| *known = count.max(*known)).or_insert(count);
}

impl CaptureOrder {
    /// For a move, which all later work follows.
    pub(super) fn restart(&mut self, start: Arc<driver::Event>) {
        *self = Self { start: Some(start), ..Self::default() };
    }

    fn branch(&mut self, id: StreamId, stream: &Arc<driver::Stream>) -> &mut Branch {
        let new = || Branch { stream: stream.clone(), ends: Vec::new(), calls: 0, follows: Clock::new() };
        self.branches.entry(id).or_insert_with(new)
    }

    /// Makes the stream's next nodes depend on those of other streams that `accesses` conflict with.
    pub(super) fn begin_call(
        &mut self,
        current: &Current,
        (id, stream): (StreamId, &Arc<driver::Stream>),
        accesses: &[Access],
    ) -> Result<()> {
        self.branch(id, stream).end_call(current)?;
        let (count, mut needed) = (self.branch(id, stream).calls + 1, Clock::new());
        for access in accesses.iter().filter(|access| access.mode != Mode::Unordered) {
            let (Access { usage, range, .. }, writes) = (access.resolve(), access.mode == Mode::Write);
            let footprints = self.accesses.entry(usage.id()).or_default();
            footprints.iter().for_each(|(other, theirs)| raise(&mut needed, *other, theirs.conflict(&range, writes)));
            footprints.entry(id).or_default().note(range, writes, count);
        }
        let own = self.branch(id, stream);
        needed.retain(|other, count| *other != id && *count > own.follows.get(other).copied().unwrap_or(0));
        own.calls = count;
        for (other, count) in needed {
            let Some(theirs) = self.branches.get_mut(&other) else { continue };
            theirs.end_call(current)?;
            stream.add_capture_dependencies(current, &theirs.ends[count as usize - 1])?;
            raise(&mut self.branch(id, stream).follows, other, count);
        }
        Ok(())
    }

    pub(super) fn note_record(&mut self, (id, stream): (StreamId, &Arc<driver::Stream>), event: &driver::Event) {
        let branch = self.branch(id, stream);
        let clock = branch.follows.clone().into_iter().chain([(id, branch.calls)]).collect();
        self.events.insert(event.handle(), clock);
    }

    /// Makes the stream wait for `event`, which was recorded in this capture.
    pub(super) fn wait_event(
        &mut self,
        current: &Current,
        (id, stream): (StreamId, &Arc<driver::Stream>),
        event: &driver::Event,
    ) -> Result<()> {
        self.branch(id, stream).end_call(current)?;
        let start = self.start.as_deref().filter(|_| !self.events.contains_key(&event.handle()));
        stream.wait_event(current, start.unwrap_or(event))?;
        for (other, count) in self.events.get(&event.handle()).cloned().unwrap_or_default() {
            raise(&mut self.branch(id, stream).follows, other, count);
        }
        Ok(())
    }
}
