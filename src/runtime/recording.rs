//! Recording an event and waiting for it, which must mind captures and waits that are pending.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::completion::Completion;
use super::context_ref::ContextRef;
use super::event::{Event, EventState, Place, Recording, blame_ended_capture};
use super::stream::{Stream, StreamState};
use super::tasks::{await_in_line, next_turn};
use crate::driver::{self, Current};
use crate::ffi::{Class, Task};
use crate::sync::Mutex;
use crate::types::{Result, bail, ensure};

/// Gives an event's pending waits one of their own for the same point, so that it can be recorded again.
fn detach_waits(recording: &Mutex<Recording>, current: &Current) -> Result<()> {
    let Some(target) = recording.lock().target.upgrade() else { return Ok(()) };
    let Some(event) = target.lock().clone() else { return Ok(()) };
    // No lock is held here, since making a stream or an event can block.
    let relayed = if event.is_done(current)? {
        None
    } else {
        let (relay, marker) = (driver::Stream::non_blocking(current)?, Arc::new(driver::Event::untimed(current)?));
        relay.wait_event(current, &event)?;
        marker.record(current, &relay).map(|()| Some(marker))?
    };
    *target.lock() = relayed;
    let mut recording = recording.lock();
    (recording.target, recording.own_line) = Default::default();
    Ok(())
}

/// An event as a graph keeps it. It does not keep its context, so it can wait in the release queue.
#[derive(Clone)]
pub(crate) struct LentEvent {
    pub(crate) handle: Arc<driver::Event>,
    recording: Arc<Mutex<Recording>>,
}

impl LentEvent {
    pub(crate) fn prepare_to_record(&self, current: &Current) -> Result<()> {
        detach_waits(&self.recording, current)?;
        self.recording.lock().place = Place::Unknown;
        Ok(())
    }
}

impl Event {
    /// For a graph in `user`'s context.
    pub(crate) fn lend(&self, user: &ContextRef) -> Result<LentEvent> {
        let event = self.state()?;
        user.check_same(&event.context, "graph", "event")?;
        event.ask(|_| Ok(()))?;
        event.is_lent.store(true, Relaxed);
        Ok(LentEvent { handle: event.handle.clone(), recording: event.recording.clone() })
    }

    /// Makes the event stand for the work that is queued on `stream` now.
    ///
    /// @stream: the stream that the work is queued on
    /// Calls: cuEventRecord
    pub fn record(&self, stream: &Stream) -> Result<()> {
        let (event, stream) = (self.state()?, stream.state()?);
        event.context.check_same(&stream.context, "event", "stream")?;
        let (capture, queue) = (stream.capture()?, stream.enter()?);
        detach_waits(&event.recording, &queue.current)?;
        let capture_id = stream.capture_id(&queue.current)?;
        // Meanwhile, another thread cannot tell which of the two recordings it gets.
        let _old = event.recording.lock().clock.take();
        event.handle.record(&queue.current, queue.stream)?;
        let (place, clock) = match (&capture, capture_id) {
            (Some(capture), _) => {
                capture.events.lock().push(event.handle.clone());
                capture.order.lock().note_record((stream.id(), &stream.handle.stream), &event.handle);
                (Place::Capture(Arc::downgrade(capture)), None)
            }
            (None, Some(id)) => (Place::ForeignCapture(id), None),
            (None, None) => {
                (Place::Stream(stream.handle.events_line, next_turn()), Some(Arc::new(queue.guard.clock())))
            }
        };
        let mut recording = event.recording.lock();
        let _raced = (std::mem::replace(&mut recording.place, place), std::mem::replace(&mut recording.clock, clock));
        drop(recording);
        Ok(())
    }

