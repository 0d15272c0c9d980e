//! GStreamer's CUDA library. It is loaded at run time, since 1.22 has neither streams nor wrapped memory.

use std::ffi::{CStr, OsStr, c_void};
use std::marker::PhantomData;
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::ptr::{NonNull, null_mut};
use std::sync::{LazyLock, OnceLock};

use glib::translate::{
    FromGlibPtrNone, IntoGlibPtr, ToGlibPtr, ToGlibPtrMut, from_glib, from_glib_full, from_glib_none,
};
use glib_sys::{GType, gboolean, gpointer};
use gst::ffi::{GST_MEMORY_FLAG_LAST, GstBufferPool, GstMemory, GstMiniObject, GstObject, GstStructure};
use gst::prelude::*;
use gst_video::VideoInfo;
use gst_video::ffi::GstVideoInfo;

use super::cudagst::{Buffer, Closing, Context, Stream, StreamHandle};
use super::{MemoryMap, Release, hand_over};
use crate::error::{Result, ensure, error};

const SONAME: &str = "libgstcuda-1.0.so.0";
pub(crate) const CAPS_FEATURE: &str = "memory:CUDAMemory";
const NEED_SYNC: u32 = GST_MEMORY_FLAG_LAST << 2;

/// The public fields of a `GstCudaMemory`, and of a `GstCudaBufferPool`.
#[repr(C)]
struct RawMemory {
    parent: GstMemory,
    context: *mut GstObject,
    info: GstVideoInfo,
}

#[repr(C)]
struct RawPool {
    parent: GstBufferPool,
    context: *mut GstObject,
}

macro_rules! table {
    ($name:ident { $($function:ident($($parameter:ty),*) $(-> $result:ty)?;)* }) => {
        struct $name {
            $($function: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl $name {
            fn find(library: &'static libloading::Library) -> Option<Self> {
                // SAFETY: these are the signatures in GStreamer's headers, and the library stays loaded.
                unsafe { Some(Self { $($function: *library.get(stringify!($function)).ok()?,)* }) }
            }
        }
    };
}

table!(Since1_22 {
    gst_cuda_load_library() -> gboolean;
    gst_cuda_memory_init_once();
    gst_is_cuda_memory(*mut GstMemory) -> gboolean;
    gst_cuda_context_get_type() -> GType;
    gst_cuda_context_new(u32) -> *mut GstObject;
    gst_cuda_context_new_wrapped(*mut c_void, i32) -> *mut GstObject;
    gst_cuda_context_get_handle(*mut GstObject) -> *mut c_void;
    gst_cuda_buffer_pool_get_type() -> GType;
    gst_cuda_buffer_pool_new(*mut GstObject) -> *mut GstBufferPool;
    gst_cuda_allocator_get_type() -> GType;
    gst_cuda_allocator_alloc();
});

table!(Since1_24 {
    gst_cuda_stream_new(*mut GstObject) -> *mut GstMiniObject;
    gst_cuda_stream_get_handle(*mut GstMiniObject) -> *mut c_void;
    gst_cuda_memory_get_stream(*mut GstMemory) -> *mut GstMiniObject;
    gst_cuda_allocator_alloc_wrapped(gpointer, *mut GstObject, *mut GstMiniObject, *const GstVideoInfo, u64, gpointer, Release) -> *mut GstMemory;
    gst_buffer_pool_config_get_cuda_stream(*mut GstStructure) -> *mut GstMiniObject;
    gst_buffer_pool_config_set_cuda_stream(*mut GstStructure, *mut GstMiniObject);
});

struct Library {
    old: Since1_22,
    new: Option<Since1_24>,
}

/// A GStreamer outside the loader's path, such as conda's, must get its own and not the system's.
fn beside_gstreamer() -> Option<PathBuf> {
    // SAFETY: `dladdr` fills the structure, with a name that lasts while GStreamer is loaded.
    let name = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(gst::ffi::gst_init as *const c_void, &mut found) != 0).then(|| CStr::from_ptr(found.dli_fname))?
    };
    Some(Path::new(OsStr::from_bytes(name.to_bytes())).with_file_name(SONAME)).filter(|path| path.exists())
}

fn load() -> Result<Library> {
    // SAFETY: loading it runs nothing that could do harm.
    let library = unsafe { libloading::Library::new(beside_gstreamer().unwrap_or(SONAME.into())) };
    let missing = || error!(NO_LIBRARY, "GStreamer has no {SONAME}; install gst-plugins-bad 1.22 or later");
    let library = &*Box::leak(Box::new(library.map_err(|_| missing())?));
    let old = Since1_22::find(library).ok_or_else(missing)?;
    // SAFETY: neither takes anything.
    unsafe {
        ensure!((old.gst_cuda_load_library)() != 0, NO_DRIVER, "GStreamer found no NVIDIA driver (libcuda.so.1)");
        (old.gst_cuda_memory_init_once)();
    }
    Ok(Library { old, new: Since1_24::find(library) })
}

fn library() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();
    LIBRARY.get_or_init(load).as_ref().map_err(Clone::clone)
}

