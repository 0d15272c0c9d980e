//! Memory that is mapped at several addresses. Work on any of them counts as work on them all.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::sync::Mutex;

#[derive(Default)]
pub(crate) struct Mirrors {
    mapped: Mutex<Mapped>,
    has_any: AtomicBool,
}

#[derive(Default)]
struct Mapped {
    /// By the physical memory's handle.
    all: HashMap<u64, Vec<Range<u64>>>,
    repeated: Vec<u64>,
}

/// One mapping, for as long as this lives.
pub(crate) struct Mirror(Arc<Mirrors>, u64, Range<u64>);

impl Mirrors {
    pub(crate) fn add(self: &Arc<Self>, memory: u64, addresses: Range<u64>) -> Mirror {
        self.change(memory, |places| places.push(addresses.clone()));
        Mirror(self.clone(), memory, addresses)
    }

    fn change(&self, memory: u64, change: impl FnOnce(&mut Vec<Range<u64>>)) {
        let Mapped { all, repeated } = &mut *self.mapped.lock();
        change(all.entry(memory).or_default());
        repeated.retain(|other| *other != memory);
        match all[&memory].len() {
            0 => drop(all.remove(&memory)),
            1 => {}
            _ => repeated.push(memory),
        }
        self.has_any.store(!repeated.is_empty(), Relaxed);
    }

    /// The least range that holds `range` and every other mapping of its memory.
    #[inline]
    pub(super) fn widen(&self, range: Range<u64>) -> Range<u64> {
        if !self.has_any.load(Relaxed) || range.is_empty() {
            return range;
        }
        let mapped = self.mapped.lock();
        let overlaps = |place: &Range<u64>| place.start < range.end && range.start < place.end;
        let groups = mapped.repeated.iter().map(|memory| &mapped.all[memory]);
        let places = groups.filter(|places| places.iter().any(overlaps)).flatten();
        places.fold(range.clone(), |all, place| all.start.min(place.start)..all.end.max(place.end))
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        if !crate::driver::is_forked() {
            self.0.change(self.1, |places| places.retain(|place| *place != self.2));
        }
    }
}
