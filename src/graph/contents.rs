//! A graph's nodes, and all that they use.

use std::collections::{BTreeSet, HashMap};
use std::iter::successors;
use std::sync::Arc;

use super::condition::{Body, check_can_end};
use super::needs::{Need, Observer, launch_observed};
use super::tracking::Tracking;
use crate::driver::{self, Current, Executable};
use crate::kernel::Plan;
use crate::memory::{MemoryUse, Span};
use crate::runtime::{Blocking, ContextRef, LentEvent, Release, StreamState, Usage};
use crate::sync::{Mutex, rank};
use crate::types::{GraphNodeType, PrefixError, Result, bail, ensure};

/// After so many launches with no change, the nodes that were altered count as settled.
const SETTLED_AFTER: u32 = 16;

pub(super) struct Core {
    pub(super) contents: Mutex<Contents, rank::Contents>,
    /// The streams that it was launched on.
    pub(super) usage: Usage,
    pub(super) context: ContextRef,
}

/// The driver's two graphs are first, so that they are dropped before what they use.
pub(super) struct Contents {
    /// Made by the first launch after a node was added.
    pub(super) executable: Option<Executable>,
    pub(super) graph: Arc<driver::Graph>,
    pub(super) origin: Origin,
    /// Those in bodies too.
    pub(super) nodes: Vec<Node>,
    /// Of all the conditional nodes, however deep. Those of one node are together.
    pub(super) bodies: Vec<Body>,
    /// Besides the nodes' own.
    pub(super) needs: Vec<Need>,
    /// `None` after a change.
    pub(super) summary: Option<Summary>,
    /// The nodes that have been given other memory of late. Each launch looks at theirs, and so no change has to go
    /// through all the rest.
    altered: BTreeSet<usize>,
    launches_unaltered: u32,
}

/// How the executable came to do what the graph says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Instantiated,
    /// It knows its nodes by their handles in an earlier graph.
    Updated,
    /// It is all that there is. The driver cannot copy a conditional node, so the graph is still another's.
    UpdatedForGood,
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) handle: driver::Node,
    pub(super) kind: GraphNodeType,
    /// The body that it is in.
    pub(super) body: Option<usize>,
    pub(super) plan: Option<Arc<Plan>>,
    /// Where a launch was captured, and where a change must leave it.
    pub(super) context: Option<driver::StreamContext>,
    /// That of a copy or a fill.
    pub(super) memory: Vec<MemoryUse>,
    pub(super) is_enabled: bool,
}

/// What a launch needs to know, in a form whose cost does not grow with the graph.
pub(super) struct Summary {
    /// The memory that the device could lose its access to.
    revocable: Vec<MemoryUse>,
    recorded: Vec<LentEvent>,
    observers: Vec<Arc<dyn Observer>>,
    blocking: Blocking,
    /// Of all but the altered nodes.
    tracking: Tracking,
}

impl Node {
    pub(super) fn new((handle, kind): (driver::Node, GraphNodeType), body: Option<usize>) -> Self {
        Self { handle, kind, body, plan: None, context: None, memory: Vec::new(), is_enabled: true }
    }

    fn needs(&self) -> impl Iterator<Item = Need> {
        self.plan.iter().cloned().map(Need::Kernel).chain(self.memory.iter().cloned().map(Need::Memory))
    }

    fn memory(&self) -> impl Iterator<Item = (&Span, bool)> {
        let own = self.memory.iter().map(|MemoryUse(span, writes)| (span, *writes));
        self.plan.iter().flat_map(|plan| plan.memory()).chain(own)
    }
}

impl Contents {
    pub(super) fn new(graph: Arc<driver::Graph>, nodes: Vec<Node>, needs: Vec<Need>) -> Self {
        let (executable, bodies, summary, altered, launches_unaltered) = Default::default();
        Self {
            executable,
            graph,
            origin: Origin::Instantiated,
            nodes,
            bodies,
            needs,
            summary,
            altered,
            launches_unaltered,
        }
    }

    /// For all but a launch and another update.
    pub(super) fn check_has_nodes(&self) -> Result<()> {
        ensure!(
            self.origin != Origin::UpdatedForGood,
            NOT_SUPPORTED,
            "a graph with a loop or a branch has no nodes of its own after update(); it can be launched, and updated again"
        );
        Ok(())
    }

