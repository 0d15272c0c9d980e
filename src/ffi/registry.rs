//! Registers the enums with GObject.

use glib::translate::{IntoGlib, ToGlibPtr, ToGlibPtrMut, from_glib, from_glib_none};
use gobject_sys::{G_PARAM_READABLE, GEnumValue};

use crate::sync::Mutex;
use crate::types::{Enumeration, Result, error};

pub(crate) fn enum_type<T: Enumeration>() -> glib::Type {
    static REGISTERING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = REGISTERING.lock();
    glib::Type::from_name(&*T::C_NAME.to_string_lossy()).unwrap_or_else(|| {
        let values = T::MEMBERS.iter().map(|member| GEnumValue {
            value: member.value,
            value_name: member.identifier.as_ptr(),
            value_nick: member.nick.as_ptr(),
        });
        let end = GEnumValue { value: 0, value_name: std::ptr::null(), value_nick: std::ptr::null() };
        let (name, values) = (T::C_NAME.as_ptr(), Vec::leak(values.chain([end]).collect()).as_ptr());
        // SAFETY: the name and the terminated table live for ever, and a `GFlagsValue` is laid out as a `GEnumValue`.
        unsafe {
            from_glib(match T::IS_FLAGS {
                true => gobject_sys::g_flags_register_static(name, values.cast()),
                false => gobject_sys::g_enum_register_static(name, values),
            })
        }
    })
}

pub(crate) fn enum_value<T: Enumeration>(member: T) -> glib::Value {
    let mut value = glib::Value::from_type(enum_type::<T>());
    // SAFETY: the value has an enum type.
    unsafe { gobject_sys::g_value_set_enum(value.to_glib_none_mut().0, member.raw()) };
    value
}

pub(crate) fn enum_spec<T: Enumeration>(name: &str) -> glib::ParamSpec {
    let (name, none) = (name.to_glib_none(), std::ptr::null());
    let (ty, default) = (enum_type::<T>().into_glib(), T::MEMBERS[0].value);
    // SAFETY: GLib copies the name, and the default is a member of the enum.
    unsafe { from_glib_none(gobject_sys::g_param_spec_enum(name.0, none, none, ty, default, G_PARAM_READABLE)) }
}

pub(crate) fn member<T: Enumeration>(value: i32, name: &str) -> Result<T> {
    T::from_raw(value)
        .ok_or_else(|| error!(INVALID_VALUE, "{name} is {value}, which is no {}", T::C_NAME.to_string_lossy()))
}

/// Lets an enum be a property's type. The generator calls it for each that a plain getter returns.
macro_rules! as_property {
    ($ty:ty) => {
        impl $crate::ffi::property::PropertyType for $ty {
            fn spec(name: &str) -> glib::ParamSpec {
                $crate::ffi::registry::enum_spec::<$ty>(name)
            }
        }

        impl glib::value::ToValue for $ty {
            fn to_value(&self) -> glib::Value {
                $crate::ffi::registry::enum_value(*self)
            }

            fn value_type(&self) -> glib::Type {
                $crate::ffi::registry::enum_type::<$ty>()
            }
        }
    };
}
pub(crate) use as_property;
