//! Managed memory, which the driver moves to whichever processor touches it.

use std::sync::Arc;

use crate::driver::{self, DeviceBlock, Region};
use crate::ffi::Class;
use crate::memory::storage::access::AccessScope;
use crate::memory::storage::allocation::Allocation;
use crate::memory::storage::reclaim::{AllocationRequest, reusing};
use crate::memory::storage::span::queue_work;
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Context, ContextRef, Device, InContext, Stream};
use crate::types::{DeviceAttribute, MemoryAdvice, MemoryType, Result, ensure};

/// Returns the driver's form of `device`.
fn check_movable(
    context: &ContextRef,
    region: Region,
    device: Option<&Device>,
    what: &str,
) -> Result<Option<driver::Device>> {
    ensure!(
        region.memory_type() == MemoryType::UNIFIED,
        INVALID_VALUE,
        "{what} is only for managed memory; see Buffer.new_managed()"
    );
    let device = device.map(|device| device.state().map(|state| state.device)).transpose()?;
    for each in device.into_iter().chain([context.driver.device]) {
        each.require(DeviceAttribute::CONCURRENT_MANAGED_ACCESS, what)?;
    }
    Ok(device)
}

impl Buffer {
    /// Allocates `size` bytes of managed memory, not cleared. The host and any context's streams can use it.
    ///
    /// @context: the context that the new object belongs to
    /// @size: how many bytes
    /// Calls: cuMemAllocManaged
    pub fn new_managed(context: &Context, size: u64) -> Result<Self> {
        let context = context.state()?;
        context.driver.device.require(DeviceAttribute::MANAGED_MEMORY, "managed memory")?;
        let fits = |block: &DeviceBlock| block.is_like(MemoryType::UNIFIED, size.max(1));
        let block = reusing(&context, AllocationRequest::Host(size), fits, |current| {
            DeviceBlock::new_managed(current, size.max(1))
        })?;
        let (region, block) = (block.region(), Arc::new(context.stalling(block, size)));
        Ok(Self::origin(
            Allocation::lent(&context, region.part(0, size)?, AccessScope::Everywhere, block).owning(size).into(),
        ))
    }

    /// Tells the driver how managed memory will be used, so that it moves less. It never changes the contents.
    ///
    /// @advice: what to expect
    /// @device: the processor that the advice is about: a GPU, or `NULL` for the host
    /// Calls: cuMemAdvise
    pub fn advise(&self, advice: MemoryAdvice, device: Option<&Device>) -> Result<()> {
        let span = self.span()?;
        let (context, region) = (span.context(), span.region);
        let current = context.driver.enter()?;
        let device = check_movable(context, region, device, "advice")?;
        if region.size() == 0 { Ok(()) } else { region.advise(&current, advice, device) }
    }

    /// Moves managed memory to `device`, or with none to the host, in `stream`'s order. That saves page faults later.
    ///
    /// @stream: the stream that the work is queued on
    /// @device: the GPU to move it to, or `NULL` for the host
    /// Calls: cuMemPrefetchAsync
    pub fn prefetch(&self, stream: &Stream, device: Option<&Device>) -> Result<()> {
        let (span, stream) = (self.span()?, stream.state()?);
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        let (read, region) = (span.source(&stream)?, span.region);
        let to = check_movable(&stream.context, region, device, "prefetching")?;
        if region.size() == 0 {
            Ok(())
        } else {
            queue_work(&stream, &[read], |current, it| it.prefetch(current, region, to))
        }
    }
}
