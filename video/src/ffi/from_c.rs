//! Checks and borrows GStreamer's types as C arguments.
//!
//! # Safety
//! Each pointer is NULL, or valid for its C type until the exported function returns.

use glib::prelude::*;
use glib::translate::{Borrowed, FromGlibPtrBorrow, from_glib, from_glib_borrow};
use gst::ffi::GstMiniObject;
use gst::miniobject::IsMiniObject;

pub(crate) use super::shared::from_c::{array, object, objects, strings, utf8};
use crate::types::{Result, ensure};

/// It takes no reference, which would change whether the object is writable.
pub(crate) unsafe fn mini_object<T>(pointer: *mut GstMiniObject, name: &str) -> Result<Borrowed<T>>
where
    T: IsMiniObject + StaticType + FromGlibPtrBorrow<*mut <T as IsMiniObject>::FfiType>,
{
    check_started()?;
    // SAFETY: NULL or valid, and every mini object starts with its type.
    unsafe {
        let is_one = pointer.as_ref().is_some_and(|object| T::static_type() == from_glib(object.type_));
        ensure!(is_one, INVALID_VALUE, "{name} is no {}", T::static_type());
        Ok(from_glib_borrow(pointer.cast()))
    }
}

pub(crate) fn time(nanoseconds: u64) -> Option<gst::ClockTime> {
    gst::ClockTime::try_from(nanoseconds).ok()
}

pub(crate) fn check_started() -> Result<()> {
    // SAFETY: it reads one flag.
    let is_started = unsafe { gst::ffi::gst_is_initialized() } != 0;
    ensure!(is_started, NOT_INITIALIZED, "GStreamer has not been started; call Gst.init() first");
    Ok(())
}

/// The function refuses a value that is not one of the enum's.
pub(crate) fn orientation(value: i32) -> gst_video::VideoOrientationMethod {
    // SAFETY: the Rust type has a variant for any other number.
    unsafe { from_glib(value) }
}
