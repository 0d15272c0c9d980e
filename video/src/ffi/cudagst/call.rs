//! The arguments, results and errors of a call to libcudagst.

use glib::prelude::*;
use glib::translate::from_glib_full;
use glib_sys::{GError, gboolean};
use gobject_sys::GObject;

use crate::types::{Error, ErrorCode, Result, error};

/// Where a call puts its error.
pub(super) struct Failure<'a>(&'a mut *mut GError);

/// A call's result, with an object as a reference that we own.
pub(super) trait Returned: Sized {
    type Owned;

    /// # Safety
    /// The library has just returned it.
    unsafe fn owned(self) -> Self::Owned;
}

impl Returned for *mut GObject {
    type Owned = Option<glib::Object>;

    unsafe fn owned(self) -> Self::Owned {
        // SAFETY: the caller's promise. Whatever the library returns is its caller's.
        unsafe { from_glib_full(self) }
    }
}

macro_rules! as_they_are {
    ($($ty:ty),*) => {$(
        impl Returned for $ty {
            type Owned = Self;

            unsafe fn owned(self) -> Self {
                self
            }
        }
    )*};
}

as_they_are!((), i32, u32, u64, *mut u64, *mut i64, *mut *mut std::ffi::c_char);

/// What the library checks for itself, or cannot misuse.
pub(super) trait Argument<Raw> {
    fn raw(self) -> Raw;
}

impl<T: IsA<glib::Object>> Argument<*mut GObject> for &T {
    fn raw(self) -> *mut GObject {
        self.upcast_ref::<glib::Object>().as_ptr()
    }
}

impl Argument<*mut *mut GError> for Failure<'_> {
    fn raw(self) -> *mut *mut GError {
        self.0
    }
}

impl Argument<*mut usize> for &mut usize {
    fn raw(self) -> *mut usize {
        self
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Argument<$ty> for $ty {
            fn raw(self) -> $ty {
                self
            }
        }
    )*};
}

numbers!(i32, u32, u64);

/// Calls a function whose arguments are all `Argument`s, and whose numbers are no addresses or handles.
macro_rules! checked {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the library checks each object's type, and each number's range.
        unsafe { Returned::owned($function($(Argument::raw($argument)),*)) }
    };
}
pub(super) use checked;

pub(super) fn adopt<T: IsA<glib::Object>>(object: Option<glib::Object>) -> Option<T> {
    object?.downcast().ok()
}

pub(super) fn attempt<T>(call: impl FnOnce(Failure) -> T) -> Result<T> {
    let mut failure = std::ptr::null_mut();
    let result = call(Failure(&mut failure));
    // SAFETY: it is NULL, or an error that the library has given us.
    let Some(failure) = (unsafe { from_glib_full::<_, Option<glib::Error>>(failure) }) else { return Ok(result) };
    // It starts with the name of a function that the program did not call.
    let message = failure.message().split_once(": ").map_or(failure.message(), |(_, cause)| cause);
    Err(Error::new(ErrorCode(failure.code()), format_args!("{message}")))
}

pub(super) fn done(call: impl FnOnce(Failure) -> gboolean) -> Result<()> {
    attempt(call).map(drop)
}

pub(super) fn made<T: IsA<glib::Object>>(call: impl FnOnce(Failure) -> Option<glib::Object>) -> Result<T> {
    adopt(attempt(call)?).ok_or_else(|| error!(INTERNAL, "the library gave neither a result nor an error"))
}
