//! Learns of a pipeline's errors without taking them off its bus, which is the program's.

use std::sync::Arc;

use gst::prelude::*;

use crate::error::{Error, Result, error};
use crate::lock::Mutex;

#[derive(Default)]
struct Record {
    /// The first since the pipeline was started.
    first: Option<Error>,
    /// The sinks that have reported it.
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
                self.record.lock().first.get_or_insert(failure);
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

    /// Fails once for each sink, since other branches may go on, and every time for one that will get no more frames.
    pub(crate) fn check(&self, sink: &gst::Element, has_ended: bool) -> Result<()> {
        let Some(pipeline) = self.pipeline.upgrade() else { return Ok(()) };
        // Any error sets this, until the next change of state.
        let has_failed = pipeline.state(gst::ClockTime::ZERO).0.is_err();
        let is_over = has_ended || has_failed && sink.current_state() < gst::State::Paused;
        if (has_ended || has_failed)
            && std::mem::take(&mut self.record.lock().may_have_missed_one)
            && let Some(bus) = pipeline.bus()
        {
            // A bus shows only its first message, so all are taken and posted again, past the watch.
            let queued: Vec<_> = bus.iter().collect();
            queued.into_iter().for_each(|message| _ = bus.post(message));
        }
        let Record { first: Some(failure), told, .. } = &mut *self.record.lock() else { return Ok(()) };
        if !told.iter().any(|known| known.upgrade().as_ref() == Some(sink)) {
            told.push(sink.downgrade());
        } else if !is_over {
            return Ok(());
        }
        Err(failure.clone())
    }
}
