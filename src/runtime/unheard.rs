//! Prints at the exit what has failed in the last work, which has no later call to report it.

use std::sync::{Once, Weak};

use super::context_ref::ContextRef;
use super::context_state::ContextState;
use super::sticky_error::FailureSource;
use crate::driver;
use crate::sync::Mutex;

/// The contexts that have had a source.
static WATCHED: Mutex<Vec<&'static ContextState>> = Mutex::new(Vec::new());

extern "C" fn print_unheard() {
    if driver::is_forked() {
        return;
    }
    let watched = std::mem::take(&mut *WATCHED.lock());
    for context in watched {
        let unheard = context.driver.enter().map(|current| context.sticky_error.take_unheard(&current));
        for failure in unheard.unwrap_or_default() {
            glib::g_printerr!("CudaGst: work on the GPU has failed, and no call has reported it: {failure}\n");
        }
    }
}

impl ContextRef {
    pub(crate) fn add_failure_source(&self, source: Weak<dyn FailureSource>) {
        static REGISTERED: Once = Once::new();
        // A wrapped context may be gone by the exit.
        if self.sticky_error.add_source(source) && self.is_primary() {
            WATCHED.lock().push(**self);
            REGISTERED.call_once(|| driver::at_exit(print_unheard));
        }
    }
}
