//! Loops and branches in a capture.

use std::collections::HashSet;
use std::sync::Arc;

use super::condition::{Added, Body, Condition, check_can_end, require_else};
use super::needs::{Need, needs_of};
use crate::driver::{self, Conditional, Current, Flow, Node};
use crate::ffi::Class;
use crate::memory::Tensor;
use crate::runtime::{Capture, Move, Stream, StreamState, check_fits};
use crate::sync::{Mutex, rank};
use crate::types::{Enumeration, GraphNodeType, Result, bail, ensure, error};

/// What a capture has of conditional nodes.
#[derive(Default)]
pub(super) struct Structure {
    pub(super) bodies: Vec<Body>,
    /// The kernels that read the conditions, which are not shown as nodes.
    pub(super) tests: HashSet<Node>,
    /// The outermost is first.
    open: Vec<Open>,
}

/// A node whose end has yet to come.
struct Open {
    condition: Condition,
    conditional: Conditional,
    /// Positions in `Structure::bodies`: all of its own, and the one that is being captured.
    bodies: std::ops::Range<usize>,
    present: usize,
    /// How much the capture had kept before the body.
    kept: usize,
}

pub(super) fn structure_of(capture: &Capture) -> Arc<Mutex<Structure, rank::Contents>> {
    capture.extra()
}

fn word_for(flow: Flow) -> &'static str {
    match flow {
        Flow::If => "if",
        Flow::While => "while",
        Flow::Switch => "switch",
    }
}

/// Our own calls were refused as they came, so this finds another library's.
fn check_nodes(current: &Current, body: &driver::Graph) -> Result<()> {
    use GraphNodeType as T;
    let allowed = [T::KERNEL, T::MEMCPY, T::MEMSET, T::GRAPH, T::EMPTY, T::CONDITIONAL];
    let unfit = body.nodes(current)?.into_iter().find(|(_, kind)| !allowed.contains(kind));
    check_fits(true, unfit.map(|(_, kind)| format!("another library's {}", kind.name())).as_deref())
}

impl Structure {
    pub(super) fn check_all_ended(&self) -> Result<()> {
        let Some(open) = self.open.last() else { return Ok(()) };
        bail!(ILLEGAL_STATE, "begin_{0}() has had no end_{0}(), so the graph is dropped", word_for(open.condition.flow))
    }

    /// The body that is being captured, or with `outward` 1 the one around that.
    fn body(&self, outward: usize) -> Option<driver::Graph> {
        self.open.iter().rev().nth(outward).map(|open| self.bodies[open.present].graph.borrow())
    }

    fn innermost(&self, flow: Flow) -> Result<&Open> {
        let wanted = word_for(flow);
        let open = self.open.last().ok_or_else(|| error!(ILLEGAL_STATE, "there is no begin_{wanted}() before this"))?;
        let found = word_for(open.condition.flow);
        ensure!(
            found == wanted,
            ILLEGAL_STATE,
            "the innermost body is that of begin_{found}(); call end_{found}() first"
        );
        Ok(open)
    }
}

impl StreamState {
    fn begin_flow(&self, tensor: &Tensor, flow: Flow, cases: u32) -> Result<()> {
        let capture = self.capture_for_flow()?;
        let (condition, structure) = (Condition::new(&self.context, tensor, flow, cases)?, structure_of(&capture));
        capture.keep(condition.needs());
        let (mut structure, mut added) = (structure.lock(), None);
        self.move_capture(&capture, structure.body(0), |current, graph, ends| {
            let new = added.insert(condition.add_to(current, graph, ends, Some(self.driver_stream()))?);
            Ok(Move::In(new.bodies[0].graph.borrow()))
        })?;
        if let Some(Added { conditional, test, bodies, .. }) = added {
            let (first, kept) = (structure.bodies.len(), capture.with_kept(<[_]>::len));
            structure.open.push(Open {
                condition,
                conditional,
                bodies: first..first + bodies.len(),
                present: first,
                kept,
            });
            structure.tests.extend(bodies.iter().filter_map(|body| body.test).chain([test]));
            structure.bodies.extend(bodies);
        }
        Ok(())
    }