/// A `GstCudaContext`.
#[derive(Clone)]
pub(crate) struct CudaContext(gst::Object, &'static Library);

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

    pub(crate) fn new_pool(&self) -> gst::BufferPool {
        // SAFETY: it is a context, and the new pool is ours.
        unsafe { from_glib_full((self.1.old.gst_cuda_buffer_pool_new)(self.0.as_ptr())) }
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
        let memory: Option<_> = unsafe {
            from_glib_full(match self.is_modern() {
                true => {
                    std::mem::transmute::<unsafe extern "C" fn(), New>(function)(allocator, context, null_mut(), info)
                }
                false => std::mem::transmute::<unsafe extern "C" fn(), Old>(function)(allocator, context, info),
            })
        };
        memory.ok_or_else(|| error!(OUT_OF_MEMORY, "GStreamer could not allocate CUDA memory of this format and size"))
    }

    /// Memory over `bytes`, which are laid out as `info` says and are made on `stream`. They and `on_free` are dropped
    /// with it. The first call's `copier` makes every whole copy of such memory.
    pub(crate) fn lend(
        &self,
        stream: &CudaStream,
        info: &VideoInfo,
        bytes: &Buffer,
        writable: bool,
        on_free: impl Send + 'static,
        copier: Copier,
    ) -> Result<gst::Memory> {
        ensure!(info.size() as u64 <= bytes.size() && info.stride()[0] > 0, INTERNAL, "the frame does not fit");
        let allocator = LENDER.get_or_init(|| Lender::new(self.1, copier)).allocator.as_ptr().cast();
        let (context, address, (release, data)) =
            (self.0.as_ptr(), bytes.address(), hand_over((on_free, bytes.clone())));
        // SAFETY: the bytes last until GStreamer calls `release`, once. Nobody else has the new memory yet.
        unsafe {
            let wrap = stream.1.gst_cuda_allocator_alloc_wrapped;
            let memory = wrap(allocator, context, stream.0.as_ptr(), info.to_glib_none().0, address, data, release);
            ensure!(!memory.is_null(), INTERNAL, "GStreamer did not take the memory");
            (*memory).mini_object.flags |= NEED_SYNC | if writable { 0 } else { gst::ffi::GST_MEMORY_FLAG_READONLY };
            Ok(from_glib_full(memory))
        }
    }
}

type Copier = fn(CudaMemory) -> Result<gst::Memory>;

/// A CUDA allocator of our own, which differs from GStreamer's only in how it copies.
struct Lender {
    allocator: gst::Allocator,
    copier: Copier,
    copy_part: gst::ffi::GstMemoryCopyFunction,
}

static LENDER: OnceLock<Lender> = OnceLock::new();

impl Lender {
    fn new(library: &Library, copier: Copier) -> Self {
        // SAFETY: the type is an allocator's, and nobody else has the new one, whose field is there to be set.
        unsafe {
            let object = glib::Object::with_type(from_glib((library.old.gst_cuda_allocator_get_type)()));
            let allocator: gst::Allocator = object.unsafe_cast();
            allocator.set_object_flags(gst::ObjectFlags::MAY_BE_LEAKED);
            let copy_part = (*allocator.as_ptr()).mem_copy.replace(Self::copy);
            Self { allocator, copier, copy_part }
        }
    }

    unsafe extern "C" fn copy(raw: *mut GstMemory, offset: isize, size: isize) -> *mut GstMemory {
        // SAFETY: GStreamer passes live memory of this allocator's, which its own function takes too.
        let (Some(lender), memory) = (LENDER.get(), unsafe { gst::MemoryRef::from_ptr(raw) }) else {
            return null_mut();
        };
        if offset != 0 || ![-1, memory.size() as isize].contains(&size) {
            // SAFETY: as above.
            return lender.copy_part.map_or(null_mut(), |copy| unsafe { copy(raw, offset, size) });
        }
        let copy = std::panic::catch_unwind(AssertUnwindSafe(|| (lender.copier)(CudaMemory::of(memory)?).ok()));
        copy.ok().flatten().map_or(null_mut(), IntoGlibPtr::into_glib_ptr)
    }
}

/// A `GstCudaStream`.
pub(crate) struct CudaStream(NonNull<GstMiniObject>, &'static Since1_24);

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

    /// `None` if its work is on the legacy default stream, or has been waited for.
    pub(crate) fn stream(self) -> Option<CudaStream> {
        let calls = self.1.new.as_ref()?;
        // SAFETY: it is CUDA memory, which keeps its stream while we take a reference.
        let stream = NonNull::new(unsafe { (calls.gst_cuda_memory_get_stream)(self.0.as_mut_ptr()) })?;
        Some(CudaStream::clone(&std::mem::ManuallyDrop::new(CudaStream(stream, calls))))
    }

    /// Mapping uploads what the host has written, and waits for nothing.
    pub(crate) fn map(self, writable: bool) -> Result<MemoryMap> {
        MemoryMap::on_device(self, writable)
    }
}
