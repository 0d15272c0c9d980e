//! A bounded supply of pinned memory, for transfers to and from memory that is not pinned.

use std::sync::Arc;

use crate::driver::{Slab, SlabRegion, SpareEvents};
use crate::runtime::{StreamId, StreamState, Tracker};
use crate::sync::{Mutex, rank};
use crate::types::{ErrorCode, Result};

/// With the copying threads' own memory, they stay under 64 MiB.
const MOST_SLABS: usize = 7;
/// A transfer in smaller pieces would be slower than one without staging.
pub(in crate::memory) const SMALLEST_PIECE: u64 = 256 << 10;

#[derive(Default)]
pub(in crate::memory) struct Staging {
    /// A slab is in use while a room or the release queue has its `Arc`. With it is the stream that used it first since then.
    slabs: Mutex<Vec<(Arc<Slab>, StreamId)>, rank::Table>,
    pub(in crate::memory) events: SpareEvents,
}

impl Staging {
    /// Room for `wanted` bytes if there is, or else for fewer. It never waits for work.
    ///
    /// Streams share a slab only as a last resort, or a few bytes behind a held stream could keep each from its reset.
    pub(in crate::memory) fn room(&self, stream: &StreamState, wanted: u64) -> Result<Option<SlabRegion>> {
        let (context, id) = (&stream.context, stream.id());
        let in_own_slab = || self.existing_room(id, wanted, |slab, user| user == id && slab.spare() >= wanted);
        if let Some(room) = in_own_slab() {
            return Ok(Some(room));
        }
        stream.collect();
        if let Some(room) = in_own_slab() {
            return Ok(Some(room));
        }
        let mut slabs = self.slabs.lock();
        if slabs.len() < MOST_SLABS {
            let current = context.driver.enter()?;
            match Slab::new(&current) {
                Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => {}
                slab => {
                    slabs.push((Arc::new(slab?), id));
                    return Ok(slabs.last().and_then(|(slab, _)| slab.claim(wanted)));
                }
            }
        }
        drop(slabs);
        context.tracker.collect_all();
        Ok(self.existing_room(id, wanted, |slab, _| slab.spare() >= wanted.min(SMALLEST_PIECE)))
    }

    /// The first slabs are preferred, which keeps them in the caches and leaves the others whole.
    fn existing_room(
        &self,
        stream: StreamId,
        wanted: u64,
        suits: impl Fn(&Slab, StreamId) -> bool,
    ) -> Option<SlabRegion> {
        self.slabs.lock().iter_mut().find_map(|(slab, user)| {
            if let Some(unused) = Arc::get_mut(slab) {
                unused.reset();
                *user = stream;
            }
            suits(slab, *user).then(|| slab.claim(wanted))?
        })
    }

    pub(in crate::memory) fn release_unused(&self, tracker: &Tracker) {
        let slabs: Vec<_> = self.slabs.lock().extract_if(.., |(slab, _)| Arc::get_mut(slab).is_some()).collect();
        slabs.into_iter().for_each(|(slab, _)| tracker.release_stalling(Box::new(slab), Slab::SIZE));
        drop(self.events.take_all());
    }
}
