//! What the library keeps for a `CUcontext`.

use std::any::Any;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use super::captures::Captures;
use super::sticky_error::StickyError;
use super::stream_handle::{StreamHandle, StreamTable};
use super::tracker::{Need, Timeline, Tracker, Usage};
use crate::driver::{self, StridedKernel};
use crate::ffi::interrupt;
use crate::sync::Mutex;
use crate::types::{PrefixError, Result, ensure};

/// What the memory layer, which this one knows nothing of, keeps for reuse.
pub(crate) trait Caches: Any + Send + Sync {
    /// Gives back all that `need` calls for. Returns whether no stream stood in the way.
    fn trim(&'static self, need: Need) -> Result<bool>;
}

/// Never freed, like the `driver::Context` that it goes with. Two objects that wrap one handle share it.
pub(crate) struct ContextState {
    pub(crate) driver: &'static driver::Context,
    pub(crate) tracker: Tracker,
    pub(crate) sticky_error: StickyError,
    /// Orders the memory that several allocations can stand for, by its addresses.
    pub(crate) aliases: Arc<Usage>,
    pub(crate) caches: OnceLock<Box<dyn Caches>>,
    pub(super) references: AtomicUsize,
    pub(super) streams: StreamTable,
    pub(super) legacy_stream: OnceLock<Arc<StreamHandle>>,
    pub(super) captures: Captures,
    /// For waits on other libraries' streams.
    pub(super) relays: driver::SpareEvents,
    /// The contexts whose memory this one may use.
    peers: Mutex<Vec<&'static ContextState>>,
    strided_kernel: OnceLock<StridedKernel>,
    /// What the layers above keep for the context, one of each type.
    extras: Mutex<Vec<&'static (dyn Any + Send + Sync)>>,
}

impl ContextState {
    pub(super) fn of(driver: &'static driver::Context) -> &'static Self {
        static ALL: Mutex<Vec<&'static ContextState>> = Mutex::new(Vec::new());
        let mut all = ALL.lock();
        all.iter().copied().find(|known| std::ptr::eq(known.driver, driver)).unwrap_or_else(|| {
            let (sticky_error, caches, references, streams) = Default::default();
            let (legacy_stream, captures, relays, peers, strided_kernel) = Default::default();
            let new = &*Box::leak(Box::new(Self {
                driver,
                tracker: Tracker::new(driver),
                sticky_error,
                aliases: Arc::new(Usage::of_aliases()),
                caches,
                references,
                streams,
                legacy_stream,
                captures,
                relays,
                peers,
                strided_kernel,
                extras: Mutex::default(),
            }));
            all.push(new);
            new
        })
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// No other context has it, ever.
    #[inline]
    pub(crate) fn id(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    /// It must not hold a `ContextRef`, or a wrapped context would never be given back.
    pub(crate) fn extra<T: Any + Default + Send + Sync>(&self) -> &'static T {
        let mut extras = self.extras.lock();
        extras.iter().copied().find_map(|extra| extra.downcast_ref()).unwrap_or_else(|| {
            let new = &*Box::leak(Box::<T>::default());
            extras.push(new);
            new
        })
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
        self.peers.lock().iter().any(|peer| peer.is(other))
    }

    pub(crate) fn add_peer(&self, peer: &'static Self) {
        self.peers.lock().push(peer);
    }

    #[inline(always)]
    pub(crate) fn has_captures(&self) -> bool {
        self.tracker.capture_gate.has_captures()
    }

    /// Loading waits for every stream, so the first call comes before the context has any of ours.
    pub(crate) fn strided_kernel(&self) -> Result<&StridedKernel> {
        if let Some(kernel) = self.strided_kernel.get() {
            return Ok(kernel);
        }
        let loaded = self.tracker.without_holds(|| {
            let current = self.driver.enter()?;
            // Under the tracker's lock, so no second copy is loaded.
            let load = || StridedKernel::load(&current);
            self.strided_kernel.get().map_or_else(|| load().map(|new| self.strided_kernel.get_or_init(|| new)), Ok)
        });
        loaded.prefix_error("loading the kernel for strided copies")
    }

    /// Gives back what is closed or kept for reuse. Returns whether no stream stood in the way.
    pub(crate) fn trim(&'static self, need: Need) -> Result<bool> {
        self.caches.get().map_or_else(|| self.tracker.reclaim(need), |caches| caches.trim(need))
    }

    /// Waits until every asynchronous call has queued its work.
    pub(crate) fn wait_for_submit_queues(&self) -> Result<()> {
        self.streams.wait_for_submit_queues()
    }

    /// Waits for all work in the context, and releases nothing. `keep_alive` keeps the context valid.
    pub(super) fn wait_for_all(&'static self, keep_alive: impl Send + 'static) -> Result<()> {
        self.driver.check_usable()?;
        let no_captures = self.tracker.capture_gate.keep_out()?;
        self.wait_for_submit_queues()?;
        let current = self.driver.enter()?;
        let is_observed = self.captures.foreign.lock().observers.has_under_way(&current, |_| true)?;
        let is_captured = |timeline: &Arc<Timeline>| timeline.is_shared() && timeline.is_capturing(&current);
        ensure!(
            !is_observed && !self.tracker.timelines().iter().any(is_captured),
            STREAM_CAPTURE_UNSUPPORTED,
            "another library is capturing a stream, and waiting for the whole context would break that"
        );
        drop(current);
        let timelines = self.tracker.timelines().into_iter().chain([self.tracker.whole_context.clone()]);
        let clocks: Vec<_> = timelines.map(|timeline| timeline.clock()).collect();
        interrupt::blocking(move || {
            let _kept = (no_captures, keep_alive);
            self.driver.enter()?.synchronize()
        })?;
        clocks.iter().for_each(|clock| clock.note_waited());
        Ok(())
    }
}
