use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use super::holds::Held;
use super::open::{ObjectCount, Open};
use super::timeline::{Gate, StreamId};
use super::{Context, Holding, Lease, Resource, resource};
use crate::driver::{self, Current};
use crate::ffi::{Class, Owner, class};
use crate::types::{Locking, Result, StreamFlags, ensure};

class! {
    /// A queue of GPU work, which runs in order. Work on different streams is ordered only by events.
    #[extends(Resource)]
    pub struct Stream(StreamState);
}

#[derive(Clone)]
pub(crate) struct StreamState {
    _object: ObjectCount,
    pub(super) open: Arc<Open>,
    flags: u32,
    priority: i32,
    _owner: Option<Arc<Owner>>,
    pub(crate) lease: Lease,
}

/// A stream of the library's own. It has no lease, so that it does not keep a wrapped context.
pub(crate) struct SideStream(Arc<Open>);

impl SideStream {
    /// The stream in `cell`, which the first call makes.
    #[inline]
    pub(crate) fn once(
        cell: &OnceLock<Self>,
        lease: &Lease,
        make: fn(&Current) -> Result<driver::Stream>,
    ) -> Result<StreamState> {
        if let Some(stream) = cell.get() {
            return Ok(stream.with(lease));
        }
        // If another thread was first, this one's is dropped.
        let current = lease.driver.enter()?;
        let stream = Self(Open::new(lease, &current, make(&current)?)?);
        Ok(cell.get_or_init(|| stream).with(lease))
    }

    /// The open stream with this handle, if there is one. The result keeps the handle valid.
    pub(super) fn find(lease: &Lease, handle: u64) -> Option<StreamState> {
        let open = Open::find(lease, handle)?;
        let _owner = Some(open.owners.locked().iter().find_map(Weak::upgrade)?);
        Some(StreamState { _owner, ..Self(open).with(lease) })
    }

    fn with(&self, lease: &Lease) -> StreamState {
        let (open, flags) = (self.0.clone(), StreamFlags::NON_BLOCKING.0 as u32);
        StreamState { _object: ObjectCount::default(), open, flags, priority: 0, _owner: None, lease: lease.clone() }
    }
}

/// The right to queue work on a stream, with its context current.
pub(crate) struct Queue<'a> {
    _gate: Gate<'a>,
    pub(crate) current: Current,
    pub(crate) stream: &'a driver::Stream,
}

impl Holding for StreamState {
    fn lease(&self) -> &Lease {
        &self.lease
    }
}

impl StreamState {
    fn new(lease: &Lease, owner: Owner, open: impl FnOnce(&Current) -> Result<driver::Stream>) -> Result<Self> {
        lease.sweep();
        let current = lease.driver.enter()?;
        let stream = open(&current)?;
        let (flags, priority) = stream.flags_and_priority(&current)?;
        let (open, owner) = (Open::new(lease, &current, stream)?, Arc::new(owner));
        let mut owners = open.owners.locked();
        owners.retain(|owner| owner.strong_count() > 0);
        owners.push(Arc::downgrade(&owner));
        drop(owners);
        Ok(Self { _object: ObjectCount::new(&open), open, flags, priority, _owner: Some(owner), lease: lease.clone() })
    }

    /// Whether the driver is known to have done all that it was given. It never waits.
    pub(crate) fn is_idle(&self) -> bool {
        self.open.timeline.is_idle()
    }

    pub(crate) fn id(&self) -> StreamId {
        self.open.timeline.id
    }

