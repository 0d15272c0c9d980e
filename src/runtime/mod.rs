//! Devices, contexts, streams and events, and the mechanism that releases resources safely.

mod context;
mod device;
mod event;
mod home;
mod resource;
mod stream;
mod timeline;
mod uses;
mod version;

pub use context::Context;
pub(crate) use context::Lease;
pub use device::Device;
pub use event::Event;
pub(crate) use home::Home;
pub use resource::Resource;
pub(crate) use resource::{Holding, resource};
pub use stream::Stream;
pub(crate) use stream::StreamState;
pub(crate) use timeline::Holdable;
pub(crate) use uses::Uses;
pub use version::*;
