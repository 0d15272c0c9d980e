//! What decodebin meets in a source: which elements it may plug in, and why a source gave no frame.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use gst::prelude::*;

use super::nvcodec::{self, Fault, device_of};
use super::sei::Display;
use super::unread::Unread;
use super::{multipart, pictures};
use crate::sync::Mutex;
use crate::types::{Error, ErrorCode, error};

/// These give wrong frames with no error. openh264dec spoils B-frames, mpeg2dec drops the last two frames, and
/// libde265dec misses a change of range, and overruns its buffers on more than 4:2:0 of 8 bits.
const FAULTY_DECODERS: [&str; 3] = ["openh264dec", "mpeg2dec", "libde265dec"];
/// With no container, it is known by so few bits that a TGA picture passes for it, and decodes to noise.
const H263: &str = "video/x-h263";

#[derive(Default)]
pub(super) struct Contents {
    /// The media type of the whole source, as in "video/quicktime".
    kind: OnceLock<String>,
    /// The first kind of picture in it that is not read.
    refused: OnceLock<String>,
    /// A web camera, which GStreamer does not know to be live.
    pub(super) is_camera: AtomicBool,
    pub(super) has_container: AtomicBool,
    has_video: AtomicBool,
    has_other_streams: AtomicBool,
    pub(super) uses_gpu: AtomicBool,
    pub(super) avoids_gpu: AtomicBool,
    /// Whether frames have their times in notes.
    pub(super) notes_times: AtomicBool,
    /// Whether every frame so far has needed earlier ones that are gone.
    pub(super) awaits_start: AtomicBool,
    /// Why the GPU's decoder was not used, or was stopped.
    pub(super) fault: OnceLock<Fault>,
    /// What to install in place of a faulty element that was passed over.
    remedy: OnceLock<String>,
    /// The first element that GStreamer lacked for the video, as in "H.264 (High Profile) decoder".
    missing: OnceLock<String>,
    /// It replaces the demuxer's.
    pub(super) duration: OnceLock<gst::ClockTime>,
    /// The latest message about the orientation in the video itself.
    pub(super) display: Mutex<Option<Display>>,
    /// The PIDs of the streams in MPEG-TS that have lost packets.
    broken: Mutex<BTreeSet<u32>>,
    pub(super) unread: Unread,
    pub(super) streams: AtomicU64,
    /// The latest start and the latest end of a buffer in any of those, in nanoseconds. A subtitle's can be far apart.
    pub(super) last_start: AtomicU64,
    pub(super) last_end: AtomicU64,
}

pub(super) fn kind_of(caps: &gst::Caps) -> &str {
    caps.structure(0).map_or("", |fields| fields.name().as_str())
}

/// Some cameras misspell it.
pub(super) fn is_jpeg(kind: &str) -> bool {
    matches!(kind, "image/jpeg" | "image/jpg")
}

