//! A thread that sweeps for memory whose owner is waiting for it. It ends when it is idle.
//!
//! Other things wait for the program's next call, but a program that is waiting for a decoder makes none.

use std::any::Any;
use std::sync::{Condvar, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::Lease;
use super::waiter::{LINGER, pause_after, spawn};
use crate::types::Locking;

const SHORTEST_PAUSE: Duration = Duration::from_micros(100);

struct Debt {
    lease: Lease,
    thing: Weak<dyn Any + Send + Sync>,
    is_orphan: bool,
    since: Instant,
}

impl Debt {
    /// A lost context releases nothing.
    fn is_owed(&self) -> bool {
        self.thing.strong_count() > 0 && self.lease.driver.check_usable().is_ok()
    }
}

struct Ledger {
    news: Vec<Debt>,
    has_thread: bool,
}

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { news: Vec::new(), has_thread: false });
static WOKEN: Condvar = Condvar::new();

impl Lease {
    /// Sees to it that `thing`, which streams hold or which is an orphan, is released with no further call.
    pub(crate) fn sweep_for(&self, thing: Weak<dyn Any + Send + Sync>, is_orphan: bool) {
        if thing.strong_count() == 0 {
            return;
        }
        let mut ledger = LEDGER.locked();
        ledger.news.push(Debt { lease: self.clone(), thing, is_orphan, since: Instant::now() });
        if ledger.has_thread {
            WOKEN.notify_one();
        } else {
            // After a failure, the next debt tries again.
            ledger.has_thread = spawn("cudagst-sweep", work).is_ok();
        }
    }
}

fn work() {
    let mut debts: Vec<Debt> = Vec::new();
    loop {
        let pause = debts.last().map_or(LINGER, |debt| pause_after(debt.since).max(SHORTEST_PAUSE));
        let waited = WOKEN.wait_timeout_while(LEDGER.locked(), pause, |ledger| ledger.news.is_empty());
        let mut ledger = waited.unwrap_or_else(PoisonError::into_inner).0;
        debts.append(&mut ledger.news);
        if debts.is_empty() {
            ledger.has_thread = false;
            return;
        }
        drop(ledger);

        let mut swept = Vec::new();
        for debt in debts.iter().filter(|debt| debt.is_owed()) {
            let job = (std::ptr::from_ref(*debt.lease), debt.is_orphan);
            if !swept.contains(&job) {
                swept.push(job);
                debt.lease.sweep();
                if debt.is_orphan {
                    debt.lease.release_orphans();
                }
            }
        }
        debts.retain(Debt::is_owed);
    }
}
