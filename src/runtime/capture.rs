//! The captures that are under way, and what the work in each one needs kept.
//!
//! The driver is asked which capture a stream is in, so a stream counts however it came to join.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Home, StreamId, StreamState};
use crate::driver::{self, Current};
use crate::types::{Error, ErrorCode, Locking, Result, bail, ensure, error};

/// How long the start of a capture waits for other threads' calls.
const PATIENCE: Duration = Duration::from_secs(1);

/// For the layers above, which this one knows nothing of.
pub(crate) type Captured = Box<dyn Any + Send>;

pub(crate) struct Capture {
    pub(super) id: u64,
    origin: StreamId,
    for_graph: Mutex<Vec<Captured>>,
    /// Destroying one of these would break the capture.
    forks: Mutex<Vec<StreamState>>,
    events: Mutex<Vec<Arc<driver::Event>>>,
}

#[derive(Default)]
pub(super) struct Captures {
    all: Mutex<Vec<Arc<Capture>>>,
    /// Spares a launch the lock.
    any: AtomicBool,
    /// How many threads are waiting for the whole context, which would break a capture.
    ///
    /// It is locked, after the stream's own locks, while a capture starts.
    start: Mutex<usize>,
}

/// No capture begins while it lives.
pub(super) struct NoCaptures<'a>(&'a Captures);

impl Drop for NoCaptures<'_> {
    fn drop(&mut self) {
        *self.0.start.locked() -= 1;
    }
}

pub(super) fn legacy_would_break_capture() -> Error {
    error!(
        STREAM_CAPTURE_IMPLICIT,
        "work on the legacy default stream would break the capture of a stream that is not NON_BLOCKING"
    )
}

/// The legacy stream is never captured itself, so it has a reason of its own.
#[cold]
fn refusal(stream: &driver::Stream, reason: &str) -> Error {
    if stream.is_legacy() { legacy_would_break_capture() } else { error!(STREAM_CAPTURE_UNSUPPORTED, "{reason}") }
}

pub(super) fn refuse_capture(current: &Current, stream: &driver::Stream, reason: &str) -> Result<()> {
    if stream.is_capturing(current)? { Err(refusal(stream, reason)) } else { Ok(()) }
}

impl Captures {
    pub(super) fn keep_out(&self) -> Result<NoCaptures<'_>> {
        let mut context_waits = self.start.locked();
        ensure!(
            !self.any.load(Relaxed),
            STREAM_CAPTURE_UNSUPPORTED,
            "a stream is being captured, and waiting for the whole context would break that"
        );
        *context_waits += 1;
        Ok(NoCaptures(self))
    }

    fn begun_on(&self, origin: StreamId) -> Option<Arc<Capture>> {
        self.all.locked().iter().find(|capture| capture.origin == origin).cloned()
    }

    /// Only once the driver has ended the capture, or a wait for the whole context could break it.
    fn remove(&self, capture: &Arc<Capture>) {
        let mut all = self.all.locked();
        all.retain(|other| !Arc::ptr_eq(other, capture));
        self.any.store(!all.is_empty(), Relaxed);
    }
}

impl Capture {
    pub(crate) fn keep(&self, thing: impl Any + Send) {
        self.for_graph.locked().push(Box::new(thing));
    }

    pub(super) fn keep_event(&self, event: &Arc<driver::Event>) {
        self.events.locked().push(event.clone());
    }
}

impl Home {
    #[inline(always)]
    pub(crate) fn has_captures(&self) -> bool {
        self.captures.any.load(Relaxed)
    }

    /// For a stream that is closed before its capture has ended.
    pub(super) fn abandon_capture(&self, origin: StreamId, stream: &driver::Stream) {
        if self.has_captures()
            && let Some(capture) = self.captures.begun_on(origin)
        {
            let _ = self.driver.enter().and_then(|current| stream.end_capture(&current));
            self.captures.remove(&capture);
        }
    }
}

impl StreamState {
    /// A capture that is undone as it starts does not count, or its stream's work would run without its waits.
    pub(crate) fn is_capturing(&self, current: &Current) -> Result<bool> {
        if !self.open.stream.is_capturing(current)? {
            return Ok(false);
        }
        let _settled = self.open.capture_start.locked();
        self.open.stream.is_capturing(current)
    }

    /// The capture that the stream is in, be it ours or another library's.
    pub(super) fn capture_id(&self, current: &Current) -> Result<Option<u64>> {
        if !self.is_capturing(current)? {
            return Ok(None);
        }
        if self.open.stream.is_legacy() {
            return Err(legacy_would_break_capture());
        }
        Ok(self.open.stream.capture_info(current)?.map(|info| info.id))
    }

    pub(crate) fn capture_refusal(&self, reason: &str) -> Error {
        refusal(&self.open.stream, reason)
    }

    /// For a wait or a query, which takes no gate. A capture that starts after this sees that the stream is in use.
    pub(super) fn check_no_capture_starts(&self, current: &Current) -> Result<()> {
        drop(self.open.capture_start.locked());
        self.check_not_capturing(current)
    }

