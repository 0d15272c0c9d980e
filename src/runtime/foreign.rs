//! Order against other libraries' streams, of which we are given only the handles.

use std::time::Duration;

use super::context_ref::ContextRef;
use super::stream::{Stream, StreamState};
use super::thread::current_streams;
use super::tracker::{
    Access, Conflicts, Mode, Partner, Partnership, Points, StreamId, Usage, wait_for_holds_before, wait_on_foreign,
};
use crate::driver::{self, Current};
use crate::ffi::{Class, Owner, interrupt};
use crate::types::{ErrorCode, PrefixError, Result, ensure};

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
            "this needs the device's primary context, where other libraries work too, and it is another; use Device.get_context()"
        );
        Ok(())
    }

    pub(crate) fn legacy_stream(&self) -> Result<StreamState> {
        StreamState::internal(&self.legacy_stream, self, |current| driver::Stream::borrowed(current, 0))
    }

    /// The stream with this handle, if we can keep it open.
    pub(crate) fn known_stream(&self, handle: u64) -> Result<Option<StreamState>> {
        if handle <= 1 { self.legacy_stream().map(Some) } else { Ok(StreamState::find(self, handle)) }
    }

    fn wait_for_every_stream(&self) -> Result<()> {
        let context = self.clone();
        interrupt::blocking(move || context.tracker.wait_for_every_stream())
    }

    /// Waits on the host if the memory is shared with streams that we cannot name.
    pub(super) fn wait_for_unknown_streams(&self, found: &Conflicts) -> Result<()> {
        if found.needs_fence || found.partners.iter().any(|partner| matches!(partner, Partner::Unknown)) {
            self.wait_for_every_stream().prefix_error("the memory is shared with a library whose stream is unknown")?;
        }
        Ok(())
    }

    /// A library may have moved on from the stream that it had when the memory crossed.
    #[inline]
    pub(super) fn add_current_streams(&self, own: StreamId, found: &mut Conflicts) -> Result<()> {
        if !found.partners.iter().any(|partner| matches!(partner, Partner::Stream(_))) {
            return Ok(());
        }
        for handle in current_streams() {
            match self.known_stream(handle)? {
                Some(theirs) if theirs.id() == own || theirs.handle.stream.may_be_captured() => {}
                None if self.others().iter().any(|other| other.streams.find(handle).is_some()) => {}
                theirs => StreamState::as_partner(theirs.as_ref()).add_to(&mut found.partners),
            }
        }
        Ok(())
    }

    /// Waits on the host for all the work that `access` conflicts with, other libraries' too.
    pub(crate) fn wait_for_users(&self, access: &Access) -> Result<()> {
        let mut found = Conflicts::default();
        access.find_conflicts(0, &mut found)?;
        self.add_current_streams(0, &mut found)?;
        self.wait_for_unknown_streams(&found)?;
        found.cover_partner_streams();
        wait_for_holds_before(&found.points)?;
        found.wait_on_host()
    }

    /// No event leads into a capture or out of one, and a captured stream cannot even be asked about.
    fn wait_on_host(&self, points: &Points) -> Result<()> {
        for point in points {
            if !point.wait(Duration::MAX)? {
                self.wait_for_every_stream()?;
                point.note_passed();
            }
        }
        Ok(())
    }

    /// Makes the stream `handle` wait for the `points` of all other streams. It is returned if it is a known one.
    fn precede(&self, handle: u64, points: impl FnOnce(StreamId) -> Points) -> Result<Option<StreamState>> {
        let known = self.known_stream(handle)?;
        let points = points(known.as_ref().map_or(0, StreamState::id));
        let (outcome, is_own_capture) = match &known {
            Some(_) if points.is_empty() => return Ok(known),
            Some(known) => (
                known.follow_points(points.clone()),
                known.context.has_captures() && known.capture().is_ok_and(|it| it.is_some()),
            ),
            None => {
                let current = self.driver.enter()?;
                let stream = driver::Stream::foreign(&current, handle)?;
                let wait = || {
                    check_not_capturing(&current, &stream).and_then(|()| wait_on_foreign(&current, &stream, &points))
                };
                (if points.is_empty() { Ok(()) } else { wait() }, false)
            }
        };
        let by_capture = [ErrorCode::STREAM_CAPTURE_UNSUPPORTED, ErrorCode::STREAM_CAPTURE_IMPLICIT];
        match outcome {
            Err(failure) if by_capture.contains(&failure.code()) && !is_own_capture => self.wait_on_host(&points)?,
            outcome => outcome?,
        }
        Ok(known)
    }

    /// The usual export: of finished memory, to the legacy stream. `None` for any other.
    #[inline]
    pub(crate) fn lend_if_idle(&self, usage: &Usage, handle: u64) -> Option<Partnership> {
        usage.lend_if_idle(&self.legacy_stream.get().filter(|_| handle <= 1)?.timeline)
    }

    /// Like `lend`, for a library that is no partner. It follows the work of unknown consumers too.
    pub(crate) fn hand_over(&self, usage: &Usage, handle: u64) -> Result<()> {
        if usage.has_partners() {
            self.wait_for_unknown_streams(&Conflicts::of(0, &[usage.whole(Mode::Write)])?)?;
        }
        self.lend(usage, handle).map(drop)
    }

    /// Makes the stream `handle` wait for the work on some memory. If we can keep that stream open, it counts as a user,
    /// and is returned. Any other's handle must not be used again.
    pub(crate) fn lend(&self, usage: &Usage, handle: u64) -> Result<Option<StreamState>> {
        usage.whole(Mode::Write).wait_for_pending_calls()?;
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
        self.context.relays.relay(current, other, |event| self.enter_barrier()?.stream.wait_event(current, event))
    }

    /// Runs `work` on a new stream of another context, in this one's order.
    pub(crate) fn detour<T>(&self, context: &ContextRef, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let other = Self::new(context, Owner::default(), driver::Stream::non_blocking)?;
        let all_of = |stream: &Self| [stream.timeline().now()].into_iter().collect();
        self.wait_for_submit_queue()?;
        other.follow_points(all_of(self))?;
        let result = work(&other)?;
        self.follow_points(all_of(&other)).map(|()| result)
    }

    /// What a known stream, or else an unknown one, is to the memory that it shares.
    pub(crate) fn as_partner(known: Option<&Self>) -> Partner {
        known.map_or(Partner::Unknown, |known| Partner::Stream(known.timeline().clone()))
    }
}

impl Stream {
    /// Makes later work on the stream wait for the work that another library's `CUstream` has now.
    ///
    /// 0 and 1 are the legacy default stream, and 2 is this thread's own.
    /// On a stream that is being captured it does nothing.
    ///
    /// @handle: the other library's `CUstream`
    /// Calls: cuEventRecord, cuStreamWaitEvent
    pub fn wait_handle(&self, handle: u64) -> Result<()> {
        self.state()?.follow(handle)
    }

    /// Makes later work on another library's `CUstream` wait for the work that the stream has now.
    ///
    /// 0 and 1 are the legacy default stream, and 2 is this thread's own. It cannot be part of a capture.
    ///
    /// @handle: the other library's `CUstream`
    /// Calls: cuEventRecord, cuStreamWaitEvent
    pub fn precede_handle(&self, handle: u64) -> Result<()> {
        let stream = self.state()?;
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        stream.wait_for_submit_queue()?;
        let now = |but| (but != stream.id()).then(|| stream.timeline().now()).into_iter().collect();
        stream.context.precede(handle, now).map(drop)
    }
}
