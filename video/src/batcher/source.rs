//! One of a batcher's appsinks, and the frames that wait in it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;
use std::time::{Duration, Instant};

use gst::prelude::*;

use super::contents::Contents;
use super::decoding::{Decoding, times_of, usable_caps};
use super::location::{Location, Queue};
use super::times;
use crate::failures::Failures;
use crate::ffi::cudagst::Context;
use crate::layout::is_gap;
use crate::orientation;
use crate::sync::{Inbox as InboxRank, Mutex};
use crate::types::{Error, Result, ensure};

/// The frames that wait for the reader. A file then stops, and a live source drops the oldest.
const MOST_WAITING: usize = 4;
/// How long after a failure the frames before it may still be on their way, if no end of stream follows them.
const DRAINING: Duration = Duration::from_millis(250);

/// Wakes the threads that are pulling.
#[derive(Default)]
pub(super) struct Bell(pub(super) Mutex<Vec<Thread>>);

impl Bell {
    pub(super) fn ring(&self) {
        self.0.lock().iter().for_each(Thread::unpark);
    }
}

/// What the streaming thread shares with the reader.
#[derive(Default)]
struct Inbox {
    /// Of a source that the batcher decodes.
    contents: Option<Arc<Contents>>,
    is_live: OnceLock<bool>,
    /// A live source's. The sink is only pulled from under this lock, which keeps the order.
    waiting: Mutex<VecDeque<gst::Sample>, InboxRank>,
    dropped: AtomicU64,
}

fn take_from(sink: &gst::Element) -> Option<gst::Sample> {
    let samples = std::iter::from_fn(|| sink.emit_by_name::<Option<gst::Sample>>("try-pull-sample", &[&0u64]));
    samples.into_iter().find(|sample| !sample.buffer().is_some_and(is_gap))
}

impl Inbox {
    /// Keeps a live source from ever waiting for the reader.
    fn receive(&self, sink: &gst::Element) {
        let ask = || {
            let mut query = gst::query::Latency::new();
            self.contents.as_ref().is_some_and(|contents| contents.is_camera.load(Relaxed))
                || sink.static_pad("sink").is_some_and(|pad| pad.peer_query(&mut query)) && query.result().0
        };
        if *self.is_live.get_or_init(ask) {
            let mut waiting = self.waiting.lock();
            waiting.extend(std::iter::from_fn(|| take_from(sink)));
            let excess = waiting.len().saturating_sub(MOST_WAITING);
            self.dropped.fetch_add(excess as u64, Relaxed);
            let oldest: Vec<_> = waiting.drain(..excess).collect();
            drop((waiting, oldest));
        }
    }
}

pub(super) enum Next {
    Sample(gst::Sample),
    Nothing,
    End,
}

pub(super) struct Source {
    pub(super) number: i32,
    /// What messages call it.
    pub(super) name: String,
    pub(super) sink: gst::Element,
    /// The one that it came through.
    queue: Option<Queue>,
    inbox: Arc<Inbox>,
    handlers: Vec<glib::SignalHandlerId>,
    has_given: bool,
    /// Where its latest frame ends, in the stream's time.
    reached: Option<gst::ClockTime>,
    /// With the time of that, or of the latest frame since.
    failure: Option<(Error, Instant)>,
    /// `None` for a sink of the program's.
    decoding: Option<Decoding>,
}

impl Source {
    pub(super) fn of_sink(sink: &gst::Element, bell: &Arc<Bell>) -> Self {
        Self::new(sink.name().into(), sink.clone(), None, None, bell)
    }

    /// Starts decoding.
    pub(super) fn of_location(
        location: &Location,
        queue: Option<Queue>,
        context: &Context,
        bell: &Arc<Bell>,
    ) -> Result<Self> {
        let on_failure = bell.clone();
        let decoding = Decoding::new(location, context, move || on_failure.ring())?;
        Ok(Self::new(location.name.clone(), decoding.sink.clone(), queue, Some(decoding), bell))
    }

