//! The element as GStreamer sees it.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gst::prelude::*;
use gst_base::prelude::*;
use gst_base::subclass::BaseTransformMode;
use gst_base::subclass::base_transform::{InputBuffer, PrepareOutputBufferSuccess};
use gst_base::subclass::prelude::*;
use gst_video::{VideoCropMeta, VideoFormat, VideoInfo, VideoMeta};

use super::negotiation::{find_context, keep_look};
use super::running::Running;
use super::settings::Settings;
use crate::context::CONTEXT_TYPE;
use crate::ffi::gst_cuda::{CAPS_FEATURE, CudaContext, align_planes};
use crate::ffi::post;
use crate::layout::{format_name, format_names, is_gap, read_caps};
use crate::sync::{Element, Mutex};
use crate::types::{Result, error};

static CATEGORY: LazyLock<gst::DebugCategory> = LazyLock::new(|| {
    gst::DebugCategory::new("cudagstkernel", gst::DebugColorFlags::empty(), Some("CUDA kernel filter"))
});

#[derive(Default)]
pub struct Transform {
    settings: Mutex<Settings>,
    has_new_parameters: AtomicBool,
    /// What queries need, apart from `running`, which a frame can keep locked for long.
    started_with: Mutex<Option<(Pads, CudaContext)>>,
    running: Mutex<Option<Running>, Element>,
}

/// What the kernel allows of the caps.
#[derive(Clone, Copy)]
struct Pads {
    formats: [VideoFormat; 2],
    may_resize: bool,
}

type Flow<T> = std::result::Result<T, gst::FlowError>;

fn caps_with(formats: impl ToSendValue + Into<glib::Value>) -> gst::Caps {
    let (any_size, caps) =
        (gst::IntRange::new(1, i32::MAX), gst::Caps::builder("video/x-raw").features([CAPS_FEATURE]));
    caps.field("format", formats).field("width", any_size).field("height", any_size).build()
}

impl Transform {
    fn with_running<T>(&self, work: impl FnOnce(&mut Running) -> Result<T>) -> Result<T> {
        work(self.running.lock().as_mut().ok_or_else(|| error!(ILLEGAL_STATE, "the element is stopped"))?)
    }

    /// No lock may be held, since a bus handler can call back.
    fn reported<T>(&self, outcome: Result<T>) -> std::result::Result<T, gst::LoggableError> {
        outcome.map_err(|failure| {
            post(self.obj().upcast_ref(), &failure, true);
            gst::loggable_error!(CATEGORY, "{failure}")
        })
    }

    fn begin(&self) -> Result<()> {
        self.has_new_parameters.store(false, Relaxed);
        let settings = self.settings.lock().clone();
        self.work_with(Running::new(find_context(self.obj().upcast_ref(), settings.device)?, &settings)?);
        Ok(())
    }

    fn work_with(&self, running: Running) {
        *self.started_with.lock() = Some((
            Pads { formats: running.settings.formats(), may_resize: running.filter.takes_views() },
            running.shared.clone(),
        ));
        let _earlier = self.running.lock().replace(running);
    }

    fn take_up_context_of(&self, input: &gst::BufferRef) -> Result<()> {
        let moved = self.with_running(|running| {
            let Some(theirs) = running.context_to_take_up(input) else { return Ok(None) };
            running.finish()?;
            let mut moved = Running::new(theirs, &running.settings)?;
            (moved.infos, moved.frames) = (running.infos.clone(), running.frames);
            Ok(Some(moved))
        })?;
        if let Some(running) = moved {
            self.work_with(running);
            self.obj().reconfigure_src();
        }
        Ok(())
    }

    /// While it is flushing, a wait for one of the pool's buffers ends.
    fn set_flushing(&self, is_flushing: bool) {
        if let Some(pool) = self.obj().buffer_pool().filter(|pool| pool.is_active()) {
            pool.set_flushing(is_flushing);
        }
    }

    fn end(&self) {
        self.started_with.lock().take();
        let running = self.running.lock().take();
        // GStreamer may destroy its context next. A fault has been reported by now, or is of no more interest.
        let _ = running.map(|running| running.finish());
    }

    fn take_up_new_parameters(&self) {
        if !self.has_new_parameters.swap(false, Relaxed) {
            return;
        }
        let parameters = self.settings.lock().parameters.clone();
        if let Err(failure) = self.with_running(|running| running.set_parameters(parameters)) {
            if let Ok(kept) = self.with_running(|running| Ok(running.settings.parameters.clone()))
                && let mut settings = self.settings.lock()
                && !self.has_new_parameters.load(Relaxed)
            {
                settings.parameters = kept;
            }
            post(self.obj().upcast_ref(), &failure.with_prefix("the parameters stay as they were"), false);
        }
    }
}

#[glib::object_subclass]
impl ObjectSubclass for Transform {
    // GStreamer names an element after its type, less the "Gst".
    const NAME: &'static str = "GstCudaGstKernel";
    type Type = super::KernelElement;
    type ParentType = gst_base::BaseTransform;
}

