//! Beginning, joining and ending a capture, and finding the one that a stream is in.
//!
//! The driver is asked which capture a stream is in, so a stream counts however it came to join.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::captures::Capture;
use super::stream::StreamState;
use super::stream_handle::StreamHandle;
use crate::driver::{self, Current, legacy_would_break_capture};
use crate::types::{ErrorCode, Result, bail, ensure, error};

/// How long a stream that begins or joins a capture waits for other threads' calls.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

impl StreamState {
    /// The capture that the stream is in, be it ours or another library's.
    pub(super) fn capture_id(&self, current: &Current) -> Result<Option<u64>> {
        if !self.is_capturing(current)? {
            return Ok(None);
        }
        if self.handle.stream.is_legacy() {
            return Err(legacy_would_break_capture());
        }
        Ok(self.handle.stream.capture_info(current)?.map(|info| info.id))
    }

    /// The capture of ours that work on the stream would go into.
    #[inline(always)]
    pub(crate) fn capture(&self) -> Result<Option<Arc<Capture>>> {
        if self.context.has_captures() { self.find_capture() } else { Ok(None) }
    }

    #[cold]
    fn find_capture(&self) -> Result<Option<Arc<Capture>>> {
        self.wait_for_capture_start();
        let current = self.context.driver.enter()?;
        let ask = || {
            self.handle.stream.capture_info(&current).map_err(|failure| match failure.code() {
                ErrorCode::STREAM_CAPTURE_IMPLICIT => legacy_would_break_capture(),
                _ => failure,
            })
        };
        let members = self.context.captures.find(|capture| capture.has_stream(self.id()));
        if let Some(capture) = members {
            // Its streams are in no capture for a moment while it moves.
            let _settled = capture.order.lock();
            // The driver gives no id for one that has been invalidated.
            if ask()?.is_some_and(|info| info.id == capture.id() || !info.is_intact) {
                return Ok(Some(capture.clone()));
            }
        }
        // First without the lock, since the driver may block a question about a stream that is full.
        if ask()?.is_none() {
            return Ok(None);
        }
        let _settled = self.handle.capture_start.lock();
        let found = ask()?.and_then(|info| self.context.captures.find(|capture| capture.id() == info.id));
        if let Some(capture) = found.as_ref().filter(|capture| capture.origin != self.id()) {
            let mut forks = capture.forks.lock();
            if forks.iter().all(|(fork, ..)| *fork != self.id()) {
                forks.push((self.id(), self.handle.clone(), Box::new(self.clone())));
            }
        }
        Ok(found)
    }

    /// For work that a conditional node's body cannot hold.
    #[inline]
    pub(crate) fn check_not_in_body(&self, what: &'static str) -> Result<()> {
        self.capture()?.map_or(Ok(()), |capture| capture.admit_at_top(what))
    }

    pub(crate) fn own_capture(&self) -> Option<Arc<Capture>> {
        self.context.captures.find(|capture| capture.origin == self.id())
    }

    /// A call that is under way may have found no capture, and would put work into a new one that nothing keeps. So a
    /// stream enters one only at a moment when it has no other call. This repeats `attempt` until it has found one.
    fn when_undisturbed(&self, mut attempt: impl FnMut() -> Result<bool>) -> Result<()> {
        // This may take long, so it does not count toward the timeout.
        self.wait_for_submit_queue()?;
        let start = Instant::now();
        while !attempt()? {
            self.context.driver.check_usable()?;
            if start.elapsed() >= GRACE_PERIOD {
                let is_free = self.context.tracker.capture_gate.enter().is_some();
                ensure!(is_free, ILLEGAL_STATE, "another thread is waiting for the whole context");
                bail!(ILLEGAL_STATE, "another call is using the stream; capture on one that no other thread has");
            }
            std::thread::sleep(Duration::from_micros(50));
        }
        Ok(())
    }

