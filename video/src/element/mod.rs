//! The element `cudagstkernel`.

mod extras;
mod filter;
mod negotiation;
mod running;
mod settings;
mod transform;

use glib::prelude::*;

use crate::ffi::from_c::check_started;
use crate::types::{Result, error};

glib::wrapper! {
    pub struct KernelElement(ObjectSubclass<transform::Transform>) @extends gst_base::BaseTransform, gst::Element, gst::Object;
}

/// Makes `cudagstkernel` known to GStreamer in this process, for when the plugin is not on its path. `plugin` is NULL then.
///
/// @plugin: the plugin that is being loaded, or `NULL`
pub fn register_elements(plugin: Option<&gst::Plugin>) -> Result<()> {
    check_started()?;
    gst::Element::register(plugin, "cudagstkernel", gst::Rank::NONE, KernelElement::static_type())
        .map_err(|failure| error!(INTERNAL, "GStreamer did not take the element: {failure}"))
}
