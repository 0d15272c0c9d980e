use glib::prelude::*;

use super::context_ref::ContextRef;
use super::device::Device;
use super::resource::{Resource, Subclass, resource};
use crate::driver;
use crate::ffi::{Class, NativeOwner, Owner, Slot, class};
use crate::sync::{Mutex, rank};
use crate::types::{Enumeration, Limit, PrefixError, Result, ensure};

class! {
    /// A CUDA context. No call changes which context is current on the calling thread.
    #[extends(Resource)]
    pub struct Context(ContextRef);
}

impl ContextRef {
    /// The object that the reference came from, or a new one if that has been closed or dropped.
    pub(crate) fn object(&self) -> Context {
        let weak = self.weak_object::<glib::WeakRef<Context>>();
        weak.and_then(glib::WeakRef::upgrade).filter(|object| object.slot().is_open()).unwrap_or_else(|| {
            let object = resource::<Context>(self.clone());
            weak.inspect(|weak| weak.set(Some(&object)));
            object
        })
    }
}

impl Resource {
    /// Puts a new object of another library's subclass into `context`. `release` is called when it is closed or dropped.
    ///
    /// The instance and class structures that such a subclass extends are those of `GObject`.
    ///
    /// @context: the context that the object will belong to
    /// @release: called when the object is closed or dropped
    pub fn open(&self, context: &Context, release: NativeOwner) -> Result<()> {
        ensure!(!self.slot().was_filled(), INVALID_VALUE, "the {} has been opened already", self.type_());
        let slot = Slot::default();
        slot.fill((release, context.state()?.clone()));
        self.slot().fill(Subclass::Foreign(slot));
        Ok(())
    }

    /// Returns: the context that the object belongs to, until it is closed
    pub fn get_context(&self) -> Option<Context> {
        self.ask(|slot| slot.context()).map(|context| context.object())
    }
}

impl Device {
    /// The device's primary context, which PyTorch and other users of CUDA's runtime share.
    ///
    /// The whole process shares the object too, so closing it does nothing. The first call loads the library's own
    /// kernels, which waits for the work that other libraries have queued in the context.
    ///
    /// Returns: the device's primary context, which PyTorch and other users of CUDA's runtime share
    /// Calls: cuDevicePrimaryCtxRetain
    pub fn get_context(&self) -> Result<Context> {
        static PRIMARY: Mutex<Vec<ContextRef>, rank::Operation> = Mutex::new(Vec::new());
        driver::check_not_forked()?;
        let device = self.state()?.device;
        let mut primary = PRIMARY.lock();
        if let Some(context) = primary.iter().find(|context| context.driver.device == device) {
            context.driver.check_usable()?;
            return Ok(context.object());
        }
        let context = ContextRef::new(driver::Context::primary(device)?, None)?;
        primary.push(context.clone());
        let object = context.object();
        drop(primary);
        context.with_kernels().map(|_| object)
    }
}

impl Context {
    /// Returns: the primary context of device 0
    /// Calls: cuDevicePrimaryCtxRetain
    pub fn get_default() -> Result<Self> {
        Device::new(0)?.get_context()
    }

    /// Borrows a `CUcontext`, and never destroys it.
    ///
    /// The handle must stay valid until `release` is called: when this object and all that is made in it are closed
    /// or dropped, their memory has been given back, and the library's threads have finished with its asynchronous calls.
    ///
    /// @handle: the `CUcontext`
    /// @release: called once the library no longer needs what it borrows
    /// Calls: cuCtxGetDevice, cuCtxGetId
    pub fn new_wrapped(handle: u64, release: Owner) -> Result<Self> {
        Ok(ContextRef::new(driver::Context::borrowed(handle)?, Some(release))?.with_kernels()?.object())
    }

    /// Returns: the raw `CUcontext`
    pub fn get_handle(&self) -> u64 {
        self.peek(|context| context.driver.handle())
    }

    /// Returns: the device that the context is on
    pub fn get_device(&self) -> Option<Device> {
        self.peek(|context| Some(context.device().clone()))
    }

    /// How many bytes the device has free. Memory that is kept for reuse counts as used until `trim()`.
    ///
    /// Returns: how many bytes the device has free
    /// Calls: cuMemGetInfo
    pub fn get_free_memory(&self) -> Result<u64> {
        self.state()?.driver.enter()?.free_memory()
    }

    /// Waits for all work in the context, other libraries' too.
    ///
    /// Calls: cuCtxSynchronize
    pub fn synchronize(&self) -> Result<()> {
        self.state()?.synchronize()
    }

    /// @limit: which limit
    /// Returns: the value of one of the context's limits
    /// Calls: cuCtxGetLimit
    pub fn get_limit(&self, limit: Limit) -> Result<u64> {
        self.state()?.driver.enter()?.limit(limit).prefix_error(format_args!("asking for {}", limit.name()))
    }

    /// Changes a limit. The driver may round the value, and may wait for the GPU.
    ///
    /// @limit: which limit
    /// @value: the new value
    /// Calls: cuCtxSetLimit
    pub fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        self.state()?
            .driver
            .enter()?
            .set_limit(limit, value)
            .prefix_error(format_args!("setting {} to {value}", limit.name()))
    }

    /// Returns: the priority of the least urgent streams, which is the default
    /// Calls: cuCtxGetStreamPriorityRange
    pub fn get_least_stream_priority(&self) -> Result<i32> {
        Ok(self.state()?.driver.enter()?.stream_priorities()?.0)
    }

    /// The priority of the most urgent streams. It is the lowest number.
    ///
    /// Returns: the priority of the most urgent streams
    /// Calls: cuCtxGetStreamPriorityRange
    pub fn get_greatest_stream_priority(&self) -> Result<i32> {
        Ok(self.state()?.driver.enter()?.stream_priorities()?.1)
    }
}
