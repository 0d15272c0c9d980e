//! What this thread has had captures write. Those writes have not run, so a decision on the memory would be a wrong one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::captures::Capture;
use super::stream::StreamState;
use super::stream_handle::StreamHandle;
use super::tracker::{Access, Footprint, Mode};
use crate::driver;

struct Writes {
    capture: Weak<Capture>,
    context: &'static driver::Context,
    streams: Vec<Weak<StreamHandle>>,
    /// By the id of the allocation's `Usage`.
    ranges: HashMap<usize, Footprint>,
}

thread_local! {
    static WRITES: RefCell<Vec<Writes>> = const { RefCell::new(Vec::new()) };
}

impl Writes {
    /// Only a stream can tell whether another library's capture has ended, and only one that is open may be asked.
    fn is_under_way(&self) -> bool {
        let Some(capture) = self.capture.upgrade() else { return false };
        self.streams.iter().filter_map(Weak::upgrade).any(|handle| {
            let owner = handle.owner();
            let ask = || self.context.enter().and_then(|current| handle.stream.capture_info(&current));
            owner.is_some() && ask().is_ok_and(|info| info.is_some_and(|info| info.id == capture.id()))
        })
    }
}

impl StreamState {
    /// An unordered access counts too, since it may be a write.
    pub(super) fn note_captured_writes(&self, capture: &Arc<Capture>, accesses: &[Access]) {
        let (capture, stream) = (Arc::downgrade(capture), Arc::downgrade(&self.handle));
        let _ = WRITES.try_with(|all| {
            let mut all = all.borrow_mut();
            let at = all.iter().rposition(|writes| writes.capture.ptr_eq(&capture)).unwrap_or_else(|| {
                all.retain(|writes| writes.capture.strong_count() > 0);
                let (streams, ranges) = Default::default();
                all.push(Writes { capture, context: self.context.driver, streams, ranges });
                all.len() - 1
            });
            let Writes { streams, ranges, .. } = &mut all[at];
            streams.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&stream));
            streams.push(stream);
            for Access { usage, range, .. } in accesses.iter().filter(|it| it.mode != Mode::Read).map(Access::resolve) {
                ranges.entry(usage.id()).or_default().note(range, true, 1);
            }
        });
    }
}

impl Access<'_> {
    /// Whether a capture that is under way, ours or another library's, has this thread's write to that memory.
    pub(crate) fn is_written_in_capture(&self) -> bool {
        let Access { usage, range, .. } = self.resolve();
        let is_in = |writes: &Writes| writes.ranges.get(&usage.id()).is_some_and(|it| it.conflict(&range, false) > 0);
        // Asking can drop a stream's owner, which runs the program's code, so the list is not borrowed meanwhile.
        let mut all = WRITES.try_with(RefCell::take).unwrap_or_default();
        all.retain(|writes| !is_in(writes) || writes.is_under_way());
        let is_written = all.iter().any(is_in);
        let _ = WRITES.try_with(|place| place.borrow_mut().splice(..0, all).for_each(drop));
        is_written
    }
}
