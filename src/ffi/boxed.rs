//! Values that GLib copies and frees.

use std::ffi::c_void;

use glib::translate::{IntoGlib, ToGlibPtr, from_glib};

/// Declares a boxed value of the public API. With `#[record(CUname)]` first, it is that record of CUDA's, whose
/// fields C can see, and it must have the same layout.
macro_rules! boxed {
    (#[record($c:ident)] $(#[$attribute:meta])* pub struct $name:ident $fields:tt) => {
        $crate::ffi::boxed!(@define stringify!($c), $(#[$attribute])* $name $fields);
    };
    ($(#[$attribute:meta])* pub struct $name:ident $fields:tt) => {
        $crate::ffi::boxed!(@define concat!("CudaGst", stringify!($name)), $(#[$attribute])* $name $fields);
    };
    (@define $c_name:expr, $(#[$attribute:meta])* $name:ident $fields:tt) => {
        $(#[$attribute])*
        pub struct $name $fields

        impl glib::prelude::StaticType for $name {
            fn static_type() -> glib::Type {
                static TYPE: std::sync::OnceLock<glib::Type> = std::sync::OnceLock::new();
                *TYPE.get_or_init(|| $crate::ffi::boxed::register::<Self>($c_name))
            }
        }
    };
}
pub(crate) use boxed;

pub(crate) fn register<T: Clone>(name: &str) -> glib::Type {
    unsafe extern "C" fn copy_any<T: Clone>(value: *mut c_void) -> *mut c_void {
        // SAFETY: GLib passes values of the type that this was registered for.
        unsafe { copy(value.cast::<T>()).cast() }
    }
    unsafe extern "C" fn free_any<T>(value: *mut c_void) {
        // SAFETY: as above, and GLib gives the value up.
        unsafe { free(value.cast::<T>()) }
    }
    // SAFETY: GLib copies the name, and both functions take a `T`.
    unsafe {
        from_glib(gobject_sys::g_boxed_type_register_static(
            name.to_glib_none().0,
            Some(copy_any::<T>),
            Some(free_any::<T>),
        ))
    }
}

pub(crate) fn into_value<T: glib::prelude::StaticType>(boxed: T) -> glib::Value {
    let value = glib::Value::from_type(T::static_type());
    // SAFETY: the value is of that boxed type and is empty, and it takes the box over.
    unsafe { gobject_sys::g_value_take_boxed(value.as_ptr(), super::to_c::boxed(boxed).cast()) };
    value
}

/// The boxed `T` in `value`, if that is what it has.
#[inline(always)]
pub(crate) fn held_by<T: glib::prelude::StaticType>(value: &glib::Value) -> Option<&T> {
    // SAFETY: a value of a boxed type has NULL or a `T` in its first field, for as long as it lasts.
    unsafe {
        let gobject_sys::GValue { g_type, data: [data, _] } = &*value.as_ptr();
        (*g_type == T::static_type().into_glib()).then(|| data.v_pointer.cast::<T>().as_ref())?
    }
}

/// # Safety
/// `value` is NULL or valid.
pub(crate) unsafe fn copy<T: Clone>(value: *const T) -> *mut T {
    // SAFETY: the caller's promise.
    unsafe { value.as_ref() }.cloned().map_or(std::ptr::null_mut(), super::to_c::boxed)
}

/// # Safety
/// `value` is NULL, or came from this library and is not used again.
pub(crate) unsafe fn free<T>(value: *mut T) {
    if !value.is_null() {
        // SAFETY: every boxed value is made by `to_c::boxed`.
        drop(unsafe { Box::from_raw(value) });
    }
}
