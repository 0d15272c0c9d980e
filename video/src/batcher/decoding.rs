//! A pipeline that decodes a URI's video into an appsink.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gst::prelude::*;

use super::contents::{Contents, is_jpeg, kind_of};
use super::location::Location;
use super::messages::{bus_with, tap};
use super::nvcodec::{self, device_of};
use super::{
    avi, colours, crop, display, jpeg, mpeg, mpeg4, multipart, packed, pads, pictures, recovery, times, tracks, trim,
};
use crate::ffi::cudagst::Context;
use crate::ffi::gst_cuda::{CAPS_FEATURE, CudaContext};
use crate::layout::{format_names, read_caps};
use crate::sync::Mutex;
use crate::types::{Error, ErrorCode, Result, ensure, error};

/// How much earlier than its stated duration a whole file may end.
const SLACK: gst::ClockTime = gst::ClockTime::from_mseconds(500);
/// Sound that goes on for longer than this after the video is not just stored ahead of it.
const INTERLEAVING: gst::ClockTime = gst::ClockTime::from_mseconds(1500);

/// It stops when it is dropped.
pub(super) struct Decoding {
    pipeline: gst::Pipeline,
    /// It must outlive the reading of a pipe.
    file: Option<File>,
    pub(super) sink: gst::Element,
    failure: Arc<Mutex<Option<Error>>>,
    pub(super) contents: Arc<Contents>,
}

fn element(factory: &str) -> Result<gst::Element> {
    let missing = |_| error!(NOT_SUPPORTED, "GStreamer has no {factory}; install gst-plugins-base");
    gst::ElementFactory::make(factory).build().map_err(missing)
}

pub(super) fn usable_caps() -> gst::Caps {
    let known =
        || format_names().filter(|name| gst_video::VideoFormat::from_string(name) != gst_video::VideoFormat::Unknown);
    let fields = || gst::Structure::builder("video/x-raw").field("format", gst::List::new(known())).build();
    gst::Caps::builder_full()
        .structure_with_features(fields(), gst::CapsFeatures::new([CAPS_FEATURE]))
        .structure(fields())
        .structure_with_features(fields(), gst::CapsFeatures::new([gst_video::CAPS_FEATURE_FORMAT_INTERLACED]))
        .build()
}

/// Takes the first video, by way of our decoder if it is JPEG, or of a converter if no tensor has its layout.
fn link(pad: &gst::Pad, sink: &gst::Element, is_photograph: bool) -> Option<()> {
    let inlet = sink.static_pad("sink").filter(|inlet| !inlet.is_linked())?;
    let between = match pad.current_caps() {
        Some(caps) if is_jpeg(kind_of(&caps)) => jpeg::Decoder::new(is_photograph).upcast(),
        Some(caps) if kind_of(&caps) != "video/x-raw" => return None,
        Some(caps) if read_caps(&caps).is_err() => element("videoconvert").ok()?,
        _ => return pad.link(&inlet).ok().map(drop),
    };
    sink.parent()?.downcast::<gst::Bin>().ok()?.add(&between).ok()?;
    between.link(sink).and_then(|()| between.sync_state_with_parent()).ok()?;
    pad.link(&between.static_pad("sink")?).ok().map(drop)
}

