//! A rank's connection to the others, and the watch that is kept on it.
//!
//! NCCL's kernels spin for ever on a rank that has died. So a thread watches the queued collectives, and when one
//! fails or takes too long, it raises the context's sticky error and aborts the communicator, which ends the kernels.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool, AtomicU32,
    Ordering::{Relaxed, SeqCst},
};
use std::time::{Duration, Instant};

use super::agreement::{Check, SideStream};
use super::teardown::{self, Teardown};
use crate::driver::{self, Comm, Current, ID_SIZE};
use crate::ffi::interrupt;
use crate::runtime::{ContextRef, ContextState, FailureSource};
use crate::sync::{Mutex, Workers, rank};
use crate::types::{Error, Result, error};

static WATCHERS: Workers = Workers::new("cudagst-nccl");

const ABORTED: &str = "the communicator has been aborted";
const WATCH_EVERY: Duration = Duration::from_millis(20);
/// After an abort, each queued kernel still spins for a while before it gives up, and nothing can end before that.
const MOST_PENDING: usize = 64;

pub(super) struct Connection {
    pub(super) context: &'static ContextState,
    /// Locked from the start of a group until it is queued, which can take as long as the stream is full.
    pub(super) turn: Mutex<(), rank::Operation>,
    /// Locked only briefly, so that the watch can always abort. After a failure, that is what it holds.
    comm: Mutex<Result<Comm>, rank::Communicator>,
    pub(super) timeout_ms: AtomicU32,
    pub(super) checks_ranks: AtomicBool,
    has_peers: bool,
    /// Each graph with its collectives has a share.
    pub(super) graphs: Arc<()>,
    watch: Mutex<Watch, rank::Record>,
    /// The abort that a failure has begun, for `end` to wait for.
    aborting: Mutex<Option<teardown::Done>>,
}

#[derive(Default)]
struct Watch {
    /// NCCL runs them in this order, whatever their streams.
    pending: VecDeque<Pending>,
    spare_events: Vec<Arc<driver::Event>>,
    side_stream: Option<Arc<SideStream>>,
    has_thread: bool,
    /// The first that was found, and whether it has been raised.
    disagreement: Option<(Error, bool)>,
}

/// An event on either side of some work on one stream.
pub(super) type Marks = [Arc<driver::Event>; 2];

/// A group, or a launch of a graph, with marks on each of its streams.
struct Pending {
    marks: Vec<Marks>,
    /// A graph has a share too.
    checks: Vec<Arc<Check>>,
    /// Until then, its caller learns of a failure.
    is_queued: Arc<AtomicBool>,
    /// The time limit counts from here, and not from when it was queued behind other work.
    running_since: Option<Instant>,
}

impl Watch {
    fn forget_finished(&mut self, current: &Current) {
        let is_finished = |pending: &Pending| {
            pending.is_queued.load(SeqCst) && pending.marks.iter().all(|[_, end]| end.is_done(current).unwrap_or(false))
        };
        while self.pending.front().is_some_and(is_finished) {
            self.compare(1);
            for done in self.pending.drain(..1) {
                self.spare_events.extend(done.marks.into_iter().flatten());
                done.checks.into_iter().for_each(Check::finish);
            }
        }
    }

