//! A graph's conditional nodes, which run their bodies according to a value that a kernel sets.

use std::ptr::null_mut;

use cudarc::driver::sys::{
    CUDA_CONDITIONAL_NODE_PARAMS, CUcontext, CUgraphConditionalNodeType, CUgraphNodeParams, CUgraphNodeType,
};

use super::{Current, Graph, Node, Stream, StreamContext};
use crate::types::Result;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    If,
    While,
    Switch,
}

/// What `cudaGraphSetConditional` takes, and the context that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Conditional {
    pub(crate) handle: u64,
    /// That of the stream which captures its bodies. Its kernels must be added there too.
    pub(crate) context: Option<StreamContext>,
}

impl Conditional {
    fn raw_context(self, current: &Current) -> CUcontext {
        self.context.map_or(current.context.raw(), |context| context.0 as CUcontext)
    }

    /// For a node in `graph`, whose bodies `stream` may be about to capture.
    pub(crate) fn new(current: &Current, graph: &Graph, stream: Option<&Stream>) -> Result<Self> {
        let mut new = Self { handle: 0, context: stream.map(|stream| stream.own_context(current)).transpose()? };
        let context = new.raw_context(current);
        // SAFETY: the graph and the context are alive, and the call writes one handle.
        current.check(unsafe {
            current.cuda.cuGraphConditionalHandleCreate(&mut new.handle, graph.raw(), context, 0, 0)
        })?;
        Ok(new)
    }

    /// Returns the node and its `count` bodies, which are valid for as long as `graph`.
    pub(crate) fn add_to(
        self,
        current: &Current,
        graph: &Graph,
        after: &[Node],
        (flow, count): (Flow, u32),
    ) -> Result<(Node, Vec<Graph>)> {
        let type_ = match flow {
            Flow::If => CUgraphConditionalNodeType::CU_GRAPH_COND_TYPE_IF,
            Flow::While => CUgraphConditionalNodeType::CU_GRAPH_COND_TYPE_WHILE,
            Flow::Switch => CUgraphConditionalNodeType::CU_GRAPH_COND_TYPE_SWITCH,
        };
        // SAFETY: it is all numbers and pointers, and the node type 0 exists.
        let mut parameters: CUgraphNodeParams = unsafe { std::mem::zeroed() };
        parameters.type_ = CUgraphNodeType::CU_GRAPH_NODE_TYPE_CONDITIONAL;
        let (handle, ctx) = (self.handle, self.raw_context(current));
        parameters.__bindgen_anon_1.conditional =
            CUDA_CONDITIONAL_NODE_PARAMS { handle, type_, size: count, phGraph_out: null_mut(), ctx };
        // SAFETY: see `Graph::add`. The parameters are those of their type.
        let node = graph.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddNode(node, graph, after, count, &mut parameters)
        })?;
        // SAFETY: the driver has pointed this at `count` handles.
        let bodies =
            unsafe { std::slice::from_raw_parts(parameters.__bindgen_anon_1.conditional.phGraph_out, count as usize) };
        Ok((node, bodies.iter().map(|body| Graph::adopt(current, *body).disown()).collect()))
    }
}
