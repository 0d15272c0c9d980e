//! Keeps NVRTC from taking the process's signals.
//!
//! Its first compilation replaces the handlers of SIGINT and SIGTERM with one that exits with the status 0, and later
//! puts them back with other flags. No option turns that off, so its import of `signal` is redirected.

use std::ffi::{c_int, c_void};
use std::path::Path;

extern "C" fn signal_but_for_termination(number: c_int, handler: libc::sighandler_t) -> libc::sighandler_t {
    match number {
        libc::SIGINT | libc::SIGTERM => libc::SIG_IGN,
        // SAFETY: it is the call that NVRTC was making.
        _ => unsafe { libc::signal(number, handler) },
    }
}

/// For a library that is loaded, and stays so. One that does not import `signal` needs nothing.
pub(super) fn keep_signals_from(library: &Path) {
    let replacement = signal_but_for_termination as *const c_void;
    // SAFETY: the replacement has the signature of `signal`, and this library is never unloaded.
    let replaced = plthook::ObjectFile::open_file(library).and_then(|it| unsafe { it.replace("signal", replacement) });
    replaced.into_iter().for_each(|mut replaced| replaced.discard());
}
