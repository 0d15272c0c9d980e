//! Gives a graph the parameters of another, for less than preparing that one would cost.

use std::sync::Arc;

use super::Graph;
use super::contents::{Contents, Origin};
use crate::driver::{Current, Update};
use crate::ffi::Class;
use crate::types::{PrefixError, Result, ensure};

const OTHER_SHAPE: &str = "the graphs differ in shape; both need the same kinds of nodes, made in the same order, \
                           with the same dependencies";

impl Contents {
    /// The same nodes with the same needs, and no executable.
    fn duplicate(&self, current: &Current) -> Result<Self> {
        if !self.bodies.is_empty() {
            let mut shared = Self::new(self.graph.clone(), Vec::new(), self.all_needs());
            shared.origin = Origin::UpdatedForGood;
            return Ok(shared);
        }
        let mut copy = Self::new(Arc::new(self.graph.duplicate(current)?), self.nodes.clone(), self.needs.clone());
        for node in &mut copy.nodes {
            node.handle = copy.graph.counterpart_of(current, node.handle)?;
        }
        copy.origin = Origin::Updated;
        Ok(copy)
    }

    /// Returns the old contents.
    fn update(&mut self, current: &Current, other: &Self) -> Result<Self> {
        other.check_has_nodes()?;
        let kinds = |contents: &Self| contents.nodes.iter().map(|node| node.kind).collect::<Vec<_>>();
        let is_comparable = self.bodies.is_empty() && self.origin != Origin::UpdatedForGood;
        let (own, theirs) = (self.nodes.len(), other.nodes.len());
        ensure!(
            !is_comparable || kinds(self) == kinds(other),
            INVALID_VALUE,
            "{OTHER_SHAPE}; they have {own} and {theirs}"
        );
        let mut new = other.duplicate(current)?;
        if self.executable.is_none() {
            self.instantiate(current)?;
        }
        let update = self.executable.as_mut().map_or(Ok(Update::Done), |it| it.update(current, &other.graph))?;
        ensure!(update != Update::OtherShape, INVALID_VALUE, "{OTHER_SHAPE}");
        ensure!(
            update == Update::Done || new.origin == Origin::Updated,
            GRAPH_EXEC_UPDATE_FAILURE,
            "the graphs differ in more than their arguments, buffers and grids; launch the other one instead"
        );
        for (node, old) in new.nodes.iter_mut().zip(&self.nodes) {
            node.is_enabled = old.is_enabled;
        }
        let follows = update == Update::Done && self.has_priorities() == new.has_priorities();
        new.executable = self.executable.take_if(|_| follows || new.origin == Origin::UpdatedForGood);
        Ok(std::mem::replace(self, new))
    }
}

impl Graph {
    /// Takes the kernels, arguments, buffers and grids of `other`, which has the same shape and stays as it is.
    ///
    /// That costs less than preparing `other`. Queued launches are not changed, and nor is which nodes are switched off.
    /// Its `GraphNode`s go on to stand for the nodes at the same positions. If it has a loop or a branch, it has no nodes
    /// from then on, and can only be launched and updated.
    ///
    /// @other: a graph with the same kinds of nodes, made in the same order, with the same dependencies
    /// Calls: cuGraphExecUpdate, cuGraphClone, cuGraphNodeFindInClone
    pub fn update(&self, other: &Graph) -> Result<()> {
        let this = self.state()?.whole()?.clone();
        let other = other.state().and_then(|other| other.whole().cloned()).prefix_error("in other")?;
        this.context.check_same(&other.context, "graph", "other graph")?;
        let current = this.context.driver.enter()?;
        if Arc::ptr_eq(&this, &other) {
            return Ok(());
        }
        let is_first = Arc::as_ptr(&this) < Arc::as_ptr(&other);
        let [first, second] =
            if is_first { [&this, &other] } else { [&other, &this] }.map(|it| it.contents.lock_in_order());
        let (mut own, theirs) = if is_first { (first, second) } else { (second, first) };
        let old = own.update(&current, &theirs)?;
        drop((own, theirs));
        this.retire(old.needs.clone());
        Ok(())
    }
}
