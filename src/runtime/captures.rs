//! The captures that are under way in a context, and what the work in each one needs kept.

use std::any::Any;
use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::capture_gate::CaptureGate;
use super::capture_observers::Observers;
use super::capture_order::CaptureOrder;
use super::stream_handle::StreamHandle;
use super::tracker::{Access, Blocking, Mode, StreamId, Usage};
use crate::driver;
use crate::sync::{Mutex, rank};
use crate::types::{Result, ensure};

/// For the layers above, which this one knows nothing of.
pub(crate) type Captured = Box<dyn Any + Send>;

/// Where in its graph a capture is.
#[derive(Default)]
pub(super) struct Place {
    /// The driver's, which a move can change.
    pub(super) id: u64,
    pub(super) moves: u64,
    /// The whole graph, while work goes into the body of a conditional node. Otherwise the driver has it.
    pub(super) root: Option<driver::Graph>,
    /// A number for each body that the capture is within, the outermost first.
    pub(super) bodies: Vec<u64>,
    /// The name of something in the graph that no body can hold.
    pub(super) unfit_for_body: Option<&'static str>,
    /// The ids of the `Usage`s of what was allocated in the capture.
    allocated: HashSet<usize>,
}

pub(crate) struct Capture {
    pub(super) place: Mutex<Place>,
    extras: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    pub(super) origin: StreamId,
    pub(super) for_graph: Mutex<Vec<Captured>>,
    /// Whether a launch of the graph can stop its stream for ever.
    pub(super) blocking: Mutex<Blocking>,
    pub(super) order: Mutex<CaptureOrder, rank::Capture>,
    /// Destroying one of these streams or events would break the capture.
    pub(super) forks: Mutex<Vec<(StreamId, Arc<StreamHandle>, Captured)>>,
    pub(super) events: Mutex<Vec<Arc<driver::Event>>>,
}

#[derive(Default)]
pub(super) struct Captures {
    own: Mutex<Vec<Arc<Capture>>>,
    pub(super) foreign: Mutex<ForeignCaptures, rank::Table>,
}

/// Other libraries' captures in one context.
#[derive(Default)]
pub(super) struct ForeignCaptures {
    /// Each lives as long as its graph does.
    pub(super) known: Vec<(u64, Weak<Capture>)>,
    pub(super) observers: Observers,
}

pub(crate) fn check_fits(is_body: bool, unfit: Option<&str>) -> Result<()> {
    ensure!(
        !is_body || unfit.is_none(),
        NOT_SUPPORTED,
        "the body of a loop or a branch cannot hold {}; put it before or after",
        unfit.unwrap_or_default()
    );
    Ok(())
}

/// For work that is about to run. It refuses to read a captured result that no launch of its graph has written.
pub(super) fn check_graphs_have_run(accesses: &[Access]) -> Result<()> {
    let awaiting = || accesses.iter().filter(|access| access.usage.awaits_graph.load(Relaxed));
    // The graph's own launch reads it too.
    awaiting().filter(|access| access.mode != Mode::Read).for_each(|it| it.usage.awaits_graph.store(false, Relaxed));
    ensure!(
        awaiting().next().is_none(),
        ILLEGAL_STATE,
        "the memory is a result of captured work, and no launch of its graph has given it values"
    );
    Ok(())
}

impl Capture {
    /// The `origin` of another library's is 0.
    pub(super) fn new(id: u64, origin: StreamId) -> Arc<Self> {
        let (extras, for_graph, blocking, order, forks, events) = Default::default();
        let place = Mutex::new(Place { id, ..Place::default() });
        Arc::new(Self { place, extras, origin, for_graph, blocking, order, forks, events })
    }

    pub(super) fn id(&self) -> u64 {
        self.place.lock().id
    }

    pub(super) fn has_stream(&self, stream: StreamId) -> bool {
        self.origin == stream || self.forks.lock().iter().any(|(fork, ..)| *fork == stream)
    }

