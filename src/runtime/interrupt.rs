//! The public switch for waits that can be interrupted.

use crate::ffi::{Interrupt, interrupt};
use crate::types::Result;

/// Lets `interrupt` end this thread's waits for the GPU, the compiler and other ranks, or with NULL no longer.
///
/// A wait that it ends fails with `ERROR_INTERRUPTED`, and the work goes on. It is for a language binding, which sets
/// it around its calls. A launch that waits for room in a full stream is not interrupted.
pub fn set_interrupt_func(interrupt: Interrupt) {
    interrupt.install();
}

/// Calls this thread's interrupt function, and fails with `ERROR_INTERRUPTED` if that says to stop.
///
/// It is for the waits of a library that builds on this one.
pub fn check_interrupt() -> Result<()> {
    interrupt::check()
}
