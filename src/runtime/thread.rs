//! The calling thread's settings, for language bindings and for libraries that build on this one.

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

/// Sets this thread's `CUstreamCaptureMode`, and returns the one before. Until the driver is started, it returns `mode`.
///
/// A library sets 2, the relaxed mode, around driver calls of its own, which then break no other library's capture.
pub fn exchange_capture_mode(mode: u32) -> u32 {
    if mode <= 2 { crate::driver::exchange_capture_mode(mode) } else { mode }
}
