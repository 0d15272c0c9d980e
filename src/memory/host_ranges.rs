//! Finds the buffer that a host address is in, so that the GPU can copy from it or to it directly.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use super::Span;
use super::allocation::Allocation;
use crate::driver::Region;
use crate::types::Locking;

/// Ranges can nest, since the same memory can be registered or wrapped twice.
struct Ranges {
    /// By host address, and then by the allocation's identity.
    all: BTreeMap<(u64, usize), (Region, Weak<Allocation>)>,
    /// No range that starts further below an address than this can hold it.
    longest: u64,
}

static RANGES: Mutex<Ranges> = Mutex::new(Ranges { all: BTreeMap::new(), longest: 0 });

fn key(allocation: &Allocation) -> Option<(u64, usize)> {
    Some((allocation.region.host_address()?, std::ptr::from_ref(allocation) as usize))
}

pub(super) fn insert(allocation: &Arc<Allocation>) {
    if let Some(key) = key(allocation) {
        let mut ranges = RANGES.locked();
        ranges.all.insert(key, (allocation.region, Arc::downgrade(allocation)));
        ranges.longest = ranges.longest.max(allocation.region.size());
    }
}

pub(super) fn remove(allocation: &Allocation) {
    if let Some(key) = key(allocation) {
        RANGES.locked().all.remove(&key);
    }
}

/// The span that is exactly this host memory, if it lies within one buffer.
pub(super) fn find<T>(memory: &[T]) -> Option<Span> {
    let (address, size) = (memory.as_ptr() as u64, size_of_val(memory) as u64);
    let ranges = RANGES.locked();
    let candidates = ranges.all.range((address.saturating_sub(ranges.longest), 0)..=(address, usize::MAX));
    candidates.rev().find_map(|(_, (whole, allocation))| {
        let region = whole.part_on_host(address, size)?;
        Some(Span { region, ..Span::whole(allocation.upgrade()?) })
    })
}
