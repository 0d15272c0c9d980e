//! Conditional nodes whose condition is a tensor. A kernel of ours reads that, and sets the driver's handle.

use std::sync::Arc;

use super::needs::Need;
use crate::driver::{self, Conditional, Current, Flow, Geometry, KernelCall, Node, require_driver};
use crate::ffi::Class;
use crate::kernel::{Builtin, Source, Words, get_nvrtc_version};
use crate::memory::{MemoryUse, Span, Tensor};
use crate::runtime::ContextRef;
use crate::types::{DataType, Result, ensure, error};

const MOST_CASES: u32 = 4096;
const FIRST_NVRTC: i32 = 12030;
const FIRST_WITH_IF_AND_WHILE: i32 = 12040;
const FIRST_WITH_ELSE_AND_SWITCH: i32 = 12080;

/// A conditional node's own graph.
pub(super) struct Body {
    pub(super) graph: driver::Graph,
    pub(super) owner: Node,
    /// In a loop, the kernel that tests the condition again. It runs behind all the other nodes.
    pub(super) test: Option<Node>,
    /// In a loop that is being built, the condition.
    pub(super) awaited: Option<Span>,
}

pub(super) struct Condition {
    pub(super) flow: Flow,
    bodies: u32,
    pub(super) span: Span,
    is_signed: bool,
    kernel: Arc<Builtin>,
}

/// What `Condition::add_to` has added.
pub(super) struct Added {
    pub(super) conditional: Conditional,
    /// The kernel ahead of the node.
    pub(super) test: Node,
    pub(super) node: Node,
    pub(super) bodies: Vec<Body>,
}

/// `memory` is all that a loop's body uses, and whether it writes each piece.
pub(super) fn check_can_end<'a>(condition: &Span, mut memory: impl Iterator<Item = (&'a Span, bool)>) -> Result<()> {
    ensure!(
        !condition.is_fully_tracked() || memory.any(|(span, writes)| writes && span.region.overlaps(condition.region)),
        INVALID_VALUE,
        "the loop's body never writes its condition, so the loop could not end; write that very tensor, as map_into() \
         does. If something else writes it, give the loop its view_unordered()"
    );
    Ok(())
}

pub(super) fn require_else() -> Result<()> {
    require_driver(FIRST_WITH_ELSE_AND_SWITCH, "an else")
}

impl Condition {
    /// Makes every check. Only a switch has `cases`.
    pub(super) fn new(context: &ContextRef, tensor: &Tensor, flow: Flow, cases: u32) -> Result<Self> {
        context.driver.check_usable()?;
        let bodies = match flow {
            Flow::While => require_driver(FIRST_WITH_IF_AND_WHILE, "a while loop").map(|()| 1)?,
            Flow::If => {
                require_driver(FIRST_WITH_IF_AND_WHILE, "an if").map(|()| 1 + u32::from(require_else().is_ok()))?
            }
            Flow::Switch => require_driver(FIRST_WITH_ELSE_AND_SWITCH, "a switch").map(|()| cases)?,
        };
        ensure!((1..=MOST_CASES).contains(&bodies), INVALID_VALUE, "a switch has 1 to {MOST_CASES} cases, not {cases}");
        let tensor = tensor.state()?;
        let (dtype, limits) = (tensor.layout.dtype, tensor.layout.dtype.limits());
        ensure!(
            tensor.layout.size == dtype.size() && (limits.is_some() || dtype == DataType::BOOL),
            INVALID_VALUE,
            "the condition is {dtype} of shape {:?}, and must be one integer or bool; compute one with an Expression",
            tensor.layout.shape
        );
        ensure!(tensor.address() % dtype.size() == 0, INVALID_VALUE, "the condition's address is not aligned");
        let (span, is_signed) = (tensor.used_span()?, limits.is_some_and(|(least, _)| least < 0));
        span.check_access(context, false)?;
        let source = Source { text: include_str!("condition.cu").into(), kernels: &["test_condition"] };
        let kernel = source.get(context).map_err(|failure| match get_nvrtc_version() {
            Ok(version @ ..FIRST_NVRTC) => {
                error!(NOT_SUPPORTED, "loops and branches need NVRTC 12.3, and this one is 12.{}", version % 1000 / 10)
            }
            _ => failure,
        })?;
        Ok(Self { flow, bodies, span, is_signed, kernel })
    }

    pub(super) fn needs(&self) -> Vec<Need> {
        vec![Need::Memory(MemoryUse(self.span.clone(), false)), Need::Code(self.kernel.clone())]
    }

    /// Adds the kernel that reads the tensor.
    pub(super) fn add_test(
        &self,
        current: &Current,
        graph: &driver::Graph,
        after: &[Node],
        of: Conditional,
    ) -> Result<Node> {
        let (region, cases) = (self.span.region, if self.flow == Flow::Switch { self.bodies } else { 0 });
        let words = Words::of([of.handle, region.address(), region.size(), self.is_signed.into(), cases.into()]);
        let add = |call: &KernelCall| current.within(of.context, || graph.add_kernel(current, after, call));
        self.kernel.with_call(0, Geometry::new(1, 1), &words, add)
    }

    /// A loop's body has no test yet. `stream` is the one that will capture the bodies, if any.
    pub(super) fn add_to(
        &self,
        current: &Current,
        graph: &driver::Graph,
        after: &[Node],
        stream: Option<&driver::Stream>,
    ) -> Result<Added> {
        let conditional = Conditional::new(current, graph, stream)?;
        let test = self.add_test(current, graph, after, conditional)?;
        let added = conditional.add_to(current, graph, &[test], (self.flow, self.bodies));
        let (node, bodies) = added.inspect_err(|_| graph.remove(current, test))?;
        let mut bodies: Vec<_> =
            bodies.into_iter().map(|graph| Body { graph, owner: node, test: None, awaited: None }).collect();
        // Drivers before 12.8 cannot have an empty body, and one more test does no harm.
        if let (Flow::If, [body]) = (self.flow, &mut bodies[..]) {
            let padding = self.add_test(current, &body.graph, &[], conditional);
            body.test =
                Some(padding.inspect_err(|_| [node, test].into_iter().for_each(|it| graph.remove(current, it)))?);
        }
        Ok(Added { conditional, test, node, bodies })
    }
}
