use glib::prelude::*;

use super::context_ref::ContextRef;
use crate::ffi::{Class, NativeOwner, Owner, Slot, class};

class! {
    /// Something that holds on to the GPU, and can be closed before it is collected.
    ///
    /// Closing or dropping it never waits for the GPU. What queued work still needs is released after that work.
    #[base]
    pub struct Resource(Subclass);
}

pub(crate) enum Subclass {
    /// Finds the slot.
    Ours(fn(&Resource) -> Option<&dyn Closable>),
    Foreign(Slot<(NativeOwner, ContextRef)>),
}

impl InContext for ContextRef {
    fn context(&self) -> &ContextRef {
        self
    }

    fn is_permanent(&self) -> bool {
        self.is_primary()
    }
}

impl InContext for (NativeOwner, ContextRef) {
    fn context(&self) -> &ContextRef {
        &self.1
    }
}

/// The state of a resource.
pub(crate) trait InContext {
    fn context(&self) -> &ContextRef;

    /// Whether the whole process shares the object, so that nobody may close it.
    fn is_permanent(&self) -> bool {
        false
    }

    /// Called for `close()`, and not for collection.
    fn closing(&self) {}
}

/// A subclass's slot, whatever its state is.
pub(crate) trait Closable {
    fn close(&self) -> bool;
    fn is_open(&self) -> bool;
    fn context(&self) -> Option<ContextRef>;
}

impl<T: InContext> Closable for Slot<T> {
    fn close(&self) -> bool {
        let Some(state) = self.borrow().filter(|state| !state.is_permanent()) else { return false };
        state.closing();
        Slot::close(self)
    }

    fn is_open(&self) -> bool {
        Slot::is_open(self)
    }

    fn context(&self) -> Option<ContextRef> {
        self.borrow().map(|state| state.context().clone())
    }
}

/// Makes an object of a subclass.
pub(crate) fn resource<T: Class<State: InContext> + IsA<Resource>>(state: T::State) -> T {
    let object = T::from_state(state);
    object.upcast_ref::<Resource>().slot().fill(Subclass::Ours(|this| Some(this.dynamic_cast_ref::<T>()?.slot())));
    object
}

impl Resource {
    pub(super) fn ask<T: Default>(&self, question: impl FnOnce(&dyn Closable) -> T) -> T {
        self.peek(|subclass| match subclass {
            Subclass::Ours(find) => find(self).map(question).unwrap_or_default(),
            Subclass::Foreign(slot) => question(slot),
        })
    }

    /// Lets go of what this object holds. Any later use of it is an error, and closing it again does nothing.
    ///
    /// Objects that were made from it, such as a slice or a kernel, keep their own hold and go on working.
    /// The driver's object is destroyed after the last hold and the last work on it, by the call for its kind.
    ///
    /// Calls: cuStreamDestroy, cuEventDestroy, cuMemFreeAsync, cuMemFree, cuMemFreeHost, cuMemHostUnregister,
    ///   cuIpcCloseMemHandle, cuMemPoolDestroy, cuMemRelease, cuMemUnmap, cuMemAddressFree, cuArrayDestroy,
    ///   cuMipmappedArrayDestroy, cuTexObjectDestroy, cuSurfObjectDestroy, cuModuleUnload, cuGraphDestroy,
    ///   cuGraphExecDestroy, cuDestroyExternalMemory, cuDestroyExternalSemaphore, cuGraphicsUnregisterResource,
    ///   ncclCommFinalize, ncclCommDestroy, ncclCommAbort
    pub fn close(&self) {
        if Owner::closing(|| self.ask(|slot| slot.close())) {
            self.notify("closed");
        }
    }

    /// Returns: whether the object has been closed
    pub fn is_closed(&self) -> bool {
        !self.ask(|slot| slot.is_open())
    }
}
