//! An image that is loaded into a context, with what is known of each of its functions.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use super::listing::{self, Listed};
use super::parameter::Parameter;
use crate::driver::{self, Current};
use crate::runtime::{Home, WhenIdle};
use crate::types::{DeviceAttribute, Doing, FunctionAttribute, Locking, Result, bail, ensure};

pub(super) struct Code {
    /// That also keeps it for as long as any launch needs it, so launches need not note their use.
    pub(super) module: WhenIdle<driver::Module>,
    pub(super) kernels: Vec<Listed>,
    /// In the same order.
    pub(super) functions: Vec<Arc<Function>>,
}

pub(super) struct Function {
    pub(super) handle: driver::Function,
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) max_threads: u32,
    /// The dynamic shared memory that the driver allows it at present.
    shared_limit: AtomicU32,
    changing_limit: Mutex<()>,
}

impl Code {
    /// Loads every kernel now, since a load at first launch would wait for all streams.
    /// Without a list of `kernels`, the driver is asked for one.
    pub(super) fn load(home: &'static Home, image: &[u8], kernels: Option<&[Listed]>) -> Result<Arc<Self>> {
        home.driver.check_usable()?;
        // A load waits for the GPU as an unload does, so this is the time for those that are due.
        home.sweep_deeply();
        let current = home.driver.enter()?;
        let module = driver::Module::load(&current, image)?;
        let kernels = match kernels {
            Some(kernels) => kernels.into(),
            None => {
                let symbols = module.symbols(&current).doing("listing precompiled kernels, which needs CUDA 12.4")?;
                listing::list(symbols.into_iter().map(|symbol| (symbol, Vec::new(), None, Vec::new())).collect())
            }
        };
        let load =
            |kernel: &Listed| Function::load(&current, &module, kernel).doing(format_args!("loading {}", kernel.name));
        let functions = kernels.iter().map(load).collect::<Result<_>>()?;
        Ok(Arc::new(Self { module: WhenIdle::new(home, module), kernels, functions }))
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
    fn load(current: &Current, module: &driver::Module, kernel: &Listed) -> Result<Arc<Self>> {
        let handle = module.function(current, &kernel.symbol)?;
        // Asking past the last parameter shows up as an error in compute-sanitizer, so only where we must.
        let complete = kernel.parameters.as_ref().filter(|known| known.iter().all(|parameter| parameter.size > 0));
        let sizes = handle.parameter_sizes(current, complete.map_or(usize::MAX, Vec::len))?;
        Ok(Arc::new(Self {
            handle,
            name: kernel.name.clone(),
            parameters: reconcile(kernel.parameters.as_deref(), sizes)?,
            max_threads: handle.attribute(current, FunctionAttribute::MAX_THREADS_PER_BLOCK)? as u32,
            shared_limit: AtomicU32::new(
                handle.attribute(current, FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES)? as u32
            ),
            changing_limit: Mutex::new(()),
        }))
    }

    pub(super) fn set_attribute(&self, current: &Current, attribute: FunctionAttribute, value: i32) -> Result<()> {
        let _alone = self.changing_limit.locked();
        self.handle.set_attribute(current, attribute, value)?;
        if attribute == FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES {
            self.shared_limit.store(value as u32, Ordering::Release);
        }
        Ok(())
    }

    /// Opts in to more than the 48 KiB of shared memory that a block gets unasked.
    #[inline(always)]
    pub(super) fn allow_shared_memory(&self, home: &Home, size: u32) -> Result<()> {
        if size <= self.shared_limit.load(Ordering::Acquire) { Ok(()) } else { self.raise_shared_limit(home, size) }
    }

    #[cold]
    fn raise_shared_limit(&self, home: &Home, size: u32) -> Result<()> {
        let (current, device) = (&home.driver.enter()?, home.driver.device);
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