    fn new(
        name: String,
        sink: gst::Element,
        queue: Option<Queue>,
        decoding: Option<Decoding>,
        bell: &Arc<Bell>,
    ) -> Self {
        let inbox = Arc::new(Inbox { contents: decoding.as_ref().map(|it| it.contents.clone()), ..Inbox::default() });
        let (receiver, on_sample, on_end) = (inbox.clone(), bell.clone(), bell.clone());
        let arrival = sink.connect("new-sample", false, move |values| {
            values[0].get().into_iter().for_each(|sink| receiver.receive(&sink));
            on_sample.ring();
            Some(gst::FlowReturn::Ok.to_value())
        });
        let end = sink.connect("eos", false, move |_| {
            on_end.ring();
            None
        });
        orientation::follow(&sink);
        sink.set_property("emit-signals", true);
        if sink.property::<Option<gst::Caps>>("caps").is_none() {
            sink.set_property("caps", usable_caps());
        }
        if sink.property::<u32>("max-buffers") == 0 {
            sink.set_property("max-buffers", MOST_WAITING as u32);
        }
        // One that is full already would never signal.
        if sink.current_state() == gst::State::Playing {
            inbox.receive(&sink);
        }
        match &decoding {
            Some(decoding) => decoding.start(),
            None => _ = Failures::of(&sink),
        }
        Self {
            number: -1,
            name,
            sink,
            queue,
            inbox,
            handlers: vec![arrival, end],
            has_given: false,
            reached: None,
            failure: None,
            decoding,
        }
    }

    pub(super) fn numbered(mut self, number: i32) -> Self {
        self.number = number;
        self
    }

    /// A camera may have a photograph's name, and never ends.
    pub(super) fn holds_up(&self, queue: Queue) -> bool {
        self.queue == Some(queue) && self.inbox.is_live.get() != Some(&true)
    }

    /// Whether the sample that it has just given was its last.
    pub(super) fn is_spent(&self) -> bool {
        self.queue.is_some() && self.sink.property::<bool>("eos")
    }

    pub(super) fn time_of(&self, sample: &gst::Sample) -> Option<gst::ClockTime> {
        match &self.decoding {
            Some(decoding) => times::of_sample(sample, &decoding.contents),
            None => sample.buffer()?.pts(),
        }
    }

    pub(super) fn dropped(&self) -> u64 {
        self.inbox.dropped.load(Relaxed)
    }

    fn check(&self, has_ended: bool) -> Result<()> {
        let Some(decoding) = &self.decoding else { return Failures::of(&self.sink).check(&self.sink, true) };
        decoding.check()?;
        ensure!(
            self.has_given || !has_ended,
            ILLEGAL_STATE,
            "it ended before a whole picture came, so it is too short or damaged"
        );
        self.reached.filter(|_| has_ended).map_or(Ok(()), |reached| decoding.check_is_whole(reached))
    }

    /// The frames that came before a failure are given first.
    pub(super) fn next(&mut self) -> Result<Next> {
        // Asked first, since a frame could come between the other two questions. A sink that has not started says so too.
        let has_ended =
            self.sink.property::<bool>("eos") && (self.has_given || self.sink.current_state() >= gst::State::Paused);
        let mut waiting = self.inbox.waiting.lock();
        if let Some(sample) = waiting.pop_front().or_else(|| take_from(&self.sink)) {
            let times = sample.segment().zip(sample.buffer()).and_then(|(segment, buffer)| times_of(segment, buffer));
            (self.has_given, self.reached) = (true, times.and_then(|(_, end)| end));
            self.failure.iter_mut().for_each(|(_, since)| *since = Instant::now());
            return Ok(Next::Sample(sample));
        }
        drop(waiting);
        if self.failure.is_none() {
            self.failure = self.check(has_ended).err().map(|failure| (failure, Instant::now()));
        }
        if let Some((failure, since)) = self.failure.clone() {
            if !has_ended && since.elapsed() < DRAINING {
                return Ok(Next::Nothing);
            }
            let Some(decoding) = self.decoding.as_ref().filter(|_| !self.has_given) else { return Err(failure) };
            self.failure = None;
            return if decoding.retry() { Ok(Next::Nothing) } else { Err(decoding.contents.explain(failure)) };
        }
        Ok(if has_ended { Next::End } else { Next::Nothing })
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.handlers.drain(..).for_each(|handler| self.sink.disconnect(handler));
    }
}
