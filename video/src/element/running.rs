//! What the element has from its start to its stop, and its work on each frame.

use std::sync::Arc;

use gst_video::VideoInfo;

use super::filter::Filter;
use super::negotiation::Pool;
use super::settings::Settings;
use crate::ffi::cudagst::{Context, Stream};
use crate::ffi::gst_cuda::{CudaContext, CudaMemory, CudaStream};
use crate::layout::{is_always_allocatable, planes_in, read_caps, specimen};
use crate::mapping::Mapping;
use crate::types::{Result, ensure, error};

/// Each keeps two buffers, so a kernel that is slower than its source must hold that back.
const MOST_IN_FLIGHT: usize = 4;

pub(super) struct Running {
    pub(super) shared: CudaContext,
    context: Context,
    pub(super) filter: Filter,
    /// As they were at the start, with the last parameters that were taken.
    pub(super) settings: Settings,
    pub(super) info: Option<VideoInfo>,
    /// Each frame that is in flight has a share of it.
    in_flight: Arc<()>,
    /// For the pools. With one stream from upstream to downstream, nothing has to wait.
    pools_stream: Option<CudaStream>,
    /// The stream that the last frame was made on, and GStreamer's object for it, unless it is our own.
    working: (Stream, Option<CudaStream>),
}

impl Running {
    pub(super) fn new(shared: CudaContext, settings: &Settings) -> Result<Self> {
        let context = shared.as_ours()?;
        let least = specimen(settings.format)?;
        if !is_always_allocatable(settings.format) {
            shared.new_memory(&least)?;
        }
        let filter = Filter::new(&context, settings, &least)?;
        let (pools_stream, working) = (shared.new_stream()?, (Stream::new(&context)?, None));
        Ok(Self {
            shared,
            context,
            filter,
            settings: settings.clone(),
            info: None,
            in_flight: Arc::default(),
            pools_stream,
            working,
        })
    }

    /// The context of a frame that the element should move to. It stays on a GPU that it was told to use.
    pub(super) fn context_to_take_up(&self, input: &gst::BufferRef) -> Option<CudaContext> {
        let (theirs, device) = (CudaMemory::first_in(input)?.context(), self.settings.device);
        (theirs.handle() != self.shared.handle() && (device < 0 || theirs.device() == device as u32)).then_some(theirs)
    }

    pub(super) fn input_pool(&self, caps: &gst::Caps) -> Result<Pool> {
        ensure!(read_caps(caps)?.format() == self.settings.format, NOT_SUPPORTED, "the element does not take {caps}");
        Pool::configure(&self.shared, self.shared.new_pool(), caps, (0, 0), self.pools_stream.as_ref())
    }

    pub(super) fn output_pool(
        &mut self,
        caps: &gst::Caps,
        offered: Option<gst::BufferPool>,
        counts: (u32, u32),
    ) -> Result<Pool> {
        let configure = |pool| Pool::configure(&self.shared, pool, caps, counts, self.pools_stream.as_ref());
        let offered = offered.filter(|pool| self.shared.owns_pool(pool)).and_then(|pool| configure(pool).ok());
        let pool = offered.map_or_else(|| configure(self.shared.new_pool()), Ok)?;
        self.pools_stream.clone_from(&pool.stream);
        Ok(pool)
    }

    fn work_on(&mut self, wanted: Option<CudaStream>) -> Result<()> {
        if self.working.1 != wanted {
            let stream = match &wanted {
                Some(theirs) => Stream::wrapping(&self.context, theirs)?,
                None => Stream::new(&self.context)?,
            };
            self.working = (stream, wanted);
        }
        Ok(())
    }

    pub(super) fn run(&mut self, input: &gst::Buffer, output: &gst::BufferRef, seconds: f64) -> Result<()> {
        let info = self.info.as_ref().ok_or_else(|| error!(ILLEGAL_STATE, "a frame came before its caps"))?;
        let (in_planes, out_planes) = (planes_in(info, input)?, planes_in(info, output)?);
        let size = [info.width(), info.field_height()];
        ensure!(in_planes.iter().all(|plane| plane.pitch > 0), NOT_SUPPORTED, "the frame's rows run backwards");
        let (own, theirs) = (self.shared.device(), CudaMemory::first_in(input).map(|it| it.context().device()));
        ensure!(
            theirs.is_none_or(|it| it == own),
            INVALID_CONTEXT,
            "the frame is on another GPU than cuda-device-id, {own}"
        );
        let memory =
            CudaMemory::first_in(output).ok_or_else(|| error!(INTERNAL, "the output is not in CUDA memory"))?;
        if Arc::strong_count(&self.in_flight) > MOST_IN_FLIGHT {
            self.finish()?;
        }
        self.work_on(memory.stream())?;

        // The output is on this stream, so whoever gets it next is behind the kernel, and its buffer needs no hold.
        let (stream, theirs) = &self.working;
        let (from, to) =
            (Mapping::new(stream, input, false)?, Mapping::in_place(stream, memory, true, self.in_flight.clone())?);
        let mut planes = Vec::new();
        for (in_plane, out_plane) in in_planes.iter().zip(&out_planes) {
            planes.extend([(from.bytes_of(in_plane)?, in_plane.pitch), (to.bytes_of(out_plane)?, out_plane.pitch)]);
        }
        self.filter.launch(stream, &planes, size, seconds)?;
        // Memory with no stream is taken to be finished.
        if theirs.is_none() { stream.synchronize() } else { Ok(()) }
    }

    /// A kernel's fault shows only at a later call.
    pub(super) fn finish(&self) -> Result<()> {
        self.working.0.synchronize()
    }
}
