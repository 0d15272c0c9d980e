//! Wraps our memory as GStreamer's.

use std::panic::AssertUnwindSafe;
use std::ptr::null_mut;
use std::sync::OnceLock;

use glib::translate::{IntoGlibPtr, ToGlibPtr, from_glib, from_glib_full};
use gst::ffi::{GST_MEMORY_FLAG_LAST, GstMemory};
use gst::prelude::*;
use gst_video::VideoInfo;

use super::library::Library;
use super::{CudaContext, CudaMemory, CudaStream};
use crate::ffi::cudagst::Buffer;
use crate::ffi::hand_over;
use crate::types::{Result, ensure};

const NEED_SYNC: u32 = GST_MEMORY_FLAG_LAST << 2;

type Copier = fn(CudaMemory) -> Result<gst::Memory>;
/// Is given memory that nobody holds any more, which is freed when this lets go.
type Disposer = fn(gst::Memory);

/// A CUDA allocator of our own, which differs from GStreamer's only in how it copies, and when it frees.
struct WrappingAllocator {
    allocator: gst::Allocator,
    disposer: Disposer,
    copier: Copier,
    copy_part: gst::ffi::GstMemoryCopyFunction,
}

static ALLOCATOR: OnceLock<WrappingAllocator> = OnceLock::new();

impl WrappingAllocator {
    fn new(library: &Library, disposer: Disposer, copier: Copier) -> Self {
        // SAFETY: the type is an allocator's, and nobody else has the new one, whose field is there to be set.
        unsafe {
            let object = glib::Object::with_type(from_glib((library.old.gst_cuda_allocator_get_type)()));
            let allocator: gst::Allocator = object.unsafe_cast();
            allocator.set_object_flags(gst::ObjectFlags::MAY_BE_LEAKED);
            let copy_part = (*allocator.as_ptr()).mem_copy.replace(Self::copy);
            Self { allocator, disposer, copier, copy_part }
        }
    }

    unsafe extern "C" fn dispose(object: *mut gst::ffi::GstMiniObject) -> glib_sys::gboolean {
        let Some(wrapping) = ALLOCATOR.get() else { return glib_sys::GTRUE };
        // SAFETY: it is memory that nobody else has. GStreamer lets this hook take a new reference if it returns FALSE.
        let memory: gst::Memory = unsafe {
            (*object).dispose = None;
            from_glib_full(gst::ffi::gst_mini_object_ref(object).cast::<GstMemory>())
        };
        let _ = std::panic::catch_unwind(AssertUnwindSafe(|| (wrapping.disposer)(memory)));
        glib_sys::GFALSE
    }

    unsafe extern "C" fn copy(raw: *mut GstMemory, offset: isize, size: isize) -> *mut GstMemory {
        // SAFETY: GStreamer passes live memory of this allocator's, which its own function takes too.
        let (Some(wrapping), memory) = (ALLOCATOR.get(), unsafe { gst::MemoryRef::from_ptr(raw) }) else {
            return null_mut();
        };
        if offset != 0 || ![-1, memory.size() as isize].contains(&size) {
            // SAFETY: as above.
            return wrapping.copy_part.map_or(null_mut(), |copy| unsafe { copy(raw, offset, size) });
        }
        let copy = std::panic::catch_unwind(AssertUnwindSafe(|| (wrapping.copier)(CudaMemory::of(memory)?).ok()));
        copy.ok().flatten().map_or(null_mut(), IntoGlibPtr::into_glib_ptr)
    }
}

impl CudaContext {
    /// Memory over `bytes`, which are laid out as `info` says and are made on `stream`. They are dropped with it.
    /// The first call's `disposer` serves all such memory, and its `copier` makes every whole copy.
    pub(crate) fn lend(
        &self,
        stream: &CudaStream,
        info: &VideoInfo,
        bytes: &Buffer,
        disposer: Disposer,
        copier: Copier,
    ) -> Result<gst::Memory> {
        ensure!(info.size() as u64 <= bytes.size() && info.stride()[0] > 0, INTERNAL, "the frame does not fit");
        let allocator =
            ALLOCATOR.get_or_init(|| WrappingAllocator::new(self.1, disposer, copier)).allocator.as_ptr().cast();
        let (context, address, (release, data)) = (self.0.as_ptr(), bytes.address(), hand_over(bytes.clone()));
        // SAFETY: the bytes last until GStreamer calls `release`, once. Nobody else has the new memory yet.
        unsafe {
            let wrap = stream.1.gst_cuda_allocator_alloc_wrapped;
            let memory = wrap(allocator, context, stream.0.as_ptr(), info.to_glib_none().0, address, data, release);
            ensure!(!memory.is_null(), INTERNAL, "GStreamer did not take the memory");
            (*memory).mini_object.flags |= NEED_SYNC;
            (*memory).mini_object.dispose = Some(WrappingAllocator::dispose);
            Ok(from_glib_full(memory))
        }
    }
}
