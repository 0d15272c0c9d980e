use std::mem::MaybeUninit;

use glib::Bytes;

use super::{Span, transfer};
use crate::ffi::{Class, class, filled_bytes};
use crate::runtime::{Resource, Stream, resource};
use crate::types::{Result, ensure};

class! {
    /// A range of bytes on the GPU. The memory lives until its last view and the last work on it are gone.
    #[extends(Resource)]
    pub struct Buffer(Span);
}

impl Buffer {
    /// Allocates `size` bytes, not cleared, in `stream`'s order.
    ///
    /// Another stream must be ordered after this call before it uses them, as it must be after a write.
    pub fn new(stream: &Stream, size: u64) -> Result<Self> {
        Ok(resource(Span::allocate(&*stream.state()?, size)?))
    }

    /// The size in bytes.
    pub fn get_size(&self) -> u64 {
        self.peek(|span| span.region.size())
    }

    /// The device address of the first byte.
    pub fn get_address(&self) -> u64 {
        self.peek(|span| span.region.address())
    }

    /// Whether writing through this view is refused.
    pub fn is_read_only(&self) -> bool {
        self.peek(|span| span.read_only)
    }

    /// A view of `size` bytes from `offset`.
    pub fn slice(&self, offset: u64, size: u64) -> Result<Self> {
        Ok(resource(self.state()?.part(offset, size)?))
    }

    /// A view that cannot be written to, and that a kernel can take only as a pointer to `const`.
    pub fn view_read_only(&self) -> Result<Self> {
        let mut span = self.state()?.share()?;
        span.read_only = true;
        Ok(resource(span))
    }

    /// Copies `bytes` to `offset`, in `stream`'s order. They have been read when this returns.
    ///
    /// It waits for the stream only when queued uploads fill the 64 MiB of staging space.
    pub fn write(&self, stream: &Stream, offset: u64, bytes: &[u8]) -> Result<()> {
        transfer::upload(&*stream.state()?, &*self.state()?, offset, bytes)
    }

    /// Waits for `stream`, and returns `size` bytes from `offset`.
    pub fn read(&self, stream: &Stream, offset: u64, size: u64) -> Result<Bytes> {
        let (stream, span) = (stream.state()?, self.state()?.part(offset, size)?);
        filled_bytes(size, |space| transfer::download(&stream, &span, 0, space))
    }

    /// Waits for `stream`, and fills `destination` with the bytes from `offset`.
    pub fn read_into(&self, stream: &Stream, offset: u64, destination: &mut [MaybeUninit<u8>]) -> Result<()> {
        transfer::download(&*stream.state()?, &*self.state()?, offset, destination)
    }

    /// Copies all of `source` here, in `stream`'s order. The two must be the same size, and must not overlap.
    pub fn copy_from(&self, stream: &Stream, source: &Buffer) -> Result<()> {
        let (span, stream, source) = (self.state()?, stream.state()?, source.state()?);
        let (to, from) = (span.destination(&stream)?, source.source(&stream)?);
        ensure!(
            !to.overlaps(from),
            INVALID_VALUE,
            "the source and the destination overlap; copy through a third buffer"
        );
        let queue = stream.enter()?;
        queue.stream.copy(&queue.current, to, from)
    }

    /// Sets every byte to `byte`, in `stream`'s order.
    pub fn fill(&self, stream: &Stream, byte: u8) -> Result<()> {
        let (span, stream) = (self.state()?, stream.state()?);
        let region = span.destination(&stream)?;
        let queue = stream.enter()?;
        queue.stream.fill(&queue.current, region, byte)
    }
}
