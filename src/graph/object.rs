use std::sync::{Arc, Mutex};

use super::GraphNode;
use super::contents::{Contents, Core};
use crate::driver;
use crate::ffi::{Class, class};
use crate::runtime::{Context, Holding, Lease, Resource, Stream, Uses, resource};
use crate::types::{Locking, Result};

class! {
    /// Work with its dependencies, captured from streams or built node by node, and launched as one.
    ///
    /// It keeps all that it uses, even what has been closed since, and so does a launch in flight.
    #[extends(Resource)]
    pub struct Graph(GraphState);
}

pub(crate) struct GraphState(pub(super) Arc<Core>);

impl Holding for GraphState {
    fn lease(&self) -> &Lease {
        &self.0.lease
    }
}

impl Graph {
    pub(super) fn of(lease: &Lease, contents: Contents) -> Self {
        resource(GraphState(Arc::new(Core {
            handle: contents.graph.handle(),
            contents: Mutex::new(contents),
            uses: Uses::default(),
            lease: lease.clone(),
        })))
    }

    /// A graph with no nodes.
    pub fn new(context: &Context) -> Result<Self> {
        let lease = context.state()?;
        let graph = driver::Graph::new(&lease.driver.enter()?)?;
        Ok(Self::of(&lease, Contents::new(graph, Vec::new(), Vec::new())))
    }

    /// Queues all of the graph's work on `stream`. Until a node is added, its launches never overlap, on any streams.
    ///
    /// The first launch after a node was added takes longer; see `prepare()`.
    #[inline]
    pub fn launch(&self, stream: &Stream) -> Result<()> {
        let (GraphState(core), stream) = (&*self.state()?, stream.state()?);
        core.lease.check_same(&stream.lease, "graph", "stream")?;
        let queue = stream.enter()?;
        if queue.stream.is_capturing(&queue.current)? {
            let reason = "the stream is being captured, and a graph's launch cannot be; see Graph.add_child()";
            return Err(stream.capture_refusal(reason));
        }
        let mut contents = core.contents.locked();
        contents.note_use(&stream);
        let (executable, chores) = contents.ready(&queue.current, &core.lease)?;
        chores.recorded.iter().try_for_each(|event| event.prepare_to_record(&queue.current))?;
        core.uses.note(&core.lease, &stream);
        executable.launch(&queue.current, queue.stream)
    }

    /// Does now what the first launch would have to: checks the graph, and has the driver make it ready to run.
    pub fn prepare(&self) -> Result<()> {
        let GraphState(core) = &*self.state()?;
        core.contents.locked().ready(&core.lease.driver.enter()?, &core.lease).map(drop)
    }

    /// Its nodes, in the order that they were captured or added. Those within a child are not among them.
    pub fn list_nodes(&self) -> Result<Vec<GraphNode>> {
        let GraphState(core) = &*self.state()?;
        let contents = core.contents.locked();
        Ok((0..contents.nodes.len()).map(|index| GraphNode::of(core, &contents, index)).collect())
    }

    /// The graph in Graphviz's DOT language.
    pub fn to_dot(&self) -> Result<String> {
        let GraphState(core) = &*self.state()?;
        core.contents.locked().graph.to_dot(&core.lease.driver.enter()?)
    }

    /// The raw `CUgraph`, to be read and not changed.
    pub fn get_handle(&self) -> u64 {
        self.peek(|GraphState(core)| core.handle)
    }
}
