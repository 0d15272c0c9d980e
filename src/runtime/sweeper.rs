//! A thread that sweeps for memory whose owner is waiting for it. It ends when it is idle.
//!
//! Other things wait for the program's next call, but a program that is waiting for a decoder makes none.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::Lease;
use super::waiter::{LINGER, pause_after, spawn};
use crate::types::Locking;

/// What has the memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Debtor {
    Streams,
    Orphans,
    /// Another library, whose tensor may end up held by one of our streams. That can be long in coming.
    Consumer,
}

struct Debt {
    lease: Lease,
    thing: Weak<dyn Any + Send + Sync>,
    debtor: Debtor,
    since: Instant,
}

impl Debt {
    /// A lost context releases nothing.
    fn is_owed(&self) -> bool {
        self.thing.strong_count() > 0 && self.lease.driver.check_usable().is_ok()
    }

    /// A consumer's tensor can become an orphan too. That is rare and the wait is dear, so it is tried late.
    fn may_be_orphaned(&self) -> bool {
        self.debtor == Debtor::Orphans || self.debtor == Debtor::Consumer && self.since.elapsed().as_secs() >= 1
    }

    fn pause(&self) -> Duration {
        pause_after(self.since).max(Duration::from_micros(if self.debtor == Debtor::Consumer { 2000 } else { 100 }))
    }
}

struct Ledger {
    news: Vec<Debt>,
    /// When the thread will next look by itself, if there is one.
    next_look: Option<Instant>,
}

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { news: Vec::new(), next_look: None });
static WOKEN: Condvar = Condvar::new();

impl Lease {
    /// Sees to it that `thing` is released with no further call.
    pub(crate) fn sweep_for(&self, thing: Weak<dyn Any + Send + Sync>, debtor: Debtor) {
        if thing.strong_count() == 0 {
            return;
        }
        let debt = Debt { lease: self.clone(), thing, debtor, since: Instant::now() };
        let (mut ledger, due) = (LEDGER.locked(), debt.since + debt.pause());
        ledger.news.push(debt);
        match ledger.next_look {
            Some(next_look) if next_look > due => WOKEN.notify_one(),
            Some(_) => {}
            // After a failure, the next debt tries again.
            None => ledger.next_look = spawn("cudagst-sweep", work).ok().map(|()| due),
        }
    }
}

fn work() {
    let mut debts: Vec<Debt> = Vec::new();
    loop {
        let (mut ledger, pause) = (LEDGER.locked(), debts.iter().map(Debt::pause).min().unwrap_or(LINGER));
        ledger.next_look = Some(Instant::now() + pause);
        let waited = WOKEN.wait_timeout_while(ledger, pause, |ledger| ledger.news.is_empty());
        let mut ledger = waited.unwrap_or_else(PoisonError::into_inner).0;
        let news = std::mem::take(&mut ledger.news);
        ledger.next_look = (!debts.is_empty() || !news.is_empty()).then(Instant::now);
        if ledger.next_look.is_none() {
            return;
        }
        drop(ledger);

        for new in news {
            if !debts.iter().any(|debt| debt.debtor == new.debtor && debt.thing.ptr_eq(&new.thing)) {
                debts.push(new);
            }
        }
        // A panic must not end the only thread that gives memory back.
        let _ = catch_unwind(AssertUnwindSafe(|| collect(&debts)));
        debts.retain(Debt::is_owed);
    }
}

fn collect(debts: &[Debt]) {
    let mut swept = Vec::new();
    for debt in debts.iter().filter(|debt| debt.is_owed()) {
        let job = (std::ptr::from_ref(*debt.lease), debt.may_be_orphaned());
        if !swept.contains(&job) {
            swept.push(job);
            debt.lease.sweep();
            if job.1 {
                debt.lease.release_orphans();
            }
        }
    }
}
