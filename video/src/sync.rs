//! The core's ranked mutex, this library's lock order, the outermost first, and its threads.

#[path = "../../src/sync/lock.rs"]
#[allow(dead_code, reason = "the core needs more of it")]
mod ranked;

pub(crate) use ranked::{Guard, Mutex};
use ranked::{Rank, ranks};

ranks! {
    /// A running element, for as long as it works on a frame.
    Element,
    /// A batcher's sources, and the frames that it has gathered.
    Batching,
    /// The frames that wait in one of its sources.
    Inbox,
    /// One frame's state.
    OneFrame,
    /// The copy of what a demuxer has read, whose filter may report a failure.
    Recording,
}

/// For work that lasts as long as one asynchronous call.
pub(crate) fn start_thread(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().name(name.into()).spawn(work).map(drop)
}