    /// The capture of ours that work on the stream would go into.
    #[inline(always)]
    pub(crate) fn capture(&self) -> Result<Option<Arc<Capture>>> {
        if self.lease.has_captures() { self.find_capture() } else { Ok(None) }
    }

    #[cold]
    fn find_capture(&self) -> Result<Option<Arc<Capture>>> {
        let current = self.lease.driver.enter()?;
        let ask = || {
            self.open.stream.capture_info(&current).map_err(|failure| match failure.code() {
                ErrorCode::STREAM_CAPTURE_IMPLICIT => legacy_would_break_capture(),
                _ => failure,
            })
        };
        // First without the lock, since the driver may block a question about a stream that is full.
        if ask()?.is_none() {
            return Ok(None);
        }
        let _settled = self.open.capture_start.locked();
        let found =
            ask()?.and_then(|info| self.lease.captures.all.locked().iter().find(|it| it.id == info.id).cloned());
        if let Some(capture) = found.as_ref().filter(|capture| capture.origin != self.id()) {
            let mut forks = capture.forks.locked();
            if forks.iter().all(|fork| fork.id() != self.id()) {
                forks.push(self.clone());
            }
        }
        Ok(found)
    }

    /// A call that is under way may have found no capture, and would put work into this one that nothing keeps.
    /// So it begins only at a moment when `is_alone` finds none.
    pub(crate) fn begin_capture(&self, is_alone: impl Fn() -> bool) -> Result<()> {
        // Both may take long, so they come before any lock and use up no patience.
        self.lease.driver.enter()?.destroy_discarded();
        self.wait_for_backlog();
        let start = Instant::now();
        while !(is_alone() && self.try_to_begin_capture(&is_alone)?) {
            self.lease.driver.check_usable()?;
            if start.elapsed() >= PATIENCE {
                let context_waits = *self.lease.captures.start.locked();
                ensure!(context_waits == 0, ILLEGAL_STATE, "another thread is waiting for the whole context");
                bail!(ILLEGAL_STATE, "another call is using the stream; capture on one that no other thread has");
            }
            std::thread::sleep(Duration::from_micros(50));
        }
        Ok(())
    }

    fn try_to_begin_capture(&self, is_alone: impl Fn() -> bool) -> Result<bool> {
        let (queue, captures) = (self.enter()?, &self.lease.captures);
        let (current, stream) = (&queue.current, queue.stream);
        ensure!(!stream.is_legacy(), STREAM_CAPTURE_UNSUPPORTED, "the legacy default stream cannot be captured");
        ensure!(!stream.is_capturing(current)?, ILLEGAL_STATE, "the stream is being captured already");
        let (unsettled, context_waits) = (self.open.capture_start.locked(), captures.start.locked());
        if *context_waits > 0 || !is_alone() {
            return Ok(false);
        }
        stream.begin_capture(current)?;
        let info = stream.capture_info(current).inspect_err(|_| drop(stream.end_capture(current)))?;
        let id = info.ok_or_else(|| error!(ILLEGAL_STATE, "another library ended the capture at once"))?.id;
        let (for_graph, forks, events) = Default::default();
        // Another library may have ended an earlier one.
        let stale = captures.begun_on(self.id()).inspect(|stale| captures.remove(stale));
        let capture = Arc::new(Capture { id, origin: self.id(), for_graph, forks, events });
        let mut all = captures.all.locked();
        all.push(capture.clone());
        captures.any.store(true, Relaxed);
        drop(all);
        // In this order: an asynchronous call is in the backlog before it lets go of the stream.
        let is_undisturbed = is_alone() && self.open.timeline.backlog.is_empty();
        // A query that has come and gone meanwhile has broken it.
        let stands = stream.capture_info(current).map(|info| is_undisturbed && info.is_some_and(|info| info.is_intact));
        if !matches!(stands, Ok(true)) {
            let _ = stream.end_capture(current);
            captures.remove(&capture);
        }
        drop((context_waits, unsettled, queue, stale));
        stands
    }

    /// The graph is last, so that a caller who binds both and then fails drops it before what it uses.
    pub(crate) fn end_capture(&self) -> Result<(Vec<Captured>, driver::Graph)> {
        let queue = self.enter()?;
        let Some(capture) = self.lease.captures.begun_on(self.id()) else {
            ensure!(
                !queue.stream.is_capturing(&queue.current)?,
                STREAM_CAPTURE_UNMATCHED,
                "the capture was not begun by begin_capture() on this stream, so it cannot be ended here"
            );
            bail!(ILLEGAL_STATE, "the stream is not being captured; call begin_capture() first");
        };
        let graph = queue.stream.end_capture(&queue.current);
        self.lease.captures.remove(&capture);
        drop(queue);
        let captured = std::mem::take(&mut *capture.for_graph.locked());
        Ok((captured, graph?))
    }
}
