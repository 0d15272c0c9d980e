//! A thread that waits for events, one after another, and completes a task for each. It ends when it is idle.
//!
//! It asks and sleeps rather than blocking in the driver. A blocking event takes 40 µs to wake its thread, and the
//! 57th that is recorded on a held stream blocks the caller.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Lease;
use crate::driver;
use crate::ffi::Task;
use crate::types::{Locking, Result, error};

/// How long a thread stays for more work.
pub(super) const LINGER: Duration = Duration::from_millis(200);
/// A sleep would take longer than this, so a wait that is younger gets none.
const EAGER: Duration = Duration::from_micros(100);
/// A completion is late by no more than this share of its wait, or than `LONGEST_SLEEP`.
const LATENESS: u32 = 16;
const LONGEST_SLEEP: Duration = Duration::from_millis(4);

/// The event that stands for a point in a stream, or `None` once that is known to have passed.
pub(super) type Point = Mutex<Option<Arc<driver::Event>>>;

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = std::thread::Builder::new().name(name.into()).spawn(|| {
        driver::stay_beside_captures();
        work();
    });
    spawned.map(drop).map_err(|cause| error!(OPERATING_SYSTEM, "no thread could be started: {cause}"))
}

/// How long to sleep before asking again about a wait that began at `since`.
pub(super) fn pause_after(since: Instant) -> Duration {
    (since.elapsed() / LATENESS).min(LONGEST_SLEEP)
}

/// A number that is larger than any before. Taken with a stream's gate locked, it orders that stream's points.
pub(super) fn next_turn() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

trait Awaiting: Send {
    fn is_awaited(&self) -> bool;
    fn complete(self: Box<Self>, arrival: Result<()>);
}

impl<T: Send + 'static, F: FnOnce() -> Result<T> + Send> Awaiting for (Task<T>, F) {
    fn is_awaited(&self) -> bool {
        self.0.is_awaited()
    }

    fn complete(self: Box<Self>, arrival: Result<()>) {
        let (task, finish) = *self;
        if task.is_awaited() {
            task.complete(arrival.and_then(|()| finish()));
        }
    }
}

struct Wait {
    point: Arc<Point>,
    since: Instant,
    awaiting: Box<dyn Awaiting>,
    lease: Lease,
}

#[derive(Default)]
pub(super) struct Waiter {
    waits: Mutex<Waits>,
    /// Counts the waits that went to the front.
    news: AtomicU64,
    woken: Condvar,
}

#[derive(Default)]
struct Waits {
    /// By the point's turn, and then by the wait's.
    all: BTreeMap<(u64, u64), Wait>,
    has_thread: bool,
    is_asleep: bool,
}

fn has_passed(point: &Point, lease: &Lease) -> Result<bool> {
    let current = lease.driver.enter()?;
    point.locked().as_ref().map_or(Ok(true), |event| event.is_done(&current))
}

impl Waiter {
    /// Once `point` has passed, runs `finish` on this thread and completes `task` with the result.
    pub(super) fn add<T: Send + 'static>(
        self: &Arc<Self>,
        lease: &Lease,
        (turn, point): (u64, Arc<Point>),
        task: Task<T>,
        finish: impl FnOnce() -> Result<T> + Send + 'static,
    ) {
        let mut waits = self.waits.locked();
        if !waits.has_thread {
            let this = self.clone();
            if let Err(failure) = spawn("cudagst-wait", move || this.work()) {
                drop(waits);
                return task.complete(Err(failure));
            }
            waits.has_thread = true;
        }
        let key = (turn, next_turn());
        waits.all.insert(
            key,
            Wait { point, since: Instant::now(), awaiting: Box::new((task, finish)), lease: lease.clone() },
        );
        if waits.all.first_key_value().is_some_and(|(first, _)| *first == key) {
            self.news.fetch_add(1, Relaxed);
            if waits.is_asleep {
                self.woken.notify_one();
            }
        }
    }

    /// Returns when `time` is over, or a wait has gone to the front.
    fn sleep(&self, mut waits: MutexGuard<Waits>, time: Duration) {
        waits.is_asleep = true;
        self.woken.wait_timeout(waits, time).unwrap_or_else(PoisonError::into_inner).0.is_asleep = false;
    }

    fn work(&self) {
        let mut idle_since = Instant::now();
        loop {
            let (mut waits, news) = (self.waits.locked(), self.news.load(Relaxed));
            let Some((&key, first)) = waits.all.first_key_value() else {
                if idle_since.elapsed() >= LINGER {
                    waits.has_thread = false;
                    return;
                } else if idle_since.elapsed() >= EAGER {
                    self.sleep(waits, LINGER);
                } else {
                    // A program that goes step by step has its next wait ready by then.
                    drop(waits);
                    while self.news.load(Relaxed) == news && idle_since.elapsed() < EAGER {
                        std::hint::spin_loop();
                    }
                }
                continue;
            };
            let (point, lease, since, is_awaited) =
                (first.point.clone(), first.lease.clone(), first.since, first.awaiting.is_awaited());
            drop(waits);

            let mut passed = if is_awaited { has_passed(&point, &lease) } else { Ok(true) };
            while matches!(passed, Ok(false)) && since.elapsed() < EAGER {
                passed = has_passed(&point, &lease);
            }
            if matches!(passed, Ok(false)) {
                drop((point, lease));
                let waits = self.waits.locked();
                if self.news.load(Relaxed) == news {
                    self.sleep(waits, pause_after(since));
                }
                continue;
            }
            let wait = self.waits.locked().all.remove(&key);
            // A panic drops the task, which then reports it.
            let _ = catch_unwind(AssertUnwindSafe(|| {
                if let Some(wait) = wait {
                    wait.awaiting.complete(passed.map(drop));
                }
                lease.sweep();
            }));
            idle_since = Instant::now();
        }
    }
}
