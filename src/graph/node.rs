use std::sync::{Arc, Weak};

use super::contents::{Contents, Core};
use super::object::{Graph, GraphState};
use crate::driver;
use crate::ffi::{Class, class};
use crate::runtime::resource;
use crate::types::{GraphNodeType, Result, ensure, error};

class! {
    /// A step in a graph. It does not keep the graph, and cannot be changed once that is closed or dropped.
    pub struct GraphNode(NodeState);
}

pub(crate) struct NodeState {
    graph: Weak<Core>,
    index: usize,
    kind: GraphNodeType,
    /// For when the graph is gone.
    kernel_name: Option<String>,
}

fn kernel_name(contents: &Contents, index: usize) -> Option<String> {
    Some(contents.nodes.get(index)?.plan.as_ref()?.kernel_name().into())
}

impl GraphNode {
    pub(super) fn of(graph: &Arc<Core>, contents: &Contents, index: usize) -> Self {
        let (kind, kernel_name) = (contents.nodes[index].kind, kernel_name(contents, index));
        Self::from_state(NodeState { graph: Arc::downgrade(graph), index, kind, kernel_name })
    }

    /// Its graph, and its position among all the nodes there.
    pub(super) fn place(&self) -> Result<(Arc<Core>, usize)> {
        let node = self.state()?;
        Ok((node.graph.upgrade().ok_or_else(|| error!(CLOSED, "the node's Graph is closed or dropped"))?, node.index))
    }

    /// `contents` are those of `graph`, and have nodes.
    pub(super) fn handle_in(&self, GraphState(graph, body): &GraphState, contents: &Contents) -> Result<driver::Node> {
        let node = self.state()?;
        ensure!(
            std::ptr::eq(node.graph.as_ptr(), Arc::as_ptr(graph)) && contents.nodes[node.index].body == *body,
            INVALID_VALUE,
            "the node belongs to another graph"
        );
        Ok(contents.nodes[node.index].handle)
    }

    /// What it does. One that has nothing to do, such as a copy of no bytes, is `EMPTY`.
    ///
    /// Returns: what it does
    pub fn get_node_type(&self) -> GraphNodeType {
        self.peek(|node| Some(node.kind)).unwrap_or(GraphNodeType::EMPTY)
    }

    /// Returns: the name of its kernel, if it is a launch of a `Kernel`
    pub fn get_kernel_name(&self) -> Option<String> {
        match self.place() {
            Ok((core, index)) => kernel_name(&core.contents.lock(), index),
            Err(_) => self.peek(|node| node.kernel_name.clone()),
        }
    }

    /// Returns: the raw `CUgraphNode`, or 0 once the graph is gone
    pub fn get_handle(&self) -> u64 {
        self.place().map_or(0, |(core, index)| core.contents.lock().nodes.get(index).map_or(0, |it| it.handle.handle()))
    }

    /// A body of a loop or a branch, to list its nodes and add more. It keeps the whole graph.
    ///
    /// @index: 0 for a loop's body or an if's, 1 for the else, or the number of a switch's case
    /// Returns: the body, which runs only as a part of its graph
    pub fn get_body(&self, index: u32) -> Result<Graph> {
        let (core, node) = self.place()?;
        let contents = core.contents.lock();
        contents.check_has_nodes()?;
        let owner = contents.nodes[node].handle;
        let own: Vec<_> = (0..contents.bodies.len()).filter(|body| contents.bodies[*body].owner == owner).collect();
        drop(contents);
        ensure!(!own.is_empty(), INVALID_VALUE, "the node is no loop or branch, so it has no body");
        let body = own.get(index as usize).ok_or_else(|| {
            error!(INVALID_VALUE, "the node's bodies are 0 to {}, so there is no body {index}", own.len() - 1)
        })?;
        Ok(resource(GraphState(core, Some(*body))))
    }
}
