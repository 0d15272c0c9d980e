//! The calls of `Context` that are about its memory.

use super::storage::heap::Heap;
use crate::ffi::Class;
use crate::runtime::{Context, Need};
use crate::types::{MemAccessFlags, Result, ensure};

impl Context {
    /// Gives memory that is kept for reuse back to the driver. What unfinished work needs is left alone, and so is
    /// all pinned memory while any stream is at work.
    ///
    /// Calls: cuMemPoolTrimTo, cuMemFreeHost
    pub fn trim(&self) -> Result<()> {
        let context = self.state()?;
        Heap::of(&context)?;
        context.others().iter().for_each(|other| other.tracker.collect_all());
        context.finish_wrapped_contexts();
        context.trim(Need::Trim).map(drop)
    }

    /// Lets work in this context use memory of `peer`, from now on. The other direction needs a call of its own.
    ///
    /// A `MemoryPool` or a `Mapping` has its own `set_access()` instead.
    ///
    /// @peer: the context that has the memory
    /// Calls: cuCtxEnablePeerAccess
    pub fn enable_peer_access(&self, peer: &Context) -> Result<()> {
        let (context, peer) = (self.state()?, peer.state()?);
        let current = context.driver.enter()?;
        if context.reaches(&peer) {
            return Ok(());
        }
        let (device, other) = (context.driver.device, peer.driver.device);
        let (from, to) = (device.ordinal(), other.ordinal());
        ensure!(device.can_access(other)?, PEER_ACCESS_UNSUPPORTED, "device {from} cannot be a peer of device {to}");
        current.enable_peer_access(peer.driver)?;
        if let Some(pool) = Heap::of(&peer)?.pool {
            pool.set_access(&current, device, MemAccessFlags::READWRITE)?;
        }
        context.add_peer(&peer);
        Ok(())
    }
}
