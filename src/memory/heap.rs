//! Where a context's memory comes from, and how it goes back.

use std::sync::Mutex;

use super::staging::Staging;
use crate::driver::{self, Current, Pool, PoolBlock};
use crate::ffi::Class;
use crate::runtime::{Context, Home};
use crate::types::{DeviceAttribute, Locking, Result, StreamFlags, ensure, error};

pub(super) struct Heap {
    home: &'static Home,
    /// `None` on a device without pools.
    pub(super) pool: Option<Pool>,
    pub(super) staging: Staging,
    /// Always idle: memory that every stream has finished with is freed on it.
    free_stream: driver::Stream,
}

/// Pools belong to devices and outlive contexts, so each device gets one, whatever contexts come and go.
fn pool_of(device: driver::Device, current: &Current) -> Result<Option<Pool>> {
    static POOLS: Mutex<Vec<(driver::Device, Pool)>> = Mutex::new(Vec::new());
    if device.attribute(DeviceAttribute::MEMORY_POOLS_SUPPORTED)? == 0 {
        return Ok(None);
    }
    let mut pools = POOLS.locked();
    if let Some((_, pool)) = pools.iter().find(|(owner, _)| *owner == device) {
        return Ok(Some(*pool));
    }
    let pool = Pool::new(current)?;
    pools.push((device, pool));
    Ok(Some(pool))
}

impl Heap {
    pub(super) fn of(home: &'static Home) -> Result<&'static Self> {
        home.driver.check_usable()?;
        if home.heap.get().is_none() {
            let current = home.driver.enter()?;
            let pool = pool_of(home.driver.device, &current)?;
            let free_stream = driver::Stream::new(&current, StreamFlags::NON_BLOCKING.0 as u32, 0)?;
            // If another thread was first, this one's is dropped.
            let _ = home.heap.set(Box::new(Self { home, pool, staging: Staging::default(), free_stream }));
        }
        home.heap.get().and_then(|heap| heap.downcast_ref()).ok_or_else(|| error!(INTERNAL, "the context has no heap"))
    }

    /// For a block that no stream uses any more.
    pub(super) fn free(&self, block: PoolBlock) {
        if let Ok(current) = self.home.driver.enter() {
            // A failure leaves nothing else to try, and nobody to tell.
            let _ = current.beside_captures(|| block.free(&current, &self.free_stream));
        }
    }

    /// Gives the device memory that nothing uses back to the driver.
    pub(super) fn reclaim(&self) -> Result<()> {
        self.home.sweep_deeply();
        let current = self.home.driver.enter()?;
        // The pool lets go only of frees that the host has seen complete.
        current.beside_captures(|| self.free_stream.synchronize(&current))?;
        self.pool.map_or(Ok(()), |pool| pool.trim(&current))
    }
}

impl Context {
    /// Gives memory that is kept for reuse back to the driver. What unfinished work needs is left alone.
    pub fn trim(&self) -> Result<()> {
        let lease = self.state()?;
        let heap = Heap::of(&lease)?;
        lease.sweep();
        lease.destroy_when_idle(heap.staging.take_unused());
        heap.reclaim()
    }

    /// Lets work in this context use memory of `peer`, from now on. The other direction needs a call of its own.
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
            pool.share_with(&current, device)?;
        }
        lease.add_peer(&peer);
        Ok(())
    }
}
