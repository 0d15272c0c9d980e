//! A bounded supply of pinned memory, for transfers to and from memory that is not pinned.

use std::sync::{Arc, Mutex};

use crate::driver::{Current, Event, Room, Slab};
use crate::runtime::{Holdable, Home};
use crate::types::{ErrorCode, EventFlags, Locking, Result};

/// 64 MiB in all.
const MOST_SLABS: usize = 8;

#[derive(Default)]
pub(super) struct Staging {
    /// A slab is in use while a room or a stream has its `Arc`.
    slabs: Mutex<Vec<Arc<Slab>>>,
    /// Kept because making one can wait for another thread's launch.
    events: Mutex<Vec<Event>>,
}

impl Holdable for Slab {}

impl Staging {
    /// Room for `wanted` bytes if there is, or else for fewer. It never waits for work.
    pub(super) fn room(&self, home: &'static Home, wanted: u64) -> Result<Option<Room>> {
        if let Some(room) = self.existing_room(wanted, wanted) {
            return Ok(Some(room));
        }
        home.sweep();
        if let Some(room) = self.existing_room(wanted, wanted) {
            return Ok(Some(room));
        }
        let mut slabs = self.slabs.locked();
        if slabs.len() < MOST_SLABS {
            let current = home.driver.enter()?;
            match current.beside_captures(|| Slab::new(&current)) {
                Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => {}
                slab => {
                    slabs.push(Arc::new(slab?));
                    return Ok(slabs.last().and_then(|slab| slab.claim(wanted)));
                }
            }
        }
        drop(slabs);
        Ok(self.existing_room(wanted, 1))
    }

    /// The first slabs are preferred, which keeps them in the caches and leaves the others whole.
    fn existing_room(&self, wanted: u64, at_least: u64) -> Option<Room> {
        self.slabs.locked().iter_mut().find_map(|slab| {
            Arc::get_mut(slab).map(Slab::reset);
            (slab.spare() >= at_least).then(|| slab.claim(wanted))?
        })
    }

    pub(super) fn take_event(&self, current: &Current) -> Result<Event> {
        let spare = self.events.locked().pop();
        spare.map_or_else(|| Event::new(current, EventFlags::DISABLE_TIMING.0 as u32), Ok)
    }

    pub(super) fn return_event(&self, event: Event) {
        self.events.locked().push(event);
    }

    pub(super) fn take_unused(&self) -> impl Sized {
        let slabs: Vec<_> = self.slabs.locked().extract_if(.., |slab| Arc::get_mut(slab).is_some()).collect();
        (slabs, std::mem::take(&mut *self.events.locked()))
    }
}