    /// The capture's one `T`, for a layer above.
    pub(crate) fn extra<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut extras = self.extras.lock();
        extras.iter().find_map(|extra| extra.clone().downcast().ok()).unwrap_or_else(|| {
            let new = Arc::<T>::default();
            extras.push(new.clone());
            new
        })
    }

    /// A number for the body that the capture is in, or 0 at the top.
    pub(crate) fn level(&self) -> u64 {
        self.place.lock().bodies.last().copied().unwrap_or(0)
    }

    /// How often the driver's capture has been ended and begun again.
    pub(crate) fn moves(&self) -> u64 {
        self.place.lock().moves
    }

    /// For work that a conditional node's body cannot hold.
    pub(crate) fn admit_at_top(&self, what: &'static str) -> Result<()> {
        let mut place = self.place.lock();
        check_fits(!place.bodies.is_empty(), Some(what))?;
        place.unfit_for_body = Some(what);
        Ok(())
    }

    pub(crate) fn unfit_for_body(&self) -> Option<&'static str> {
        self.place.lock().unfit_for_body
    }

    pub(crate) fn blocking(&self) -> Blocking {
        *self.blocking.lock()
    }

    pub(crate) fn note_allocated(&self, usage: &Usage) {
        self.place.lock().allocated.insert(usage.id());
    }

    /// Marks the new memory that only the graph will give values.
    pub(super) fn note_results(&self, accesses: &[Access]) {
        for Access { usage, .. } in accesses.iter().filter(|access| access.mode == Mode::Write) {
            let is_new = self.place.lock().allocated.contains(&usage.id());
            if is_new && usage.is_untouched() {
                usage.awaits_graph.store(true, Relaxed);
            }
        }
    }

    /// Gives `look` all that has been kept so far, in order.
    pub(crate) fn with_kept<T>(&self, look: impl FnOnce(&[Captured]) -> T) -> T {
        look(&self.for_graph.lock())
    }

    pub(crate) fn take_kept(&self) -> Vec<Captured> {
        std::mem::take(&mut self.for_graph.lock())
    }

    /// Has the driver stop capturing, and returns the whole graph.
    pub(super) fn end(&self, current: &driver::Current, origin: &driver::Stream) -> Result<driver::Graph> {
        let (ended, root) = (origin.end_capture(current), self.place.lock().root.take());
        let Some(root) = root else { return ended };
        match ended.map(driver::Graph::disown) {
            Ok(_) => Ok(root),
            Err(failure) => {
                // The driver has freed the body under its node, and would crash in destroying that.
                root.disown();
                Err(failure)
            }
        }
    }

    pub(crate) fn keep(&self, thing: impl Any + Send) {
        self.for_graph.lock().push(Box::new(thing));
    }
}

impl Captures {
    pub(super) fn find(&self, wanted: impl Fn(&Capture) -> bool) -> Option<Arc<Capture>> {
        let all = self.own.lock().clone();
        all.into_iter().find(|capture| wanted(capture))
    }

    /// Whether `capture` has yet to end, be it ours or another library's.
    pub(super) fn is_under_way(&self, current: &driver::Current, capture: &Capture) -> Result<bool> {
        match (capture.origin, capture.id()) {
            (0, id) => self.foreign.lock().observers.has_under_way(current, |other| other == id),
            _ => Ok(self.find(|own| std::ptr::eq(own, capture)).is_some()),
        }
    }

    /// For work that is about to run, outside any capture.
    pub(super) fn check_has_values(&self, accesses: &[Access]) -> Result<()> {
        for Access { usage, .. } in accesses.iter().filter(|access| access.mode == Mode::Read) {
            ensure!(
                self.find(|capture| capture.place.lock().allocated.contains(&usage.id())).is_none()
                    || !usage.is_untouched(),
                STREAM_CAPTURE_UNSUPPORTED,
                "the memory was allocated in a capture, and has no values until its graph is launched; to use it on \
                 another stream, have that join the capture, and to decide on it, use begin_if() or begin_while()"
            );
        }
        Ok(())
    }

    pub(super) fn add(&self, gate: &CaptureGate, id: u64, origin: StreamId) -> Arc<Capture> {
        let (capture, mut all) = (Capture::new(id, origin), self.own.lock());
        all.push(capture.clone());
        gate.set_has_captures(true);
        capture
    }

    /// Only once the driver has ended the capture, or a wait for the whole context could break it.
    pub(super) fn remove(&self, gate: &CaptureGate, capture: &Arc<Capture>) {
        let mut all = self.own.lock();
        all.retain(|other| !Arc::ptr_eq(other, capture));
        gate.set_has_captures(!all.is_empty());
    }
}
