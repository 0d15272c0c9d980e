//! A graph's calls that take kernel arguments, and its launch.
//!
//! Every pointer that is passed to the library belongs to a Python argument, or to a local that outlives the call.

use cudagst_sys::*;
use pyo3::prelude::*;

use crate::Any;
use crate::arguments::Arguments;
use crate::method::method;
use crate::pygobject::bridge;

method!(LAUNCH, launch(stream), "Queues all of the graph's work on `stream`.");

#[inline(always)]
fn launch(py: Python, graph: Any, stream: Any) -> PyResult<bool> {
    let bridge = bridge()?;
    let (graph, (stream, _wrapper)) =
        (bridge.object(graph, "self", "Graph")?, crate::stream::for_call(bridge, stream, true)?);
    // SAFETY: see the top of the file.
    bridge.call_interruptibly(py, |error| unsafe { cuda_gst_graph_launch(graph, stream, error) != 0 })
}

#[pyfunction]
pub fn add_kernel<'py>(
    py: Python<'py>,
    graph: Any,
    after: Vec<Bound<PyAny>>,
    kernel: Any,
    config: Any,
    args: Any,
) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, mut arguments) = (bridge()?, Arguments::default());
    let (graph, kernel) = (bridge.object(graph, "self", "Graph")?, bridge.object(kernel, "kernel", "Kernel")?);
    let nodes = after.iter().map(|node| bridge.object(node, "after", "GraphNode")).collect::<PyResult<Vec<_>>>()?;
    let config = bridge.config(config)?;
    arguments.extend(bridge, args)?;
    let values = &arguments.values[..];
    // SAFETY: see the top of the file. The result is a new reference.
    unsafe {
        let add = |error| {
            cuda_gst_graph_add_kernel(
                graph,
                nodes.as_ptr(),
                nodes.len(),
                kernel,
                config,
                values.as_ptr(),
                values.len(),
                error,
            )
        };
        bridge.adopt(py, bridge.call(py, add)?)
    }
}

#[pyfunction]
pub fn node_set_arg(py: Python, node: Any, index: u32, value: Bound<PyAny>) -> PyResult<bool> {
    let (bridge, mut arguments) = (bridge()?, Arguments::default());
    let node = bridge.object(node, "self", "GraphNode")?;
    arguments.push(bridge, value)?;
    let value = arguments.values.as_ptr();
    // SAFETY: see the top of the file.
    bridge.call(py, |error| unsafe { cuda_gst_graph_node_set_arg(node, index, value, error) != 0 })
}
