//! Recording an event and waiting for it, which must mind captures and waits that are pending.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::capture::Capture;
use super::completion::new_marker;
use super::event::EventState;
use super::waiter::{Point, Waiter, next_turn};
use super::{Event, Lease, Stream};
use crate::driver::{self, Current};
use crate::ffi::{Class, Task};
use crate::types::{Error, ErrorCode, Locking, Result, bail, ensure, error};

/// What we know of an event's last recording.
#[derive(Default)]
pub(super) struct Recording {
    pub(super) place: Place,
    /// What its pending waits share.
    point: Weak<Point>,
    own_waiter: Weak<Waiter>,
}

#[derive(Default)]
pub(super) enum Place {
    #[default]
    Unknown,
    /// The stream's waiter, and the turn.
    Stream(Arc<Waiter>, u64),
    Capture(Weak<Capture>),
    /// Its id. Nothing tells when that one ends.
    ForeignCapture(u64),
}

impl Recording {
    fn capture(&self) -> Option<Arc<Capture>> {
        if let Place::Capture(capture) = &self.place { capture.upgrade() } else { None }
    }
}

/// Gives an event's pending waits one of their own for the same point, so that it can be recorded again.
fn detach_waits(recording: &Mutex<Recording>, current: &Current) -> Result<()> {
    let Some(point) = recording.locked().point.upgrade() else { return Ok(()) };
    let Some(event) = point.locked().clone() else { return Ok(()) };
    // No lock is held here, since making a stream or an event can block.
    let relayed = current.beside_captures(|| {
        if event.is_done(current)? {
            return Ok(None);
        }
        let (relay, marker) = (driver::Stream::non_blocking(current)?, new_marker(current)?);
        relay.wait_event(current, &event)?;
        marker.record(current, &relay).map(|()| Some(marker))
    })?;
    *point.locked() = relayed;
    let mut recording = recording.locked();
    (recording.point, recording.own_waiter) = Default::default();
    Ok(())
}

/// An event as a graph keeps it. It has no lease, so a stream can hold it without keeping its own context.
#[derive(Clone)]
pub(crate) struct LentEvent {
    pub(crate) handle: Arc<driver::Event>,
    recording: Arc<Mutex<Recording>>,
}

impl LentEvent {
    pub(crate) fn prepare_to_record(&self, current: &Current) -> Result<()> {
        detach_waits(&self.recording, current)?;
        self.recording.locked().place = Place::Unknown;
        Ok(())
    }
}

impl EventState {
    /// For a call that asks the driver about the event, which would break a capture that it is in.
    pub(super) fn ask<T>(&self, call: impl FnOnce(&Current) -> Result<T>) -> Result<T> {
        let current = self.lease.driver.enter()?;
        let captured = match &self.recording.locked().place {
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
fn blame_ended_capture(failure: Error) -> Error {
    if failure.code() == ErrorCode::INVALID_VALUE { stands_for_no_work() } else { failure }
}

impl Event {
    /// For a graph in `user`'s context.
    pub(crate) fn lend(&self, user: &Lease) -> Result<LentEvent> {
        let event = self.state()?;
        user.check_same(&event.lease, "graph", "event")?;
        event.ask(|_| Ok(()))?;
        event.is_lent.store(true, Relaxed);
        Ok(LentEvent { handle: event.handle.clone(), recording: event.recording.clone() })
    }

    /// Makes the event stand for the work that is queued on `stream` now.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        let (event, stream) = (self.state()?, stream.state()?);
        event.lease.check_same(&stream.lease, "event", "stream")?;
        let (capture, queue) = (stream.capture()?, stream.enter()?);
        detach_waits(&event.recording, &queue.current)?;
        let capture_id = stream.capture_id(&queue.current)?;
        event.handle.record(&queue.current, queue.stream)?;
        event.recording.locked().place = match (&capture, capture_id) {
            (Some(capture), _) => {
                capture.keep_event(&event.handle);
                Place::Capture(Arc::downgrade(capture))
            }
            (None, Some(id)) => Place::ForeignCapture(id),
            (None, None) => Place::Stream(stream.open.completions.of_events.clone(), next_turn()),
        };
        Ok(())
    }

    /// Completes when the work that the event stands for now is done, even if it is recorded again meanwhile.
    ///
    /// That does not hold for an `INTERPROCESS` event, or for a recording through the raw handle.
    pub fn synchronize_async(&self, task: Task<()>) -> Result<()> {
        let event = self.state()?;
        let heard = event.lease.listen();
        if event.ask(|current| current.beside_captures(|| event.handle.is_done(current)))? {
            task.complete(heard());
            return Ok(());
        }
        let mut recording = event.recording.locked();
        let point = recording.point.upgrade().unwrap_or_else(|| Arc::new(Mutex::new(Some(event.handle.clone()))));
        recording.point = Arc::downgrade(&point);
        let (waiter, turn) = match &recording.place {
            Place::Stream(waiter, turn) if !event.is_lent.load(Relaxed) => (waiter.clone(), *turn),
            _ => {
                let waiter = recording.own_waiter.upgrade().unwrap_or_default();
                recording.own_waiter = Arc::downgrade(&waiter);
                (waiter, next_turn())
            }
        };
        drop(recording);
        task.expect_soon();
        waiter.add(&event.lease, (turn, point), task, heard);
        Ok(())
    }
}

impl Stream {
    /// Makes later work on the stream wait for `event`, which may be of another context. The caller does not wait.
    ///
    /// If the event was recorded in a capture, the stream joins that capture.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        let (stream, event) = (self.state()?, event.state()?);
        stream.lease.driver.check_usable()?;
        let recording = event.recording.locked();
        let (theirs, is_recorded) = (recording.capture(), !matches!(recording.place, Place::Unknown));
        let their_id = match recording.place {
            Place::ForeignCapture(id) => Some(id),
            _ => theirs.as_ref().map(|capture| capture.id),
        };
        drop(recording);
        let wait = || stream.enter().and_then(|queue| queue.stream.wait_event(&queue.current, &event.handle));
        // The driver's own refusals would end the capture, be it ours or another library's.
        let own_id = match stream.capture()? {
            Some(capture) => Some(capture.id),
            None => stream.capture_id(&stream.lease.driver.enter()?)?,
        };
        match (own_id, their_id) {
            (None, None) => event.ask(|_| wait()),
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
            (None, Some(_)) if stream.open.stream.is_legacy() => bail!(
                STREAM_CAPTURE_UNSUPPORTED,
                "the event was recorded in a capture, which the legacy default stream cannot join"
            ),
            (None, Some(_)) if theirs.is_none() => wait().map_err(blame_ended_capture),
            (None, Some(_)) => {
                stream.lease.check_same(&event.lease, "stream", "captured event")?;
                // Finding the capture makes it keep the stream.
                wait().and_then(|()| stream.capture().map(drop))
            }
        }
    }
}
