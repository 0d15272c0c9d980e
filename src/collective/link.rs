//! A rank's connection to the others, and the watch that is kept on it.
//!
//! NCCL's kernels spin for ever on a rank that has died. So a thread watches the queued collectives, and when one
//! fails or takes too long, it tells their streams and aborts the communicator, which ends the kernels.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::operation::Operation;
use crate::driver::{self, Aborting, Comm, Current, ID_SIZE};
use crate::runtime::{Alarm, Home, Lease, spawn};
use crate::types::{Error, Locking, Result, error};

const WATCH_EVERY: Duration = Duration::from_millis(20);
/// How long a communicator that is being freed gets to send its last bytes.
const LAST_BYTES: Duration = Duration::from_secs(2);

pub(super) struct Link {
    home: &'static Home,
    /// Locked while NCCL is called. After a failure, that is what it holds.
    comm: Mutex<Result<Comm>>,
    pub(super) timeout_ms: AtomicU32,
    watch: Mutex<Watch>,
}

#[derive(Default)]
struct Watch {
    pending: Vec<Pending>,
    spare_events: Vec<driver::Event>,
    has_thread: bool,
}

/// A group's work on one stream.
struct Pending {
    start: driver::Event,
    end: driver::Event,
    /// The time limit counts from here, and not from when it was queued behind other work.
    running_since: Option<Instant>,
    alarm: Alarm,
}

/// Waits for NCCL to finish a call. `None` is no limit.
fn wait_until_ready(comm: &Comm, limit: Option<Duration>, late: impl FnOnce() -> Error) -> Result<()> {
    let start = Instant::now();
    while !comm.is_ready()? {
        match start.elapsed() {
            waited if limit.is_some_and(|limit| waited > limit) => return Err(late()),
            waited if waited < Duration::from_millis(1) => std::thread::yield_now(),
            waited => std::thread::sleep((waited / 16).min(WATCH_EVERY)),
        }
    }
    Ok(())
}

impl Link {
    pub(super) fn join(lease: &Lease, id: [u8; ID_SIZE], rank: u32, size: u32, timeout_ms: u32) -> Result<Arc<Self>> {
        let current = lease.driver.enter()?;
        let comm = Mutex::new(Ok(Comm::new(&current, id, rank as i32, size as i32)?));
        let link = Self { home: lease, comm, timeout_ms: timeout_ms.into(), watch: Mutex::default() };
        let late = || {
            error!(
                TIMEOUT,
                "not all {size} ranks joined within {timeout_ms} ms; each needs the same id and its own rank"
            )
        };
        link.with_comm(|comm| wait_until_ready(comm, link.timeout(), late))?;
        Ok(Arc::new(link))
    }

    fn timeout(&self) -> Option<Duration> {
        Some(self.timeout_ms.load(Relaxed)).filter(|limit| *limit > 0).map(|limit| Duration::from_millis(limit.into()))
    }

    fn too_late(&self) -> Error {
        let limit = self.timeout_ms.load(Relaxed);
        error!(
            TIMEOUT,
            "a collective took more than {limit} ms; another rank has died, is late, or made a different call"
        )
    }

