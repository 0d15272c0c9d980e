use std::sync::{Arc, Mutex};

use glib::Value;
use glib::prelude::ToValue;

use super::argument::Refusal;
use super::function::KernelState;
use super::{Kernel, LaunchConfig, argument};
use crate::driver::{Argument, Geometry};
use crate::ffi::from_c::exactly;
use crate::ffi::{Class, Given, class};
use crate::memory::{Buffer, Span, Tensor};
use crate::runtime::{Holding, Lease, Resource, Stream, resource};
use crate::types::{Locking, Result, ensure, error};

class! {
    /// A kernel with its configuration and arguments, checked once and ready to be run again and again.
    ///
    /// It keeps its arguments' memory until it is closed. Running it after one of them was closed is an error.
    #[extends(Resource)]
    pub struct Launch(LaunchState);
}

pub(crate) struct LaunchState {
    config: LaunchConfig,
    geometry: Geometry,
    /// A run takes a share and lets the lock go, since a launch can wait.
    arguments: Mutex<Arc<Vec<Bound>>>,
    kernel: Arc<KernelState>,
}

/// A converted argument that owns what it refers to.
#[derive(Clone)]
struct Bound {
    argument: Argument<Box<[u8]>>,
    memory: Option<(Span, Passed)>,
    writes: bool,
}

/// The object that the user passed.
#[derive(Clone)]
enum Passed {
    Buffer(Buffer),
    Tensor(Tensor),
}

impl Holding for LaunchState {
    fn lease(&self) -> &Lease {
        &self.kernel.lease
    }
}

impl Passed {
    fn of(value: &Value) -> Option<Self> {
        let Given::Object(object) = Given::read(value) else { return None };
        exactly(object).cloned().map(Self::Tensor).or_else(|| exactly(object).cloned().map(Self::Buffer))
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Buffer(buffer) => buffer.to_value(),
            Self::Tensor(tensor) => tensor.to_value(),
        }
    }

    #[inline(always)]
    fn is_open(&self) -> bool {
        match self {
            Self::Buffer(buffer) => buffer.slot().is_open(),
            Self::Tensor(tensor) => tensor.slot().is_open(),
        }
    }
}

impl Bound {
    fn new(kernel: &KernelState, index: usize, value: &Value) -> Result<Self> {
        let (name, parameters, mut span) = (&kernel.function.name, kernel.parameters(), None);
        let parameter = parameters.get(index).ok_or_else(|| {
            error!(INVALID_VALUE, "{name} takes {} arguments, so none has the index {index}", parameters.len())
        })?;
        let argument =
            match argument::convert(parameter, value, &kernel.lease, |memory| span = Some(memory.span().clone())) {
                Ok(Argument::Bits(bits)) => Argument::Bits(bits),
                Ok(Argument::Bytes(bytes)) => Argument::Bytes(bytes.into()),
                Err(refusal) => return Err(kernel.refuse(index, parameter, value, refusal)),
            };
        Ok(Self { argument, memory: span.zip(Passed::of(value)), writes: parameter.writes() })
    }
}

impl Kernel {
    /// Checks a launch now, and keeps it to be run later. That saves converting the arguments each time.
    pub fn bind(&self, config: &LaunchConfig, args: &[Value]) -> Result<Launch> {
        let kernel = self.state()?.clone();
        kernel.lease.driver.check_usable()?;
        kernel.parameters_for(args)?;
        let arguments = args.iter().enumerate().map(|(index, value)| Bound::new(&kernel, index, value));
        let arguments = Mutex::new(Arc::new(arguments.collect::<Result<_>>()?));
        let geometry = config.geometry(kernel.function.max_threads)?;
        kernel.check_geometry(&geometry)?;
        kernel.function.allow_shared_memory(&kernel.lease, geometry.shared_memory)?;
        Ok(resource(LaunchState { config: config.clone(), geometry, arguments, kernel }))
    }
}

impl Launch {
    /// Queues the kernel on `stream`.
    #[inline]
    pub fn run(&self, stream: &Stream) -> Result<()> {
        let (launch, stream) = (self.state()?, stream.state()?);
        launch.kernel.check_stream(&stream)?;
        let (name, arguments) = (&launch.kernel.function.name, launch.arguments.locked().clone());
        for (index, bound) in arguments.iter().enumerate() {
            if let Some((span, passed)) = &bound.memory {
                ensure!(
                    passed.is_open(),
                    CLOSED,
                    "argument {} (index {index}) of {name} is closed; replace it with set_arg()",
                    index + 1
                );
                // A device's access to a pool or a mapping can have changed since the check.
                if let Err(denial) = span.admits(&launch.kernel.lease, bound.writes) {
                    let parameter = &launch.kernel.parameters()[index];
                    return Err(launch.kernel.refuse(index, parameter, &passed.to_value(), Refusal::Denied(denial)));
                }
                span.note_use(&stream);
            }
        }
        launch.kernel.queue(&stream, &launch.geometry, arguments.iter().map(|bound| &bound.argument))
    }

    /// Replaces the argument at `index`, counted from 0, for later runs. If it is refused, the old one stays.
    pub fn set_arg(&self, index: u32, value: &Value) -> Result<()> {
        let launch = self.state()?;
        launch.kernel.lease.driver.check_usable()?;
        let bound = Bound::new(&launch.kernel, index as usize, value)?;
        // The old one is dropped after the lock is.
        let _old = std::mem::replace(&mut Arc::make_mut(&mut launch.arguments.locked())[index as usize], bound);
        Ok(())
    }

    /// The name of the kernel.
    pub fn get_kernel_name(&self) -> Option<String> {
        self.peek(|launch| Some(launch.kernel.function.name.clone()))
    }

    /// The configuration that it runs with.
    pub fn get_config(&self) -> Option<LaunchConfig> {
        self.peek(|launch| Some(launch.config.clone()))
    }
}
