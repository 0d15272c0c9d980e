//! Hands results over to C, which frees them with GLib's functions.

use std::ffi::c_char;
use std::os::fd::{IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use glib::prelude::*;
use glib::translate::IntoGlibPtr;
use glib_sys::{GBytes, GList};
use gobject_sys::GObject;

pub(crate) fn object(object: impl IsA<glib::Object>) -> *mut GObject {
    object.upcast::<glib::Object>().into_glib_ptr()
}

pub(crate) fn boxed<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub(crate) fn bytes(bytes: glib::Bytes) -> *mut GBytes {
    bytes.into_glib_ptr()
}

/// A file descriptor. A failure gives -1, since 0 is one too.
#[repr(transparent)]
pub(crate) struct Fd(i32);

impl Default for Fd {
    fn default() -> Self {
        Self(-1)
    }
}

pub(crate) fn fd(fd: OwnedFd) -> Fd {
    Fd(fd.into_raw_fd())
}

/// A copy on GLib's heap, followed by one element of zeros.
fn terminated<T: Copy>(items: &[T]) -> *mut T {
    // SAFETY: the new block has room for the items, and GLib aligns it for any C type.
    unsafe {
        let copy = glib_sys::g_malloc0_n(items.len() + 1, size_of::<T>()).cast::<T>();
        copy.copy_from_nonoverlapping(items.as_ptr(), items.len());
        copy
    }
}

pub(crate) fn string(text: &str) -> *mut c_char {
    terminated(text.as_bytes()).cast()
}

pub(crate) fn path(path: &Path) -> *mut c_char {
    terminated(path.as_os_str().as_bytes()).cast()
}

pub(crate) fn strings(texts: &[String]) -> *mut *mut c_char {
    terminated(&texts.iter().map(|text| string(text)).collect::<Vec<_>>())
}

pub(crate) fn list(objects: Vec<impl IsA<glib::Object>>) -> *mut GList {
    // SAFETY: `list` is NULL or the list that the last step returned.
    let prepend = |list, item| unsafe { glib_sys::g_list_prepend(list, object(item).cast()) };
    objects.into_iter().rev().fold(std::ptr::null_mut(), prepend)
}

/// # Safety
/// `length` is NULL or writable.
pub(crate) unsafe fn array<T: Copy>(items: &[T], length: *mut usize) -> *mut T {
    // SAFETY: the caller's promise.
    unsafe { set(length, items.len()) };
    terminated(items)
}

/// # Safety
/// `out` is NULL or writable.
pub(crate) unsafe fn set<T>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: the caller's promise.
        unsafe { out.write(value) }
    }
}
