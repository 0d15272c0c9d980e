//! A graph's nodes, and all that they use.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::tracking::Tracking;
use crate::driver::{self, Current, Executable};
use crate::kernel::Plan;
use crate::memory::{MemoryUse, Span};
use crate::runtime::{Blocking, ContextRef, LentEvent, Release, StreamState, Usage};
use crate::sync::{Mutex, rank};
use crate::types::{GraphNodeType, PrefixError, Result, bail};

/// After so many launches with no change, the nodes that were altered count as settled.
const SETTLED_AFTER: u32 = 16;

pub(super) struct Core {
    pub(super) contents: Mutex<Contents, rank::Contents>,
    pub(super) handle: u64,
    /// The streams that it was launched on.
    pub(super) usage: Usage,
    pub(super) context: ContextRef,
}

/// The driver's two graphs are first, so that they are dropped before what they use.
pub(super) struct Contents {
    /// Made by the first launch after a node was added.
    pub(super) executable: Option<Executable>,
    pub(super) graph: driver::Graph,
    pub(super) nodes: Vec<Node>,
    /// Besides the nodes' plans.
    pub(super) needs: Vec<Need>,
    /// `None` after a change.
    pub(super) summary: Option<Summary>,
    /// The nodes that have been given other memory of late. Each launch looks at theirs, and so no change has to go
    /// through all the rest.
    altered: BTreeSet<usize>,
    launches_unaltered: u32,
}

pub(super) struct Node {
    pub(super) handle: driver::Node,
    pub(super) kind: GraphNodeType,
    pub(super) plan: Option<Arc<Plan>>,
}

#[derive(Clone)]
pub(super) enum Need {
    Memory(MemoryUse),
    Kernel(Arc<Plan>),
    Record(LentEvent),
    Wait(#[expect(dead_code, reason = "it is held for its drop")] LentEvent),
    Blocking(Blocking),
}

/// What a launch needs to know, in a form whose cost does not grow with the graph.
pub(super) struct Summary {
    /// The memory that the device could lose its access to.
    revocable: Vec<MemoryUse>,
    recorded: Vec<LentEvent>,
    blocking: Blocking,
    /// Of all but the altered nodes.
    tracking: Tracking,
}

impl Need {
    /// Each piece of memory, and whether it is written.
    fn memory(&self) -> Vec<(&Span, bool)> {
        match self {
            Self::Memory(MemoryUse(span, writes)) => vec![(span, *writes)],
            Self::Kernel(plan) => plan.memory().collect(),
            Self::Record(_) | Self::Wait(_) | Self::Blocking(_) => Vec::new(),
        }
    }

    fn blocking(&self) -> Blocking {
        match self {
            Self::Blocking(blocking) => *blocking,
            Self::Wait(_) => Blocking::Barrier,
            _ => Blocking::No,
        }
    }
}

impl Contents {
    pub(super) fn new(graph: driver::Graph, nodes: Vec<Node>, needs: Vec<Need>) -> Self {
        Self { executable: None, graph, nodes, needs, summary: None, altered: BTreeSet::new(), launches_unaltered: 0 }
    }

    fn needs_but(&self, is_left_out: impl Fn(usize) -> bool) -> Vec<Need> {
        let nodes = self.nodes.iter().enumerate().filter(|(index, _)| !is_left_out(*index));
        nodes.filter_map(|(_, node)| node.plan.clone()).map(Need::Kernel).chain(self.needs.iter().cloned()).collect()
    }

    pub(super) fn all_needs(&self) -> Vec<Need> {
        self.needs_but(|_| false)
    }

    /// For a node whose memory has changed. What it returns has the old, and is to be dropped with no lock held.
    pub(super) fn note_altered(&mut self, index: usize, was_or_is_revocable: bool) -> Option<Summary> {
        self.launches_unaltered = 0;
        let is_new = self.altered.insert(index);
        self.summary.take_if(|_| is_new || was_or_is_revocable)
    }

    #[inline(never)]
    fn summarize(&self) -> Summary {
        let (all, settled) = (self.all_needs(), self.needs_but(|index| self.altered.contains(&index)));
        let kept = |(span, writes): (&Span, bool)| MemoryUse(span.clone(), writes);
        let recorded = all.iter().filter_map(|need| if let Need::Record(event) = need { Some(event) } else { None });
        Summary {
            revocable: all.iter().flat_map(Need::memory).filter(|(span, _)| span.is_revocable()).map(kept).collect(),
            recorded: recorded.cloned().collect(),
            blocking: all.iter().map(Need::blocking).max().unwrap_or_default(),
            tracking: Tracking::new(settled.iter().flat_map(Need::memory).map(kept).collect()),
        }
    }

    /// Makes the checks that time can undo, and has the driver make the graph ready to run.
    #[inline]
    pub(super) fn prepare(&mut self, current: &Current, context: &ContextRef) -> Result<()> {
        if self.summary.is_none() {
            self.summary = Some(self.summarize());
        }
        for MemoryUse(span, writes) in self.summary.iter().flat_map(|summary| &summary.revocable) {
            span.check_access(context, *writes).prefix_error(format_args!("the graph uses {span}"))?;
        }
        if self.executable.is_none() {
            self.executable = Some(self.graph.instantiate(current).prefix_error("preparing the graph")?);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn launch(&mut self, current: &Current, stream: &StreamState, usage: &Usage) -> Result<()> {
        if !self.altered.is_empty() {
            self.launches_unaltered += 1;
            if self.launches_unaltered > SETTLED_AFTER {
                (self.altered, self.summary) = Default::default();
            }
        }
        self.prepare(current, &stream.context)?;
        let Self { summary: Some(summary), executable: Some(executable), nodes, altered, .. } = self else {
            bail!(INTERNAL, "the graph is not prepared")
        };
        let altered = || altered.iter().filter_map(|index| nodes[*index].plan.as_ref()).flat_map(|plan| plan.memory());
        let submission = summary.tracking.submit(stream, usage, altered, summary.blocking)?;
        summary.recorded.iter().try_for_each(|event| event.prepare_to_record(current))?;
        executable.launch(current, submission.stream())?;
        submission.finish()
    }
}

impl Drop for Core {
    /// Memory and code see to their own release.
    fn drop(&mut self) {
        if !driver::is_forked() {
            let mut needs = self.contents.get_mut().all_needs();
            needs.retain(|need| matches!(need, Need::Record(_) | Need::Wait(_)));
            if !needs.is_empty() {
                self.context.tracker.release(Release::new(Arc::new(needs), self.usage.release_points()));
            }
        }
    }
}
