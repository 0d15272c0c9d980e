//! An object's state, which any thread may close while others are using it.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use glib::prelude::*;

use super::Class;
use crate::sync::Mutex;

const OPEN: usize = 1;
const BORROW: usize = 2;

/// Filled once. Closing never waits: the value is dropped by the closer, or else by the last borrower.
pub(crate) struct Slot<T> {
    /// `OPEN`, plus `BORROW` for each borrower.
    users: AtomicUsize,
    filled: AtomicBool,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: the value is shared only as `&T`, and is dropped by one thread after all borrows have ended.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { users: AtomicUsize::new(0), filled: AtomicBool::new(false), value: UnsafeCell::new(None) }
    }
}

impl<T> Slot<T> {
    pub(crate) fn fill(&self, value: T) {
        if !self.filled.swap(true, Relaxed) {
            // SAFETY: only the first filler gets here, and nobody else touches the value before `OPEN` is set.
            unsafe { *self.value.get() = Some(value) };
            self.users.store(OPEN, Release);
        }
    }

    pub(crate) fn was_filled(&self) -> bool {
        self.filled.load(Relaxed)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.users.load(Relaxed) & OPEN != 0
    }

    #[inline(always)]
    pub(crate) fn borrow(&self) -> Option<Borrowed<'_, T>> {
        let joined = self.users.fetch_update(Acquire, Relaxed, |users| (users & OPEN != 0).then_some(users + BORROW));
        joined.ok().map(|_| Borrowed(self))
    }

    /// Returns whether this call was the one that closed it.
    pub(crate) fn close(&self) -> bool {
        let before = self.users.fetch_and(!OPEN, AcqRel);
        if before == OPEN {
            // SAFETY: we took `users` to zero.
            unsafe { self.empty() };
        }
        before & OPEN != 0
    }

    /// # Safety
    /// The caller took `users` to zero. That happens once, since nothing raises it from there.
    #[cold]
    unsafe fn empty(&self) {
        // SAFETY: there is no borrower, and there can be no new one.
        drop(unsafe { (*self.value.get()).take() });
    }
}

pub(crate) struct Borrowed<'a, T>(&'a Slot<T>);

/// Objects that stand for one thing, so that their borrowers count together. It has the addresses of their counts.
#[derive(Default)]
pub(crate) struct SlotGroup(Mutex<Vec<usize>>);

impl SlotGroup {
    /// It takes no reference, since that can call into an interpreter, and `borrowers` is called under locks.
    pub(crate) fn add(self: Arc<Self>, object: &(impl Class + Send + Sync)) {
        let users = object.slot().users.as_ptr() as usize;
        self.0.lock().push(users);
        object.add_weak_ref_notify(move || self.0.lock().retain(|other| *other != users));
    }

    /// Whoever begins to borrow afterwards sees all that this thread has done.
    pub(crate) fn borrowers(&self) -> usize {
        // SAFETY: an object leaves the list as it is disposed of, before it is freed, and the list is locked.
        let count = |users: &usize| unsafe { AtomicUsize::from_ptr(*users as *mut usize) }.fetch_add(0, AcqRel);
        self.0.lock().iter().map(|users| count(users) / BORROW).sum()
    }
}

impl<T> Deref for Borrowed<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the slot was open when this borrow began, and is not emptied before it ends.
        unsafe { (*self.0.value.get()).as_ref().unwrap_unchecked() }
    }
}

impl<T> Drop for Borrowed<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.users.fetch_sub(BORROW, AcqRel) == BORROW {
            // SAFETY: we took `users` to zero.
            unsafe { self.0.empty() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_borrower_drops_a_closed_value() {
        let (slot, value) = (Slot::default(), Arc::new(7));
        slot.fill(value.clone());
        let borrowed = slot.borrow().unwrap();
        assert!(slot.close() && !slot.close() && slot.borrow().is_none());
        assert_eq!((**borrowed, Arc::strong_count(&value)), (7, 2));
        drop(borrowed);
        assert_eq!(Arc::strong_count(&value), 1);
    }

    #[test]
    fn closing_races_with_borrowing() {
        for _ in 0..300 {
            let (slot, value) = (Slot::default(), Arc::new(7));
            slot.fill(value.clone());
            std::thread::scope(|scope| {
                for _ in 0..2 {
                    scope.spawn(|| (0..500).map_while(|_| slot.borrow()).for_each(|seen| assert_eq!(**seen, 7)));
                }
                scope.spawn(|| slot.close());
            });
            assert_eq!(Arc::strong_count(&value), 1);
        }
    }
}
