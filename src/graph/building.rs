//! Adds nodes to a graph. Each runs once the nodes in its `after` are done.

use std::sync::Arc;

use glib::Value;

use super::condition::{Added, Body, Condition};
use super::contents::Node;
use super::needs::{Need, unfit_for_body};
use super::{Graph, GraphNode};
use crate::driver::{self, Current, Fill, Flow, MOST_MEM_OPS, Region};
use crate::ffi::Class;
use crate::kernel::{Kernel, LaunchConfig, Plan};
use crate::memory::{Buffer, MemOp, MemoryUse, Span, Tensor, copy};
use crate::runtime::{ContextRef, Event, LentEvent, check_fits};
use crate::types::{PrefixError, Result};

/// What the nodes that are being added will need.
struct Needs<'a> {
    context: &'a ContextRef,
    all: Vec<Need>,
    /// These two are the nodes' own, since they can be changed.
    plan: Option<Arc<Plan>>,
    memory: Vec<MemoryUse>,
}

/// What has been added besides the last node.
#[derive(Default)]
struct Others {
    chain: Vec<driver::Node>,
    /// The kernel that reads a condition, which is not shown as a node.
    test: Option<driver::Node>,
    bodies: Vec<Body>,
}

impl Needs<'_> {
    fn memory(&mut self, span: Span, writes: bool) -> Result<Region> {
        span.check_access(self.context, writes)?;
        let region = span.region;
        self.all.extend(span.unfit_for_body().map(Need::TopLevel));
        self.memory.push(MemoryUse(span, writes));
        Ok(region)
    }

    fn event(&mut self, event: &Event, role: fn(LentEvent) -> Need) -> Result<Arc<driver::Event>> {
        let event = event.lend(self.context)?;
        self.all.push(role(event.clone()));
        Ok(event.handle)
    }
}

/// Adds a node for each of `steps`, each after the one before.
fn add_chain<T>(
    after: &[driver::Node],
    steps: impl IntoIterator<Item = T>,
    chain: &mut Vec<driver::Node>,
    mut add: impl FnMut(&[driver::Node], T) -> Result<driver::Node>,
) -> Result<()> {
    for step in steps {
        let node = add(chain.last().map_or(after, std::slice::from_ref), step)?;
        chain.push(node);
    }
    Ok(())
}

impl Graph {
    /// `gather` checks the arguments. `add` then adds one node, or a chain of them, and a failure leaves none.
    fn add<T>(
        &self,
        after: &[GraphNode],
        gather: impl FnOnce(&mut Needs) -> Result<T>,
        add: impl FnOnce(&driver::Graph, &Current, &[driver::Node], &mut T, &mut Others) -> Result<driver::Node>,
    ) -> Result<GraphNode> {
        let state = self.state()?;
        let (core, body) = (&state.0, state.1);
        core.context.driver.check_usable()?;
        let mut needs = Needs { context: &core.context, all: Vec::new(), plan: None, memory: Vec::new() };
        let mut gathered = gather(&mut needs)?;
        check_fits(body.is_some(), unfit_for_body(&needs.all))?;

        let (current, mut contents, mut others) =
            (core.context.driver.enter()?, core.contents.lock(), Others::default());
        let graph = contents.graph_of(body)?.borrow();
        let after = after.iter().map(|node| node.handle_in(&state, &contents)).collect::<Result<Vec<_>>>();
        let mut after = after.prefix_error("in after")?;
        after.sort_by_key(|node| node.handle());
        after.dedup();
        let nodes = add(&graph, &current, &after, &mut gathered, &mut others).and_then(|last| {
            others.chain.push(last);
            if let Some(test) = body.and_then(|body| contents.bodies[body].test) {
                graph.add_edge(&current, last, test, false)?;
            }
            let describe = |&handle| {
                let node = Node::new((handle, graph.type_of(&current, handle)?), body);
                Ok(Node { plan: needs.plan.clone(), memory: needs.memory.clone(), ..node })
            };
            others.chain.iter().map(describe).collect::<Result<Vec<_>>>()
        });
        let added = others.chain.iter().chain(&others.test);
        contents.nodes.extend(nodes.inspect_err(|_| added.for_each(|node| graph.remove(&current, *node)))?);
        contents.bodies.append(&mut others.bodies);
        contents.needs.append(&mut needs.all);
        (contents.executable, contents.summary) = Default::default();
        Ok(GraphNode::of(core, &contents, contents.nodes.len() - 1))
    }

