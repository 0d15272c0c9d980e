use std::sync::Arc;
use std::time::Duration;

use gst_video::{VideoFormat, VideoInfo};

use crate::blank::refill;
use crate::ffi::cudagst::{Buffer, Closing, Context, RelaxedCaptureMode, Stream, Tensor};
use crate::ffi::gst_analytics::{self, Detection};
use crate::ffi::gst_cuda::CudaMemory;
use crate::ffi::{class, count_holders, is_memory_shared};
use crate::layout::{Plane, check_kinds, planes_in, read_caps};
use crate::look::Look;
use crate::mapping::{Mapping, handle_of, usable_context, wait_until_unshared};
use crate::sync::{Guard, Mutex, OneFrame};
use crate::types::{Error, ErrorCode, Result, ensure, error};

/// How long a writer waits for a buffer's other holders.
const GRACE_PERIOD: Duration = Duration::from_millis(200);

class! {
    /// A video frame on the GPU, whose planes are tensors.
    ///
    /// Closing it closes the planes that it gave out, and their buffers, as does dropping a writable one.
    /// GStreamer gets its buffer back once every other view of them is gone too, and all work on them is done.
    pub struct Frame(Lifecycle);
}

#[derive(Default)]
struct Lifecycle {
    state: Arc<Shared>,
    was_opened: std::sync::OnceLock<()>,
}

#[derive(Default)]
struct Shared(Mutex<Option<State>, OneFrame>);

impl Shared {
    fn lock(&self) -> Guard<'_, Option<State>, OneFrame> {
        self.0.lock()
    }

    fn take(&self) -> Option<State> {
        self.lock().take()
    }
}

/// This runs before `OnClose`, as a subclass's end does.
impl Drop for Lifecycle {
    fn drop(&mut self) {
        let _relaxed = RelaxedCaptureMode::new();
        // Planes that can only be read may as well stay open. A later edit would be lost.
        if let Some(state) = self.state.take().filter(|state| state.mapping.is_writable()) {
            state.end();
        }
    }
}

struct OnClose(Arc<Shared>);

impl Drop for OnClose {
    fn drop(&mut self) {
        if let Some(state) = self.0.take() {
            state.end();
        }
    }
}

pub(super) struct State {
    caps: gst::Caps,
    pub(super) info: VideoInfo,
    pub(super) look: Look,
    pub(super) source: i32,
    /// For its buffer, when that is handed over.
    pub(super) detections: Vec<Detection>,
    /// Whether any work may have been given its memory.
    pub(super) has_been_read: bool,
    pub(super) buffer: gst::Buffer,
    pts: Option<gst::ClockTime>,
    duration: Option<gst::ClockTime>,
    pub(super) mapping: Mapping,
    /// For one that only reads its buffer's own memory. With this, it knows all the holders that are the program's.
    sample: Option<gst::Sample>,
    /// Each with what was last given out for it.
    pub(super) planes: Vec<(Plane, Option<(Buffer, Tensor)>)>,
}

impl State {
    pub(super) fn new(
        caps: gst::Caps,
        info: VideoInfo,
        buffer: gst::Buffer,
        mapping: Mapping,
        planes: Vec<Plane>,
    ) -> Self {
        let planes = planes.into_iter().map(|plane| (plane, None)).collect();
        let (look, pts, duration, detections) = (Look::of(&caps, &info), buffer.pts(), buffer.duration(), Vec::new());
        Self {
            caps,
            info,
            look,
            source: -1,
            detections,
            has_been_read: false,
            pts,
            duration,
            buffer,
            mapping,
            sample: None,
            planes,
        }
    }

    /// Whether anything else can see the memory: more than the sample, this and the mapping hold it.
    fn is_shared(&self) -> bool {
        self.sample.is_some() && (count_holders(&self.buffer) > 3 || is_memory_shared(&self.buffer))
    }

    /// A garbage collector would keep the planes, and with them the buffer, for long.
    fn close_planes(&self) {
        for (bytes, tensor) in self.planes.iter().filter_map(|(_, given)| given.as_ref()) {
            bytes.close();
            tensor.close();
        }
    }

    /// The planes of a frame that was made of tensors do not hold its buffer, so that may be edited next.
    fn put_buffer_behind_readers(&self) -> Result<()> {
        let memory = self.buffer.iter_memories().filter(|memory| !memory.flags().contains(gst::MemoryFlags::READONLY));
        let has_readers = !self.mapping.holds_buffer() && self.has_been_read;
        let mut at_risk = memory.filter(|_| has_readers).filter_map(CudaMemory::of);
        at_risk.try_for_each(|memory| self.mapping.bytes().precede(handle_of(&memory.stream())))
    }

