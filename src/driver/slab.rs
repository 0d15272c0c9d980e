//! Pinned memory that transfers are staged in, one behind another.

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Current, HostBlock, Region, copy_pool};
use crate::types::Result;

/// Dropping it waits for every stream.
pub(crate) struct Slab {
    block: HostBlock,
    used: AtomicU64,
}

/// Bytes of a slab, which nobody else gets until the slab is reset.
pub(crate) struct SlabRegion {
    slab: Arc<Slab>,
    region: Region,
}

impl Slab {
    /// With smaller pieces, a long download runs at half the speed of the bus.
    pub(crate) const SIZE: u64 = 8 << 20;
    const ALIGNMENT: u64 = 256;

    pub(crate) fn new(current: &Current) -> Result<Self> {
        Ok(Self { block: HostBlock::new(current, Self::SIZE)?, used: AtomicU64::new(0) })
    }

    pub(crate) fn spare(&self) -> u64 {
        Self::SIZE - self.used.load(Relaxed)
    }

    /// As many of the `wanted` bytes as there is room for, if that is any.
    pub(crate) fn claim(self: &Arc<Self>, wanted: u64) -> Option<SlabRegion> {
        let padded = wanted.min(Self::SIZE).next_multiple_of(Self::ALIGNMENT);
        let claim = |used: u64| (used < Self::SIZE).then(|| Self::SIZE.min(used + padded));
        let offset = self.used.fetch_update(Relaxed, Relaxed, claim).ok()?;
        let region = self.block.region().part(offset, wanted.min(Self::SIZE - offset)).ok()?;
        Some(SlabRegion { slab: self.clone(), region })
    }

    pub(crate) fn reset(&mut self) {
        *self.used.get_mut() = 0;
    }
}

impl SlabRegion {
    pub(crate) fn region(&self) -> Region {
        self.region
    }

    /// Fills the room from the start of `bytes`, one piece of a transfer of `total`, and returns the rest of them.
    pub(crate) fn fill<'a>(&mut self, bytes: &'a [u8], total: usize) -> &'a [u8] {
        let (piece, rest) = bytes.split_at(bytes.len().min(self.region.size as usize));
        // SAFETY: the piece fits in the room, which the atomic update gave to us alone.
        let space = unsafe { std::slice::from_raw_parts_mut(self.region.host as *mut MaybeUninit<u8>, piece.len()) };
        copy_pool::copy_in(space, piece, total);
        rest
    }

    /// For a stream to hold while its work uses the room.
    pub(crate) fn into_slab(self) -> Arc<Slab> {
        self.slab
    }
}
