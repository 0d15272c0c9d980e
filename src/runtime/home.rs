//! What the library keeps for a context: its streams, and whatever is waiting to be released.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::alarm::Alarm;
use super::capture::Captures;
use super::foreign::Neighbours;
use super::later;
use super::orphans::Orphans;
use super::timeline::{StreamId, Timeline};
use crate::driver::{self, Current};
use crate::types::{Locking, Result, ensure};

/// Never freed, like the `driver::Context` that it goes with. Two objects that wrap one handle share it.
pub(crate) struct Home {
    pub(crate) driver: &'static driver::Context,
    leases: Mutex<usize>,
    /// Every open stream, and every closed one that may still be at work.
    timelines: Mutex<Vec<Arc<Timeline>>>,
    /// Whether a sweep has anything to look at.
    unsettled: AtomicBool,
    /// Things whose destruction waits for every stream, and stalls every launch while it does.
    awaiting_idle: Mutex<Vec<Box<dyn Send>>>,
    after_idle: Mutex<Vec<Box<dyn Send>>>,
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
    /// Counts one more lease.
    pub(super) fn join(context: &'static driver::Context) -> &'static Self {
        let home = Self::of(context);
        *home.leases.locked() += 1;
        home
    }

    /// Counts one lease less. After the last, the context may be destroyed, and no sweep will come. Pool memory
    /// would outlive it, so the frees that are still due are queued behind the work that they wait for.
    pub(super) fn leave(&self) {
        if driver::is_forked() {
            return;
        }
        self.sweep();
        let mut leases = self.leases.locked();
        *leases -= 1;
        let pending = self.timelines(Timeline::is_holding);
        let hand_over = |current: &Current| {
            let stream = driver::Stream::non_blocking(current)?;
            pending.iter().try_for_each(|timeline| timeline.precede(current, &stream))?;
            pending.iter().flat_map(|timeline| timeline.held()).for_each(|held| held.free_on(current, &stream));
            Result::Ok(())
        };
        if let (0, Ok(current)) = (*leases, self.driver.enter()) {
            if !pending.is_empty() {
                // A failure leaks, which is the safe way to fail.
                let _ = current.beside_captures(|| hand_over(&current));
            }
            current.destroy_discarded();
        }
    }

    fn of(context: &'static driver::Context) -> &'static Self {
        static HOMES: Mutex<Vec<&'static Home>> = Mutex::new(Vec::new());
        let mut homes = HOMES.locked();
        homes.iter().copied().find(|home| std::ptr::eq(home.driver, context)).unwrap_or_else(|| {
            let home = &*Box::leak(Box::new(Self {
                driver: context,
                leases: Mutex::new(0),
                timelines: Mutex::default(),
                unsettled: AtomicBool::new(false),
                awaiting_idle: Mutex::default(),
                after_idle: Mutex::default(),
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

    pub(super) fn destroy_when_idle(&self, thing: impl Send + 'static) {
        if driver::is_forked() {
            return std::mem::forget(thing);
        }
        self.awaiting_idle.locked().push(Box::new(thing));
    }

    /// For what is destroyed while the streams are locked: `thing` may call the program back, so it goes afterwards.
    pub(crate) fn drop_after_idle(&self, thing: impl Send + 'static) {
        self.after_idle.locked().push(Box::new(thing));
    }

    /// Sweeps, and if all our streams are idle, destroys what was waiting for that. Another library's
    /// streams can still make this wait, so it is for calls that may wait anyway, and never for a drop.
    pub(crate) fn sweep_deeply(&self) {
        self.sweep();
        self.release_orphans();
        let Ok(current) = self.driver.enter() else { return };
        current.destroy_discarded();
        later::destroy_dropped(&current);
        drop(current);
        // Taken first: anything added later may belong to work that the check below has missed.
        let mut waiting = std::mem::take(&mut *self.awaiting_idle.locked());
        if !waiting.is_empty() {
            self.if_idle(|| waiting.clear());
            self.awaiting_idle.locked().append(&mut waiting);
            let _afterwards = std::mem::take(&mut *self.after_idle.locked());
        }
    }

    /// Runs `work`, which waits for every stream, if all of ours are idle. Like `sweep_deeply`, it may wait.
    pub(crate) fn if_idle<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let current = self.driver.enter().ok()?;
        let timelines = self.timelines(|_| true);
        // The gates stay locked meanwhile, or a stream could be blocked after it was found idle.
        let gates: Option<Vec<_>> =
            current.beside_captures(|| timelines.iter().map(|timeline| timeline.lock_if_idle(&current)).collect());
        gates.as_ref().map(|_| work())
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

    /// Runs `work` while no call can queue any, unless one that is doing so takes longer than `patience`.
    pub(super) fn between_launches<T>(&self, patience: Duration, work: impl FnOnce() -> T) -> Option<T> {
        let (timelines, deadline) = (self.timelines(|_| true), Instant::now() + patience);
        let gates: Option<Vec<_>> = timelines.iter().map(|timeline| timeline.lock_before(deadline)).collect();
        gates.as_ref().map(|_| work())
    }

    /// Waits for all work in the context, and releases nothing.
    pub(crate) fn wait(&self) -> Result<()> {
        self.driver.check_usable()?;
        ensure!(
            !self.has_captures(),
            STREAM_CAPTURE_UNSUPPORTED,
            "a stream is being captured, and waiting for the whole context would break that"
        );
        self.timelines(|timeline| !timeline.backlog.is_empty()).iter().for_each(|timeline| timeline.backlog.wait());
        self.driver.enter()?.synchronize()
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        self.driver.check_usable()?;
        let closed = self.timelines(Timeline::is_closed);
        let heard = self.alarm.listen_and_clear();
        self.wait()?;
        closed.iter().for_each(|timeline| timeline.finish());
        self.sweep_deeply();
        heard()
    }
}
