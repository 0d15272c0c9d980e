//! Locking that cannot panic. A panic is caught at the C boundary, and must not disable the lock for good.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

pub(crate) trait Locking<T> {
    fn locked(&self) -> MutexGuard<'_, T>;
    fn locked_if_free(&self) -> Option<MutexGuard<'_, T>>;
}

impl<T> Locking<T> for Mutex<T> {
    #[inline]
    fn locked(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn locked_if_free(&self) -> Option<MutexGuard<'_, T>> {
        match self.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}
