//! The callback that keeps a wrapped handle's owner alive.

use std::ffi::c_void;

pub(crate) type ReleaseFunc = Option<unsafe extern "C" fn(*mut c_void)>;

/// Calls the callback, if there is one, when dropped.
#[derive(Default)]
pub struct Owner {
    release: ReleaseFunc,
    user_data: usize,
}

impl Owner {
    /// # Safety
    /// `release` may be called once with `user_data`, on any thread.
    pub(crate) unsafe fn new(release: ReleaseFunc, user_data: *mut c_void) -> Self {
        Self { release, user_data: user_data.expose_provenance() }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // In a forked child the owner would destroy a handle of its parent's.
        if let Some(release) = self.release.filter(|_| !crate::driver::is_forked()) {
            // SAFETY: promised to `new`.
            unsafe { release(std::ptr::with_exposed_provenance_mut(self.user_data)) }
        }
    }
}
