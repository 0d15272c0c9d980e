//! Changes one node. Launches that are queued already stay as they are, and so does a node whose change is refused.

use std::sync::Arc;

use glib::Value;

use super::GraphNode;
use super::contents::{Contents, Node};
use crate::driver::{Current, Fill, Step};
use crate::kernel::{LaunchConfig, Plan};
use crate::memory::{Buffer, MemoryUse, Span, copy};
use crate::runtime::{ContextRef, check_fits};
use crate::types::{Enumeration, GraphNodeType, Result, ensure, error};

struct Change<'a> {
    context: &'a ContextRef,
    current: &'a Current,
    contents: &'a mut Contents,
    index: usize,
}

impl Change<'_> {
    fn node(&mut self) -> &mut Node {
        &mut self.contents.nodes[self.index]
    }

    fn plan(&mut self) -> Result<&mut Arc<Plan>> {
        let plan = self.node().plan.as_mut();
        plan.ok_or_else(|| {
            error!(INVALID_VALUE, "the node is no launch of a Kernel, so it has no arguments and no grid; a formula changes by Graph.update()")
        })
    }

    fn set(&mut self, step: &Step) -> Result<()> {
        let (current, &mut Node { handle, context, .. }) = (self.current, self.node());
        current.within(context, || {
            self.contents.graph.set(current, handle, step)?;
            self.contents.follow(|executable| executable.set(current, handle, step));
            Ok(())
        })
    }

    fn set_plan(&mut self, plan: Plan) -> Result<Arc<Plan>> {
        plan.call().map_or(Ok(()), |call| self.set(&Step::Kernel(call)))?;
        Ok(std::mem::replace(self.plan()?, Arc::new(plan)))
    }

    /// Returns what has the old memory.
    fn set_memory(&mut self, kind: GraphNodeType, step: &Step, memory: Vec<MemoryUse>) -> Result<impl Sized + use<>> {
        let found = self.node().kind;
        let wanted = if kind == GraphNodeType::MEMCPY { "copy" } else { "fill" };
        ensure!(found == kind, INVALID_VALUE, "this is for a {wanted}, and the node is a {}", found.name());
        for MemoryUse(span, writes) in &memory {
            span.check_access(self.context, *writes)?;
            check_fits(self.node().body.is_some(), span.unfit_for_body())?;
            ensure!(span.region.size() > 0, INVALID_VALUE, "a node's buffer cannot become empty; see set_enabled()");
        }
        self.set(step)?;
        let is_revocable = self.node().memory.iter().chain(&memory).any(|MemoryUse(span, _)| span.is_revocable());
        Ok((std::mem::replace(&mut self.node().memory, memory), self.contents.note_altered(self.index, is_revocable)))
    }
}

impl GraphNode {
    /// What `change` returns is dropped once the graph's lock is open.
    fn change<T>(&self, change: impl FnOnce(&mut Change) -> Result<T>) -> Result<()> {
        let (core, index) = self.place()?;
        let (current, mut contents) = (core.context.driver.enter()?, core.contents.lock());
        contents.check_has_nodes()?;
        let outcome = change(&mut Change { context: &core.context, current: &current, contents: &mut contents, index });
        drop((contents, current));
        outcome.map(drop)
    }

    /// Replaces the kernel's argument at `index`, counted from 0, with the checks of a launch.
    ///
    /// Launches that are queued already keep the old one, and so does the node if the new one is refused.
    ///
    /// @index: the parameter's position, counted from 0
    /// @value: the new argument
    /// Calls: cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams
    pub fn set_arg(&self, index: u32, value: &Value) -> Result<()> {
        self.change(|change| {
            let (index, mut plan) = (index as usize, (**change.plan()?).clone());
            let old = plan.replace(index, plan.convert(index, value)?);
            let memory = || plan.arguments()[index].memory().chain(old.memory());
            let (has_memory, is_revocable) = (memory().next().is_some(), memory().any(|(span, _)| span.is_revocable()));
            let old_plan = change.set_plan(plan)?;
            Ok((old, old_plan, has_memory.then(|| change.contents.note_altered(change.index, is_revocable))))
        })
    }

