//! Capturing a stream's work into a graph.

use std::ptr::{null, null_mut};

use cudarc::driver::sys::{CUstreamCaptureMode, CUstreamCaptureStatus};

use super::{Current, Graph, Node, Stream, library};
use crate::types::{Error, Result, error};

/// For a thread of the library's own: none of its calls is to be held against a capture on another.
pub(crate) fn relax_capture_mode() {
    let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as u32;
    // SAFETY: reads and writes one mode.
    let _ = library::started().map(|cuda| unsafe { cuda.cuThreadExchangeStreamCaptureMode(&mut mode) });
}

pub(crate) fn legacy_would_break_capture() -> Error {
    error!(
        STREAM_CAPTURE_IMPLICIT,
        "work on the legacy default stream would break the capture of a stream that is not NON_BLOCKING"
    )
}

pub(crate) struct CaptureInfo {
    pub(crate) id: u64,
    pub(crate) is_intact: bool,
    /// The nodes that the stream's next one will depend on.
    pub(crate) dependencies: Vec<Node>,
}

impl Stream {
    /// The legacy stream is never captured itself, so it has a reason of its own.
    #[cold]
    pub(crate) fn capture_refusal(&self, reason: &str) -> Error {
        if self.is_legacy() { legacy_would_break_capture() } else { error!(STREAM_CAPTURE_UNSUPPORTED, "{reason}") }
    }

    #[inline]
    pub(crate) fn refuse_capture(&self, current: &Current, reason: &str) -> Result<()> {
        if self.is_capturing(current)? { Err(self.capture_refusal(reason)) } else { Ok(()) }
    }

    pub(crate) fn capture_dependencies(&self, current: &Current) -> Result<Vec<Node>> {
        Ok(self.capture_info(current)?.map(|info| info.dependencies).unwrap_or_default())
    }

    /// Makes the stream's next node depend on `nodes` too, which are in the same capture.
    pub(crate) fn add_capture_dependencies(&self, current: &Current, nodes: &[Node]) -> Result<()> {
        const ADD: u32 = 0;
        let known = self.capture_dependencies(current)?;
        let mut new: Vec<_> = nodes.iter().filter(|node| !known.contains(node)).map(|node| node.0 as _).collect();
        // SAFETY: the stream is alive, and the call reads that many handles.
        current.check(unsafe {
            current.cuda.cuStreamUpdateCaptureDependencies(self.raw(), new.as_mut_ptr(), new.len(), ADD)
        })
    }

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
                dependencies: (0..count).map(|index| Node(*nodes.add(index) as usize)).collect(),
            }))
        }
    }
}