    /// Adds a launch, with the checks of `Kernel.launch()`. It runs once the nodes in `after` are done.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @kernel: what to launch
    /// @config: the grid, the block and the rest of the launch's shape
    /// @args: a value for each of the kernel's parameters
    /// Returns: the new node
    /// Calls: cuGraphAddKernelNode, cuGraphKernelNodeSetAttribute
    pub fn add_kernel(
        &self,
        after: &[GraphNode],
        kernel: &Kernel,
        config: &LaunchConfig,
        args: &[Value],
    ) -> Result<GraphNode> {
        let gather = |needs: &mut Needs| {
            let plan = Arc::new(Plan::new(kernel, config, args)?);
            needs.context.check_same(plan.context(), "graph", "kernel")?;
            Ok(needs.plan.insert(plan).clone())
        };
        self.add(after, gather, |graph, current, after, plan, _| match plan.call() {
            Some(call) => graph.add_kernel(current, after, &call),
            None => graph.add_empty(current, after),
        })
    }

    /// Adds a copy of all of `source` to `destination`. They must be the same size, and must not overlap.
    ///
    /// From host to host it is two nodes, through as much device memory, and the second is returned.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @source: what to copy
    /// @destination: where the result goes
    /// Returns: the new node
    /// Calls: cuGraphAddMemcpyNode
    pub fn add_copy(&self, after: &[GraphNode], source: &Buffer, destination: &Buffer) -> Result<GraphNode> {
        let gather = |needs: &mut Needs| {
            let (to, from) = (needs.memory(destination.span()?, true)?, needs.memory(source.span()?, false)?);
            copy::check_apart(to, from)?;
            if !copy::must_bounce(to, from) {
                return Ok(vec![(to, from)]);
            }
            let bounce = needs.memory(Span::allocate_now(needs.context, to.size())?, true)?;
            Ok(vec![(bounce, from), (to, bounce)])
        };
        self.add(after, gather, |graph, current, after, steps, Others { chain, .. }| {
            add_chain(after, steps, chain, |after, (to, from)| graph.add_copy(current, after, *to, *from))?;
            chain.pop().map_or_else(|| graph.add_empty(current, after), Ok)
        })
    }

    fn add_fill_with(&self, after: &[GraphNode], buffer: &Buffer, fill: Fill) -> Result<GraphNode> {
        let gather = |needs: &mut Needs| needs.memory(buffer.span()?, true);
        self.add(after, gather, |graph, current, after, to, _| graph.add_fill(current, after, *to, fill))
    }

    /// Adds what `Buffer.fill()` does.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @buffer: the memory to fill
    /// @byte: what every byte becomes
    /// Returns: the new node
    /// Calls: cuGraphAddMemsetNode
    pub fn add_fill(&self, after: &[GraphNode], buffer: &Buffer, byte: u8) -> Result<GraphNode> {
        self.add_fill_with(after, buffer, Fill::Bits8(byte))
    }

    /// Adds what `Buffer.fill16()` does.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @buffer: the memory to fill
    /// @value: what to repeat
    /// Returns: the new node
    /// Calls: cuGraphAddMemsetNode
    pub fn add_fill16(&self, after: &[GraphNode], buffer: &Buffer, value: u16) -> Result<GraphNode> {
        self.add_fill_with(after, buffer, Fill::Bits16(value))
    }

    /// Adds what `Buffer.fill32()` does.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @buffer: the memory to fill
    /// @value: what to repeat
    /// Returns: the new node
    /// Calls: cuGraphAddMemsetNode
    pub fn add_fill32(&self, after: &[GraphNode], buffer: &Buffer, value: u32) -> Result<GraphNode> {
        self.add_fill_with(after, buffer, Fill::Bits32(value))
    }

    /// Adds what `Stream.batch_mem_op()` does. More than 255 become a chain of nodes, and the last is returned.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @ops: the operations, in the order that they run
    /// Returns: the new node
    /// Calls: cuGraphAddBatchMemOpNode
    pub fn add_batch_mem_op(&self, after: &[GraphNode], ops: &[&MemOp]) -> Result<GraphNode> {
        let gather = |needs: &mut Needs| {
            let (raw, blocking) =
                MemOp::prepare(ops, needs.context, true, |word, writes| needs.memory(word.clone(), writes).map(drop))?;
            needs.all.extend([Need::Blocking(blocking), Need::TopLevel("memory operations")]);
            Ok(raw)
        };
        self.add(after, gather, |graph, current, after, ops, Others { chain, .. }| {
            add_chain(after, ops.chunks_mut(MOST_MEM_OPS), chain, |after, batch| {
                graph.add_mem_ops(current, after, batch)
            })?;
            chain.pop().map_or_else(|| graph.add_empty(current, after), Ok)
        })
    }

