//! A counted reference to a context. After the last, a wrapped one may be destroyed.

use std::any::Any;
use std::ops::Deref;
use std::sync::atomic::Ordering::AcqRel;
use std::sync::{Arc, OnceLock, Weak};

use super::context_state::ContextState;
use super::device::Device;
use super::tasks::{Awaited, collect_until};
use super::tracker::{Deferred, KeepAlive, Need};
use crate::driver::{self, DeviceBlock};
use crate::ffi::{Owner, interrupt};
use crate::sync::Mutex;
use crate::types::{ErrorCode, Result};

/// Each resource has one, so a wrapped context's owner outlives them all.
#[derive(Clone)]
pub(crate) struct ContextRef(Arc<Retained>);

pub(crate) struct WeakContextRef(Weak<Retained>);

/// One for each time that a context was retained or wrapped.
struct Retained {
    state: &'static ContextState,
    device: Device,
    /// A weak reference to the `Context`, which holds this one.
    object: OnceLock<Box<dyn Any + Send + Sync>>,
    /// `None` for a primary context.
    owner: Option<Owner>,
}

/// Keeps a wrapped context's owner until the streams are idle, and then gives back what was left.
struct FinalRelease(&'static ContextState, #[expect(dead_code, reason = "it is held for its drop")] Owner);

static RETAINED: Mutex<Vec<WeakContextRef>> = Mutex::new(Vec::new());
/// The wrapped contexts that were let go with memory still in use, and whose owners take no callback. Each may have been
/// destroyed since, which the driver tells by a block of its memory.
static UNFINISHED: Mutex<Vec<(&'static ContextState, DeviceBlock)>> = Mutex::new(Vec::new());

impl ContextState {
    /// Gives back all that can go without a wait. Returns whether anything is left.
    fn leave(&'static self) -> bool {
        // A failure leaks, which is the safe way to fail.
        let _ = self.trim(Need::Trim);
        let Ok(current) = self.driver.enter() else { return false };
        let _ = self.tracker.hand_over_frees(&current);
        current.destroy_discarded();
        self.tracker.has_leftovers()
    }

    fn leave_without_callback(&'static self) {
        if self.leave()
            && let Ok(current) = self.driver.enter()
            && let Ok(witness) = DeviceBlock::new(&current, 1)
        {
            UNFINISHED.lock().push((self, witness));
        }
    }
}

impl Drop for FinalRelease {
    fn drop(&mut self) {
        self.0.leave();
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        if driver::is_forked() || self.state.references.fetch_sub(1, AcqRel) > 1 {
            return;
        }
        match self.owner.take_if(|owner| owner.has_callback()) {
            Some(owner) if self.state.leave() => {
                collect_until(&self.state.tracker, Arc::new(FinalRelease(self.state, owner)), Awaited::Idle)
            }
            Some(_) => {}
            None => self.state.leave_without_callback(),
        }
    }
}

impl Deref for ContextRef {
    type Target = &'static ContextState;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0.state
    }
}

impl WeakContextRef {
    pub(crate) fn upgrade(&self) -> Option<ContextRef> {
        self.0.upgrade().map(ContextRef)
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub(crate) fn is(&self, context: &ContextRef) -> bool {
        std::ptr::eq(self.0.as_ptr(), Arc::as_ptr(&context.0))
    }
}

impl ContextRef {
    pub(super) fn new(driver: &'static driver::Context, owner: Option<Owner>) -> Result<Self> {
        let (device, state) = (Device::new(driver.device.ordinal())?, ContextState::of(driver));
        state.references.fetch_add(1, AcqRel);
        let context = Self(Arc::new(Retained { state, device, object: OnceLock::new(), owner }));
        let mut all = RETAINED.lock();
        all.retain(WeakContextRef::is_alive);
        all.push(context.downgrade());
        Ok(context)
    }

    /// Loads the library's own kernels. If that fails, the call that needs one tries again, and reports it.
    pub(super) fn with_kernels(self) -> Result<Self> {
        let context = self.clone();
        match interrupt::blocking(move || context.strided_kernel().map(drop)) {
            Err(failure) if failure.code() == ErrorCode::INTERRUPTED => Err(failure),
            _ => Ok(self),
        }
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn weak_object<T: Any + Default + Send + Sync>(&self) -> Option<&T> {
        self.0.object.get_or_init(|| Box::new(T::default())).downcast_ref()
    }

    pub(crate) fn is_primary(&self) -> bool {
        self.0.owner.is_none()
    }

    pub(crate) fn downgrade(&self) -> WeakContextRef {
        WeakContextRef(Arc::downgrade(&self.0))
    }

    pub(crate) fn keep_alive(&self) -> KeepAlive {
        self.0.clone()
    }

    /// Sees to it that `awaited` comes with no further call of the program's.
    pub(crate) fn collect_until(&self, awaited: Awaited) {
        collect_until(&self.tracker, self.keep_alive(), awaited);
    }

    /// Owns a handle whose destruction waits for every stream, and which takes `size` bytes.
    pub(crate) fn stalling<T: Send>(&self, thing: T, size: u64) -> Deferred<T> {
        Deferred::stalling(&self.tracker, thing, size)
    }

    /// The other contexts that are in use.
    pub(crate) fn others(&self) -> Vec<Self> {
        let mut others: Vec<_> = RETAINED.lock().iter().filter_map(WeakContextRef::upgrade).collect();
        others.retain(|other| !other.is(self));
        others
    }

    /// Gives back what wrapped contexts have left behind, if they still exist.
    pub(crate) fn finish_wrapped_contexts(&self) {
        let unfinished = std::mem::take(&mut *UNFINISHED.lock());
        for (state, witness) in unfinished {
            match self.driver.enter().and_then(|current| witness.is_context_alive(&current)) {
                Ok(true) if state.tracker.are_all_idle() => {
                    drop(Deferred::stalling(&state.tracker, witness, 0));
                    state.leave();
                }
                Ok(false) => std::mem::forget(witness),
                _ => UNFINISHED.lock().push((state, witness)),
            }
        }
    }

    /// Waits for all work in the context, and releases nothing.
    pub(crate) fn wait(&self) -> Result<()> {
        self.wait_for_all(self.clone())
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        self.driver.check_usable()?;
        let heard = self.sticky_error.listen_and_clear();
        self.wait()?;
        self.tracker.reclaim(Need::Trim)?;
        self.finish_wrapped_contexts();
        heard()
    }
}