    pub(crate) fn enter(&self) -> Result<Queue<'_>> {
        let current = self.lease.driver.enter()?;
        let (_gate, stream) = self.lock();
        Ok(Queue { _gate, current, stream })
    }

    /// Like `enter`, for a call that sees to the context itself.
    #[inline(always)]
    pub(crate) fn lock(&self) -> (Gate<'_>, &driver::Stream) {
        self.wait_for_backlog();
        self.lock_ahead_of_backlog()
    }

    /// The two halves of `lock`, for a call that locks several streams and must not wait with some of them locked.
    #[inline(always)]
    pub(crate) fn wait_for_backlog(&self) {
        self.open.timeline.backlog.wait();
    }

    #[inline(always)]
    pub(crate) fn lock_ahead_of_backlog(&self) -> (Gate<'_>, &driver::Stream) {
        (self.open.timeline.lock_for_work(), &self.open.stream)
    }

    /// For work that a graph could not repeat, or that would break its capture.
    pub(crate) fn check_not_capturing(&self, current: &Current) -> Result<()> {
        if !self.is_capturing(current)? {
            return Ok(());
        }
        Err(self.capture_refusal("the stream is being captured into a graph, which this call cannot be part of"))
    }

    /// Keeps `thing` until the work that is queued so far is done.
    pub(crate) fn hold(&self, thing: Held) {
        self.open.timeline.hold(thing);
    }

    /// Like `hold`, for memory that comes with every launch, each with its addresses. Many share an event and a sweep.
    #[inline]
    pub(crate) fn hold_in_bulk(&self, things: impl Iterator<Item = (Held, Range<u64>)>) {
        if self.open.timeline.hold_in_bulk(things) {
            self.lease.sweep();
        }
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        let heard = self.lease.listen();
        {
            let current = self.lease.driver.enter()?;
            self.check_no_capture_starts(&current)?;
            self.open.timeline.backlog.wait();
            let queued = self.open.timeline.surely_queued();
            self.open.timeline.synchronize(&current, &self.open.stream)?;
            self.open.timeline.note_passed(queued);
        }
        self.lease.sweep();
        heard()
    }
}

impl Stream {
    /// A stream of the default priority that does not synchronize with the legacy default stream.
    pub fn new(context: &Context) -> Result<Self> {
        Self::new_full(context, StreamFlags::NON_BLOCKING.0 as u32, 0)
    }

    /// A stream with the given `stream_flags` and priority. A lower number is more urgent.
    pub fn new_full(context: &Context, flags: u32, priority: i32) -> Result<Self> {
        ensure!(
            flags <= StreamFlags::NON_BLOCKING.0 as u32,
            INVALID_VALUE,
            "flags is {flags}, which is no stream_flags"
        );
        let open = |current: &Current| {
            let (least, greatest) = current.stream_priorities()?;
            ensure!(
                (greatest..=least).contains(&priority),
                INVALID_VALUE,
                "priority {priority} is not in {greatest} to {least}"
            );
            driver::Stream::new(current, flags, priority)
        };
        Ok(resource(StreamState::new(&*context.state()?, Owner::default(), open)?))
    }

    /// Borrows a `CUstream` of `context`, and never destroys it. 0 and 1 are the legacy default stream.
    ///
    /// The handle must stay valid until `release` is called: when this object is closed or dropped, the
    /// asynchronous calls on it have queued their work, and the tensors that were exported to it are given back.
    pub fn new_wrapped(context: &Context, handle: u64, release: Owner) -> Result<Self> {
        Ok(resource(StreamState::new(&*context.state()?, release, |current| {
            driver::Stream::borrowed(current, handle)
        })?))
    }

    /// The raw `CUstream`.
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.open.timeline.reveal_handle())
    }

    /// The stream's `stream_flags`.
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.flags)
    }

    /// The stream's priority. A lower number is more urgent.
    pub fn get_priority(&self) -> i32 {
        self.peek(|state| state.priority)
    }

    /// Waits for the work that is queued on the stream.
    pub fn synchronize(&self) -> Result<()> {
        self.state()?.synchronize()
    }

    /// Whether all the work that is queued on the stream has finished.
    pub fn is_done(&self) -> Result<bool> {
        let state = self.state()?;
        state.lease.sweep();
        let current = state.lease.driver.enter()?;
        state.check_no_capture_starts(&current)?;
        let is_done = state.open.timeline.backlog.is_empty() && state.open.stream.is_done(&current)?;
        state.lease.listen()().map(|()| is_done)
    }
}
