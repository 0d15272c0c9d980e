use std::ffi::{CString, c_char, c_void};

use cudagst_sys::*;
use glib::translate::FromGlibPtrContainer;
use glib::{SendValue, StrV, Value};

use super::call::{Argument, Returned, checked};
use super::{Context, Kernel, Module, Stream, attempt, done, made};
use crate::types::Result;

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
        made(|error| unsafe {
            cuda_gst_module_new_from_source(context.raw(), source.as_ptr(), options, error.raw()).owned()
        })
    }

    pub(crate) fn from_file(context: &Context, path: &str, options: &StrV) -> Result<Self> {
        let (path, options) = (text(path), options.as_ptr().cast());
        // SAFETY: the string and the list end in NUL.
        made(|error| unsafe {
            cuda_gst_module_new_from_file(context.raw(), path.as_ptr(), options, error.raw()).owned()
        })
    }

    pub(crate) fn list_kernels(&self) -> Vec<String> {
        strings(checked!(cuda_gst_module_list_kernels(self)))
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel> {
        // SAFETY: the string ends in NUL.
        made(|error| unsafe { cuda_gst_module_get_kernel(self.raw(), text(name).as_ptr(), error.raw()).owned() })
    }
}

/// The argument for a vector, an array or a struct.
pub(crate) fn list_of(values: &[SendValue]) -> Result<SendValue> {
    // SAFETY: a `SendValue` is a transparent `GValue`. The result takes the new list over, which any thread may use.
    unsafe {
        let list = attempt(|error| cuda_gst_aggregate_new_list(values.as_ptr().cast(), values.len(), error.raw()))?;
        let value = Value::from_type_unchecked(glib::translate::from_glib(cuda_gst_aggregate_get_type()));
        gobject_sys::g_value_take_boxed(value.as_ptr(), list);
        Ok(glib::translate::UnsafeFrom::unsafe_from(value.into_raw()))
    }
}

fn with_config<T>(grid: [u32; 3], block: [u32; 2], call: impl FnOnce(*const c_void) -> T) -> Result<T> {
    // SAFETY: each array has the length that goes with it.
    let config =
        attempt(|error| unsafe { cuda_gst_launch_config_new(grid.as_ptr(), 3, block.as_ptr(), 2, error.raw()) })?;
    let result = call(config);
    // SAFETY: it is ours, and the library keeps only copies.
    unsafe { cuda_gst_launch_config_free(config) };
    Ok(result)
}

impl Kernel {
    pub(crate) fn signature(&self) -> Vec<String> {
        strings(checked!(cuda_gst_kernel_get_signature(self)))
    }

    pub(crate) fn parameter_names(&self) -> Vec<String> {
        strings(checked!(cuda_gst_kernel_get_parameter_names(self)))
    }

    pub(crate) fn max_block_size(&self) -> u32 {
        checked!(cuda_gst_kernel_get_max_block_size(self))
    }

    /// Whether a launch would take these arguments.
    pub(crate) fn check(&self, block: [u32; 2], args: &[Value]) -> Result<()> {
        let bind = |config| {
            // SAFETY: the configuration is alive, and a `Value` is a transparent `GValue`.
            made::<glib::Object>(|error| unsafe {
                cuda_gst_kernel_bind(self.raw(), config, args.as_ptr().cast(), args.len(), error.raw()).owned()
            })
        };
        with_config([1; 3], block, bind)?.map(drop)
    }

    pub(crate) fn launch(&self, stream: &Stream, grid: [u32; 3], block: [u32; 2], args: &[Value]) -> Result<()> {
        with_config(grid, block, |config| {
            // SAFETY: the configuration is alive, and a `Value` is a transparent `GValue`.
            done(|error| unsafe {
                cuda_gst_kernel_launch(self.raw(), stream.raw(), config, args.as_ptr().cast(), args.len(), error.raw())
            })
        })?
    }
}
