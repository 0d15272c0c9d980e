//! Managed memory, which the driver moves to whichever processor touches it.

use std::sync::Arc;

use crate::driver::DeviceBlock;
use crate::ffi::Class;
use crate::memory::storage::access::AccessScope;
use crate::memory::storage::allocation::Allocation;
use crate::memory::storage::reclaim::{AllocationRequest, reusing};
use crate::memory::storage::span::queue_work;
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Context, Device, Stream};
use crate::types::{DeviceAttribute, MemoryType, Result, ensure};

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

    /// Moves managed memory to `device`, or with none to the host, in `stream`'s order. That saves page faults later.
    ///
    /// @stream: the stream that the work is queued on
    /// @device: the GPU to move it to, or `NULL` for the host
    /// Calls: cuMemPrefetchAsync
    pub fn prefetch(&self, stream: &Stream, device: Option<&Device>) -> Result<()> {
        let (span, stream) = (self.span()?, stream.state()?);
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        let (read, region) = (span.source(&stream)?, span.region);
        ensure!(
            region.memory_type() == MemoryType::UNIFIED,
            INVALID_VALUE,
            "only managed memory can be prefetched; see Buffer.new_managed()"
        );
        let to = device.map(|device| device.state().map(|state| state.device)).transpose()?;
        for device in to.into_iter().chain([stream.context.driver.device]) {
            device.require(DeviceAttribute::CONCURRENT_MANAGED_ACCESS, "prefetching")?;
        }
        if region.size() == 0 {
            Ok(())
        } else {
            queue_work(&stream, &[read], |current, it| it.prefetch(current, region, to))
        }
    }
}
