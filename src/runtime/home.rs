//! What the library keeps for a context: its streams, and whatever is waiting to be released.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use super::timeline::{Held, Timeline};
use crate::driver;
use crate::types::{Locking, Result, ensure};

/// Never freed, like the `driver::Context` that it goes with. Two objects that wrap one handle share it.
pub(crate) struct Home {
    pub(crate) driver: &'static driver::Context,
    /// Every open stream, and every closed one that may still be at work.
    timelines: Mutex<Vec<Arc<Timeline>>>,
    /// Whether a sweep has anything to look at.
    unsettled: AtomicBool,
    /// Things whose destruction waits for every stream, and stalls every launch while it does.
    awaiting_idle: Mutex<Vec<Held>>,
    /// The contexts whose memory this one may use.
    peers: Mutex<Vec<&'static Home>>,
    /// For the memory layer, which this one knows nothing of.
    pub(crate) heap: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Home {
    pub(super) fn of(context: &'static driver::Context) -> &'static Self {
        static HOMES: Mutex<Vec<&'static Home>> = Mutex::new(Vec::new());
        let mut homes = HOMES.locked();
        homes.iter().copied().find(|home| std::ptr::eq(home.driver, context)).unwrap_or_else(|| {
            let home = &*Box::leak(Box::new(Self {
                driver: context,
                timelines: Mutex::default(),
                unsettled: AtomicBool::new(false),
                awaiting_idle: Mutex::default(),
                peers: Mutex::default(),
                heap: OnceLock::new(),
            }));
            homes.push(home);
            home
        })
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    #[inline]
    pub(crate) fn check_same(&self, other: &Self, this: &str, that: &str) -> Result<()> {
        ensure!(self.is(other), INVALID_CONTEXT, "the {this} and the {that} belong to different contexts");
        Ok(())
    }

    /// Whether work in this context may use memory of `other`.
    #[inline]
    pub(crate) fn reaches(&self, other: &Self) -> bool {
        self.is(other) || self.peers.locked().iter().any(|peer| peer.is(other))
    }

    pub(crate) fn add_peer(&self, peer: &'static Self) {
        self.peers.locked().push(peer);
    }

    pub(super) fn add_timeline(&self, timeline: Arc<Timeline>) {
        self.timelines.locked().push(timeline);
    }

    pub(super) fn ask_for_sweep(&self) {
        self.unsettled.store(true, SeqCst);
    }

    fn timelines(&self, wanted: impl Fn(&Timeline) -> bool) -> Vec<Arc<Timeline>> {
        self.timelines.locked().iter().filter(|timeline| wanted(timeline)).cloned().collect()
    }

    /// Releases whatever the GPU has finished with. It never waits.
    pub(crate) fn sweep(&self) {
        if !self.unsettled.load(SeqCst) {
            return;
        }
        let Ok(current) = self.driver.enter() else { return };
        self.unsettled.store(false, SeqCst);
        let mut released = Vec::new();
        for timeline in self.timelines(Timeline::is_holding) {
            current.beside_captures(|| timeline.settle(&current, &mut released));
            if timeline.is_holding() {
                self.ask_for_sweep();
            }
        }
        self.timelines.locked().retain(|timeline| !timeline.is_finished());
        // What is released may call its owner back, who should find the thread's own context current.
        drop(current);
        drop(released);
    }

    pub(crate) fn destroy_when_idle(&self, thing: impl Send + Sync + 'static) {
        if driver::is_forked() {
            return std::mem::forget(thing);
        }
        self.awaiting_idle.locked().push(Arc::new(thing));
    }

    /// Sweeps, and if all our streams are idle, destroys what was waiting for that. Another library's
    /// streams can still make this wait, so it is for calls that may wait anyway, and never for a drop.
    pub(crate) fn sweep_deeply(&self) {
        self.sweep();
        let Ok(current) = self.driver.enter() else { return };
        // Taken first: anything added later may belong to work that the check below has missed.
        let mut waiting = std::mem::take(&mut *self.awaiting_idle.locked());
        let is_idle = |timeline: &Arc<Timeline>| current.beside_captures(|| timeline.is_idle(&current));
        if !waiting.is_empty() && !self.timelines(|_| true).iter().all(is_idle) {
            self.awaiting_idle.locked().append(&mut waiting);
        }
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        self.driver.check_usable()?;
        self.sweep();
        let closed = self.timelines(Timeline::is_closed);
        self.driver.enter()?.synchronize()?;
        closed.iter().for_each(|timeline| timeline.finish());
        self.sweep_deeply();
        Ok(())
    }
}
