//! Our work in a capture that another library has begun.
//!
//! Its graph keeps what the work uses, through a CUDA user object. We do not see the graph's launches, so for as long as
//! it lives, it is a partner of that memory on an unknown stream.

use std::sync::{Arc, Weak};
use std::time::Duration;

use super::captures::Capture;
use super::stream::StreamState;
use super::tracker::{Access, Conflicts, Mode, Partner, Timeline};
use crate::driver::{self, CaptureInfo, Current};
use crate::ffi::Owner;
use crate::sync::Workers;
use crate::types::{ErrorCode, Result, ensure};

/// The driver's callback must not call the driver.
static WORKERS: Workers = Workers::new("cudagst-graph");

/// The id of the capture that `stream` is in. The legacy stream is in none.
fn capture_of(stream: &driver::Stream, current: &Current) -> Result<Option<u64>> {
    if stream.is_legacy() || !stream.may_be_captured() {
        return Ok(None);
    }
    Ok(stream.capture_info(current)?.map(|info| info.id))
}

impl StreamState {
    fn foreign_capture(&self, current: &Current, info: &CaptureInfo) -> Result<Arc<Capture>> {
        ensure!(info.is_intact, STREAM_CAPTURE_INVALIDATED, "the stream's capture has been invalidated; end it");
        let mut all = self.context.captures.foreign.lock();
        let known = all.known.iter().rev().find(|(id, _)| *id == info.id).and_then(|(_, capture)| capture.upgrade());
        if let Some(known) = known {
            return Ok(known);
        }
        all.observers.observe(current, &self.context.relays, &self.handle.stream, info.id)?;
        let capture = Capture::new(info.id, 0);
        let kept = capture.clone();
        // Without a worker, it is safer to leak.
        let release = move || {
            let kept = std::mem::ManuallyDrop::new(kept);
            let _ = WORKERS.queue(move || drop(std::mem::ManuallyDrop::into_inner(kept)));
        };
        info.call_when_destroyed(current, Box::new(release))?;
        all.known.retain(|(_, capture)| Weak::strong_count(capture) > 0);
        all.known.push((info.id, Arc::downgrade(&capture)));
        Ok(capture)
    }

    /// If the stream is in another library's capture: that, and the partners that are in it too, which the stream now
    /// follows. Earlier work outside the capture is waited for, since the graph's launch will not do that.
    pub(super) fn enter_foreign_capture(
        &self,
        current: &Current,
        accesses: &[Access],
    ) -> Result<Option<(Arc<Capture>, Vec<Partner>)>> {
        let stream = &self.handle.stream;
        if stream.is_legacy() {
            return stream.refuse_capture(current, "").map(|()| None);
        }
        self.wait_for_capture_start();
        let Some(info) = stream.may_be_captured().then(|| stream.capture_info(current)).transpose()?.flatten() else {
            return Ok(None);
        };
        let (capture, mut found) = (self.foreign_capture(current, &info)?, Conflicts::default());
        for access in accesses {
            access.find_conflicts(self.id(), &mut found)?;
            if access.mode != Mode::Unordered {
                capture.keep(access.usage.add_partner(Partner::Unknown, false));
            }
        }
        // Work on a stream that is being captured cannot be asked about. Its library orders that before the graph.
        found.points.iter().try_for_each(|point| point.wait(Duration::MAX).map(drop))?;
        found.partners.retain(|partner| matches!(partner, Partner::Stream(_)));
        for partner in &found.partners {
            if let Partner::Stream(theirs) = partner {
                self.relay_in_capture(theirs, true)?;
            }
        }
        Ok(Some((capture, found.partners)))
    }

    /// Makes this stream wait for the other, or the reverse, if they are in one capture.
    pub(super) fn relay_in_capture(&self, other: &Timeline, is_incoming: bool) -> Result<()> {
        let (current, own) = (self.context.driver.enter()?, &*self.handle.stream);
        let Some(other) = self.context.streams.find(other.handle).filter(|it| it.timeline.id == other.id) else {
            return Ok(());
        };
        if capture_of(&other.stream, &current)? != capture_of(own, &current)? {
            return Ok(());
        }
        let (from, to) = if is_incoming { (&*other.stream, own) } else { (own, &*other.stream) };
        self.context.relays.relay(&current, from, |event| to.wait_event(&current, event))
    }

    /// Runs `work`, which queues something, as if that were on another library's stream too: behind what that has now,
    /// and ahead of what it gets later. If that stream is being captured, `work` is given that one instead.
    #[inline]
    pub(crate) fn in_order_with(&self, handle: u64, work: &mut dyn FnMut(&Self) -> Result<()>) -> Result<()> {
        if self.handle.stream.is(handle) { work(self) } else { self.in_order_with_another(handle, work) }
    }

    fn in_order_with_another(&self, handle: u64, work: &mut dyn FnMut(&Self) -> Result<()>) -> Result<()> {
        let (current, own, relays) = (&self.context.driver.enter()?, &*self.handle.stream, &self.context.relays);
        let other = &driver::Stream::foreign(current, handle)?;
        self.wait_for_capture_start();
        let own_capture = if self.timeline().is_shared() { capture_of(own, current)? } else { None };
        let Some(their_capture) = capture_of(other, current)? else {
            // A graph runs later, and what it must follow then is for its library to say.
            if own_capture.is_some() {
                return work(self);
            } else if other.is_legacy() {
                other.refuse_capture(current, "")?;
            }
            relays.relay(current, other, |event| self.enter_barrier()?.stream.wait_event(current, event))?;
            let outcome = work(self);
            // Work whose wait on the host was interrupted has been queued all the same.
            if outcome.as_ref().is_err_and(|failure| failure.code() != ErrorCode::INTERRUPTED) {
                return outcome;
            }
            let mark = self.enter().and_then(|queue| queue.guard.into_mark(current));
            return outcome.and(mark.and_then(|event| event.map_or(Ok(()), |it| other.wait_event(current, &it))));
        };
        let Some(own_capture) = own_capture else {
            // If this stream joined the capture, its later work would keep that from ending.
            let wrap =
                || Self::new(&self.context, Owner::default(), |current| driver::Stream::borrowed(current, handle));
            return work(&self.context.known_stream(handle)?.map_or_else(wrap, Ok)?);
        };
        ensure!(
            own_capture == their_capture,
            STREAM_CAPTURE_MERGE,
            "the array's library is capturing its current stream, and this one is in another capture"
        );
        relays.relay(current, other, |event| own.wait_event(current, event))?;
        let outcome = work(self);
        // A stream that has joined must be waited for, or the capture cannot end.
        relays.relay(current, own, |event| other.wait_event(current, event)).and(outcome)
    }
}