fn cause_of(failure: &gst::message::Error) -> Error {
    let cause = failure.error();
    // They can have whole headers, in hexadecimal.
    let shorten = |text: &str| text.chars().take(160).collect::<String>().replace('\n', " ");
    let details = failure.debug().and_then(|text| Some(format!(" ({})", shorten(text.split_once('\n')?.1))));
    let text = format!("{}{}", cause.message().trim_end_matches('.'), details.unwrap_or_default());
    let is_wrong_type = cause.matches(gst::StreamError::WrongType);
    let is_text = is_wrong_type && failure.src().is_some_and(|it| it.is::<gst::Bin>());
    if cause.matches(gst::ResourceError::NotFound) {
        error!(FILE_NOT_FOUND, "{text}")
    } else if cause.matches(gst::StreamError::TypeNotFound) || is_text {
        error!(NOT_SUPPORTED, "it is no picture or video that GStreamer knows: {text}")
    } else if is_wrong_type && failure.src().is_some_and(|it| it.is::<gst_base::BaseParse>()) {
        error!(ILLEGAL_STATE, "it has no key frame, is damaged, or has another codec than its container says: {text}")
    } else if cause.matches(gst::ResourceError::Seek) && failure.src().is_some_and(|it| it.is::<gst_base::PushSrc>()) {
        error!(ILLEGAL_STATE, "the download stopped, and the server cannot resume it")
    } else {
        error!(ILLEGAL_STATE, "{text}")
    }
}

/// Sound is not decoded, so only the demuxer's own pads show how far it goes.
fn follow_streams(demuxer: &gst::Element, contents: Arc<Contents>) {
    demuxer.connect_pad_added(move |_, pad| {
        let contents = contents.clone();
        contents.streams.fetch_add(1, Relaxed);
        pad.add_probe(gst::PadProbeType::BUFFER, move |pad, info| {
            let given = pad.sticky_event::<gst::event::Segment>(0).zip(info.buffer());
            if let Some((start, end)) = given.and_then(|(event, buffer)| times_of(event.segment(), buffer)) {
                contents.last_start.fetch_max(start.nseconds(), Relaxed);
                contents.last_end.fetch_max(end.unwrap_or(start).nseconds(), Relaxed);
            }
            gst::PadProbeReturn::Ok
        });
    });
}

/// Decodebin drops an element's errors while it plugs that in, even those of a thread that the element has already started.
/// Nothing would then end the stream, so `note` gets them straight from the element.
fn tap_errors(element: &gst::Element, note: impl Fn(Error) + Send + Sync + 'static) {
    let plugging = std::thread::current().id();
    tap(element, move |message| {
        // After an error on its own thread, decodebin tries another element.
        if let gst::MessageView::Error(failure) = message.view()
            && std::thread::current().id() != plugging
        {
            note(cause_of(failure));
        }
    });
}

/// For each element that the decoder plugs in.
fn set_up(element: &gst::Element, contents: &Arc<Contents>, fail: impl Fn(Error) + Clone + Send + Sync + 'static) {
    let Some(factory) = element.factory() else { return };
    let is = |kind| factory.klass().contains(kind);
    tracks::watch(element, contents, fail.clone());
    if is("Demux") {
        follow_streams(element, contents.clone());
        contents.unread.find_in(element);
    }
    if is("Demux") || is("Parse") {
        tap_errors(element, fail.clone());
    }
    if is("Video") && (is("Parse") || is("Decoder")) {
        pads::drop_gaps(element);
    }
    if is("Decoder/Video") {
        colours::keep_through(element);
        recovery::guard(element, contents.clone(), fail.clone());
        display::follow(element, contents.clone());
    }
    if matches!(factory.name().as_str(), "avdec_h264" | "avdec_h265") {
        crop::finish(element);
    }
    if factory.name() == "avdec_h265" {
        // With a thread for each frame, it can lose one where a stream starts in an open group of pictures.
        element.set_property_from_str("thread-type", "slice");
    }
    if matches!(factory.name().as_str(), "h264parse" | "h265parse") {
        display::read_ahead(element, contents.clone());
    }
    if factory.name() == "mpeg4videoparse" {
        mpeg4::guard(element);
    }
    if factory.name() == "mpegvideoparse" && !contents.has_container.load(Relaxed) {
        mpeg::refuse_packets(element, fail.clone());
    }
    if factory.name() == "multipartdemux" {
        multipart::guard(element, fail.clone());
    }
    if factory.name() == "pngdec" {
        pictures::guard_png(element, fail.clone());
    }
    if factory.name() == "webpdec" {
        pictures::guard_webp(element, fail.clone());
    }
    if device_of(&factory).is_some() {
        let contents = contents.clone();
        nvcodec::guard(element, move |fault| {
            let _ = contents.fault.set(fault);
            fail(error!(
                NOT_SUPPORTED,
                "it changes to {fault}, which the GPU decodes wrongly; decode it on the CPU, and use add_sink"
            ));
        });
    }
    // These come last: the first must not count frames that a guard keeps back, and may itself hold one back from later probes.
    times::follow(element, &factory, contents);
    if is("Decoder/Video") {
        // A placeholder has a slot of its own in an AVI, so that is counted first.
        packed::drop_placeholders(element);
    }
}

