//! Devices, contexts, streams and events, and the mechanism that releases resources safely.

mod backlog;
mod capture;
mod completion;
mod context;
mod descriptor;
mod device;
mod event;
mod export;
mod home;
mod later;
mod progress;
mod recording;
mod resource;
mod stream;
mod timeline;
mod uses;
mod version;
mod waiter;
mod when_idle;

pub use context::Context;
pub(crate) use context::{Lease, WeakLease};
pub(crate) use descriptor::{Descriptor, Subject};
pub use device::Device;
pub use event::Event;
pub(crate) use export::Export;
pub(crate) use home::Home;
pub(crate) use later::Later;
pub use resource::Resource;
pub(crate) use resource::{Holding, resource};
pub use stream::Stream;
pub(crate) use stream::{SideStream, StreamState};
pub(crate) use timeline::{Holdable, StreamId};
pub(crate) use uses::Uses;
pub use version::*;
pub(crate) use waiter::spawn;
pub(crate) use when_idle::WhenIdle;
