//! Compiles and loads on other threads.

use std::collections::VecDeque;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::program::UNNAMED;
use super::{Module, source};
use crate::ffi::{Class, Task};
use crate::runtime::{Context, Lease, spawn};
use crate::types::{Locking, Result};

/// How long streams that are making progress get to fall idle together.
const PATIENCE: Duration = Duration::from_millis(250);

type Job = Box<dyn FnOnce() + Send>;

/// The jobs that wait, and the number of threads. Each compilation takes a core and some hundred megabytes.
static JOBS: Mutex<(VecDeque<Job>, usize)> = Mutex::new((VecDeque::new(), 0));

fn next_job() -> Option<Job> {
    let (waiting, threads) = &mut *JOBS.locked();
    *threads -= usize::from(waiting.is_empty());
    waiting.pop_front()
}

fn run_soon(job: impl FnOnce() + Send + 'static) -> Result<()> {
    let (waiting, threads) = &mut *JOBS.locked();
    // One core is left to the main loop, but one job that waits for a lull must not hold up all others.
    if *threads < 2 || *threads + 1 < std::thread::available_parallelism().map_or(1, usize::from) {
        // A panic drops the job's task, which then reports it.
        spawn("cudagst-compile", || {
            std::iter::from_fn(next_job).for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))))
        })?;
        *threads += 1;
    }
    waiting.push_back(Box::new(job));
    Ok(())
}

/// While a load waits for a stream, the driver stalls every other thread's calls. So this waits first, in their place.
fn wait_for_lull(lease: &Lease, task: &Task<Module>) {
    let (mut progress, mut flowing_since) = (lease.watch_progress(), None);
    while task.is_awaited() && lease.driver.check_usable().is_ok() && !lease.confirm_idle() {
        if progress.is_complete() {
            if flowing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                break;
            }
            progress = lease.watch_progress();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl Module {
    /// Compiles and loads CUDA C++, as `new_from_source()` does, on another thread.
    ///
    /// Loading waits for the work on all of the context's streams, so it is put off until that has been done.
    pub fn compile_async(context: &Context, source: &CStr, options: Option<&[&str]>, task: Task<Module>) -> Result<()> {
        let (lease, source) = (context.state()?.clone(), source.to_owned());
        lease.driver.check_usable()?;
        let options: Vec<String> = options.unwrap_or_default().iter().map(|option| option.to_string()).collect();
        let compile = move |task: &Task<Module>| {
            let (text, options) =
                (source::decode(source.to_bytes())?, Vec::from_iter(options.iter().map(String::as_str)));
            let build = Self::build(&lease, &text, Path::new(UNNAMED), Some(&options))?;
            wait_for_lull(&lease, task);
            task.is_awaited().then(|| Self::load(&lease, &build.image, Some(&build))).transpose()
        };
        run_soon(move || {
            if let Some(outcome) = task.is_awaited().then(|| compile(&task).transpose()).flatten() {
                task.complete(outcome);
            }
        })
    }
}
