//! Locks and threads. Every lock has a rank, and every thread belongs to a `Workers`.

mod lock;
pub(crate) mod rank;
mod worker;

pub(crate) use lock::{Guard, Mutex};
pub(crate) use worker::Workers;
