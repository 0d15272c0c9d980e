//! The calling thread's settings, for language bindings and for libraries that build on this one.

use std::cell::RefCell;

use crate::ffi::{Interrupt, interrupt};
use crate::types::Result;

/// Lets `interrupt` end this thread's waits for the GPU, the compiler and other ranks, or with NULL no longer.
///
/// A wait that it ends fails with `ERROR_INTERRUPTED`, and the work goes on. It is for a language binding, which sets
/// it around its calls. A launch that waits for room in a full stream is not interrupted.
///
/// @interrupt: says whether to end a wait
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
///
/// @mode: the mode to set
/// Returns: the mode that the thread had
/// Calls: cuThreadExchangeStreamCaptureMode
pub fn exchange_capture_mode(mode: u32) -> u32 {
    if mode <= 2 { crate::driver::exchange_capture_mode(mode) } else { mode }
}

thread_local! {
    static CURRENT_STREAMS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// Names the `CUstream`s that other libraries have current on this thread, for a language binding that can ask them.
///
/// Work on memory that is shared with a library's stream is then ordered both ways with these too. If one is not
/// an open `Stream`, that work waits on the host.
///
/// @handles: the streams, or none
pub fn set_current_streams(handles: &[u64]) {
    let _ = CURRENT_STREAMS.try_with(|current| current.replace(handles.into()));
}

pub(super) fn current_streams() -> Vec<u64> {
    CURRENT_STREAMS.try_with(|current| current.borrow().clone()).unwrap_or_default()
}
