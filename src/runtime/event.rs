use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use glib::Bytes;

use super::captures::Capture;
use super::completion::Target;
use super::context::Context;
use super::context_ref::ContextRef;
use super::descriptor::{Descriptor, Subject};
use super::export::Export;
use super::resource::{InContext, Resource, resource};
use super::tracker::Clock;
use crate::driver::{self, Current};
use crate::ffi::{Class, class, interrupt};
use crate::sync::Mutex;
use crate::types::{Error, ErrorCode, EventFlags, Result, ensure, error};

class! {
    /// A point in a stream's work, to wait for or to time.
    #[extends(Resource)]
    pub struct Event(EventState);
}

pub(crate) struct EventState {
    /// Shared with an export, and with this process's imports of that.
    pub(super) handle: Arc<driver::Event>,
    flags: u32,
    pub(super) recording: Arc<Mutex<Recording>>,
    /// Whether a graph or another process may record it too.
    pub(super) is_lent: AtomicBool,
    exported: OnceLock<Arc<Exported>>,
    is_imported: bool,
    pub(super) context: ContextRef,
}

/// What an exported event shares with this process's imports of it.
struct Exported {
    export: Option<Export>,
    handle: Arc<driver::Event>,
    recording: Arc<Mutex<Recording>>,
    context: ContextRef,
}

impl Drop for Exported {
    fn drop(&mut self) {
        if let Some(export) = self.export.take().filter(|_| !driver::is_forked()) {
            export.end((self.handle.clone(), self.context.clone()));
        }
    }
}

/// What we know of an event's last recording.
#[derive(Default)]
pub(super) struct Recording {
    pub(super) place: Place,
    pub(super) clock: Option<Arc<Clock>>,
    /// Whether the program has the handle, through which it can record the event unseen.
    pub(super) is_revealed: bool,
    /// What its pending waits share, and their line if they cannot be in a stream's.
    pub(super) target: Weak<Target>,
    pub(super) own_line: Option<u64>,
}

#[derive(Default)]
pub(super) enum Place {
    #[default]
    Unknown,
    /// The stream's line at the waiter, and the turn.
    Stream(u64, u64),
    Capture(Weak<Capture>),
    /// Its id. Nothing tells when that one ends.
    ForeignCapture(u64),
}

impl EventState {
    /// The work that the event stands for, unless others may have recorded it since.
    pub(super) fn clock(&self) -> Option<Arc<Clock>> {
        let is_private = !self.is_lent.load(Relaxed) && !self.recording.lock().is_revealed;
        self.recording.lock().clock.clone().filter(|_| is_private)
    }

    /// `clock`, if the event has not been recorded again since that was taken.
    pub(super) fn if_unchanged(&self, clock: Option<Arc<Clock>>) -> Option<Arc<Clock>> {
        clock.filter(|before| self.clock().is_some_and(|now| Arc::ptr_eq(before, &now)))
    }

    fn wait(&self, current: &Current) -> Result<()> {
        let ask = || {
            Ok(self
                .handle
                .is_done(current)?
                .then_some(true)
                .or(has(self.flags, EventFlags::BLOCKING_SYNC).then_some(false)))
        };
        if !interrupt::is_interruptible() || interrupt::spin_until(ask)? {
            return self.handle.synchronize(current);
        }
        let (handle, context) = (self.handle.clone(), self.context.clone());
        interrupt::blocking(move || handle.synchronize(&context.driver.enter()?))
    }

    /// For a call that asks the driver about the event, which would break a capture that it is in.
    pub(super) fn ask<T>(&self, call: impl FnOnce(&Current) -> Result<T>) -> Result<T> {
        let current = self.context.driver.enter()?;
        let captured = match &self.recording.lock().place {
            Place::Capture(capture) => Some(capture.strong_count() > 0),
            Place::ForeignCapture(_) => Some(true),
            _ => None,
        };
        if captured == Some(true) {
            return Err(stands_for_no_work());
        }
        call(&current).map_err(|failure| if captured.is_some() { blame_ended_capture(failure) } else { failure })
    }
}

fn stands_for_no_work() -> Error {
    error!(CAPTURED_EVENT, "the event was recorded in a capture, so it stands for no work; record it again")
}

/// The driver calls an event invalid once its capture has ended.
pub(super) fn blame_ended_capture(failure: Error) -> Error {
    if failure.code() == ErrorCode::INVALID_VALUE { stands_for_no_work() } else { failure }
}

impl InContext for EventState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

fn has(flags: u32, flag: EventFlags) -> bool {
    flags & flag.0 as u32 != 0
}

impl Event {
    /// An event with any combination of `event_flags`. Until it is recorded, it counts as done.
    ///
    /// @context: the context that the new object belongs to
    /// @flags: a combination of `event_flags`
    /// Calls: cuEventCreate
    pub fn new(context: &Context, flags: u32) -> Result<Self> {
        let known = EventFlags::BLOCKING_SYNC.0 | EventFlags::DISABLE_TIMING.0 | EventFlags::INTERPROCESS.0;
        ensure!(flags & !known as u32 == 0, INVALID_VALUE, "flags is {flags}, which is no combination of event_flags");
        ensure!(
            !has(flags, EventFlags::INTERPROCESS) || has(flags, EventFlags::DISABLE_TIMING),
            INVALID_VALUE,
            "INTERPROCESS needs DISABLE_TIMING too"
        );
        let context = context.state()?.clone();
        let handle = Arc::new(driver::Event::new(&context.driver.enter()?, flags)?);
        let (recording, is_lent, exported, is_imported) = Default::default();
        Ok(resource(EventState { handle, flags, recording, is_lent, exported, is_imported, context }))
    }

