//! Lets one thread wait for the calls that other threads are in the middle of.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

thread_local! {
    static ENTERED: RefCell<Vec<Arc<()>>> = const { RefCell::new(Vec::new()) };
    /// How many of those belong to calls that are running a callback of the program's.
    static OUTER: Cell<usize> = const { Cell::new(0) };
}

/// The entries of all threads. It spares most calls the look at their own.
static ENTRIES: AtomicUsize = AtomicUsize::new(0);

/// The calls that rely on something.
#[derive(Default)]
pub(crate) struct Calls(Arc<()>);

impl Calls {
    /// Counts the present call until it returns.
    pub(crate) fn enter(&self) {
        if ENTERED.try_with(|entered| entered.borrow_mut().push(self.0.clone())).is_ok() {
            ENTRIES.fetch_add(1, Relaxed);
        }
    }

    /// Whether one of them is this thread's own, which it could not wait for.
    pub(crate) fn include_this_thread(&self) -> bool {
        ENTERED.try_with(|entered| entered.borrow().iter().any(|each| Arc::ptr_eq(each, &self.0))).unwrap_or(false)
    }

    pub(crate) fn wait(mut self) {
        while Arc::get_mut(&mut self.0).is_none() {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}

#[inline(always)]
pub(crate) fn end_call() {
    #[cold]
    fn leave_all() {
        let left = ENTERED.try_with(|entered| entered.borrow_mut().drain(OUTER.get()..).count());
        ENTRIES.fetch_sub(left.unwrap_or(0), Relaxed);
    }
    if ENTRIES.load(Relaxed) != 0 {
        leave_all();
    }
}

/// Runs the program's code, whose own calls must not end the one that it runs within.
pub(super) fn call_back(callback: impl FnOnce()) {
    let before = OUTER.replace(ENTERED.try_with(|entered| entered.borrow().len()).unwrap_or(0));
    callback();
    OUTER.set(before);
}
