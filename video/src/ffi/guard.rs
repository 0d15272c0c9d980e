//! What every exported function runs inside.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glib::translate::{IntoGlibPtr, from_glib_full};
use glib_sys::GError;

use super::cudagst::cuda_gst_error_quark;
use crate::error::{Error, Result, error};

pub(crate) fn as_gerror(failure: &Error) -> glib::Error {
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: GLib copies the message, and the new error is ours.
    unsafe { from_glib_full(glib_sys::g_error_new_literal(cuda_gst_error_quark(), failure.code, message.as_ptr())) }
}

/// Runs `body`. An error or a panic becomes a `GError` and a result of 0 or NULL.
///
/// # Safety
/// `error` is NULL or points to a `GError *`.
pub(crate) unsafe fn guard<T: Default>(function: &str, error: *mut *mut GError, body: impl FnOnce() -> Result<T>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let outcome = outcome.unwrap_or_else(|_| Err(error!(INTERNAL, "this is a bug in CudaGst, please report it")));
    outcome.unwrap_or_else(|failure| {
        // SAFETY: the caller's promise. GLib takes the error over.
        unsafe { glib_sys::g_propagate_error(error, as_gerror(&failure.while_doing(function)).into_glib_ptr()) };
        T::default()
    })
}
