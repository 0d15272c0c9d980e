use std::ops::Deref;
use std::sync::{Arc, Mutex, Weak};

use super::timeline::Timeline;
use super::{Device, Holding, Home, Resource, resource};
use crate::driver;
use crate::ffi::{Class, Owner, class};
use crate::types::{Doing, Enumeration, Limit, Locking, Result};

class! {
    /// A CUDA context. No call changes which context is current on the calling thread.
    #[extends(Resource)]
    pub struct Context(Lease);
}

/// The right to use a context. Each resource has one, so a wrapped context's owner outlives them all.
#[derive(Clone)]
pub(crate) struct Lease(Arc<Terms>);

struct Terms {
    home: &'static Home,
    device: Device,
    /// Weak, since the object holds the lease.
    object: glib::WeakRef<Context>,
    /// `None` for a primary context.
    owner: Option<Owner>,
}

impl Drop for Terms {
    fn drop(&mut self) {
        self.home.leave();
    }
}

impl Deref for Lease {
    type Target = &'static Home;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0.home
    }
}

impl Holding for Lease {
    fn lease(&self) -> &Lease {
        self
    }

    fn is_permanent(&self) -> bool {
        self.is_primary()
    }
}

pub(crate) struct WeakLease(Weak<Terms>);

impl WeakLease {
    pub(crate) fn upgrade(&self) -> Option<Lease> {
        self.0.upgrade().map(Lease)
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub(crate) fn is(&self, lease: &Lease) -> bool {
        std::ptr::eq(self.0.as_ptr(), Arc::as_ptr(&lease.0))
    }
}

/// One for each time that a context was retained or wrapped.
static LEASES: Mutex<Vec<WeakLease>> = Mutex::new(Vec::new());

impl Lease {
    /// Another context's streams may have been the last to use our memory. Returns whether they hold nothing now.
    pub(crate) fn sweep_other_contexts(&self) -> bool {
        let mut others: Vec<_> = LEASES.locked().iter().filter_map(WeakLease::upgrade).collect();
        others.retain(|other| !other.is(self));
        others.iter().for_each(|other| other.sweep());
        others.iter().all(|other| other.timelines(Timeline::is_holding).is_empty())
    }

    pub(crate) fn is_primary(&self) -> bool {
        self.0.owner.is_none()
    }

    pub(crate) fn downgrade(&self) -> WeakLease {
        WeakLease(Arc::downgrade(&self.0))
    }

    /// The object that the lease came from, or a new one if that has been closed or dropped.
    pub(super) fn context(&self) -> Context {
        self.0.object.upgrade().filter(|object| object.slot().is_open()).unwrap_or_else(|| {
            let object = resource::<Context>(self.clone());
            self.0.object.set(Some(&object));
            object
        })
    }

    fn new(context: &'static driver::Context, owner: Option<Owner>) -> Result<Self> {
        let device = Device::new(context.device.ordinal())?;
        let lease = Self(Arc::new(Terms { home: Home::join(context), device, object: glib::WeakRef::new(), owner }));
        let mut leases = LEASES.locked();
        leases.retain(WeakLease::is_alive);
        leases.push(lease.downgrade());
        Ok(lease)
    }
}

impl Device {
    /// The device's primary context, which PyTorch and other users of CUDA's runtime share.
    ///
    /// The whole process shares the object too, so closing it does nothing.
    pub fn get_context(&self) -> Result<Context> {
        static PRIMARY: Mutex<Vec<Lease>> = Mutex::new(Vec::new());
        driver::check_not_forked()?;
        let device = self.state()?.device;
        let mut primary = PRIMARY.locked();
        if let Some(lease) = primary.iter().find(|lease| lease.driver.device == device) {
            lease.driver.check_usable()?;
            return Ok(lease.context());
        }
        let lease = Lease::new(driver::Context::primary(device)?, None)?;
        primary.push(lease.clone());
        Ok(lease.context())
    }
}

impl Context {
    /// The primary context of device 0.
    pub fn get_default() -> Result<Self> {
        Device::new(0)?.get_context()
    }

    /// Borrows a `CUcontext`, and never destroys it.
    ///
    /// The handle must stay valid until `release` is called: when this object and all that is made in it are closed
    /// or dropped, and the library's threads have finished with its asynchronous calls.
    pub fn new_wrapped(handle: u64, release: Owner) -> Result<Self> {
        Ok(Lease::new(driver::Context::borrowed(handle)?, Some(release))?.context())
    }

    /// The raw `CUcontext`.
    pub fn get_handle(&self) -> u64 {
        self.peek(|lease| lease.driver.handle())
    }

    /// The device that the context is on.
    pub fn get_device(&self) -> Option<Device> {
        self.peek(|lease| Some(lease.0.device.clone()))
    }

    /// How many bytes the device has free. Memory that is kept for reuse counts as used until `trim()`.
    pub fn get_free_memory(&self) -> Result<u64> {
        self.state()?.driver.enter()?.free_memory()
    }

    /// Waits for all work in the context, other libraries' too.
    pub fn synchronize(&self) -> Result<()> {
        self.state()?.synchronize()
    }

    /// The value of one of the context's limits.
    pub fn get_limit(&self, limit: Limit) -> Result<u64> {
        self.state()?.driver.enter()?.limit(limit).doing(format_args!("asking for {}", limit.name()))
    }

    /// Changes a limit. The driver may round the value, and may wait for the GPU.
    pub fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        self.state()?.driver.enter()?.set_limit(limit, value).doing(format_args!("setting {} to {value}", limit.name()))
    }

    /// The priority of the least urgent streams, which is the default.
    pub fn get_least_stream_priority(&self) -> Result<i32> {
        Ok(self.state()?.driver.enter()?.stream_priorities()?.0)
    }

    /// The priority of the most urgent streams. It is the lowest number.
    pub fn get_greatest_stream_priority(&self) -> Result<i32> {
        Ok(self.state()?.driver.enter()?.stream_priorities()?.1)
    }
}
