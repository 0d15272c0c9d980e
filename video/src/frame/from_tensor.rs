//! Makes CUDA memory for GStreamer of tensors: in place if its elements can use them as they lie, and else by a copy.

use gst_video::{VideoFrameFlags, VideoInfo, VideoMeta};

use super::Frame;
use super::object::State;
use crate::error::{Result, ensure, error};
use crate::ffi::cudagst::{Buffer, Closing, Context, Stream, StreamHandle, Tensor, View};
use crate::ffi::gst_cuda::{CAPS_FEATURE, CudaContext, CudaMemory, CudaStream};
use crate::layout::{Plane, is_for_cuda_memory, planes_of, read_caps};
use crate::lending;
use crate::mapping::{Mapping, handle_of, usable_context};

/// A plane's elements.
type Source = (Buffer, View);

/// The views of each plane, in one of the shapes that a whole frame can have.
fn split(whole: &View, planes: &[Plane], format: &str) -> Result<Vec<View>> {
    let [first, others @ ..] = planes else { return Ok(Vec::new()) };
    let (are_alike, are_as_wide) = (
        others.iter().all(|plane| plane.shape() == first.shape()),
        others.iter().all(|plane| plane.row_size() == first.row_size()),
    );
    let wanted = match others {
        [] => return Ok(vec![whole.clone()]),
        _ if are_alike => vec![planes.len() as u64, first.rows, first.columns],
        _ if are_as_wide => vec![planes.iter().map(|plane| plane.rows).sum(), first.columns],
        _ => {
            return Err(error!(
                INVALID_VALUE,
                "the planes of this {format} frame differ in width; use new_from_planes()"
            ));
        }
    };
    ensure!(
        whole.shape == wanted,
        INVALID_VALUE,
        "this {format} frame needs the shape {wanted:?}, not {:?}",
        whole.shape
    );
    let mut start = 0;
    let part = |plane: &Plane| {
        let (steps, strides) = match whole.strides[..] {
            [down, across] => {
                (plane.rows, [down, across * plane.channels as i64, across][..plane.shape().len()].into())
            }
            _ => (1, whole.strides[1..].into()),
        };
        let offset = whole.offset.wrapping_add_signed(start * whole.strides[0]);
        start += steps as i64;
        View { dtype: whole.dtype, shape: plane.shape(), strides, offset }
    };
    Ok(planes.iter().map(part).collect())
}

fn check_fits(view: &mut View, plane: &Plane, what: &str) -> Result<()> {
    if plane.channels == 1 && view.shape.get(2..) == Some(&[1]) {
        view.shape.pop();
        view.strides.pop();
    }
    ensure!(
        view.dtype == plane.sample.dtype && view.shape == plane.shape(),
        INVALID_VALUE,
        "{what} must be {} of shape {:?}, not {} of shape {:?}",
        plane.sample.dtype.name(),
        plane.shape(),
        view.dtype.name(),
        view.shape
    );
    Ok(())
}

/// Lays the planes out as GStreamer's own allocator does, which its elements count on. Returns the size.
fn stack(planes: &mut [Plane], pitch: u64) -> u64 {
    planes.iter_mut().fold(0, |offset, plane| {
        (plane.offset, plane.pitch) = (offset, pitch as i64);
        offset + plane.rows * pitch
    })
}

/// The bytes of the sources, if they are stacked already, and aligned for the textures that elements read them by.
fn in_place(context: &Context, sources: &[Source], planes: &mut [Plane]) -> Result<Option<Buffer>> {
    let ((bytes, first), (address_alignment, pitch_alignment)) = (&sources[0], context.texture_alignments()?);
    let (start, pitch) = (bytes.address() + first.offset, first.strides[0].max(0) as u64);
    if !(planes[0].row_size()..=i32::MAX as u64).contains(&pitch) {
        return Ok(None);
    }
    let size = stack(planes, pitch);
    let is_there = |((bytes, view), plane): (&Source, &Plane)| {
        bytes.address() + view.offset == start + plane.offset && view.strides == plane.place().1.strides
    };
    let suits = bytes.is_on_device()
        && !sources.iter().any(|(bytes, _)| bytes.is_graphics_view())
        && planes.iter().all(|plane| (start + plane.offset).is_multiple_of(address_alignment))
        && pitch.is_multiple_of(pitch_alignment)
        && first.offset + size <= bytes.size()
        && sources.iter().zip(&*planes).all(is_there);
    suits.then(|| bytes.slice(first.offset, size)).transpose()
}

fn copy(stream: &Stream, to: &Buffer, planes: &[Plane], sources: &[Source]) -> Result<()> {
    planes.iter().zip(sources).try_for_each(|(plane, (bytes, view))| {
        let destination = View { offset: plane.offset, ..plane.place().1 };
        Tensor::over(to, &destination)?.copy_from(stream, &Tensor::over(bytes, view)?)
    })
}

fn offsets_and_pitches(planes: &[Plane]) -> (Vec<usize>, Vec<i32>) {
    planes.iter().map(|plane| (plane.offset as usize, plane.pitch as i32)).unzip()
}

struct Making<'a> {
    stream: &'a Stream,
    shared: CudaContext,
    info: VideoInfo,
    planes: Vec<Plane>,
    sources: Vec<Source>,
}

