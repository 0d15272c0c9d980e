//! What this thread has had captures write. Those writes have not run, so a decision on the memory would be a wrong one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::captures::Capture;
use super::context_state::ContextState;
use super::stream::StreamState;
use super::tracker::{Access, Footprint, Mode};

struct Writes {
    capture: Weak<Capture>,
    context: &'static ContextState,
    /// By the id of the allocation's `Usage`.
    ranges: HashMap<usize, Footprint>,
}

thread_local! {
    static WRITES: RefCell<Vec<Writes>> = const { RefCell::new(Vec::new()) };
}

impl Writes {
    fn is_under_way(&self) -> bool {
        let Some(capture) = self.capture.upgrade() else { return false };
        let ask = |current| self.context.captures.is_under_way(&current, &capture);
        self.context.driver.enter().and_then(ask).unwrap_or(false)
    }
}

impl StreamState {
    /// An unordered access counts too, since it may be a write.
    pub(super) fn note_captured_writes(&self, capture: &Arc<Capture>, accesses: &[Access]) {
        let capture = Arc::downgrade(capture);
        let _ = WRITES.try_with(|all| {
            let mut all = all.borrow_mut();
            let at = all.iter().rposition(|writes| writes.capture.ptr_eq(&capture)).unwrap_or_else(|| {
                all.retain(|writes| writes.capture.strong_count() > 0);
                all.push(Writes { capture, context: *self.context, ranges: HashMap::new() });
                all.len() - 1
            });
            let ranges = &mut all[at].ranges;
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
        // Asking can drop a capture, which runs the program's code, so the list is not borrowed meanwhile.
        let mut all = WRITES.try_with(RefCell::take).unwrap_or_default();
        all.retain(|writes| !is_in(writes) || writes.is_under_way());
        let is_written = all.iter().any(is_in);
        let _ = WRITES.try_with(|place| place.borrow_mut().splice(..0, all).for_each(drop));
        is_written
    }
}
