//! Checks and borrows C arguments.
//!
//! # Safety
//! Each pointer is NULL, or valid for its C type until the exported function returns.

use glib::prelude::*;
use glib::translate::{Borrowed, FromGlibPtrBorrow, from_glib, from_glib_borrow};
use gobject_sys::GObject;
use gst::ffi::GstMiniObject;
use gst::miniobject::IsMiniObject;

use crate::error::{Result, ensure, error};

pub(crate) unsafe fn object<'a, T: IsA<glib::Object>>(pointer: &'a *mut GObject, name: &str) -> Result<&'a T> {
    ensure!(!pointer.is_null(), INVALID_VALUE, "{name} is NULL, not a {}", T::static_type());
    // SAFETY: a `glib::Object` is a transparent, non-null `GObject *`.
    let object = unsafe { &*std::ptr::from_ref(pointer).cast::<glib::Object>() };
    object
        .downcast_ref()
        .ok_or_else(|| error!(INVALID_VALUE, "{name} is a {}, not a {}", object.type_(), T::static_type()))
}

pub(crate) unsafe fn objects<'a, T: IsA<glib::Object>>(
    list: *const *mut GObject,
    length: usize,
    name: &str,
) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    ensure!(!list.is_null(), INVALID_VALUE, "{name} is NULL, but its length is {length}");
    // SAFETY: the caller vouches for the length. Each has been found to be a `T`, which is a transparent pointer.
    unsafe {
        (0..length).try_for_each(|index| object::<T>(&*list.add(index), &format!("{name}[{index}]")).map(drop))?;
        Ok(std::slice::from_raw_parts(list.cast(), length))
    }
}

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
