//! Transfers that complete on the main loop.
//!
//! A plain call on the stream waits until such a transfer has been queued, so queuing must not depend on the stream's
//! progress. Hence a copy on the GPU stands in the stream, and a side stream carries a download over the bus.

use glib::Bytes;

use super::copy::{self, View};
use super::transfer::{self, unless_out_of_memory};
use crate::ffi::{Class, Task, filled_bytes, freed_elsewhere};
use crate::memory::storage::heap::Heap;
use crate::memory::storage::span::Span;
use crate::memory::views::buffer::Buffer;
use crate::memory::views::layout::Layout;
use crate::memory::views::tensor::Tensor;
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, Result};

fn download_all(stream: &StreamState, span: &Span) -> Result<Bytes> {
    filled_bytes(span.region.size(), |space| transfer::download(stream, span, 0, space)).map(freed_elsewhere)
}

fn read(stream: &StreamState, span: Span, layout: Layout, task: Task<Bytes>) -> Result<()> {
    stream.check_not_capturing(&stream.context.driver.enter()?)?;
    span.source(stream)?;
    let (used, addresses) = (span.clone(), span.region.part(0, layout.end())?.addresses());
    stream.queue_async(task, &[used.access_to(addresses, false)], move |stream| {
        let side = Heap::of(&stream.context)?.side_stream.get(&stream.context)?;
        let snapshot = copy::pack(stream, View(&span, &layout)).map(|(snapshot, _)| snapshot);
        // The transfer can do without the copy, though it then keeps plain calls waiting.
        let snapshot = if layout.packed { unless_out_of_memory(snapshot)? } else { Some(snapshot?) };
        let snapshot_or_bytes = match snapshot {
            Some(snapshot) => Ok(snapshot),
            None => Err(download_all(stream, &span.part(layout.offset, layout.size)?)?),
        };
        Ok(move || snapshot_or_bytes.map_or_else(Ok, |snapshot| download_all(&side, &snapshot)))
    })
}

impl Buffer {
    /// Copies `bytes` to `offset`, in `stream`'s order, and completes when they are there. It keeps them until then.
    ///
    /// Cancelling ends the wait, not the copy.
    ///
    /// @stream: the stream that the work is queued on
    /// @offset: where to start, in bytes
    /// @bytes: what to upload
    /// Calls: cuMemcpyAsync
    pub fn write_async(&self, stream: &Stream, offset: u64, bytes: Bytes, task: Task<()>) -> Result<()> {
        let (stream, span) = (stream.state()?, self.span()?.part(offset, bytes.len() as u64)?);
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        span.destination(&stream)?;
        // Found now, since the caller may close it as soon as this returns.
        let pinned = Span::around(&bytes[..]).filter(|pinned| pinned.admits(&stream.context, false).is_ok());
        let (read, written) = (pinned.clone(), span.clone());
        let accesses: Vec<_> = read.iter().map(|read| read.access(false)).chain([written.access(true)]).collect();
        stream.queue_async(task, &accesses, move |stream| {
            match &pinned {
                Some(pinned) => copy::bytes(stream, span.destination(stream)?, pinned.source(stream)?)?,
                None => transfer::upload(stream, &span, 0, &bytes)?,
            }
            // Letting go of them can wait for an interpreter, which must not hold the submit queue up.
            Ok(move || {
                drop(bytes);
                Ok(())
            })
        })
    }

    /// Completes with the `size` bytes from `offset`, as they are at this point in `stream`'s order.
    ///
    /// @stream: the stream that the work is queued on
    /// @offset: where to start, in bytes
    /// @size: how many bytes
    /// Returns: the bytes, packed
    /// Calls: cuMemcpyAsync
    pub fn read_async(&self, stream: &Stream, offset: u64, size: u64, task: Task<Bytes>) -> Result<()> {
        read(&*stream.state()?, self.span()?.part(offset, size)?, Layout::packed(DataType::UINT8, &[size])?, task)
    }
}

impl Tensor {
    /// Completes with the elements, packed, as they are at this point in `stream`'s order.
    ///
    /// @stream: the stream that the work is queued on
    /// Returns: the bytes, packed
    /// Calls: cuMemcpyAsync
    pub fn read_async(&self, stream: &Stream, task: Task<Bytes>) -> Result<()> {
        let tensor = self.state()?;
        read(&*stream.state()?, tensor.span.clone(), tensor.layout.clone(), task)
    }
}
