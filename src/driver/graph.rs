//! Graphs and their nodes.

use std::ffi::{CString, c_void};
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsRawFd, FromRawFd};
use std::ptr::null_mut;

use cudarc::driver::sys::*;

use super::context::Discarded;
use super::strided::row_copy;
use super::table::Outcome;
use super::{Argument, Context, Current, Event, Fill, Function, Geometry, MemOp, Region, check_same_size};
use crate::types::{GraphNodeType, Result, ensure, error};

/// The driver does not lock it: its owner must.
pub(crate) struct Graph {
    context: &'static Context,
    handle: usize,
    /// A conditional node owns its bodies, and a capture the graph that it is filling.
    is_owned: bool,
}

/// Valid for as long as its graph.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node(pub(super) usize);

/// There must be one argument for each parameter, and none may be smaller than it.
pub(crate) struct KernelCall<'a> {
    pub(crate) function: Function,
    pub(crate) geometry: &'a Geometry,
    pub(crate) arguments: Vec<&'a Argument<Box<[u8]>>>,
}

/// What a node is to do from now on. A copy is to its first region, and neither it nor a fill is empty.
pub(crate) enum Step<'a> {
    Kernel(KernelCall<'a>),
    Copy(Region, Region),
    Fill(Region, Fill),
}

pub(super) fn fill_parameters(to: Region, fill: Fill) -> Result<CUDA_MEMSET_NODE_PARAMS> {
    let ((value, size), width) = (fill.value_and_size(), fill.count_in(to)?);
    Ok(CUDA_MEMSET_NODE_PARAMS { dst: to.address, pitch: 0, value, elementSize: size, width, height: 1 })
}

impl KernelCall<'_> {
    pub(super) fn with_parameters(&self, call: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> Outcome) -> Outcome {
        let mut pointers: Vec<*mut c_void> =
            self.arguments.iter().map(|argument| argument.pointer().cast_mut()).collect();
        let Geometry { grid, block, shared_memory, .. } = *self.geometry;
        call(&CUDA_KERNEL_NODE_PARAMS {
            func: self.function.raw(),
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: shared_memory,
            kernelParams: pointers.as_mut_ptr(),
            extra: null_mut(),
            kern: null_mut(),
            ctx: null_mut(),
        })
    }
}

impl Node {
    pub(super) fn raw(self) -> CUgraphNode {
        self.0 as CUgraphNode
    }

    pub(crate) fn handle(self) -> u64 {
        self.0 as u64
    }
}

impl Graph {
    pub(super) fn adopt(current: &Current, graph: CUgraph) -> Self {
        Self { context: current.context, handle: graph as usize, is_owned: true }
    }

    /// The same graph, which dropping the result does not destroy.
    pub(crate) fn borrow(&self) -> Self {
        Self { is_owned: false, ..*self }
    }

    /// For one that the driver owns, or has destroyed.
    pub(crate) fn disown(mut self) -> Self {
        self.is_owned = false;
        self
    }

    pub(crate) fn new(current: &Current) -> Result<Self> {
        current.destroy_discarded();
        let mut graph = null_mut();
        // SAFETY: writes one handle.
        current.check(unsafe { current.cuda.cuGraphCreate(&mut graph, 0) })?;
        Ok(Self::adopt(current, graph))
    }

    pub(crate) fn duplicate(&self, current: &Current) -> Result<Self> {
        let mut graph = null_mut();
        // SAFETY: the graph is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuGraphClone(&mut graph, self.raw()) })?;
        Ok(Self::adopt(current, graph))
    }

