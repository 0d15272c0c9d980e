//! A stream, ours or borrowed.

use std::ptr::null_mut;
use std::sync::OnceLock;

use cudarc::driver::sys::{CUcontext, CUstream};

use super::context::Discarded;
use super::green::Relay;
use super::table::{Cuda, MISSING, Outcome};
use super::{Context, Current, Device, Event, StreamContext, library};
use crate::types::{ErrorCode, Result, StreamFlags, ensure};

const LEGACY: u64 = 1;
const PER_THREAD: u64 = 2;

pub(crate) struct Stream {
    pub(super) context: &'static Context,
    handle: usize,
    owned: bool,
    /// Only a green stream has one.
    pub(super) relay: OnceLock<Box<Relay>>,
}

/// For a green context's stream, that is the primary context. `handle` is a stream's.
#[inline]
fn context_of(cuda: &Cuda, handle: u64) -> (Outcome, CUcontext) {
    let (stream, mut context) = (handle as CUstream, null_mut());
    // SAFETY: each pointer is written once. The older call knows of no green context.
    let outcome = unsafe {
        let outcome = cuda.cuStreamGetCtx_v2(stream, &mut context, &mut null_mut());
        if outcome.code == MISSING { cuda.cuStreamGetCtx(stream, &mut context) } else { outcome }
    };
    (outcome, context)
}

impl Stream {
    pub(super) fn create(current: &Current, create: impl FnOnce(*mut CUstream) -> Outcome) -> Result<Self> {
        current.destroy_discarded();
        let mut handle = null_mut();
        current.check(create(&mut handle))?;
        Ok(Self { context: current.context, handle: handle as usize, owned: true, relay: OnceLock::new() })
    }

    pub(crate) fn new(current: &Current, flags: u32, priority: i32) -> Result<Self> {
        // SAFETY: writes one handle.
        Self::create(current, |stream| unsafe { current.cuda.cuStreamCreateWithPriority(stream, flags, priority) })
    }

    /// For the library's own use.
    pub(crate) fn non_blocking(current: &Current) -> Result<Self> {
        Self::new(current, StreamFlags::NON_BLOCKING.0 as u32, 0)
    }

    /// The C API's caller vouches for the handle.
    pub(crate) fn borrowed(current: &Current, handle: u64) -> Result<Self> {
        ensure!(
            handle != PER_THREAD,
            NOT_SUPPORTED,
            "the per-thread default stream is another stream on each thread, so it cannot be wrapped; make a stream"
        );
        Self::foreign(current, handle)
    }

    /// Like `borrowed`, for one call on this thread, so it may be the per-thread stream.
    #[inline]
    pub(crate) fn foreign(current: &Current, handle: u64) -> Result<Self> {
        let stream = Self {
            context: current.context,
            handle: handle.max(LEGACY) as usize,
            owned: false,
            relay: OnceLock::new(),
        };
        if handle <= PER_THREAD {
            return Ok(stream);
        }
        ensure!(handle >= 4096, INVALID_HANDLE, "{handle} is no stream's handle");
        let (outcome, context) = context_of(current.cuda, handle);
        current.check(outcome)?;
        ensure!(context == current.context.raw(), INVALID_CONTEXT, "the stream belongs to another context");
        Ok(stream)
    }

    /// `None` for a default stream. The C API's caller vouches for the handle.
    pub(crate) fn device_of(handle: u64) -> Result<Option<Device>> {
        if handle <= PER_THREAD {
            return Ok(None);
        }
        ensure!(handle >= 4096, INVALID_HANDLE, "{handle} is no stream's handle");
        let (outcome, context) = context_of(library::started()?, handle);
        outcome.ok()?;
        Ok(Some(Context::borrowed(context as u64)?.device))
    }

    pub(crate) fn own_context(&self, current: &Current) -> Result<StreamContext> {
        let mut context = null_mut();
        // SAFETY: the stream is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuStreamGetCtx(self.raw(), &mut context) })?;
        Ok(StreamContext(context as usize))
    }

    /// Whether it is a green context's, be that ours or another library's.
    pub(super) fn is_green(&self, current: &Current) -> Result<bool> {
        let mut green = null_mut();
        if self.handle() > PER_THREAD {
            // SAFETY: the stream is alive, and the call writes two handles.
            let outcome = unsafe { current.cuda.cuStreamGetCtx_v2(self.raw(), &mut null_mut(), &mut green) };
            if outcome.code != MISSING {
                current.check(outcome)?;
            }
        }
        Ok(!green.is_null())
    }

    /// Whether the handle means a different stream in each context.
    pub(crate) fn is_legacy(&self) -> bool {
        self.handle() == LEGACY
    }

    #[inline]
    pub(crate) fn is(&self, handle: u64) -> bool {
        self.handle() == handle.max(LEGACY)
    }

    pub(crate) fn is_borrowed(&self) -> bool {
        !self.owned
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    #[inline]
    pub(super) fn raw(&self) -> CUstream {
        self.handle as CUstream
    }

    pub(crate) fn flags_and_priority(&self, current: &Current) -> Result<(u32, i32)> {
        let (mut flags, mut priority) = (0, 0);
        // SAFETY: the stream is alive, and each call writes one integer.
        unsafe {
            current.check(current.cuda.cuStreamGetFlags(self.raw(), &mut flags))?;
            current.check(current.cuda.cuStreamGetPriority(self.raw(), &mut priority))?;
        }
        Ok((flags, priority))
    }

    /// Whether work on it would go into a graph, or break the capture of one.
    pub(crate) fn is_capturing(&self, current: &Current) -> Result<bool> {
        let mut status = 0;
        // SAFETY: the stream is alive, and the call writes one status.
        let outcome = unsafe { current.cuda.cuStreamIsCapturing(self.raw(), &mut status) };
        if outcome.is(ErrorCode::STREAM_CAPTURE_IMPLICIT) {
            Ok(true)
        } else {
            current.check(outcome).map(|()| status != 0)
        }
    }

    pub(crate) fn is_done(&self, current: &Current) -> Result<bool> {
        // SAFETY: the stream is alive.
        current.is_ready(unsafe { current.cuda.cuStreamQuery(self.raw()) })
    }

    pub(crate) fn synchronize(&self, current: &Current) -> Result<()> {
        // SAFETY: the stream is alive.
        current.check(unsafe { current.cuda.cuStreamSynchronize(self.raw()) })
    }

    pub(crate) fn wait_event(&self, current: &Current, event: &Event) -> Result<()> {
        // SAFETY: both are alive.
        current.check(unsafe { current.cuda.cuStreamWaitEvent(self.raw(), event.raw(), 0) })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.owned {
            self.context.discard(Discarded::Stream(self.handle));
        }
    }
}
