//! A graph's nodes, and all that they use.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use crate::driver::{self, Current, Executable};
use crate::kernel::Plan;
use crate::memory::{MemoryUse, Span};
use crate::runtime::{Holdable, Lease, LentEvent, StreamId, StreamState, Uses};
use crate::types::{Doing, GraphNodeType, Result};

/// Keeps `told` short when streams come and go. One that falls out is only told of again.
const MOST_TOLD: usize = 64;

pub(super) struct Core {
    pub(super) contents: Mutex<Contents>,
    pub(super) handle: u64,
    /// The streams that it was launched on.
    pub(super) uses: Uses,
    pub(super) lease: Lease,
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
    pub(super) chores: Option<Chores>,
    /// The streams that all its memory has been told of, apart from that of the `altered` nodes.
    pub(super) told: Vec<StreamId>,
    /// The nodes that have been given other memory since the last launch.
    pub(super) altered: BTreeSet<usize>,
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
}

/// The few needs that each launch has to look at.
#[derive(Default)]
pub(super) struct Chores {
    /// The memory that the device could lose its access to.
    pub(super) revocable: Vec<MemoryUse>,
    pub(super) recorded: Vec<LentEvent>,
}

impl Holdable for Vec<Need> {}

impl Need {
    /// Each piece of memory, and whether it is written.
    fn memory(&self) -> Vec<(&Span, bool)> {
        match self {
            Self::Memory(MemoryUse(span, writes)) => vec![(span, *writes)],
            Self::Kernel(plan) => plan.arguments().iter().filter_map(|bound| bound.memory()).collect(),
            Self::Record(_) | Self::Wait(_) => Vec::new(),
        }
    }
}

impl Contents {
    pub(super) fn new(graph: driver::Graph, nodes: Vec<Node>, needs: Vec<Need>) -> Self {
        Self { executable: None, graph, nodes, needs, chores: None, told: Vec::new(), altered: BTreeSet::new() }
    }

    pub(super) fn all_needs(&self) -> Vec<Need> {
        let plans = self.nodes.iter().filter_map(|node| node.plan.clone());
        plans.map(Need::Kernel).chain(self.needs.iter().cloned()).collect()
    }

    /// Only a stream's first launch goes through all the memory, which keeps the others' cost the same for any size.
    #[inline]
    pub(super) fn note_use(&mut self, stream: &StreamState) {
        if !self.altered.is_empty() {
            self.note_use_of_altered(stream);
        }
        if !self.told.contains(&stream.id()) {
            self.all_needs().iter().flat_map(Need::memory).for_each(|(span, _)| span.note_use(stream));
            self.told.truncate(MOST_TOLD - 1);
            self.told.insert(0, stream.id());
        }
    }

    #[inline(never)]
    fn note_use_of_altered(&mut self, stream: &StreamState) {
        let plans = std::mem::take(&mut self.altered).into_iter().filter_map(|index| self.nodes[index].plan.as_ref());
        let memory = plans.flat_map(|plan| plan.arguments()).filter_map(|bound| bound.memory());
        memory.for_each(|(span, _)| span.note_use(stream));
        self.told.retain(|known| *known == stream.id());
    }

    fn find_chores(&self) -> Chores {
        let needs = self.all_needs();
        let revocable = needs.iter().flat_map(Need::memory).filter(|(span, _)| span.is_revocable());
        let recorded = needs.iter().filter_map(|need| if let Need::Record(event) = need { Some(event) } else { None });
        Chores {
            revocable: revocable.map(|(span, writes)| MemoryUse(span.clone(), writes)).collect(),
            recorded: recorded.cloned().collect(),
        }
    }

    /// Makes the checks that time can undo. Gives what is to be launched, and what that must see to first.
    #[inline]
    pub(super) fn ready(&mut self, current: &Current, lease: &Lease) -> Result<(&mut Executable, &Chores)> {
        let fresh = self.chores.is_none().then(|| self.find_chores());
        let chores = self.chores.get_or_insert_with(|| fresh.unwrap_or_default());
        for MemoryUse(span, writes) in &chores.revocable {
            span.check_access(lease, *writes).doing(format_args!("the graph uses {span}"))?;
        }
        let executable = match &mut self.executable {
            Some(executable) => executable,
            none => none.insert(self.graph.instantiate(current).doing("preparing the graph")?),
        };
        Ok((executable, chores))
    }
}

impl Drop for Core {
    /// Memory sees to its own release, and code is released only when all streams are idle.
    fn drop(&mut self) {
        let contents = self.contents.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        if !driver::is_forked() {
            let mut needs = contents.all_needs();
            needs.retain(|need| matches!(need, Need::Record(_) | Need::Wait(_)));
            self.uses.drop_after_work(&self.lease, needs);
        }
    }
}
