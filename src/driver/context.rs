//! A context, and making it current for the length of a call.

use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use cudarc::driver::sys::{CUcontext, CUevent, CUgraph, CUgraphExec, CUstream, CUstreamCaptureMode};

use super::table::{Cuda, Outcome};
use super::{Device, fork, library, status};
use crate::sync::{Mutex, rank};
use crate::types::{ErrorCode, Limit, Result, ensure};

/// One for each context that the process has shown us. It is never freed, so that anything can refer to it.
pub(crate) struct Context {
    pub(super) cuda: &'static Cuda,
    handle: usize,
    /// Unlike the handle, never reused for another context.
    id: u64,
    pub(crate) device: Device,
    /// The code of the device fault that ended it, or 0.
    fault: AtomicU32,
    discarded: Mutex<Vec<Discarded>>,
    /// Locked while those are destroyed, so that they go one at a time and in order.
    destroying: Mutex<(), rank::Discard>,
    /// Whether this driver has turned down a launch from a thread with no context.
    pub(super) launch_needs_current: AtomicBool,
}

/// Making or destroying a stream, an event or their like blocks while any launch in the context is waiting for room in
/// its stream. A drop must not, so it leaves the handle for the next call that makes one.
pub(super) enum Discarded {
    Stream(usize),
    Event(usize),
    Graph(usize),
    Executable(usize),
    Texture(u64),
    Surface(u64),
}

/// Proof that a context is current, and that no call is held against another stream's capture. Dropping it leaves the
/// thread as it was found.
pub(crate) struct Current {
    pub(super) cuda: &'static Cuda,
    pub(super) context: &'static Context,
    _switch: Switch,
    _relaxed: RelaxedCaptureMode,
}

/// The context that a stream's kernels are captured in. It lasts as long as the primary one.
#[derive(Clone, Copy)]
pub(crate) struct StreamContext(pub(super) usize);

