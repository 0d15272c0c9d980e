//! Tells when all of a context's streams have done the work that they had, without waiting for any.

use std::sync::Arc;

use super::completion::new_marker;
use super::timeline::Timeline;
use super::{Home, Lease};
use crate::driver;

/// The streams that are still at it, each with a marker once it could take one.
pub(crate) struct Progress(&'static Home, Vec<(Arc<Timeline>, Option<Arc<driver::Event>>)>);

impl Lease {
    pub(crate) fn watch_progress(&self) -> Progress {
        Progress(self, self.timelines(|_| true).into_iter().map(|timeline| (timeline, None)).collect())
    }
}

impl Progress {
    pub(crate) fn is_complete(&mut self) -> bool {
        let Ok(current) = self.0.driver.enter() else { return true };
        self.1.retain_mut(|(timeline, marker)| match marker {
            Some(marker) => !current.beside_captures(|| marker.is_done(&current)).unwrap_or(true),
            None if timeline.is_idle() => false,
            None => {
                // Made outside the gate, since making it can block.
                let new = new_marker(&current).ok().filter(|_| !timeline.is_closed());
                timeline
                    .if_available(|current, stream| *marker = new.filter(|new| new.record(current, stream).is_ok()));
                true
            }
        });
        self.1.is_empty()
    }
}
