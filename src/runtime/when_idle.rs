//! An owner for what the driver cannot destroy without waiting for every stream.

use std::ops::Deref;

use super::Home;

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
