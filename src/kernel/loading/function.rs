use std::sync::{Arc, OnceLock};

use super::code::{Code, Function};
use crate::driver::{Current, Geometry};
use crate::ffi::{Class, class};
use crate::kernel::LaunchConfig;
use crate::kernel::compiling::build::Build;
use crate::kernel::launching::bounds::Reporter;
use crate::kernel::signature::listing::type_names;
use crate::kernel::signature::parameter::{Kind, Parameter};
use crate::runtime::{ContextRef, InContext, Resource, resource};
use crate::types::{DeviceAttribute, Enumeration, FunctionAttribute, PrefixError, Result, ensure};

class! {
    /// A function that can be launched on the GPU. It keeps its module's code loaded.
    #[extends(Resource)]
    pub struct Kernel(Arc<KernelState>);
}

pub(crate) struct KernelState {
    pub(in crate::kernel) function: Arc<Function>,
    declared: OnceLock<Box<Declaration>>,
    pub(in crate::kernel) code: Arc<Code>,
    /// `None` for precompiled code.
    build: Option<Arc<Build>>,
    /// Known from the first time that it is given a view.
    pub(in crate::kernel) reporter: OnceLock<Reporter>,
    pub(in crate::kernel) context: ContextRef,
}

/// What `set_signature` was given. Later ones are chained on, so that a launch reads the last with no lock.
struct Declaration {
    parameters: Vec<Parameter>,
    next: OnceLock<Box<Declaration>>,
}

impl InContext for Arc<KernelState> {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

impl KernelState {
    #[inline]
    pub(in crate::kernel) fn parameters(&self) -> &[Parameter] {
        let declarations = std::iter::successors(self.declared.get(), |declaration| declaration.next.get());
        declarations.last().map_or(&self.function.parameters, |declaration| &declaration.parameters)
    }

    pub(in crate::kernel) fn parameter_names(&self) -> Vec<String> {
        let count = self.function.parameters.len();
        let names = self.build.as_ref().and_then(|build| build.parameter_names(&self.function.name));
        let names = names.filter(|names| names.len() == count).unwrap_or_else(|| vec![""; count]);
        names.into_iter().map(String::from).collect()
    }

    fn declare(&self, parameters: Vec<Parameter>) {
        if parameters == self.parameters() {
            return;
        }
        let (mut link, mut declaration) = (&self.declared, Box::new(Declaration { parameters, next: OnceLock::new() }));
        while let (Err(refused), Some(taken)) = (link.set(declaration), link.get()) {
            (link, declaration) = (&taken.next, refused);
        }
    }

    /// Enters the context, with the kernel allowed that much shared memory.
    fn prepare(&self, shared_memory: u64) -> Result<(Current, u32)> {
        let (current, size) = (self.context.driver.enter()?, u32::try_from(shared_memory).unwrap_or(u32::MAX));
        self.function.allow_shared_memory(&self.context, size)?;
        Ok((current, size))
    }

    fn prepare_clusters(&self, config: &LaunchConfig) -> Result<(Current, Geometry)> {
        let (current, geometry) = (self.context.driver.enter()?, self.checked_geometry(config)?);
        self.context.driver.device.require(DeviceAttribute::CLUSTER_LAUNCH, "clusters")?;
        ensure!(geometry.grid[0] > 0, INVALID_VALUE, "the launch has no blocks");
        Ok((current, Geometry { dependent: false, priority: None, ..geometry }))
    }
}

/// What a parameter is, once the user has said so.
fn refine(known: &Parameter, text: &str) -> Result<Parameter> {
    let mut written = Parameter::written(text)?;
    if written.name == known.name {
        return Ok(known.clone());
    }
    if written.kind == Kind::Named {
        (written.size, written.kind) = (known.size, Kind::Struct);
    }
    ensure!(written.size == known.size, INVALID_VALUE, "it has {} bytes, and {text} has {}", known.size, written.size);
    let is_open = matches!(known.kind, Kind::Untyped | Kind::Named) || known.may_be_image() && written.may_be_image();
    ensure!(is_open || written.kind == known.kind, INVALID_VALUE, "it was compiled as {}, not {text}", known.name);
    Ok(if is_open { written } else { known.clone() })
}

impl Kernel {
    pub(in crate::kernel) fn of(
        context: &ContextRef,
        code: Arc<Code>,
        index: usize,
        build: Option<Arc<Build>>,
    ) -> Self {
        let (function, declared) = (code.functions[index].clone(), OnceLock::new());
        resource(Arc::new(KernelState {
            function,
            declared,
            code,
            build,
            reporter: OnceLock::new(),
            context: context.clone(),
        }))
    }

    /// Returns: the name, as `Module.list_kernels()` has it
    pub fn get_name(&self) -> Option<String> {
        self.peek(|state| Some(state.function.name.clone()))
    }

    /// Returns: the raw `CUfunction`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.function.handle.handle())
    }

    /// Returns: the most threads that a block of this kernel can have
    /// Calls: cuFuncGetAttribute
    pub fn get_max_block_size(&self) -> u32 {
        self.peek(|state| state.function.max_threads)
    }

