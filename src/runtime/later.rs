//! An owner for what belongs to no context: pools, and the parts of virtual memory.
//!
//! Destroying those waits for no stream, but is a system call that a drop should not pay for. Any context's next
//! deep sweep does it, so they are not lost with a wrapped context.

use std::ops::Deref;
use std::sync::Mutex;

use crate::driver;
use crate::types::Locking;

static DROPPED: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());

pub(crate) struct Later<T: Send + 'static>(Option<T>);

impl<T: Send> Later<T> {
    pub(crate) fn new(thing: T) -> Self {
        Self(Some(thing))
    }
}

impl<T: Send> Deref for Later<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("it is taken only by the drop")
    }
}

impl<T: Send> Drop for Later<T> {
    fn drop(&mut self) {
        let thing = Box::new(self.0.take());
        if driver::is_forked() { std::mem::forget(thing) } else { DROPPED.locked().push(thing) }
    }
}

/// On return, all that was dropped before the call is gone, even if another thread had begun on it.
pub(super) fn destroy_dropped(_any_context: &driver::Current) {
    static DESTROYING: Mutex<()> = Mutex::new(());
    let _alone = DESTROYING.locked();
    let dropped = std::mem::take(&mut *DROPPED.locked());
    drop(dropped);
}
