use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glib_sys::{GType, gboolean, gpointer};
use gst::ffi::{GstMemory, GstMiniObject, GstObject, GstStructure};
use gst_video::ffi::GstVideoInfo;

use crate::ffi::Release;
use crate::types::{Result, ensure, error};

const SONAME: &str = "libgstcuda-1.0.so.0";

macro_rules! table {
    ($name:ident { $($function:ident($($parameter:ty),*) $(-> $result:ty)?;)* }) => {
        pub(super) struct $name {
            $(pub(super) $function: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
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
    gst_cuda_allocator_get_type() -> GType;
    gst_cuda_allocator_alloc();
});

table!(Since1_24 {
    gst_cuda_stream_new(*mut GstObject) -> *mut GstMiniObject;
    gst_cuda_stream_get_handle(*mut GstMiniObject) -> *mut c_void;
    gst_cuda_memory_get_stream(*mut GstMemory) -> *mut GstMiniObject;
    gst_cuda_memory_sync(*mut GstMemory);
    gst_cuda_allocator_alloc_wrapped(gpointer, *mut GstObject, *mut GstMiniObject, *const GstVideoInfo, u64, gpointer, Release) -> *mut GstMemory;
    gst_buffer_pool_config_get_cuda_stream(*mut GstStructure) -> *mut GstMiniObject;
    gst_buffer_pool_config_set_cuda_stream(*mut GstStructure, *mut GstMiniObject);
});

pub(super) struct Library {
    pub(super) old: Since1_22,
    pub(super) new: Option<Since1_24>,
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

pub(super) fn library() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();
    LIBRARY.get_or_init(load).as_ref().map_err(Clone::clone)
}