    pub(super) fn graph_of(&self, body: Option<usize>) -> Result<&driver::Graph> {
        self.check_has_nodes().map(|()| body.map_or(&*self.graph, |body| &self.bodies[body].graph))
    }

    fn needs_but(&self, is_left_out: impl Fn(usize) -> bool) -> Vec<Need> {
        let nodes = self.nodes.iter().enumerate().filter(|(index, _)| !is_left_out(*index));
        nodes.flat_map(|(_, node)| node.needs()).chain(self.needs.iter().cloned()).collect()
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
        let observers = all.iter().filter_map(|need| if let Need::Observer(it) = need { Some(it) } else { None });
        // Each copy of a child has brought the same ones.
        let observers: HashMap<_, _> = observers.map(|it| (Arc::as_ptr(it).addr(), it.clone())).collect();
        Summary {
            observers: observers.into_values().collect(),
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
        if self.executable.is_none() { self.instantiate(current).prefix_error("preparing the graph") } else { Ok(()) }
    }

    pub(super) fn has_priorities(&self) -> bool {
        let mut plans = self.nodes.iter().filter_map(|node| node.plan.as_ref());
        plans.any(|plan| plan.has_priority()) || self.needs.iter().any(Need::has_priority)
    }

    fn check_loops_can_end(&self) -> Result<()> {
        let places: HashMap<_, _> = self.nodes.iter().map(|node| (node.handle, node.body)).collect();
        let around = |body: &usize| places.get(&self.bodies[*body].owner).copied().flatten();
        for (index, condition) in self.bodies.iter().enumerate().filter_map(|(at, it)| Some((at, it.awaited.as_ref()?)))
        {
            let within = self.nodes.iter().filter(|node| successors(node.body, around).any(|body| body == index));
            // A child's memory is not known apart from the whole graph's.
            let (children, others): (Vec<_>, Vec<_>) = within.partition(|node| node.kind == GraphNodeType::GRAPH);
            let shared = self.needs.iter().filter(|_| !children.is_empty()).flat_map(Need::memory);
            check_can_end(condition, others.into_iter().flat_map(Node::memory).chain(shared))?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn instantiate(&mut self, current: &Current) -> Result<()> {
        self.check_loops_can_end()?;
        let made = Executable::new(current, &self.graph, self.has_priorities());
        let advice = "no body can hold a kernel that launches kernels, or kernels on different parts of the GPU";
        let mut executable =
            made.map_err(|failure| if self.bodies.is_empty() { failure } else { failure.advise(advice) })?;
        for node in self.nodes.iter().filter(|node| !node.is_enabled) {
            executable.set_enabled(current, node.handle, false)?;
        }
        (self.executable, self.origin) = (Some(executable), Origin::Instantiated);
        Ok(())
    }

    /// Has the executable follow a change to a node. If it cannot, the next launch makes another.
    pub(super) fn follow(&mut self, change: impl FnOnce(&mut Executable) -> Result<()>) {
        self.executable.take_if(|executable| self.origin != Origin::Instantiated || change(executable).is_err());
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
        let altered = || altered.iter().flat_map(|index| nodes[*index].memory());
        let submission = summary.tracking.submit(stream, usage, altered, summary.blocking)?;
        summary.recorded.iter().try_for_each(|event| event.prepare_to_record(current))?;
        launch_observed(&summary.observers, current, submission.stream(), &mut || {
            executable.launch(current, submission.stream())
        })?;
        submission.finish()
    }
}

impl Core {
    /// Keeps the events among `needs` for the launches that are queued. Memory and code see to their own release.
    pub(super) fn retire(&self, mut needs: Vec<Need>) {
        needs.retain(|need| matches!(need, Need::Record(_) | Need::Wait(_)));
        if !needs.is_empty() {
            self.context.tracker.release(Release::new(Arc::new(needs), self.usage.release_points()));
        }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        if !driver::is_forked() {
            let needs = self.contents.get_mut().needs.clone();
            self.retire(needs);
        }
    }
}
