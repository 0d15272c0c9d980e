//! What runs on the library's threads: the queuing of asynchronous calls, the waits for them, and releases that an
//! owner is waiting for.

mod reclaimer;
mod serial_queue;
mod waiter;

pub(crate) use reclaimer::Awaited;
pub(super) use reclaimer::{collect_soon, collect_until};
pub(super) use serial_queue::SerialQueue;
pub(super) use waiter::{Wait, await_in_line, next_turn};
