use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::{Arc, OnceLock};

use super::context::Context;
use super::context_ref::ContextRef;
use super::context_state::ContextState;
use super::resource::{InContext, Resource, resource};
use super::stream_handle::StreamHandle;
use super::tracker::{StreamId, Timeline};
use crate::driver::{self, Current};
use crate::ffi::{Class, Owner, class, interrupt};
use crate::types::{Result, StreamFlags, ensure};

class! {
    /// A queue of GPU work, which runs in order. Work on different streams runs at once, unless it
    /// uses the same memory and one side writes it. Then it runs in the order of the calls.
    #[extends(Resource)]
    pub struct Stream(StreamState);
}

#[derive(Clone)]
pub(crate) struct StreamState {
    _object: ObjectCount,
    pub(super) handle: Arc<StreamHandle>,
    _owner: Option<Arc<Owner>>,
    pub(crate) context: ContextRef,
}

/// A stream of the library's own, once it has been made. It does not keep a wrapped context.
#[derive(Default)]
pub(crate) struct InternalStream(OnceLock<Arc<StreamHandle>>);

/// Counts one of the program's objects for a stream. With the last, nobody is left to end a capture, though an export
/// or the capture itself may keep the stream open.
struct ObjectCount(Option<(Arc<StreamHandle>, &'static ContextState)>);

/// A copy of an object's state is the library's own, and does not count.
impl Clone for ObjectCount {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Drop for ObjectCount {
    fn drop(&mut self) {
        if let Some((handle, context)) = &self.0
            && handle.objects.fetch_sub(1, AcqRel) == 1
            && !driver::is_forked()
            && context.has_captures()
            && let Some(capture) = context.captures.find(|capture| capture.origin == handle.timeline.id)
        {
            let _ = context.driver.enter().and_then(|current| capture.end(&current, &handle.stream));
            context.captures.remove(&context.tracker.capture_gate, &capture);
        }
    }
}

impl InContext for StreamState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

impl InternalStream {
    pub(crate) fn get(&self, context: &ContextRef) -> Result<StreamState> {
        StreamState::internal(&self.0, context, driver::Stream::non_blocking)
    }
}

impl StreamState {
    pub(super) fn new(
        context: &ContextRef,
        owner: Owner,
        open: impl FnOnce(&Current) -> Result<driver::Stream>,
    ) -> Result<Self> {
        context.tracker.collect(None);
        let current = context.driver.enter()?;
        let stream = open(&current)?;
        let (handle, owner) = (context.streams.open(&context.tracker, &current, stream)?, Arc::new(owner));
        handle.flags_and_priority(&current)?;
        let mut owners = handle.owners.lock();
        owners.retain(|owner| owner.strong_count() > 0);
        owners.push(Arc::downgrade(&owner));
        drop(owners);
        handle.objects.fetch_add(1, AcqRel);
        let _object = ObjectCount(Some((handle.clone(), **context)));
        Ok(Self { _object, handle, _owner: Some(owner), context: context.clone() })
    }

    /// Makes the program's object for a state that `new` has made.
    pub(super) fn into_object(self) -> Stream {
        let (calls, stream) = (self.handle.calls.clone(), resource(self));
        calls.add(&stream);
        stream
    }

    fn sharing(handle: Arc<StreamHandle>, _owner: Option<Arc<Owner>>, context: &ContextRef) -> Self {
        Self { _object: ObjectCount(None), handle, _owner, context: context.clone() }
    }

    /// The stream in `cell`, which the first call makes.
    #[inline]
    pub(super) fn internal(
        cell: &OnceLock<Arc<StreamHandle>>,
        context: &ContextRef,
        make: fn(&Current) -> Result<driver::Stream>,
    ) -> Result<Self> {
        if let Some(handle) = cell.get() {
            return Ok(Self::sharing(handle.clone(), None, context));
        }
        // If another thread was first, this one's is dropped.
        let current = context.driver.enter()?;
        let new = context.streams.open(&context.tracker, &current, make(&current)?)?;
        Ok(Self::sharing(cell.get_or_init(|| new).clone(), None, context))
    }

    /// The open stream with this handle, if there is one. The result keeps the handle valid.
    pub(super) fn find(context: &ContextRef, handle: u64) -> Option<Self> {
        let handle = context.streams.find(handle)?;
        let owner = handle.owner()?;
        Some(Self::sharing(handle, Some(owner), context))
    }

    #[inline(always)]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.handle.timeline
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> StreamId {
        self.handle.timeline.id
    }

    pub(crate) fn driver_stream(&self) -> &driver::Stream {
        &self.handle.stream
    }

    fn flags_and_priority(&self) -> (u32, i32) {
        let ask = || self.handle.flags_and_priority(&self.context.driver.enter()?);
        self.handle.known_flags_and_priority.get().copied().or_else(|| ask().ok()?).unwrap_or_default()
    }

    /// Releases what the stream has finished with. It never waits.
    pub(crate) fn collect(&self) {
        self.context.tracker.collect(Some(self.id()));
    }

    /// Waits until the stream's asynchronous calls have queued their work.
    #[inline(always)]
    pub(crate) fn wait_for_submit_queue(&self) -> Result<()> {
        self.handle.submit_queue.wait()
    }

    /// Comes before a call asks the driver about captures. A join that starts later sees that the stream is in use.
    #[inline(always)]
    pub(super) fn wait_for_capture_start(&self) {
        if self.handle.capture_start.is_locked() {
            drop(self.handle.capture_start.lock());
        }
    }

    /// A capture that is undone as it starts does not count, or its stream's work would run without its waits.
    pub(crate) fn is_capturing(&self, current: &Current) -> Result<bool> {
        self.wait_for_capture_start();
        if !self.handle.stream.is_capturing(current)? {
            return Ok(false);
        }
        let _settled = self.handle.capture_start.lock();
        self.handle.stream.is_capturing(current)
    }

    /// For work that a graph could not repeat, or that would break its capture.
    pub(crate) fn check_not_capturing(&self, current: &Current) -> Result<()> {
        if !self.is_capturing(current)? {
            return Ok(());
        }
        let reason = "the stream is being captured into a graph, which this call cannot be part of";
        Err(self.handle.stream.capture_refusal(reason))
    }

    fn wait_interruptibly(&self, current: &Current) -> Result<()> {
        let (StreamHandle { timeline, stream, .. }, queued) = (&*self.handle, self.timeline().queued());
        // A query would take in the work that other threads go on queuing, and blocks if one of them waits for room.
        let is_disturbed = || timeline.queued() != queued || timeline.is_queuing();
        let ask = || if is_disturbed() { Ok(Some(false)) } else { Ok(stream.is_done(current)?.then_some(true)) };
        if interrupt::spin_until(ask)? {
            return stream.synchronize(current);
        }
        let this = self.clone();
        interrupt::blocking(move || this.handle.stream.synchronize(&this.context.driver.enter()?))
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        let heard = self.context.sticky_error.listen();
        {
            let current = self.context.driver.enter()?;
            self.check_not_capturing(&current)?;
            self.wait_for_submit_queue()?;
            let clock = self.timeline().clock();
            match interrupt::is_interruptible() {
                true => self.wait_interruptibly(&current)?,
                false => self.handle.stream.synchronize(&current)?,
            }
            clock.note_waited();
        }
        self.collect();
        heard()
    }
}

impl Stream {
    /// A stream of the default priority that does not synchronize with the legacy default stream.
    ///
    /// @context: the context that the new object belongs to
    /// Calls: cuStreamCreateWithPriority
    pub fn new(context: &Context) -> Result<Self> {
        Self::new_full(context, StreamFlags::NON_BLOCKING.0 as u32, 0)
    }

    /// A stream with the given `stream_flags` and priority. A lower number is more urgent.
    ///
    /// @context: the context that the new object belongs to
    /// @flags: a combination of `stream_flags`
    /// @priority: 0 for the default; a lower number is more urgent
    /// Calls: cuStreamCreateWithPriority
    pub fn new_full(context: &Context, flags: u32, priority: i32) -> Result<Self> {
        ensure!(
            flags <= StreamFlags::NON_BLOCKING.0 as u32,
            INVALID_VALUE,
            "flags is {flags}, which is no stream_flags"
        );
        let open = |current: &Current| {
            current.check_priority(priority)?;
            driver::Stream::new(current, flags, priority)
        };
        StreamState::new(&*context.state()?, Owner::default(), open).map(StreamState::into_object)
    }

    /// Borrows a `CUstream` of `context`, and never destroys it. 0 and 1 are the legacy default stream.
    ///
    /// The handle must stay valid until `release` is called: when this object is closed or dropped, the
    /// asynchronous calls on it have queued their work, and the tensors that were exported to it are given back.
    ///
    /// @context: the context that the new object belongs to
    /// @handle: the `CUstream`
    /// @release: called once the library no longer needs what it borrows
    /// Calls: cuStreamGetCtx
    pub fn new_wrapped(context: &Context, handle: u64, release: Owner) -> Result<Self> {
        let open = |current: &Current| driver::Stream::borrowed(current, handle);
        StreamState::new(&*context.state()?, release, open).map(StreamState::into_object)
    }

    /// Returns: the raw `CUstream`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.timeline().reveal_handle())
    }

    /// The raw `CUstream`, for another library that is to queue work on it between our calls.
    ///
    /// From now on, an asynchronous transfer is in the stream by the time that its call returns.
    ///
    /// Returns: the raw `CUstream`, for another library that is to queue work on it between our calls
    pub fn share_handle(&self) -> Result<u64> {
        let state = self.state()?;
        state.handle.is_lent.store(true, Relaxed);
        state.wait_for_submit_queue().map(|()| state.timeline().reveal_handle())
    }

    /// The stream's `stream_flags`. For one that was wrapped during a capture, they read 0 until that ends.
    ///
    /// Returns: the stream's `stream_flags`
    /// Calls: cuStreamGetFlags
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.flags_and_priority().0)
    }

    /// The stream's priority. A lower number is more urgent.
    ///
    /// Returns: the stream's priority
    /// Calls: cuStreamGetPriority
    pub fn get_priority(&self) -> i32 {
        self.peek(|state| state.flags_and_priority().1)
    }

    /// Waits for the work that is queued on the stream.
    ///
    /// Calls: cuStreamSynchronize
    pub fn synchronize(&self) -> Result<()> {
        self.state()?.synchronize()
    }

    /// Returns: whether all the work that is queued on the stream has finished
    /// Calls: cuStreamQuery
    pub fn is_done(&self) -> Result<bool> {
        let state = self.state()?;
        let current = state.context.driver.enter()?;
        state.check_not_capturing(&current)?;
        let (is_queued, clock) = (state.handle.submit_queue.is_empty(), state.timeline().clock());
        let is_done = is_queued && state.handle.stream.is_done(&current)?;
        drop(current);
        if is_done {
            clock.note_done();
        }
        state.collect();
        state.context.sticky_error.listen()().map(|()| is_done)
    }
}
