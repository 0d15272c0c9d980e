//! A pipeline that decodes a URI's video into an appsink.

use std::sync::Arc;

use glib::Value;
use gst::prelude::*;

use crate::ffi::cudagst::Context;
use crate::ffi::gst_cuda::{CAPS_FEATURE, CudaContext};
use crate::layout::{format_names, read_caps};
use crate::sync::Mutex;
use crate::types::{Error, Result, error};

/// It stops when it is dropped.
pub(super) struct Decoding {
    pipeline: gst::Pipeline,
    pub(super) sink: gst::Element,
    failure: Arc<Mutex<Option<Error>>>,
}

fn element(factory: &str) -> Result<gst::Element> {
    let missing = |_| error!(NOT_SUPPORTED, "GStreamer has no {factory}; install gst-plugins-base");
    gst::ElementFactory::make(factory).build().map_err(missing)
}

fn usable_caps() -> gst::Caps {
    let known =
        || format_names().filter(|name| gst_video::VideoFormat::from_string(name) != gst_video::VideoFormat::Unknown);
    let fields = || gst::Structure::builder("video/x-raw").field("format", gst::List::new(known())).build();
    gst::Caps::builder_full()
        .structure_with_features(fields(), gst::CapsFeatures::new([CAPS_FEATURE]))
        .structure(fields())
        .build()
}

/// The GPU that one of nvcodec's decoders uses, as in nvh264device1dec.
fn device_of(factory: &gst::ElementFactory) -> Option<i32> {
    let name = (factory.plugin_name()? == "nvcodec").then(|| factory.name())?;
    Some(name.split_once("device").and_then(|(_, rest)| rest.trim_end_matches("dec").parse().ok()).unwrap_or(0))
}

/// Whether another decoder is on our GPU, or this one is on another.
fn is_passed_over(factory: &gst::ElementFactory, caps: &gst::Caps, device: i32) -> bool {
    let kind = gst::ElementFactoryType::DECODER;
    if !factory.has_type(kind) {
        return false;
    }
    let takes_it = |other: &gst::ElementFactory| device_of(other) == Some(device) && other.can_sink_all_caps(caps);
    let has_rival = || gst::ElementFactory::factories_with_type(kind, gst::Rank::MARGINAL).iter().any(takes_it);
    device_of(factory).map_or_else(has_rival, |own| own != device)
}

/// Takes the first video, by way of a converter if no tensor has its layout.
fn link(pad: &gst::Pad, sink: &gst::Element) -> Option<()> {
    let (inlet, caps) = (sink.static_pad("sink").filter(|inlet| !inlet.is_linked())?, pad.current_caps());
    if caps.is_none_or(|caps| read_caps(&caps).is_ok()) {
        return pad.link(&inlet).ok().map(drop);
    }
    let converter = element("videoconvert").ok()?;
    sink.parent()?.downcast::<gst::Bin>().ok()?.add(&converter).ok()?;
    converter.link(sink).and_then(|()| converter.sync_state_with_parent()).ok()?;
    pad.link(&converter.static_pad("sink")?).ok().map(drop)
}

fn cause_of(failure: &gst::message::Error) -> Error {
    let cause = failure.error();
    let details = failure.debug().and_then(|text| Some(format!(" ({})", text.split_once('\n')?.1.replace('\n', " "))));
    let text = format!("{}{}", cause.message().trim_end_matches('.'), details.unwrap_or_default());
    if cause.matches(gst::ResourceError::NotFound) {
        error!(FILE_NOT_FOUND, "{text}")
    } else {
        error!(ILLEGAL_STATE, "{text}")
    }
}

impl Decoding {
    /// `ring` is called when it fails.
    pub(super) fn new(uri: &str, context: &Context, ring: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let (pipeline, decoder, sink) = (gst::Pipeline::new(), element("uridecodebin")?, element("appsink")?);
        let video = gst::Caps::builder("video/x-raw").any_features().build();
        decoder.set_properties(&[("uri", &uri), ("caps", &video), ("expose-all-streams", &false)]);
        sink.set_properties(&[("caps", &usable_caps()), ("sync", &false), ("enable-last-sample", &false)]);
        pipeline.add_many([&decoder, &sink]).map_err(|failure| error!(INTERNAL, "{failure}"))?;
        // Without GStreamer's CUDA library there are no decoders that need it.
        if let Ok(shared) = CudaContext::shared(context) {
            pipeline.set_context(&shared.wrap());
        }
        let (device, failure) = (context.device_ordinal()?, Arc::new(Mutex::new(None)));
        decoder.connect("autoplug-select", false, move |values| {
            let given = values[3].get().ok().zip(values[2].get().ok());
            let is_skipped = given.is_some_and(|(factory, caps)| is_passed_over(&factory, &caps, device));
            let answers = glib::EnumClass::with_type(glib::Type::from_name("GstAutoplugSelectResult")?)?;
            answers.to_value_by_nick(if is_skipped { "skip" } else { "try" }) as Option<Value>
        });
        let weak = sink.downgrade();
        decoder.connect_pad_added(move |_, pad| _ = weak.upgrade().and_then(|sink| link(pad, &sink)));
        let (first, weak) = (failure.clone(), sink.downgrade());
        // Nobody reads the bus, so nothing may stay on it.
        let note = move |_: &gst::Bus, message: &gst::Message| {
            if let gst::MessageView::Error(failure) = message.view() {
                let is_unlinked =
                    weak.upgrade().and_then(|sink| sink.static_pad("sink")).is_some_and(|pad| !pad.is_linked());
                let cause = cause_of(failure);
                let has_no_video = is_unlinked && !failure.error().is::<gst::ResourceError>();
                first.lock().get_or_insert(if has_no_video {
                    cause.with_prefix("it has no video that GStreamer can decode")
                } else {
                    cause
                });
                ring();
            }
            gst::BusSyncReply::Drop
        };
        if let Some(bus) = pipeline.bus() {
            bus.set_sync_handler(note);
        }
        Ok(Self { pipeline, sink, failure })
    }

    pub(super) fn start(&self) {
        if self.pipeline.set_state(gst::State::Playing).is_err() {
            self.failure.lock().get_or_insert(error!(ILLEGAL_STATE, "its pipeline does not start"));
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.failure.lock().clone().map_or(Ok(()), Err)
    }
}

impl Drop for Decoding {
    fn drop(&mut self) {
        let _ = self.pipeline.set_state(gst::State::Null);
    }
}
