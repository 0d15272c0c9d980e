//! The core's ranked mutex, and this library's lock order, the outermost first.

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
}
