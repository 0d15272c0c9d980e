//! How a failure reaches the program: from an exported function, or on a pipeline's bus.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glib::translate::{IntoGlibPtr, from_glib_full};
use glib_sys::GError;
use gst::prelude::*;

use super::cudagst::{RelaxedCaptureMode, cuda_gst_error_quark};
use crate::error::{Error, Result, error};

fn as_gerror(failure: &Error) -> glib::Error {
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: GLib copies the message, and the new error is ours.
    unsafe { from_glib_full(glib_sys::g_error_new_literal(cuda_gst_error_quark(), failure.code, message.as_ptr())) }
}

/// Posts an error or a warning. gstreamer-rs would allow only GStreamer's own domains.
pub(crate) fn post(element: &gst::Element, failure: &Error, is_fatal: bool) {
    let new = if is_fatal { gst::ffi::gst_message_new_error } else { gst::ffi::gst_message_new_warning };
    // SAFETY: GStreamer copies the error, and the message is ours.
    let message =
        unsafe { from_glib_full(new(element.as_ptr().cast(), as_gerror(failure).as_ptr(), std::ptr::null())) };
    // An element outside a pipeline has no bus.
    let _ = element.post_message(message);
}

/// Runs `body`. An error or a panic becomes a `GError` and a result of 0 or NULL.
///
/// # Safety
/// `error` is NULL or points to a `GError *`.
pub(crate) unsafe fn guard<T: Default>(function: &str, error: *mut *mut GError, body: impl FnOnce() -> Result<T>) -> T {
    let _relaxed = RelaxedCaptureMode::new();
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let outcome = outcome.unwrap_or_else(|_| Err(error!(INTERNAL, "this is a bug in CudaGst, please report it")));
    outcome.unwrap_or_else(|failure| {
        // SAFETY: the caller's promise. GLib takes the error over.
        unsafe { glib_sys::g_propagate_error(error, as_gerror(&failure.while_doing(function)).into_glib_ptr()) };
        T::default()
    })
}
