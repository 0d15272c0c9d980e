//! Finds the buffer that a host address is in, so that the GPU can copy from it or to it directly.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use crate::driver::Region;
use crate::sync::Mutex;

/// Ranges can nest, since the same memory can be registered or wrapped twice.
struct Ranges {
    /// By host address, and then by the allocation's identity.
    all: BTreeMap<(u64, usize), (Region, Weak<dyn Any + Send + Sync>)>,
    /// No range that starts further below an address than this can hold it.
    longest: u64,
}

static RANGES: Mutex<Ranges> = Mutex::new(Ranges { all: BTreeMap::new(), longest: 0 });

fn key<A>(region: Region, allocation: &A) -> Option<(u64, usize)> {
    Some((region.host_address()?, std::ptr::from_ref(allocation).addr()))
}

pub(in crate::memory) fn insert<A: Any + Send + Sync>(region: Region, allocation: &Arc<A>) {
    if let Some(key) = key(region, &**allocation) {
        let mut ranges = RANGES.lock();
        ranges.all.insert(key, (region, Arc::downgrade(allocation) as _));
        ranges.longest = ranges.longest.max(region.size());
    }
}

pub(in crate::memory) fn remove<A>(region: Region, allocation: &A) {
    if let Some(key) = key(region, allocation) {
        RANGES.lock().all.remove(&key);
    }
}

/// The region that is exactly this host memory, and its allocation, if it lies within one.
pub(in crate::memory) fn find<A: Any + Send + Sync, T>(memory: &[T]) -> Option<(Region, Arc<A>)> {
    let (address, size) = (memory.as_ptr() as u64, size_of_val(memory) as u64);
    let ranges = RANGES.lock();
    let candidates = ranges.all.range((address.saturating_sub(ranges.longest), 0)..=(address, usize::MAX));
    let (region, allocation) = candidates.rev().find_map(|(_, (whole, allocation))| {
        let region = whole.part_on_host(address, size)?;
        Some((region, allocation.upgrade()?))
    })?;
    Some((region, allocation.downcast().ok()?))
}
