//! The C boundary: the guard, the conversions, and the GObject plumbing that classes share.

pub(crate) mod boxed;
mod call;
mod class;
pub(crate) mod dlpack;
mod guard;
mod host_bytes;
pub(crate) mod interrupt;
mod owner;
pub(crate) mod registry;
mod shared;
mod slot;
mod spin_source;
pub(crate) mod task;
mod value;

pub(crate) use boxed::boxed;
pub(crate) use call::{Calls, end_call};
pub(crate) use class::{Class, class};
pub(crate) use guard::guard;
pub(crate) use host_bytes::{filled_bytes, freed_elsewhere};
pub use interrupt::Interrupt;
pub use owner::{NativeOwner, Owner};
pub(crate) use shared::{from_c, property, to_c};
pub(crate) use slot::{Borrowed, Slot, SlotGroup};
pub use task::Task;
pub(crate) use value::Given;