    /// Gives a kernel's node another grid, block and amount of shared memory.
    ///
    /// @config: the new shape, whose cluster, priority and kind of launch are as they were
    /// Calls: cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams
    pub fn set_config(&self, config: &LaunchConfig) -> Result<()> {
        self.change(|change| {
            let plan = change.plan()?.reshaped(config)?;
            let is_empty = change.node().kind != GraphNodeType::KERNEL;
            ensure!(!is_empty, INVALID_VALUE, "the node was added with an empty grid, so it launches nothing");
            change.set_plan(plan)
        })
    }

    /// Gives a copy's node other buffers. They have one size, do not overlap, and are not both on the host.
    ///
    /// @source: what to copy
    /// @destination: where the result goes
    /// Calls: cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams
    pub fn set_copy(&self, source: &Buffer, destination: &Buffer) -> Result<()> {
        let (to, from) = (destination.span()?, source.span()?);
        copy::check_apart(to.region, from.region)?;
        ensure!(!copy::must_bounce(to.region, from.region), NOT_SUPPORTED, "one node cannot copy from host to host");
        let (step, memory) = (Step::Copy(to.region, from.region), vec![MemoryUse(to, true), MemoryUse(from, false)]);
        self.change(|change| change.set_memory(GraphNodeType::MEMCPY, &step, memory.clone()))
    }

    fn set_fill_with(&self, to: Span, fill: Fill) -> Result<()> {
        let (step, memory) = (Step::Fill(to.region, fill), vec![MemoryUse(to, true)]);
        self.change(|change| change.set_memory(GraphNodeType::MEMSET, &step, memory.clone()))
    }

    /// Has a fill's node do what `Buffer.fill()` does.
    ///
    /// @buffer: the memory to fill
    /// @byte: what every byte becomes
    /// Calls: cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams
    pub fn set_fill(&self, buffer: &Buffer, byte: u8) -> Result<()> {
        self.set_fill_with(buffer.span()?, Fill::Bits8(byte))
    }

    /// Has a fill's node do what `Buffer.fill16()` does.
    ///
    /// @buffer: the memory to fill
    /// @value: what to repeat
    /// Calls: cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams
    pub fn set_fill16(&self, buffer: &Buffer, value: u16) -> Result<()> {
        self.set_fill_with(buffer.span()?, Fill::Bits16(value))
    }

    /// Has a fill's node do what `Buffer.fill32()` does.
    ///
    /// @buffer: the memory to fill
    /// @value: what to repeat
    /// Calls: cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams
    pub fn set_fill32(&self, buffer: &Buffer, value: u32) -> Result<()> {
        self.set_fill_with(buffer.span()?, Fill::Bits32(value))
    }

    /// Switches a launch, a copy or a fill off, or on again. The nodes behind it still wait for those ahead of it.
    ///
    /// @enabled: whether later launches of the graph run it
    /// Calls: cuGraphNodeSetEnabled
    pub fn set_enabled(&self, enabled: bool) -> Result<()> {
        self.change(|change| {
            let (current, Node { handle, kind, is_enabled, .. }) = (change.current, change.node());
            ensure!(
                [GraphNodeType::KERNEL, GraphNodeType::MEMCPY, GraphNodeType::MEMSET].contains(kind),
                NOT_SUPPORTED,
                "only a launch, a copy or a fill can be switched off, and the node is a {}",
                kind.name()
            );
            let handle = *handle;
            *is_enabled = enabled;
            change.contents.follow(|executable| executable.set_enabled(current, handle, enabled));
            Ok(())
        })
    }

    /// Returns: whether launches of the graph run it
    pub fn is_enabled(&self) -> bool {
        self.place().is_ok_and(|(core, index)| core.contents.lock().nodes.get(index).is_some_and(|it| it.is_enabled))
    }
}
