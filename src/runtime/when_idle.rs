//! What the driver cannot do without waiting for every stream.

use std::ops::Deref;
use std::sync::Mutex;

use super::{Home, later};
use crate::driver;
use crate::types::Locking;

#[derive(Default)]
pub(super) struct IdleWork {
    /// Things whose destruction waits for every stream, and stalls every launch while it does.
    awaiting: Mutex<Vec<Box<dyn Send>>>,
    afterwards: Mutex<Vec<Box<dyn Send>>>,
}

/// Dropping it leaves the thing to the next call that may wait and finds all streams idle.
pub(crate) struct WhenIdle<T: Send + 'static>(&'static Home, Option<T>);

impl<T: Send> WhenIdle<T> {
    pub(crate) fn new(home: &'static Home, thing: T) -> Self {
        Self(home, Some(thing))
    }
}

impl<T: Send> Deref for WhenIdle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.as_ref().expect("it is taken only by the drop")
    }
}

impl<T: Send> Drop for WhenIdle<T> {
    fn drop(&mut self) {
        self.0.destroy_when_idle(self.1.take());
    }
}

impl Home {
    fn destroy_when_idle(&self, thing: impl Send + 'static) {
        if driver::is_forked() {
            return std::mem::forget(thing);
        }
        self.idle.awaiting.locked().push(Box::new(thing));
    }

    /// For what is destroyed while the streams are locked: `thing` may call the program back, so it goes afterwards.
    pub(crate) fn drop_after_idle(&self, thing: impl Send + 'static) {
        self.idle.afterwards.locked().push(Box::new(thing));
    }

    /// Sweeps, and if all our streams are idle, destroys what was waiting for that. Another library's
    /// streams can still make this wait, so it is for calls that may wait anyway, and never for a drop.
    pub(crate) fn sweep_deeply(&self) {
        self.sweep();
        self.release_orphans();
        let Ok(current) = self.driver.enter() else { return };
        current.destroy_discarded();
        later::destroy_dropped(&current);
        drop(current);
        // Taken first: anything added later may belong to work that the check below has missed.
        let mut waiting = std::mem::take(&mut *self.idle.awaiting.locked());
        if !waiting.is_empty() {
            self.if_idle(|| waiting.clear());
            self.idle.awaiting.locked().append(&mut waiting);
        }
        self.drop_afterwards();
    }

    fn drop_afterwards(&self) {
        let _afterwards = std::mem::take(&mut *self.idle.afterwards.locked());
    }

    /// Runs `work`, which waits for every stream, if all of ours are idle. Like `sweep_deeply`, it may wait and call back.
    pub(crate) fn if_idle<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let current = self.driver.enter().ok()?;
        let timelines = self.timelines(|_| true);
        // The gates stay locked meanwhile, or a stream could be blocked after it was found idle.
        let gates: Option<Vec<_>> =
            current.beside_captures(|| timelines.iter().map(|timeline| timeline.lock_if_idle(&current)).collect());
        let outcome = gates.as_ref().map(|_| {
            current.finish_discarding();
            work()
        });
        drop((gates, current));
        self.drop_afterwards();
        outcome
    }
}
