//! A rank's connection to the others, and the watch that is kept on it.
//!
//! NCCL's kernels spin for ever on a rank that has died. So a thread watches the queued collectives, and when one
//! fails or takes too long, it raises the context's alarm and aborts the communicator, which ends the kernels.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::leaving::{self, Leaving};
use super::operation::Operation;
use crate::driver::{self, Comm, Current, ID_SIZE};
use crate::runtime::{Home, Lease, spawn};
use crate::types::{Error, Locking, Result, error};

const WATCH_EVERY: Duration = Duration::from_millis(20);
/// After an abort, each queued kernel still spins for a while before it gives up, and nothing can end before that.
const MOST_PENDING: usize = 64;

pub(super) struct Link {
    home: &'static Home,
    /// Locked from the start of a group until it is queued, which can take as long as the stream is full.
    turn: Mutex<()>,
    /// Locked only briefly, so that the watch can always abort. After a failure, that is what it holds.
    comm: Mutex<Result<Comm>>,
    pub(super) timeout_ms: AtomicU32,
    watch: Mutex<Watch>,
}

#[derive(Default)]
struct Watch {
    /// NCCL runs them in this order, whatever their streams.
    pending: VecDeque<Pending>,
    spare_events: Vec<Arc<driver::Event>>,
    has_thread: bool,
}

/// A group, with an event on either side of its work on each of its streams.
struct Pending {
    marks: Vec<[Arc<driver::Event>; 2]>,
    /// Until then, its caller learns of a failure.
    is_queued: bool,
    /// The time limit counts from here, and not from when it was queued behind other work.
    running_since: Option<Instant>,
}

impl Watch {
    fn forget_finished(&mut self, current: &Current) {
        let is_finished = |pending: &Pending| {
            pending.is_queued && pending.marks.iter().all(|[_, end]| end.is_done(current).unwrap_or(false))
        };
        while self.pending.front().is_some_and(is_finished) {
            self.spare_events.extend(self.pending.pop_front().into_iter().flat_map(|done| done.marks).flatten());
        }
    }

    /// How long the first group has been running.
    fn running_time(&mut self, current: &Current) -> Option<Duration> {
        let first = self.pending.front_mut()?;
        if first.running_since.is_none() && first.marks.iter().all(|[start, _]| start.is_done(current).unwrap_or(true))
        {
            first.running_since = Some(Instant::now());
        }
        first.running_since.map(|since| since.elapsed())
    }
}

/// Asks until the answer is yes, and less often as time passes. `is_over` is told how much has.
pub(super) fn poll(mut is_over: impl FnMut(Duration) -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_over(start.elapsed())? {
        match start.elapsed() {
            waited if waited < Duration::from_millis(1) => std::thread::yield_now(),
            waited => std::thread::sleep((waited / 16).min(WATCH_EVERY)),
        }
    }
    Ok(())
}

impl Link {
    pub(super) fn join(lease: &Lease, id: [u8; ID_SIZE], rank: u32, size: u32, timeout_ms: u32) -> Result<Arc<Self>> {
        let comm = Mutex::new(Ok(Comm::new(&lease.driver.enter()?, id, rank as i32, size as i32)?));
        let (turn, watch) = Default::default();
        let link = Arc::new(Self { home: lease, turn, comm, timeout_ms: timeout_ms.into(), watch });
        let late = || {
            error!(
                TIMEOUT,
                "not all {size} ranks joined within {timeout_ms} ms; each needs the same id and its own rank"
            )
        };
        let joined =
            poll(|waited| link.with_comm(|comm| if link.is_late(waited) { Err(late()) } else { comm.is_ready() }));
        leaving::end_at_exit(&link);
        joined.map(|()| link)
    }

    fn is_late(&self, taken: Duration) -> bool {
        (1..taken.as_millis()).contains(&self.timeout_ms.load(Relaxed).into())
    }

    /// If `work` fails, that is the end of the communicator.
    fn with_comm<T>(&self, work: impl FnOnce(&Comm) -> Result<T>) -> Result<T> {
        let mut comm = self.comm.locked();
        work(comm.as_ref().map_err(Clone::clone)?).map_err(|failure| {
            let ended = failure.advise("the communicator has been aborted");
            self.give_up(&mut comm, &ended);
            ended
        })
    }

    fn give_up(&self, comm: &mut Result<Comm>, reason: &Error) {
        let leaving = Leaving::begin(self.home);
        if self.take_unfinished().iter().any(|pending| pending.is_queued) {
            self.home.alarm.raise(reason);
        }
        if let Ok(comm) = std::mem::replace(comm, Err(reason.clone())) {
            leaving.abort(comm);
        }
    }

