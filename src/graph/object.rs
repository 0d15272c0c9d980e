use std::sync::Arc;

use super::GraphNode;
use super::contents::{Contents, Core};
use crate::driver;
use crate::ffi::{Class, class};
use crate::runtime::{Context, ContextRef, InContext, Resource, Stream, Usage, resource};
use crate::sync::Mutex;
use crate::types::Result;

class! {
    /// Work with its dependencies, captured from streams or built node by node, and launched as one.
    ///
    /// It keeps all that it uses, even what has been closed since, and so does a launch in flight.
    #[extends(Resource)]
    pub struct Graph(GraphState);
}

pub(crate) struct GraphState(pub(super) Arc<Core>);

impl InContext for GraphState {
    fn context(&self) -> &ContextRef {
        &self.0.context
    }
}

impl Graph {
    pub(super) fn of(context: &ContextRef, contents: Contents) -> Self {
        resource(GraphState(Arc::new(Core {
            handle: contents.graph.handle(),
            contents: Mutex::new(contents),
            usage: Usage::default(),
            context: context.clone(),
        })))
    }

    /// A graph with no nodes.
    ///
    /// @context: the context that the new object belongs to
    /// Calls: cuGraphCreate
    pub fn new(context: &Context) -> Result<Self> {
        let context = context.state()?;
        let graph = driver::Graph::new(&context.driver.enter()?)?;
        Ok(Self::of(&context, Contents::new(graph, Vec::new(), Vec::new())))
    }

    /// Queues all of the graph's work on `stream`. Until a node is added, its launches never overlap, on any streams.
    ///
    /// It is ordered against other streams as one call that reads and writes all that its nodes do. The first launch
    /// after a node was added takes longer; see `prepare()`.
    ///
    /// @stream: the stream that the work is queued on
    /// Calls: cuGraphLaunch
    #[inline]
    pub fn launch(&self, stream: &Stream) -> Result<()> {
        let (GraphState(core), stream) = (&*self.state()?, stream.state()?);
        core.context.check_same(&stream.context, "graph", "stream")?;
        let current = core.context.driver.enter()?;
        let reason = "the stream is being captured, and a graph's launch cannot be; see Graph.add_child()";
        if stream.is_capturing(&current)? {
            return Err(stream.driver_stream().capture_refusal(reason));
        }
        stream.wait_for_submit_queue()?;
        core.contents.lock().launch(&current, &stream, &core.usage)
    }

    /// Does now what the first launch would have to: checks the graph, and has the driver make it ready to run.
    ///
    /// Calls: cuGraphInstantiateWithFlags
    pub fn prepare(&self) -> Result<()> {
        let GraphState(core) = &*self.state()?;
        core.contents.lock().prepare(&core.context.driver.enter()?, &core.context)
    }

    /// Its nodes, in the order that they were captured or added. Those within a child are not among them.
    ///
    /// Returns: its nodes, in the order that they were captured or added
    /// Calls: cuGraphGetNodes, cuGraphNodeGetType
    pub fn list_nodes(&self) -> Result<Vec<GraphNode>> {
        let GraphState(core) = &*self.state()?;
        let contents = core.contents.lock();
        Ok((0..contents.nodes.len()).map(|index| GraphNode::of(core, &contents, index)).collect())
    }

    /// Returns: the graph in Graphviz's DOT language
    /// Calls: cuGraphDebugDotPrint
    pub fn to_dot(&self) -> Result<String> {
        let GraphState(core) = &*self.state()?;
        core.contents.lock().graph.to_dot(&core.context.driver.enter()?)
    }

    /// Returns: the raw `CUgraph`, to be read and not changed
    pub fn get_handle(&self) -> u64 {
        self.peek(|GraphState(core)| core.handle)
    }
}