impl ObjectImpl for Transform {
    fn properties() -> &'static [glib::ParamSpec] {
        static SPECS: LazyLock<Vec<glib::ParamSpec>> = LazyLock::new(Settings::specs);
        &SPECS
    }

    fn set_property(&self, _: usize, value: &glib::Value, spec: &glib::ParamSpec) {
        let mut settings = self.settings.lock();
        settings.set(spec.name(), value);
        self.has_new_parameters.fetch_or(spec.name() == "parameters", Relaxed);
    }

    fn property(&self, _: usize, spec: &glib::ParamSpec) -> glib::Value {
        self.settings.lock().get(spec.name())
    }
}

impl GstObjectImpl for Transform {}

impl ElementImpl for Transform {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            let (kind, what) = ("Filter/Effect/Video/Hardware", "Runs your CUDA kernel on each frame");
            gst::subclass::ElementMetadata::new("CUDA kernel", kind, what, "The CudaGst project")
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<Vec<gst::PadTemplate>> = LazyLock::new(|| {
            let formats = format_names().filter(|name| VideoFormat::from_string(name) != VideoFormat::Unknown);
            let caps = caps_with(gst::List::new(formats));
            let template =
                |(name, direction)| gst::PadTemplate::new(name, direction, gst::PadPresence::Always, &caps).ok();
            [("sink", gst::PadDirection::Sink), ("src", gst::PadDirection::Src)]
                .into_iter()
                .filter_map(template)
                .collect()
        });
        &TEMPLATES
    }

    // Not in `start`, whose errors cannot be of CudaGst's domain.
    fn change_state(
        &self,
        change: gst::StateChange,
    ) -> std::result::Result<gst::StateChangeSuccess, gst::StateChangeError> {
        if change == gst::StateChange::ReadyToPaused {
            self.reported(self.begin()).map_err(|_| gst::StateChangeError)?;
        } else if change == gst::StateChange::PausedToReady {
            self.set_flushing(true);
        }
        let outcome = self.parent_change_state(change);
        if change.next() <= gst::State::Ready || change == gst::StateChange::ReadyToPaused && outcome.is_err() {
            self.end();
        }
        outcome
    }
}

impl BaseTransformImpl for Transform {
    const MODE: BaseTransformMode = BaseTransformMode::NeverInPlace;
    const PASSTHROUGH_ON_SAME_CAPS: bool = false;
    const TRANSFORM_IP_ON_PASSTHROUGH: bool = false;

    fn transform_caps(
        &self,
        direction: gst::PadDirection,
        caps: &gst::Caps,
        filter: Option<&gst::Caps>,
    ) -> Option<gst::Caps> {
        let started_with = self.started_with.lock().as_ref().map(|(pads, _)| *pads);
        let pads = started_with.unwrap_or_else(|| Pads { formats: self.settings.lock().formats(), may_resize: true });
        let [input, output] = pads.formats;
        let (own, other) = if direction == gst::PadDirection::Sink { (input, output) } else { (output, input) };
        let mut ours = caps.intersect_with_mode(&caps_with(format_name(own)), gst::CapsIntersectMode::First);
        for fields in ours.make_mut().iter_mut().filter(|_| own != other) {
            fields.set("format", format_name(other));
            fields.remove_fields(["colorimetry", "chroma-site"]);
        }
        if pads.may_resize {
            let mut any_size = ours.clone();
            for fields in any_size.make_mut().iter_mut() {
                ["width", "height"].into_iter().for_each(|side| fields.set(side, gst::IntRange::new(1, i32::MAX)));
                fields.remove_field("pixel-aspect-ratio");
            }
            ours.merge(any_size);
        }
        Some(filter.map_or(ours.clone(), |filter| filter.intersect_with_mode(&ours, gst::CapsIntersectMode::First)))
    }

    /// What downstream leaves open stays as it is: the size, the shape of the picture, and the colours of YUV.
    fn fixate_caps(&self, direction: gst::PadDirection, caps: &gst::Caps, mut other: gst::Caps) -> gst::Caps {
        for (fields, side) in caps.structure(0).into_iter().flat_map(|fields| [(fields, "width"), (fields, "height")]) {
            if let (Ok(length), Some(open)) = (fields.get(side), other.make_mut().structure_mut(0)) {
                open.fixate_field_nearest_int(side, length);
            }
        }
        if let (Ok(known), Some(open)) = (read_caps(caps), other.make_mut().structure_mut(0)) {
            keep_look(caps, &known, open);
        }
        self.parent_fixate_caps(direction, caps, other)
    }

    fn set_caps(&self, input: &gst::Caps, output: &gst::Caps) -> std::result::Result<(), gst::LoggableError> {
        self.reported(self.with_running(|running| {
            let infos = [read_caps(input)?, read_caps(output)?];
            if running.infos.as_ref().is_some_and(|[old, _]| *old != infos[0]) {
                running.history.clear();
            }
            running.infos = Some(infos);
            Ok(())
        }))
    }

