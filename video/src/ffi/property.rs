//! GStreamer's types as those of properties.

use glib::ParamSpec;
use glib::prelude::*;
use gst_video::VideoFormat;

pub(crate) use super::shared::property::{Properties, PropertyType, spec};

impl PropertyType for VideoFormat {
    fn spec(name: &str) -> ParamSpec {
        glib::ParamSpecEnum::builder_with_default(name, Self::Unknown).read_only().build()
    }
}

/// The writable properties of an object that is nothing more.
pub(crate) trait Settable {
    fn specs() -> Vec<ParamSpec>;
    /// GObject has checked the name, the type and the range.
    fn set(&mut self, name: &str, value: &glib::Value);
    fn get(&self, name: &str) -> glib::Value;
}
