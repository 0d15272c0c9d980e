//! Learns of a pipeline's errors without taking them off its bus, which is the program's.

use std::sync::Arc;

use gst::prelude::*;

use crate::sync::Mutex;
use crate::types::{Error, Result, error};

#[derive(Default)]
struct Record {
    /// Each element's first since the pipeline was started, in order.
    failures: Vec<(Error, glib::WeakRef<gst::Object>)>,
    /// The sinks that have reported another branch's.
    told: Vec<glib::WeakRef<gst::Element>>,
    may_have_missed_one: bool,
}

/// The watch on one pipeline.
#[derive(Clone)]
pub(crate) struct Failures {
    pipeline: glib::WeakRef<gst::Element>,
    record: Arc<Mutex<Record>>,
}

impl Failures {
    /// The watch on the pipeline that `element` is in, which begins now if there is none.
    pub(crate) fn of(element: &gst::Element) -> Self {
        static ALL: Mutex<Vec<Failures>> = Mutex::new(Vec::new());
        let parents = std::iter::successors(Some(element.clone()), |child| child.parent()?.downcast().ok());
        let pipeline = parents.last().unwrap_or_else(|| element.clone());
        let record = Record { may_have_missed_one: pipeline.current_state() != gst::State::Null, ..Record::default() };
        let (mut all, mut alive) = (ALL.lock(), Vec::new());
        // The references go after the lock does, since one may be a pipeline's last.
        all.retain(|known| known.pipeline.upgrade().map(|pipeline| alive.push(pipeline)).is_some());
        let known = alive.iter().position(|known| *known == pipeline).map(|index| all[index].clone());
        let is_new = known.is_none();
        let watch =
            known.unwrap_or_else(|| Self { pipeline: pipeline.downgrade(), record: Arc::new(Mutex::new(record)) });
        all.extend(is_new.then(|| watch.clone()));
        drop((all, alive));
        if let Some(bus) = pipeline.bus().filter(|_| is_new) {
            let watch = watch.clone();
            bus.enable_sync_message_emission();
            bus.connect_sync_message(None, move |_, message| watch.note(message));
        }
        watch
    }

    fn note(&self, message: &gst::Message) {
        match message.view() {
            gst::MessageView::Error(failure) => {
                let name = message.src().map_or_else(|| "an element".into(), |source| source.name());
                let details = failure.debug().map(|text| format!(" ({})", text.replace('\n', " "))).unwrap_or_default();
                let failure = error!(ILLEGAL_STATE, "the pipeline has failed at {name}: {}{details}", failure.error());
                let known = self.record.lock().failures.clone();
                if known.iter().all(|(_, source)| source.upgrade().as_ref() != message.src()) {
                    self.record
                        .lock()
                        .failures
                        .push((failure, message.src().map(|it| it.downgrade()).unwrap_or_default()));
                }
            }
            gst::MessageView::StateChanged(change)
                if change.current() == gst::State::Ready
                    && message.src().is_some_and(|source| source.parent().is_none()) =>
            {
                *self.record.lock() = Record::default();
            }
            _ => {}
        }
    }

    /// Another branch's error is reported once, since this one may go on. An error upstream of `sink` is reported
    /// whenever that `is_empty`, so the frames that came before it are not lost. It serves an appsrc too.
    pub(crate) fn check(&self, sink: &gst::Element, is_empty: bool) -> Result<()> {
        let Some(pipeline) = self.pipeline.upgrade() else { return Ok(()) };
        // Any error sets this, until a change of state ends, which one that is under way may do at once.
        let has_failed = || pipeline.state(gst::ClockTime::ZERO).0.is_err();
        let has_ended = || match sink.static_pad("src") {
            Some(pad) => pad.task_state() != gst::TaskState::Started,
            None => sink.property("eos"),
        };
        let may_have_missed_one = self.record.lock().may_have_missed_one;
        let is_suspect = may_have_missed_one && (has_failed() || is_empty && has_ended());
        if let Some(bus) = pipeline.bus().filter(|_| is_suspect) {
            self.record.lock().may_have_missed_one = false;
            // A bus shows only its first message, so all are taken and posted again, past the watch.
            let queued: Vec<_> = bus.iter().collect();
            queued.into_iter().for_each(|message| _ = bus.post(message));
        }
        let failures = self.record.lock().failures.clone();
        let Some((mut failure, _)) = failures.first().cloned() else { return Ok(()) };
        let upstream =
            failures.iter().position(|(_, source)| source.upgrade().is_some_and(|it| is_upstream(&it, sink)));
        if let Some(later @ 1..) = upstream {
            // The first may have caused it, as a failed sink stops its source.
            failure = error!(ILLEGAL_STATE, "{failure}; then {}", failures[later].0);
        }
        let is_stopped = || has_ended() || has_failed() && sink.current_state() < gst::State::Paused;
        if upstream.is_some() || is_stopped() {
            return if is_empty { Err(failure) } else { Ok(()) };
        }
        let told = &mut self.record.lock().told;
        if told.iter().any(|known| known.upgrade().as_ref() == Some(sink)) {
            return Ok(());
        }
        told.push(sink.downgrade());
        Err(failure)
    }
}

fn is_upstream(source: &gst::Object, sink: &gst::Element) -> bool {
    let (mut seen, mut next) = (vec![sink.clone()], 0);
    while let Some(element) = seen.get(next).cloned() {
        for pad in element.sink_pads() {
            // A bin's own pads lead out of it.
            let peers = std::iter::successors(pad.peer(), |peer| peer.parent()?.downcast::<gst::Pad>().ok()?.peer());
            let feeding = peers.last().and_then(|peer| peer.parent_element());
            seen.extend(feeding.filter(|feeding| !seen.contains(feeding)));
        }
        next += 1;
    }
    seen.iter().any(|element| source.has_as_ancestor(element))
}
