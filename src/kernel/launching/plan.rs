//! A launch that has been checked, and owns all that it needs: what a `Launch` and a graph's kernel node keep.

use std::sync::Arc;

use glib::Value;
use glib::prelude::ToValue;
use smallvec::SmallVec;

use super::argument::Memory;
use super::packing::{Packer, Used};
use super::refusal::Refusal;
use crate::driver::{Argument, Geometry, KernelCall, Node, StreamContext};
use crate::ffi::from_c::exactly;
use crate::ffi::{Class, Given};
use crate::image::{Binding, Surface, TensorMap, Texture};
use crate::kernel::loading::function::KernelState;
use crate::kernel::{Kernel, LaunchConfig};
use crate::memory::{Buffer, Span, Tensor};
use crate::runtime::{Capture, ContextRef, StreamState};
use crate::types::{Result, ensure, error};

#[derive(Clone)]
pub(crate) struct Plan {
    arguments: Vec<Bound>,
    geometry: Geometry,
    kernel: Arc<KernelState>,
}

/// What a launch leaves with the capture that it went into.
pub(crate) struct CapturedLaunch(pub(crate) Option<(Node, StreamContext)>, pub(crate) Arc<Plan>);

/// A converted argument that owns what it refers to.
#[derive(Clone)]
pub(crate) struct Bound {
    argument: Argument<Box<[u8]>>,
    memory: SmallVec<[Kept; 1]>,
}

#[derive(Clone)]
struct Kept {
    span: Span,
    /// A graph has no use for it.
    passed: Option<Passed>,
    /// A graph must keep a texture's object even once that is closed.
    _binding: Option<Arc<Binding>>,
    writes: bool,
}

/// The object that the user passed.
#[derive(Clone)]
enum Passed {
    Buffer(Buffer),
    Tensor(Tensor),
    Texture(Texture),
    Surface(Surface),
    TensorMap(TensorMap),
}

impl Passed {
    fn of(value: &Value) -> Option<Self> {
        let Given::Object(object) = Given::read(value) else { return None };
        let memory = exactly(object).cloned().map(Self::Tensor).or_else(|| exactly(object).cloned().map(Self::Buffer));
        memory
            .or_else(|| exactly(object).cloned().map(Self::Texture))
            .or_else(|| exactly(object).cloned().map(Self::Surface))
            .or_else(|| exactly(object).cloned().map(Self::TensorMap))
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Buffer(buffer) => buffer.to_value(),
            Self::Tensor(tensor) => tensor.to_value(),
            Self::Texture(texture) => texture.to_value(),
            Self::Surface(surface) => surface.to_value(),
            Self::TensorMap(map) => map.to_value(),
        }
    }

    #[inline(always)]
    fn is_open(&self) -> bool {
        match self {
            Self::Buffer(buffer) => buffer.slot().is_open(),
            Self::Tensor(tensor) => tensor.slot().is_open(),
            Self::Texture(texture) => texture.slot().is_open(),
            Self::Surface(surface) => surface.slot().is_open(),
            Self::TensorMap(map) => map.slot().is_open(),
        }
    }
}

impl Bound {
    pub(in crate::kernel) fn new(kernel: &KernelState, index: usize, value: &Value) -> Result<Self> {
        kernel.context.driver.check_usable()?;
        let (name, parameters, mut packer) = (&kernel.function.name, kernel.parameters(), Packer::new(kernel, None));
        let parameter = parameters.get(index).ok_or_else(|| {
            error!(INVALID_VALUE, "{name} takes {} arguments, so none has the index {index}", parameters.len())
        })?;
        packer.push(index, parameter, value)?;
        let keep = |Used { memory, writes, value }: &Used| {
            let _binding = if let Memory::Image(binding) = memory { Some(binding.clone()) } else { None };
            let passed = Passed::of(value).ok_or_else(|| error!(INTERNAL, "memory came from no object"))?;
            Ok(Kept { span: memory.used_span()?, passed: Some(passed), _binding, writes: *writes })
        };
        Ok(Self {
            argument: Argument::Bytes(packer.bytes[..].into()),
            memory: packer.used.iter().map(keep).collect::<Result<_>>()?,
        })
    }

    /// The memory, and whether the kernel may write to each piece.
    #[inline(always)]
    pub(crate) fn memory(&self) -> impl Iterator<Item = (&Span, bool)> {
        self.memory.iter().map(|kept| (&kept.span, kept.writes))
    }
}

