use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use glib::Bytes;

use super::recording::{Place, Recording};
use super::{Context, Descriptor, Export, Holding, Lease, Resource, Subject, resource};
use crate::driver;
use crate::ffi::{Class, class};
use crate::types::{EventFlags, Locking, Result, bail, ensure};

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
    /// `None` if it was imported.
    export: Option<Export>,
    pub(super) lease: Lease,
}

impl Holding for EventState {
    fn lease(&self) -> &Lease {
        &self.lease
    }

    fn closing(&self) {
        self.export.iter().for_each(Export::end);
    }
}

fn has(flags: u32, flag: EventFlags) -> bool {
    flags & flag.0 as u32 != 0
}

impl Event {
    /// An event with any combination of `event_flags`. Until it is recorded, it counts as done.
    pub fn new(context: &Context, flags: u32) -> Result<Self> {
        let known = EventFlags::BLOCKING_SYNC.0 | EventFlags::DISABLE_TIMING.0 | EventFlags::INTERPROCESS.0;
        ensure!(flags & !known as u32 == 0, INVALID_VALUE, "flags is {flags}, which is no combination of event_flags");
        ensure!(
            !has(flags, EventFlags::INTERPROCESS) || has(flags, EventFlags::DISABLE_TIMING),
            INVALID_VALUE,
            "INTERPROCESS needs DISABLE_TIMING too"
        );
        let lease = context.state()?.clone();
        let (handle, export) = (Arc::new(driver::Event::new(&lease.driver.enter()?, flags)?), Some(Export::default()));
        Ok(resource(EventState { handle, flags, recording: Arc::default(), is_lent: false.into(), export, lease }))
    }

    /// A descriptor for `new_from_ipc()`. The event must have been made with `INTERPROCESS`.
    ///
    /// From now on collection does not destroy it. Close it once no other process needs it.
    pub fn export_ipc(&self) -> Result<Bytes> {
        let event = self.state()?;
        let Some(export) = &event.export else { bail!(NOT_PERMITTED, "the event is imported; pass its descriptor on") };
        ensure!(
            has(event.flags, EventFlags::INTERPROCESS),
            INVALID_VALUE,
            "the event was made without INTERPROCESS and DISABLE_TIMING"
        );
        let handle = event.handle.export(&event.lease.driver.enter()?)?;
        event.is_lent.store(true, Relaxed);
        let keep = || {
            export.keep(
                Arc::as_ptr(&event.handle) as usize,
                (event.handle.clone(), event.recording.clone(), event.lease.clone()),
            )
        };
        let mut descriptor = Descriptor::new(Subject::Event, event.lease.driver.device, handle, keep)?;
        descriptor.flags = event.flags.into();
        Ok(descriptor.to_bytes())
    }

    /// Opens what `export_ipc()` described. Either process can record the event, and either can wait for it.
    pub fn new_from_ipc(context: &Context, bytes: &[u8]) -> Result<Self> {
        let (lease, descriptor) = (context.state()?.clone(), Descriptor::parse(bytes, Subject::Event)?);
        descriptor.device()?;
        let (handle, recording) = match descriptor.own_ticket() {
            Some(ticket) => {
                let (handle, recording, exporter): (Arc<driver::Event>, Arc<Mutex<Recording>>, Lease) =
                    Export::find(ticket)?;
                lease.check_same(&exporter, "import", "export of this same process").map(|()| (handle, recording))?
            }
            None => driver::Event::import(&lease.driver.enter()?, descriptor.handle)
                .map(|handle| (Arc::new(handle), Arc::default()))
                .map_err(|failure| failure.advise("has the exporter closed the event, or exited?"))?,
        };
        let flags = descriptor.flags as u32;
        Ok(resource(EventState { handle, flags, recording, is_lent: true.into(), export: None, lease }))
    }

    /// The raw `CUevent`.
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.handle.handle())
    }

    /// The `event_flags` that it was made with.
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.flags)
    }

    /// Whether the work that it stands for has finished.
    pub fn is_done(&self) -> Result<bool> {
        let event = self.state()?;
        let is_done = event.ask(|current| event.handle.is_done(current))?;
        event.lease.listen()().map(|()| is_done)
    }

    /// Waits for the work that it stands for.
    pub fn synchronize(&self) -> Result<()> {
        let event = self.state()?;
        let heard = event.lease.listen();
        event.ask(|current| event.handle.synchronize(current))?;
        event.lease.sweep();
        heard()
    }

    /// The GPU's time from `since` to this event, in milliseconds. Both must be done.
    pub fn get_elapsed_ms(&self, since: &Event) -> Result<f64> {
        let (end, start) = (self.state()?, since.state()?);
        end.lease.check_same(&start.lease, "event", "other event")?;
        let current = end.lease.driver.enter()?;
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
        let recorded = [&start, &end].iter().all(|event| !matches!(event.recording.locked().place, Place::Unknown));
        ensure!(elapsed.is_ok() || recorded, INVALID_HANDLE, "an event has never been recorded");
        elapsed.map(f64::from)
    }
}
