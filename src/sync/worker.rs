//! A set of threads for one kind of job. They start on demand, and end when they have been idle for a moment.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use rustix_futex_sync::Condvar;

use super::lock::{Guard, Mutex};
use crate::types::{Result, error};

/// How long a thread stays for more work.
const LINGER: Duration = Duration::from_millis(200);
/// Threads that have begun no job for this long are taken to be stuck, and another joins them.
const STUCK: Duration = Duration::from_millis(2);

type Job = Box<dyn FnOnce() + Send>;

pub(crate) struct Workers {
    name: &'static str,
    most: fn() -> usize,
    stack_size: usize,
    state: Mutex<State>,
    woken: Condvar,
}

struct State {
    /// A forked child inherits the counts, but none of the threads.
    process: u32,
    jobs: VecDeque<Job>,
    begun: u64,
    threads: usize,
    idle: usize,
    /// Whether a thread is standing by, to join once the others are stuck.
    has_reserve: bool,
}

impl State {
    const fn new(process: u32) -> Self {
        Self { process, jobs: VecDeque::new(), begun: 0, threads: 0, idle: 0, has_reserve: false }
    }
}

impl Workers {
    /// There is no limit to the threads, so a job may block.
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { name, most: || usize::MAX, stack_size: 2 << 20, state: Mutex::new(State::new(0)), woken: Condvar::new() }
    }

    pub(crate) const fn at_most(mut self, threads: fn() -> usize) -> Self {
        self.most = threads;
        self
    }

    pub(crate) const fn with_stack(mut self, size: usize) -> Self {
        self.stack_size = size;
        self
    }

    /// Runs `job` soon. A burst of short jobs shares one thread.
    pub(crate) fn queue(&'static self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        self.add(Box::new(job), false)
    }

    /// Runs `job` beside those that are running, at once.
    pub(crate) fn start(&'static self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        self.add(Box::new(job), true)
    }

    fn add(&'static self, job: Job, at_once: bool) -> Result<()> {
        let (process, mut state) = (std::process::id(), self.state.lock());
        if state.process != process {
            std::mem::forget(std::mem::replace(&mut *state, State::new(process)));
        }
        if state.idle > state.jobs.len() {
            self.woken.notify_one();
        } else if at_once || state.threads == 0 {
            self.spawn(&mut state, false)?;
        } else {
            self.call_reserve(&mut state);
        }
        state.jobs.push_back(job);
        Ok(())
    }

    fn call_reserve(&'static self, state: &mut State) {
        if !state.has_reserve {
            // After a failure, the threads that there are do the work.
            let _ = self.spawn(state, true);
        }
    }

    fn spawn(&'static self, state: &mut State, is_reserve: bool) -> Result<()> {
        if state.threads < (self.most)() {
            let builder = std::thread::Builder::new().name(self.name.into()).stack_size(self.stack_size);
            let spawned = builder.spawn(move || self.work(is_reserve));
            spawned.map_err(|cause| error!(OPERATING_SYSTEM, "no thread could be started: {cause}"))?;
            state.threads += 1;
            state.has_reserve |= is_reserve;
        }
        Ok(())
    }

    /// Returns when no job is left, or the others have stopped taking them.
    fn stand_by(&self) -> Guard<'_, State> {
        let mut state = self.state.lock();
        let mut begun = None;
        while !state.jobs.is_empty() && begun.replace(state.begun) != Some(state.begun) {
            drop(state);
            std::thread::sleep(STUCK);
            state = self.state.lock();
        }
        state.has_reserve = false;
        state
    }

    fn work(&'static self, is_reserve: bool) {
        let mut state = if is_reserve { self.stand_by() } else { self.state.lock() };
        loop {
            state.idle += 1;
            state = state.wait_while(&self.woken, LINGER, |state| state.jobs.is_empty());
            state.idle -= 1;
            let Some(job) = state.jobs.pop_front() else { break };
            state.begun += 1;
            if state.jobs.len() > state.idle {
                self.call_reserve(&mut state);
            }
            drop(state);
            // A panic drops the job's task, which then reports it.
            let _ = catch_unwind(AssertUnwindSafe(job));
            state = self.state.lock();
        }
        state.threads -= 1;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::sync::{Arc, Barrier};

    use super::*;

    #[test]
    fn jobs_that_block_each_get_a_thread() {
        static WORKERS: Workers = Workers::new("test");
        let together = Arc::new(Barrier::new(9));
        for together in vec![together.clone(); 8] {
            WORKERS.queue(move || _ = together.wait()).unwrap();
        }
        together.wait();
        assert!(WORKERS.state.lock().begun == 8);
    }

    #[test]
    fn a_single_thread_keeps_the_order_and_outlives_a_panic() {
        static WORKERS: Workers = Workers::new("test").at_most(|| 1);
        let (sender, receiver) = channel();
        WORKERS.start(|| panic!("on purpose")).unwrap();
        for (number, sender) in vec![sender; 100].into_iter().enumerate() {
            WORKERS.start(move || sender.send(number).unwrap()).unwrap();
        }
        assert!(receiver.into_iter().eq(0..100));
    }
}
