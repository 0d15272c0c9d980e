use std::ops::Deref;
use std::ptr::NonNull;

use glib::translate::{FromGlibPtrNone, from_glib_none};
use gst::ffi::{GstMemory, GstObject};
use gst_video::VideoInfo;
use gst_video::ffi::GstVideoInfo;

use super::library::{Library, library};
use super::{CudaContext, CudaStream};
use crate::ffi::MemoryMap;
use crate::ffi::cudagst::RelaxedCaptureMode;
use crate::types::Result;

/// The public fields of a `GstCudaMemory`.
#[repr(C)]
struct RawMemory {
    parent: GstMemory,
    context: *mut GstObject,
    info: GstVideoInfo,
}

/// Memory that has been found to be a `GstCudaMemory`.
#[derive(Clone, Copy)]
pub(crate) struct CudaMemory<'a>(&'a gst::MemoryRef, &'static Library);

impl Deref for CudaMemory<'_> {
    type Target = gst::MemoryRef;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl<'a> CudaMemory<'a> {
    pub(crate) fn of(memory: &'a gst::MemoryRef) -> Option<Self> {
        // The name comes first, so that system memory needs no library.
        let library = memory.is_type("gst.cuda.memory").then(library)?.ok()?;
        // SAFETY: it only looks at the allocator's type.
        (unsafe { (library.old.gst_is_cuda_memory)(memory.as_mut_ptr()) } != 0).then_some(Self(memory, library))
    }

    pub(crate) fn first_in(buffer: &'a gst::BufferRef) -> Option<Self> {
        buffer.iter_memories().next().and_then(Self::of)
    }

    fn raw(self) -> *const RawMemory {
        self.0.as_ptr().cast()
    }

    pub(crate) fn context(self) -> CudaContext {
        // SAFETY: the field is set when the memory is made.
        CudaContext(unsafe { from_glib_none((*self.raw()).context) }, self.1)
    }

    pub(crate) fn info(self) -> VideoInfo {
        // SAFETY: the field is set when the memory is made.
        unsafe { VideoInfo::from_glib_none(&raw const (*self.raw()).info) }
    }

    /// For memory that nobody else uses: moves a third plane that starts between two rows to the row behind the second.
    /// Returns its offset, if it has three planes.
    pub(super) fn align_last_plane(self) -> Option<usize> {
        let info = Some(self.info()).filter(|info| info.n_planes() == 3)?;
        let (pitch, rows) = (info.stride()[1] as usize, info.comp_height(1) as usize);
        let offset = info.offset()[1] + pitch * rows;
        if !info.offset()[2].is_multiple_of(pitch) && offset + pitch * rows <= self.size() {
            // SAFETY: the field is public, and nobody else reads it now.
            unsafe { (*self.raw().cast_mut()).info.offset[2] = offset };
            return Some(offset);
        }
        Some(info.offset()[2])
    }

    /// `None` if its work is on the legacy default stream, or has been waited for.
    pub(crate) fn stream(self) -> Option<CudaStream> {
        let calls = self.1.new.as_ref()?;
        // SAFETY: it is CUDA memory, which keeps its stream while we take a reference.
        let stream = NonNull::new(unsafe { (calls.gst_cuda_memory_get_stream)(self.0.as_mut_ptr()) })?;
        Some(CudaStream::clone(&std::mem::ManuallyDrop::new(CudaStream(stream, calls))))
    }

    /// Waits for the work that its writer left unfinished. Before 1.24, writers leave none.
    pub(crate) fn synchronize(self) {
        let Some(calls) = &self.1.new else { return };
        // The wait must not spoil another thread's capture.
        let _relaxed = RelaxedCaptureMode::new();
        // SAFETY: it is CUDA memory.
        unsafe { (calls.gst_cuda_memory_sync)(self.0.as_mut_ptr()) }
    }

    /// Mapping uploads what the host has written, and waits for nothing.
    pub(crate) fn map(self, writable: bool) -> Result<MemoryMap> {
        MemoryMap::on_device(self, writable)
    }
}
