use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Context, Holding, Lease, Resource, Stream, resource};
use crate::driver;
use crate::ffi::{Class, class};
use crate::types::{EventFlags, Result, ensure};

class! {
    /// A point in a stream's work, to wait for or to time.
    #[extends(Resource)]
    pub struct Event(EventState);
}

pub(crate) struct EventState {
    handle: driver::Event,
    flags: u32,
    recorded: AtomicBool,
    lease: Lease,
}

impl Holding for EventState {
    fn lease(&self) -> &Lease {
        &self.lease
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
        let handle = driver::Event::new(&lease.driver.enter()?, flags)?;
        Ok(resource(EventState { handle, flags, recorded: AtomicBool::new(false), lease }))
    }

    /// The raw `CUevent`.
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.handle.handle())
    }

    /// The `event_flags` that it was made with.
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.flags)
    }

    /// Makes the event stand for the work that is queued on `stream` now.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        let (event, stream) = (self.state()?, stream.state()?);
        event.lease.check_same(&stream.lease, "event", "stream")?;
        let queue = stream.enter()?;
        event.handle.record(&queue.current, queue.stream)?;
        event.recorded.store(true, Relaxed);
        Ok(())
    }

    /// Whether the work that it stands for has finished.
    pub fn is_done(&self) -> Result<bool> {
        let event = self.state()?;
        event.handle.is_done(&event.lease.driver.enter()?)
    }

    /// Waits for the work that it stands for.
    pub fn synchronize(&self) -> Result<()> {
        let event = self.state()?;
        event.handle.synchronize(&event.lease.driver.enter()?)?;
        event.lease.sweep();
        Ok(())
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
            ensure!(event.handle.is_done(&current)?, NOT_READY, "an event is not done yet; synchronize it first");
        }
        // Asked of the driver first, since another library may have recorded an event through its handle.
        let elapsed = end.handle.milliseconds_since(&current, &start.handle);
        let recorded = start.recorded.load(Relaxed) && end.recorded.load(Relaxed);
        ensure!(elapsed.is_ok() || recorded, INVALID_HANDLE, "an event has never been recorded");
        elapsed.map(f64::from)
    }
}

impl Stream {
    /// Makes later work on the stream wait for `event`, which may be of another context. The caller does not wait.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        let (stream, event) = (self.state()?, event.state()?);
        let queue = stream.enter()?;
        queue.stream.wait_event(&queue.current, &event.handle)
    }
}
