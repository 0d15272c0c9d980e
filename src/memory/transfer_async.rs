//! Transfers that complete on the main loop.
//!
//! A plain call on the stream waits until such a transfer has been queued, so queuing must not depend on the stream's
//! progress. Hence a copy on the GPU stands in the stream, and a side stream carries the bytes over the bus.

use glib::Bytes;

use super::copy::{self, View};
use super::heap::Heap;
use super::layout::Layout;
use super::{Buffer, Span, Tensor, host_ranges, transfer};
use crate::ffi::{Class, Task, filled_bytes, freed_elsewhere};
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, ErrorCode, Result};

/// The transfer can do without the copy, though it then keeps plain calls waiting.
fn unless_out_of_memory<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn download_all(stream: &StreamState, span: &Span) -> Result<Bytes> {
    filled_bytes(span.region.size(), |space| transfer::download(stream, span, 0, space)).map(freed_elsewhere)
}

fn read(stream: &StreamState, span: Span, layout: Layout, task: Task<Bytes>) -> Result<()> {
    stream.check_not_capturing(&stream.lease.driver.enter()?)?;
    span.source(stream)?;
    stream.queue_async(task, move |stream| {
        let side = Heap::of(&stream.lease)?.side_stream(&stream.lease)?;
        let snapshot = copy::pack(stream, View(&span, &layout)).map(|(snapshot, _)| snapshot);
        let snapshot = if layout.packed { unless_out_of_memory(snapshot)? } else { Some(snapshot?) };
        let snapshot_or_bytes = match snapshot {
            Some(snapshot) => Ok(snapshot),
            None => Err(download_all(stream, &span.part(layout.offset, layout.size)?)?),
        };
        Ok(move || snapshot_or_bytes.map_or_else(Ok, |snapshot| download_all(&side, &snapshot)))
    })
}

fn queue_upload(stream: &StreamState, span: &Span, bytes: &[u8]) -> Result<()> {
    if !stream.is_idle() {
        let side = Heap::of(&stream.lease)?.side_stream(&stream.lease)?;
        if let Some(uploaded) = unless_out_of_memory(Span::allocate(&side, span.region.size()))? {
            transfer::upload(&side, &uploaded, 0, bytes)?;
            side.synchronize()?;
            return copy::bytes(stream, span.destination(stream)?, uploaded.source(stream)?);
        }
    }
    transfer::upload(stream, span, 0, bytes)
}

impl Buffer {
    /// Copies `bytes` to `offset`, in `stream`'s order, and completes when they are there. It keeps them until then.
    ///
    /// Cancelling ends the wait, not the copy.
    pub fn write_async(&self, stream: &Stream, offset: u64, bytes: Bytes, task: Task<()>) -> Result<()> {
        let (stream, span) = (stream.state()?, self.span()?.part(offset, bytes.len() as u64)?);
        stream.check_not_capturing(&stream.lease.driver.enter()?)?;
        span.destination(&stream)?;
        // Found now, since the caller may close it as soon as this returns.
        let pinned = host_ranges::find(&bytes[..]);
        stream.queue_async(task, move |stream| {
            match &pinned {
                Some(_) => transfer::upload(stream, &span, 0, &bytes)?,
                None => queue_upload(stream, &span, &bytes)?,
            }
            // Letting go of them can wait for an interpreter, which must not hold the backlog up.
            Ok(move || {
                drop(bytes);
                Ok(())
            })
        })
    }

    /// Completes with the `size` bytes from `offset`, as they are at this point in `stream`'s order.
    pub fn read_async(&self, stream: &Stream, offset: u64, size: u64, task: Task<Bytes>) -> Result<()> {
        read(&*stream.state()?, self.span()?.part(offset, size)?, Layout::packed(DataType::UINT8, &[size])?, task)
    }
}

impl Tensor {
    /// Completes with the elements, packed, as they are at this point in `stream`'s order.
    pub fn read_async(&self, stream: &Stream, task: Task<Bytes>) -> Result<()> {
        let tensor = self.state()?;
        read(&*stream.state()?, tensor.span.clone(), tensor.layout.clone(), task)
    }
}
