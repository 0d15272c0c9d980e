use std::sync::{Arc, Mutex};

use glib::Value;
use smallvec::SmallVec;

use super::argument::{self, Memory, Refusal};
use super::function::KernelState;
use super::listing::type_names;
use super::parameter::Parameter;
use super::{Kernel, LaunchConfig};
use crate::driver::{Argument, Geometry, INLINE_ARGUMENTS};
use crate::ffi::{Class, Given, KeptValue, class};
use crate::runtime::{Holding, Lease, Resource, Stream, StreamState, resource};
use crate::types::{DeviceAttribute, Error, ErrorCode, Locking, Result, ensure, error};

class! {
    /// A kernel with its configuration and arguments, ready to be run again and again.
    ///
    /// It keeps its arguments alive. Running it after one of them was closed is an error.
    #[extends(Resource)]
    pub struct Launch(LaunchState);
}

pub(crate) struct LaunchState {
    config: LaunchConfig,
    values: Mutex<Vec<KeptValue>>,
    kernel: Arc<KernelState>,
}

impl Holding for LaunchState {
    fn lease(&self) -> &Lease {
        &self.kernel.lease
    }
}

impl KernelState {
    #[inline(always)]
    fn parameters_for(&self, values: &[Value]) -> Result<&[Parameter]> {
        let (name, parameters) = (&self.function.name, self.parameters());
        let (wanted, given) = (parameters.len(), values.len());
        ensure!(
            wanted == given,
            INVALID_VALUE,
            "{name}({}) takes {wanted} arguments, not {given}",
            type_names(parameters).join(", ")
        );
        Ok(parameters)
    }

    #[inline(always)]
    fn convert<'a>(
        &self,
        index: usize,
        parameter: &Parameter,
        value: &'a Value,
        keep: impl FnOnce(Memory<'a>),
    ) -> Result<Argument<'a>> {
        let converted = argument::convert(parameter, Given::read(value), &self.lease, keep);
        converted.map_err(|refusal| self.refuse(index, parameter, value, refusal))
    }

    #[cold]
    #[inline(never)]
    fn refuse(&self, index: usize, parameter: &Parameter, value: &Value, refusal: Refusal) -> Error {
        let (position, kernel, declared) = (index + 1, &self.function.name, &parameter.name);
        let failure = refusal.explain(parameter, Given::read(value));
        failure.while_doing(format_args!("argument {position} (index {index}) of {kernel} is {declared}"))
    }

    fn launch(&self, stream: &StreamState, config: &LaunchConfig, values: &[Value]) -> Result<()> {
        self.lease.driver.check_usable()?;
        self.lease.check_same(&stream.lease, "kernel", "stream")?;
        let mut arguments = SmallVec::<[Argument; INLINE_ARGUMENTS]>::new();
        let mut borrowed = SmallVec::<[Memory; INLINE_ARGUMENTS]>::new();
        for (index, (parameter, value)) in self.parameters_for(values)?.iter().zip(values).enumerate() {
            arguments.push(self.convert(index, parameter, value, |memory| borrowed.push(memory))?);
        }
        let geometry = config.geometry(self.function.max_threads)?;
        if geometry.grid[0] == 0 {
            return Ok(());
        }
        for memory in &borrowed {
            memory.span().note_use(stream);
        }

        let queue = stream.enter()?;
        self.function.allow_shared_memory(&queue.current, self.lease.driver.device, geometry.shared_memory)?;
        let launched = self.function.handle.launch(&queue.current, queue.stream, &geometry, &arguments);
        launched.map_err(|failure| self.diagnose(failure, &geometry))
    }

    /// The driver checks the geometry anyway, so a launch looks at it only to say what was wrong.
    #[cold]
    fn diagnose(&self, failure: Error, geometry: &Geometry) -> Error {
        let vague = [ErrorCode::INVALID_VALUE, ErrorCode::LAUNCH_OUT_OF_RESOURCES, ErrorCode::NOT_SUPPORTED];
        let (name, Geometry { grid, block, .. }) = (&self.function.name, geometry);
        let cause = vague.contains(&failure.code()).then(|| self.check_geometry(geometry).err()).flatten();
        cause.unwrap_or_else(|| {
            failure.while_doing(format_args!("launching {name} with the grid {grid:?} and the block {block:?}"))
        })
    }

    #[cold]
    fn check_geometry(&self, geometry: &Geometry) -> Result<()> {
        use DeviceAttribute as A;
        let (device, name, most) = (self.lease.driver.device, &self.function.name, self.function.max_threads);
        let Geometry { grid, block, cluster, cooperative, .. } = geometry;
        let threads: u128 = block.iter().map(|length| u128::from(*length)).product();
        ensure!(
            threads <= most.into(),
            INVALID_VALUE,
            "the block {block:?} has {threads} threads, and {name} can have at most {most}"
        );
        let limits = [
            ("block", block, [A::MAX_BLOCK_DIM_X, A::MAX_BLOCK_DIM_Y, A::MAX_BLOCK_DIM_Z]),
            ("grid", grid, [A::MAX_GRID_DIM_X, A::MAX_GRID_DIM_Y, A::MAX_GRID_DIM_Z]),
        ];
        for (what, shape, attributes) in limits {
            for ((length, attribute), axis) in shape.iter().zip(attributes).zip(['x', 'y', 'z']) {
                let most = device.attribute(attribute)? as u32;
                ensure!(
                    *length <= most,
                    INVALID_VALUE,
                    "the {what} {shape:?} of {name} is too large: this GPU allows {most} along {axis}"
                );
            }
        }
        ensure!(
            cluster.is_none() || device.attribute(A::CLUSTER_LAUNCH)? != 0,
            NOT_SUPPORTED,
            "this GPU has no clusters; they need sm_90"
        );
        ensure!(
            !cooperative || device.attribute(A::COOPERATIVE_LAUNCH)? != 0,
            NOT_SUPPORTED,
            "this GPU has no cooperative launches"
        );
        Ok(())
    }
}

