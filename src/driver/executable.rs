//! The form of a graph that is launched.

use std::ptr::null_mut;

use cudarc::driver::sys::{CUgraphExec, CUgraphInstantiate_flags};

use super::context::Discarded;
use super::graph::fill_parameters;
use super::strided::row_copy;
use super::{Context, Current, Graph, Node, Step, Stream};
use crate::types::{ErrorCode, Result};

/// The driver lets a launch in flight finish when this is destroyed. A change leaves queued launches as they are.
pub(crate) struct Executable(&'static Context, usize);

#[derive(PartialEq)]
pub(crate) enum Update {
    Done,
    OtherShape,
    /// The shape is the same, but some node differs in a way that only a new executable can follow.
    OtherAttributes,
}

impl Executable {
    /// Without `has_priorities`, every node has that of the stream which the graph is launched on.
    pub(crate) fn new(current: &Current, graph: &Graph, has_priorities: bool) -> Result<Self> {
        // A graph with a conditional node can have only one, so the last must be gone.
        current.finish_discarding();
        let own = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY.0.into();
        let (mut executable, flags) = (null_mut(), if has_priorities { own } else { 0 });
        // SAFETY: the graph is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuGraphInstantiateWithFlags(&mut executable, graph.raw(), flags) })?;
        Ok(Self(current.context, executable as usize))
    }

    #[inline]
    fn raw(&self) -> CUgraphExec {
        self.1 as CUgraphExec
    }

    #[inline]
    pub(crate) fn launch(&mut self, current: &Current, stream: &Stream) -> Result<()> {
        // SAFETY: both are alive.
        current.check(unsafe { current.cuda.cuGraphLaunch(self.raw(), stream.raw()) })
    }

    /// `node` is of the same kind as `step`, in the graph that this was made from.
    pub(crate) fn set(&mut self, current: &Current, node: Node, step: &Step) -> Result<()> {
        let (cuda, context, this, node) = (current.cuda, current.context.raw(), self.raw(), node.raw());
        // SAFETY: each region lies in one allocation, and the driver copies what it is given.
        current.check(unsafe {
            match step {
                Step::Kernel(call) => call.with_parameters(|it| cuda.cuGraphExecKernelNodeSetParams_v2(this, node, it)),
                Step::Copy(to, from) => {
                    let copy = row_copy(to.address, from.address, to.size);
                    cuda.cuGraphExecMemcpyNodeSetParams(this, node, &copy, context)
                }
                Step::Fill(to, fill) => {
                    cuda.cuGraphExecMemsetNodeSetParams(this, node, &fill_parameters(*to, *fill)?, context)
                }
            }
        })
    }

    /// `node` is a launch, a copy or a fill, in the graph that this was made from.
    pub(crate) fn set_enabled(&mut self, current: &Current, node: Node, is_enabled: bool) -> Result<()> {
        // SAFETY: both are alive.
        current.check(unsafe { current.cuda.cuGraphNodeSetEnabled(self.raw(), node.raw(), is_enabled.into()) })
    }

    /// Unless it is `Done`, nothing has changed.
    pub(crate) fn update(&mut self, current: &Current, graph: &Graph) -> Result<Update> {
        const TOPOLOGY_CHANGED: u32 = 2;
        const NODE_TYPE_CHANGED: u32 = 3;
        let mut result = [0; 3];
        // SAFETY: both are alive, and the call writes a code and two handles.
        let outcome = unsafe { current.cuda.cuGraphExecUpdate_v2(self.raw(), graph.raw(), &mut result) };
        match result[0] as u32 {
            _ if !outcome.is(ErrorCode::GRAPH_EXEC_UPDATE_FAILURE) => current.check(outcome).map(|()| Update::Done),
            TOPOLOGY_CHANGED | NODE_TYPE_CHANGED => Ok(Update::OtherShape),
            _ => Ok(Update::OtherAttributes),
        }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        self.0.discard(Discarded::Executable(self.1));
    }
}
