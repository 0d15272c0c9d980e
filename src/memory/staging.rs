//! A bounded supply of pinned slabs, which let an upload return before the stream gets to it.

use std::sync::{Arc, Mutex};

use crate::driver::{Context, Slab};
use crate::runtime::Holdable;
use crate::types::{ErrorCode, Locking, Result};

/// 64 MiB in all.
const MOST_SLABS: usize = 32;

#[derive(Default)]
pub(super) struct Staging(Mutex<Vec<Arc<Slab>>>);

impl Holdable for Slab {}

impl Staging {
    /// The slab that was handed out last, which small uploads share.
    pub(super) fn latest(&self) -> Option<Arc<Slab>> {
        self.0.locked().last().cloned()
    }

    /// An empty slab, unless queued uploads hold all that there may be. Streams hold a slab by its `Arc`.
    pub(super) fn empty_slab(&self, context: &'static Context) -> Result<Option<Arc<Slab>>> {
        let mut slabs = self.0.locked();
        if let Some(index) = slabs.iter_mut().position(|slab| Arc::get_mut(slab).map(Slab::reset).is_some()) {
            slabs[index..].rotate_left(1);
        } else if slabs.len() < MOST_SLABS {
            match Slab::new(&context.enter()?) {
                Err(error) if error.code() == ErrorCode::OUT_OF_MEMORY => return Ok(None),
                slab => slabs.push(Arc::new(slab?)),
            }
        } else {
            return Ok(None);
        }
        Ok(slabs.last().cloned())
    }

    pub(super) fn take_unused(&self) -> Vec<Arc<Slab>> {
        self.0.locked().extract_if(.., |slab| Arc::get_mut(slab).is_some()).collect()
    }
}