    /// Has `wait` put the stream into the capture `id`. Returns false if another thread has put it into one first.
    /// The caller has let go of the stream's object, so that two threads that join it do not wait for each other.
    pub(super) fn join_capture(&self, id: u64, wait: impl Fn(&Current) -> Result<()>) -> Result<bool> {
        let (StreamHandle { calls, submit_queue, capture_start, .. }, mut has_joined) = (&*self.handle, false);
        self.when_undisturbed(|| {
            if calls.borrowers() > 0 {
                return Ok(false);
            }
            // A join cannot be undone, so the calls that begin from here on wait for this lock.
            let (queue, _joining) = (self.enter()?, capture_start.lock());
            if calls.borrowers() > 0 || !submit_queue.is_empty() {
                return Ok(false);
            }
            if !queue.stream.is_capturing(&queue.current)? {
                // Nothing can be recorded on the stream from here on, so its earlier work is marked now.
                queue.guard.mark_before_capture(&queue.current)?;
                wait(&queue.current)?;
                queue.guard.note_capture(id);
                has_joined = true;
            }
            Ok(true)
        })?;
        // Finding the capture makes it keep the stream.
        self.capture().map(|_| has_joined)
    }

    pub(crate) fn begin_capture(&self) -> Result<()> {
        // This may take long, so it comes before any lock.
        self.context.driver.enter()?.destroy_discarded();
        let is_alone = || self.handle.calls.borrowers() <= 1;
        self.when_undisturbed(|| Ok(is_alone() && self.try_to_begin_capture(is_alone)?))
    }

    fn try_to_begin_capture(&self, is_alone: impl Fn() -> bool) -> Result<bool> {
        let (queue, captures, gate) = (self.enter()?, &self.context.captures, &self.context.tracker.capture_gate);
        let (current, stream) = (&queue.current, queue.stream);
        ensure!(!stream.is_legacy(), STREAM_CAPTURE_UNSUPPORTED, "the legacy default stream cannot be captured");
        ensure!(
            !stream.is_capturing(current)?,
            ILLEGAL_STATE,
            "the stream is being captured already; see end_capture() and cancel_capture()"
        );
        queue.guard.mark_before_capture(current)?;
        let (unsettled, context_waits) = (self.handle.capture_start.lock(), gate.enter());
        if context_waits.is_none() || !is_alone() {
            return Ok(false);
        }
        stream.begin_capture(current)?;
        let info = stream.capture_info(current).inspect_err(|_| drop(stream.end_capture(current)))?;
        let id = info.ok_or_else(|| error!(ILLEGAL_STATE, "another library ended the capture at once"))?.id;
        queue.guard.note_capture(id);
        // Another library may have ended an earlier one.
        let stale = self.own_capture().inspect(|stale| captures.remove(gate, stale));
        let capture = captures.add(gate, id, self.id());
        // In this order: an asynchronous call is in the submit queue before it lets go of the stream.
        let is_undisturbed = is_alone() && self.handle.submit_queue.is_empty();
        // A query that has come and gone meanwhile has broken it.
        let stands = stream.capture_info(current).map(|info| is_undisturbed && info.is_some_and(|info| info.is_intact));
        if !matches!(stands, Ok(true)) {
            let _ = stream.end_capture(current);
            captures.remove(gate, &capture);
        }
        drop((context_waits, unsettled, queue, stale));
        stands
    }

    /// The graph is last, so that a caller who binds both and then fails drops it before what it uses.
    pub(crate) fn end_capture(&self) -> Result<(Arc<Capture>, driver::Graph)> {
        let queue = self.enter()?;
        let Some(capture) = self.own_capture() else {
            ensure!(
                !queue.stream.is_capturing(&queue.current)?,
                STREAM_CAPTURE_UNMATCHED,
                "the capture was not begun by begin_capture() on this stream, so it cannot be ended here"
            );
            bail!(ILLEGAL_STATE, "the stream is not being captured; call begin_capture() first");
        };
        let graph = capture.end(&queue.current, queue.stream);
        self.context.captures.remove(&self.context.tracker.capture_gate, &capture);
        drop(queue);
        Ok((capture, graph?))
    }
}
