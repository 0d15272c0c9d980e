//! The element that a batcher puts after a stream of JPEG. It is not registered, so no other pipeline has it.

use gst::prelude::*;
use gst::subclass::prelude::*;
use gst_video::{
    VideoChromaSite, VideoColorMatrix, VideoColorPrimaries, VideoColorRange, VideoColorimetry, VideoInfo,
    VideoTransferFunction,
};

use super::headers::{attachment_sizes, has_limited_range, is_bottom_first, orientation};
use super::raster::{Failure, Raster};
use super::splitter::{Picture, Splitter};
use crate::batcher::tracks::IS_BOTTOM_FIRST;
use crate::sync::Mutex;

/// The size that an index gives for an attached picture may count padding after it.
const MOST_PADDING: usize = 512;
/// A camera's stream has no end at which to report that none of its pictures could be decoded.
const MOST_DAMAGED_AT_START: u64 = 50;

type Flow = Result<gst::FlowSuccess, gst::FlowError>;

glib::wrapper! {
    pub struct Decoder(ObjectSubclass<Instance>) @extends gst::Element, gst::Object;
}

impl Decoder {
    pub(in crate::batcher) fn new(is_photograph: bool) -> Self {
        let decoder: Self = glib::Object::new();
        decoder.imp().state.lock().frames_left = if is_photograph { 1 } else { u64::MAX };
        decoder
    }
}

#[derive(Default)]
struct State {
    splitter: Splitter,
    frames_left: u64,
    /// Of the pictures that the latest index says are attached.
    attachments: Vec<usize>,
    /// What was wrong with the first picture that was skipped.
    damage: Option<String>,
    skipped: u64,
}

impl State {
    fn skip(&mut self, cause: String) -> u64 {
        self.damage.get_or_insert(cause);
        self.skipped += 1;
        self.skipped
    }

    /// From a stream with no container.
    fn next_frame(&mut self, is_last: bool) -> Option<Picture> {
        while self.frames_left > 0 {
            let picture = self.splitter.next(is_last)?;
            let sizes = picture.bytes.len()..picture.bytes.len() + MOST_PADDING;
            let Some(at) = self.attachments.iter().position(|size| sizes.contains(size)) else {
                self.attachments = attachment_sizes(&picture.bytes);
                self.frames_left -= 1;
                return Some(picture);
            };
            self.attachments.swap_remove(at);
        }
        None
    }
}

pub struct Instance {
    inlet: gst::Pad,
    outlet: gst::Pad,
    state: Mutex<State>,
}

impl Instance {
    fn stated<T: for<'a> glib::value::FromValue<'a>>(&self, field: &str) -> Option<T> {
        self.inlet.current_caps()?.structure(0)?.get(field).ok()
    }

    /// Only a container gives times, and it gives whole frames.
    fn container_segment(&self) -> Option<gst::event::Segment<gst::Event>> {
        self.inlet.sticky_event::<gst::event::Segment>(0).filter(|it| it.segment().format() == gst::Format::Time)
    }

    fn caps_for(&self, picture: &Picture, layout: &VideoInfo) -> Option<gst::Caps> {
        let is_limited = has_limited_range(&picture.bytes);
        let colours = VideoColorimetry::new(
            if is_limited { VideoColorRange::Range16_235 } else { VideoColorRange::Range0_255 },
            if layout.is_rgb() { VideoColorMatrix::Rgb } else { VideoColorMatrix::Bt601 },
            VideoTransferFunction::Unknown,
            VideoColorPrimaries::Unknown,
        );
        let info = VideoInfo::builder(layout.format(), layout.width(), layout.height())
            .colorimetry(&colours)
            .chroma_site_if(VideoChromaSite::JPEG, layout.is_yuv())
            .par_if_some(self.stated::<gst::Fraction>("pixel-aspect-ratio"))
            .fps_if_some(self.stated::<gst::Fraction>("framerate"));
        info.build().ok()?.to_caps().ok()
    }

    fn announce(&self, picture: &Picture, caps: &gst::Caps) {
        let current = self.outlet.current_caps();
        if current.as_ref() != Some(caps) {
            self.outlet.push_event(gst::event::Caps::new(caps));
        }
        if current.is_none() {
            let from_zero = || gst::event::Segment::new(&gst::FormattedSegment::<gst::ClockTime>::new());
            self.outlet.push_event(self.container_segment().map_or_else(from_zero, Into::into));
        }
        crate::orientation::announce(orientation(&picture.bytes), &self.inlet, &self.outlet);
    }

    fn fail(&self, cause: &str) -> Flow {
        gst::element_imp_error!(self, gst::StreamError::Decode, ("{cause}"));
        Err(gst::FlowError::Error)
    }

