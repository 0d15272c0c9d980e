//! Managed memory, which the driver moves to whichever processor touches it.

use std::sync::Arc;

use super::access::Reach;
use super::allocation::Allocation;
use super::buffer::Buffer;
use super::reclaim::{Wanted, reusing};
use super::span::queue_work;
use crate::driver::DeviceBlock;
use crate::ffi::Class;
use crate::runtime::{Context, Device, Stream};
use crate::types::{DeviceAttribute, MemoryType, Result, ensure};

impl Buffer {
    /// Allocates `size` bytes of managed memory, not cleared. The host and any context's streams can use it.
    pub fn new_managed(context: &Context, size: u64) -> Result<Self> {
        let context = context.state()?;
        context.driver.device.require(DeviceAttribute::MANAGED_MEMORY, "managed memory")?;
        let fits = |block: &DeviceBlock| block.is_like(MemoryType::UNIFIED, size.max(1));
        let block =
            reusing(&context, Wanted::Host(size), fits, |current| DeviceBlock::new_managed(current, size.max(1)))?;
        let (region, block) = (block.region(), Arc::new(context.stalling(block, size)));
        Ok(Self::origin(
            Allocation::lent(&context, region.part(0, size)?, Reach::Everywhere, block).owning(size).into(),
        ))
    }

    /// Moves managed memory to `device`, or with none to the host, in `stream`'s order. That saves page faults later.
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
