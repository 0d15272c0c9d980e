//! The callback that keeps a wrapped handle's owner alive.

use std::cell::Cell;
use std::ffi::c_void;

use cudagst_sys::ReleaseFunc;

use crate::sync::Workers;

static CALLERS: Workers = Workers::new("cudagst-owner");

thread_local! {
    static CLOSING: Cell<bool> = const { Cell::new(false) };
    static OFFLOADS_CALLBACKS: Cell<bool> = const { Cell::new(false) };
}

/// Calls the callback, if there is one, when dropped.
#[derive(Default)]
pub struct Owner {
    release: ReleaseFunc,
    user_data: usize,
}

/// An `Owner` whose callback may come from a thread of the library's at any time, which only C can bear.
pub struct NativeOwner {
    pub(crate) _owner: Owner,
}

/// An interpreter's callback is code that was made at run time.
fn is_compiled(function: *const c_void) -> bool {
    // SAFETY: `dladdr` only fills the structure, which may start as zeros.
    unsafe { libc::dladdr(function, &mut std::mem::zeroed()) != 0 }
}

/// Before 3.14, a Python that is exiting ends any other thread that wants its lock, by unwinding it. That would abort
/// the process at our first `catch_unwind`, so the thread stays here instead.
///
/// # Safety
/// `release` may be called with `user_data`.
unsafe fn call_or_park(release: unsafe extern "C" fn(*mut c_void), user_data: *mut c_void) {
    struct ParkOnUnwind;
    impl Drop for ParkOnUnwind {
        fn drop(&mut self) {
            loop {
                std::thread::sleep(std::time::Duration::MAX);
            }
        }
    }
    let park = ParkOnUnwind;
    // SAFETY: the two conventions differ only in whether the call may unwind.
    unsafe {
        let release: unsafe extern "C-unwind" fn(*mut c_void) = std::mem::transmute(release);
        release(user_data);
    }
    std::mem::forget(park);
}

impl Owner {
    /// # Safety
    /// `release` may be called once with `user_data`, on any thread.
    pub(crate) unsafe fn new(release: ReleaseFunc, user_data: *mut c_void) -> Self {
        Self { release, user_data: user_data.expose_provenance() }
    }

    pub(crate) fn has_callback(&self) -> bool {
        self.release.is_some()
    }

    /// For a thread that a callback's own calls might wait for: each gets a thread of its own instead.
    pub(crate) fn offload_from_this_thread() {
        OFFLOADS_CALLBACKS.set(true);
    }

    /// The same, for the length of `work`.
    pub(super) fn offloaded_during(work: impl FnOnce()) {
        let outer = OFFLOADS_CALLBACKS.replace(true);
        work();
        OFFLOADS_CALLBACKS.set(outer);
    }

    /// Runs a `close()` that the program asked for, as opposed to its garbage collector.
    pub(crate) fn closing<T>(close: impl FnOnce() -> T) -> T {
        let outer = CLOSING.replace(true);
        let result = close();
        CLOSING.set(outer);
        result
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // In a forked child the owner would destroy a handle of its parent's.
        let Some(release) = self.release.filter(|_| !crate::driver::is_forked()) else { return };
        let user_data = self.user_data;
        // SAFETY: promised to `new`.
        let call = move || unsafe { call_or_park(release, std::ptr::with_exposed_provenance_mut(user_data)) };
        // GJS answers a callback during garbage collection with a critical, so there it waits for the main loop.
        if !CLOSING.get() && glib::Type::from_name("GjsContext").is_some() && !is_compiled(release as *const c_void) {
            glib::idle_add_once(call);
        } else if !OFFLOADS_CALLBACKS.get() || CALLERS.start(call).is_err() {
            super::call::call_back(call);
        }
    }
}