    fn give(&self, picture: &Picture, decoded: Result<Raster, Failure>, timed: Option<&gst::Buffer>) -> Flow {
        let Raster { layout, bytes } = match decoded {
            Ok(raster) => raster,
            Err(Failure::Refused(cause)) => return self.fail(&cause),
            Err(Failure::Damaged(cause)) => {
                let skipped = self.state.lock().skip(cause);
                return if skipped < MOST_DAMAGED_AT_START { Ok(gst::FlowSuccess::Ok) } else { self.check_any_given() };
            }
        };
        self.announce(picture, &self.caps_for(picture, &layout).ok_or(gst::FlowError::NotNegotiated)?);
        let mut frame = gst::Buffer::from_mut_slice(bytes);
        frame.make_mut().set_pts(timed.and_then(|it| it.pts()));
        frame.make_mut().set_duration(timed.and_then(|it| it.duration()));
        self.outlet.push(frame)
    }

    fn give_contained(&self, buffer: &gst::Buffer, bytes: &[u8]) -> Flow {
        let mut splitter = Splitter::default();
        splitter.push(bytes);
        let Some(picture) = splitter.next(true) else { return Ok(gst::FlowSuccess::Ok) };
        // Interlaced video has a picture for each field.
        let is_swapped = || is_bottom_first(&picture.bytes).or_else(|| self.stated(IS_BOTTOM_FIRST)) == Some(true);
        let decoded = Raster::decode(&picture).and_then(|first| {
            let is_half = self.stated::<i32>("height").is_some_and(|all| all.unsigned_abs() > first.layout.height());
            match splitter.next(true).filter(|_| is_half) {
                Some(second) if is_swapped() => Raster::decode(&second)?.weave(first),
                Some(second) => first.weave(Raster::decode(&second)?),
                None => Ok(first),
            }
        });
        self.give(&picture, decoded, Some(buffer))
    }

    fn give_bare(&self, is_last: bool) -> Flow {
        for picture in std::iter::from_fn(|| self.state.lock().next_frame(is_last)) {
            self.give(&picture, Raster::decode(&picture), None)?;
        }
        if self.state.lock().frames_left == 0 { Err(gst::FlowError::Eos) } else { Ok(gst::FlowSuccess::Ok) }
    }

    fn receive(&self, buffer: &gst::Buffer) -> Flow {
        let bytes = buffer.map_readable().map_err(|_| gst::FlowError::Error)?;
        if self.container_segment().is_some() {
            return self.give_contained(buffer, &bytes);
        }
        self.state.lock().splitter.push(&bytes);
        self.give_bare(false)
    }

    fn check_any_given(&self) -> Flow {
        let damage = self.state.lock().damage.take();
        damage.filter(|_| !self.outlet.has_current_caps()).map_or(Ok(gst::FlowSuccess::Ok), |cause| self.fail(&cause))
    }

    fn finish(&self) {
        let _ = self.give_bare(true);
        let _ = self.check_any_given();
    }

    /// The outlet has caps and tags of its own, and nothing may overtake its first caps.
    fn hear(&self, event: gst::Event) -> bool {
        match event.type_() {
            gst::EventType::Caps | gst::EventType::Tag => return true,
            gst::EventType::Eos => self.finish(),
            gst::EventType::StreamStart | gst::EventType::FlushStop => {}
            _ if event.is_serialized() && !self.outlet.has_current_caps() => return true,
            _ => {}
        }
        self.outlet.push_event(event)
    }
}

#[glib::object_subclass]
impl ObjectSubclass for Instance {
    const NAME: &'static str = "CudaGstVideoJpegDecoder";
    type Type = Decoder;
    type ParentType = gst::Element;

    fn new() -> Self {
        let inlet = gst::Pad::builder(gst::PadDirection::Sink)
            .name("sink")
            .chain_function(|_, parent, buffer| {
                Self::catch_panic_pad_function(parent, || Err(gst::FlowError::Error), |it| it.receive(&buffer))
            })
            .event_function(|_, parent, event| Self::catch_panic_pad_function(parent, || false, |it| it.hear(event)))
            .build();
        let outlet = gst::Pad::builder(gst::PadDirection::Src).name("src").build();
        Self { inlet, outlet, state: Mutex::default() }
    }
}

impl ObjectImpl for Instance {
    fn constructed(&self) {
        self.parent_constructed();
        for pad in [&self.inlet, &self.outlet] {
            let _ = self.obj().add_pad(pad);
        }
    }
}

impl GstObjectImpl for Instance {}

impl ElementImpl for Instance {}
