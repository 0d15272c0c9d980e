//! Hears what elements post, on the thread that posts it.

use gst::prelude::*;

/// A bus that nobody polls needs no file descriptors, and nothing may stay on it.
pub(super) fn bus_with(hear: impl Fn(&gst::Message) + Send + Sync + 'static) -> gst::Bus {
    let bus = glib::Object::builder::<gst::Bus>().property("enable-async", false).build();
    bus.set_sync_handler(move |_, message| {
        hear(message);
        gst::BusSyncReply::Drop
    });
    bus
}

/// `hear` gets one element's messages before its bin does.
pub(super) fn tap(element: &gst::Element, hear: impl Fn(&gst::Message) + Send + Sync + 'static) {
    let Some(onward) = element.bus() else { return };
    element.set_bus(Some(&bus_with(move |message| {
        hear(message);
        let _ = onward.post(message.clone());
    })));
}
