//! When a link ends: with its communicator, or with the process.

use std::sync::{Arc, Once, Weak};

use super::leaving::{self, PATIENCE};
use super::link::Link;
use crate::driver;
use crate::sync::Mutex;

static LINKS: Mutex<Vec<Weak<Link>>> = Mutex::new(Vec::new());

/// Ends the link when it is dropped, which waits for every stream.
pub(super) struct Ending(pub(super) Arc<Link>);

impl Drop for Ending {
    fn drop(&mut self) {
        let _ = self.0.end().map(|done| done.recv_timeout(PATIENCE));
    }
}

/// To be called once NCCL has started, so that this comes before its own exit handlers.
pub(super) fn end_at_exit(link: &Arc<Link>) {
    extern "C" fn end_all() {
        if !driver::is_forked() {
            let links = std::mem::take(&mut *LINKS.lock());
            links.iter().filter_map(Weak::upgrade).for_each(|link| drop(link.end()));
            leaving::wait_for_all();
        }
    }
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| driver::at_exit(end_all));
    let mut links = LINKS.lock();
    links.retain(|link| link.strong_count() > 0);
    links.push(Arc::downgrade(link));
}