pub(super) fn is_picture(kind: &str) -> bool {
    kind.starts_with("video/") || kind.starts_with("image/")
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

/// `None` unless the element is faulty.
fn remedy_for(factory: &gst::ElementFactory) -> Option<String> {
    let name = factory.name();
    if FAULTY_DECODERS.contains(&name.as_str()) {
        return Some(format!("install gst-libav, since {name} gives wrong frames and is not used"));
    }
    (name.starts_with("avdemux_") && !factory.check_version(1, 26, 0))
        .then(|| format!("install gst-libav 1.26 or later, since an older {name} hangs and is not used"))
}

impl Contents {
    pub(super) fn meet(&self, caps: &gst::Caps) {
        let (kind, is_inside) = (kind_of(caps), self.has_container.load(Relaxed));
        self.kind.get_or_init(|| kind.into());
        if pictures::is_refused(kind) {
            self.refused.get_or_init(|| kind.into());
        }
        self.has_video.fetch_or(is_inside && is_picture(kind), Relaxed);
        self.has_other_streams.fetch_or(kind.starts_with("audio/") || is_inside && !is_picture(kind), Relaxed);
    }

    /// Notes what a `missing-plugin` message asks for, if the video needs that, what a web server answers, and what is lost.
    pub(super) fn hear(&self, message: &gst::Message) {
        self.is_camera.fetch_or(multipart::announces_camera(message), Relaxed);
        if let gst::MessageView::Warning(warning) = message.view()
            && let Some(details) = warning.details().filter(|it| it.get("warning-type") == Ok("continuity-mismatch"))
        {
            self.broken.lock().extend(details.get::<u32>("pid"));
        }
        if let Some(fields) = message.structure().filter(|fields| fields.name() == "missing-plugin")
            && fields.get::<gst::Caps>("detail").is_ok_and(|caps| is_picture(kind_of(&caps)))
            && let Ok(name) = fields.get("name")
        {
            let _ = self.missing.set(name);
        }
    }

    /// tsdemux ends a stream's ID with its PID.
    pub(super) fn lacks_packets(&self, stream_id: &str) -> bool {
        self.broken.lock().iter().any(|pid| stream_id.ends_with(&format!("/{pid:08x}")))
    }

    fn kind(&self) -> Option<&str> {
        self.kind.get().map(String::as_str)
    }

    pub(super) fn is_mp4(&self) -> bool {
        self.kind() == Some("video/quicktime")
    }

    /// For the others, a demuxer's or a parser's duration is a guess.
    pub(super) fn states_duration(&self) -> bool {
        let is_stream = matches!(self.kind(), Some("video/mpegts" | "video/mpeg" | "video/ogg" | "application/ogg"));
        self.has_container.load(Relaxed) && !is_stream
    }

    pub(super) fn is_avi(&self) -> bool {
        self.kind() == Some("video/x-msvideo")
    }

    pub(super) fn admits(&self, factory: &gst::ElementFactory, caps: &gst::Caps, device: i32) -> bool {
        if self.kind() == Some(H263) || !pictures::admits(factory, kind_of(caps)) {
            return false;
        }
        if let Some(remedy) = remedy_for(factory) {
            let _ = self.remedy.set(remedy);
            return false;
        }
        let is_on_gpu = device_of(factory).is_some();
        let fault = nvcodec::fault_of(caps, &[]);
        if is_on_gpu && let Some(fault) = fault {
            let _ = self.fault.set(fault);
        }
        let avoids_gpu = fault.is_some() || self.avoids_gpu.load(Relaxed);
        let is_admitted = if avoids_gpu { !is_on_gpu } else { !is_passed_over(factory, caps, device) };
        self.has_container.fetch_or(factory.klass().contains("Demux"), Relaxed);
        self.uses_gpu.fetch_or(is_admitted && is_on_gpu, Relaxed);
        is_admitted
    }

    /// For a failure before the first frame. GStreamer's own words seldom name the cause.
    pub(super) fn explain(&self, failure: Error) -> Error {
        let Some(kind) = self.kind() else { return failure };
        if self.has_other_streams.load(Relaxed) && !self.has_video.load(Relaxed) {
            return error!(NOT_SUPPORTED, "it has no video");
        }
        if self.awaits_start.load(Relaxed) {
            return failure.with_prefix("no key frame was found");
        }
        if let Some(refused) = self.refused.get() {
            return pictures::refusal(refused);
        }
        let remedy = self.remedy.get().map_or("install gst-plugins-good, -bad, -ugly or gst-libav", String::as_str);
        match (self.missing.get(), self.fault.get()) {
            _ if kind == H263 => {
                error!(NOT_SUPPORTED, "it looks like H.263 with no container, as a TGA picture does; neither is read")
            }
            (Some(name), Some(fault)) => {
                error!(NOT_SUPPORTED, "the GPU decodes {fault} wrongly, and GStreamer has no other {name}; {remedy}")
            }
            _ if self.uses_gpu.load(Relaxed) => {
                failure.with_prefix("the GPU could not decode it, and neither could the CPU")
            }
            (Some(name), None) => error!(NOT_SUPPORTED, "GStreamer has no {name}; {remedy}"),
            _ if !is_picture(kind) && !self.has_container.load(Relaxed) => match self.remedy.get() {
                Some(remedy) => error!(NOT_SUPPORTED, "GStreamer cannot read {kind}; {remedy}"),
                None => error!(NOT_SUPPORTED, "it holds {kind}, in which GStreamer finds no video"),
            },
            // Our own decoder and guards name the cause.
            _ if is_jpeg(kind) || failure.code() == ErrorCode::NOT_SUPPORTED => failure,
            _ if self.is_mp4() && self.streams.load(Relaxed) == 0 => {
                failure.with_prefix("no track was found, as in a HEIC or AVIF photograph, an MP4 that is cut short, or one that has its header \
                 last and comes from a source that cannot seek")
            }
            _ => failure.with_prefix(format_args!("GStreamer could not read it as {kind}")),
        }
    }
}
