//! Allocates the ordinary kinds of memory: on the device in a stream's order, and pinned on the host.

use std::sync::Arc;

use super::access::AccessScope;
use super::allocation::{Allocation, Backing};
use super::heap::Heap;
use super::pinned_cache::block_size;
use super::pool_share::Share;
use super::reclaim::{AllocationRequest, reclaiming, reusing};
use super::span::Span;
use super::temporaries::Temporaries;
use crate::driver::{DeviceBlock, HostBlock, Pool, Region};
use crate::runtime::{ContextRef, Need, StreamState};
use crate::types::{ErrorCode, MemoryType, Result};

impl Allocation {
    /// In `stream`'s order, from any pool.
    pub(in crate::memory) fn from_pool(
        pool: &Pool,
        share: Option<Arc<Share>>,
        stream: &StreamState,
        size: u64,
    ) -> Result<Self> {
        let (context, heap) = (&stream.context, Heap::of(&stream.context)?);
        let wanted = if pool.memory_type == MemoryType::HOST {
            AllocationRequest::Host(size)
        } else {
            AllocationRequest::Device(size)
        };
        stream.wait_for_submit_queue()?;
        let (block, count) = reclaiming(context, wanted, |current| {
            let guard = stream.timeline().lock();
            match pool.allocate(current, stream.driver_stream(), size) {
                // The pool has taken all that the GPU had, and would keep it.
                Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => pool.trim(current, 0).and(Err(failure)),
                block => Ok((block?, guard.count)),
            }
        })?;
        let allocation = Self::new(context, block.region(), Backing::Pooled(heap.block(block, share)));
        allocation.usage.begin_at(stream.timeline().point(count));
        Ok(allocation)
    }
}

impl Span {
    /// Device memory that is there at once, for a graph.
    pub(crate) fn allocate_now(context: &ContextRef, size: u64) -> Result<Self> {
        let side = Heap::of(context)?.side_stream.get(context)?;
        let span = Self::allocate(&side, size)?;
        side.synchronize().map(|()| span)
    }

    /// The memory exists from now on, and the graph keeps it once its work has used it.
    #[cold]
    fn allocate_for_graph(stream: &StreamState, size: u64, may_reuse: bool) -> Result<Self> {
        if stream.driver_stream().is_legacy() {
            stream.check_not_capturing(&stream.context.driver.enter()?)?;
        }
        let Some(capture) = stream.capture()? else { return Self::allocate_now(&stream.context, size) };
        let (temporaries, level) = (capture.extra::<Temporaries>(), capture.level());
        let reused = may_reuse.then(|| temporaries.take(stream.id(), level, size)).flatten().map(Self::whole);
        let mut span = reused.map_or_else(|| Self::allocate_now(&stream.context, size), Ok)?;
        capture.note_allocated(span.usage());
        span.lease = Some(Arc::new(temporaries.lease(span.allocation.clone(), stream.id(), level)));
        span.part(0, size)
    }

    /// Device memory, in `stream`'s order.
    #[inline]
    pub(crate) fn allocate(stream: &StreamState, size: u64) -> Result<Self> {
        Self::allocate_on_device(stream, size, false)
    }

    /// For memory that the caller's own work fills. Other memory may be a graph's input, and so shares with no temporary.
    #[inline]
    pub(crate) fn allocate_result(stream: &StreamState, size: u64) -> Result<Self> {
        Self::allocate_on_device(stream, size, true)
    }

    fn allocate_on_device(stream: &StreamState, size: u64, is_result: bool) -> Result<Self> {
        let (context, heap) = (&stream.context, Heap::of(&stream.context)?);
        if size == 0 {
            return Ok(Allocation::new(context, Region::empty(MemoryType::DEVICE), Backing::Nothing).into());
        }
        if stream.may_be_captured() && stream.is_capturing(&context.driver.enter()?)? {
            return Self::allocate_for_graph(stream, size, is_result);
        }
        let Some(pool) = heap.pool else {
            let fits = |block: &DeviceBlock| block.is_like(MemoryType::DEVICE, size);
            let block =
                reusing(context, AllocationRequest::Device(size), fits, |current| DeviceBlock::new(current, size))?;
            let (region, block) = (block.region(), Arc::new(context.stalling(block, size)));
            return Ok(Allocation::lent(context, region, AccessScope::Peers, block).owning(size).into());
        };
        context.tracker.reclaim(Need::InStream(stream.id()))?;
        let Some(block) = heap.spares.take(stream.id(), size) else {
            return Allocation::from_pool(pool, None, stream, size).map(Self::from);
        };
        let allocation = Allocation::new(context, block.region(), Backing::Pooled(heap.block(block, None)));
        allocation.usage.begin_at(stream.timeline().latest());
        Ok(allocation.into())
    }

    pub(in crate::memory) fn allocate_pinned(context: &ContextRef, size: u64) -> Result<Self> {
        let (cache, rounded) = (&Heap::of(context)?.pinned, block_size(size));
        context.tracker.collect(None);
        let block = match cache.take(rounded) {
            Some(block) => block,
            None => {
                cache.release_if_large(&context.tracker);
                // Reclaiming can bring a block that fits back to the cache, where it stays while a stream is at work.
                let find = |current: &_| cache.take(rounded).map_or_else(|| HostBlock::new(current, rounded), Ok);
                reusing(
                    context,
                    AllocationRequest::Host(size),
                    |block: &HostBlock| block.region().size() == rounded,
                    find,
                )?
            }
        };
        let (region, cached) = (block.region(), Arc::new(cache.lend(block)));
        Ok(Allocation::lent(context, region.part(0, size)?, AccessScope::Everywhere, cached)
            .owning(region.size())
            .into())
    }
}
