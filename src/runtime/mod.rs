//! Devices, contexts, streams and events, the tracker that orders their work, and asynchronous calls.

mod capture;
mod capture_gate;
mod capture_moves;
mod capture_observers;
mod capture_order;
mod capture_writes;
mod captures;
mod completion;
mod context;
mod context_ref;
mod context_state;
mod descriptor;
mod device;
mod event;
mod export;
mod foreign;
mod foreign_capture;
mod green;
mod profiling;
mod recent;
mod recording;
mod resource;
mod sticky_error;
mod stream;
mod stream_handle;
mod submit;
mod tasks;
mod thread;
mod tracker;
mod unheard;
mod version;

pub(crate) use capture_moves::Move;
pub(crate) use captures::{Capture, Captured, check_fits};
pub use context::Context;
pub(crate) use context_ref::{ContextRef, WeakContextRef};
pub(crate) use context_state::{Caches, ContextState};
pub(crate) use descriptor::{Descriptor, Subject};
pub use device::Device;
pub use event::Event;
pub(crate) use export::{Export, Import};
pub use green::GreenContext;
pub use profiling::{mark, pop_range, push_range};
pub(crate) use recent::Recent;
pub(crate) use recording::LentEvent;
pub use resource::Resource;
pub(crate) use resource::{InContext, resource};
pub(crate) use sticky_error::FailureSource;
pub use stream::Stream;
pub(crate) use stream::{InternalStream, StreamState};
pub(crate) use submit::Submission;
pub(crate) use tasks::Awaited;
pub use thread::{check_interrupt, exchange_capture_mode, set_current_streams, set_interrupt_func};
pub(crate) use tracker::{
    Access, Accesses, Blocking, Deferred, Footprint, KeepAlive, Mirror, Mode, Need, Partner, Partnership, Points,
    Release, Replay, SharedRange, StreamId, Timeline, Tracker, Usage,
};
pub use version::*;
