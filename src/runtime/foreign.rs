//! Order against other libraries' streams, of which we are given only the handles.

use super::context_ref::ContextRef;
use super::stream::{Stream, StreamState};
use super::tracker::{Points, StreamId, Usage, wait_on_foreign};
use crate::driver::{self, Current};
use crate::ffi::Class;
use crate::types::{Result, ensure};

fn check_not_capturing(current: &Current, other: &driver::Stream) -> Result<()> {
    other.refuse_capture(current, "the other library's stream is being captured")
}

impl ContextRef {
    /// For what is shared with PyTorch, NCCL and their like.
    pub(crate) fn check_primary(&self) -> Result<()> {
        self.driver.check_usable()?;
        ensure!(
            self.is_primary() || std::ptr::eq(self.driver, driver::Context::primary(self.driver.device)?),
            INVALID_CONTEXT,
            "other libraries work in the device's primary context, and this is another; use Device.get_context()"
        );
        Ok(())
    }

    pub(crate) fn legacy_stream(&self) -> Result<StreamState> {
        StreamState::internal(&self.legacy_stream, self, |current| driver::Stream::borrowed(current, 0))
    }

    /// Makes the stream `handle` wait for the `points` of all other streams. It is returned if we can keep it open.
    fn precede(&self, handle: u64, points: impl FnOnce(StreamId) -> Points) -> Result<Option<StreamState>> {
        let known = if handle <= 1 { Some(self.legacy_stream()?) } else { StreamState::find(self, handle) };
        if let Some(known) = &known {
            known.follow_points(points(known.id()))?;
        } else {
            let (current, points) = (self.driver.enter()?, points(0));
            let stream = driver::Stream::foreign(&current, handle)?;
            if !points.is_empty() {
                check_not_capturing(&current, &stream)?;
                wait_on_foreign(&current, &stream, &points)?;
            }
        }
        Ok(known)
    }

    /// Makes the stream `handle` wait for the work on some memory. If we can keep that stream open, it counts as a user,
    /// and is returned. Any other's handle must not be used again.
    pub(crate) fn lend(&self, usage: &Usage, handle: u64) -> Result<Option<StreamState>> {
        usage.wait_for_pending_calls(0)?;
        let known = self.precede(handle, |but| usage.hand_over_points(but))?;
        Ok(known.inspect(|known| usage.add_stream(known.timeline())))
    }
}

impl StreamState {
    /// Makes later work wait for what the stream `handle` has now.
    #[inline]
    pub(crate) fn follow(&self, handle: u64) -> Result<()> {
        if self.handle.stream.is(handle) {
            return Ok(());
        }
        let current = self.context.driver.enter()?;
        let (current, other) = (&current, &driver::Stream::foreign(&current, handle)?);
        // A graph runs later, and what it must follow then is for the caller to say.
        if self.capture_id(current)?.is_some() {
            return Ok(());
        }
        check_not_capturing(current, other)?;
        let event = self.context.relays.take(current)?;
        let outcome =
            event.record(current, other).and_then(|()| self.enter_barrier()?.stream.wait_event(current, &event));
        self.context.relays.put_back(event);
        outcome
    }
}

impl Stream {
    /// Makes later work on the stream wait for the work that another library's `CUstream` has now.
    ///
    /// 0 and 1 are the legacy default stream, and 2 is this thread's own.
    /// On a stream that is being captured it does nothing.
    pub fn wait_handle(&self, handle: u64) -> Result<()> {
        self.state()?.follow(handle)
    }

    /// Makes later work on another library's `CUstream` wait for the work that the stream has now.
    ///
    /// 0 and 1 are the legacy default stream, and 2 is this thread's own. It cannot be part of a capture.
    pub fn precede_handle(&self, handle: u64) -> Result<()> {
        let stream = self.state()?;
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        stream.wait_for_submit_queue()?;
        let now = |but| (but != stream.id()).then(|| stream.timeline().now()).into_iter().collect();
        stream.context.precede(handle, now).map(drop)
    }
}
