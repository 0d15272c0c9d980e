use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};
use std::sync::LazyLock;

use glib::translate::{ToGlibPtr, ToGlibPtrMut, from_glib, from_glib_full};
use glib_sys::gpointer;
use gst::ffi::{GstBufferPool, GstMemory, GstObject};
use gst::prelude::*;
use gst_video::VideoInfo;
use gst_video::ffi::GstVideoInfo;

use super::library::{Library, library};
use super::{CudaMemory, CudaStream};
use crate::ffi::cudagst::{Closing, Context, Stream};
use crate::types::{Result, error};

/// The public fields of a `GstCudaBufferPool`.
#[repr(C)]
pub(super) struct RawPool {
    parent: GstBufferPool,
    pub(super) context: *mut GstObject,
}

/// A `GstCudaContext`.
#[derive(Clone)]
pub(crate) struct CudaContext(pub(super) gst::Object, pub(super) &'static Library);

/// On a context that wraps one of ours: a stream in that one, which keeps it.
static ANCHOR: LazyLock<glib::Quark> = LazyLock::new(|| glib::Quark::from_str("cudagst-video-anchor"));

impl CudaContext {
    pub(crate) fn new(device: u32) -> Result<Self> {
        let library = library()?;
        // SAFETY: it returns NULL, or a context that is ours.
        let object: Option<_> = unsafe { from_glib_full((library.old.gst_cuda_context_new)(device)) };
        Ok(Self(object.ok_or_else(|| error!(NO_DRIVER, "GStreamer could not use CUDA device {device}"))?, library))
    }

    pub(crate) fn wrapping(context: &Context) -> Result<Self> {
        let (anchor, library) = (Stream::new(context)?, library()?);
        let context = anchor.context()?;
        let (handle, device) = (context.handle() as *mut c_void, context.device_ordinal()?);
        // SAFETY: the anchor keeps the handle for as long as the new object, which is ours. Nobody else has the quark.
        unsafe {
            let object: Option<gst::Object> =
                from_glib_full((library.old.gst_cuda_context_new_wrapped)(handle, device));
            let object = object.ok_or_else(|| error!(INVALID_CONTEXT, "GStreamer did not take the context"))?;
            object.set_qdata(*ANCHOR, anchor);
            Ok(Self(object, library))
        }
    }

    pub(crate) fn from_object(object: gst::Object) -> Option<Self> {
        let library = library().ok()?;
        // SAFETY: it returns a registered type.
        let wanted = unsafe { from_glib((library.old.gst_cuda_context_get_type)()) };
        object.type_().is_a(wanted).then_some(Self(object, library))
    }

    pub(crate) fn object(&self) -> &gst::Object {
        &self.0
    }

    /// Elements ignore a field that is not of the context's own type.
    pub(crate) fn to_exact_value(&self) -> glib::SendValue {
        let mut value = glib::Value::from_type(self.0.type_());
        // SAFETY: the value has the object's type, and any thread may use a `GstObject`.
        unsafe {
            gobject_sys::g_value_set_object(value.to_glib_none_mut().0, self.0.as_ptr().cast());
            value.into_send_value()
        }
    }

    pub(crate) fn handle(&self) -> u64 {
        // SAFETY: it is a context.
        unsafe { (self.1.old.gst_cuda_context_get_handle)(self.0.as_ptr()) as u64 }
    }

    pub(crate) fn device(&self) -> u32 {
        self.0.property("cuda-device-id")
    }

    /// For one that `wrapping` made: a stream of our own in it.
    pub(crate) fn anchor(&self) -> Option<&Stream> {
        // SAFETY: it is set once, to a `Stream`, before the object is shared.
        unsafe { self.0.qdata(*ANCHOR).map(|anchor| anchor.as_ref()) }
    }

    pub(crate) fn as_ours(&self) -> Result<Context> {
        self.anchor().map_or_else(|| Context::wrapping(self.handle(), self.clone()), Closing::context)
    }

    /// Whether this GStreamer has streams and wrapped memory.
    pub(crate) fn is_modern(&self) -> bool {
        self.1.new.is_some()
    }

    /// `None` before 1.24.
    pub(crate) fn new_stream(&self) -> Result<Option<CudaStream>> {
        let Some(calls) = &self.1.new else { return Ok(None) };
        // SAFETY: it is a context, and the new stream is ours.
        let stream = NonNull::new(unsafe { (calls.gst_cuda_stream_new)(self.0.as_ptr()) });
        Ok(Some(CudaStream(stream.ok_or_else(|| error!(OUT_OF_MEMORY, "GStreamer could not make a stream"))?, calls)))
    }

    pub(crate) fn owns_pool(&self, pool: &gst::BufferPool) -> bool {
        // SAFETY: the pool's context is read only once it is known to be a CUDA pool.
        unsafe {
            pool.type_().is_a(from_glib((self.1.old.gst_cuda_buffer_pool_get_type)()))
                && (*pool.as_ptr().cast::<RawPool>()).context == self.0.as_ptr()
        }
    }

    /// The stream that a pool's memory is to have. One that has none yet gets `otherwise`.
    pub(crate) fn settle_stream(
        &self,
        config: &mut gst::StructureRef,
        otherwise: Option<&CudaStream>,
    ) -> Option<CudaStream> {
        let calls = self.1.new.as_ref()?;
        // SAFETY: the first returns NULL or a stream that is ours, and the second takes a reference of its own.
        unsafe {
            let chosen = NonNull::new((calls.gst_buffer_pool_config_get_cuda_stream)(config.as_mut_ptr()));
            let chosen = chosen.map(|stream| CudaStream(stream, calls)).or(otherwise.cloned())?;
            (calls.gst_buffer_pool_config_set_cuda_stream)(config.as_mut_ptr(), chosen.0.as_ptr());
            Some(chosen)
        }
    }

    /// New memory, which GStreamer lays out. On 1.22, a format that it does not know aborts the process.
    pub(crate) fn allocate(&self, info: &VideoInfo) -> Result<gst::Memory> {
        type Old = unsafe extern "C" fn(gpointer, *mut GstObject, *const GstVideoInfo) -> *mut GstMemory;
        type New = unsafe extern "C" fn(gpointer, *mut GstObject, gpointer, *const GstVideoInfo) -> *mut GstMemory;
        let allocator = gst::Allocator::find(Some("gst.cuda.memory"));
        let allocator = allocator.ok_or_else(|| error!(NO_LIBRARY, "GStreamer has no CUDA allocator"))?;
        let (allocator, context, info) = (allocator.as_ptr().cast(), self.0.as_ptr(), info.to_glib_none().0);
        let function = self.1.old.gst_cuda_allocator_alloc;
        // SAFETY: the function got its stream parameter along with the other calls of 1.24. The memory is ours.
        let memory: Option<gst::Memory> = unsafe {
            from_glib_full(match self.is_modern() {
                true => {
                    std::mem::transmute::<unsafe extern "C" fn(), New>(function)(allocator, context, null_mut(), info)
                }
                false => std::mem::transmute::<unsafe extern "C" fn(), Old>(function)(allocator, context, info),
            })
        };
        memory.as_deref().and_then(CudaMemory::of).and_then(CudaMemory::align_last_plane);
        memory.ok_or_else(|| error!(OUT_OF_MEMORY, "GStreamer could not allocate CUDA memory of this format and size"))
    }
}