    /// Adds a recording of `event`, which work outside the graph can wait for once the graph has been launched.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @event: the event, which the graph keeps
    /// Returns: the new node
    /// Calls: cuGraphAddEventRecordNode
    pub fn add_event_record(&self, after: &[GraphNode], event: &Event) -> Result<GraphNode> {
        self.add(
            after,
            |needs| needs.event(event, Need::Record),
            |graph, current, after, event, _| graph.add_record(current, after, event),
        )
    }

    /// Adds a wait for the work that `event` stands for at each launch.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @event: the event, which the graph keeps
    /// Returns: the new node
    /// Calls: cuGraphAddEventWaitNode
    pub fn add_event_wait(&self, after: &[GraphNode], event: &Event) -> Result<GraphNode> {
        self.add(
            after,
            |needs| needs.event(event, Need::Wait),
            |graph, current, after, event, _| graph.add_wait(current, after, event),
        )
    }

    /// Adds a copy of `child`, as it is now, as one node.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @child: the graph to copy
    /// Returns: the new node
    /// Calls: cuGraphClone, cuGraphAddChildGraphNode
    pub fn add_child(&self, after: &[GraphNode], child: &Graph) -> Result<GraphNode> {
        let gather = |needs: &mut Needs| {
            let child = child.state()?.whole()?.clone();
            needs.context.check_same(&child.context, "graph", "child")?;
            // Copied first, so that no two graphs are locked at once.
            let (all, copy) = child.copy_for_child(&child.context.driver.enter()?)?;
            needs.all = all;
            Ok(copy)
        };
        self.add(after, gather, |graph, current, after, child, _| graph.add_child(current, after, child))
    }

    fn add_conditional(&self, after: &[GraphNode], tensor: &Tensor, flow: Flow, cases: u32) -> Result<GraphNode> {
        let gather = |needs: &mut Needs| {
            Condition::new(needs.context, tensor, flow, cases).inspect(|condition| needs.all = condition.needs())
        };
        self.add(after, gather, |graph, current, after, condition, others| {
            let Added { conditional, test, node, bodies } = condition.add_to(current, graph, after, None)?;
            (others.test, others.bodies) = (Some(test), bodies);
            if let (Flow::While, [body]) = (flow, &mut others.bodies[..]) {
                let test = condition.add_test(current, &body.graph, &[], conditional);
                body.test = Some(test.inspect_err(|_| others.chain.push(node))?);
                body.awaited = Some(condition.span.clone());
            }
            Ok(node)
        })
    }

    /// Adds a loop, which repeats its body for as long as `condition` is not 0. It needs CUDA 12.4.
    ///
    /// Add the body's nodes to `GraphNode.get_body()`. The GPU reads the condition before each pass, the first too.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @condition: one integer or bool, which the body must write
    /// Returns: the new node
    /// Calls: cuGraphConditionalHandleCreate, cuGraphAddNode
    pub fn add_while(&self, after: &[GraphNode], condition: &Tensor) -> Result<GraphNode> {
        self.add_conditional(after, condition, Flow::While, 0)
    }

    /// Adds a branch. Its body 0 runs if `condition` is not 0, and else its body 1. They need CUDA 12.4 and 12.8.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @condition: one integer or bool
    /// Returns: the new node
    /// Calls: cuGraphConditionalHandleCreate, cuGraphAddNode
    pub fn add_if(&self, after: &[GraphNode], condition: &Tensor) -> Result<GraphNode> {
        self.add_conditional(after, condition, Flow::If, 0)
    }

    /// Adds a choice among `cases` bodies. It needs CUDA 12.8.
    ///
    /// @after: the nodes that must be done before this one starts
    /// @selector: one integer, which is the number of the body to run. With any other number, none runs.
    /// @cases: how many there are, from 1 to 4096
    /// Returns: the new node
    /// Calls: cuGraphConditionalHandleCreate, cuGraphAddNode
    pub fn add_switch(&self, after: &[GraphNode], selector: &Tensor, cases: u32) -> Result<GraphNode> {
        self.add_conditional(after, selector, Flow::Switch, cases)
    }

    /// Adds a node that does nothing, for others to wait for in place of all those in `after`.
    ///
    /// @after: the nodes that must be done before this one starts
    /// Returns: the new node
    /// Calls: cuGraphAddEmptyNode
    pub fn add_empty(&self, after: &[GraphNode]) -> Result<GraphNode> {
        self.add(after, |_| Ok(()), |graph, current, after, (), _| graph.add_empty(current, after))
    }
}
