//! The end of a communicator. NCCL may wait for other ranks then, so it gets a thread, and nobody waits long for that.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use super::link::Link;
use crate::driver::{self, Comm, Current};
use crate::ffi::interrupt;
use crate::runtime::ContextState;
use crate::sync::{Mutex, Workers};
use crate::types::Result;

const PATIENCE: Duration = Duration::from_secs(10);

static WORKERS: Workers = Workers::new("cudagst-leave");
static LINKS: Mutex<Vec<Weak<Link>>> = Mutex::new(Vec::new());
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// Its sender is dropped when the communicator has been freed.
pub(super) type Done = Receiver<()>;

/// Asks until the answer is yes, for a wait that must not be cut off. `is_over` is told how much time has passed.
pub(super) fn poll(mut is_over: impl FnMut(Duration) -> Result<bool>) -> Result<()> {
    interrupt::suspended(|| interrupt::poll(|waited| Ok(is_over(waited)?.then_some(()))))
}

/// Holds up the process's exit, which would pull the CUDA runtime from under NCCL.
pub(super) struct Leaving(&'static ContextState);

impl Leaving {
    pub(super) fn begin(context: &'static ContextState) -> Self {
        UNDER_WAY.fetch_add(1, SeqCst);
        Self(context)
    }

    fn in_background(self, work: impl FnOnce(&Current) + Send + 'static) -> Done {
        let (working, done) = channel();
        // Without a thread it leaks, which is the safe way to fail.
        let _ = WORKERS.start(move || {
            let _ = self.0.driver.enter().map(|current| work(&current));
            drop((self, working));
        });
        done
    }

    pub(super) fn abort(self, comm: Comm) -> Done {
        self.in_background(|current| comm.abort(current))
    }

    /// A rank's kernel can be done while its last bytes are still to be sent.
    pub(super) fn finish(self, comm: Comm) -> Done {
        self.in_background(|current| {
            let flushed =
                comm.flush(current).and_then(|()| poll(|waited| Ok(waited > PATIENCE / 2 || comm.is_ready()?)));
            if flushed.and_then(|()| comm.is_ready()).unwrap_or(false) {
                comm.destroy(current)
            } else {
                comm.abort(current)
            }
        })
    }
}

impl Drop for Leaving {
    fn drop(&mut self) {
        UNDER_WAY.fetch_sub(1, SeqCst);
    }
}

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
            let _ = poll(|waited| Ok(UNDER_WAY.load(SeqCst) == 0 || waited > PATIENCE));
        }
    }
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| driver::at_exit(end_all));
    let mut links = LINKS.lock();
    links.retain(|link| link.strong_count() > 0);
    links.push(Arc::downgrade(link));
}
