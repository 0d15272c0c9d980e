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
