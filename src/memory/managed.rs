//! Managed memory, which the driver moves to whichever processor touches it.

use std::sync::Arc;

use super::Buffer;
use super::access::Reach;
use super::allocation::Allocation;
use super::reclaim::{Wanted, reclaiming};
use crate::driver::DeviceBlock;
use crate::ffi::Class;
use crate::runtime::{Context, Device, Stream, WhenIdle};
use crate::types::{DeviceAttribute, MemoryType, Result, ensure};

impl Buffer {
    /// Allocates `size` bytes of managed memory, not cleared. The host and any context's streams can use it.
    pub fn new_managed(context: &Context, size: u64) -> Result<Self> {
        let lease = context.state()?;
        lease.driver.device.require(DeviceAttribute::MANAGED_MEMORY, "managed memory")?;
        lease.sweep_deeply();
        let block = reclaiming(&lease, Wanted::Host(size), |current| DeviceBlock::new_managed(current, size.max(1)))?;
        let (region, block) = (block.region(), Arc::new(WhenIdle::new(&lease, block)));
        Ok(Self::origin(Allocation::lent(&lease, region.part(0, size)?, Reach::Everywhere, block).into()))
    }

    /// Moves managed memory to `device`, or with none to the host, in `stream`'s order. That saves page faults later.
    pub fn prefetch(&self, stream: &Stream, device: Option<&Device>) -> Result<()> {
        let (span, stream) = (self.span()?, stream.state()?);
        stream.check_not_capturing(&stream.lease.driver.enter()?)?;
        let region = span.source(&stream)?;
        ensure!(
            region.memory_type() == MemoryType::UNIFIED,
            INVALID_VALUE,
            "only managed memory can be prefetched; see Buffer.new_managed()"
        );
        let to = device.map(|device| device.state().map(|state| state.device)).transpose()?;
        for device in to.into_iter().chain([stream.lease.driver.device]) {
            device.require(DeviceAttribute::CONCURRENT_MANAGED_ACCESS, "prefetching")?;
        }
        let queue = stream.enter()?;
        if region.size() == 0 { Ok(()) } else { queue.stream.prefetch(&queue.current, region, to) }
    }
}
