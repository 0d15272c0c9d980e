//! What a `GValue` holds, read without a call into GLib for the usual types.

use glib::prelude::*;
use glib::translate::{IntoGlib, from_glib};
use glib::{Object, Value};
use gobject_sys::*;

use super::from_c;

#[derive(Clone, Copy)]
pub(crate) enum Given<'a> {
    Null,
    Whole(i128),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
    Object(&'a Object),
    Other(glib::Type),
}

impl<'a> Given<'a> {
    /// Keeps `read` from being recursive, so that it can be inlined.
    #[inline(never)]
    fn read_nested(value: &'a Value) -> Self {
        Self::read(value)
    }

    #[inline(always)]
    pub(crate) fn read(value: &'a Value) -> Self {
        // SAFETY: a `Value` is a transparent `GValue`. Each arm reads the field in which GLib keeps
        // that fundamental type, and whatever it points to lives as long as the value does.
        unsafe {
            let GValue { g_type, data: [data, _] } = &*value.as_ptr();
            let fundamental =
                if *g_type <= G_TYPE_FUNDAMENTAL_MAX as usize { *g_type } else { g_type_fundamental(*g_type) };
            match fundamental {
                G_TYPE_INVALID | G_TYPE_NONE => Self::Null,
                G_TYPE_BOOLEAN => Self::Whole((data.v_int != 0).into()),
                G_TYPE_CHAR => Self::Whole((data.v_int as i8).into()),
                G_TYPE_INT => Self::Whole(data.v_int.into()),
                G_TYPE_UCHAR | G_TYPE_UINT => Self::Whole(data.v_uint.into()),
                G_TYPE_LONG | G_TYPE_ENUM => Self::Whole(data.v_long.into()),
                G_TYPE_ULONG | G_TYPE_FLAGS => Self::Whole(data.v_ulong.into()),
                G_TYPE_INT64 => Self::Whole(data.v_int64.into()),
                G_TYPE_UINT64 => Self::Whole(data.v_uint64.into()),
                G_TYPE_FLOAT => Self::Float(data.v_float),
                G_TYPE_DOUBLE => Self::Double(data.v_double),
                G_TYPE_OBJECT | G_TYPE_POINTER | G_TYPE_BOXED if data.v_pointer.is_null() => Self::Null,
                G_TYPE_OBJECT => Self::Object(&*std::ptr::from_ref(&data.v_pointer).cast()),
                G_TYPE_BOXED if *g_type == glib::Bytes::static_type().into_glib() => {
                    Self::Bytes(from_c::bytes(data.v_pointer.cast(), "").unwrap_or_default())
                }
                G_TYPE_BOXED if *g_type == g_value_get_type() => Self::read_nested(&*data.v_pointer.cast()),
                _ => Self::Other(from_glib(*g_type)),
            }
        }
    }
}
