//! An image that is loaded into a context, with what is known of each of its functions.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::variables::{ChangedBy, Variables};
use crate::driver::{self, Current};
use crate::ffi::interrupt;
use crate::kernel::compiling::build::Build;
use crate::kernel::compiling::image::Waiting;
use crate::kernel::launching::bounds::Reporters;
use crate::kernel::signature::listing::{self, Listed};
use crate::kernel::signature::parameter::Parameter;
use crate::memory::Span;
use crate::runtime::{ContextRef, ContextState, Deferred, Need};
use crate::sync::Mutex;
use crate::types::{DeviceAttribute, FunctionAttribute, PrefixError, Result, bail, ensure};

pub(in crate::kernel) struct Code {
    /// It is unloaded only once every stream has done the work that it had, so launches need not note their use.
    pub(in crate::kernel) module: Arc<Deferred<Loaded>>,
    /// Stands for all its `__device__` and `__constant__` variables.
    pub(in crate::kernel) variables: Span,
    pub(super) symbols: Variables,
    changed_by: ChangedBy,
    pub(in crate::kernel) kernels: Vec<Listed>,
    /// In the same order.
    pub(in crate::kernel) functions: Vec<Arc<Function>>,
}

/// What must last until the module's kernels are done.
pub(in crate::kernel) struct Loaded {
    pub(super) module: driver::Module,
    pub(in crate::kernel) reporters: Reporters,
}

pub(in crate::kernel) struct Function {
    pub(in crate::kernel) handle: driver::Function,
    pub(in crate::kernel) name: String,
    pub(in crate::kernel) parameters: Vec<Parameter>,
    pub(in crate::kernel) max_threads: u32,
    /// Whether it waits for the kernel ahead of it by itself, and the GPU lets it.
    pub(in crate::kernel) can_start_early: bool,
    /// The dynamic shared memory that the driver allows it at present.
    shared_limit: AtomicU32,
    changing_limit: Mutex<()>,
}

/// Makes a call that loads code, for which the driver waits for every stream.
pub(crate) fn when_streams_are_done<T: Send + 'static>(
    context: &ContextRef,
    load: impl FnOnce(&ContextRef) -> Result<T> + Send + 'static,
) -> Result<T> {
    let tracker = &context.tracker;
    tracker.wait_for_holds(|| true)?;
    // Waiting here stalls no other thread, and can be interrupted.
    let points: Vec<_> = tracker.timelines().iter().filter(|it| !it.is_idle()).map(|it| it.now()).collect();
    points.iter().filter(|it| !it.timeline.may_be_held()).try_for_each(|it| it.wait(Duration::MAX).map(drop))?;
    tracker.reclaim(Need::Load)?;
    let context = context.clone();
    interrupt::blocking(move || context.tracker.without_holds(|| load(&context)))
}

impl Code {
    /// The variables, if there are any that can change, and whether a launch counts as writing them.
    #[inline(always)]
    pub(in crate::kernel) fn used_variables(&self) -> Option<(&Span, bool)> {
        (self.changed_by != ChangedBy::Nobody).then_some((&self.variables, self.changed_by == ChangedBy::Kernels))
    }

    /// Without a `build`, the driver is asked for a list of the kernels.
    pub(in crate::kernel) fn load(context: &ContextRef, image: &[u8], build: Option<&Arc<Build>>) -> Result<Arc<Self>> {
        context.driver.check_usable()?;
        let build = build.map(|build| build.to_loadable(context.driver.device.capability()?)).transpose()?;
        let image = build.as_ref().map_or(image, |build| &build.image).to_vec();
        when_streams_are_done(context, move |context| Self::load_now(context, &image, build.as_deref()))
    }