    fn take_unfinished(&self) -> VecDeque<Pending> {
        let mut watch = self.watch.locked();
        let _ = self.home.driver.enter().map(|current| current.beside_captures(|| watch.forget_finished(&current)));
        std::mem::take(&mut watch.pending)
    }

    /// Frees the communicator on another thread. Collectives that are not finished never will be.
    pub(super) fn end(&self) -> Option<leaving::Done> {
        let comm =
            std::mem::replace(&mut *self.comm.locked(), Err(error!(CLOSED, "the Communicator is closed"))).ok()?;
        let leaving = Leaving::begin(self.home);
        Some(if self.take_unfinished().is_empty() { leaving.finish(comm) } else { leaving.abort(comm) })
    }

    pub(super) fn check(&self) -> Result<()> {
        self.home.driver.check_usable()?;
        self.with_comm(|comm| comm.is_ready().map(drop))
    }

    pub(super) fn handle(&self) -> u64 {
        if driver::is_forked() { 0 } else { self.comm.locked().as_ref().map_or(0, Comm::handle) }
    }

    fn event(&self, current: &Current) -> Result<Arc<driver::Event>> {
        let spare = self.watch.locked().spare_events.pop();
        spare.map_or_else(|| driver::Event::untimed(current).map(Arc::new), Ok)
    }

    pub(super) fn run(self: &Arc<Self>, operations: &[Operation]) -> Result<()> {
        let current = self.home.driver.enter()?;
        let mut streams: Vec<_> = operations.iter().map(|operation| &operation.stream).collect();
        // Whoever locks several locks them in this order.
        streams.sort_by_key(|stream| stream.id());
        streams.dedup_by_key(|stream| stream.id());
        let mut marks = Vec::new();
        for stream in &streams {
            stream.wait_for_backlog();
            marks.push([self.event(&current)?, self.event(&current)?]);
        }
        let _turn = self.turn.locked();
        poll(|_| {
            let mut watch = self.watch.locked();
            if watch.pending.len() >= MOST_PENDING {
                current.beside_captures(|| watch.forget_finished(&current));
            }
            Ok(watch.pending.len() < MOST_PENDING)
        })?;
        let locked: Vec<_> = streams.iter().map(|stream| stream.lock_ahead_of_backlog()).collect();
        // Only now: the start of a capture does not know of a group's calls, but it does need the gate.
        streams.iter().try_for_each(|stream| stream.check_not_capturing(&current))?;
        let raw = |operation: &Operation| locked[streams.partition_point(|it| it.id() < operation.stream.id())].1;
        let calls = operations.iter().map(|operation| operation.call(raw(operation))).collect::<Result<Vec<_>>>()?;
        let record = |side: usize| {
            marks.iter().zip(&locked).try_for_each(|(marks, (_, stream))| marks[side].record(&current, stream))
        };

        record(0)?;
        self.with_comm(|comm| {
            self.watch_over(Pending { marks: marks.clone(), is_queued: false, running_since: None })?;
            comm.queue(&current, &calls)
        })?;
        poll(|_| self.with_comm(Comm::is_ready))?;
        let recorded = record(1);
        self.with_comm(|_| {
            recorded.map(|()| _ = self.watch.locked().pending.back_mut().map(|last| last.is_queued = true))
        })
    }

    fn watch_over(self: &Arc<Self>, pending: Pending) -> Result<()> {
        let mut watch = self.watch.locked();
        if !watch.has_thread {
            let this = self.clone();
            spawn("cudagst-nccl", move || this.keep_watch())?;
            watch.has_thread = true;
        }
        watch.pending.push_back(pending);
        Ok(())
    }

    fn keep_watch(&self) {
        loop {
            std::thread::sleep(WATCH_EVERY);
            // A failure has raised the alarm.
            let _ = self.with_comm(|comm| self.look(comm));
            let mut watch = self.watch.locked();
            if watch.pending.is_empty() {
                watch.has_thread = false;
                return;
            }
        }
    }

    fn look(&self, comm: &Comm) -> Result<()> {
        let (current, mut watch) = (self.home.driver.enter()?, self.watch.locked());
        watch.forget_finished(&current);
        if watch.running_time(&current).is_some_and(|taken| self.is_late(taken)) {
            let limit = self.timeout_ms.load(Relaxed);
            return Err(error!(
                TIMEOUT,
                "a collective took more than {limit} ms; another rank has died, is late, or made a different call"
            ));
        }
        if watch.pending.is_empty() { Ok(()) } else { comm.is_ready().map(drop) }
    }
}
