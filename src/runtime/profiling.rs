//! Names for what a profiler shows. With none attached, each call returns at once.

use std::ffi::CStr;

use super::stream::Stream;
use crate::driver::nvtx;
use crate::ffi::Class;
use crate::types::Result;

/// Starts an NVTX range on this thread, which `pop_range()` ends. Ranges nest.
///
/// @name: what a profiler shows
pub fn push_range(name: &CStr) {
    nvtx::push_range(name);
}

/// Ends the NVTX range that this thread started last.
pub fn pop_range() {
    nvtx::pop_range();
}

/// Puts an NVTX mark on this thread's timeline.
///
/// @name: what a profiler shows
pub fn mark(name: &CStr) {
    nvtx::mark(name);
}

impl Stream {
    /// Names the stream for a profiler, through NVTX.
    ///
    /// @name: what a profiler shows
    pub fn set_name(&self, name: &CStr) -> Result<()> {
        self.state().map(|stream| nvtx::name_stream(stream.driver_stream(), name))
    }
}
