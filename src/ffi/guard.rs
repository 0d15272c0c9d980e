//! What every exported function runs inside.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glib_sys::{GError, GQuark};

use super::shared::report::{from_panic, report};
use crate::types::Result;

#[unsafe(no_mangle)]
extern "C" fn cuda_gst_error_quark() -> GQuark {
    // SAFETY: the string is static and ends in NUL.
    unsafe { glib_sys::g_quark_from_static_string(c"cuda-gst-error-quark".as_ptr()) }
}

/// Runs `body`. An error or a panic becomes a `GError` and a result of 0 or NULL.
///
/// # Safety
/// `error` is NULL or points to a `GError *`.
#[inline(always)]
pub(crate) unsafe fn guard<T: Default>(function: &str, error: *mut *mut GError, body: impl FnOnce() -> Result<T>) -> T {
    attempt(body).unwrap_or_else(|failure| {
        // SAFETY: the caller's promise.
        unsafe { report(function, error, &failure) };
        T::default()
    })
}

/// Runs `body`, and makes an error of a panic.
#[inline(always)]
pub(super) fn attempt<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    super::end_call();
    outcome.unwrap_or_else(|panic| Err(from_panic(panic)))
}

#[cfg(test)]
mod tests {
    use glib::translate::from_glib_full;

    use super::*;
    use crate::types::ErrorCode;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let mut raw = std::ptr::null_mut();
        // SAFETY: `raw` is a `GError *`, which the guard sets and we then own.
        let (result, error): (i32, glib::Error) =
            unsafe { (guard("Thing.run", &mut raw, || panic!("broken")), from_glib_full(raw)) };
        assert_eq!((result, error.code()), (0, ErrorCode::INTERNAL.0));
        assert!(error.message().starts_with("Thing.run: broken;"));
    }
}
