//! Where a context's ordinary memory comes from, how it goes back, and what is kept for reuse.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};

use super::pinned_cache::PinnedCache;
use super::pool_share::Share;
use super::spare::{Spare, Spares};
use super::staging::Staging;
use crate::driver::{self, Current, Pool, PoolBlock, PoolProperties};
use crate::runtime::{
    Caches, ContextRef, ContextState, InternalStream, KeepAlive, Need, Points, Release, Timeline, Usage,
};
use crate::sync::{Mutex, rank};
use crate::types::{DeviceAttribute, ErrorCode, MemOpType, MemPoolAttribute, Result, error};

pub(in crate::memory) struct Heap {
    context: &'static ContextState,
    /// `None` on a device without pools.
    pub(in crate::memory) pool: Option<&'static Pool>,
    pub(in crate::memory) spares: Spares,
    pub(in crate::memory) pinned: PinnedCache,
    pub(in crate::memory) staging: Staging,
    /// Carries transfers that must not wait for their own stream. It is given nothing that has to wait.
    pub(in crate::memory) side_stream: InternalStream,
    pools_take_mem_ops: OnceLock<bool>,
    /// Always idle: memory that every stream has finished with is freed on it.
    free_stream: driver::Stream,
}

/// Pools belong to devices and outlive contexts, so each device gets one, whatever contexts come and go.
fn pool_of(device: driver::Device, current: &Current) -> Result<Option<&'static Pool>> {
    static POOLS: Mutex<Vec<(driver::Device, &Pool)>, rank::Table> = Mutex::new(Vec::new());
    if device.attribute(DeviceAttribute::MEMORY_POOLS_SUPPORTED)? == 0 {
        return Ok(None);
    }
    let mut pools = POOLS.lock();
    if let Some((_, pool)) = pools.iter().find(|(owner, _)| *owner == device) {
        return Ok(Some(pool));
    }
    let pool = Pool::new(current, &PoolProperties::new(device))?;
    pool.set_attribute(current, MemPoolAttribute::RELEASE_THRESHOLD, u64::MAX)?;
    // Otherwise an allocation may wait for the stream that freed its memory, which the tracker would not know of.
    pool.set_attribute(current, MemPoolAttribute::REUSE_ALLOW_INTERNAL_DEPENDENCIES, 0)?;
    let pool = &*Box::leak(Box::new(pool));
    pools.push((device, pool));
    Ok(Some(pool))
}

