//! Ties a stream's orientation to its buffers. A sample has no tags, and a sink's may be newer than the samples in it.

use gst::prelude::*;
use gst_video::VideoOrientationMethod as Orientation;

use crate::ffi::marks::Marker;
use crate::look::{orientation_in, tags_with};

pub(crate) fn latest_at(pad: &gst::Pad) -> Orientation {
    let mut events = (0..).map_while(|index| pad.sticky_event::<gst::event::Tag>(index));
    events.find_map(|event| orientation_in(event.tag())).unwrap_or(Orientation::Identity)
}

/// Tags a decoder's next picture with its own orientation, or else with the stream's.
pub(crate) fn announce(own: Option<Orientation>, inlet: &gst::Pad, outlet: &gst::Pad) {
    let turn = own.unwrap_or_else(|| latest_at(inlet));
    if turn != latest_at(outlet) {
        outlet.push_event(gst::event::Tag::new(tags_with(turn)));
    }
}

/// Marks each buffer that reaches `sink` from now on.
pub(crate) fn follow(sink: &gst::Element) {
    let Some(inlet) = sink.static_pad("sink") else { return };
    let Some(marker) = Marker::first_for(&inlet) else { return };
    inlet.add_probe(gst::PadProbeType::BUFFER, move |inlet, info| {
        if let Some(buffer) = info.buffer() {
            marker.set(buffer, latest_at(inlet));
        }
        gst::PadProbeReturn::Ok
    });
}

/// Follows the appsinks that `pipeline` has or gets, since frames can wait in one before its first pull.
pub(crate) fn follow_all_in(pipeline: &gst::Element) {
    let follow_appsink = |element: &gst::Element| {
        if glib::Type::from_name("GstAppSink").is_some_and(|class| element.type_().is_a(class)) {
            follow(element);
        }
    };
    if let Some(bin) = pipeline.downcast_ref::<gst::Bin>() {
        bin.connect_deep_element_added(move |_, _, added| follow_appsink(added));
        bin.iterate_recurse().into_iter().flatten().for_each(|element| follow_appsink(&element));
    }
}

/// For a buffer that has just been pulled from `sink`. One that came before `follow` has the sink's latest orientation.
pub(crate) fn take(sink: &gst::Element, buffer: &gst::Buffer) -> Orientation {
    let Some(inlet) = sink.static_pad("sink") else { return Orientation::Identity };
    Marker::of(&inlet).and_then(|marker| marker.take(buffer)).unwrap_or_else(|| latest_at(&inlet))
}
