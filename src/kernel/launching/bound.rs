use std::sync::Arc;

use glib::Value;

use super::plan::{Bound, Plan};
use crate::ffi::{Class, class};
use crate::kernel::loading::function::KernelState;
use crate::kernel::{Kernel, LaunchConfig};
use crate::runtime::{ContextRef, InContext, Resource, Stream, resource};
use crate::sync::Mutex;
use crate::types::Result;

class! {
    /// A kernel with its configuration and arguments, checked once and ready to be run again and again.
    ///
    /// It keeps its arguments' memory until it is closed. Running it after one of them was closed is an error.
    #[extends(Resource)]
    pub struct Launch(LaunchState);
}

pub(crate) struct LaunchState {
    config: LaunchConfig,
    /// A run takes a share and lets the lock go, since a launch can wait.
    plan: Mutex<Arc<Plan>>,
    kernel: Arc<KernelState>,
}

impl InContext for LaunchState {
    fn context(&self) -> &ContextRef {
        &self.kernel.context
    }
}

impl Kernel {
    /// Checks a launch now, and keeps it to be run later. That saves converting the arguments each time.
    ///
    /// @config: the grid, the block and the rest of the launch's shape
    /// @args: a value for each of the kernel's parameters
    /// Returns: the launch, ready to run
    pub fn bind(&self, config: &LaunchConfig, args: &[Value]) -> Result<Launch> {
        let plan = Arc::new(Plan::new(self, config, args)?);
        Ok(resource(LaunchState { config: config.clone(), kernel: plan.kernel().clone(), plan: Mutex::new(plan) }))
    }
}

impl Launch {
    /// Queues the kernel on `stream`.
    ///
    /// @stream: the stream that the work is queued on
    /// Calls: cuLaunchKernelEx
    #[inline]
    pub fn run(&self, stream: &Stream) -> Result<()> {
        let (launch, stream) = (self.state()?, stream.state()?);
        let plan = launch.plan.lock().clone();
        plan.run(&stream)
    }

    /// Replaces the argument at `index`, counted from 0, for later runs. If it is refused, the old one stays.
    ///
    /// @index: the parameter's position, counted from 0
    /// @value: the new argument
    pub fn set_arg(&self, index: u32, value: &Value) -> Result<()> {
        let launch = self.state()?;
        let bound = Bound::new(&launch.kernel, index as usize, value)?;
        // The old one is dropped after the lock is.
        let _old = Arc::make_mut(&mut launch.plan.lock()).replace(index as usize, bound);
        Ok(())
    }

    /// Returns: the name of the kernel
    pub fn get_kernel_name(&self) -> Option<String> {
        self.peek(|launch| Some(launch.kernel.function.name.clone()))
    }

    /// Returns: the configuration that it runs with
    pub fn get_config(&self) -> Option<LaunchConfig> {
        self.peek(|launch| Some(launch.config.clone()))
    }
}