impl Heap {
    pub(in crate::memory) fn of(context: &'static ContextState) -> Result<&'static Self> {
        context.driver.check_usable()?;
        if context.caches.get().is_none() {
            let current = context.driver.enter()?;
            let heap = Self {
                context,
                pool: pool_of(context.driver.device, &current)?,
                spares: Spares::default(),
                pinned: PinnedCache::default(),
                staging: Staging::default(),
                side_stream: InternalStream::default(),
                pools_take_mem_ops: OnceLock::new(),
                free_stream: driver::Stream::non_blocking(&current)?,
            };
            // If another thread was first, this one's is dropped.
            let _ = context.caches.set(Box::new(heap));
        }
        context
            .caches
            .get()
            .and_then(|heap| (&**heap as &dyn Any).downcast_ref())
            .ok_or_else(|| error!(INTERNAL, "the context has no heap"))
    }

    /// Driver 580 does not, and no attribute tells. A graph would find out only at its launch.
    pub(in crate::memory) fn pools_take_mem_ops(&self) -> Result<bool> {
        let (Some(pool), None) = (self.pool, self.pools_take_mem_ops.get()) else {
            return Ok(self.pools_take_mem_ops.get() == Some(&true));
        };
        let (current, stream) = (&self.context.driver.enter()?, &self.free_stream);
        let block = pool.allocate(current, stream, 4)?;
        let write = driver::MemOp::on_word(MemOpType::WRITE_VALUE_32, block.region(), 0, 0);
        let tried = stream.queue_mem_ops(current, &mut [write]);
        block.free(current, stream)?;
        let takes = match tried {
            Err(failure) if failure.code() == ErrorCode::INVALID_VALUE => Ok(false),
            tried => tried.map(|()| true),
        }?;
        Ok(*self.pools_take_mem_ops.get_or_init(|| takes))
    }

    /// For a block that no stream uses any more.
    fn free(&self, block: PoolBlock) -> Result<()> {
        let current = self.context.driver.enter()?;
        block.free(&current, &self.free_stream)
    }

    /// Like `free`, for a block whose pool may be destroyed next. The stream is idle, so the wait is no wait.
    pub(in crate::memory) fn free_completely(&self, block: PoolBlock) -> Result<()> {
        self.free(block)?;
        self.finish_frees(&self.context.driver.enter()?)
    }

    /// A pool lets go only of frees that the host has seen complete.
    pub(in crate::memory) fn finish_frees(&self, current: &Current) -> Result<()> {
        self.free_stream.synchronize(current)
    }
}

impl Caches for Heap {
    fn trim(&'static self, need: Need) -> Result<bool> {
        let tracker = &self.context.tracker;
        let is_clear = tracker.reclaim(need)?;
        for Spare { block, timeline } in self.spares.take_all() {
            self.block(block, None).release_after(([timeline.latest()].into_iter().collect(), Vec::new()));
        }
        // Until it can be freed, pinned memory is better off in the caches.
        if is_clear && need == Need::OutOfMemory || tracker.are_all_idle() {
            self.staging.release_unused(tracker);
            self.pinned.release_all(tracker);
        }
        let is_clear = tracker.reclaim(if is_clear { need } else { Need::Trim })? && is_clear;
        let current = self.context.driver.enter()?;
        self.finish_frees(&current)?;
        self.pool.map_or(Ok(()), |pool| pool.trim(&current, 0)).map(|()| is_clear)
    }
}

/// A block of a pool. Dropping it frees it at once, so no stream may be using it then.
pub(in crate::memory) struct Pooled {
    heap: &'static Heap,
    /// With a `MemoryPool` that it keeps: the driver crashes on a block that has outlived its pool.
    contents: Mutex<Option<(PoolBlock, Option<Arc<Share>>)>>,
}

/// A pool that has lost a block is leaked with it, since it cannot be destroyed safely.
pub(in crate::memory) fn unless_failed<T>(freed: Result<()>, pool: T) -> Option<T> {
    let pool = ManuallyDrop::new(pool);
    freed.ok().map(|()| ManuallyDrop::into_inner(pool))
}

impl Heap {
    pub(in crate::memory) fn block(&'static self, block: PoolBlock, pool: Option<Arc<Share>>) -> Pooled {
        Pooled { heap: self, contents: Mutex::new(Some((block, pool))) }
    }
}

impl Pooled {
    /// For a block that has no views any more.
    pub(in crate::memory) fn release(mut self, context: &ContextRef, usage: &mut Usage) {
        // A wrapped context may be destroyed before anything would free its spares.
        let is_spare = |(block, pool): &mut (_, Option<_>)| {
            pool.is_none() && context.is_primary() && Spares::is_worth_keeping(block)
        };
        let Some(timeline) = usage.only_stream().cloned() else { return self.release_after(usage.release_points()) };
        let Some((block, _)) = self.contents.get_mut().take_if(is_spare) else { return self.free_behind(&timeline) };
        // The block's next user then waits for any work that others have queued through the stream's handle.
        timeline.now();
        for Spare { block, timeline } in self.heap.spares.keep(Spare { block, timeline }) {
            self.heap.block(block, None).free_behind(&timeline);
        }
    }

    /// The usual case needs no event: the free goes into the one stream that used the block, behind the work.
    fn free_behind(mut self, timeline: &Arc<Timeline>) {
        let mut freed = None;
        timeline.free_if_available(|current, stream| {
            freed = self.contents.get_mut().take().map(|(block, pool)| (block.free(current, stream), pool));
        });
        match freed {
            // The pool is let go afterwards, since that looks at the stream too.
            Some((outcome, pool)) => {
                unless_failed(outcome, pool).flatten().iter().for_each(|pool| pool.frees.add_stream(timeline))
            }
            None => self.release_after(([timeline.now()].into_iter().collect(), Vec::new())),
        }
    }

    fn release_after(mut self, points: (Points, Vec<KeepAlive>)) {
        let size = self.contents.get_mut().as_ref().map_or(0, |(block, _)| block.region().size());
        let tracker = &self.heap.context.tracker;
        tracker.release(Release { size, free_on: Some(Self::free_on), ..Release::new(Arc::new(self), points) });
    }

    fn free_on(this: &dyn Any, current: &Current, stream: &driver::Stream) {
        if let Some((block, pool)) = this.downcast_ref::<Self>().and_then(|this| this.contents.lock().take()) {
            // Nothing will tell when this free has run, and destroying the pool before that would crash the driver.
            std::mem::forget(pool);
            let _ = block.free(current, stream);
        }
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        match self.contents.get_mut().take() {
            // A failure leaves nothing else to try, and nobody to tell.
            Some((block, None)) => drop(self.heap.free(block)),
            Some((block, pool)) => drop(unless_failed(self.heap.free_completely(block), pool)),
            None => {}
        }
    }
}
