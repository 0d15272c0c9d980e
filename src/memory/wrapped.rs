//! Memory that another library allocated.

use std::sync::Arc;

use super::access::Reach;
use super::allocation::{Allocation, Lender};
use super::{Buffer, Span};
use crate::driver::Region;
use crate::ffi::{Class, Owner};
use crate::runtime::{Context, Lease};
use crate::types::{MemoryType, Result};

impl Span {
    pub(crate) fn borrowed(lease: &Lease, address: u64, size: u64, read_only: bool, lender: Lender) -> Result<Self> {
        lease.sweep();
        let current = lease.driver.enter()?;
        let (region, is_protected) = if size == 0 {
            (Region::empty(MemoryType::DEVICE), false)
        } else {
            current.foreign_region(address, size)?
        };
        let mut allocation = Allocation::lent(lease, region, Reach::Own, lender);
        allocation.read_only = read_only || is_protected;
        Ok(allocation.into())
    }
}

impl Buffer {
    /// Borrows `size` bytes of device, pinned or managed memory at `address`, and never frees them.
    ///
    /// The driver is asked whether they lie in one allocation that `context` can use. They must stay allocated until
    /// `release` is called, which is when the last view is gone and the last work on them is done.
    pub fn new_wrapped(context: &Context, address: u64, size: u64, release: Owner) -> Result<Self> {
        Span::borrowed(&*context.state()?, address, size, false, Arc::new(release)).map(Self::origin)
    }
}