impl Kernel {
    /// Queues the kernel on `stream`.
    ///
    /// Each argument is converted to the type that the kernel declares. If one cannot be, nothing is launched.
    pub fn launch(&self, stream: &Stream, config: &LaunchConfig, args: &[Value]) -> Result<()> {
        self.state()?.launch(&*stream.state()?, config, args)
    }

    /// Checks a launch now, and keeps it to be run later. That saves handing the arguments over each time.
    pub fn bind(&self, config: &LaunchConfig, args: &[Value]) -> Result<Launch> {
        let kernel = self.state()?.clone();
        let (current, geometry) = (kernel.lease.driver.enter()?, config.geometry(kernel.function.max_threads)?);
        for (index, (parameter, value)) in kernel.parameters_for(args)?.iter().zip(args).enumerate() {
            kernel.convert(index, parameter, value, drop)?;
        }
        kernel.check_geometry(&geometry)?;
        kernel.function.allow_shared_memory(&current, kernel.lease.driver.device, geometry.shared_memory)?;
        Ok(resource(LaunchState {
            config: config.clone(),
            values: Mutex::new(args.iter().map(KeptValue::new).collect()),
            kernel,
        }))
    }
}

impl Launch {
    /// Queues the kernel on `stream`.
    pub fn run(&self, stream: &Stream) -> Result<()> {
        let (launch, stream) = (self.state()?, stream.state()?);
        // Before the lock, which a thread of the parent process may have held at a fork.
        launch.kernel.lease.driver.check_usable()?;
        launch.kernel.launch(&stream, &launch.config, KeptValue::as_values(&launch.values.locked()))
    }

    /// Replaces the argument at `index`, counted from 0, for later runs. If it is refused, the old one stays.
    pub fn set_arg(&self, index: u32, value: &Value) -> Result<()> {
        let (launch, index) = (self.state()?, index as usize);
        let (kernel, parameters) = (&launch.kernel, launch.kernel.parameters());
        kernel.lease.driver.check_usable()?;
        let parameter = parameters.get(index).ok_or_else(|| {
            error!(
                INVALID_VALUE,
                "{} takes {} arguments, so none has the index {index}",
                kernel.function.name,
                parameters.len()
            )
        })?;
        kernel.convert(index, parameter, value, drop)?;
        // The old one is dropped after the lock is.
        let _old = std::mem::replace(&mut launch.values.locked()[index], KeptValue::new(value));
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
