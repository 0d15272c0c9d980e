//! GStreamer's CUDA pool, mended. Some releases start the last plane of I420 between two rows, and the copies to and from
//! the host then miss part of it: 1.22 for odd heights, and 1.24.0 to 1.24.3 for even ones.

use std::sync::OnceLock;

use glib::translate::{IntoGlibPtr, from_glib_full};
use glib_sys::{GType, gpointer};
use gst::ffi::{GST_FLOW_OK, GstBuffer, GstBufferPool, GstBufferPoolAcquireParams, GstBufferPoolClass, GstFlowReturn};
use gst_video::VideoMeta;

use super::context::RawPool;
use super::{CudaContext, CudaMemory};

type Acquire =
    unsafe extern "C" fn(*mut GstBufferPool, *mut *mut GstBuffer, *mut GstBufferPoolAcquireParams) -> GstFlowReturn;

static PARENT_ACQUIRE: OnceLock<Option<Acquire>> = OnceLock::new();

/// For a buffer that has no content yet.
pub(crate) fn align_planes(buffer: &mut gst::BufferRef) {
    let Some(offset) = CudaMemory::first_in(buffer).and_then(CudaMemory::align_last_plane) else { return };
    if let Some(mut meta) = buffer.meta_mut::<VideoMeta>() {
        // SAFETY: nobody else has the buffer, and the field is public.
        unsafe { (*meta.as_mut_ptr()).offset[2] = offset };
    }
}

unsafe extern "C" fn acquire(
    pool: *mut GstBufferPool,
    buffer: *mut *mut GstBuffer,
    params: *mut GstBufferPoolAcquireParams,
) -> GstFlowReturn {
    let Some(Some(parent)) = PARENT_ACQUIRE.get() else { return gst::ffi::GST_FLOW_NOT_SUPPORTED };
    // SAFETY: the arguments are GStreamer's own, and a buffer that was acquired is the caller's alone.
    unsafe {
        let flow = parent(pool, buffer, params);
        if flow == GST_FLOW_OK {
            align_planes(gst::BufferRef::from_mut_ptr(*buffer));
        }
        flow
    }
}

unsafe extern "C" fn init_class(class: gpointer, _: gpointer) {
    // SAFETY: it is the new class, which starts as a copy of its parent's.
    let inherited = unsafe { (*class.cast::<GstBufferPoolClass>()).acquire_buffer.replace(acquire) };
    PARENT_ACQUIRE.get_or_init(|| inherited);
}

impl CudaContext {
    pub(crate) fn new_pool(&self) -> gst::BufferPool {
        static TYPE: OnceLock<GType> = OnceLock::new();
        // SAFETY: the subclass adds no field. As in GStreamer's own constructor, the new pool gets a reference to its context.
        unsafe {
            let kind = *TYPE.get_or_init(|| {
                let (parent, mut sizes) = ((self.1.old.gst_cuda_buffer_pool_get_type)(), std::mem::zeroed());
                gobject_sys::g_type_query(parent, &mut sizes);
                let (name, gobject_sys::GTypeQuery { class_size, instance_size, .. }) =
                    (c"CudaGstVideoPool".as_ptr(), sizes);
                gobject_sys::g_type_register_static_simple(
                    parent,
                    name,
                    class_size,
                    Some(init_class),
                    instance_size,
                    None,
                    0,
                )
            });
            let pool = gobject_sys::g_object_ref_sink(gobject_sys::g_object_new(kind, std::ptr::null()));
            (*pool.cast::<RawPool>()).context = self.0.clone().into_glib_ptr();
            from_glib_full(pool.cast::<GstBufferPool>())
        }
    }
}
