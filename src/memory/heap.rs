//! Where a context's ordinary memory comes from, how it goes back, and what is kept for reuse.

use std::sync::{Arc, Mutex, OnceLock};

use super::Span;
use super::allocation::{Allocation, Backing, Lender};
use super::pinned::PinnedCache;
use super::reclaim::{Wanted, reclaiming};
use super::spare::{Spare, Spares};
use super::staging::Staging;
use crate::driver::{self, Current, DeviceBlock, Pool, PoolBlock, PoolProperties, Region, StridedKernel};
use crate::ffi::Class;
use crate::runtime::{Context, Home, Lease, SideStream, StreamState, Uses, WhenIdle};
use crate::types::{
    DeviceAttribute, ErrorCode, Locking, MemAccessFlags, MemOpType, MemPoolAttribute, MemoryType, Result, ensure, error,
};

pub(super) struct Heap {
    home: &'static Home,
    /// `None` on a device without pools.
    pool: Option<&'static Pool>,
    spares: Spares,
    pub(super) pinned: PinnedCache,
    pub(super) staging: Staging,
    /// Loaded by the first copy that needs it.
    pub(super) strided_kernel: OnceLock<WhenIdle<StridedKernel>>,
    /// Carries asynchronous transfers. It is given nothing that has to wait.
    side_stream: OnceLock<SideStream>,
    pools_take_mem_ops: OnceLock<bool>,
    /// Always idle: memory that every stream has finished with is freed on it.
    free_stream: driver::Stream,
}

/// Pools belong to devices and outlive contexts, so each device gets one, whatever contexts come and go.
fn pool_of(device: driver::Device, current: &Current) -> Result<Option<&'static Pool>> {
    static POOLS: Mutex<Vec<(driver::Device, &Pool)>> = Mutex::new(Vec::new());
    if device.attribute(DeviceAttribute::MEMORY_POOLS_SUPPORTED)? == 0 {
        return Ok(None);
    }
    let mut pools = POOLS.locked();
    if let Some((_, pool)) = pools.iter().find(|(owner, _)| *owner == device) {
        return Ok(Some(pool));
    }
    let pool = Pool::new(current, &PoolProperties::new(device))?;
    pool.set_attribute(current, MemPoolAttribute::RELEASE_THRESHOLD, u64::MAX)?;
    let pool = &*Box::leak(Box::new(pool));
    pools.push((device, pool));
    Ok(Some(pool))
}

impl Heap {
    pub(super) fn of(home: &'static Home) -> Result<&'static Self> {
        home.driver.check_usable()?;
        if home.heap.get().is_none() {
            let current = home.driver.enter()?;
            let heap = Self {
                home,
                pool: pool_of(home.driver.device, &current)?,
                spares: Spares::default(),
                pinned: PinnedCache::default(),
                staging: Staging::default(),
                strided_kernel: OnceLock::new(),
                side_stream: OnceLock::new(),
                pools_take_mem_ops: OnceLock::new(),
                free_stream: driver::Stream::non_blocking(&current)?,
            };
            // If another thread was first, this one's is dropped.
            let _ = home.heap.set(Box::new(heap));
        }
        home.heap.get().and_then(|heap| heap.downcast_ref()).ok_or_else(|| error!(INTERNAL, "the context has no heap"))
    }

    pub(super) fn side_stream(&self, lease: &Lease) -> Result<StreamState> {
        SideStream::once(&self.side_stream, lease, driver::Stream::non_blocking)
    }

    /// Driver 580 does not, and no attribute tells. A graph would find out only at its launch.
    pub(super) fn pools_take_mem_ops(&self) -> Result<bool> {
        let (Some(pool), None) = (self.pool, self.pools_take_mem_ops.get()) else {
            return Ok(self.pools_take_mem_ops.get() == Some(&true));
        };
        let (current, stream) = (&self.home.driver.enter()?, &self.free_stream);
        let takes = current.beside_captures(|| {
            let block = pool.allocate(current, stream, 4)?;
            let write = driver::MemOp::on_word(MemOpType::WRITE_VALUE_32, block.region(), 0, 0);
            let tried = stream.queue_mem_ops(current, &mut [write]);
            block.free(current, stream)?;
            match tried {
                Err(failure) if failure.code() == ErrorCode::INVALID_VALUE => Ok(false),
                tried => tried.map(|()| true),
            }
        })?;
        Ok(*self.pools_take_mem_ops.get_or_init(|| takes))
    }

    /// Allocates in `stream`'s order, from any pool.
    pub(super) fn allocate_from(
        &'static self,
        pool: &Pool,
        keeper: Option<Lender>,
        stream: &StreamState,
        size: u64,
    ) -> Result<Allocation> {
        let wanted = if pool.memory_type == MemoryType::HOST { Wanted::Host(size) } else { Wanted::Device(size) };
        let block = reclaiming(&stream.lease, wanted, |current| {
            let (_gate, stream) = stream.lock();
            pool.allocate(current, stream, size)
        })?;
        let allocation = Allocation::new(&stream.lease, block.region(), Backing::Pooled(self, block, keeper));
        allocation.uses.note(&stream.lease, stream);
        Ok(allocation)
    }

    /// For a block that has no views any more.
    pub(super) fn keep_spare(&'static self, lease: &Lease, block: PoolBlock, mut uses: Uses) {
        match uses.only_stream(lease).filter(|_| Spares::is_worth_keeping(&block)) {
            Some(stream) => {
                for Spare { block, mut uses, .. } in self.spares.keep(Spare { stream, block, uses }) {
                    Backing::Pooled(self, block, None).release(lease, &mut uses);
                }
            }
            None => Backing::Pooled(self, block, None).release(lease, &mut uses),
        }
    }

    /// For a block that no stream uses any more.
    pub(super) fn free(&self, block: PoolBlock) -> Result<()> {
        let current = self.home.driver.enter()?;
        current.beside_captures(|| block.free(&current, &self.free_stream))
    }

    /// Like `free`, for a block whose pool may be destroyed next. The stream is idle, so the wait is no wait.
    pub(super) fn free_completely(&self, block: PoolBlock) -> Result<()> {
        self.free(block)?;
        self.finish_frees(&self.home.driver.enter()?)
    }

    /// A pool lets go only of frees that the host has seen complete.
    pub(super) fn finish_frees(&self, current: &Current) -> Result<()> {
        current.beside_captures(|| self.free_stream.synchronize(current))
    }

    /// Gives the memory that nothing uses back to the driver. Returns whether no work was left to hold any.
    pub(super) fn trim(&'static self, lease: &Lease) -> Result<bool> {
        let others_hold_nothing = lease.sweep_other_contexts();
        let was_idle = lease.confirm_idle() && others_hold_nothing;
        // What this releases may become a spare.
        lease.sweep_deeply();
        for Spare { block, mut uses, .. } in self.spares.take_all() {
            Backing::Pooled(self, block, None).release_after_work(lease, &mut uses);
        }
        lease.if_idle(|| drop((self.staging.take_unused(), self.pinned.take_all())));
        let current = lease.driver.enter()?;
        self.finish_frees(&current)?;
        self.pool.map_or(Ok(()), |pool| pool.trim(&current, 0))?;
        Ok(was_idle)
    }
}

impl Span {
    /// Device memory that is there at once, for a graph.
    pub(crate) fn allocate_now(lease: &Lease, size: u64) -> Result<Self> {
        let side = Heap::of(lease)?.side_stream(lease)?;
        let span = Self::allocate(&side, size)?;
        lease.driver.enter()?.beside_captures(|| side.synchronize()).map(|()| span)
    }

