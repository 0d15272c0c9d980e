use std::sync::Arc;

use super::GraphNode;
use super::contents::{Contents, Core};
use crate::driver;
use crate::ffi::{Class, class};
use crate::runtime::{Context, ContextRef, InContext, Resource, Stream, Usage, resource};
use crate::sync::Mutex;
use crate::types::{Result, ensure};

class! {
    /// Work with its dependencies, captured from streams or built node by node, and launched as one.
    ///
    /// It keeps all that it uses, even what has been closed since, and so does a launch in flight.
    #[extends(Resource)]
    pub struct Graph(GraphState);
}

/// With the position of a body, it stands for that body of a conditional node.
pub(crate) struct GraphState(pub(super) Arc<Core>, pub(super) Option<usize>);

impl GraphState {
    #[inline]
    pub(super) fn whole(&self) -> Result<&Arc<Core>> {
        ensure!(self.1.is_none(), INVALID_VALUE, "this is the body of a loop or a branch; use the graph that it is in");
        Ok(&self.0)
    }
}

impl InContext for GraphState {
    fn context(&self) -> &ContextRef {
        &self.0.context
    }
}

impl Graph {
    pub(super) fn of(context: &ContextRef, contents: Contents) -> Self {
        let core = Core { contents: Mutex::new(contents), usage: Usage::default(), context: context.clone() };
        resource(GraphState(Arc::new(core), None))
    }

    /// A graph with no nodes.
    ///
    /// @context: the context that the new object belongs to
    /// Calls: cuGraphCreate
    pub fn new(context: &Context) -> Result<Self> {
        let context = context.state()?;
        let graph = driver::Graph::new(&context.driver.enter()?)?;
        Ok(Self::of(&context, Contents::new(Arc::new(graph), Vec::new(), Vec::new())))
    }

    /// Queues all of the graph's work on `stream`. Until a node is added, its launches never overlap, on any streams.
    ///
    /// It is ordered against other streams as one call that reads and writes all that its nodes do. The first launch
    /// after a node was added takes longer; see `prepare()`. In a capture, a copy of the graph becomes a node there.
    ///
    /// @stream: the stream that the work is queued on
    /// Calls: cuGraphLaunch, cuGraphAddChildGraphNode
    #[inline]
    pub fn launch(&self, stream: &Stream) -> Result<()> {
        let (graph, stream) = (self.state()?, stream.state()?);
        let core = graph.whole()?;
        core.context.check_same(&stream.context, "graph", "stream")?;
        let current = core.context.driver.enter()?;
        if stream.is_capturing(&current)? {
            return core.launch_into_capture(&current, &stream);
        }
        core.context.sticky_error.check_alarm()?;
        stream.wait_for_submit_queue()?;
        core.contents.lock().launch(&current, &stream, &core.usage)
    }

    /// Does now what the first launch would have to: checks the graph, and has the driver make it ready to run.
    ///
    /// Calls: cuGraphInstantiateWithFlags
    pub fn prepare(&self) -> Result<()> {
        let core = self.state()?.whole()?.clone();
        core.contents.lock().prepare(&core.context.driver.enter()?, &core.context)
    }

    /// Its nodes, in the order that they were captured or added. Those within a child or a body are not among them.
    ///
    /// Returns: its nodes, in the order that they were captured or added
    /// Calls: cuGraphGetNodes, cuGraphNodeGetType
    pub fn list_nodes(&self) -> Result<Vec<GraphNode>> {
        let GraphState(core, body) = &*self.state()?;
        let contents = core.contents.lock();
        contents.check_has_nodes()?;
        let own = (0..contents.nodes.len()).filter(|index| contents.nodes[*index].body == *body);
        Ok(own.map(|index| GraphNode::of(core, &contents, index)).collect())
    }

    /// Returns: the graph in Graphviz's DOT language
    /// Calls: cuGraphDebugDotPrint
    pub fn to_dot(&self) -> Result<String> {
        let GraphState(core, body) = &*self.state()?;
        core.contents.lock().graph_of(*body)?.to_dot(&core.context.driver.enter()?)
    }

    /// Returns: the raw `CUgraph`, to be read and not changed. `update()` replaces it.
    pub fn get_handle(&self) -> u64 {
        self.peek(|GraphState(core, body)| core.contents.lock().graph_of(*body).map_or(0, driver::Graph::handle))
    }
}
