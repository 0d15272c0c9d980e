//! A graph's conditional nodes, which run their bodies according to a value that a kernel sets.

use std::ptr::null_mut;

use cudarc::driver::sys::{
    CUDA_CONDITIONAL_NODE_PARAMS, CUgraphConditionalNodeType, CUgraphNodeParams, CUgraphNodeType,
};

use super::{Current, Graph, Node, Stream};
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
    context: usize,
}

impl Conditional {
    /// For a node in `graph`. If `stream` is to capture its bodies, they are in that stream's context, which may be green.
    pub(crate) fn new(current: &Current, graph: &Graph, stream: Option<&Stream>) -> Result<Self> {
        let (mut handle, mut context) = (0, current.context.raw());
        // SAFETY: the stream and the graph are alive, and each call writes one handle.
        unsafe {
            stream.map_or(Ok(()), |stream| current.check(current.cuda.cuStreamGetCtx(stream.raw(), &mut context)))?;
            current.check(current.cuda.cuGraphConditionalHandleCreate(&mut handle, graph.raw(), context, 0, 0))?;
        }
        Ok(Self { handle, context: context as usize })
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
        let (handle, ctx) = (self.handle, self.context as _);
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
