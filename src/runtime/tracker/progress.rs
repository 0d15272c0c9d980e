//! How much work a stream has been given, and how much of that is known to be done.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use super::marks::Marks;
use crate::driver::{self, Current};
use crate::sync::{Guard, Mutex, rank};
use crate::types::Result;

/// A stream's events are made with it, since making one blocks while any launch waits for room.
const EVENTS: usize = 9;
/// A stream with fewer calls than this is far from full. That takes about a thousand launches.
const ROOMY: u64 = 200;
/// So many calls each get a mark, on a new stream and after another stream has wanted work that was not the last.
pub(super) const PRECAUTIONS: u32 = 8;
/// The count of a closed stream's last mark.
pub(super) const END: u64 = u64::MAX;

/// Never 0, and never reused.
pub(crate) type StreamId = u64;

/// The work of a stream's calls up to `count`.
#[derive(Clone)]
pub(crate) struct Point {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) count: u64,
}

pub(crate) type Points = SmallVec<[Point; 2]>;

pub(super) enum Source {
    /// With the event that is kept for closing.
    Stream(Arc<driver::Stream>, driver::Event),
    Closed,
    /// Every stream of the context, other libraries' too. It has no marks, and only a wait advances it.
    Context,
}

pub(crate) struct Timeline {
    pub(crate) id: StreamId,
    pub(crate) handle: u64,
    pub(super) context: &'static driver::Context,
    /// Locked while work is queued. A launch on a full stream blocks, and meanwhile the driver blocks every other call
    /// on that stream, even a query. So whatever must not block touches the stream only if this is free.
    pub(super) source: Mutex<Source, rank::Submit>,
    /// Whether others have the handle. Then the stream gets work that the counts miss.
    is_shared: AtomicBool,
    pub(super) is_closed: AtomicBool,
    /// The calls that have reached the driver.
    queued: AtomicU64,
    /// A count that was handed out to stand for work that the counts miss. `queued` catches up under the lock.
    requested: AtomicU64,
    done: AtomicU64,
    /// The last call that took room in the stream. A mark takes none.
    last_work: AtomicU64,
    /// The last call that a `Usage` refers to. No other stream waits for the work after it.
    pub(super) last_access: AtomicU64,
    /// The last call that may block for ever, and the last that is a wait-value or a semaphore wait.
    pub(super) barrier: AtomicU64,
    pub(super) hold: AtomicU64,
    /// To a pool, a free is pending until the host has waited for it, whatever a query says. These are the last free,
    /// the last call that was waited for, and the call up to which only a wait makes work count as done.
    freed: AtomicU64,
    waited: AtomicU64,
    wait_through: AtomicU64,
    /// The last capture that the library put the stream in, by the driver's id, and the last call before it.
    pub(super) capture_id: AtomicU64,
    pub(super) before_capture: AtomicU64,
    /// How many of the next calls are to mark the work before them.
    pub(super) marks_owed: AtomicU32,
    pub(super) marks: Mutex<Marks<driver::Event>, rank::Record>,
    /// By stream id.
    pub(super) follows: Mutex<Vec<Point>, rank::Record>,
    pub(super) inherited_holds: Mutex<Vec<InheritedHold>, rank::Record>,
}

/// Another stream's hold, which a stream's work is behind from the call `since`.
pub(super) struct InheritedHold {
    pub(super) since: u64,
    pub(super) timeline: Weak<Timeline>,
    pub(super) count: u64,
}

/// The right to queue one call's work on a stream.
pub(crate) struct SubmitGuard<'a> {
    pub(super) timeline: &'a Arc<Timeline>,
    pub(super) source: Guard<'a, Source, rank::Submit>,
    pub(crate) count: u64,
}

impl Drop for SubmitGuard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.timeline.queued.store(self.count, Release);
    }
}

impl SubmitGuard<'_> {
    /// For a call that has queued nothing after all.
    #[inline(always)]
    pub(super) fn cancel(mut self) {
        self.count -= 1;
    }

    /// For a call whose accesses a `Usage` learns of in another way.
    #[inline(always)]
    pub(crate) fn note_access(&self) {
        self.timeline.last_access.store(self.count, Relaxed);
    }
}

impl Point {
    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.timeline.done() >= self.count
    }

    /// For a wait for every stream that began after the point was taken.
    pub(crate) fn note_passed(&self) {
        self.timeline.note_done(self.count);
    }
}

