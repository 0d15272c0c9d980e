//! What the element has from its start to its stop, and its work on each frame.

use std::collections::VecDeque;
use std::sync::Arc;

use gst_video::VideoInfo;

use super::filter::Filter;
use super::negotiation::Pool;
use super::settings::Settings;
use crate::ffi::cudagst::{Context, Stream, Tensor};
use crate::ffi::gst_cuda::{CudaContext, CudaMemory, CudaStream};
use crate::layout::{Plane, is_always_allocatable, planes_in, read_caps, specimen};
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
    /// Of the input and of the output.
    pub(super) infos: Option<[VideoInfo; 2]>,
    /// Copies of the earlier frames' planes, the latest first. The buffers themselves must go back to their pool.
    pub(super) history: VecDeque<Vec<Tensor>>,
    pub(super) frames: u64,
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
        for format in settings.formats() {
            let least = specimen(format)?;
            if !is_always_allocatable(format) {
                shared.new_memory(&least)?;
            }
        }
        let (pools_stream, working) = (shared.new_stream()?, (Stream::new(&context)?, None));
        let filter = Filter::new(&context, &working.0, settings)?;
        Ok(Self {
            shared,
            context,
            filter,
            settings: settings.clone(),
            infos: None,
            history: VecDeque::new(),
            frames: 0,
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
        let [from, to] = self.infos.as_ref().ok_or_else(|| error!(ILLEGAL_STATE, "a frame came before its caps"))?;
        let (in_planes, out_planes, size) =
            (planes_in(from, input)?, planes_in(to, output)?, [to.width(), to.field_height()]);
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
        let tensors = |mapping: &Mapping, planes: &[Plane]| -> Result<Vec<_>> {
            planes.iter().map(|plane| Tensor::over(&mapping.bytes_of(plane)?, &plane.place().1)).collect()
        };
        let (planes, depth) = (tensors(&from, &in_planes)?, self.settings.history as usize);
        // The first frame stands for those before it.
        let earlier = (0..depth).map(|age| self.history.get(age).or(self.history.back()).unwrap_or(&planes));
        let inputs: Vec<_> = [&planes].into_iter().chain(earlier).flatten().cloned().collect();
        let arguments = self.filter.arrange(&inputs, &tensors(&to, &out_planes)?, size)?;
        self.filter.launch(stream, arguments, size, (seconds, self.frames))?;
        self.frames += 1;
        if depth > 0 {
            self.history.truncate(depth - 1);
            self.history.push_front(planes.iter().map(|plane| plane.pack(stream)).collect::<Result<_>>()?);
        }
        // Memory with no stream is taken to be finished.
        if theirs.is_none() { stream.synchronize() } else { Ok(()) }
    }

    pub(super) fn set_parameters(&mut self, parameters: Option<gst::Structure>) -> Result<()> {
        self.filter
            .set_parameters(&self.working.0, parameters.as_deref())
            .map(|()| self.settings.parameters = parameters)
    }

    /// A kernel's fault shows only at a later call.
    pub(super) fn finish(&self) -> Result<()> {
        self.working.0.synchronize()
    }
}
