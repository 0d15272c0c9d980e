//! Lets one thread wait for the calls that other threads are in the middle of.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

thread_local! {
    static ENTERED: RefCell<Vec<Arc<()>>> = const { RefCell::new(Vec::new()) };
}

/// How many threads have entered anything. It spares most calls the look at their own.
static THREADS: AtomicUsize = AtomicUsize::new(0);

/// The calls that rely on something.
#[derive(Default)]
pub(crate) struct Calls(Arc<()>);

impl Calls {
    /// Counts the present call until it returns.
    pub(crate) fn enter(&self) {
        let _ = ENTERED.try_with(|entered| {
            THREADS.fetch_add(entered.borrow().is_empty().into(), Relaxed);
            entered.borrow_mut().push(self.0.clone());
        });
    }

    pub(crate) fn wait(mut self) {
        end_call();
        while Arc::get_mut(&mut self.0).is_none() {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}

#[inline(always)]
pub(crate) fn end_call() {
    #[cold]
    fn leave_all() {
        let had_any = ENTERED.try_with(|entered| !entered.take().is_empty()).unwrap_or(false);
        THREADS.fetch_sub(had_any.into(), Relaxed);
    }
    if THREADS.load(Relaxed) != 0 {
        leave_all();
    }
}