    /// The type of each parameter, such as "const float*". One that is not known reads "<4 bytes>".
    ///
    /// Returns: the type of each parameter, such as `"const float*"`
    pub fn get_signature(&self) -> Vec<String> {
        self.peek(|state| type_names(state.parameters()))
    }

    /// The name of each parameter, as the source has it.
    ///
    /// A name is empty where there is none to be sure of: in precompiled code, behind a macro, or among overloads.
    ///
    /// Returns: the name of each parameter, as the source has it
    pub fn get_parameter_names(&self) -> Vec<String> {
        self.peek(|state| state.parameter_names())
    }

    /// Declares the parameter types of precompiled code, one for each parameter, such as "const float*".
    ///
    /// Their number and sizes are checked, and a type that the code does state cannot be contradicted.
    /// A name that is not built in is taken for a struct; declare an enum by its integer type.
    ///
    /// @types: the name of each parameter's type
    pub fn set_signature(&self, types: &[&str]) -> Result<()> {
        let state = self.state()?;
        let Function { name, parameters, .. } = &*state.function;
        ensure!(
            types.len() == parameters.len(),
            INVALID_VALUE,
            "{name} has {} parameters, not {}",
            parameters.len(),
            types.len()
        );
        let refined = parameters.iter().zip(types).enumerate().map(|(index, (known, text))| {
            refine(known, text).prefix_error(format_args!("parameter {} (index {index}) of {name}", index + 1))
        });
        state.declare(refined.collect::<Result<_>>()?);
        Ok(())
    }

    /// Asks the driver for one of the kernel's attributes.
    ///
    /// @attribute: which attribute
    /// Returns: the attribute's value
    /// Calls: cuFuncGetAttribute
    pub fn get_attribute(&self, attribute: FunctionAttribute) -> Result<i32> {
        let state = self.state()?;
        state
            .function
            .handle
            .attribute(&state.context.driver.enter()?, attribute)
            .prefix_error(format_args!("asking for {}", attribute.name()))
    }

    /// Changes an attribute, for every object that stands for this kernel.
    ///
    /// @attribute: which attribute
    /// @value: the new value
    /// Calls: cuFuncSetAttribute
    pub fn set_attribute(&self, attribute: FunctionAttribute, value: i32) -> Result<()> {
        let state = self.state()?;
        let outcome = state.function.set_attribute(&state.context.driver.enter()?, attribute, value);
        outcome.prefix_error(format_args!("setting {} to {value}", attribute.name()))
    }

    /// @block_size: the threads in a block
    /// @shared_memory: the dynamic shared memory of each block, in bytes
    /// Returns: how many blocks of this size, with this much dynamic shared memory, fit on one multiprocessor at once
    /// Calls: cuOccupancyMaxActiveBlocksPerMultiprocessor
    pub fn get_max_active_blocks(&self, block_size: u32, shared_memory: u64) -> Result<u32> {
        let state = self.state()?;
        let Function { name, max_threads, handle, .. } = &*state.function;
        ensure!(
            (1..=*max_threads).contains(&block_size),
            INVALID_VALUE,
            "a block of {name} has 1 to {max_threads} threads, not {block_size}"
        );
        let (current, shared_memory) = state.prepare(shared_memory)?;
        handle.max_active_blocks(&current, block_size, shared_memory)
    }

    /// @shared_memory: the dynamic shared memory of each block, in bytes
    /// Returns: the block size that keeps the most threads at work, with this much dynamic shared memory in each block
    /// Calls: cuOccupancyMaxPotentialBlockSize
    pub fn suggest_block_size(&self, shared_memory: u64) -> Result<u32> {
        let state = self.state()?;
        let (current, shared_memory) = state.prepare(shared_memory)?;
        state.function.handle.best_block_size(&current, shared_memory)
    }

    /// @config: a launch with a cluster, unless the kernel states its own
    /// Returns: how many of those clusters fit on the GPU at once
    /// Calls: cuOccupancyMaxActiveClusters
    pub fn get_max_active_clusters(&self, config: &LaunchConfig) -> Result<u32> {
        let state = self.state()?;
        let ((current, geometry), handle) = (state.prepare_clusters(config)?, state.function.handle);
        ensure!(
            geometry.cluster.is_some() || handle.attribute(&current, FunctionAttribute::REQUIRED_CLUSTER_WIDTH)? != 0,
            INVALID_CLUSTER_SIZE,
            "neither the kernel nor the configuration has a cluster; see LaunchConfig.with_cluster()"
        );
        handle.max_active_clusters(&current, &geometry)
    }

    /// @config: the launch, whose own cluster does not count
    /// Returns: the most blocks that a cluster of that launch can have
    /// Calls: cuOccupancyMaxPotentialClusterSize
    pub fn get_max_cluster_size(&self, config: &LaunchConfig) -> Result<u32> {
        let state = self.state()?;
        let (current, geometry) = state.prepare_clusters(config)?;
        state.function.handle.max_cluster_size(&current, &Geometry { cluster: None, ..geometry })
    }
}