    fn begin_branch(&self, flow: Flow, index: u32) -> Result<()> {
        let capture = self.capture_for_flow()?;
        let structure = structure_of(&capture);
        let mut structure = structure.lock();
        let Open { bodies, present, .. } = structure.innermost(flow)?;
        let (next, count) = (bodies.start + index as usize, bodies.len());
        if flow == Flow::If {
            require_else()?;
            ensure!(next != *present, ILLEGAL_STATE, "this if has had its begin_else() already");
        }
        ensure!(next < bodies.end, INVALID_VALUE, "the switch has {count} cases, so there is no case {index}");
        ensure!(
            next >= *present,
            ILLEGAL_STATE,
            "case {index} comes after case {}; give them in order",
            present - bodies.start
        );
        if next != *present {
            self.move_capture(&capture, structure.body(0), |current, graph, _| {
                check_nodes(current, graph).map(|()| Move::Across(structure.bodies[next].graph.borrow()))
            })?;
            structure.open.last_mut().into_iter().for_each(|open| open.present = next);
        }
        Ok(())
    }

    fn end_flow(&self, flow: Flow) -> Result<()> {
        let capture = self.capture_for_flow()?;
        let structure = structure_of(&capture);
        let mut structure = structure.lock();
        let (&Open { ref condition, conditional, present, kept, .. }, mut test) = (structure.innermost(flow)?, None);
        if flow == Flow::While {
            let needs: Vec<_> = capture.with_kept(|all| all[kept..].iter().flat_map(needs_of).collect());
            check_can_end(&condition.span, needs.iter().flat_map(Need::memory))?;
        }
        self.move_capture(&capture, structure.body(0), |current, graph, ends| {
            check_nodes(current, graph)?;
            test = (flow == Flow::While).then(|| condition.add_test(current, graph, ends, conditional)).transpose()?;
            Ok(Move::Out(structure.body(1), structure.bodies[present].owner))
        })?;
        structure.open.pop();
        structure.tests.extend(test);
        structure.bodies[present].test = structure.bodies[present].test.or(test);
        Ok(())
    }
}

impl Stream {
    /// In a capture, begins a loop. The work up to `end_while()` is repeated for as long as `condition` is not 0.
    ///
    /// The GPU reads the condition before each pass, the first too. The body must write it, or the loop never ends.
    /// All of the capture's streams are in the body, and meet at its start and its end. It needs CUDA 12.4.
    ///
    /// @condition: one integer or bool
    /// Calls: cuGraphConditionalHandleCreate, cuGraphAddNode, cuStreamBeginCaptureToGraph
    pub fn begin_while(&self, condition: &Tensor) -> Result<()> {
        self.state()?.begin_flow(condition, Flow::While, 0)
    }

    /// Ends the body that `begin_while()` began.
    ///
    /// Calls: cuStreamBeginCaptureToGraph
    pub fn end_while(&self) -> Result<()> {
        self.state()?.end_flow(Flow::While)
    }

    /// In a capture, begins work that runs only if `condition` is not 0 when the GPU gets there. It needs CUDA 12.4.
    ///
    /// @condition: one integer or bool
    /// Calls: cuGraphConditionalHandleCreate, cuGraphAddNode, cuStreamBeginCaptureToGraph
    pub fn begin_if(&self, condition: &Tensor) -> Result<()> {
        self.state()?.begin_flow(condition, Flow::If, 0)
    }

    /// After `begin_if()`, begins the work that runs only if the condition was 0. It needs CUDA 12.8.
    ///
    /// Calls: cuStreamBeginCaptureToGraph
    pub fn begin_else(&self) -> Result<()> {
        self.state()?.begin_branch(Flow::If, 1)
    }

    /// Ends the body that `begin_if()` or `begin_else()` began.
    ///
    /// Calls: cuStreamBeginCaptureToGraph
    pub fn end_if(&self) -> Result<()> {
        self.state()?.end_flow(Flow::If)
    }

    /// In a capture, begins a choice among `cases` bodies, and begins case 0. It needs CUDA 12.8.
    ///
    /// @selector: one integer, which is the number of the case to run. With any other number, none runs.
    /// @cases: how many there are, from 1 to 4096
    /// Calls: cuGraphConditionalHandleCreate, cuGraphAddNode, cuStreamBeginCaptureToGraph
    pub fn begin_switch(&self, selector: &Tensor, cases: u32) -> Result<()> {
        self.state()?.begin_flow(selector, Flow::Switch, cases)
    }

    /// After `begin_switch()`, begins a case. They come in rising order, and one that is left out does nothing.
    ///
    /// @index: the case's number, from 0
    /// Calls: cuStreamBeginCaptureToGraph
    pub fn begin_case(&self, index: u32) -> Result<()> {
        self.state()?.begin_branch(Flow::Switch, index)
    }

    /// Ends the last case of `begin_switch()`.
    ///
    /// Calls: cuStreamBeginCaptureToGraph
    pub fn end_switch(&self) -> Result<()> {
        self.state()?.end_flow(Flow::Switch)
    }
}
