//! A source that keeps a main loop from sleeping while a completion is likely to be microseconds away.
//!
//! Waking a thread takes about as long as a small kernel does, from its launch to its end.

use std::any::Any;
use std::ffi::c_int;
use std::sync::Weak;
use std::time::{Duration, Instant};

use glib_sys::{GMainContext, GSource, GSourceFuncs, gboolean};

/// Counted from the start of the wait, so many waits together hold the loop no longer than one.
const LONGEST: Duration = Duration::from_micros(40);

#[repr(C)]
struct SpinSource {
    source: GSource,
    work: Weak<dyn Any + Send + Sync>,
    since: Instant,
}

/// It is never ready, so it needs no way to be dispatched.
static FUNCTIONS: GSourceFuncs = GSourceFuncs {
    prepare: Some(prepare),
    check: None,
    dispatch: None,
    finalize: Some(finalize),
    closure_callback: None,
    closure_marshal: None,
};

unsafe extern "C" fn prepare(source: *mut GSource, _timeout: *mut c_int) -> gboolean {
    let spin_source = source.cast::<SpinSource>();
    // SAFETY: only `stay_awake` makes a source with these functions, and the loop holds a reference meanwhile.
    unsafe {
        while (*spin_source).work.strong_count() > 0 && (*spin_source).since.elapsed() < LONGEST {
            std::hint::spin_loop();
        }
        glib_sys::g_source_destroy(source);
    }
    glib_sys::GFALSE
}

unsafe extern "C" fn finalize(source: *mut GSource) {
    // SAFETY: `stay_awake` wrote the field, and GLib calls this once.
    unsafe { (&raw mut (*source.cast::<SpinSource>()).work).drop_in_place() }
}

/// Has the next turn of `context` wait a moment for `work` to be dropped.
///
/// # Safety
/// `context` is alive.
pub(super) unsafe fn stay_awake(context: *mut GMainContext, work: Weak<dyn Any + Send + Sync>) {
    // SAFETY: GLib only reads the functions, and the source has room for our fields, which are written before use.
    unsafe {
        let source = glib_sys::g_source_new((&raw const FUNCTIONS).cast_mut(), size_of::<SpinSource>() as u32);
        let spin_source = source.cast::<SpinSource>();
        (&raw mut (*spin_source).work).write(work);
        (&raw mut (*spin_source).since).write(Instant::now());
        // It keeps the default priority. At a lower one, a loop that is always busy would let these pile up.
        glib_sys::g_source_attach(source, context);
        glib_sys::g_source_unref(source);
    }
}
