//! Memory that another library allocated.

use std::sync::Arc;

use super::Buffer;
use super::access::Reach;
use super::allocation::Allocation;
use crate::driver::Region;
use crate::ffi::{Class, Owner};
use crate::runtime::Context;
use crate::types::{MemoryType, Result};

impl Buffer {
    /// Borrows `size` bytes of device, pinned or managed memory at `address`, and never frees them.
    ///
    /// The driver is asked whether they lie in one allocation that `context` can use. They must stay allocated until
    /// `release` is called, which is when the last view is gone and the last work on them is done.
    pub fn new_wrapped(context: &Context, address: u64, size: u64, release: Owner) -> Result<Self> {
        let lease = context.state()?;
        lease.sweep();
        let current = lease.driver.enter()?;
        let (region, read_only) = if size == 0 {
            (Region::empty(MemoryType::DEVICE), false)
        } else {
            current.foreign_region(address, size)?
        };
        let mut allocation = Allocation::lent(&lease, region, Reach::Own, Arc::new(release));
        allocation.read_only = read_only;
        Ok(Self::origin(allocation.into()))
    }
}