    fn unit_size(&self, caps: &gst::Caps) -> Option<usize> {
        read_caps(caps).ok().map(|info| info.size())
    }

    fn query(&self, direction: gst::PadDirection, query: &mut gst::QueryRef) -> bool {
        if let gst::QueryViewMut::Context(query) = query.view_mut()
            && query.context_type() == CONTEXT_TYPE
        {
            let started_with = self.started_with.lock().as_ref().map(|(_, context)| context.clone());
            if let Some(context) = started_with.or_else(|| CudaContext::of_element(self.obj().upcast_ref())) {
                query.set_context(&context.wrap());
                return true;
            }
        }
        BaseTransformImplExt::parent_query(self, direction, query)
    }

    fn propose_allocation(
        &self,
        _: Option<&gst::query::Allocation>,
        query: &mut gst::query::Allocation,
    ) -> std::result::Result<(), gst::LoggableError> {
        query.add_allocation_meta::<VideoMeta>(None);
        if let (Some(caps), true) = query.get_owned() {
            let pool = self.with_running(|running| running.input_pool(&caps));
            let pool = pool.map_err(|failure| gst::loggable_error!(CATEGORY, "{failure}"))?;
            query.add_allocation_pool(Some(&pool.pool), pool.size, 0, 0);
        }
        Ok(())
    }

    fn decide_allocation(&self, query: &mut gst::query::Allocation) -> std::result::Result<(), gst::LoggableError> {
        let caps = query.get_owned().0.ok_or_else(|| gst::loggable_error!(CATEGORY, "the query has no caps"))?;
        let (offered, _, least, most) = query.allocation_pools().next().unwrap_or_default();
        let pool = self.reported(self.with_running(|running| running.output_pool(&caps, offered, (least, most))))?;
        while query.allocation_pools().next().is_some() {
            query.remove_nth_allocation_pool(0);
        }
        query.add_allocation_pool(Some(&pool.pool), pool.size, least, most);
        Ok(())
    }

    /// What is said of the picture's places still holds at the same size, but for a crop, which the kernel is given the result of.
    fn transform_meta<'a>(
        &self,
        _: &mut gst::BufferRef,
        meta: gst::MetaRef<'a, gst::Meta>,
        _: &'a gst::BufferRef,
    ) -> bool {
        let is_resized = |[from, to]: &[VideoInfo; 2]| (from.width(), from.height()) != (to.width(), to.height());
        let keeps_size =
            || self.with_running(|running| Ok(!running.infos.as_ref().is_some_and(is_resized))).unwrap_or(false);
        let holds = |tag: &str| ["video", "orientation"].contains(&tag) || tag == "size" && keeps_size();
        meta.api() != VideoCropMeta::meta_api() && meta.tags().iter().all(|tag| holds(tag.as_str()))
    }

    fn sink_event(&self, event: gst::Event) -> bool {
        match event.type_() {
            gst::EventType::Eos if self.reported(self.with_running(|running| running.finish())).is_err() => {
                return false;
            }
            gst::EventType::FlushStart => self.set_flushing(true),
            gst::EventType::FlushStop => {
                self.set_flushing(false);
                self.running.lock().iter_mut().for_each(|running| running.history.clear());
            }
            _ => {}
        }
        self.parent_sink_event(event)
    }

    fn submit_input_buffer(&self, is_discont: bool, input: gst::Buffer) -> Flow<gst::FlowSuccess> {
        self.reported(self.take_up_context_of(&input)).map_err(|_| gst::FlowError::Error)?;
        self.parent_submit_input_buffer(is_discont, input)
    }

    fn prepare_output_buffer(&self, input: InputBuffer) -> Flow<PrepareOutputBufferSuccess> {
        let buffer = match &input {
            InputBuffer::Readable(buffer) => *buffer,
            InputBuffer::Writable(buffer) => &**buffer,
        };
        if is_gap(buffer) {
            return Ok(PrepareOutputBufferSuccess::Buffer(buffer.copy()));
        }
        let mut prepared = self.parent_prepare_output_buffer(input)?;
        // The pool may be a neighbour's.
        if let PrepareOutputBufferSuccess::Buffer(output) = &mut prepared {
            output.get_mut().into_iter().for_each(align_planes);
        }
        Ok(prepared)
    }

    fn transform(&self, input: &gst::Buffer, output: &mut gst::BufferRef) -> Flow<gst::FlowSuccess> {
        if is_gap(input) {
            return Ok(gst::FlowSuccess::Ok);
        }
        self.take_up_new_parameters();
        let segment = self.obj().segment();
        let time = segment.downcast_ref::<gst::ClockTime>().and_then(|segment| segment.to_stream_time(input.pts()));
        let ran =
            self.with_running(|running| running.run(input, output, time.map_or(0.0, gst::ClockTime::seconds_f64)));
        self.reported(ran).map(|()| gst::FlowSuccess::Ok).map_err(|_| gst::FlowError::Error)
    }
}
