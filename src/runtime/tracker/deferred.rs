//! An owner for a handle that a drop must not destroy. It puts the handle in the release queue instead.

use std::ops::Deref;

use super::collector::{Tracker, destroy_later};
use crate::driver;

pub(crate) struct Deferred<T: Send + 'static> {
    thing: Option<T>,
    /// For what stalls: its context's tracker, and its size.
    stalls: Option<(&'static Tracker, u64)>,
}

impl<T: Send> Deferred<T> {
    /// For what the driver waits for every stream to destroy, as with `cuMemFree` and `cuModuleUnload`.
    pub(crate) fn stalling(tracker: &'static Tracker, thing: T, size: u64) -> Self {
        Self { thing: Some(thing), stalls: Some((tracker, size)) }
    }

    /// For what belongs to no context, and waits for no stream. Any context's next allocation destroys it.
    pub(crate) fn unbound(thing: T) -> Self {
        Self { thing: Some(thing), stalls: None }
    }
}

impl<T: Send> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.thing.as_ref().expect("it is taken only by the drop")
    }
}

impl<T: Send> Drop for Deferred<T> {
    fn drop(&mut self) {
        match (self.thing.take(), self.stalls) {
            (Some(thing), Some((tracker, size))) if !driver::is_forked() => {
                tracker.release_stalling(Box::new(thing), size)
            }
            (Some(thing), None) if !driver::is_forked() => destroy_later(Box::new(thing)),
            (thing, _) => std::mem::forget(thing),
        }
    }
}
