use std::marker::PhantomData;
use std::ptr::NonNull;

use gst::ffi::GstMiniObject;

use super::library::Since1_24;
use crate::ffi::cudagst::StreamHandle;

/// A `GstCudaStream`.
pub(crate) struct CudaStream(pub(super) NonNull<GstMiniObject>, pub(super) &'static Since1_24);

// SAFETY: it never changes, and its count is atomic.
unsafe impl Send for CudaStream {}

impl CudaStream {
    pub(crate) fn handle(&self) -> StreamHandle<'_> {
        // SAFETY: it is a stream.
        StreamHandle(unsafe { (self.1.gst_cuda_stream_get_handle)(self.0.as_ptr()) } as u64, PhantomData)
    }
}

impl PartialEq for CudaStream {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Clone for CudaStream {
    fn clone(&self) -> Self {
        // SAFETY: it is alive.
        unsafe { gst::ffi::gst_mini_object_ref(self.0.as_ptr()) };
        Self(self.0, self.1)
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { gst::ffi::gst_mini_object_unref(self.0.as_ptr()) }
    }
}