impl Making<'_> {
    /// `relay` is behind the work on the sources, and becomes the memory's stream.
    fn wrap(&mut self, relay: &CudaStream) -> Result<(gst::Memory, Mapping)> {
        self.stream.wait_for(relay.handle())?;
        let found = in_place(&self.stream.context()?, &self.sources, &mut self.planes)?;
        let is_a_copy = found.is_none();
        let bytes = match found {
            Some(bytes) => bytes,
            None => {
                let pitch = self.planes[0].row_size().next_multiple_of(self.stream.context()?.texture_alignments()?.0);
                let bytes = lending::allocate(self.stream, stack(&mut self.planes, pitch))?;
                copy(self.stream, &bytes, &self.planes, &self.sources)?;
                bytes.precede(relay.handle()).map(|()| bytes)?
            }
        };
        let (offsets, pitches) = offsets_and_pitches(&self.planes);
        let info =
            VideoInfo::builder_from_info(&self.info).offset(&offsets).stride(&pitches).size(bytes.size() as usize);
        let info =
            info.build().map_err(|failure| error!(INVALID_VALUE, "GStreamer cannot describe the frame: {failure}"))?;
        Ok((lending::lend(relay, &info, &bytes, is_a_copy)?, Mapping::of(&bytes)?))
    }

    fn copy_into_gstreamers(&mut self, relay: StreamHandle) -> Result<(gst::Memory, Mapping)> {
        let memory = self.shared.new_memory(&self.info)?;
        let cuda = CudaMemory::of(&memory).ok_or_else(|| error!(INTERNAL, "GStreamer allocated no CUDA memory"))?;
        // The allocator's own offsets can be between rows, which its copy to the host then misses.
        ensure!(
            stack(&mut self.planes, cuda.info().stride()[0] as u64) <= memory.size() as u64,
            NOT_SUPPORTED,
            "GStreamer allocates too little for {} of an odd height",
            self.info.name()
        );
        let mut mapping = Mapping::in_place(self.stream, cuda, true, ())?;
        self.stream.wait_for(relay)?;
        copy(self.stream, mapping.bytes(), &self.planes, &self.sources)?;
        mapping.publish()?;
        Ok((memory, Mapping::of(mapping.bytes())?))
    }
}

fn frame_of(
    stream: &Stream,
    caps: &gst::Caps,
    sources: impl FnOnce(&[Plane], &str) -> Result<Vec<Source>>,
) -> Result<Frame> {
    let (context, info) = (usable_context(stream)?, read_caps(caps)?);
    ensure!(
        is_for_cuda_memory(caps),
        INVALID_VALUE,
        "the caps must be video/x-raw({CAPS_FEATURE}), or elements would take the frame for system memory"
    );
    let (planes, format) = (planes_of(&info)?, info.name());
    let mut sources = sources(&planes, format)?;
    for (index, ((bytes, view), plane)) in sources.iter_mut().zip(&planes).enumerate() {
        check_fits(view, plane, &format!("plane {index} of this {format} frame"))?;
        ensure!(
            bytes.context()?.handle() == context.handle(),
            INVALID_CONTEXT,
            "the tensor and the stream belong to different contexts"
        );
    }

    let shared = CudaContext::shared(&context)?;
    let relay = shared.new_stream()?;
    sources.iter().try_for_each(|(bytes, _)| bytes.precede(handle_of(&relay)))?;
    stream.precede(handle_of(&relay))?;
    let mut making = Making { stream, shared, info, planes, sources };
    let (memory, mapping) = match &relay {
        Some(relay) if lending::can_be_lent(&making.info) => making.wrap(relay)?,
        _ => making.copy_into_gstreamers(handle_of(&relay))?,
    };

    let (Making { info, planes, .. }, mut buffer) = (making, gst::Buffer::new());
    let ((offsets, pitches), filling) = (offsets_and_pitches(&planes), buffer.make_mut());
    filling.append_memory(memory);
    VideoMeta::add_full(
        filling,
        VideoFrameFlags::empty(),
        info.format(),
        info.width(),
        info.field_height(),
        &offsets,
        &pitches,
    )
    .map_err(|failure| error!(INTERNAL, "GStreamer did not take the frame's layout: {failure}"))?;
    Frame::of(&context, State::new(caps.clone(), info, buffer, mapping, planes))
}

impl Frame {
    /// A frame in CUDA memory, with what the work that is queued so far leaves in `tensor`. Do not change that again.
    ///
    /// The shape is the plane's, or [planes, rows, columns] for planes that are alike, or [rows, columns] for NV12 and
    /// its like, with the chroma's rows below the luma's. Where GStreamer needs a copy, that is made on `stream`.
    pub fn new_from_tensor(stream: &Stream, tensor: &Tensor, caps: &gst::Caps) -> Result<Self> {
        frame_of(stream, caps, |planes, format| {
            let (bytes, whole) = tensor.parts()?;
            Ok(split(&whole, planes, format)?.into_iter().map(|view| (bytes.clone(), view)).collect())
        })
    }

    /// Like `new_from_tensor()`, with a tensor for each plane, in the shape that `get_plane()` gives.
    pub fn new_from_planes(stream: &Stream, planes: &[Tensor], caps: &gst::Caps) -> Result<Self> {
        frame_of(stream, caps, |wanted, format| {
            ensure!(
                planes.len() == wanted.len(),
                INVALID_VALUE,
                "{format} has {} planes, not {}",
                wanted.len(),
                planes.len()
            );
            planes.iter().map(Tensor::parts).collect()
        })
    }
}
