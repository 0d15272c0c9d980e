//! Runs the collector on a worker, for an owner who is waiting to have something back.
//!
//! Other things wait for the program's next call, but a program that is waiting for a decoder makes none.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Weak;
use std::time::{Duration, Instant};

use rustix_futex_sync::Condvar;

use crate::ffi::interrupt::{SPIN, pause_after};
use crate::runtime::tracker::{KeepAlive, StreamId, Tracker};
use crate::sync::{Mutex, Workers, rank};

static WORKERS: Workers = Workers::new("cudagst-release");

type WeakResource = Weak<dyn Any + Send + Sync>;

/// What is waited for.
pub(crate) enum Awaited {
    /// The release of something that our streams have used.
    Release(WeakResource),
    /// The release of something that a stream which we cannot name has used.
    Fence(WeakResource),
    /// All of the context's streams being idle.
    Idle,
}

struct Watch {
    tracker: &'static Tracker,
    awaited: Awaited,
    since: Instant,
    _context: KeepAlive,
}

struct Inbox {
    watches: Vec<Watch>,
    /// When the worker will next look by itself, if there is one.
    next_look: Option<Instant>,
}

static INBOX: Mutex<Inbox, rank::Jobs> = Mutex::new(Inbox { watches: Vec::new(), next_look: None });
static WOKEN: Condvar = Condvar::new();

impl Watch {
    /// A lost context releases nothing.
    fn is_over(&self) -> bool {
        self.tracker.driver.check_usable().is_err()
            || match &self.awaited {
                Awaited::Release(thing) | Awaited::Fence(thing) => thing.strong_count() == 0,
                Awaited::Idle => self.tracker.are_all_idle(),
            }
    }

    fn pause(&self) -> Duration {
        pause_after(self.since).max(SPIN)
    }
}

/// Collects once, on a thread that the program's callbacks may hold up.
pub(crate) fn collect_soon(tracker: &'static Tracker, context: KeepAlive, stream: Option<StreamId>) {
    // After a failure, the program's next call does it.
    let _ = WORKERS.queue(move || {
        tracker.collect(stream);
        drop(context);
    });
}

/// Goes on collecting until `awaited` has come, and keeps `context` until then.
pub(crate) fn collect_until(tracker: &'static Tracker, context: KeepAlive, awaited: Awaited) {
    let watch = Watch { tracker, awaited, since: Instant::now(), _context: context };
    if watch.is_over() {
        return;
    }
    let (mut inbox, due) = (INBOX.lock(), watch.since + watch.pause());
    inbox.watches.push(watch);
    match inbox.next_look {
        Some(next_look) if next_look > due => WOKEN.notify_one(),
        Some(_) => {}
        // After a failure, the next watch tries again.
        None => inbox.next_look = WORKERS.start(work).ok().map(|()| due),
    }
}

fn work() {
    let mut watches: Vec<Watch> = Vec::new();
    loop {
        let (mut inbox, pause) = (INBOX.lock(), watches.iter().map(Watch::pause).min().unwrap_or_default());
        inbox.next_look = Some(Instant::now() + pause);
        let mut inbox = inbox.wait_while(&WOKEN, pause, |inbox| inbox.watches.is_empty());
        let news = std::mem::take(&mut inbox.watches);
        inbox.next_look = (!watches.is_empty() || !news.is_empty()).then(Instant::now);
        if inbox.next_look.is_none() {
            return;
        }
        drop(inbox);

        watches.extend(news);
        // A panic must not end the only job that gives memory back.
        let _ = catch_unwind(AssertUnwindSafe(|| collect(&watches)));
        watches.retain(|watch| !watch.is_over());
    }
}

fn collect(watches: &[Watch]) {
    let mut seen = Vec::new();
    for watch in watches {
        let job = (std::ptr::from_ref(watch.tracker), matches!(watch.awaited, Awaited::Fence(_)));
        if !seen.contains(&job) {
            seen.push(job);
            watch.tracker.collect_all();
            if job.1 {
                let _ = watch.tracker.fence_if_awaited(Duration::ZERO);
            }
        }
    }
}
