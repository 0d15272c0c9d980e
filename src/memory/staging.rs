//! A bounded supply of pinned memory, for transfers to and from memory that is not pinned.

use std::sync::{Arc, Mutex};

use crate::driver::{Room, Slab, SpareEvents};
use crate::runtime::{Holdable, StreamId, StreamState};
use crate::types::{ErrorCode, Locking, Result};

/// With the copying threads' own memory, they stay under 64 MiB.
const MOST_SLABS: usize = 7;
/// A transfer in smaller pieces would be slower than one without staging.
pub(super) const SMALLEST_PIECE: u64 = 256 << 10;

#[derive(Default)]
pub(super) struct Staging {
    /// A slab is in use while a room or a stream has its `Arc`. With it is the stream that used it first since then.
    slabs: Mutex<Vec<(Arc<Slab>, StreamId)>>,
    pub(super) events: SpareEvents,
}

impl Holdable for Slab {}

impl Staging {
    /// Room for `wanted` bytes if there is, or else for fewer. It never waits for work.
    ///
    /// Streams share a slab only as a last resort, or a few bytes behind a held stream could keep each from its reset.
    pub(super) fn room(&self, stream: &StreamState, wanted: u64) -> Result<Option<Room>> {
        let (home, id) = (&stream.lease, stream.id());
        let in_own_slab = || self.existing_room(id, wanted, |slab, user| user == id && slab.spare() >= wanted);
        if let Some(room) = in_own_slab() {
            return Ok(Some(room));
        }
        home.sweep();
        if let Some(room) = in_own_slab() {
            return Ok(Some(room));
        }
        let mut slabs = self.slabs.locked();
        if slabs.len() < MOST_SLABS {
            let current = home.driver.enter()?;
            match current.beside_captures(|| Slab::new(&current)) {
                Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => {}
                slab => {
                    slabs.push((Arc::new(slab?), id));
                    return Ok(slabs.last().and_then(|(slab, _)| slab.claim(wanted)));
                }
            }
        }
        drop(slabs);
        Ok(self.existing_room(id, wanted, |slab, _| slab.spare() >= wanted.min(SMALLEST_PIECE)))
    }

    /// The first slabs are preferred, which keeps them in the caches and leaves the others whole.
    fn existing_room(&self, stream: StreamId, wanted: u64, suits: impl Fn(&Slab, StreamId) -> bool) -> Option<Room> {
        self.slabs.locked().iter_mut().find_map(|(slab, user)| {
            if let Some(unused) = Arc::get_mut(slab) {
                unused.reset();
                *user = stream;
            }
            suits(slab, *user).then(|| slab.claim(wanted))?
        })
    }

    pub(super) fn take_unused(&self) -> impl Sized {
        let slabs: Vec<_> = self.slabs.locked().extract_if(.., |(slab, _)| Arc::get_mut(slab).is_some()).collect();
        (slabs, self.events.take_all())
    }
}