/// In the stricter modes, an allocation or a query breaks any capture in the process, as PyTorch's is by default.
struct RelaxedCaptureMode(&'static Cuda, u32);

impl RelaxedCaptureMode {
    const RELAXED: u32 = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as u32;

    #[inline(always)]
    fn new(cuda: &'static Cuda) -> Self {
        let mut this = Self(cuda, Self::RELAXED);
        this.exchange();
        this
    }

    #[inline(always)]
    fn exchange(&mut self) {
        // SAFETY: reads and writes one mode.
        let _ = unsafe { self.0.cuThreadExchangeStreamCaptureMode(&mut self.1) };
    }
}

impl Drop for RelaxedCaptureMode {
    #[inline(always)]
    fn drop(&mut self) {
        if self.1 != Self::RELAXED {
            self.exchange();
        }
    }
}

impl Context {
    /// The primary context. It stays retained, since releasing it would wait for the GPU.
    pub(crate) fn primary(device: Device) -> Result<&'static Self> {
        let mut handle = null_mut();
        // SAFETY: writes one handle.
        unsafe { library::started()?.cuDevicePrimaryCtxRetain(&mut handle, device.0) }.ok()?;
        Self::borrowed(handle as u64)
    }

    /// The C API's caller vouches for the handle: nothing can check it.
    pub(crate) fn borrowed(handle: u64) -> Result<&'static Self> {
        static KNOWN: Mutex<Vec<&'static Context>> = Mutex::new(Vec::new());
        let cuda = library::started()?;
        ensure!(handle != 0, INVALID_CONTEXT, "the handle is 0, which is no context");
        let (raw, mut id) = (handle as CUcontext, 0);
        // SAFETY: the handle is a context's, and the call writes one integer.
        unsafe { cuda.cuCtxGetId(raw, &mut id) }.ok()?;
        let mut known = KNOWN.lock();
        if let Some(context) = known.iter().find(|context| context.id == id) {
            return Ok(context);
        }
        let (switch, mut device) = (Switch::to(cuda, raw)?, 0);
        // SAFETY: writes one integer.
        unsafe { cuda.cuCtxGetDevice(&mut device) }.ok()?;
        drop(switch);
        let context = Self::leak(cuda, raw as usize, id, Device(device));
        known.push(context);
        Ok(context)
    }

    fn leak(cuda: &'static Cuda, handle: usize, id: u64, device: Device) -> &'static Self {
        let (fault, discarded, destroying, launch_needs_current) = Default::default();
        Box::leak(Box::new(Self { cuda, handle, id, device, fault, discarded, destroying, launch_needs_current }))
    }

    /// One in which every call fails.
    #[cfg(test)]
    pub(crate) fn without_driver() -> &'static Self {
        // SAFETY: the tests' own program has none of the driver's symbols.
        let cuda = unsafe { Cuda::new(libloading::os::unix::Library::this().into()) };
        Self::leak(Box::leak(Box::new(cuda)), 0, 0, Device(0))
    }

    /// For a handle that is known to be some context's: whether that is still this one.
    pub(super) fn is_at_its_handle(&self) -> Result<bool> {
        let mut id = 0;
        // SAFETY: the handle is a context's, and the call writes one integer.
        unsafe { self.cuda.cuCtxGetId(self.raw(), &mut id) }.ok().map(|()| id == self.id)
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    pub(super) fn raw(&self) -> CUcontext {
        self.handle as CUcontext
    }

    /// Fails after a fork or a device fault. It calls nothing.
    #[inline(always)]
    pub(crate) fn check_usable(&self) -> Result<()> {
        fork::check_not_forked()?;
        match self.fault.load(Relaxed) {
            0 => Ok(()),
            code => Err(status::context_lost(code)),
        }
    }

    #[inline(always)]
    pub(crate) fn enter(&'static self) -> Result<Current> {
        self.check_usable()?;
        let _switch = Switch::to(self.cuda, self.raw())?;
        Ok(Current { cuda: self.cuda, context: self, _switch, _relaxed: RelaxedCaptureMode::new(self.cuda) })
    }

    pub(super) fn discard(&self, handle: Discarded) {
        if self.check_usable().is_ok() {
            self.discarded.lock().push(handle);
        }
    }

    /// Like `Outcome::ok`, and remembers a device fault.
    #[inline(always)]
    pub(super) fn check(&self, outcome: Outcome) -> Result<()> {
        if outcome.code == 0 { Ok(()) } else { self.failed(outcome) }
    }

    #[cold]
    fn failed(&self, outcome: Outcome) -> Result<()> {
        if outcome.is_fatal() {
            self.fault.store(outcome.code, Relaxed);
            return Err(status::context_lost(outcome.code));
        }
        outcome.ok()
    }

    /// For destructors. They have nobody to tell of a failure, and nothing to free in a lost context.
    /// Returns whether the thing is gone.
    pub(super) fn release(&'static self, destroy: impl FnOnce(&Cuda) -> Outcome) -> bool {
        self.enter().and_then(|current| current.check(destroy(current.cuda))).is_ok()
    }

    /// Like `release`, for what belongs to no context and may have outlived this one.
    pub(super) fn release_unbound(&self, destroy: impl FnOnce(&Cuda) -> Outcome) -> bool {
        self.check_usable().is_ok() && {
            let _relaxed = RelaxedCaptureMode::new(self.cuda);
            destroy(self.cuda).code == 0
        }
    }
}

/// A change of the thread's context, which dropping it undoes.
enum Switch {
    /// The marker keeps it on its thread.
    Needless(PhantomData<CUcontext>),
    /// The thread had none. This is a third faster than a push and a pop.
    Set(&'static Cuda),
    /// The thread's own could not be set again if it has been destroyed, as GStreamer's nvcodec can leave one.
    Pushed(&'static Cuda),
}

impl Switch {
    #[inline(always)]
    fn to(cuda: &'static Cuda, context: CUcontext) -> Result<Self> {
        let mut previous = null_mut();
        // SAFETY: the first writes one handle, and `context` is alive.
        unsafe {
            cuda.cuCtxGetCurrent(&mut previous).ok()?;
            if previous == context {
                Ok(Self::Needless(PhantomData))
            } else if previous.is_null() {
                cuda.cuCtxSetCurrent(context).ok().map(|()| Self::Set(cuda))
            } else {
                cuda.cuCtxPushCurrent_v2(context).ok().map(|()| Self::Pushed(cuda))
            }
        }
    }
}

impl Drop for Switch {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the first takes no pointer, and the second writes one handle.
        let _ = unsafe {
            match self {
                Self::Needless(_) => return,
                Self::Set(cuda) => cuda.cuCtxSetCurrent(null_mut()),
                Self::Pushed(cuda) => cuda.cuCtxPopCurrent_v2(&mut null_mut()),
            }
        };
    }
}

impl Current {
    pub(crate) fn context(&self) -> &'static Context {
        self.context
    }