    /// Completes when the work that the event stands for now is done, even if it is recorded again meanwhile.
    ///
    /// That does not hold for an `INTERPROCESS` event, or for a recording through the raw handle.
    ///
    /// Calls: cuEventQuery
    pub fn synchronize_async(&self, task: Task<()>) -> Result<()> {
        let event = self.state()?;
        let (finish, clock) = (event.context.sticky_error.listen(), event.clock());
        let is_done = event.ask(|current| event.handle.is_done(current))?;
        let clock = event.if_unchanged(clock);
        if is_done {
            clock.inspect(|clock| clock.note_done());
            task.complete(finish());
            return Ok(());
        }
        let mut recording = event.recording.lock();
        let target = recording.target.upgrade().unwrap_or_else(|| Arc::new(Mutex::new(Some(event.handle.clone()))));
        recording.target = Arc::downgrade(&target);
        let (line, turn) = match recording.place {
            Place::Stream(line, turn) if !event.is_lent.load(Relaxed) => (line, turn),
            _ => (*recording.own_line.get_or_insert_with(next_turn), next_turn()),
        };
        drop(recording);
        task.expect_soon();
        let context = event.context.clone();
        await_in_line(line, turn, Box::new(Completion { target, clock, task, finish, order: None, context }));
        Ok(())
    }
}

impl StreamState {
    /// For an event outside any capture. The tracker learns what the stream follows from now on.
    fn wait_for_work(&self, event: &EventState) -> Result<()> {
        let clock = event.clock();
        let queue =
            if clock.as_ref().is_none_or(|clock| clock.may_block()) { self.enter_barrier()? } else { self.enter()? };
        queue.stream.wait_event(&queue.current, &event.handle)?;
        event.if_unchanged(clock).inspect(|clock| queue.guard.note_follows(clock.points()));
        Ok(())
    }
}

impl Stream {
    /// Makes later work on the stream wait for `event`, which may be of another context. The caller does not wait.
    ///
    /// If the event was recorded in a capture, the stream joins that capture. For that, the call waits up to a second
    /// for other threads' calls on the stream.
    ///
    /// @event: what to wait for
    /// Calls: cuStreamWaitEvent
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        while !self.try_to_wait_event(event)? {}
        Ok(())
    }

    /// Returns false if another thread has put the stream into a capture meanwhile.
    fn try_to_wait_event(&self, event: &Event) -> Result<bool> {
        let (stream, event) = (self.state()?, event.state()?);
        stream.context.driver.check_usable()?;
        let recording = event.recording.lock();
        let theirs = if let Place::Capture(capture) = &recording.place { capture.upgrade() } else { None };
        let is_recorded = !matches!(recording.place, Place::Unknown);
        let foreign_id = if let Place::ForeignCapture(id) = recording.place { Some(id) } else { None };
        drop(recording);
        let their_id = foreign_id.or(theirs.as_ref().map(|capture| capture.id()));
        let wait_on = |stream: &StreamState, current: &Current| match &theirs {
            Some(capture) => {
                capture.order.lock().wait_event(current, (stream.id(), &stream.handle.stream), &event.handle)
            }
            None => stream.handle.stream.wait_event(current, &event.handle),
        };
        let wait = || wait_on(&stream, &stream.enter()?.current).map(|()| true);
        // The driver's own refusals would end the capture, be it ours or another library's.
        let own_id = match stream.capture()? {
            Some(capture) => Some(capture.id()),
            None => stream.capture_id(&stream.context.driver.enter()?)?,
        };
        match (own_id, their_id) {
            (None, None) => event.ask(|_| stream.wait_for_work(&event)).map(|()| true),
            (Some(_), None) if is_recorded || event.is_lent.load(Relaxed) => bail!(
                STREAM_CAPTURE_ISOLATION,
                "the stream is being captured, and the event was recorded outside that capture; \
                 wait for it before the graph's launch, or see Graph.add_event_wait()"
            ),
            (Some(_), None) => wait(),
            (Some(_), Some(_)) => {
                ensure!(
                    own_id == their_id,
                    STREAM_CAPTURE_MERGE,
                    "the stream and the event are in different captures; if the event's has ended, record it again"
                );
                wait()
            }
            (None, Some(_)) if stream.handle.stream.is_legacy() => bail!(
                STREAM_CAPTURE_UNSUPPORTED,
                "the event was recorded in a capture, which the legacy default stream cannot join"
            ),
            (None, Some(id)) => {
                if theirs.is_some() {
                    stream.context.check_same(&event.context, "stream", "captured event")?;
                } else {
                    stream.timeline().reveal_handle();
                }
                let joining = StreamState::clone(&stream);
                drop(stream);
                joining.join_capture(id, |current| wait_on(&joining, current).map_err(blame_ended_capture))
            }
        }
    }
}
