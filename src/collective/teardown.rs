//! The end of a communicator. NCCL may wait for other ranks then, so it gets a thread, and nobody waits long for that.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::driver::{Comm, Current};
use crate::ffi::interrupt;
use crate::runtime::ContextState;
use crate::sync::Workers;
use crate::types::Result;

pub(super) const GRACE_PERIOD: Duration = Duration::from_secs(10);

static WORKERS: Workers = Workers::new("cudagst-end");
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// Its sender is dropped when the communicator has been freed.
pub(super) type Done = Receiver<()>;

/// Asks until the answer is yes, for a wait that must not be cut off. `is_over` is told how much time has passed.
pub(super) fn poll(mut is_over: impl FnMut(Duration) -> Result<bool>) -> Result<()> {
    interrupt::suspended(|| interrupt::poll(|waited| Ok(is_over(waited)?.then_some(()))))
}

pub(super) fn wait_for_all(limit: Duration) {
    let _ = poll(|waited| Ok(UNDER_WAY.load(SeqCst) == 0 || waited > limit));
}

/// Holds up the process's exit, which would pull the CUDA runtime from under NCCL.
pub(super) struct Teardown(&'static ContextState);

impl Teardown {
    pub(super) fn begin(context: &'static ContextState) -> Self {
        UNDER_WAY.fetch_add(1, SeqCst);
        Self(context)
    }

    /// The child gets a thread too, since freeing either one waits for the other's kernels.
    fn in_background(self, comm: Comm, free: fn(Comm, &Current)) -> Done {
        let child = comm.child().map(|child| Self::begin(self.0).in_background(child, free));
        let (working, done) = channel();
        // Without a thread it leaks, which is the safe way to fail.
        let _ = WORKERS.start(move || {
            let _ = self.0.driver.enter().map(|current| free(comm, &current));
            let _ = child.map(|done| done.recv());
            drop((self, working));
        });
        done
    }

    pub(super) fn abort(self, comm: Comm) -> Done {
        self.in_background(comm, Comm::abort)
    }

    /// A rank's kernel can be done while its last bytes are still to be sent.
    pub(super) fn finish(self, comm: Comm) -> Done {
        self.in_background(comm, |comm, current| {
            let flushed =
                comm.flush(current).and_then(|()| poll(|waited| Ok(waited > GRACE_PERIOD / 2 || comm.is_idle()?)));
            if flushed.and_then(|()| comm.is_idle()).unwrap_or(false) {
                comm.destroy(current)
            } else {
                comm.abort(current)
            }
        })
    }
}

impl Drop for Teardown {
    fn drop(&mut self) {
        UNDER_WAY.fetch_sub(1, SeqCst);
    }
}