    /// If `work` fails, that is the end of the communicator.
    fn with_comm<T>(&self, work: impl FnOnce(&Comm) -> Result<T>) -> Result<T> {
        let mut comm = self.comm.locked();
        work(comm.as_ref().map_err(Clone::clone)?).inspect_err(|failure| {
            let (home, ended) = (self.home, failure.clone().advise("the communicator has been aborted"));
            let aborting = Aborting::begin();
            self.watch.locked().pending.drain(..).for_each(|pending| pending.alarm.raise(&ended));
            if let Ok(comm) = std::mem::replace(&mut *comm, Err(ended)) {
                // The error is not to wait for that. Without a thread it leaks, which is the safe way to fail.
                let _ = spawn("cudagst-abort", move || {
                    let _ = home.driver.enter().map(|current| comm.abort(&current));
                    drop(aborting);
                });
            }
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        self.home.driver.check_usable()?;
        self.with_comm(|comm| comm.is_ready().map(drop))
    }

    pub(super) fn handle(&self) -> u64 {
        self.comm.locked().as_ref().map_or(0, Comm::handle)
    }

    fn event(&self, current: &Current) -> Result<driver::Event> {
        let spare = self.watch.locked().spare_events.pop();
        spare.map_or_else(|| driver::Event::untimed(current), Ok)
    }

    pub(super) fn run(self: &Arc<Self>, operations: &[Operation]) -> Result<()> {
        let current = self.home.driver.enter()?;
        let mut streams: Vec<_> = operations.iter().map(|operation| &operation.stream).collect();
        // Whoever locks several locks them in this order.
        streams.sort_by_key(|stream| stream.id());
        streams.dedup_by_key(|stream| stream.id());
        let mut marks = Vec::new();
        for stream in &streams {
            stream.check_not_capturing(&current)?;
            stream.wait_for_backlog();
            marks.push((self.event(&current)?, self.event(&current)?));
        }
        let locked: Vec<_> = streams.iter().map(|stream| stream.lock_ahead_of_backlog()).collect();
        let raw = |operation: &Operation| locked[streams.partition_point(|it| it.id() < operation.stream.id())].1;
        let calls = operations.iter().map(|operation| operation.call(raw(operation))).collect::<Result<Vec<_>>>()?;
        self.start_watching()?;

        marks.iter().zip(&locked).try_for_each(|((start, _), (_, stream))| start.record(&current, stream))?;
        self.with_comm(|comm| {
            comm.queue(&current, &calls)?;
            wait_until_ready(comm, self.timeout(), || self.too_late())?;
            for (((start, end), (_, raw)), stream) in marks.into_iter().zip(&locked).zip(&streams) {
                end.record(&current, raw)?;
                self.watch.locked().pending.push(Pending { start, end, running_since: None, alarm: stream.alarm() });
            }
            self.start_watching()
        })
    }

    fn start_watching(self: &Arc<Self>) -> Result<()> {
        let mut watch = self.watch.locked();
        if !watch.has_thread {
            let this = self.clone();
            spawn("cudagst-nccl", move || this.keep_watch())?;
            watch.has_thread = true;
        }
        Ok(())
    }

    fn keep_watch(&self) {
        loop {
            std::thread::sleep(WATCH_EVERY);
            // A failure has been passed on to the streams.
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
        let Watch { pending, spare_events, .. } = &mut *watch;
        let done = pending.extract_if(.., |pending| pending.end.is_done(&current).unwrap_or(false));
        spare_events.extend(done.flat_map(|pending| [pending.start, pending.end]));
        for pending in &mut *pending {
            if pending.running_since.is_none() && pending.start.is_done(&current)? {
                pending.running_since = Some(Instant::now());
            }
            if pending.running_since.zip(self.timeout()).is_some_and(|(since, limit)| since.elapsed() > limit) {
                return Err(self.too_late());
            }
        }
        if pending.is_empty() { Ok(()) } else { comm.is_ready().map(drop) }
    }
}

/// Frees the communicator when it is dropped, which waits for every stream.
pub(super) struct Ending(pub(super) Arc<Link>);

impl Drop for Ending {
    fn drop(&mut self) {
        let closed = || error!(CLOSED, "the Communicator is closed");
        let comm = std::mem::replace(&mut *self.0.comm.locked(), Err(closed()));
        self.0.watch.locked().pending.clear();
        if let (Ok(comm), Ok(current)) = (comm, self.0.home.driver.enter()) {
            let _ = comm.flush(&current).and_then(|()| wait_until_ready(&comm, Some(LAST_BYTES), closed));
            comm.abort(&current);
        }
    }
}
