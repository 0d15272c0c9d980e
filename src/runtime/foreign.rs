//! Order against other libraries' streams, of which we are given only the handles.

use std::sync::OnceLock;

use super::capture::{legacy_would_break_capture, refuse_capture};
use super::{Home, Lease, SideStream, Stream, StreamState, Uses};
use crate::driver::{self, Current};
use crate::ffi::Class;
use crate::types::{Result, ensure};

#[derive(Default)]
pub(super) struct Neighbours {
    /// An event is free again as soon as the wait for it is queued.
    relays: driver::SpareEvents,
    legacy: OnceLock<SideStream>,
}

pub(super) fn check_not_capturing(current: &Current, other: &driver::Stream) -> Result<()> {
    refuse_capture(current, other, "the other library's stream is being captured")
}

impl Home {
    pub(super) fn with_relay<T>(&self, current: &Current, work: impl FnOnce(&driver::Event) -> Result<T>) -> Result<T> {
        let event = self.neighbours.relays.take(current)?;
        let outcome = work(&event);
        self.neighbours.relays.put_back(event);
        outcome
    }
}

impl Lease {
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
        SideStream::once(&self.neighbours.legacy, self, |current| driver::Stream::borrowed(current, 0))
    }
}

impl StreamState {
    /// Makes later work wait for what the stream `handle` has now.
    #[inline]
    pub(crate) fn follow(&self, handle: u64) -> Result<()> {
        if self.open.stream.is(handle) {
            return Ok(());
        }
        let current = self.lease.driver.enter()?;
        let (current, other) = (&current, &driver::Stream::foreign(&current, handle)?);
        // A graph runs later, and what it must follow then is for the caller to say.
        if self.is_capturing(current)? {
            return if self.open.stream.is_legacy() { Err(legacy_would_break_capture()) } else { Ok(()) };
        }
        check_not_capturing(current, other)?;
        self.lease.with_relay(current, |event| {
            event.record(current, other)?;
            let (_gate, stream) = self.lock();
            stream.wait_event(current, event)
        })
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
        let (stream, uses) = (self.state()?, Uses::default());
        stream.check_not_capturing(&stream.lease.driver.enter()?)?;
        uses.note(&stream.lease, &stream);
        uses.lend(&stream.lease, handle).map(drop)
    }
}
