//! Checks and borrows C arguments.
//!
//! # Safety
//! Each pointer is NULL, or valid for its C type until the exported function returns.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::slice;

use glib::prelude::*;
use glib_sys::GBytes;
use gobject_sys::GObject;

use crate::types::{Result, ensure, error};

#[inline(always)]
pub(crate) unsafe fn borrowed<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: NULL or valid.
    unsafe { pointer.as_ref() }.ok_or_else(|| error!(INVALID_VALUE, "{name} is NULL"))
}

/// For a setter. As with any C structure, no other thread may be using it.
pub(crate) unsafe fn lent<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: NULL or valid.
    unsafe { pointer.as_mut() }.ok_or_else(|| error!(INVALID_VALUE, "{name} is NULL"))
}

#[inline(always)]
pub(crate) unsafe fn object<'a, T: IsA<glib::Object>>(pointer: &'a *mut GObject, name: &str) -> Result<&'a T> {
    ensure!(!pointer.is_null(), INVALID_VALUE, "{name} is NULL, not a {}", T::static_type());
    // SAFETY: a `glib::Object` is a transparent, non-null `GObject *`.
    let object = unsafe { &*std::ptr::from_ref(pointer).cast::<glib::Object>() };
    exactly(object).map_or_else(|| downcast(object, name), Ok)
}

#[inline(never)]
fn downcast<'a, T: IsA<glib::Object>>(object: &'a glib::Object, name: &str) -> Result<&'a T> {
    object
        .downcast_ref()
        .ok_or_else(|| error!(INVALID_VALUE, "{name} is a {}, not a {}", object.type_(), T::static_type()))
}

/// A downcast that skips GLib's walk of the type tree, and so misses subclasses.
#[inline(always)]
pub(crate) fn exactly<T: IsA<glib::Object>>(object: &glib::Object) -> Option<&T> {
    // SAFETY: the instance has just been found to be of this type.
    (object.type_() == T::static_type()).then(|| unsafe { object.unsafe_cast_ref() })
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr> {
    // SAFETY: NULL is refused first; a C string ends in NUL.
    unsafe { borrowed(pointer, name).map(|_| CStr::from_ptr(pointer)) }
}

pub(crate) unsafe fn utf8<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    unsafe { text(pointer, name) }?.to_str().map_err(|_| error!(INVALID_VALUE, "{name} is not UTF-8"))
}

pub(crate) unsafe fn path<'a>(pointer: *const c_char, name: &str) -> Result<&'a Path> {
    // SAFETY: the caller's promise.
    Ok(Path::new(OsStr::from_bytes(unsafe { text(pointer, name) }?.to_bytes())))
}

pub(crate) unsafe fn strings<'a>(list: *const *const c_char, name: &str) -> Result<Vec<&'a str>> {
    // SAFETY: a list that is not NULL holds C strings up to a NULL entry, where we stop.
    unsafe {
        borrowed(list, name)?;
        (0..)
            .map(|index| *list.add(index))
            .take_while(|entry| !entry.is_null())
            .map(|entry| utf8(entry, name))
            .collect()
    }
}

#[inline(always)]
fn check_array<T>(pointer: *const T, length: usize, name: &str) -> Result<()> {
    ensure!(!pointer.is_null(), INVALID_VALUE, "{name} is NULL, but its length is {length}");
    ensure!(length <= isize::MAX as usize / size_of::<T>(), INVALID_VALUE, "{name} cannot have a length of {length}");
    Ok(())
}

#[inline(always)]
pub(crate) unsafe fn array<'a, T>(pointer: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    check_array(pointer, length, name)?;
    // SAFETY: not NULL, and the caller vouches for the length.
    Ok(unsafe { slice::from_raw_parts(pointer, length) })
}

#[inline]
pub(crate) unsafe fn values<'a, T>(list: *const *const T, length: usize, name: &str) -> Result<&'a [&'a T]> {
    // SAFETY: the caller's promise. A pointer that is not NULL has the layout of a reference.
    unsafe {
        if let Some(index) = array(list, length, name)?.iter().position(|value| value.is_null()) {
            return Err(error!(INVALID_VALUE, "{name} has NULL at index {index}"));
        }
        array(list.cast(), length, name)
    }
}

pub(crate) unsafe fn objects<'a, T: IsA<glib::Object>>(
    list: *const *mut GObject,
    length: usize,
    name: &str,
) -> Result<&'a [T]> {
    // SAFETY: the caller's promise. Each has been found to be a `T`, which is a transparent pointer.
    unsafe {
        for (index, pointer) in array(list, length, name)?.iter().enumerate() {
            object::<T>(pointer, name).or_else(|_| object::<T>(pointer, &format!("{name}[{index}]")))?;
        }
        array(list.cast(), length, name)
    }
}

pub(crate) unsafe fn space<'a>(pointer: *mut c_void, size: usize, name: &str) -> Result<&'a mut [MaybeUninit<u8>]> {
    if size == 0 {
        return Ok(&mut []);
    }
    check_array(pointer.cast::<u8>(), size, name)?;
    // SAFETY: not NULL, and the caller lends us this many bytes.
    Ok(unsafe { slice::from_raw_parts_mut(pointer.cast(), size) })
}

pub(crate) unsafe fn kept_bytes(bytes: *mut GBytes, name: &str) -> Result<glib::Bytes> {
    ensure!(!bytes.is_null(), INVALID_VALUE, "{name} is NULL");
    // SAFETY: it is valid, and this takes a reference of its own.
    Ok(unsafe { glib::translate::from_glib_none(bytes) })
}

pub(crate) unsafe fn bytes<'a>(bytes: *mut GBytes, name: &str) -> Result<&'a [u8]> {
    ensure!(!bytes.is_null(), INVALID_VALUE, "{name} is NULL");
    let mut size = 0;
    // SAFETY: a GBytes never changes, and outlives the call.
    unsafe { array(glib_sys::g_bytes_get_data(bytes, &mut size).cast(), size, name) }
}