    /// Has the buffer show all the edits so far, and no later one. If another library has a plane, that takes a copy.
    fn seal(&mut self) -> Result<()> {
        if !self.mapping.has_other_writer() {
            return self.mapping.publish().and_then(|()| self.put_buffer_behind_readers());
        }
        let (stream, mut copy) = (Stream::new(&self.mapping.bytes().context()?)?, self.buffer.copy());
        let sources = self.mapping.sources(self.planes.iter().map(|(plane, _)| plane))?;
        refill(&stream, copy.make_mut(), &self.info, &sources)?.0.publish()?;
        self.mapping.publish()?;
        self.buffer = copy;
        Ok(())
    }

    fn end(mut self) {
        self.close_planes();
        if let Err(failure) = self.mapping.publish() {
            glib::g_warning!("CudaGstVideo", "A frame's edits may not reach its buffer: {failure}");
        }
    }
}

/// A sample's parts.
pub(super) struct Picture {
    caps: gst::Caps,
    info: VideoInfo,
    pub(super) buffer: gst::Buffer,
    sample: gst::Sample,
}

impl Picture {
    pub(super) fn of(sample: &gst::Sample) -> Result<Self> {
        let caps = sample.caps_owned().ok_or_else(|| error!(INVALID_VALUE, "the sample has no caps"))?;
        let info = read_caps(&caps)?;
        let buffer = sample.buffer_owned().ok_or_else(|| error!(INVALID_VALUE, "the sample has no buffer"))?;
        check_kinds(&buffer).map(|()| Self { caps, info, buffer, sample: sample.clone() })
    }

    pub(super) fn map(&self, stream: &Stream, writable: bool) -> Result<Frame> {
        let context = usable_context(stream)?;
        let planes = planes_in(&self.info, &self.buffer)?;
        let mapping = Mapping::new(stream, &self.buffer, writable)?;
        let sample = (mapping.holds_buffer() && !writable).then(|| self.sample.clone());
        let state = State::new(self.caps.clone(), self.info.clone(), self.buffer.clone(), mapping, planes);
        Frame::of(&context, State { sample, ..state })
    }

    /// A writable frame of a copy.
    pub(super) fn map_copy(mut self, stream: &Stream) -> Result<Frame> {
        if CudaMemory::first_in(&self.buffer).is_none() {
            let failed = |_| error!(OUT_OF_MEMORY, "GStreamer could not copy the shared buffer");
            self.buffer = self.buffer.copy_deep().map_err(failed)?;
            return self.map(stream, true);
        }
        // GStreamer's own copy loses part of a plane that its pool has misplaced.
        let (original, mut buffer) = (Mapping::new(stream, &self.buffer, false)?, self.buffer.copy());
        let sources = original.sources(&planes_in(&self.info, &self.buffer)?)?;
        let (mapping, planes) = refill(stream, buffer.make_mut(), &self.info, &sources)?;
        Frame::of(&stream.context()?, State::new(self.caps, self.info, buffer, mapping, planes))
    }
}

impl Frame {
    pub(super) fn of(context: &Context, state: State) -> Result<Self> {
        let frame = glib::Object::new::<Self>();
        let life = frame.inner();
        *life.state.lock() = Some(state);
        life.was_opened.get_or_init(|| ());
        frame.open(context, OnClose(life.state.clone())).map(|()| frame)
    }

