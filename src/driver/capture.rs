//! Capturing a stream's work into a graph.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{CUgraph, CUstreamCaptureMode, CUstreamCaptureStatus};

use super::{Current, Graph, Node, Stream};
use crate::types::{Error, Result, error};

/// In the stricter modes, another thread's allocation or query would break the capture.
const RELAXED: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;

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
    graph: CUgraph,
}

type Callback = Box<dyn FnOnce() + Send>;

unsafe extern "C" fn call_once(callback: *mut c_void) {
    // SAFETY: the driver calls this once, with the pointer that `call_when_destroyed` made.
    let callback = unsafe { Box::from_raw(callback.cast::<Callback>()) };
    let _ = catch_unwind(AssertUnwindSafe(callback));
}

impl CaptureInfo {
    /// Has a thread of the driver's call `callback` once the capture's graph, its copies and their launches are gone.
    pub(crate) fn call_when_destroyed(&self, current: &Current, callback: Callback) -> Result<()> {
        const NO_DESTRUCTOR_SYNC: u32 = 1;
        const MOVE: u32 = 1;
        let (cuda, data, mut object) = (current.cuda, Box::into_raw(Box::new(callback)), null_mut());
        // SAFETY: the capture is under way, so its graph is alive. Only a user object that was made owns `data`.
        unsafe {
            let made = cuda.cuUserObjectCreate(&mut object, data.cast(), Some(call_once), 1, NO_DESTRUCTOR_SYNC);
            current.check(made).inspect_err(|_| drop(Box::from_raw(data)))?;
            let retained = current.check(cuda.cuGraphRetainUserObject(self.graph, object, 1, MOVE));
            retained.inspect_err(|_| _ = cuda.cuUserObjectRelease(object, 1))
        }
    }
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

    /// False if it is known not to be. It needs no current context, so a launch can afford it.
    #[inline]
    pub(crate) fn may_be_captured(&self) -> bool {
        let mut status = 0;
        // SAFETY: the stream is alive, and the call writes one status.
        unsafe { self.context.cuda.cuStreamIsCapturing(self.raw(), &mut status) }.code != 0 || status != 0
    }

    pub(crate) fn capture_dependencies(&self, current: &Current) -> Result<Vec<Node>> {
        Ok(self.capture_info(current)?.map(|info| info.dependencies).unwrap_or_default())
    }

    fn update_capture_dependencies(&self, current: &Current, nodes: &mut [Node], replaces: bool) -> Result<()> {
        let (list, count) = (nodes.as_mut_ptr().cast(), nodes.len());
        // SAFETY: the stream is alive, and the call reads that many handles.
        current
            .check(unsafe { current.cuda.cuStreamUpdateCaptureDependencies(self.raw(), list, count, replaces.into()) })
    }

    /// Makes the stream's next node depend on `nodes` too, which are in the same capture.
    pub(crate) fn add_capture_dependencies(&self, current: &Current, nodes: &[Node]) -> Result<()> {
        let known = self.capture_dependencies(current)?;
        let mut new: Vec<_> = nodes.iter().copied().filter(|node| !known.contains(node)).collect();
        if new.is_empty() { Ok(()) } else { self.update_capture_dependencies(current, &mut new, false) }
    }

    /// Puts a copy of `child` into the stream's capture, as the next node.
    pub(crate) fn capture_child(&self, current: &Current, child: &Graph) -> Result<()> {
        let info = self.capture_info(current)?.filter(|info| info.is_intact);
        let info =
            info.ok_or_else(|| error!(STREAM_CAPTURE_INVALIDATED, "the capture has been invalidated; end it"))?;
        let graph = Graph::adopt(current, info.graph).disown();
        let node = graph.add_child(current, &info.dependencies, child)?;
        self.update_capture_dependencies(current, &mut [node], true).inspect_err(|_| graph.remove(current, node))
    }

    /// Captures into `graph`, behind `after`. If that capture fails, the driver destroys the graph, even a node's body.
    pub(crate) fn resume_capture(&self, current: &Current, graph: &Graph, after: &[Node]) -> Result<()> {
        let (mode, list) = (RELAXED, if after.is_empty() { null() } else { after.as_ptr().cast() });
        // SAFETY: the stream and the graph are alive, and the call reads that many handles.
        current.check(unsafe {
            current.cuda.cuStreamBeginCaptureToGraph(self.raw(), graph.raw(), list, null(), after.len(), mode)
        })
    }

    pub(crate) fn begin_capture(&self, current: &Current) -> Result<()> {
        // SAFETY: the stream is alive.
        current.check(unsafe { current.cuda.cuStreamBeginCapture_v2(self.raw(), RELAXED) })
    }

    /// The capture is over even if this fails.
    pub(crate) fn end_capture(&self, current: &Current) -> Result<Graph> {
        let mut graph = null_mut();
        // SAFETY: the stream is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuStreamEndCapture(self.raw(), &mut graph) })?;
        Ok(Graph::adopt(current, graph))
    }

    pub(crate) fn capture_info(&self, current: &Current) -> Result<Option<CaptureInfo>> {
        let (mut status, mut id, mut graph, mut nodes, mut count) = (0, 0, null_mut(), null(), 0);
        // SAFETY: the stream is alive, each pointer is written once, and `nodes` then has `count` handles.
        unsafe {
            let (cuda, stream) = (current.cuda, self.raw());
            current.check(cuda.cuStreamGetCaptureInfo_v2(
                stream,
                &mut status,
                &mut id,
                &mut graph,
                &mut nodes,
                &mut count,
            ))?;
            let is_intact = status == CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_ACTIVE as u32;
            Ok((status != 0).then(|| CaptureInfo {
                id,
                is_intact,
                graph,
                dependencies: (0..count).map(|index| Node(*nodes.add(index) as usize)).collect(),
            }))
        }
    }
}
