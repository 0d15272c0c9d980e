//! What all the users of an open stream share. The last one to go closes it.

use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::sync::{Arc, Mutex, Weak};

use super::Home;
use super::completion::Completions;
use super::holds::Holds;
use super::timeline::Timeline;
use crate::driver::{self, Current};
use crate::ffi::Owner;
use crate::types::{Locking, Result};

/// All the objects that stand for one stream share it, and so share one gate.
pub(super) struct Open {
    pub(super) timeline: Arc<Timeline>,
    pub(super) stream: Arc<driver::Stream>,
    pub(super) completions: Completions,
    /// What keeps a borrowed handle valid: one for each object that wraps it.
    pub(super) owners: Mutex<Vec<Weak<Owner>>>,
    /// Locked, after the gate, for as long as a new capture may yet be undone.
    pub(super) capture_start: Mutex<()>,
    objects: AtomicUsize,
}

impl Open {
    pub(super) fn find(home: &Home, handle: u64) -> Option<Arc<Self>> {
        home.timelines(|timeline| timeline.handle == handle).iter().find_map(|timeline| timeline.open.upgrade())
    }

    pub(super) fn new(home: &'static Home, current: &Current, stream: driver::Stream) -> Result<Arc<Self>> {
        if let Some(open) = stream.is_borrowed().then(|| Self::find(home, stream.handle())).flatten() {
            return Ok(open);
        }
        let (stream, holds, completions) = (Arc::new(stream), Holds::new(current)?, Completions::new(current)?);
        let open = Arc::new_cyclic(|open| {
            let timeline = Arc::new(Timeline::new(home, stream.clone(), open.clone(), holds));
            let (owners, capture_start, objects) = Default::default();
            Self { timeline, stream, completions, owners, capture_start, objects }
        });
        home.add_timeline(open.timeline.clone());
        Ok(open)
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if !driver::is_forked() {
            self.timeline.close(|| self.owners.locked().iter().filter_map(Weak::upgrade).collect());
        }
    }
}

/// Counts one of the program's objects for a stream. With the last, nobody is left to end a capture, though an export
/// or the capture itself may keep the stream open.
#[derive(Default)]
pub(super) struct ObjectCount(Option<Arc<Open>>);

impl ObjectCount {
    pub(super) fn new(open: &Arc<Open>) -> Self {
        open.objects.fetch_add(1, AcqRel);
        Self(Some(open.clone()))
    }
}

/// A copy of an object's state is the library's own, and does not count.
impl Clone for ObjectCount {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Drop for ObjectCount {
    fn drop(&mut self) {
        if let Some(open) = &self.0
            && open.objects.fetch_sub(1, AcqRel) == 1
            && !driver::is_forked()
        {
            open.timeline.home.abandon_capture(open.timeline.id, &open.stream);
        }
    }
}