    #[inline(always)]
    pub(super) fn check(&self, outcome: Outcome) -> Result<()> {
        self.context.check(outcome)
    }

    /// Makes the calls of `work` in a stream's own context, which is a green one for a green stream.
    pub(crate) fn within<T>(&self, context: Option<StreamContext>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _switch = context.map(|context| Switch::to(self.cuda, context.0 as CUcontext)).transpose()?;
        work()
    }

    fn is_in_a_capture(&self, stream: usize) -> bool {
        let mut status = 0;
        // SAFETY: the stream has not been destroyed yet, and the call writes one status.
        unsafe { self.cuda.cuStreamIsCapturing(stream as CUstream, &mut status) }.code == 0 && status != 0
    }

    pub(crate) fn destroy_discarded(&self) {
        let has_any = !self.context.discarded.lock().is_empty();
        if has_any {
            self.finish_discarding();
        }
    }

    /// Like `destroy_discarded`, and waits for another thread that has begun on them. It must come between a module's
    /// drop and its unloading, so that no graph outlasts its code.
    pub(crate) fn finish_discarding(&self) {
        let _alone = self.context.destroying.lock();
        let discarded = std::mem::take(&mut *self.context.discarded.lock());
        for handle in discarded {
            if let Discarded::Stream(stream) = handle
                && self.is_in_a_capture(stream)
            {
                // It has joined another library's, which destroying it would break.
                self.context.discard(handle);
                continue;
            }
            // SAFETY: each is ours and unused, and the driver lets what is pending on it finish.
            let _ = unsafe {
                match handle {
                    Discarded::Stream(stream) => self.cuda.cuStreamDestroy_v2(stream as CUstream),
                    Discarded::Event(event) => self.cuda.cuEventDestroy_v2(event as CUevent),
                    Discarded::Graph(graph) => self.cuda.cuGraphDestroy(graph as CUgraph),
                    Discarded::Executable(executable) => self.cuda.cuGraphExecDestroy(executable as CUgraphExec),
                    Discarded::Texture(texture) => self.cuda.cuTexObjectDestroy(texture),
                    Discarded::Surface(surface) => self.cuda.cuSurfObjectDestroy(surface),
                }
            };
        }
    }

    /// For queries, where "not ready" is an answer.
    pub(super) fn is_ready(&self, outcome: Outcome) -> Result<bool> {
        if outcome.is(ErrorCode::NOT_READY) { Ok(false) } else { self.check(outcome).map(|()| true) }
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        // SAFETY: takes nothing.
        self.check(unsafe { self.cuda.cuCtxSynchronize() })
    }

    pub(crate) fn free_memory(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: writes two sizes.
        self.check(unsafe { self.cuda.cuMemGetInfo_v2(&mut free, &mut total) })?;
        Ok(free as u64)
    }

    pub(crate) fn limit(&self, limit: Limit) -> Result<u64> {
        let mut value = 0;
        // SAFETY: writes one size.
        self.check(unsafe { self.cuda.cuCtxGetLimit(&mut value, limit.0) })?;
        Ok(value as u64)
    }

    pub(crate) fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        // SAFETY: takes no pointer.
        self.check(unsafe { self.cuda.cuCtxSetLimit(limit.0, value as usize) })
    }

    /// The least and the greatest. A greater priority is a lower number.
    pub(crate) fn stream_priorities(&self) -> Result<(i32, i32)> {
        let (mut least, mut greatest) = (0, 0);
        // SAFETY: writes two integers.
        self.check(unsafe { self.cuda.cuCtxGetStreamPriorityRange(&mut least, &mut greatest) })?;
        Ok((least, greatest))
    }

    /// The driver would take the nearest that it has, in silence.
    pub(crate) fn check_priority(&self, priority: i32) -> Result<()> {
        let (least, greatest) = self.stream_priorities()?;
        ensure!(
            (greatest..=least).contains(&priority),
            INVALID_VALUE,
            "priority {priority} is not in {greatest} to {least}"
        );
        Ok(())
    }

    pub(crate) fn enable_peer_access(&self, peer: &Context) -> Result<()> {
        // SAFETY: the peer is alive.
        let outcome = unsafe { self.cuda.cuCtxEnablePeerAccess(peer.raw(), 0) };
        if outcome.is(ErrorCode::PEER_ACCESS_ALREADY_ENABLED) { Ok(()) } else { self.check(outcome) }
    }
}