    /// Looks at what the other ranks have said of the first `count` groups.
    fn compare(&mut self, count: usize) {
        if self.disagreement.is_none() {
            let mut checks = self.pending.iter().take(count).flat_map(|pending| &pending.checks);
            let found = checks.find_map(|check| check.disagreement());
            self.disagreement = found.map(|failure| (failure.advise(ABORTED), false));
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

impl Connection {
    pub(super) fn new(
        context: &ContextRef,
        id: [u8; ID_SIZE],
        rank: u32,
        size: u32,
        timeout_ms: u32,
    ) -> Result<Arc<Self>> {
        let comm = Mutex::new(Ok(Comm::new(&context.driver.enter()?, id, rank as i32, size as i32)?));
        let (turn, graphs, watch, aborting) = Default::default();
        let (timeout_ms, checks_ranks, has_peers) = (timeout_ms.into(), true.into(), size > 1);
        let connection =
            Arc::new(Self { context, turn, comm, timeout_ms, checks_ranks, has_peers, graphs, watch, aborting });
        context.add_failure_source(Arc::<Self>::downgrade(&connection));
        Ok(connection)
    }

    pub(super) fn checks_its_ranks(&self) -> bool {
        self.has_peers && self.checks_ranks.load(Relaxed)
    }

    /// Raises the sticky error, if the ranks have disagreed.
    fn disagreement(&self) -> Option<Error> {
        let mut watch = self.watch.lock();
        watch.compare(usize::MAX);
        let (failure, is_raised) = watch.disagreement.as_mut()?;
        if !std::mem::replace(is_raised, true) {
            self.context.sticky_error.raise_until_heard(failure);
        }
        Some(failure.clone())
    }

    /// For a failure that the program is about to be given.
    pub(super) fn told(&self, failure: Error) -> Error {
        let failure = self.disagreement().unwrap_or(failure);
        self.context.sticky_error.note_heard(&failure);
        failure
    }

    /// Waits until all `size` ranks have joined.
    pub(super) fn join(&self, size: u32) -> Result<()> {
        let late = || {
            let limit = self.timeout_ms.load(Relaxed);
            error!(TIMEOUT, "not all {size} ranks joined within {limit} ms; each needs the same id and its own rank")
        };
        self.wait_for_ranks(late)
    }

    /// Waits for a call that every rank must make. An interrupt aborts the communicator too.
    fn wait_for_ranks(&self, late: impl Fn() -> Error) -> Result<()> {
        let is_over =
            |waited| self.with_comm(|comm| if self.is_late(waited) { Err(late()) } else { comm.finish_call() });
        interrupt::poll(|waited| Ok(is_over(waited)?.then_some(()))).or_else(|failure| self.with_comm(|_| Err(failure)))
    }

    fn late_collective(&self) -> Error {
        let limit = self.timeout_ms.load(Relaxed);
        error!(
            TIMEOUT,
            "a collective took more than {limit} ms; another rank has died, is late, or made a different call"
        )
    }

    fn is_late(&self, taken: Duration) -> bool {
        (1..taken.as_millis()).contains(&self.timeout_ms.load(Relaxed).into())
    }

    /// If `work` fails, that is the end of the communicator.
    pub(super) fn with_comm<T>(&self, work: impl FnOnce(&Comm) -> Result<T>) -> Result<T> {
        let mut comm = self.comm.lock();
        let open = comm.as_ref().map_err(Clone::clone)?;
        let known = self.watch.lock().disagreement.as_ref().map(|(failure, _)| failure.clone());
        known.map_or_else(|| work(open), Err).map_err(|failure| {
            // That is the cause of whatever else went wrong.
            let ended = self.disagreement().unwrap_or_else(|| failure.advise(ABORTED));
            self.give_up(&mut comm, &ended);
            ended
        })
    }

    fn give_up(&self, comm: &mut Result<Comm>, reason: &Error) {
        let teardown = Teardown::begin(self.context);
        if self.take_unfinished().iter().any(|pending| pending.is_queued.load(SeqCst)) && self.disagreement().is_none()
        {
            self.context.sticky_error.raise(reason);
        }
        if let Ok(comm) = std::mem::replace(comm, Err(reason.clone())) {
            let done = teardown.abort(comm);
            *self.aborting.lock() = Some(done);
        }
    }

    fn take_unfinished(&self) -> VecDeque<Pending> {
        let mut watch = self.watch.lock();
        let _ = self.context.driver.enter().map(|current| watch.forget_finished(&current));
        watch.compare(usize::MAX);
        std::mem::take(&mut watch.pending)
    }

    /// Frees the communicator on another thread. Collectives that are not finished never will be.
    pub(super) fn end(&self) -> Option<teardown::Done> {
        let comm = std::mem::replace(&mut *self.comm.lock(), Err(error!(CLOSED, "the Communicator is closed")));
        let Ok(comm) = comm else { return self.aborting.lock().take() };
        let teardown = Teardown::begin(self.context);
        let is_finished = self.take_unfinished().is_empty();
        // The watch keeps the connection a moment longer.
        self.watch.lock().spare_events.clear();
        self.watch.lock().side_stream = None;
        Some(if self.disagreement().is_none() && is_finished { teardown.finish(comm) } else { teardown.abort(comm) })
    }

    pub(super) fn check(&self) -> Result<()> {
        self.context.driver.check_usable()?;
        self.disagreement();
        self.with_comm(|comm| comm.is_ready().map(drop)).map_err(|failure| self.told(failure))
    }

    pub(super) fn handle(&self) -> u64 {
        if driver::is_forked() { 0 } else { self.comm.lock().as_ref().map_or(0, Comm::handle) }
    }

    pub(super) fn marks(&self, current: &Current) -> Result<Marks> {
        let event = || {
            let spare = self.watch.lock().spare_events.pop();
            spare.map_or_else(|| driver::Event::untimed(current).map(Arc::new), Ok)
        };
        Ok([event()?, event()?])
    }

    /// The first call makes its communicator, which a rank that does not check must not be asked to join.
    pub(super) fn side_stream(&self, current: &Current) -> Result<Arc<SideStream>> {
        let turn = self.turn.lock();
        if self.with_comm(|comm| Ok(comm.child().is_none()))? {
            self.with_comm(|comm| comm.split(current))?;
            self.wait_for_ranks(|| self.late_collective())?;
        }
        drop(turn);
        let known = self.watch.lock().side_stream.clone();
        let side = known.map_or_else(|| SideStream::new(current).map(Arc::new), Ok)?;
        Ok(self.watch.lock().side_stream.get_or_insert(side).clone())
    }

    /// Waits until the watch has room for another group.
    pub(super) fn wait_for_room(&self, current: &Current) -> Result<()> {
        interrupt::poll(|_| {
            let mut watch = self.watch.lock();
            if watch.pending.len() >= MOST_PENDING {
                watch.forget_finished(current);
            }
            // One that is not queued yet may be this very launch's, for another graph within it.
            let queued = watch.pending.iter().take_while(|pending| pending.is_queued.load(SeqCst));
            Ok((queued.count() < MOST_PENDING).then_some(()))
        })
    }

    /// Watches what `queue` puts on `streams`, which are locked. It is given an event at the start of each.
    pub(super) fn watched(
        self: &Arc<Self>,
        current: &Current,
        (streams, marks): (&[&driver::Stream], Vec<Marks>),
        checks: Vec<Arc<Check>>,
        queue: impl FnOnce(&[Marks]) -> Result<()>,
    ) -> Result<()> {
        let record =
            |side: usize| marks.iter().zip(streams).try_for_each(|(marks, it)| marks[side].record(current, it));
        record(0)?;
        let is_queued = Arc::new(AtomicBool::new(false));
        let pending = Pending { marks: marks.clone(), checks, is_queued: is_queued.clone(), running_since: None };
        self.with_comm(|_| self.watch_over(pending))?;
        let recorded = queue(&marks).and_then(|()| record(1));
        self.with_comm(|_| recorded.map(|()| is_queued.store(true, SeqCst)))
    }

    fn watch_over(self: &Arc<Self>, pending: Pending) -> Result<()> {
        let mut watch = self.watch.lock();
        if !watch.has_thread {
            let this = self.clone();
            WATCHERS.start(move || this.keep_watch())?;
            watch.has_thread = true;
        }
        watch.pending.push_back(pending);
        Ok(())
    }

    fn keep_watch(&self) {
        loop {
            std::thread::sleep(WATCH_EVERY);
            // A failure has raised the sticky error.
            let _ = self.with_comm(|comm| self.look(comm));
            let mut watch = self.watch.lock();
            if watch.pending.is_empty() {
                watch.has_thread = false;
                return;
            }
        }
    }

    fn look(&self, comm: &Comm) -> Result<()> {
        let (current, mut watch) = (self.context.driver.enter()?, self.watch.lock());
        watch.forget_finished(&current);
        watch.compare(usize::MAX);
        if let Some((failure, _)) = &watch.disagreement {
            return Err(failure.clone());
        } else if watch.running_time(&current).is_some_and(|taken| self.is_late(taken)) {
            return Err(self.late_collective());
        }
        if watch.pending.is_empty() { Ok(()) } else { comm.is_ready().map(drop) }
    }
}

impl FailureSource for Connection {
    fn raise_failures(&self) {
        self.disagreement();
    }
}