/// Where a buffer starts and ends, on the scale of the stream's duration.
pub(super) fn times_of(
    segment: &gst::Segment,
    buffer: &gst::BufferRef,
) -> Option<(gst::ClockTime, Option<gst::ClockTime>)> {
    let start = segment.downcast_ref::<gst::ClockTime>()?.to_stream_time(buffer.pts())?;
    Some((start, buffer.duration().and_then(|duration| start.checked_add(duration))))
}

impl Decoding {
    /// `ring` is called when it fails.
    pub(super) fn new(
        location: &Location,
        context: &Context,
        ring: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Result<Self> {
        let (pipeline, decoder, sink) = (gst::Pipeline::new(), element("uridecodebin")?, element("appsink")?);
        let video = gst::Caps::builder("video/x-raw").any_features().build();
        let (file, uri) = location.open();
        decoder.set_properties(&[("uri", &uri), ("caps", &video), ("expose-all-streams", &false)]);
        sink.set_properties(&[("caps", &usable_caps()), ("sync", &false), ("enable-last-sample", &false)]);
        pipeline.add_many([&decoder, &sink]).map_err(|failure| error!(INTERNAL, "{failure}"))?;
        // Without GStreamer's CUDA library there are no decoders that need it.
        match CudaContext::shared(context) {
            Err(failure) if failure.code() == ErrorCode::NO_LIBRARY => {}
            shared => pipeline.set_context(&shared?.wrap()),
        }
        let (device, failure) = (context.device_ordinal()?, Arc::new(Mutex::new(None)));
        let contents = Arc::new(Contents::default());
        let (of_factories, of_streams) = (contents.clone(), contents.clone());
        decoder.connect("autoplug-continue", false, move |values| {
            let caps = values[2].get::<gst::Caps>().ok().inspect(|caps| of_streams.meet(caps));
            let pad = values[1].get::<gst::GhostPad>().ok().and_then(|pad| pad.target());
            let is_unread = pad.is_some_and(|pad| of_streams.unread.contains(&pad));
            Some((!is_unread && caps.is_none_or(|caps| !is_jpeg(kind_of(&caps)))).to_value())
        });
        decoder.connect("autoplug-select", false, move |values| {
            let given = values[3].get().ok().zip(values[2].get().ok());
            let is_skipped = given.is_some_and(|(factory, caps)| !of_factories.admits(&factory, &caps, device));
            let answers = glib::EnumClass::with_type(glib::Type::from_name("GstAutoplugSelectResult")?)?;
            answers.to_value_by_nick(if is_skipped { "skip" } else { "try" })
        });
        let first = failure.clone();
        let fail = move |failure: Error| {
            first.lock().get_or_insert(failure);
            ring();
        };
        let (of_elements, on_error) = (contents.clone(), fail.clone());
        pipeline.connect_deep_element_added(move |_, _, added| set_up(added, &of_elements, on_error.clone()));
        let (weak, is_photograph) = (sink.downgrade(), location.names_photograph());
        let of_pads = contents.clone();
        decoder.connect_pad_added(move |_, pad| {
            if of_pads.unread.is_poster(pad) {
                return;
            }
            if of_pads.is_mp4() {
                trim::drop_hidden(pad);
            }
            weak.upgrade().and_then(|sink| link(pad, &sink, is_photograph));
        });
        let (inlet, on_no_video) = (sink.static_pad("sink"), fail.clone());
        // With only unread streams, no end would reach the sink.
        decoder.connect_no_more_pads(move |_| {
            if inlet.as_ref().is_some_and(|inlet| !inlet.is_linked()) {
                on_no_video(error!(ILLEGAL_STATE, "its first video is missing or has no frames"));
            }
        });
        let of_messages = contents.clone();
        let note = move |message: &gst::Message| {
            if let gst::MessageView::Error(failure) = message.view() {
                fail(cause_of(failure));
            }
            of_messages.hear(message);
        };
        pipeline.set_bus(Some(&bus_with(note)));
        Ok(Self { pipeline, file, sink, failure, contents })
    }

    pub(super) fn start(&self) {
        if self.pipeline.set_state(gst::State::Playing).is_err() {
            self.failure.lock().get_or_insert(error!(ILLEGAL_STATE, "its pipeline does not start"));
        }
    }

    /// The timestamp from which the stream's time counts.
    fn start_time(&self) -> Option<gst::ClockTime> {
        let event = self.sink.static_pad("sink")?.sticky_event::<gst::event::Segment>(0)?;
        let segment = event.segment().downcast_ref::<gst::ClockTime>()?;
        segment.start()?.checked_sub(segment.time()?)
    }

    /// A demuxer takes a file that has been cut short for a whole one. `reached` is where its last frame ended.
    pub(super) fn check_is_whole(&self, reached: gst::ClockTime) -> Result<()> {
        if let Some((length, stated)) = self.file.as_ref().and_then(avi::shortfall) {
            return Err(error!(ILLEGAL_STATE, "it has {length} of its {stated} bytes, so it is cut short"));
        }
        let stream = self.sink.static_pad("sink").and_then(|inlet| inlet.stream_id());
        ensure!(
            !stream.is_some_and(|id| self.contents.lacks_packets(&id)),
            ILLEGAL_STATE,
            "its count of packets jumps, as after a dropout or where files were joined, so frames there are missing or spoilt"
        );
        let stated = self.contents.duration.get().copied().or_else(|| self.pipeline.query_duration());
        let Some(duration) = stated.filter(|_| self.contents.states_duration()) else {
            return Ok(());
        };
        // The duration is that of the longest stream, and a demuxer may end the video while it still reads the sound.
        let Contents { streams, last_start, last_end, .. } = &*self.contents;
        let [start, end] = [last_start, last_end].map(|time| gst::ClockTime::from_nseconds(time.load(Relaxed)));
        // FFmpeg counts a Matroska file's duration from time 0, even if its first frame is later.
        let late = self.start_time().unwrap_or_default();
        let is_end =
            |time| duration.saturating_sub(time) < SLACK || duration.absdiff(late.saturating_add(time)) < SLACK;
        // A decoder may not pass on how long the last frame stays.
        let is_whole = is_end(reached)
            || is_end(end) && reached >= start
            || streams.load(Relaxed) > 1 && (is_end(end) || start.saturating_sub(reached) > INTERLEAVING);
        ensure!(is_whole, ILLEGAL_STATE, "it ends at {reached:.1} of its {duration:.1}, so it is cut short or damaged");
        Ok(())
    }

    /// The GPU's decoders take on some streams that they cannot decode. Returns whether it has started again without them.
    pub(super) fn retry(&self) -> bool {
        let Contents { uses_gpu, avoids_gpu, awaits_start, .. } = &*self.contents;
        let may_help = uses_gpu.load(Relaxed) && !awaits_start.load(Relaxed) && !avoids_gpu.swap(true, Relaxed);
        if may_help {
            let _ = self.pipeline.set_state(gst::State::Null);
            // What `link` put before the sink would keep the new stream from it.
            if let Some(between) = self.sink.static_pad("sink").and_then(|inlet| inlet.peer()?.parent_element()) {
                let _ = self.pipeline.remove(&between);
            }
            self.failure.lock().take();
            self.start();
        }
        may_help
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
