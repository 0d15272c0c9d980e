//! A buffer that grows in place, by mapping more memory behind its end.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

use glib::prelude::ObjectExt;

use super::mapping::Mapped;
use super::physical::granularity;
use super::reclaim::{Wanted, reclaiming};
use super::reservation::reserve;
use super::{Buffer, Span};
use crate::driver;
use crate::ffi::Class;
use crate::runtime::{Context, Holding, Later, Lease};
use crate::types::{Locking, MemAccessFlags, MemAllocationGranularityFlags, Result, ensure, error};

pub(super) struct Growth {
    addresses: Later<Arc<driver::Reservation>>,
    /// They follow one another from offset 0.
    mappings: Mutex<Vec<Arc<Mapped>>>,
    unit: u64,
    max_size: u64,
    size: AtomicU64,
}

fn end_of(mappings: &[Arc<Mapped>]) -> u64 {
    mappings.last().map_or(0, |last| last.offsets().end)
}

impl Growth {
    pub(super) fn size(&self) -> u64 {
        self.size.load(Acquire)
    }

    /// Returns whether it had fewer than `size` bytes.
    fn grow(&self, lease: &Lease, size: u64) -> Result<bool> {
        let max_size = self.max_size;
        ensure!(size <= max_size, INVALID_VALUE, "{size} bytes are more than the buffer's max_size of {max_size}");
        let (needed, mapped) = (size.next_multiple_of(self.unit), end_of(&self.mappings.locked()));
        if needed > mapped {
            // The lock is taken for each attempt, since reclaiming between them can call the program back.
            reclaiming(lease, Wanted::Device(needed - mapped), |current| {
                let mut mappings = self.mappings.locked();
                let end = end_of(&mappings);
                if needed > end {
                    let memory = Arc::new(driver::Physical::new(current, needed - end, 0)?);
                    mappings.push(Mapped::new(lease, &self.addresses, end, &memory, MemAccessFlags::READWRITE)?);
                }
                Ok(())
            })?;
        }
        Ok(self.size.fetch_max(size, Release) < size)
    }
}

impl Buffer {
    /// Allocates `size` bytes, not cleared, that `grow()` can extend to `max_size` without moving them.
    ///
    /// Only addresses are set aside for the rest, so `max_size` can be generous. Only `context` can use the buffer.
    pub fn new_growable(context: &Context, size: u64, max_size: u64) -> Result<Self> {
        let lease = context.state()?;
        let unit = granularity(&lease, MemAllocationGranularityFlags::RECOMMENDED)?;
        let reserved = max_size.checked_next_multiple_of(unit);
        let reserved = reserved.ok_or_else(|| error!(OUT_OF_MEMORY, "there are no {max_size} bytes of addresses"))?;
        let addresses = reserve(&lease, reserved, 0)?;
        let growth = Growth { addresses, mappings: Mutex::default(), unit, max_size, size: AtomicU64::new(0) };
        growth.grow(&lease, size)?;
        let region = growth.addresses.region().part(0, max_size)?;
        Ok(Self::origin(Span::private(&lease, region, Arc::new(growth))))
    }

    /// Makes a buffer from `new_growable()` at least `size` bytes long. Its address and its bytes stay.
    ///
    /// Queued work is not disturbed, and views that were made earlier keep their size.
    pub fn grow(&self, size: u64) -> Result<()> {
        let state = self.state()?;
        state.lease().driver.check_usable()?;
        let growth = state.growth();
        let growth =
            growth.ok_or_else(|| error!(INVALID_VALUE, "only a buffer that new_growable() returned can grow"))?;
        if growth.grow(state.lease(), size)? {
            self.notify("size");
        }
        Ok(())
    }
}
