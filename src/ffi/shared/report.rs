//! From a panic to an error, and from an error to a `GError`.

use std::any::Any;
use std::ffi::CString;

use glib::translate::{IntoGlibPtr, from_glib_full};
use glib_sys::GError;

use crate::types::{Error, error};

#[cold]
pub(crate) fn from_panic(panic: Box<dyn Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    error!(INTERNAL, "{}; this is a bug in CudaGst, please report it", text.unwrap_or("panic"))
}

pub(crate) fn to_gerror(failure: &Error) -> glib::Error {
    let (domain, code) = (cudagst_sys::cuda_gst_error_quark(), failure.code().0);
    let message = CString::new(failure.to_string().replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: GLib copies the message, and the new error is ours.
    unsafe { from_glib_full(glib_sys::g_error_new_literal(domain, code, message.as_ptr())) }
}

/// # Safety
/// `error` is NULL or points to a `GError *`.
#[cold]
pub(crate) unsafe fn report(function: &str, error: *mut *mut GError, failure: &Error) {
    // SAFETY: the caller's promise. GLib takes the error over.
    unsafe { glib_sys::g_propagate_error(error, to_gerror(&failure.clone().with_prefix(function)).into_glib_ptr()) }
}
