//! One graph as a node of another.

use super::capture::end_capture;
use super::contents::Core;
use super::needs::{Need, unfit_for_body};
use crate::driver::{self, Current};
use crate::ffi::Class;
use crate::runtime::{InternalStream, StreamState};
use crate::types::{Result, ensure, error};

/// Captures what `work` queues on a stream of its own, and puts that into the capture of `stream` as one node.
pub(crate) fn capture_as_child(stream: &StreamState, work: impl FnOnce(&StreamState) -> Result<()>) -> Result<()> {
    let own = InternalStream::default().get(&stream.context)?;
    own.begin_capture()?;
    let (queued, child) = (work(&own), end_capture(&own));
    queued.and(child)?.state()?.0.launch_into_capture(&stream.context.driver.enter()?, stream)
}

impl Core {
    /// A copy of the graph as it is now, and all that it needs. The copy is last, so that it is dropped first.
    pub(super) fn copy_for_child(&self, current: &Current) -> Result<(Vec<Need>, driver::Graph)> {
        let contents = self.contents.lock();
        contents.check_has_nodes()?;
        ensure!(
            contents.bodies.is_empty(),
            NOT_SUPPORTED,
            "the driver cannot put a graph with a loop or a branch into another; capture or add that work there itself"
        );
        ensure!(
            contents.nodes.iter().all(|node| node.is_enabled),
            NOT_SUPPORTED,
            "the graph has a node that is switched off, which would run in a copy"
        );
        Ok((contents.all_needs(), contents.graph.duplicate(current)?))
    }

    #[cold]
    pub(super) fn launch_into_capture(&self, current: &Current, stream: &StreamState) -> Result<()> {
        let (needs, copy) = self.copy_for_child(current)?;
        let memory: Vec<_> = needs.iter().flat_map(Need::memory).collect();
        memory.iter().try_for_each(|(span, writes)| span.check_access(&self.context, *writes))?;
        let blocking = needs.iter().map(Need::blocking).max().unwrap_or_default();
        if let Some(what) = unfit_for_body(&needs) {
            // Its launches would pass us by, and events and collectives need us at each one.
            let refusal = || {
                stream
                    .driver_stream()
                    .capture_refusal(&format!("another library's capture cannot take a graph with {what}"))
            };
            stream.capture()?.ok_or_else(refusal)?.admit_at_top(what)?;
        }
        let submission = stream.submit(|| memory.iter().map(|(span, writes)| span.access(*writes)), blocking)?;
        let capture =
            submission.capture().ok_or_else(|| error!(ILLEGAL_STATE, "another thread has ended the capture"))?;
        capture.keep(needs.clone());
        submission.stream().capture_child(current, &copy)?;
        submission.finish()
    }
}
