//! Mapping a `GstMemory` with flags that gstreamer-rs has no call for.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicI32, Ordering::Acquire};

use gst::ffi::{GST_MAP_FLAG_LAST, GST_MAP_READ, GST_MAP_WRITE, GstMapInfo};

use crate::types::{Result, ensure};

const GST_MAP_CUDA: u32 = GST_MAP_FLAG_LAST << 1;

/// It keeps the memory. While a writable one lasts, a copy of the buffer gets memory of its own.
pub(crate) struct MemoryMap {
    pub(crate) memory: gst::Memory,
    info: GstMapInfo,
}

// SAFETY: GStreamer lets any thread use and end a map.
unsafe impl Send for MemoryMap {}

impl MemoryMap {
    fn new(memory: &gst::MemoryRef, writable: bool, place: u32) -> Result<Self> {
        let (flags, mut info) =
            (GST_MAP_READ | if writable { GST_MAP_WRITE } else { 0 } | place, MaybeUninit::zeroed());
        // SAFETY: the call fills `info`, and its lock refuses a writer if another buffer has the memory too.
        let is_mapped = unsafe { gst::ffi::gst_memory_map(memory.as_mut_ptr(), info.as_mut_ptr(), flags) } != 0;
        ensure!(
            is_mapped || !writable,
            NOT_PERMITTED,
            "its memory is read-only, mapped, or shared with another buffer"
        );
        ensure!(is_mapped, MAP_FAILED, "GStreamer could not map the buffer's memory");
        // SAFETY: `info` has been filled. This takes a reference to the memory, where `to_owned` would copy it.
        Ok(unsafe { Self { memory: glib::translate::from_glib_none(memory.as_ptr()), info: info.assume_init() } })
    }

    pub(crate) fn on_host(memory: &gst::MemoryRef, writable: bool) -> Result<Self> {
        Self::new(memory, writable, 0)
    }

    /// Any other kind of memory would ignore the flag.
    pub(super) fn on_device(memory: super::gst_cuda::CudaMemory, writable: bool) -> Result<Self> {
        Self::new(&memory, writable, GST_MAP_CUDA)
    }

    pub(crate) fn address(&self) -> u64 {
        self.info.data as u64
    }

    pub(crate) fn size(&self) -> u64 {
        self.info.size as u64
    }

    /// Where the host may read `size()` bytes, and write them too if `writing`.
    pub(super) fn host_pointer(&self, writing: bool) -> *mut u8 {
        assert!(self.info.flags & GST_MAP_CUDA == 0 && (!writing || self.info.flags & GST_MAP_WRITE != 0));
        self.info.data
    }
}

impl Drop for MemoryMap {
    fn drop(&mut self) {
        // SAFETY: it is this memory's map, and ends once.
        unsafe { gst::ffi::gst_memory_unmap(self.memory.as_mut_ptr(), &mut self.info) }
    }
}

/// # Safety
/// `object` is alive.
unsafe fn count_references(object: *mut gst::ffi::GstMiniObject) -> i32 {
    // SAFETY: the count is an `int` that GStreamer only changes atomically.
    unsafe { AtomicI32::from_ptr(&raw mut (*object).refcount) }.load(Acquire)
}

/// How many references a buffer has. `is_writable` also counts those of its sample, one of which appsink keeps.
pub(crate) fn count_holders(buffer: &gst::BufferRef) -> i32 {
    // SAFETY: it is borrowed.
    unsafe { count_references(buffer.as_mut_ptr().cast()) }
}

/// Whether anything has a buffer's memory, besides that buffer and one mapping.
pub(crate) fn is_memory_shared(buffer: &gst::BufferRef) -> bool {
    // SAFETY: the buffer keeps each.
    buffer.iter_memories().any(|memory| unsafe { count_references(memory.as_mut_ptr().cast()) } > 2)
}
