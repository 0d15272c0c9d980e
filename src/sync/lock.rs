//! A mutex with a rank. A thread takes locks in rising rank, which debug builds check.
//!
//! It is a bare futex. A panic, which is caught at the C boundary, must not poison it, and a forked child must inherit
//! no queue of its parent's threads.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{Ordering, fence};
use std::time::Duration;

use rustix_futex_sync::{Condvar, MutexGuard};

pub(crate) trait Rank {
    const NUMBER: usize;
    #[cfg_attr(not(debug_assertions), expect(dead_code, reason = "only the check reads it"))]
    const NAME: &'static str;
}

/// The last rank, and the default: no other lock is taken while this one is held.
pub(crate) enum Leaf {}

impl Rank for Leaf {
    const NUMBER: usize = 31;
    const NAME: &'static str = "Leaf";
}

pub(crate) struct Mutex<T, R: Rank = Leaf>(rustix_futex_sync::Mutex<T>, PhantomData<fn() -> R>);

pub(crate) struct Guard<'a, T, R: Rank = Leaf>(MutexGuard<'a, T>, Held<R>);

#[cfg(debug_assertions)]
thread_local! {
    /// For each rank, its name and how many of its locks the thread holds.
    static HELD: std::cell::RefCell<[(&'static str, u32); Leaf::NUMBER + 1]> = const { std::cell::RefCell::new([("", 0); _]) };
}

/// Counts a lock as held by this thread. Release builds keep no count.
struct Held<R: Rank>(PhantomData<fn() -> R>);

impl<R: Rank> Held<R> {
    /// The thread may hold no lock of the rank `_forbidden`, or of a later one.
    #[inline(always)]
    fn new(_forbidden: usize) -> Self {
        #[cfg(debug_assertions)]
        HELD.with_borrow_mut(|held| {
            if let Some((outer, _)) = held.iter().skip(_forbidden).find(|(_, count)| *count > 0) {
                panic!("a lock of the rank {} is taken while one of the rank {outer} is held", R::NAME);
            }
            held[R::NUMBER] = (R::NAME, held[R::NUMBER].1 + 1);
        });
        Self(PhantomData)
    }
}

#[cfg(debug_assertions)]
impl<R: Rank> Drop for Held<R> {
    fn drop(&mut self) {
        HELD.with_borrow_mut(|held| held[R::NUMBER].1 -= 1);
    }
}

impl<T, R: Rank> Mutex<T, R> {
    pub(crate) const fn new(value: T) -> Self {
        Self(rustix_futex_sync::Mutex::new(value), PhantomData)
    }

    #[inline(always)]
    fn lock_before(&self, forbidden: usize) -> Guard<'_, T, R> {
        let held = Held::new(forbidden);
        Guard(self.0.lock(), held)
    }

    #[inline(always)]
    pub(crate) fn lock(&self) -> Guard<'_, T, R> {
        self.lock_before(R::NUMBER)
    }

    /// For one of several locks of the same rank, which every caller takes in the same order.
    pub(crate) fn lock_in_order(&self) -> Guard<'_, T, R> {
        self.lock_before(R::NUMBER + 1)
    }

    /// It never waits, so any lock may be held.
    pub(crate) fn try_lock(&self) -> Option<Guard<'_, T, R>> {
        Some(Guard(self.0.try_lock()?, Held::new(usize::MAX)))
    }

    /// If it is not, the caller sees all that its last holder did.
    #[inline(always)]
    pub(crate) fn is_locked(&self) -> bool {
        let is_locked = self.0.is_locked();
        fence(Ordering::Acquire);
        is_locked
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }
}

impl<T: Default, R: Rank> Default for Mutex<T, R> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T, R: Rank> Guard<'_, T, R> {
    /// Sleeps with the lock open, for as long as `condition` holds but no longer than `limit`.
    pub(crate) fn wait_while(self, signal: &Condvar, limit: Duration, condition: impl FnMut(&mut T) -> bool) -> Self {
        let Self(guard, held) = self;
        Self(signal.wait_timeout_while(guard, limit, condition).0, held)
    }
}

impl<T, R: Rank> Deref for Guard<'_, T, R> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, R: Rank> DerefMut for Guard<'_, T, R> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Declares ranks, the outermost first.
macro_rules! ranks {
    (@from $number:expr;) => {};
    (@from $number:expr; $(#[$doc:meta])* $name:ident, $($rest:tt)*) => {
        $(#[$doc])*
        pub(crate) enum $name {}

        impl Rank for $name {
            const NUMBER: usize = $number;
            const NAME: &'static str = stringify!($name);
        }

        ranks!(@from $number + 1; $($rest)*);
    };
    ($($all:tt)*) => { ranks!(@from 0; $($all)*); };
}
pub(crate) use ranks;

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    ranks! { Outer, Inner, }

    #[test]
    fn locks_are_taken_in_rising_rank() {
        let (outer, inner, leaf) = <(Mutex<(), Outer>, Mutex<(), Inner>, Mutex<()>)>::default();
        let (first, second) = (outer.lock(), inner.lock());
        drop((first, leaf.lock(), second));
        let _leaf = leaf.lock();
        assert!(outer.try_lock().is_some());
    }

    #[test]
    #[should_panic(expected = "rank Outer is taken while one of the rank Inner is held")]
    fn the_reverse_order_is_caught() {
        let (outer, inner) = <(Mutex<(), Outer>, Mutex<(), Inner>)>::default();
        let _both = (inner.lock(), outer.lock());
    }

    #[test]
    #[should_panic(expected = "rank Inner is taken while one of the rank Inner is held")]
    fn two_of_one_rank_need_an_agreed_order() {
        let [first, second, third] = <[Mutex<(), Inner>; 3]>::default();
        let _all = (first.lock(), second.lock_in_order(), third.lock());
    }
}
