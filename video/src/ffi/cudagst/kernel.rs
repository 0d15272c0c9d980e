use std::ffi::{CString, c_char, c_void};

use glib::translate::FromGlibPtrContainer;
use glib::{StrV, Value};

use super::sys::*;
use super::{Context, Kernel, Module, Stream, attempt, done, made};
use crate::error::Result;

fn strings(list: *mut *mut c_char) -> Vec<String> {
    // SAFETY: each list that the library returns ends in NULL, and is ours.
    unsafe { FromGlibPtrContainer::from_glib_full(list) }
}

fn text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

impl Module {
    pub(crate) fn from_source(context: &Context, source: &str, options: &StrV) -> Result<Self> {
        let (source, options) = (text(source), options.as_ptr().cast());
        // SAFETY: the string and the list end in NUL.
        made(|error| unsafe { cuda_gst_module_new_from_source(context.into(), source.as_ptr(), options, error) })
    }

    pub(crate) fn from_file(context: &Context, path: &str, options: &StrV) -> Result<Self> {
        let (path, options) = (text(path), options.as_ptr().cast());
        // SAFETY: the string and the list end in NUL.
        made(|error| unsafe { cuda_gst_module_new_from_file(context.into(), path.as_ptr(), options, error) })
    }

    pub(crate) fn list_kernels(&self) -> Vec<String> {
        strings(cuda_gst_module_list_kernels(self.into()))
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel> {
        // SAFETY: the string ends in NUL.
        made(|error| unsafe { cuda_gst_module_get_kernel(self.into(), text(name).as_ptr(), error) })
    }
}

fn with_config<T>(grid: [u32; 2], block: [u32; 2], call: impl FnOnce(*mut c_void) -> T) -> Result<T> {
    // SAFETY: each array has two members.
    let config = attempt(|error| unsafe { cuda_gst_launch_config_new(grid.as_ptr(), 2, block.as_ptr(), 2, error) })?;
    let result = call(config);
    // SAFETY: it is ours, and the library keeps only copies.
    unsafe { cuda_gst_launch_config_free(config) };
    Ok(result)
}

impl Kernel {
    pub(crate) fn signature(&self) -> Vec<String> {
        strings(cuda_gst_kernel_get_signature(self.into()))
    }

    pub(crate) fn parameter_names(&self) -> Vec<String> {
        strings(cuda_gst_kernel_get_parameter_names(self.into()))
    }

    pub(crate) fn max_block_size(&self) -> u32 {
        cuda_gst_kernel_get_max_block_size(self.into())
    }

    /// Whether a launch would take these arguments.
    pub(crate) fn check(&self, block: [u32; 2], args: &[Value]) -> Result<()> {
        let bind = |config| {
            // SAFETY: the configuration is alive, and a `Value` is a transparent `GValue`.
            made(|error| unsafe { cuda_gst_kernel_bind(self.into(), config, args.as_ptr(), args.len(), error) })
        };
        with_config([1, 1], block, bind)?.map(drop)
    }

    pub(crate) fn launch(&self, stream: &Stream, grid: [u32; 2], block: [u32; 2], args: &[Value]) -> Result<()> {
        with_config(grid, block, |config| {
            // SAFETY: the configuration is alive, and a `Value` is a transparent `GValue`.
            done(|error| unsafe {
                cuda_gst_kernel_launch(self.into(), stream.into(), config, args.as_ptr(), args.len(), error)
            })
        })?
    }
}
