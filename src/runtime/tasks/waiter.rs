//! The one thread that waits for events, for every stream.
//!
//! It asks and sleeps rather than blocking in the driver. A blocking event takes 40 µs to wake its thread, and the
//! 57th that is recorded on a held stream blocks the caller. Waits that end in a known order form a line, and only the
//! first of each line is asked about.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use rustix_futex_sync::Condvar;

use crate::ffi::Owner;
use crate::ffi::interrupt::{SPIN, pause_after};
use crate::sync::{Mutex, Workers, rank};
use crate::types::Result;

static WORKER: Workers = Workers::new("cudagst-wait").at_most(|| 1);

/// With many lines, each is asked less often, so that all of them together take a small share of a core.
const PAUSE_A_LINE: Duration = Duration::from_micros(20);

pub(crate) trait Wait: Send {
    fn is_over(&self) -> Result<bool>;
    /// It holds up every other wait, so it must be brief.
    fn end(self: Box<Self>, outcome: Result<()>);
}

struct Entry {
    line: u64,
    /// The place in the line, and then the order of arrival.
    turn: (u64, u64),
    since: Instant,
    wait: Box<dyn Wait>,
}

struct Inbox {
    entries: Vec<Entry>,
    has_worker: bool,
    is_asleep: bool,
}

static INBOX: Mutex<Inbox, rank::Jobs> = Mutex::new(Inbox { entries: Vec::new(), has_worker: false, is_asleep: false });
static HAS_NEWS: AtomicBool = AtomicBool::new(false);
static WOKEN: Condvar = Condvar::new();

/// A number that is larger than any before.
pub(crate) fn next_turn() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// `line` is any number from `next_turn`. A wait does not end before those with an earlier `turn` in its line.
pub(crate) fn await_in_line(line: u64, turn: u64, wait: Box<dyn Wait>) {
    let mut inbox = INBOX.lock();
    if !inbox.has_worker
        && let Err(failure) = WORKER.start(work)
    {
        drop(inbox);
        return wait.end(Err(failure));
    }
    inbox.has_worker = true;
    inbox.entries.push(Entry { line, turn: (turn, next_turn()), since: Instant::now(), wait });
    HAS_NEWS.store(true, Relaxed);
    if inbox.is_asleep {
        WOKEN.notify_one();
    }
}

/// The waits of one line, by their turns.
type Waits = BTreeMap<(u64, u64), Entry>;

#[derive(Default)]
struct WaitQueues {
    /// Each with the time at which its first wait is next asked about.
    all: HashMap<u64, (Instant, Waits)>,
    due: BTreeSet<(Instant, u64)>,
}

impl WaitQueues {
    fn add(&mut self, entry: Entry) {
        let (due, waits) = self.all.entry(entry.line).or_insert_with(|| (entry.since, BTreeMap::new()));
        if waits.first_key_value().is_none_or(|(first, _)| entry.turn < *first) {
            self.due.remove(&(std::mem::replace(due, entry.since), entry.line));
            self.due.insert((entry.since, entry.line));
        }
        waits.insert(entry.turn, entry);
    }

    fn ask_next(&mut self) {
        let least_pause = PAUSE_A_LINE * self.all.len() as u32;
        let Some((_, line)) = self.due.pop_first() else { return };
        let Some((due, waits)) = self.all.get_mut(&line) else { return };
        let Some(first) = waits.first_entry() else { return };
        let (outcome, since) = (first.get().wait.is_over(), first.get().since);
        *due = Instant::now();
        if matches!(outcome, Ok(false)) {
            *due += pause_after(since).max(least_pause.min(since.elapsed().saturating_sub(SPIN)));
        } else {
            // A panic drops the task, which then reports it.
            let _ = catch_unwind(AssertUnwindSafe(|| first.remove().wait.end(outcome.map(drop))));
        }
        if waits.is_empty() {
            self.all.remove(&line);
        } else {
            self.due.insert((*due, line));
        }
    }
}

fn work() {
    Owner::offload_from_this_thread();
    let (mut lines, mut busy_at) = (WaitQueues::default(), Instant::now());
    loop {
        let pause = lines.due.first().map(|(due, _)| due.saturating_duration_since(Instant::now()));
        if HAS_NEWS.swap(false, Relaxed) {
            let entries = std::mem::take(&mut INBOX.lock().entries);
            entries.into_iter().for_each(|entry| lines.add(entry));
        } else if pause == Some(Duration::ZERO) {
            lines.ask_next();
            busy_at = Instant::now();
        } else if pause.is_none() && busy_at.elapsed() < SPIN {
            // A program that goes step by step has its next wait ready by then.
            std::hint::spin_loop();
        } else {
            let mut inbox = INBOX.lock();
            if pause.is_none() && inbox.entries.is_empty() {
                inbox.has_worker = false;
                return;
            }
            inbox.is_asleep = true;
            inbox.wait_while(&WOKEN, pause.unwrap_or_default(), |inbox| inbox.entries.is_empty()).is_asleep = false;
        }
    }
}
