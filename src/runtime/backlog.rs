//! The asynchronous calls on a stream that have yet to queue their work, and the thread that does it for them.
//!
//! Plain calls wait for it, which keeps all work in the order of the calls.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::waiter::{LINGER, spawn};
use crate::ffi::{Owner, end_call};
use crate::types::{Locking, Result};

/// What is left to do once the work is queued, and the backlog no longer counts it.
pub(super) type Sequel = Box<dyn FnOnce()>;
type Job = Box<dyn FnOnce() -> Sequel + Send>;

thread_local! {
    /// Such a thread must not wait for its own backlog.
    static RUNS_JOBS: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub(super) struct Backlog {
    /// Both change only while `jobs` is locked.
    added: AtomicU64,
    finished: AtomicU64,
    jobs: Mutex<Jobs>,
    changed: Condvar,
}

#[derive(Default)]
struct Jobs {
    waiting: VecDeque<Job>,
    has_thread: bool,
}

impl Backlog {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.added.load(Relaxed) == self.finished.load(Acquire)
    }

    pub(super) fn add(self: &Arc<Self>, job: impl FnOnce() -> Sequel + Send + 'static) -> Result<()> {
        let mut jobs = self.jobs.locked();
        if !jobs.has_thread {
            let this = self.clone();
            spawn("cudagst-queue", move || this.work())?;
            jobs.has_thread = true;
        }
        jobs.waiting.push_back(Box::new(job));
        self.added.fetch_add(1, Relaxed);
        self.changed.notify_all();
        Ok(())
    }

    /// Waits for the jobs that have been added so far.
    #[inline(always)]
    pub(super) fn wait(&self) {
        if !self.is_empty() {
            self.sleep();
        }
    }

    #[cold]
    fn sleep(&self) {
        if RUNS_JOBS.get() {
            return;
        }
        let added = self.added.load(Relaxed);
        drop(self.changed.wait_while(self.jobs.locked(), |_| self.finished.load(Relaxed) < added));
    }

    fn next(&self) -> Option<Job> {
        let waited = self.changed.wait_timeout_while(self.jobs.locked(), LINGER, |jobs| jobs.waiting.is_empty());
        let (mut jobs, _) = waited.unwrap_or_else(PoisonError::into_inner);
        jobs.has_thread = !jobs.waiting.is_empty();
        jobs.waiting.pop_front()
    }

    fn work(&self) {
        RUNS_JOBS.set(true);
        Owner::banish_from_this_thread();
        while let Some(job) = self.next() {
            // A panic drops the job's task, which then reports it.
            let sequel = catch_unwind(AssertUnwindSafe(job));
            end_call();
            let jobs = self.jobs.locked();
            self.finished.fetch_add(1, Release);
            drop(jobs);
            self.changed.notify_all();
            let _ = sequel.map(|sequel| catch_unwind(AssertUnwindSafe(sequel)));
        }
    }
}