    /// A descriptor for `new_from_ipc()`. The event must have been made with `INTERPROCESS`.
    ///
    /// The descriptor is good while any process has the event open.
    ///
    /// Returns: a descriptor for `new_from_ipc()`
    /// Calls: cuIpcGetEventHandle
    pub fn export_ipc(&self) -> Result<Bytes> {
        let event = self.state()?;
        ensure!(!event.is_imported, NOT_PERMITTED, "the event is imported; pass its descriptor on");
        ensure!(
            has(event.flags, EventFlags::INTERPROCESS),
            INVALID_VALUE,
            "the event was made without INTERPROCESS and DISABLE_TIMING"
        );
        let ipc_handle = event.handle.export(&event.context.driver.enter()?)?;
        event.is_lent.store(true, Relaxed);
        let (handle, recording, context) = (event.handle.clone(), event.recording.clone(), event.context.clone());
        let new = Arc::new(Exported { export: Some(Export::new()?), handle, recording, context });
        let exported = event.exported.get_or_init(|| new.clone());
        let export_id =
            exported.export.as_ref().ok_or_else(|| error!(INTERNAL, "the export has ended"))?.id_for(exported);
        let mut descriptor = Descriptor::new(Subject::Event, event.context.driver.device, ipc_handle, export_id)?;
        descriptor.flags = event.flags.into();
        Ok(descriptor.to_bytes())
    }

    /// Opens what `export_ipc()` described. Either process can record the event, and either can wait for it.
    ///
    /// @context: the context that the new object belongs to
    /// @bytes: the exporter's descriptor
    /// Calls: cuIpcOpenEventHandle
    pub fn new_from_ipc(context: &Context, bytes: &[u8]) -> Result<Self> {
        let (context, descriptor) = (context.state()?.clone(), Descriptor::parse(bytes, Subject::Event)?);
        descriptor.device()?;
        let (import, exported) = (descriptor.import()?, OnceLock::new());
        let (handle, recording) = match descriptor.own_export_id() {
            Some(export_id) => {
                let own = export_id.find::<Exported>().map(|own| exported.get_or_init(|| own))?;
                context.check_same(&own.context, "import", "export of this same process")?;
                (own.handle.clone(), own.recording.clone())
            }
            None => driver::Event::import(&context.driver.enter()?, descriptor.handle, Box::new(import))
                .map(|handle| (Arc::new(handle), Arc::default()))
                .map_err(|failure| failure.advise("has the exporter closed the event, or exited?"))?,
        };
        let (flags, is_lent) = (descriptor.flags as u32, true.into());
        Ok(resource(EventState { handle, flags, recording, is_lent, exported, is_imported: true, context }))
    }

    /// Returns: the raw `CUevent`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| {
            state.recording.lock().is_revealed = true;
            state.handle.handle()
        })
    }

    /// Returns: the `event_flags` that it was made with
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.flags)
    }

    /// Returns: whether the work that it stands for has finished
    /// Calls: cuEventQuery
    pub fn is_done(&self) -> Result<bool> {
        let event = self.state()?;
        let clock = event.clock();
        let is_done = event.ask(|current| event.handle.is_done(current))?;
        event.if_unchanged(clock).filter(|_| is_done).inspect(|clock| clock.note_done());
        event.context.sticky_error.listen()().map(|()| is_done)
    }

    /// Waits for the work that it stands for.
    ///
    /// Calls: cuEventSynchronize
    pub fn synchronize(&self) -> Result<()> {
        let event = self.state()?;
        let (heard, clock) = (event.context.sticky_error.listen(), event.clock());
        event.ask(|current| event.wait(current))?;
        let clock = event.if_unchanged(clock).inspect(|clock| clock.note_waited());
        event.context.tracker.collect(clock.map(|clock| clock.stream()));
        heard()
    }

    /// The GPU's time from `since` to this event, in milliseconds. Both must be done.
    ///
    /// @since: the earlier event
    /// Returns: the GPU's time from `since` to this event, in milliseconds
    /// Calls: cuEventElapsedTime
    pub fn get_elapsed_ms(&self, since: &Event) -> Result<f64> {
        let (end, start) = (self.state()?, since.state()?);
        end.context.check_same(&start.context, "event", "other event")?;
        let current = end.context.driver.enter()?;
        for event in [&start, &end] {
            ensure!(
                !has(event.flags, EventFlags::DISABLE_TIMING),
                INVALID_HANDLE,
                "an event was made with DISABLE_TIMING"
            );
            ensure!(
                event.ask(|current| event.handle.is_done(current))?,
                NOT_READY,
                "an event is not done yet; synchronize it first"
            );
        }
        // Asked of the driver first, since another library may have recorded an event through its handle.
        let elapsed = end.handle.milliseconds_since(&current, &start.handle);
        let recorded = [&start, &end].iter().all(|event| !matches!(event.recording.lock().place, Place::Unknown));
        ensure!(elapsed.is_ok() || recorded, INVALID_HANDLE, "an event has never been recorded");
        elapsed.map(f64::from)
    }
}
