//! New buffers of CUDA memory, laid out as GStreamer's elements expect.

use gst_video::{VideoCropMeta, VideoFrameFlags, VideoInfo, VideoMeta};

use crate::ffi::cudagst::{Buffer, Closing, Stream, Tensor, View};
use crate::ffi::gst_cuda::{CudaContext, CudaMemory};
use crate::layout::{Plane, planes_of};
use crate::lending;
use crate::mapping::Mapping;
use crate::types::{Result, ensure, error};

/// A plane's elements.
pub(crate) type Source = (Buffer, View);

/// A frame's memory, with no defined content yet.
struct Blank {
    memory: gst::Memory,
    planes: Vec<Plane>,
}

/// Lays the planes out one behind another, as GStreamer's allocator means to. Returns the size.
fn stack(planes: &mut [Plane], pitch: u64) -> u64 {
    planes.iter_mut().fold(0, |offset, plane| {
        (plane.offset, plane.pitch) = (offset, pitch as i64);
        offset + plane.rows * pitch
    })
}

fn offsets_and_pitches(planes: &[Plane]) -> (Vec<usize>, Vec<i32>) {
    planes.iter().map(|plane| (plane.offset as usize, plane.pitch as i32)).unzip()
}

impl Blank {
    fn new(stream: &Stream, info: &VideoInfo) -> Result<Self> {
        let (context, mut planes) = (stream.context()?, planes_of(info)?);
        let shared = CudaContext::shared(&context)?;
        let memory = match shared.new_stream()?.filter(|_| lending::can_be_lent(info)) {
            Some(relay) => {
                let pitch = planes[0].row_size().next_multiple_of(context.texture_alignment()?);
                let bytes = lending::allocate(stream, stack(&mut planes, pitch))?;
                bytes.precede(relay.handle())?;
                let (offsets, pitches) = offsets_and_pitches(&planes);
                let info =
                    VideoInfo::builder_from_info(info).offset(&offsets).stride(&pitches).size(bytes.size() as usize);
                let refused = |failure| error!(INVALID_VALUE, "GStreamer cannot describe the frame: {failure}");
                lending::lend(&relay, &info.build().map_err(refused)?, &bytes)?
            }
            None => {
                let memory = shared.new_memory(info)?;
                let size = stack(&mut planes, as_cuda(&memory)?.info().stride()[0] as u64);
                let name = info.name();
                ensure!(
                    size <= memory.size() as u64,
                    NOT_SUPPORTED,
                    "GStreamer allocates too little for {name} of an odd height"
                );
                memory
            }
        };
        Ok(Self { memory, planes })
    }

    /// A writable one.
    fn map(&self, stream: &Stream) -> Result<Mapping> {
        Mapping::in_place(stream, as_cuda(&self.memory)?, true, ())
    }

    /// Takes the place of `buffer`'s memory and layout.
    fn put_into(&self, buffer: &mut gst::BufferRef, info: &VideoInfo) -> Result<()> {
        buffer.replace_all_memory(self.memory.clone());
        // A copy's metadata is never locked.
        let _ = buffer.meta_mut::<VideoMeta>().map(|meta| meta.remove());
        let _ = buffer.meta_mut::<VideoCropMeta>().map(|meta| meta.remove());
        let ((offsets, pitches), flags) = (offsets_and_pitches(&self.planes), VideoFrameFlags::empty());
        let added =
            VideoMeta::add_full(buffer, flags, info.format(), info.width(), info.field_height(), &offsets, &pitches);
        added.map(drop).map_err(|failure| error!(INTERNAL, "GStreamer did not take the frame's layout: {failure}"))
    }
}

fn as_cuda(memory: &gst::Memory) -> Result<CudaMemory<'_>> {
    CudaMemory::of(memory).ok_or_else(|| error!(INTERNAL, "GStreamer allocated no CUDA memory"))
}

/// Gives `buffer` new memory, with a copy of `sources` if there are any. The mapping is writable.
pub(crate) fn refill(
    stream: &Stream,
    buffer: &mut gst::BufferRef,
    info: &VideoInfo,
    sources: &[Source],
) -> Result<(Mapping, Vec<Plane>)> {
    let blank = Blank::new(stream, info)?;
    blank.put_into(buffer, info)?;
    let mapping = blank.map(stream)?;
    for (plane, (bytes, view)) in blank.planes.iter().zip(sources) {
        let destination = View { offset: plane.offset, ..plane.place().1 };
        Tensor::over(mapping.bytes(), &destination)?.copy_from(stream, &Tensor::over(bytes, view)?)?;
    }
    Ok((mapping, blank.planes))
}
