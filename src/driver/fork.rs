//! Notices `fork` and `exit`. A child inherits CUDA's handles and our locks, but can use neither.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::types::{Result, ensure};

static FORKED: AtomicBool = AtomicBool::new(false);

/// Called when CUDA starts: a child that was forked before then may use it.
pub(super) fn watch() {
    extern "C" fn in_child() {
        if !FORKED.swap(true, Relaxed) {
            super::byte_lock::close_in_child();
        }
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the handler only uses atomics and closes a file, and the library is never unloaded.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

pub(crate) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the library is never unloaded.
    unsafe { libc::atexit(handler) };
}

#[inline]
pub(crate) fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

#[inline]
pub(crate) fn check_not_forked() -> Result<()> {
    ensure!(
        !is_forked(),
        FORKED,
        "this process was forked after CUDA had started, and CUDA does not survive a fork; \
         start a fresh process instead (multiprocessing's \"spawn\" method), or fork before using CUDA"
    );
    Ok(())
}
