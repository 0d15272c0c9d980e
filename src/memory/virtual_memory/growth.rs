//! The mappings behind a buffer that grows in place.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::mapped::Mapped;
use crate::driver;
use crate::memory::storage::reclaim::{AllocationRequest, reclaiming};
use crate::runtime::{ContextRef, Deferred};
use crate::sync::{Mutex, rank};
use crate::types::{MemAccessFlags, Result, ensure};

pub(in crate::memory) struct Growth {
    addresses: Deferred<Arc<driver::Reservation>>,
    /// They follow one another from offset 0.
    mappings: Mutex<Vec<Arc<Mapped>>, rank::Growth>,
    unit: u64,
    max_size: u64,
    size: AtomicU64,
}

fn end_of(mappings: &[Arc<Mapped>]) -> u64 {
    mappings.last().map_or(0, |last| last.offsets().end)
}

impl Growth {
    pub(in crate::memory) fn new(addresses: Deferred<Arc<driver::Reservation>>, unit: u64, max_size: u64) -> Self {
        Self { addresses, mappings: Mutex::default(), unit, max_size, size: AtomicU64::new(0) }
    }

    pub(in crate::memory) fn size(&self) -> u64 {
        self.size.load(Acquire)
    }

    /// Returns whether it had fewer than `size` bytes.
    pub(in crate::memory) fn grow(&self, context: &ContextRef, size: u64) -> Result<bool> {
        let max_size = self.max_size;
        ensure!(size <= max_size, INVALID_VALUE, "{size} bytes are more than the buffer's max_size of {max_size}");
        let (needed, mapped) = (size.next_multiple_of(self.unit), end_of(&self.mappings.lock()));
        if needed > mapped {
            // The lock is taken for each attempt, since reclaiming between them can call the program back.
            reclaiming(context, AllocationRequest::Device(needed - mapped), |current| {
                let mut mappings = self.mappings.lock();
                let end = end_of(&mappings);
                if needed > end {
                    let memory = Arc::new(driver::Physical::new(current, needed - end, 0)?);
                    mappings.push(Mapped::new(context, &self.addresses, end, &memory, MemAccessFlags::READWRITE)?);
                }
                Ok(())
            })?;
        }
        Ok(self.size.fetch_max(size, Release) < size)
    }
}
