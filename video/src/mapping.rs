//! A GStreamer buffer's bytes on the GPU, and getting edits of them back.

use std::time::{Duration, Instant};

use crate::ffi::cudagst::{Buffer, Closing, Context, Stream, StreamHandle, View};
use crate::ffi::gst_cuda::{CudaMemory, CudaStream};
use crate::ffi::{MemoryMap, count_holders};
use crate::layout::Plane;
use crate::types::{Result, ensure, error};

pub(crate) struct Mapping {
    /// The buffer's bytes, at the same offsets.
    bytes: Buffer,
    edits: Option<Edits>,
    is_in_place: bool,
}

enum Edits {
    InPlace(MemoryMap),
    Copied(Vec<MemoryMap>),
}

/// A stream that is being captured would not wait for the frame, and a graph would keep it from its pool.
pub(crate) fn usable_context(stream: &Stream) -> Result<Context> {
    ensure!(!stream.is_capturing()?, STREAM_CAPTURE_UNSUPPORTED, "the stream is being captured into a graph");
    stream.context()
}

/// Waits until `buffer` and its sample are the only holders. The thread that delivered it holds it for a moment
/// longer, and so may the work on an earlier frame of it.
pub(crate) fn wait_until_unshared(buffer: &gst::Buffer, patience: Duration) -> Result<()> {
    let start = Instant::now();
    while count_holders(buffer) > 2 {
        ensure!(
            start.elapsed() < patience,
            NOT_PERMITTED,
            "it has other holders than the sample, such as a tee, another frame, a variable of the program's, or an \
             appsink that has enable-last-sample or was pulled from before it had prerolled"
        );
        std::thread::sleep(Duration::from_micros(50));
    }
    Ok(())
}

pub(crate) fn handle_of(stream: &Option<CudaStream>) -> StreamHandle<'_> {
    stream.as_ref().map_or(StreamHandle::LEGACY, CudaStream::handle)
}

/// Each map, with its offset in the buffer.
fn placed(maps: &[MemoryMap]) -> impl Iterator<Item = (u64, &MemoryMap)> {
    maps.iter().scan(0, |end, map| Some((std::mem::replace(end, *end + map.size()), map)))
}

impl Mapping {
    /// For work on `stream`, or behind it. A writer must have made sure that the buffer is not shared.
    pub(crate) fn new(stream: &Stream, buffer: &gst::Buffer, writable: bool) -> Result<Self> {
        let Some(memory) = buffer.iter_memories().find_map(CudaMemory::of) else {
            return Self::upload(stream, buffer, writable);
        };
        ensure!(buffer.n_memory() == 1, NOT_SUPPORTED, "the frame's CUDA memory is not all of its memory");
        // Only a reference to the buffer keeps a pool from handing the memory out again.
        Self::in_place(stream, memory, writable, buffer.clone())
    }

    /// `keep` lasts as long as any view or work does.
    pub(crate) fn in_place(
        stream: &Stream,
        memory: CudaMemory,
        writable: bool,
        keep: impl Send + 'static,
    ) -> Result<Self> {
        memory.context().check_is(&stream.context()?)?;
        let map = memory.map(writable)?;
        stream.wait_for(handle_of(&memory.stream()))?;
        let bytes = Buffer::borrowing(stream, &map, writable, keep)?;
        Ok(Self { bytes, edits: writable.then_some(Edits::InPlace(map)), is_in_place: true })
    }

    fn upload(stream: &Stream, buffer: &gst::BufferRef, writable: bool) -> Result<Self> {
        let maps: Vec<_> =
            buffer.iter_memories().map(|memory| MemoryMap::on_host(memory, writable)).collect::<Result<_>>()?;
        let bytes = Buffer::new(stream, maps.iter().map(MemoryMap::size).sum())?;
        placed(&maps).try_for_each(|(offset, map)| bytes.upload(stream, offset, map))?;
        if writable {
            Ok(Self { bytes: bytes.into_loan(stream)?, edits: Some(Edits::Copied(maps)), is_in_place: false })
        } else {
            Self::of(&bytes)
        }
    }

    /// A read-only one of bytes that are on the GPU already.
    pub(crate) fn of(bytes: &Buffer) -> Result<Self> {
        Ok(Self { bytes: bytes.view_read_only()?, edits: None, is_in_place: false })
    }

    pub(crate) fn bytes(&self) -> &Buffer {
        &self.bytes
    }

    pub(crate) fn bytes_of(&self, plane: &Plane) -> Result<Buffer> {
        let extent = plane.place().0;
        self.bytes.slice(extent.start, extent.end - extent.start)
    }

    /// For a copy of these planes.
    pub(crate) fn sources<'a>(&self, planes: impl IntoIterator<Item = &'a Plane>) -> Result<Vec<(Buffer, View)>> {
        planes.into_iter().map(|plane| Ok((self.bytes_of(plane)?, plane.place().1))).collect()
    }

    /// Whether its views and their work keep the buffer from being written to.
    pub(crate) fn holds_buffer(&self) -> bool {
        self.is_in_place
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.edits.is_some()
    }

    /// Whether another library could go on writing the buffer's own memory, which `publish` cannot stop.
    pub(crate) fn has_other_writer(&self) -> bool {
        matches!(self.edits, Some(Edits::InPlace(_))) && self.bytes.is_lent()
    }

    /// Has GStreamer see what all the work that is queued so far writes. For system memory it waits for that.
    /// After a failure it can be tried again.
    pub(crate) fn publish(&mut self) -> Result<()> {
        match &self.edits {
            None => {}
            Some(Edits::InPlace(map)) => {
                let memory = CudaMemory::of(&map.memory).ok_or_else(|| error!(INTERNAL, "it is no CUDA memory"))?;
                // This marks it as unfinished again, in case a reader has waited for its stream meanwhile.
                memory.map(true)?;
                self.bytes.precede(handle_of(&memory.stream()))?;
            }
            Some(Edits::Copied(maps)) => {
                // The program may have closed its own stream.
                let stream = Stream::new(&self.bytes.context()?)?;
                self.bytes.precede(stream.private_handle())?;
                placed(maps).try_for_each(|(offset, map)| self.bytes.download(&stream, offset, map))?;
            }
        }
        // A later write through a view would be lost, or would change a frame that has been handed over.
        self.edits.take().map_or(Ok(()), |_| self.bytes.end_writes())
    }
}
