//! Copies between ordinary host memory and the device.

use std::mem::MaybeUninit;
use std::sync::Arc;

use super::Span;
use super::heap::Heap;
use crate::driver::{Region, Slab};
use crate::runtime::StreamState;
use crate::types::Result;

/// `bytes` have been read when this returns. It waits for the stream only if staging space runs out.
pub(super) fn upload(stream: &StreamState, span: &Span, offset: u64, mut bytes: &[u8]) -> Result<()> {
    let mut region = span.destination(stream)?.part(offset, bytes.len() as u64)?;
    let (context, staging) = (stream.lease.driver, &Heap::of(&stream.lease)?.staging);
    stream.check_not_capturing(&context.enter()?)?;
    let mut slab = staging.latest();
    while !bytes.is_empty() {
        let (chunk, rest) = bytes.split_at(bytes.len().min(Slab::SIZE));
        if upload_through(stream, slab.take(), region.part(0, chunk.len() as u64)?, chunk)? {
            (region, bytes) = (region.part(chunk.len() as u64, rest.len() as u64)?, rest);
            continue;
        }
        stream.lease.sweep();
        slab = staging.empty_slab(context)?;
        if slab.is_none() {
            // Waiting first keeps the driver from blocking inside the copy, with the stream locked.
            stream.synchronize()?;
            let queue = stream.enter()?;
            return queue.stream.upload_and_wait(&queue.current, region, bytes);
        }
    }
    Ok(())
}

/// Returns whether the slab had room.
fn upload_through(stream: &StreamState, slab: Option<Arc<Slab>>, to: Region, chunk: &[u8]) -> Result<bool> {
    let Some(slab) = slab else { return Ok(false) };
    let Some(staged) = slab.stage(chunk) else { return Ok(false) };
    let queue = stream.enter()?;
    queue.stream.upload_staged(&queue.current, to, staged)?;
    drop(queue);
    stream.hold(slab);
    Ok(true)
}

/// Waits for the stream, and fills `space`.
pub(super) fn download(stream: &StreamState, span: &Span, offset: u64, space: &mut [MaybeUninit<u8>]) -> Result<()> {
    let region = span.source(stream)?.part(offset, space.len() as u64)?;
    stream.synchronize()?;
    if space.is_empty() {
        return Ok(());
    }
    let queue = stream.enter()?;
    queue.stream.download_and_wait(&queue.current, space, region)
}