    /// Loads every kernel now, since a load at first launch would wait for all streams.
    fn load_now(context: &ContextRef, image: &[u8], build: Option<&Build>) -> Result<Arc<Self>> {
        let current = context.driver.enter()?;
        let module = driver::Module::load(&current, image)?;
        let kernels = build.filter(|build| build.is_listed()).map(|build| &build.kernels[..]);
        let kernels = match kernels {
            Some(kernels) => kernels.into(),
            None => {
                let symbols =
                    module.symbols(&current).prefix_error("listing precompiled kernels, which needs CUDA 12.4")?;
                listing::list_symbols(symbols, [].iter())
            }
        };
        let waiting = Waiting::on(context.driver.device, image)?;
        let load = |kernel: &Listed| {
            Function::load(&current, &module, kernel, waiting.includes(&kernel.symbol))
                .prefix_error(format_args!("loading {}", kernel.name))
        };
        let functions = kernels.iter().map(load).collect::<Result<_>>()?;
        let symbols = Variables::of(image);
        let changed_by = symbols.changed_by(&build.map(Build::texts).unwrap_or_default());
        let module = Arc::new(context.stalling(Loaded { module, reporters: Reporters::default() }, image.len() as u64));
        let variables = Span::of_module(context, module.clone());
        Ok(Arc::new(Self { module, variables, symbols, changed_by, kernels, functions }))
    }
}

/// The declared types where the driver's sizes bear them out. Otherwise nothing is assumed but those sizes.
fn reconcile(declared: Option<&[Parameter]>, sizes: Option<Vec<usize>>) -> Result<Vec<Parameter>> {
    let fits = |(parameter, size): (&Parameter, &usize)| parameter.size == 0 || parameter.size == *size;
    Ok(match (declared, sizes) {
        (Some(declared), Some(sizes)) if declared.len() == sizes.len() && declared.iter().zip(&sizes).all(fits) => {
            declared.iter().zip(sizes).map(|(parameter, size)| Parameter { size, ..parameter.clone() }).collect()
        }
        (_, Some(sizes)) => sizes.into_iter().map(Parameter::untyped).collect(),
        (Some(declared), None) if declared.iter().all(|parameter| parameter.size > 0) => declared.into(),
        (_, None) => {
            bail!(CALL_REQUIRES_NEWER_DRIVER, "the driver lacks cuFuncGetParamInfo; update it to one for CUDA 12.4")
        }
    })
}

impl Function {
    fn load(current: &Current, module: &driver::Module, kernel: &Listed, can_start_early: bool) -> Result<Arc<Self>> {
        let handle = module.function(current, &kernel.symbol)?;
        // Asking past the last parameter shows up as an error in compute-sanitizer, so only where we must.
        let complete = kernel.parameters.as_ref().filter(|known| known.iter().all(|parameter| parameter.size > 0));
        let sizes = handle.parameter_sizes(current, complete.map_or(usize::MAX, Vec::len))?;
        Ok(Arc::new(Self {
            handle,
            name: kernel.name.clone(),
            parameters: reconcile(kernel.parameters.as_deref(), sizes)?,
            max_threads: handle.attribute(current, FunctionAttribute::MAX_THREADS_PER_BLOCK)? as u32,
            can_start_early,
            shared_limit: AtomicU32::new(
                handle.attribute(current, FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES)? as u32
            ),
            changing_limit: Mutex::new(()),
        }))
    }

    pub(in crate::kernel) fn set_attribute(
        &self,
        current: &Current,
        attribute: FunctionAttribute,
        value: i32,
    ) -> Result<()> {
        let _alone = self.changing_limit.lock();
        self.handle.set_attribute(current, attribute, value)?;
        if attribute == FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES {
            self.shared_limit.store(value as u32, Ordering::Release);
        }
        Ok(())
    }

    /// Opts in to more than the 48 KiB of shared memory that a block gets unasked.
    #[inline(always)]
    pub(in crate::kernel) fn allow_shared_memory(&self, context: &ContextState, size: u32) -> Result<()> {
        if size <= self.shared_limit.load(Ordering::Acquire) { Ok(()) } else { self.raise_shared_limit(context, size) }
    }

    #[cold]
    fn raise_shared_limit(&self, context: &ContextState, size: u32) -> Result<()> {
        let (current, device) = (&context.driver.enter()?, context.driver.device);
        let fixed = self.handle.attribute(current, FunctionAttribute::SHARED_SIZE_BYTES)?;
        let most = device.attribute(DeviceAttribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? - fixed;
        ensure!(
            i64::from(size) <= i64::from(most),
            INVALID_VALUE,
            "{size} bytes of dynamic shared memory are too many: {} can have {most} on this GPU",
            self.name
        );
        // Straight to the most, so that no launch can lower the limit under another.
        self.set_attribute(current, FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES, most)
    }
}
