//! Plain getters as read-only properties.

use glib::prelude::*;
use glib::{ParamSpec, Value};
use gst_video::VideoFormat;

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

impl PropertyType for bool {
    fn spec(name: &str) -> ParamSpec {
        glib::ParamSpecBoolean::builder(name).read_only().build()
    }
}

impl PropertyType for u32 {
    fn spec(name: &str) -> ParamSpec {
        glib::ParamSpecUInt::builder(name).read_only().build()
    }
}

impl PropertyType for VideoFormat {
    fn spec(name: &str) -> ParamSpec {
        glib::ParamSpecEnum::builder_with_default(name, Self::Unknown).read_only().build()
    }
}