    fn unusable(&self) -> Error {
        match self.inner().was_opened.get() {
            Some(()) => error!(CLOSED, "the Frame is closed"),
            None => error!(
                INVALID_HANDLE,
                "the Frame is empty, as g_object_new leaves it; make it with one of its constructors"
            ),
        }
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        work(self.inner().state.lock().as_mut().ok_or_else(|| self.unusable())?)
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut State)) -> Result<()> {
        self.inner().state.lock().as_mut().map(change).ok_or_else(|| self.unusable())
    }

    pub(super) fn peek<T>(&self, read: impl FnOnce(&State) -> T) -> Option<T> {
        self.inner().state.lock().as_ref().map(read)
    }

    /// Closes the frame, and gives its buffer and its caps.
    pub(super) fn hand_over(&self) -> Result<(gst::Buffer, gst::Caps)> {
        let mut state = self.inner().state.take().ok_or_else(|| self.unusable())?;
        if let Err(failure) = state.seal() {
            *self.inner().state.lock() = Some(state);
            return Err(failure);
        }
        state.close_planes();
        self.close();
        let State { mut buffer, caps, pts, duration, mapping, sample, detections, .. } = state;
        // That may leave the buffer with one holder, which spares it the copy of its metadata.
        drop((mapping, sample));
        if (pts, duration) != (buffer.pts(), buffer.duration()) {
            let buffer = buffer.make_mut();
            buffer.set_pts(pts);
            buffer.set_duration(duration);
        }
        detections.iter().try_for_each(|detection| gst_analytics::attach(buffer.make_mut(), detection))?;
        Ok((buffer, caps))
    }

    /// The frame in `sample`, for work on `stream` or behind it. That is made to wait for the frame's producer.
    ///
    /// CUDA memory is used in place, and system memory is uploaded. A `writable` frame's buffer must have no holder but
    /// the sample. Its edits reach the buffer when it is closed or dropped, which for system memory waits for them.
    ///
    /// @stream: the stream that will use the frame
    /// @sample: a buffer of raw video, with its caps
    /// @writable: whether the planes are to be edited
    pub fn new_from_sample(stream: &Stream, sample: &gst::Sample, writable: bool) -> Result<Self> {
        let picture = Picture::of(sample)?;
        let mapped = match writable {
            true => wait_until_unshared(&picture.buffer, GRACE_PERIOD).and_then(|()| picture.map(stream, true)),
            false => picture.map(stream, false),
        };
        mapped.map_err(|failure| match failure.code() {
            ErrorCode::NOT_PERMITTED => failure.with_prefix("the buffer is shared, so it cannot be written to"),
            _ => failure,
        })
    }

    /// A plane, counted from 0, of the shape [rows, columns], or [rows, columns, channels] if it has several.
    ///
    /// Its rows may be padded. For a kernel, its `get_buffer()` starts at its first row, and its first stride is the pitch.
    ///
    /// @index: which plane, counted from 0
    /// Returns: a plane, counted from 0, of the shape [rows, columns], or [rows, columns, channels] if it has several
    pub fn get_plane(&self, index: u32) -> Result<Tensor> {
        self.with(|state| {
            let (count, name) = (state.planes.len(), state.info.name());
            ensure!((index as usize) < count, INVALID_VALUE, "the index is {index}, and {name} has {count} planes");
            let is_shared = state.is_shared();
            state.has_been_read = true;
            let (plane, given) = &mut state.planes[index as usize];
            let bytes = match given.take() {
                Some((bytes, tensor)) if !bytes.is_closed() && !tensor.is_closed() => {
                    return Ok(given.insert((bytes, tensor)).1.clone());
                }
                Some((bytes, _)) if !bytes.is_closed() => bytes,
                _ if is_shared => state.mapping.bytes_of(plane)?.view_copy_on_export()?,
                _ => state.mapping.bytes_of(plane)?,
            };
            let tensor = Tensor::over(&bytes, &plane.place().1)?;
            Ok(given.insert((bytes, tensor)).1.clone())
        })
    }

    /// Returns: how many planes the format has
    pub fn get_n_planes(&self) -> u32 {
        self.peek(|state| state.planes.len() as u32).unwrap_or(0)
    }

    /// Returns: the format of the pixels
    pub fn get_format(&self) -> VideoFormat {
        self.peek(|state| state.info.format()).unwrap_or(VideoFormat::Unknown)
    }

    /// Returns: the width in pixels
    pub fn get_width(&self) -> u32 {
        self.peek(|state| state.info.width()).unwrap_or(0)
    }

    /// The height in pixels. Where fields come in buffers of their own, it is the field's.
    ///
    /// Returns: the height in pixels
    pub fn get_height(&self) -> u32 {
        self.peek(|state| state.info.field_height()).unwrap_or(0)
    }

    /// Returns: the caps, which also say how to read the colours
    pub fn get_caps(&self) -> Option<gst::Caps> {
        self.peek(|state| state.caps.clone())
    }

    /// Returns: whether the planes can be written to
    pub fn is_writable(&self) -> bool {
        self.peek(|state| state.mapping.is_writable()).unwrap_or(false)
    }

    /// Whether it has a timestamp. GJS cannot hold `GST_CLOCK_TIME_NONE` exactly, and warns of that.
    ///
    /// Returns: whether it has a timestamp
    pub fn has_pts(&self) -> bool {
        self.get_pts().is_some()
    }

    /// Returns: the presentation timestamp in nanoseconds, or `GST_CLOCK_TIME_NONE`
    pub fn get_pts(&self) -> Option<gst::ClockTime> {
        self.peek(|state| state.pts)?
    }

    /// Returns: the duration in nanoseconds, or `GST_CLOCK_TIME_NONE`
    pub fn get_duration(&self) -> Option<gst::ClockTime> {
        self.peek(|state| state.duration)?
    }

    /// Sets the timestamp and the duration that `take_gst_buffer()` and `push()` give the buffer.
    ///
    /// @pts: when to show it, in nanoseconds, or `GST_CLOCK_TIME_NONE`
    /// @duration: how long to show it, in nanoseconds, or `GST_CLOCK_TIME_NONE`
    pub fn set_times(&self, pts: Option<gst::ClockTime>, duration: Option<gst::ClockTime>) -> Result<()> {
        self.change(|state| (state.pts, state.duration) = (pts, duration))
    }

    /// Closes the frame and gives its buffer, with any edits. If those cannot be delivered, the frame stays open.
    ///
    /// Returns: the frame's buffer
    pub fn take_gst_buffer(&self) -> Result<gst::Buffer> {
        self.hand_over().map(|(buffer, _)| buffer)
    }
}
