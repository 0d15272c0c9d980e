//! Our memory as GStreamer's CUDA memory, which takes 1.24.

use gst_video::VideoInfo;

use crate::ffi::cudagst::{Buffer, Closing, Stream, StreamHandle};
use crate::ffi::gst_cuda::{CudaContext, CudaMemory, CudaStream};
use crate::layout::planes_of;
use crate::mapping::Mapping;
use crate::sync::Mutex;
use crate::types::{Result, error};

/// The host gets only the first plane's width of each row of wrapped memory, which would cut an odd width's chroma short.
pub(crate) fn can_be_lent(info: &VideoInfo) -> bool {
    let downloaded = u64::from(info.comp_width(0)) * info.comp_pstride(0) as u64;
    planes_of(info).is_ok_and(|planes| planes.iter().all(|plane| plane.row_size() <= downloaded))
}

/// At an address that suits a texture.
pub(crate) fn allocate(stream: &Stream, size: u64) -> Result<Buffer> {
    let alignment = stream.context()?.texture_alignment()?;
    let bytes = Buffer::new(stream, size + alignment)?;
    bytes.slice(bytes.address().next_multiple_of(alignment) - bytes.address(), size)
}

/// An element lets go of its input while its own stream is still reading that, through textures that go with the
/// memory. So the context's anchor is put behind those streams, and keeps the memory until then.
fn outlast_readers(memory: gst::Memory) {
    // Those that a capture has kept from this, which try again with the next.
    static DELAYED: Mutex<Vec<gst::Memory>> = Mutex::new(Vec::new());
    let keep = |memory: &gst::Memory| {
        let context = CudaMemory::of(memory).map(|memory| memory.context());
        let Some(anchor) = context.as_ref().and_then(CudaContext::anchor) else { return Ok(()) };
        // The legacy stream is behind all of GStreamer's.
        anchor.wait_for(StreamHandle::LEGACY).and_then(|()| anchor.keep_until_done(memory.clone()))
    };
    let mut due = std::mem::take(&mut *DELAYED.lock());
    due.push(memory);
    due.retain(|memory| keep(memory).is_err());
    DELAYED.lock().append(&mut due);
}

/// `bytes` are laid out as `info` says, and `relay`, which becomes the memory's stream, is behind the work on them.
pub(crate) fn lend(relay: &CudaStream, info: &VideoInfo, bytes: &Buffer) -> Result<gst::Memory> {
    let shared = CudaContext::shared(&bytes.context()?)?;
    shared.lend(relay, info, bytes, outlast_readers, |memory| {
        let stream = Stream::new(&memory.context().as_ours()?)?;
        // The original's buffer, which we are not given, may go back to its pool as soon as this returns.
        duplicate(&stream, memory).and_then(|copy| stream.synchronize().map(|()| copy))
    })
}

/// A writable copy with the same layout. GStreamer's own has another pitch than the one that it copies with.
fn duplicate(stream: &Stream, memory: CudaMemory) -> Result<gst::Memory> {
    let original = Mapping::in_place(stream, memory, false, ())?;
    let bytes = allocate(stream, original.bytes().size())?;
    bytes.copy_from(stream, original.bytes())?;
    let relay = CudaContext::shared(&stream.context()?)?.new_stream()?;
    let relay = relay.ok_or_else(|| error!(NOT_SUPPORTED, "this takes GStreamer 1.24"))?;
    bytes.precede(relay.handle())?;
    lend(&relay, &memory.info(), &bytes)
}