impl Plan {
    pub(crate) fn new(kernel: &Kernel, config: &LaunchConfig, args: &[Value]) -> Result<Self> {
        let kernel = kernel.state()?.clone();
        kernel.context.driver.check_usable()?;
        kernel.parameters_for(args)?;
        let arguments = args.iter().enumerate().map(|(index, value)| Bound::new(&kernel, index, value));
        let arguments = arguments.collect::<Result<_>>()?;
        Ok(Self { arguments, geometry: kernel.checked_geometry(config)?, kernel })
    }

    /// For a graph's node, of which only the grid, the block and the shared memory can change.
    pub(crate) fn reshaped(&self, config: &LaunchConfig) -> Result<Self> {
        let (old, new) = (&self.geometry, self.kernel.checked_geometry(config)?);
        ensure!(new.grid[0] > 0, INVALID_VALUE, "a node's grid cannot become empty; see set_enabled()");
        ensure!(
            (old.cluster, old.cooperative, old.dependent, old.priority)
                == (new.cluster, new.cooperative, new.dependent, new.priority),
            INVALID_VALUE,
            "only a node's grid, block and shared memory can change, so give the rest of its configuration as it was"
        );
        Ok(Self { geometry: new, ..self.clone() })
    }

    /// It does not keep the program's objects, so the capture can reuse the memory of those that are dropped.
    fn for_graph(&self, capture: &Capture) -> Self {
        let mut plan = self.clone();
        for kept in plan.arguments.iter_mut().flat_map(|bound| &mut bound.memory) {
            (kept.span, kept.passed) = (kept.span.for_graph(capture), None);
        }
        plan
    }

    pub(crate) fn has_priority(&self) -> bool {
        self.geometry.priority.is_some()
    }

    pub(in crate::kernel) fn kernel(&self) -> &Arc<KernelState> {
        &self.kernel
    }

    pub(crate) fn context(&self) -> &ContextRef {
        &self.kernel.context
    }

    pub(crate) fn kernel_name(&self) -> &str {
        &self.kernel.function.name
    }

    pub(crate) fn arguments(&self) -> &[Bound] {
        &self.arguments
    }

    /// All the memory that a run uses, and whether it may write to each piece.
    pub(crate) fn memory(&self) -> impl Iterator<Item = (&Span, bool)> {
        self.arguments.iter().flat_map(Bound::memory).chain(self.kernel.code.used_variables())
    }

    /// Checks a value for the parameter at `index`.
    pub(crate) fn convert(&self, index: usize, value: &Value) -> Result<Bound> {
        Bound::new(&self.kernel, index, value)
    }

    /// `bound` was converted for this `index`. Returns the old one.
    pub(crate) fn replace(&mut self, index: usize, bound: Bound) -> Bound {
        std::mem::replace(&mut self.arguments[index], bound)
    }

    /// `None` for an empty grid, which launches nothing.
    pub(crate) fn call(&self) -> Option<KernelCall<'_>> {
        let arguments = self.arguments.iter().map(|bound| &bound.argument).collect();
        let call = KernelCall { function: self.kernel.function.handle, geometry: &self.geometry, arguments };
        (self.geometry.grid[0] > 0).then_some(call)
    }

    #[inline(always)]
    pub(in crate::kernel) fn run(self: Arc<Self>, stream: &StreamState) -> Result<()> {
        let (kernel, name) = (&self.kernel, self.kernel_name());
        kernel.check_stream(stream)?;
        for (index, bound) in self.arguments.iter().enumerate() {
            for Kept { span, passed, writes, .. } in &bound.memory {
                let Some(passed) = passed else { continue };
                ensure!(
                    passed.is_open(),
                    CLOSED,
                    "argument {} (index {index}) of {name} is closed; replace it with set_arg()",
                    index + 1
                );
                // A device's access to a pool or a mapping can have changed since the check.
                if let Err(denial) = span.admits(&kernel.context, *writes) {
                    let parameter = &kernel.parameters()[index];
                    return Err(kernel.blame(
                        index,
                        parameter,
                        Refusal::Denied(denial).explain(parameter, &passed.to_value()),
                    ));
                }
            }
        }
        let arguments = self.arguments.iter().map(|bound| &bound.argument);
        let accesses = || self.arguments.iter().flat_map(Bound::memory).map(|(span, writes)| span.access(writes));
        kernel.queue(stream, &self.geometry, arguments, accesses, |submission| {
            // Kept before the stream's lock opens, or another thread could end the capture without it.
            if let Some(capture) = submission.capture() {
                let (current, stream) = (kernel.context.driver.enter().ok(), submission.stream());
                let node = current.and_then(|current| match stream.capture_dependencies(&current).ok()?[..] {
                    [node] => Some((node, stream.own_context(&current).ok()?)),
                    _ => None,
                });
                capture.keep(CapturedLaunch(node, Arc::new(self.for_graph(capture))));
            }
            Ok(())
        })
    }
}