    /// Device memory, in `stream`'s order.
    pub(crate) fn allocate(stream: &StreamState, size: u64) -> Result<Self> {
        let (lease, heap) = (&stream.lease, Heap::of(&stream.lease)?);
        if size == 0 {
            return Ok(Allocation::new(lease, Region::empty(MemoryType::DEVICE), Backing::Nothing).into());
        }
        stream.check_not_capturing(&lease.driver.enter()?)?;
        let Some(pool) = heap.pool else {
            // Without a pool, nothing is freed until a sweep finds every stream idle.
            lease.sweep_deeply();
            let block = reclaiming(lease, Wanted::Device(size), |current| DeviceBlock::new(current, size))?;
            return Ok(Self::lent(lease, block.region(), Arc::new(WhenIdle::new(lease, block))));
        };
        lease.sweep_to_allocate();
        let Some(Spare { block, uses, .. }) = heap.spares.take(stream.id(), size) else {
            return heap.allocate_from(pool, None, stream, size).map(Self::from);
        };
        let mut allocation = Allocation::new(lease, block.region(), Backing::Pooled(heap, block, None));
        allocation.uses = uses;
        Ok(allocation.into())
    }
}

impl Context {
    /// Gives memory that is kept for reuse back to the driver. What unfinished work needs is left alone, and so is
    /// all pinned memory while any stream is at work.
    pub fn trim(&self) -> Result<()> {
        let lease = self.state()?;
        Heap::of(&lease)?.trim(&lease).map(drop)
    }

    /// Lets work in this context use memory of `peer`, from now on. The other direction needs a call of its own.
    ///
    /// A `MemoryPool` or a `Mapping` has its own `set_access()` instead.
    pub fn enable_peer_access(&self, peer: &Context) -> Result<()> {
        let (lease, peer) = (self.state()?, peer.state()?);
        let current = lease.driver.enter()?;
        if lease.reaches(&peer) {
            return Ok(());
        }
        let (device, other) = (lease.driver.device, peer.driver.device);
        let (from, to) = (device.ordinal(), other.ordinal());
        ensure!(device.can_access(other)?, PEER_ACCESS_UNSUPPORTED, "device {from} cannot be a peer of device {to}");
        current.enable_peer_access(peer.driver)?;
        if let Some(pool) = Heap::of(&peer)?.pool {
            pool.set_access(&current, device, MemAccessFlags::READWRITE)?;
        }
        lease.add_peer(&peer);
        Ok(())
    }
}
