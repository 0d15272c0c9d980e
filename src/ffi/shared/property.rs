//! Plain getters as read-only properties.

use glib::prelude::*;
use glib::{ParamSpec, Value};

/// Implemented by the generator. Both lists are in the same order.
pub(crate) trait Properties: 'static {
    const READERS: &[fn(&Self) -> Value];
    fn specs() -> Vec<ParamSpec>;
}

pub(crate) trait PropertyType {
    fn spec(name: &str) -> ParamSpec;
}

pub(crate) fn spec<C, T: PropertyType>(name: &str, _getter: fn(&C) -> T) -> ParamSpec {
    T::spec(name)
}

macro_rules! simple {
    ($($ty:ty => $spec:ident),*) => {$(
        impl PropertyType for $ty {
            fn spec(name: &str) -> ParamSpec {
                glib::$spec::builder(name).read_only().build()
            }
        }
    )*};
}

simple!(bool => ParamSpecBoolean, i32 => ParamSpecInt, u32 => ParamSpecUInt, u64 => ParamSpecUInt64);
simple!(f64 => ParamSpecDouble, Option<String> => ParamSpecString);
