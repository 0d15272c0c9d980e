//! An event.

use cudarc::driver::sys::{CUevent, CUipcEventHandle};

use super::context::Discarded;
use super::{Context, Current, IpcHandle, Stream};
use crate::sync::Mutex;
use crate::types::{EventFlags, Result};

pub(crate) struct Event {
    context: &'static Context,
    handle: usize,
    /// For an imported one: what keeps its exporter from destroying it.
    _kept: Option<Box<dyn Send + Sync>>,
}

impl Event {
    pub(crate) fn new(current: &Current, flags: u32) -> Result<Self> {
        current.destroy_discarded();
        let mut handle = std::ptr::null_mut();
        // SAFETY: writes one handle.
        current.check(unsafe { current.cuda.cuEventCreate(&mut handle, flags) })?;
        Ok(Self { context: current.context, handle: handle as usize, _kept: None })
    }

    /// For the library's own use.
    pub(crate) fn untimed(current: &Current) -> Result<Self> {
        Self::new(current, EventFlags::DISABLE_TIMING.0 as u32)
    }

    pub(crate) fn import(
        current: &Current,
        IpcHandle(exported): IpcHandle,
        kept: Box<dyn Send + Sync>,
    ) -> Result<Self> {
        current.destroy_discarded();
        let (mut handle, exported) =
            (std::ptr::null_mut(), CUipcEventHandle { reserved: exported.map(|byte| byte as _) });
        // SAFETY: writes one handle.
        current.check(unsafe { current.cuda.cuIpcOpenEventHandle(&mut handle, exported) })?;
        Ok(Self { context: current.context, handle: handle as usize, _kept: Some(kept) })
    }

    pub(crate) fn export(&self, current: &Current) -> Result<IpcHandle> {
        let mut exported = CUipcEventHandle { reserved: [0; _] };
        // SAFETY: the event is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuIpcGetEventHandle(&mut exported, self.raw()) })?;
        Ok(IpcHandle(exported.reserved.map(|byte| byte as u8)))
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    pub(super) fn raw(&self) -> CUevent {
        self.handle as CUevent
    }

    pub(crate) fn record(&self, current: &Current, stream: &Stream) -> Result<()> {
        // SAFETY: both are alive.
        current.check(unsafe { current.cuda.cuEventRecord(self.raw(), stream.raw()) })
    }

    pub(crate) fn is_done(&self, current: &Current) -> Result<bool> {
        // SAFETY: the event is alive.
        current.is_ready(unsafe { current.cuda.cuEventQuery(self.raw()) })
    }

    pub(crate) fn synchronize(&self, current: &Current) -> Result<()> {
        // SAFETY: the event is alive.
        current.check(unsafe { current.cuda.cuEventSynchronize(self.raw()) })
    }

    pub(crate) fn milliseconds_since(&self, current: &Current, start: &Self) -> Result<f32> {
        let mut elapsed = 0.0;
        // SAFETY: both are alive, and the call writes one float.
        current.check(unsafe { current.cuda.cuEventElapsedTime(&mut elapsed, start.raw(), self.raw()) })?;
        Ok(elapsed)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.context.discard(Discarded::Event(self.handle));
    }
}

/// Untimed events, kept because making one can wait for another thread's launch.
#[derive(Default)]
pub(crate) struct SpareEvents(Mutex<Vec<Event>>);

impl SpareEvents {
    pub(crate) fn take(&self, current: &Current) -> Result<Event> {
        let spare = self.0.lock().pop();
        spare.map_or_else(|| Event::untimed(current), Ok)
    }

    pub(crate) fn put_back(&self, event: Event) {
        self.0.lock().push(event);
    }

    /// Records one on `stream`, for `wait` to queue a wait for. It is free again as soon as that is done.
    pub(crate) fn relay(
        &self,
        current: &Current,
        stream: &Stream,
        wait: impl FnOnce(&Event) -> Result<()>,
    ) -> Result<()> {
        let event = self.take(current)?;
        let outcome = event.record(current, stream).and_then(|()| wait(&event));
        self.put_back(event);
        outcome
    }

    pub(crate) fn take_all(&self) -> Vec<Event> {
        std::mem::take(&mut *self.0.lock())
    }
}
