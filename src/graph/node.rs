use std::sync::{Arc, Weak};

use glib::Value;

use super::contents::{Contents, Core};
use crate::driver;
use crate::ffi::{Class, class};
use crate::types::{GraphNodeType, Result, ensure, error};

class! {
    /// A step in a graph. It does not keep the graph, and cannot be changed once that is closed or dropped.
    pub struct GraphNode(NodeState);
}

pub(crate) struct NodeState {
    graph: Weak<Core>,
    index: usize,
    handle: driver::Node,
    kind: GraphNodeType,
    kernel_name: Option<String>,
}

impl GraphNode {
    pub(super) fn of(graph: &Arc<Core>, contents: &Contents, index: usize) -> Self {
        let node = &contents.nodes[index];
        let kernel_name = node.plan.as_ref().map(|plan| plan.kernel_name().into());
        Self::from_state(NodeState {
            graph: Arc::downgrade(graph),
            index,
            handle: node.handle,
            kind: node.kind,
            kernel_name,
        })
    }

    pub(super) fn handle_in(&self, graph: &Arc<Core>) -> Result<driver::Node> {
        let node = self.state()?;
        ensure!(
            std::ptr::eq(node.graph.as_ptr(), Arc::as_ptr(graph)),
            INVALID_VALUE,
            "the node belongs to another graph"
        );
        Ok(node.handle)
    }

    /// What it does. One that has nothing to do, such as a copy of no bytes, is `EMPTY`.
    ///
    /// Returns: what it does
    pub fn get_node_type(&self) -> GraphNodeType {
        self.peek(|node| Some(node.kind)).unwrap_or(GraphNodeType::EMPTY)
    }

    /// Returns: the name of its kernel, if it is a launch of a `Kernel`
    pub fn get_kernel_name(&self) -> Option<String> {
        self.peek(|node| node.kernel_name.clone())
    }

    /// Returns: the raw `CUgraphNode`, or 0 once the graph is gone
    pub fn get_handle(&self) -> u64 {
        self.peek(|node| if node.graph.strong_count() > 0 { node.handle.handle() } else { 0 })
    }

    /// Replaces the kernel's argument at `index`, counted from 0, with the checks of a launch.
    ///
    /// Launches that are queued already keep the old one, and so does the node if the new one is refused.
    ///
    /// @index: the parameter's position, counted from 0
    /// @value: the new argument
    /// Calls: cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams
    pub fn set_arg(&self, index: u32, value: &Value) -> Result<()> {
        let node = self.state()?;
        let core = node.graph.upgrade().ok_or_else(|| error!(CLOSED, "the node's Graph is closed or dropped"))?;
        let current = core.context.driver.enter()?;
        let mut contents = core.contents.lock();
        let Contents { graph, executable, nodes, .. } = &mut *contents;
        let plan = nodes[node.index].plan.as_mut();
        let plan =
            plan.ok_or_else(|| error!(INVALID_VALUE, "the node is no launch of a Kernel, so it has no arguments"))?;

        let mut changed = (**plan).clone();
        let old = changed.replace(index as usize, plan.convert(index as usize, value)?);
        if let Some(call) = changed.call() {
            graph.set_kernel(&current, node.handle, &call)?;
            // What cannot be updated is made again.
            executable.take_if(|executable| executable.set_kernel(&current, node.handle, &call).is_err());
        }
        let memory = || changed.arguments()[index as usize].memory().chain(old.memory());
        let (has_memory, is_revocable) = (memory().next().is_some(), memory().any(|(span, _)| span.is_revocable()));
        *plan = Arc::new(changed);
        let _outdated = has_memory.then(|| contents.note_altered(node.index, is_revocable));
        // The old argument goes after these.
        drop((contents, current));
        Ok(())
    }
}
