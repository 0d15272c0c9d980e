//! Makes a graph from the work that is queued on streams.

use std::collections::HashMap;
use std::sync::Arc;

use super::Graph;
use super::captured_flow::structure_of;
use super::contents::{Contents, Node};
use super::needs::{Need, needs_of};
use crate::ffi::Class;
use crate::kernel::CapturedLaunch;
use crate::runtime::{Capture, Stream, StreamState};
use crate::types::Result;

/// Gives each kernel's node its plan, and returns the rest of what the capture has kept.
fn hand_out(capture: &Capture, nodes: &mut [Node]) -> Vec<Need> {
    let places: HashMap<_, _> = nodes.iter().enumerate().map(|(index, node)| (node.handle, index)).collect();
    let mut needs = vec![Need::Blocking(capture.blocking())];
    needs.extend(capture.unfit_for_body().map(Need::TopLevel));
    for thing in capture.take_kept() {
        if let Some(CapturedLaunch(Some((node, context)), plan)) = thing.downcast_ref()
            && let Some(&index) = places.get(node)
        {
            (nodes[index].plan, nodes[index].context) = (Some(plan.clone()), Some(*context));
        } else {
            needs.extend(needs_of(&thing));
        }
    }
    needs
}

pub(super) fn end_capture(stream: &StreamState) -> Result<Graph> {
    // The graph is last, so that a failure drops it before what it uses.
    let (capture, graph) = stream.end_capture()?;
    let (structure, current) = (std::mem::take(&mut *structure_of(&capture).lock()), stream.context.driver.enter()?);
    structure.check_all_ended()?;
    let bodies = structure.bodies.iter().enumerate().map(|(index, body)| (Some(index), &body.graph));
    let mut nodes = Vec::new();
    for (body, graph) in [(None, &graph)].into_iter().chain(bodies) {
        let shown = graph.nodes(&current)?.into_iter().filter(|(handle, _)| !structure.tests.contains(handle));
        nodes.extend(shown.map(|node| Node::new(node, body)));
    }
    let needs = hand_out(&capture, &mut nodes);
    let mut contents = Contents::new(Arc::new(graph), nodes, needs);
    contents.bodies = structure.bodies;
    Ok(Graph::of(&stream.context, contents))
}

impl Stream {
    /// From now on, work on the stream goes into a graph, and does not run.
    ///
    /// Another stream joins by waiting for an event that was recorded here, and this one must wait for it in turn
    /// before the end. A call that a graph could not repeat is refused, and the capture goes on.
    /// It waits for earlier asynchronous calls to be queued. Then it waits up to a second for other threads' calls on
    /// the stream's handle, and for those that wait for the whole context.
    ///
    /// Calls: cuStreamBeginCapture
    pub fn begin_capture(&self) -> Result<()> {
        self.state()?.begin_capture()
    }

    /// Ends the capture, and returns its graph. If that fails, the streams still work again.
    ///
    /// Returns: the captured graph
    /// Calls: cuStreamEndCapture
    pub fn end_capture(&self) -> Result<Graph> {
        end_capture(&*self.state()?)
    }

    /// Ends the stream's capture, even within a loop or a branch, and drops its work. With no capture, it does nothing.
    ///
    /// Calls: cuStreamEndCapture
    pub fn cancel_capture(&self) -> Result<()> {
        let stream = self.state()?;
        stream.context.driver.check_usable()?;
        // A capture that has been broken ends with an error, and is over all the same.
        let ended = stream.own_capture().map_or(Ok(()), |_| stream.end_capture().map(|(_capture, _graph)| ()));
        ended.or_else(|failure| stream.own_capture().map_or(Ok(()), |_| Err(failure)))
    }

    /// Returns: whether work on the stream would go into a graph, ours or another library's
    /// Calls: cuStreamIsCapturing
    pub fn is_capturing(&self) -> Result<bool> {
        let stream = self.state()?;
        stream.is_capturing(&stream.context.driver.enter()?)
    }
}