impl Timeline {
    fn with(context: &'static driver::Context, source: Source, events: Vec<driver::Event>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let stream = if let Source::Stream(stream, _) = &source { Some(stream) } else { None };
        let [queued, requested, done, last_work, last_access, barrier, hold, freed, waited, wait_through] =
            Default::default();
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            handle: stream.map_or(0, |stream| stream.handle()),
            is_shared: stream.is_none_or(|stream| stream.is_borrowed()).into(),
            is_closed: false.into(),
            capture_id: 0.into(),
            before_capture: 0.into(),
            marks_owed: stream.map_or(0, |_| PRECAUTIONS).into(),
            source: Mutex::new(source),
            marks: Mutex::new(Marks::new(events)),
            follows: Mutex::new(Vec::with_capacity(4)),
            inherited_holds: Mutex::default(),
            context,
            queued,
            requested,
            done,
            last_work,
            last_access,
            barrier,
            hold,
            freed,
            waited,
            wait_through,
        })
    }

    pub(super) fn of_stream(current: &Current, stream: Arc<driver::Stream>) -> Result<Arc<Self>> {
        let events = (0..EVENTS).map(|_| driver::Event::untimed(current)).collect::<Result<_>>()?;
        Ok(Self::with(current.context(), Source::Stream(stream, driver::Event::untimed(current)?), events))
    }

    pub(super) fn of_context(context: &'static driver::Context) -> Arc<Self> {
        Self::with(context, Source::Context, Vec::new())
    }

    #[inline(always)]
    pub(super) fn done(&self) -> u64 {
        self.done.load(Acquire)
    }

    pub(crate) fn queued(&self) -> u64 {
        self.queued.load(Acquire)
    }

    #[inline(always)]
    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared.load(SeqCst)
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    /// Like `is_idle`, with no driver call.
    pub(super) fn is_known_idle(&self) -> bool {
        !self.is_shared() && self.done() >= self.queued()
    }

    /// Whether the stream is closed, and all its work done.
    pub(super) fn is_finished(&self) -> bool {
        self.done() == END
    }

    pub(crate) fn may_block(&self) -> bool {
        self.barrier.load(SeqCst) > self.done()
    }

    /// Whether a wait-value or a semaphore wait of ours is not known to have ended.
    pub(crate) fn may_be_held(&self) -> bool {
        self.hold.load(SeqCst) > self.done()
    }

    pub(crate) fn is_queuing(&self) -> bool {
        self.source.try_lock().is_none()
    }

    pub(crate) fn reveal_handle(&self) -> u64 {
        if !self.is_shared() {
            // Whoever has this may be about to wait for a stream that nobody else can give work.
            let _marks = self.marks.lock();
            self.is_shared.store(true, SeqCst);
        }
        self.handle
    }

    /// The lock must be held.
    #[inline(always)]
    pub(super) fn catch_up(&self) -> u64 {
        let (queued, requested) = (self.queued.load(Relaxed), self.requested.load(Relaxed));
        if requested > queued {
            self.queued.store(requested, SeqCst);
        }
        queued.max(requested)
    }

    #[inline(always)]
    fn guard<'a>(self: &'a Arc<Self>, source: Guard<'a, Source, rank::Submit>) -> SubmitGuard<'a> {
        SubmitGuard { count: self.catch_up() + 1, timeline: self, source }
    }

    /// A call that locks several streams goes by their ids.
    #[inline(always)]
    pub(crate) fn lock(self: &Arc<Self>) -> SubmitGuard<'_> {
        let guard = self.guard(self.source.lock_in_order());
        self.last_work.store(guard.count, Relaxed);
        guard
    }

    /// The lock, if it is free and an event can be recorded without waiting for room.
    pub(crate) fn lock_if_roomy(self: &Arc<Self>) -> Option<SubmitGuard<'_>> {
        self.source.try_lock().filter(|_| self.is_roomy()).map(|source| self.guard(source))
    }

    pub(super) fn is_roomy(&self) -> bool {
        self.last_work.load(Relaxed).saturating_sub(self.done()) < ROOMY
    }

    pub(crate) fn point(self: &Arc<Self>, count: u64) -> Point {
        Point { timeline: self.clone(), count }
    }

    /// A count that no mark has yet. The next may belong to a call that is under way, and has marked already.
    fn request(&self) -> u64 {
        let count = self.queued.load(SeqCst) + 2;
        self.requested.fetch_max(count, SeqCst);
        count
    }

    /// All the work that the stream has now, other libraries' too.
    pub(crate) fn now(self: &Arc<Self>) -> Point {
        self.point(if self.is_shared() { self.request() } else { self.queued() })
    }

    /// The last point that has been handed out.
    pub(crate) fn latest(self: &Arc<Self>) -> Point {
        self.point(self.queued().max(self.requested.load(Relaxed)))
    }

    /// A point that is done only once the host has waited for the frees that are queued now.
    pub(crate) fn after_frees(self: &Arc<Self>) -> Point {
        let count = if self.freed.load(SeqCst) > self.waited.load(SeqCst) { self.request() } else { 0 };
        self.wait_through.fetch_max(count, SeqCst);
        self.point(count)
    }

    pub(super) fn must_wait(&self) -> bool {
        self.wait_through.load(SeqCst) > self.done()
    }

    /// It leaves the marks, since another stream's wait gets here too, and this one's context may be gone by then.
    pub(super) fn note_done(&self, count: u64) {
        if !self.must_wait() {
            self.done.fetch_max(count, Release);
        }
    }

    pub(super) fn note_waited(&self, count: u64) {
        self.waited.fetch_max(count, SeqCst);
        self.done.fetch_max(count, Release);
    }

    /// Runs `free`, which queues a pool's free, if the stream can take it right now.
    pub(crate) fn free_if_available(self: &Arc<Self>, free: impl FnOnce(&Current, &driver::Stream)) {
        if let (Ok(current), Some(source)) = (self.context.enter(), self.source.try_lock())
            && let guard = self.guard(source)
            && let Source::Stream(stream, _) = &*guard.source
            && stream.is_capturing(&current).is_ok_and(|is_capturing| !is_capturing)
        {
            self.freed.store(guard.count, SeqCst);
            free(&current, stream);
        }
    }
}
