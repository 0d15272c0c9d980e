//! What the library keeps for a context: its streams, and whatever is waiting to be released.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use super::alarm::Alarm;
use super::capture::Captures;
use super::foreign::Neighbours;
use super::orphans::Orphans;
use super::timeline::{StreamId, Timeline};
use super::when_idle::IdleWork;
use crate::driver;
use crate::types::{Locking, Result, ensure};

/// Never freed, like the `driver::Context` that it goes with. Two objects that wrap one handle share it.
pub(crate) struct Home {
    pub(crate) driver: &'static driver::Context,
    pub(super) leases: Mutex<usize>,
    /// Every open stream, and every closed one that may still be at work.
    timelines: Mutex<Vec<Arc<Timeline>>>,
    /// Whether a sweep has anything to look at.
    unsettled: AtomicBool,
    pub(super) idle: IdleWork,
    /// The contexts whose memory this one may use.
    peers: Mutex<Vec<&'static Home>>,
    pub(super) captures: Captures,
    pub(super) neighbours: Neighbours,
    pub(super) orphans: Orphans,
    pub(crate) alarm: Alarm,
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
                leases: Mutex::new(0),
                timelines: Mutex::default(),
                unsettled: AtomicBool::new(false),
                idle: IdleWork::default(),
                peers: Mutex::default(),
                captures: Captures::default(),
                neighbours: Neighbours::default(),
                orphans: Orphans::default(),
                alarm: Alarm::default(),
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
    #[inline(always)]
    pub(crate) fn reaches(&self, other: &Self) -> bool {
        self.is(other) || self.has_peer(other)
    }

    #[inline(never)]
    fn has_peer(&self, other: &Self) -> bool {
        self.peers.locked().iter().any(|peer| peer.is(other))
    }

    pub(crate) fn add_peer(&self, peer: &'static Self) {
        self.peers.locked().push(peer);
    }

    pub(super) fn add_timeline(&self, timeline: Arc<Timeline>) {
        self.timelines.locked().push(timeline);
    }

    pub(super) fn listen(&'static self) -> impl FnOnce() -> Result<()> + Send {
        self.alarm.listen()
    }

    pub(super) fn ask_for_sweep(&self) {
        self.unsettled.store(true, SeqCst);
    }

    pub(super) fn timelines(&self, wanted: impl Fn(&Timeline) -> bool) -> Vec<Arc<Timeline>> {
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

    /// Whether all our streams are idle. Each one that is gets a wait, which returns at once: a pool gives up only the
    /// memory whose free has been waited for.
    pub(crate) fn confirm_idle(&self) -> bool {
        self.sweep();
        self.timelines(|_| true).iter().filter(|timeline| !timeline.confirm_idle()).count() == 0
    }

    /// The calls that are queuing work now, each as its stream and its number there. One that waits for room in its
    /// stream stalls the making of an event.
    pub(super) fn calls_queuing(&self) -> Vec<(StreamId, u64)> {
        let timelines = self.timelines.locked();
        timelines
            .iter()
            .filter(|timeline| !timeline.is_gate_free())
            .map(|timeline| (timeline.id, timeline.queued()))
            .collect()
    }

    /// Waits until every asynchronous call has queued its work.
    pub(crate) fn wait_for_backlogs(&self) {
        self.timelines(|timeline| !timeline.backlog.is_empty()).iter().for_each(|timeline| timeline.backlog.wait());
    }

    /// Waits for all work in the context, and releases nothing.
    pub(crate) fn wait(&self) -> Result<()> {
        self.driver.check_usable()?;
        let _no_captures = self.captures.keep_out()?;
        self.wait_for_backlogs();
        self.driver.enter()?.synchronize()
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        self.driver.check_usable()?;
        let closed = self.timelines(Timeline::is_closed);
        let heard = self.alarm.listen_and_clear();
        let freeing = self.timelines(|timeline| timeline.frees.are_pending());
        let waits: Vec<_> = freeing.iter().map(|timeline| timeline.frees.begin_wait()).collect();
        self.wait()?;
        waits.into_iter().for_each(|end| end());
        closed.iter().for_each(|timeline| timeline.finish());
        self.sweep_deeply();
        heard()
    }
}
