//! Jobs of one stream that run one after another, on whichever worker is free.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use rustix_futex_sync::Condvar;

use crate::ffi::interrupt::Waiting;
use crate::ffi::{Owner, end_call};
use crate::sync::{Mutex, Workers, rank};
use crate::types::Result;

static WORKERS: Workers = Workers::new("cudagst-queue");

/// What is left to do once the queue no longer counts the job.
type Continuation = Box<dyn FnOnce()>;
type Job = Box<dyn FnOnce() -> Continuation + Send>;

thread_local! {
    /// The queue whose job this thread is running, and must not wait for.
    static RUNNING: Cell<*const SerialQueue> = const { Cell::new(std::ptr::null()) };
}

#[derive(Default)]
pub(crate) struct SerialQueue {
    /// Both change only while `jobs` is locked.
    added: AtomicU64,
    finished: AtomicU64,
    jobs: Mutex<Jobs, rank::Jobs>,
    changed: Condvar,
}

#[derive(Default)]
struct Jobs {
    waiting: VecDeque<Job>,
    has_worker: bool,
}

impl SerialQueue {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.added.load(Relaxed) == self.finished.load(Acquire)
    }

    /// `prepare` runs at once, in the order of the jobs, and its result goes to `job`.
    pub(crate) fn add<T: Send + 'static>(
        self: &Arc<Self>,
        prepare: impl FnOnce() -> T,
        job: impl FnOnce(T) -> Continuation + Send + 'static,
    ) -> Result<()> {
        let mut jobs = self.jobs.lock();
        if !jobs.has_worker {
            let this = self.clone();
            WORKERS.queue(move || this.work())?;
            jobs.has_worker = true;
        }
        let prepared = prepare();
        jobs.waiting.push_back(Box::new(|| job(prepared)));
        self.added.fetch_add(1, Relaxed);
        Ok(())
    }

    /// Waits for the jobs that have been added so far.
    #[inline(always)]
    pub(crate) fn wait(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { self.sleep() }
    }

    /// Whether this thread is running one of the jobs.
    pub(crate) fn is_running_here(&self) -> bool {
        std::ptr::eq(RUNNING.get(), self)
    }

    #[cold]
    fn sleep(&self) -> Result<()> {
        let (added, mut waiting) = (self.added.load(Relaxed), Waiting::begin());
        let is_behind = || self.finished.load(Acquire) < added && !self.is_running_here();
        while is_behind() {
            drop(self.jobs.lock().wait_while(&self.changed, Duration::from_millis(20), |_| is_behind()));
            waiting.check()?;
        }
        Ok(())
    }

    fn next(&self) -> Option<Job> {
        let mut jobs = self.jobs.lock();
        jobs.has_worker = !jobs.waiting.is_empty();
        jobs.waiting.pop_front()
    }

    fn work(&self) {
        Owner::offload_from_this_thread();
        RUNNING.set(self);
        while let Some(job) = self.next() {
            // A panic drops the job's task, which then reports it.
            let continuation = catch_unwind(AssertUnwindSafe(job));
            end_call();
            let jobs = self.jobs.lock();
            self.finished.fetch_add(1, Release);
            drop(jobs);
            self.changed.notify_all();
            let _ = continuation.map(|continuation| catch_unwind(AssertUnwindSafe(continuation)));
        }
        RUNNING.set(std::ptr::null());
    }
}
