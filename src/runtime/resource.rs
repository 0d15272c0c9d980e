use glib::prelude::*;

use super::{Context, Lease};
use crate::ffi::{Class, NativeOwner, Owner, Slot, class};
use crate::types::{Result, ensure};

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
    Foreign(Slot<(NativeOwner, Lease)>),
}

impl Holding for (NativeOwner, Lease) {
    fn lease(&self) -> &Lease {
        &self.1
    }
}

/// The state of a resource.
pub(crate) trait Holding {
    fn lease(&self) -> &Lease;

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
    fn context(&self) -> Option<Context>;
}

impl<T: Holding> Closable for Slot<T> {
    fn close(&self) -> bool {
        let Some(state) = self.borrow().filter(|state| !state.is_permanent()) else { return false };
        state.closing();
        Slot::close(self)
    }

    fn is_open(&self) -> bool {
        Slot::is_open(self)
    }

    fn context(&self) -> Option<Context> {
        self.borrow().map(|state| state.lease().context())
    }
}

/// Makes an object of a subclass.
pub(crate) fn resource<T: Class<State: Holding> + IsA<Resource>>(state: T::State) -> T {
    let object = T::from_state(state);
    object.upcast_ref::<Resource>().slot().fill(Subclass::Ours(|this| Some(this.dynamic_cast_ref::<T>()?.slot())));
    object
}

impl Resource {
    fn ask<T: Default>(&self, question: impl FnOnce(&dyn Closable) -> T) -> T {
        self.peek(|subclass| match subclass {
            Subclass::Ours(find) => find(self).map(question).unwrap_or_default(),
            Subclass::Foreign(slot) => question(slot),
        })
    }

    /// Puts a new object of another library's subclass into `context`. `release` is called when it is closed or dropped.
    ///
    /// The instance and class structures that such a subclass extends are those of `GObject`.
    pub fn open(&self, context: &Context, release: NativeOwner) -> Result<()> {
        ensure!(!self.slot().was_filled(), INVALID_VALUE, "the {} has been opened already", self.type_());
        let slot = Slot::default();
        slot.fill((release, context.state()?.clone()));
        self.slot().fill(Subclass::Foreign(slot));
        Ok(())
    }

    /// Lets go of what this object holds. Any later use of it is an error, and closing it again does nothing.
    ///
    /// Objects that were made from it, such as a slice or a kernel, keep their own hold and go on working.
    pub fn close(&self) {
        if Owner::closing(|| self.ask(|slot| slot.close())) {
            self.notify("closed");
        }
    }

    /// Whether the object has been closed.
    pub fn is_closed(&self) -> bool {
        !self.ask(|slot| slot.is_open())
    }

    /// The context that the object belongs to, until it is closed.
    pub fn get_context(&self) -> Option<Context> {
        self.ask(|slot| slot.context())
    }
}
