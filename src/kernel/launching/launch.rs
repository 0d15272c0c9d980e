//! The path of a launch. It is tuned: measure any change with `scripts/bench`.

use std::sync::Arc;

use glib::Value;
use smallvec::SmallVec;

use super::argument::{self, Memory};
use crate::driver::{Argument, Geometry, INLINE_ARGUMENTS};
use crate::ffi::Class;
use crate::kernel::loading::function::KernelState;
use crate::kernel::signature::listing::type_names;
use crate::kernel::signature::parameter::Parameter;
use crate::kernel::{Kernel, LaunchConfig, Plan};
use crate::runtime::{Access, Accesses, Blocking, Capture, Stream, StreamState, Submission};
use crate::types::{DeviceAttribute, Error, ErrorCode, Result, ensure};

/// An argument, with the memory that it borrows until the launch is queued.
pub(in crate::kernel) type Converted<'a> = (Argument<&'a [u8]>, Option<Memory<'a>>);

struct Arguments<'a, 'b>(&'a [Converted<'b>], &'a [Parameter]);

impl<'a> Accesses<'a> for Arguments<'a, '_> {
    #[inline(always)]
    fn all(&self, mut test: impl FnMut(Access<'a>) -> bool) -> bool {
        for ((_, memory), parameter) in self.0.iter().zip(self.1) {
            if let Some(memory) = memory
                && !test(memory.access(parameter))
            {
                return false;
            }
        }
        true
    }
}

impl Kernel {
    /// Queues the kernel on `stream`.
    ///
    /// Each argument is converted to the type that the kernel declares. If one cannot be, nothing is launched.
    ///
    /// @stream: the stream that the work is queued on
    /// @config: the grid, the block and the rest of the launch's shape
    /// @args: a value for each of the kernel's parameters
    /// Calls: cuLaunchKernelEx
    #[inline]
    pub fn launch(&self, stream: &Stream, config: &LaunchConfig, args: &[Value]) -> Result<()> {
        let (kernel, object, stream) = (self.state()?, stream, stream.state()?);
        kernel.check_stream(&stream)?;
        if stream.context.has_captures() {
            return self.launch_beside_capture(object, config, args);
        }
        let mut converted = SmallVec::<[Converted; INLINE_ARGUMENTS]>::new();
        let parameters = kernel.parameters_for(args)?;
        for (parameter, value) in parameters.iter().zip(args) {
            let mut borrowed = None;
            match argument::convert(
                parameter,
                value,
                &kernel.context,
                #[inline(always)]
                |memory| std::mem::forget(borrowed.replace(memory)),
            ) {
                Ok(argument) => converted.push((argument, borrowed)),
                Err(_) => return self.launch_packed(object, config, args),
            }
        }
        let geometry = kernel.geometry(config)?;
        kernel.queue_converted(&stream, &geometry, parameters, &converted)
    }

    /// For all that `argument::convert` does not take, bad arguments included.
    #[inline(never)]
    fn launch_packed(&self, stream: &Stream, config: &LaunchConfig, args: &[Value]) -> Result<()> {
        let is_launched = self.state()?.launch_packed(&*stream.state()?, config, args)?;
        if is_launched { Ok(()) } else { self.launch(stream, config, &self.import_all(stream, args)?) }
    }

    /// A graph must own what it is given.
    #[cold]
    #[inline(never)]
    fn launch_beside_capture(&self, stream: &Stream, config: &LaunchConfig, args: &[Value]) -> Result<()> {
        Arc::new(Plan::new(self, config, &self.import_all(stream, args)?)?).run(&*stream.state()?)
    }
}

impl KernelState {
    #[inline(always)]
    pub(in crate::kernel) fn check_stream(&self, stream: &StreamState) -> Result<()> {
        self.context.driver.check_usable()?;
        self.context.check_same(&stream.context, "kernel", "stream")
    }

    #[inline(always)]
    pub(in crate::kernel) fn geometry(&self, config: &LaunchConfig) -> Result<Geometry> {
        let mut geometry = config.geometry(self.function.max_threads)?;
        geometry.dependent &= self.function.can_start_early;
        geometry.priority.map_or(Ok(()), |priority| self.check_priority(priority)).map(|()| geometry)
    }

