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
        let sent = slab.take().map_or(Ok(0), |slab| upload_through(stream, slab, region, bytes))?;
        (region, bytes) = (region.part(sent, region.size() - sent)?, &bytes[sent as usize..]);
        if bytes.is_empty() {
            break;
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

/// Uploads the start of `bytes`, and returns how many the slab had room for.
fn upload_through(stream: &StreamState, slab: Arc<Slab>, to: Region, bytes: &[u8]) -> Result<u64> {
    let Some(staged) = slab.stage(bytes) else { return Ok(0) };
    let (size, queue) = (staged.size(), stream.enter()?);
    queue.stream.upload_staged(&queue.current, to.part(0, size)?, staged)?;
    drop(queue);
    stream.hold(slab);
    Ok(size)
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
