//! Keeps the process's exit from pulling NVRTC's static data from under a compilation.
//!
//! NVRTC registers its destructors while it compiles, so they would run before any `atexit` handler of ours. Only a
//! thread-local destructor of the thread that calls `exit` runs sooner still.

use std::ffi::{c_int, c_void};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use super::fork::at_exit;
use crate::types::{Result, ensure};

static IS_EXITING: AtomicBool = AtomicBool::new(false);
static COMPILING: AtomicU32 = AtomicU32::new(0);

extern "C" fn finish() {
    IS_EXITING.store(true, SeqCst);
    while COMPILING.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_millis(1));
    }
}

struct AtExit;

impl Drop for AtExit {
    fn drop(&mut self) {
        finish();
    }
}

/// To be called by the program's own thread. Any other than the main one ends without the process doing so.
pub(crate) extern "C" fn finish_compiling_at_exit() {
    thread_local!(static AT_EXIT: AtExit = const { AtExit });
    // SAFETY: neither takes anything.
    if unsafe { libc::gettid() == libc::getpid() } {
        let _ = AT_EXIT.try_with(|_| ());
    }
}

/// For a program that loads the library on its main thread, and compiles only on others.
#[used]
// SAFETY: the function only registers a thread-local destructor, which the C library allows at any time.
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = finish_compiling_at_exit;

/// From CUDA 12.8, NVRTC asks this now and then whether to give up.
pub(super) extern "C" fn is_exiting(_: *mut c_void, _: *mut c_void) -> c_int {
    IS_EXITING.load(SeqCst).into()
}

struct Compilation;

impl Drop for Compilation {
    fn drop(&mut self) {
        COMPILING.fetch_sub(1, SeqCst);
    }
}

/// Runs `work`, which the process's exit waits for. A result that the exit may have cut short is not returned.
pub(crate) fn compiling<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    extern "C" fn in_child() {
        COMPILING.store(0, SeqCst);
    }
    static WATCHING_FORK: Once = Once::new();
    static WATCHING_EXIT: Once = Once::new();
    // SAFETY: the handler only stores to an atomic, and the library is never unloaded.
    WATCHING_FORK.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    COMPILING.fetch_add(1, SeqCst);
    let _counted = Compilation;
    ensure!(!IS_EXITING.load(SeqCst), DEINITIALIZED, "the process is exiting");
    let outcome = work();
    WATCHING_EXIT.call_once(outlast_destructors);
    ensure!(!IS_EXITING.load(SeqCst), DEINITIALIZED, "the process is exiting");
    outcome
}

/// For an exit from another thread. Call it after a first compilation, by when NVRTC has registered most of its destructors.
pub(super) fn outlast_destructors() {
    at_exit(finish);
}
