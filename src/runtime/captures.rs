//! The captures that are under way in a context, and what the work in each one needs kept.

use std::any::Any;
use std::sync::{Arc, Weak};

use super::capture_gate::CaptureGate;
use super::capture_order::CaptureOrder;
use super::tracker::{Blocking, StreamId};
use crate::driver;
use crate::sync::{Mutex, rank};

/// For the layers above, which this one knows nothing of.
pub(crate) type Captured = Box<dyn Any + Send>;

pub(crate) struct Capture {
    pub(super) id: u64,
    pub(super) origin: StreamId,
    pub(super) for_graph: Mutex<Vec<Captured>>,
    /// Whether a launch of the graph can stop its stream for ever.
    pub(super) blocking: Mutex<Blocking>,
    pub(super) order: Mutex<CaptureOrder, rank::Capture>,
    /// Destroying one of these streams or events would break the capture.
    pub(super) forks: Mutex<Vec<(StreamId, Captured)>>,
    pub(super) events: Mutex<Vec<Arc<driver::Event>>>,
}

#[derive(Default)]
pub(super) struct Captures {
    own: Mutex<Vec<Arc<Capture>>>,
    /// Other libraries'. Nothing tells when one ends, so it lives as long as its graph does.
    pub(super) foreign: Mutex<Vec<(u64, Weak<Capture>)>, rank::Table>,
}

impl Capture {
    /// The `origin` of another library's is 0.
    pub(super) fn new(id: u64, origin: StreamId) -> Arc<Self> {
        let (for_graph, blocking, order, forks, events) = Default::default();
        Arc::new(Self { id, origin, for_graph, blocking, order, forks, events })
    }

    pub(crate) fn keep(&self, thing: impl Any + Send) {
        self.for_graph.lock().push(Box::new(thing));
    }
}

impl Captures {
    pub(super) fn find(&self, wanted: impl Fn(&Capture) -> bool) -> Option<Arc<Capture>> {
        self.own.lock().iter().find(|capture| wanted(capture)).cloned()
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
