//! Makes a graph from the work that is queued on streams.

use std::collections::HashMap;

use super::Graph;
use super::contents::{Contents, Need, Node};
use crate::ffi::Class;
use crate::kernel::CapturedLaunch;
use crate::memory::MemoryUse;
use crate::runtime::Stream;
use crate::types::{Result, error};

impl Stream {
    /// From now on, work on the stream goes into a graph, and does not run.
    ///
    /// Another stream joins by waiting for an event that was recorded here, and this one must wait for it in turn
    /// before the end. A call that a graph could not repeat is refused, and the capture goes on.
    /// It waits for earlier asynchronous calls to be queued. Then it waits up to a second for other threads' calls on
    /// the stream, and for those that wait for the whole context.
    ///
    /// Calls: cuStreamBeginCapture
    pub fn begin_capture(&self) -> Result<()> {
        let stream = self.state()?;
        stream.begin_capture(|| stream.is_alone())
    }

    /// Ends the capture, and returns its graph. If that fails, the streams still work again.
    ///
    /// Returns: the captured graph
    /// Calls: cuStreamEndCapture
    pub fn end_capture(&self) -> Result<Graph> {
        let stream = self.state()?;
        let (captured, blocking, graph) = stream.end_capture()?;
        let handles = graph.nodes(&stream.context.driver.enter()?)?;
        let mut nodes: Vec<_> = handles.into_iter().map(|(handle, kind)| Node { handle, kind, plan: None }).collect();
        let places: HashMap<_, _> =
            nodes.iter().enumerate().map(|(index, node)| (node.handle.handle(), index)).collect();
        let mut needs = vec![Need::Blocking(blocking)];
        for thing in captured {
            match thing.downcast::<CapturedLaunch>().map(|launch| *launch) {
                Ok(CapturedLaunch(node, plan)) => match node.and_then(|node| places.get(&node.handle())) {
                    Some(index) => nodes[*index].plan = Some(plan),
                    None => needs.push(Need::Kernel(plan)),
                },
                Err(thing) => {
                    let memory =
                        thing.downcast::<MemoryUse>().map_err(|_| error!(INTERNAL, "a capture kept a stranger"))?;
                    needs.push(Need::Memory(*memory));
                }
            }
        }
        Ok(Graph::of(&stream.context, Contents::new(graph, nodes, needs)))
    }

    /// Returns: whether work on the stream would go into a graph, ours or another library's
    /// Calls: cuStreamIsCapturing
    pub fn is_capturing(&self) -> Result<bool> {
        let stream = self.state()?;
        stream.is_capturing(&stream.context.driver.enter()?)
    }
}
