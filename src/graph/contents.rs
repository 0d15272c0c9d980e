//! A graph's nodes, and all that they use.

use std::any::Any;
use std::sync::{Arc, Mutex};

use crate::driver::{self, Current, Executable};
use crate::kernel::Plan;
use crate::memory::{MemoryUse, Span};
use crate::runtime::{Holdable, Lease, Uses};
use crate::types::{Doing, GraphNodeType, Result};

pub(super) struct Core {
    pub(super) contents: Mutex<Contents>,
    pub(super) handle: u64,
    /// The streams that it was launched on. What it lets go of is held behind them, so a launch notes nothing else.
    pub(super) uses: Uses,
    pub(super) lease: Lease,
}

pub(super) struct Contents {
    /// Made by the first launch after a node was added.
    pub(super) executable: Option<Executable>,
    pub(super) graph: driver::Graph,
    pub(super) nodes: Vec<Node>,
    /// Besides the nodes' plans.
    pub(super) needs: Vec<Need>,
    /// The memory that the device could lose its access to. `None` after a change.
    pub(super) revocable: Option<Vec<MemoryUse>>,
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
    Other(#[expect(dead_code, reason = "it is held for its drop")] Arc<dyn Any + Send + Sync>),
}

/// What launches in flight may still need.
pub(super) struct Retired<T>(pub(super) T);

impl<T: Send + Sync> Holdable for Retired<T> {}

impl Contents {
    pub(super) fn new(graph: driver::Graph, nodes: Vec<Node>, needs: Vec<Need>) -> Self {
        Self { executable: None, graph, nodes, needs, revocable: None }
    }

    pub(super) fn all_needs(&self) -> Vec<Need> {
        let plans = self.nodes.iter().filter_map(|node| node.plan.clone());
        plans.map(Need::Kernel).chain(self.needs.iter().cloned()).collect()
    }

    fn find_revocable(&self) -> Vec<MemoryUse> {
        let mut found = Vec::new();
        let mut note =
            |(span, writes): (&Span, bool)| found.extend(span.is_revocable().then(|| MemoryUse(span.clone(), writes)));
        for need in self.all_needs() {
            match need {
                Need::Memory(MemoryUse(span, writes)) => note((&span, writes)),
                Need::Kernel(plan) => plan.arguments().iter().filter_map(|bound| bound.memory()).for_each(&mut note),
                Need::Other(_) => {}
            }
        }
        found
    }

    /// Makes the checks that time can undo, and gives what is to be launched.
    #[inline]
    pub(super) fn ready(&mut self, current: &Current, lease: &Lease) -> Result<&mut Executable> {
        if self.revocable.is_none() {
            self.revocable = Some(self.find_revocable());
        }
        for MemoryUse(span, writes) in self.revocable.iter().flatten() {
            span.check_access(lease, *writes).doing(format_args!("the graph uses {:#x}", span.region.address()))?;
        }
        match &mut self.executable {
            Some(executable) => Ok(executable),
            none => Ok(none.insert(self.graph.instantiate(current).doing("preparing the graph")?)),
        }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        let contents = self.contents.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        let needs =
            (std::mem::take(&mut contents.nodes), std::mem::take(&mut contents.needs), contents.revocable.take());
        contents.executable = None;
        if !driver::is_forked() {
            self.uses.drop_after_work(&self.lease, Retired(needs));
        }
    }
}
