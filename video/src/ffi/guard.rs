//! How a failure reaches the program: from an exported function, or on a pipeline's bus.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glib::translate::from_glib_full;
use glib_sys::GError;
use gst::prelude::*;

use super::cudagst::RelaxedCaptureMode;
use super::shared::report::{from_panic, report, to_gerror};
use crate::types::{Error, Result};

/// Posts an error or a warning. gstreamer-rs would allow only GStreamer's own domains.
pub(crate) fn post(element: &gst::Element, failure: &Error, is_fatal: bool) {
    let new = if is_fatal { gst::ffi::gst_message_new_error } else { gst::ffi::gst_message_new_warning };
    // SAFETY: GStreamer copies the error, and the message is ours.
    let message =
        unsafe { from_glib_full(new(element.as_ptr().cast(), to_gerror(failure).as_ptr(), std::ptr::null())) };
    // An element outside a pipeline has no bus.
    let _ = element.post_message(message);
}

/// Runs `body`. An error or a panic becomes a `GError` and a result of 0 or NULL.
///
/// # Safety
/// `error` is NULL or points to a `GError *`.
pub(crate) unsafe fn guard<T: Default>(function: &str, error: *mut *mut GError, body: impl FnOnce() -> Result<T>) -> T {
    attempt(body).unwrap_or_else(|failure| {
        // SAFETY: the caller's promise.
        unsafe { report(function, error, &failure) };
        T::default()
    })
}

/// Runs `body`, and makes an error of a panic.
pub(super) fn attempt<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let _relaxed = RelaxedCaptureMode::new();
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(from_panic(panic)))
}