    /// For a duplicate of the graph that `node` is in.
    pub(crate) fn counterpart_of(&self, current: &Current, node: Node) -> Result<Node> {
        let mut found = null_mut();
        // SAFETY: both are alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuGraphNodeFindInClone(&mut found, node.raw(), self.raw()) })?;
        Ok(Node(found as usize))
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    pub(super) fn raw(&self) -> CUgraph {
        self.handle as CUgraph
    }

    pub(crate) fn nodes(&self, current: &Current) -> Result<Vec<(Node, GraphNodeType)>> {
        let (cuda, mut count) = (current.cuda, 0);
        // SAFETY: the graph is alive, and the call writes one count.
        current.check(unsafe { cuda.cuGraphGetNodes(self.raw(), null_mut(), &mut count) })?;
        let mut nodes = vec![Node(0); count];
        if count > 0 {
            // SAFETY: there is room for `count` handles.
            current.check(unsafe { cuda.cuGraphGetNodes(self.raw(), nodes.as_mut_ptr().cast(), &mut count) })?;
        }
        nodes.into_iter().map(|node| Ok((node, self.type_of(current, node)?))).collect()
    }

    pub(crate) fn type_of(&self, current: &Current, node: Node) -> Result<GraphNodeType> {
        let mut kind = 0;
        // SAFETY: the node is alive, and the call writes one integer.
        current.check(unsafe { current.cuda.cuGraphNodeGetType(node.raw(), &mut kind) })?;
        Ok(GraphNodeType(kind))
    }

    /// `add` gets the first four arguments, which all such calls share. `after` are distinct nodes of this graph.
    pub(super) fn add(
        &self,
        current: &Current,
        after: &[Node],
        add: impl FnOnce(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize) -> Outcome,
    ) -> Result<Node> {
        let (mut node, list) = (null_mut(), if after.is_empty() { std::ptr::null() } else { after.as_ptr().cast() });
        current.check(add(&mut node, self.raw(), list, after.len()))?;
        Ok(Node(node as usize))
    }

    pub(crate) fn add_empty(&self, current: &Current, after: &[Node]) -> Result<Node> {
        // SAFETY: see `add`.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddEmptyNode(node, graph, after, count)
        })
    }

    pub(crate) fn add_kernel(&self, current: &Current, after: &[Node], call: &KernelCall) -> Result<Node> {
        let (cuda, geometry) = (current.cuda, call.geometry);
        // In a graph, dependent launch is a kind of edge and no attribute.
        let (plain, early) = if geometry.dependent { (&[][..], after) } else { (after, &[][..]) };
        let node = self.add(current, plain, |node, graph, after, count| {
            // SAFETY: see `add`. The driver copies the arguments.
            call.with_parameters(|kernel| unsafe { cuda.cuGraphAddKernelNode_v2(node, graph, after, count, kernel) })
        })?;
        let mut outcome = early.iter().try_for_each(|from| self.add_edge(current, *from, node, true));
        Geometry { dependent: false, ..*geometry }.each_attribute(|CUlaunchAttribute { id, value, .. }| {
            if outcome.is_ok() {
                // SAFETY: the node is a kernel's, and the value is of this attribute.
                outcome = current.check(unsafe { cuda.cuGraphKernelNodeSetAttribute(node.raw(), id, &value) });
            }
        });
        outcome.map(|()| node).inspect_err(|_| self.remove(current, node))
    }

    /// With `is_dependent`, `to` is a kernel that waits for the one ahead of it by itself.
    pub(crate) fn add_edge(&self, current: &Current, from: Node, to: Node, is_dependent: bool) -> Result<()> {
        // The programmatic port and the programmatic type are both 1, and are for edges between kernels.
        let kind = u8::from(is_dependent && self.type_of(current, from)? == GraphNodeType::KERNEL);
        let edge = CUgraphEdgeData { from_port: kind, to_port: 0, type_: kind, reserved: [0; _] };
        // SAFETY: both nodes are this graph's, and the call reads one of each.
        current.check(unsafe { current.cuda.cuGraphAddDependencies_v2(self.raw(), &from.raw(), &to.raw(), &edge, 1) })
    }

    /// For a node that has only just been added.
    pub(crate) fn remove(&self, current: &Current, node: Node) {
        // SAFETY: the node is this graph's, and nobody else has its handle.
        let _ = unsafe { current.cuda.cuGraphDestroyNode(node.raw()) };
    }

    pub(crate) fn add_copy(&self, current: &Current, after: &[Node], to: Region, from: Region) -> Result<Node> {
        check_same_size(to.size, from.size)?;
        if to.size == 0 {
            return self.add_empty(current, after);
        }
        let copy = row_copy(to.address, from.address, to.size);
        // SAFETY: see `add`. Each region lies in one allocation.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddMemcpyNode(node, graph, after, count, &copy, current.context.raw())
        })
    }

    pub(crate) fn add_fill(&self, current: &Current, after: &[Node], to: Region, fill: Fill) -> Result<Node> {
        let fill = fill_parameters(to, fill)?;
        if fill.width == 0 {
            return self.add_empty(current, after);
        }
        // SAFETY: see `add`. The region lies in one allocation, and holds that many values.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddMemsetNode(node, graph, after, count, &fill, current.context.raw())
        })
    }

    /// There are from 1 to `MOST_MEM_OPS` of them.
    pub(crate) fn add_mem_ops(&self, current: &Current, after: &[Node], ops: &mut [MemOp]) -> Result<Node> {
        let (ctx, count) = (current.context.raw(), ops.len() as u32);
        let batch = CUDA_BATCH_MEM_OP_NODE_PARAMS { ctx, count, paramArray: ops.as_mut_ptr().cast(), flags: 0 };
        // SAFETY: see `add`. The operations have the driver's layout, and it copies them.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddBatchMemOpNode(node, graph, after, count, &batch)
        })
    }

    pub(crate) fn add_record(&self, current: &Current, after: &[Node], event: &Event) -> Result<Node> {
        // SAFETY: see `add`. The event is alive.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddEventRecordNode(node, graph, after, count, event.raw())
        })
    }

    pub(crate) fn add_wait(&self, current: &Current, after: &[Node], event: &Event) -> Result<Node> {
        // SAFETY: see `add`. The event is alive.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddEventWaitNode(node, graph, after, count, event.raw())
        })
    }

    pub(crate) fn add_child(&self, current: &Current, after: &[Node], child: &Self) -> Result<Node> {
        // SAFETY: see `add`. The child is alive, and the driver copies it.
        self.add(current, after, |node, graph, after, count| unsafe {
            current.cuda.cuGraphAddChildGraphNode(node, graph, after, count, child.raw())
        })
    }

    /// `node` is of the same kind as `step`.
    pub(crate) fn set(&self, current: &Current, node: Node, step: &Step) -> Result<()> {
        let (cuda, node) = (current.cuda, node.raw());
        // SAFETY: each region lies in one allocation, and the driver copies what it is given.
        current.check(unsafe {
            match step {
                Step::Kernel(call) => call.with_parameters(|kernel| cuda.cuGraphKernelNodeSetParams_v2(node, kernel)),
                Step::Copy(to, from) => {
                    cuda.cuGraphMemcpyNodeSetParams(node, &row_copy(to.address, from.address, to.size))
                }
                Step::Fill(to, fill) => cuda.cuGraphMemsetNodeSetParams(node, &fill_parameters(*to, *fill)?),
            }
        })
    }

    /// The driver writes only to a path, so it gets that of a file in memory.
    pub(crate) fn to_dot(&self, current: &Current) -> Result<String> {
        let failed = |cause: std::io::Error| error!(OPERATING_SYSTEM, "the text needs a file in memory: {cause}");
        // SAFETY: the name is a C string.
        let fd = unsafe { libc::memfd_create(c"cudagst-dot".as_ptr(), libc::MFD_CLOEXEC) };
        if fd < 0 {
            return Err(failed(std::io::Error::last_os_error()));
        }
        // SAFETY: the descriptor is new.
        let (mut file, mut text) = (unsafe { File::from_raw_fd(fd) }, Vec::new());
        let path = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd())).unwrap_or_default();
        // SAFETY: the graph is alive, and the path is a C string.
        current.check(unsafe { current.cuda.cuGraphDebugDotPrint(self.raw(), path.as_ptr(), 0) })?;
        file.read_to_end(&mut text).map_err(failed)?;
        ensure!(!text.is_empty(), OPERATING_SYSTEM, "the driver could not write to {path:?}; is /proc mounted?");
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.is_owned {
            self.context.discard(Discarded::Graph(self.handle));
        }
    }
}
