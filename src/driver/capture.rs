//! Capturing a stream's work into a graph.

use std::ptr::{null, null_mut};

use cudarc::driver::sys::{CUstreamCaptureMode, CUstreamCaptureStatus};

use super::{Current, Graph, Node, Stream, library};
use crate::types::Result;

/// For a thread of the library's own: none of its calls is to be held against a capture on another.
pub(crate) fn stay_beside_captures() {
    let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as u32;
    // SAFETY: reads and writes one mode.
    let _ = library::started().map(|cuda| unsafe { cuda.cuThreadExchangeStreamCaptureMode(&mut mode) });
}

pub(crate) struct CaptureInfo {
    pub(crate) id: u64,
    pub(crate) is_intact: bool,
    /// The node of the work that was queued last, if that was a single one.
    pub(crate) latest: Option<Node>,
}

impl Stream {
    /// In the stricter modes, another thread's allocation or query would break the capture.
    pub(crate) fn begin_capture(&self, current: &Current) -> Result<()> {
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is alive.
        current.check(unsafe { current.cuda.cuStreamBeginCapture_v2(self.raw(), mode) })
    }

    /// The capture is over even if this fails.
    pub(crate) fn end_capture(&self, current: &Current) -> Result<Graph> {
        let mut graph = null_mut();
        // SAFETY: the stream is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuStreamEndCapture(self.raw(), &mut graph) })?;
        Ok(Graph::adopt(current, graph))
    }

    pub(crate) fn capture_info(&self, current: &Current) -> Result<Option<CaptureInfo>> {
        let (mut status, mut id, mut nodes, mut count) = (0, 0, null(), 0);
        // SAFETY: the stream is alive, each pointer is written once, and `nodes` then has `count` handles.
        unsafe {
            let (cuda, stream) = (current.cuda, self.raw());
            current.check(cuda.cuStreamGetCaptureInfo_v2(
                stream,
                &mut status,
                &mut id,
                null_mut(),
                &mut nodes,
                &mut count,
            ))?;
            let is_intact = status == CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_ACTIVE as u32;
            Ok((status != 0).then(|| CaptureInfo {
                id,
                is_intact,
                latest: (count == 1).then(|| Node(*nodes as usize)),
            }))
        }
    }
}
