//! For what the driver makes only once, however often it is asked, and keeps no count of.

use std::ops::Deref;
use std::sync::{Arc, Weak};

use crate::sync::{Mutex, rank};
use crate::types::Result;

pub(in crate::memory) trait Shared: 'static {
    /// Gives it back to the driver, while nobody can ask for it again. What is returned is dropped after that.
    fn release(self) -> impl Sized;
}

pub(in crate::memory) struct Table<T>(Mutex<Vec<Weak<T>>, rank::Table>);

/// One user's share. The last one to go releases the thing.
pub(in crate::memory) struct Claim<T: Shared>(&'static Table<T>, Option<Arc<T>>);

impl<T: Shared> Table<T> {
    pub(in crate::memory) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// `choose` returns one of the things that exist, or a new one.
    pub(in crate::memory) fn claim(
        &'static self,
        choose: impl FnOnce(&[Arc<T>]) -> Result<Arc<T>>,
    ) -> Result<Claim<T>> {
        let mut table = self.0.lock();
        table.retain(|known| known.strong_count() > 0);
        let existing: Vec<_> = table.iter().filter_map(Weak::upgrade).collect();
        let chosen = choose(&existing)?;
        if !existing.iter().any(|known| Arc::ptr_eq(known, &chosen)) {
            table.push(Arc::downgrade(&chosen));
        }
        Ok(Claim(self, Some(chosen)))
    }
}

impl<T: Shared> Deref for Claim<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.as_deref().expect("it is taken only by the drop")
    }
}

impl<T: Shared> Drop for Claim<T> {
    fn drop(&mut self) {
        let table = self.0.0.lock();
        let leftovers = self.1.take().and_then(Arc::into_inner).map(T::release);
        drop((table, leftovers));
    }
}
