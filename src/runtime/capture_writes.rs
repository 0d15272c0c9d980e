//! What each thread has had a capture write. Those writes have not run, so a decision on the memory would be a wrong one.

use std::collections::HashMap;
use std::sync::Weak;
use std::thread::{self, ThreadId};

use super::stream_handle::StreamHandle;
use super::tracker::{Access, Footprint, Mode, Usage};

/// By the thread and the address of the `Usage`: the ranges, and the stream that wrote last.
#[derive(Default)]
pub(super) struct CaptureWrites(HashMap<(ThreadId, usize), (Footprint, Weak<StreamHandle>)>);

fn key(usage: &Usage) -> (ThreadId, usize) {
    (thread::current().id(), std::ptr::from_ref(usage).addr())
}

impl CaptureWrites {
    pub(super) fn note(&mut self, stream: &Weak<StreamHandle>, accesses: &[Access]) {
        for Access { usage, range, .. } in accesses.iter().filter(|it| it.mode == Mode::Write).map(Access::resolve) {
            let (ranges, writer) = self.0.entry(key(usage)).or_default();
            ranges.note(range, true, 1);
            writer.clone_from(stream);
        }
    }

    /// The stream on which this thread wrote what `access` reads, if it did.
    pub(super) fn writer_of(&self, access: &Access) -> Option<Weak<StreamHandle>> {
        let Access { usage, range, .. } = access.resolve();
        let (ranges, writer) = self.0.get(&key(usage))?;
        (ranges.conflict(&range, false) > 0).then(|| writer.clone())
    }
}
