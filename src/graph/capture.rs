//! Makes a graph from the work that is queued on streams.

use std::collections::HashMap;
use std::sync::Arc;

use super::Graph;
use super::captured_flow::structure_of;
use super::contents::{Contents, Node};
use super::needs::Need;
use crate::ffi::Class;
use crate::kernel::CapturedLaunch;
use crate::memory::MemoryUse;
use crate::runtime::{Capture, Stream};
use crate::types::{Result, error};

/// Gives each kernel's node its plan, and returns the rest of what the capture has kept.
fn hand_out(capture: &Capture, nodes: &mut [Node]) -> Result<Vec<Need>> {
    let places: HashMap<_, _> = nodes.iter().enumerate().map(|(index, node)| (node.handle, index)).collect();
    let mut needs = vec![Need::Blocking(capture.blocking())];
    needs.extend(capture.unfit_for_body().map(Need::TopLevel));
    for thing in capture.take_kept() {
        if let Some(CapturedLaunch(node, plan)) = thing.downcast_ref() {
            match node.and_then(|node| places.get(&node)) {
                Some(index) => nodes[*index].plan = Some(plan.clone()),
                None => needs.push(Need::Kernel(plan.clone())),
            }
        } else if let Some(memory) = thing.downcast_ref::<MemoryUse>() {
            needs.push(Need::Memory(memory.clone()));
        } else {
            needs.extend(*thing.downcast::<Vec<Need>>().map_err(|_| error!(INTERNAL, "a capture kept a stranger"))?);
        }
    }
    Ok(needs)
}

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
        // The graph is last, so that a failure drops it before what it uses.
        let (capture, graph) = stream.end_capture()?;
        let (structure, current) =
            (std::mem::take(&mut *structure_of(&capture).lock()), stream.context.driver.enter()?);
        structure.check_all_ended()?;
        let bodies = structure.bodies.iter().enumerate().map(|(index, body)| (Some(index), &body.graph));
        let mut nodes = Vec::new();
        for (body, graph) in [(None, &graph)].into_iter().chain(bodies) {
            let shown = graph.nodes(&current)?.into_iter().filter(|(handle, _)| !structure.tests.contains(handle));
            nodes.extend(shown.map(|node| Node::new(node, body)));
        }
        let needs = hand_out(&capture, &mut nodes)?;
        let mut contents = Contents::new(Arc::new(graph), nodes, needs);
        contents.bodies = structure.bodies;
        Ok(Graph::of(&stream.context, contents))
    }

    /// Returns: whether work on the stream would go into a graph, ours or another library's
    /// Calls: cuStreamIsCapturing
    pub fn is_capturing(&self) -> Result<bool> {
        let stream = self.state()?;
        stream.is_capturing(&stream.context.driver.enter()?)
    }
}