    #[cold]
    fn check_priority(&self, priority: i32) -> Result<()> {
        self.context.driver.enter()?.check_priority(priority)
    }

    /// For a launch that the driver will see only later.
    pub(in crate::kernel) fn checked_geometry(&self, config: &LaunchConfig) -> Result<Geometry> {
        let geometry = self.geometry(config)?;
        self.check_geometry(&geometry)?;
        self.function.allow_shared_memory(&self.context, geometry.shared_memory).map(|()| geometry)
    }

    #[inline(always)]
    pub(in crate::kernel) fn parameters_for(&self, values: &[Value]) -> Result<&[Parameter]> {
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

    #[cold]
    #[inline(never)]
    pub(super) fn blame(&self, index: usize, parameter: &Parameter, failure: Error) -> Error {
        let (position, kernel, declared) = (index + 1, &self.function.name, &parameter.name);
        failure.with_prefix(format_args!("argument {position} (index {index}) of {kernel} is {declared}"))
    }

    #[inline(always)]
    pub(in crate::kernel) fn queue_converted(
        self: &Arc<Self>,
        stream: &StreamState,
        geometry: &Geometry,
        parameters: &[Parameter],
        converted: &[Converted],
    ) -> Result<()> {
        let accesses = Arguments(converted, parameters);
        self.queue(stream, geometry, converted.iter().map(|(argument, _)| argument), accesses, |submission| {
            submission
                .capture()
                .map_or(Ok(()), |capture| self.keep_in(capture, converted.iter().filter_map(|(_, it)| it.as_ref())))
        })
    }

    /// For another library's capture, whose graph has no use for a `Plan`.
    #[cold]
    pub(super) fn keep_in<'a>(
        self: &Arc<Self>,
        capture: &Capture,
        used: impl Iterator<Item = &'a Memory<'a>>,
    ) -> Result<()> {
        capture.keep(self.clone());
        for memory in used {
            match memory {
                Memory::Image(binding) => capture.keep(binding.clone()),
                memory => capture.keep(memory.used_span()?),
            }
        }
        Ok(())
    }

    /// `then` runs before anything else can be queued.
    #[inline(always)]
    pub(in crate::kernel) fn queue<'a, B: AsRef<[u8]> + 'a>(
        &'a self,
        stream: &StreamState,
        geometry: &Geometry,
        arguments: impl ExactSizeIterator<Item = &'a Argument<B>>,
        accesses: impl Accesses<'a>,
        then: impl FnOnce(&Submission) -> Result<()>,
    ) -> Result<()> {
        if geometry.grid[0] == 0 {
            return Ok(());
        }
        self.context.sticky_error.check_alarm()?;
        self.function.allow_shared_memory(&self.context, geometry.shared_memory)?;
        let variables = self.code.used_variables().map(|(variables, writes)| variables.access(writes));
        let submission = stream.submit((accesses, variables), Blocking::No)?;
        let launched = self.function.handle.launch(submission.stream(), geometry, arguments);
        launched.map_err(|failure| self.diagnose(failure, geometry))?;
        then(&submission)?;
        submission.finish()
    }

    /// The driver checks the geometry anyway, so a launch looks at it only to say what was wrong.
    #[cold]
    fn diagnose(&self, failure: Error, geometry: &Geometry) -> Error {
        let vague = [ErrorCode::INVALID_VALUE, ErrorCode::LAUNCH_OUT_OF_RESOURCES, ErrorCode::NOT_SUPPORTED];
        let (name, Geometry { grid, block, .. }) = (&self.function.name, geometry);
        let cause = vague.contains(&failure.code()).then(|| self.check_geometry(geometry).err()).flatten();
        cause.unwrap_or_else(|| {
            failure.with_prefix(format_args!("launching {name} with the grid {grid:?} and the block {block:?}"))
        })
    }

    #[cold]
    fn check_geometry(&self, geometry: &Geometry) -> Result<()> {
        use DeviceAttribute as A;
        let (device, name, most) = (self.context.driver.device, &self.function.name, self.function.max_threads);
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
