//! How much work a stream has been given, how much of that is done, and which other streams' work it follows.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::marks::{Mark, Marks, Role};
use crate::driver::{self, Current};
use crate::ffi::interrupt;
use crate::sync::{Guard, Mutex, rank};
use crate::types::{Result, bail};

/// A stream's events are made with it, since making one blocks while any launch waits for room.
const EVENTS: usize = 9;
/// A stream with fewer calls than this is far from full. That takes about a thousand launches.
const ROOMY: u64 = 200;
/// So many calls each get a mark, on a new stream and after another stream has wanted work that was not the last.
const PRECAUTIONS: u32 = 8;
/// The count of a closed stream's last mark.
const END: u64 = u64::MAX;

/// Never 0, and never reused.
pub(crate) type StreamId = u64;

/// The work of a stream's calls up to `count`.
#[derive(Clone)]
pub(crate) struct Point {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) count: u64,
}

pub(crate) type Points = SmallVec<[Point; 2]>;

/// A point, and the points of other streams that are known to come before it.
pub(crate) struct Clock {
    own: Point,
    follows: Vec<Point>,
}

pub(super) enum Source {
    /// With the event that is kept for closing.
    Stream(Arc<driver::Stream>, driver::Event),
    Closed,
    /// Every stream of the context, other libraries' too.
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
    /// How many of the next calls are to mark the work before them.
    pub(super) marks_owed: AtomicU32,
    pub(super) marks: Mutex<Marks<driver::Event>, rank::Record>,
    /// By stream id.
    follows: Mutex<Vec<Point>, rank::Record>,
}

/// The right to queue one call's work on a stream.
pub(crate) struct SubmitGuard<'a> {
    pub(super) timeline: &'a Arc<Timeline>,
    pub(super) source: Guard<'a, Source, rank::Submit>,
    pub(crate) count: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marking {
    Never,
    /// For a call that must not block.
    IfRoomy,
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Done,
    Pending,
    /// The stream is being captured, or the driver fails, so waiting is of no use.
    Unknown,
}

impl Drop for SubmitGuard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.timeline.queued.store(self.count, Release);
    }
}

impl SubmitGuard<'_> {
    /// Makes sure of a mark behind the earlier accesses, or behind all earlier work. The stream must not be capturing.
    pub(super) fn mark_before(&self, current: &Current, role: Role, all_work: bool) -> Result<()> {
        let (timeline, before) = (self.timeline, self.count - 1);
        let needed = if all_work { before } else { timeline.last_access.load(Relaxed) };
        match timeline.find_mark(needed, |mark| mark.promote(role)) {
            Some(_) => Ok(()),
            None => timeline.mark(current, &self.source, before, role, true).map(drop),
        }
    }

    /// For a call whose accesses a `Usage` learns of in another way.
    #[inline(always)]
    pub(crate) fn note_access(&self) {
        self.timeline.last_access.store(self.count, Relaxed);
    }

    /// For a call that has queued a wait-value or a semaphore wait. The mark tells when that has ended.
    pub(crate) fn mark_after_hold(&self, current: &Current) -> Result<()> {
        self.timeline.mark(current, &self.source, self.count, Role::AfterHold, true).map(drop)
    }

    /// For a call that ends a stream's own work before a capture begins, during which nothing can be recorded.
    pub(crate) fn mark_before_capture(&self, current: &Current) -> Result<()> {
        self.mark_before(current, Role::BeforeBarrier, true)
    }

    /// For a call that queues nothing else: an event behind all the work so far, or `None` if that is known to be done.
    pub(crate) fn into_event(mut self, current: &Current) -> Result<(Option<Arc<driver::Event>>, Clock)> {
        self.count -= u64::from(!self.timeline.is_shared());
        Ok((self.timeline.mark(current, &self.source, self.count, Role::Plain, true)?, self.clock()))
    }

    /// For a call that has made the stream wait for `points`.
    pub(crate) fn note_follows<'a>(&self, points: impl IntoIterator<Item = &'a Point>) {
        let mut follows = self.timeline.follows.lock();
        for point in points.into_iter().filter(|point| point.timeline.id != self.timeline.id && !point.is_done()) {
            if follows.len() == follows.capacity() {
                follows.retain(|known| !known.is_done());
            }
            match follows.binary_search_by_key(&point.timeline.id, |known| known.timeline.id) {
                Ok(index) => follows[index].count = follows[index].count.max(point.count),
                Err(index) => follows.insert(index, point.clone()),
            }
        }
    }

    /// What an event that this call records stands for.
    pub(crate) fn clock(&self) -> Clock {
        self.timeline.clock_at(self.count)
    }
}

impl Point {
    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.timeline.done() >= self.count
    }

    /// Waits for the point. Returns false once the stream has made no progress for as long as `patience`.
    pub(crate) fn wait(&self, patience: Duration) -> Result<bool> {
        let mut progress = (self.timeline.done(), Instant::now());
        interrupt::poll(|_| {
            self.timeline.context.check_usable()?;
            let status = self.timeline.advance(self.count, Marking::Always);
            if progress.0 != self.timeline.done() {
                progress = (self.timeline.done(), Instant::now());
            }
            Ok((status != Status::Pending || progress.1.elapsed() >= patience).then_some(status == Status::Done))
        })
    }
}

impl Clock {
    pub(crate) fn points(&self) -> impl Iterator<Item = &Point> {
        self.follows.iter().chain([&self.own])
    }

    pub(crate) fn stream(&self) -> StreamId {
        self.own.timeline.id
    }

    pub(crate) fn count(&self) -> u64 {
        self.own.count
    }

    pub(crate) fn may_block(&self) -> bool {
        self.own.timeline.may_block()
    }

    /// For a query that has found the work done.
    pub(crate) fn note_done(&self) {
        self.points().for_each(|point| point.timeline.note_done(point.count));
    }

    /// Like `note_done`, once its own mark is done. That may take a wait for the mark, which returns at once.
    pub(crate) fn confirm(&self) {
        self.note_done();
        self.own.timeline.advance(self.own.count, Marking::Never);
    }

    /// For a wait on the host that has ended.
    pub(crate) fn note_waited(&self) {
        self.own.timeline.note_waited(self.own.count);
        self.note_done();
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
            marks_owed: stream.map_or(0, |_| PRECAUTIONS).into(),
            source: Mutex::new(source),
            marks: Mutex::new(Marks::new(events)),
            follows: Mutex::new(Vec::with_capacity(4)),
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

    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared.load(SeqCst)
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

    fn is_roomy(&self) -> bool {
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

    fn clock_at(self: &Arc<Self>, count: u64) -> Clock {
        let follows = self.follows.lock().iter().filter(|point| !point.is_done()).cloned().collect();
        Clock { own: self.point(count), follows }
    }

    /// What a wait for the stream that begins now will cover.
    pub(crate) fn clock(self: &Arc<Self>) -> Clock {
        let count = match self.source.try_lock().as_deref() {
            Some(Source::Closed) => END,
            Some(_) => self.catch_up(),
            None => self.queued(),
        };
        self.clock_at(count)
    }

    pub(crate) fn is_behind(&self, point: &Point) -> bool {
        let follows = self.follows.lock();
        let found = follows.binary_search_by_key(&point.timeline.id, |known| known.timeline.id);
        found.is_ok_and(|index| follows[index].count >= point.count)
    }

    fn must_wait(&self) -> bool {
        self.wait_through.load(SeqCst) > self.done()
    }

    /// It leaves the marks, since another stream's wait gets here too, and this one's context may be gone by then.
    pub(super) fn note_done(&self, count: u64) {
        if !self.must_wait() {
            self.done.fetch_max(count, Release);
        }
    }

    fn note_waited(&self, count: u64) {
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
            current.with_relaxed_capture_mode(|| free(&current, stream));
        }
    }

    /// Has the stream's next call mark all the work before it. That call may wait for room anyway.
    pub(crate) fn ask_for_mark(&self) {
        self.last_access.fetch_max(self.queued(), Relaxed);
        self.marks_owed.fetch_max(1, Relaxed);
    }

    /// Whether a mark can be had without making an event.
    pub(crate) fn has_event(&self) -> bool {
        let mut marks = self.marks.lock();
        marks.forget_through(self.done());
        let is_marked = !self.is_shared() && marks.covering(self.queued()).is_some();
        is_marked || marks.take().map(|event| marks.put_back(event)).is_some()
    }

    /// The first mark behind the call `count`, or `Some(None)` if that is done.
    fn find_mark(
        &self,
        count: u64,
        visit: impl FnOnce(&mut Mark<driver::Event>),
    ) -> Option<Option<Arc<driver::Event>>> {
        let mut marks = self.marks.lock();
        // Read under the lock: once a mark is forgotten, the next may lie beyond a barrier.
        if self.done() >= count {
            return Some(None);
        }
        let mark = marks.covering(count)?;
        visit(mark);
        Some(Some(mark.event.clone()))
    }

    /// Makes sure of a mark at `count`, which is all that is queued. `None` if that is done, or there is no event.
    pub(super) fn mark(
        &self,
        current: &Current,
        source: &Source,
        count: u64,
        role: Role,
        may_create: bool,
    ) -> Result<Option<Arc<driver::Event>>> {
        if let Some(found) = self.find_mark(count, |mark| mark.promote(role)) {
            return Ok(found);
        }
        let take = || {
            let mut marks = self.marks.lock();
            marks.forget_through(self.done());
            marks.take()
        };
        let spare = take().or_else(|| {
            current.with_relaxed_capture_mode(|| self.poll(current, true));
            take()
        });
        let event = match spare {
            Some(event) => event,
            None if may_create => Arc::new(driver::Event::untimed(current)?),
            None => return Ok(None),
        };
        let recorded = match source {
            Source::Stream(stream, _) => event.record(current, stream),
            Source::Context => event.record_context(current),
            Source::Closed => bail!(NOT_READY, "a closed stream may still be at work; call Context.synchronize()"),
        };
        let mut marks = self.marks.lock();
        match recorded {
            Ok(()) => marks.push(Mark { count, role, event: event.clone() }),
            Err(_) => marks.put_back(event.clone()),
        }
        recorded.map(|()| Some(event))
    }

    /// An event for another stream to wait for, behind the call `count`. `None` if that is done.
    pub(super) fn event_behind(&self, count: u64) -> Result<Option<Arc<driver::Event>>> {
        let take_precautions = |mark: &mut Mark<_>| {
            if mark.count > count || mark.role == Role::Precaution {
                self.marks_owed.store(PRECAUTIONS, Relaxed);
            }
        };
        if let Some(found) = self.find_mark(count, take_precautions) {
            return Ok(found);
        }
        let (current, source) = (self.context.enter()?, self.source.lock());
        if let Some(found) = self.find_mark(count, take_precautions) {
            return Ok(found);
        }
        if let Source::Stream(stream, _) = &*source {
            let reason = "another stream that has used the memory is being captured; end that capture first";
            stream.refuse_capture(&current, reason)?;
        }
        let queued = self.catch_up();
        if queued > count {
            self.marks_owed.store(PRECAUTIONS, Relaxed);
        }
        self.mark(&current, &source, queued, Role::Plain, true)
    }

    /// Asks about the marks, the oldest first. Returns false if the driver fails.
    fn poll(&self, current: &Current, has_lock: bool) -> bool {
        loop {
            let mut marks = self.marks.lock();
            marks.forget_through(self.done());
            let Some((count, event)) = marks.oldest().map(|mark| (mark.count, mark.event.clone())) else { return true };
            drop(marks);
            match event.is_done(current) {
                Ok(true) if !self.must_wait() => self.note_done(count),
                // The wait returns at once, unless a launch on the full stream stalls it.
                Ok(true) => match has_lock.then_some(None).or_else(|| self.source.try_lock().map(Some)) {
                    Some(_lock) if event.synchronize(current).is_ok() => self.note_waited(count),
                    lock => return lock.is_none(),
                },
                outcome => return outcome.is_ok(),
            }
        }
    }

    /// For a stream that is not capturing, with the lock held. Returns whether it is idle.
    fn ask_stream(&self, current: &Current, stream: &driver::Stream) -> Result<bool> {
        let queued = self.catch_up();
        if !stream.is_done(current)? {
            return Ok(false);
        }
        // A wait for a shared stream could take in another library's work.
        if self.must_wait()
            && let _marks = self.marks.lock()
            && !self.is_shared()
        {
            stream.synchronize(current)?;
            self.note_waited(queued);
        }
        self.note_done(queued);
        let follows = std::mem::take(&mut *self.follows.lock());
        follows.iter().for_each(|point| point.timeline.note_done(point.count));
        Ok(true)
    }

    /// Finds out whether the call `count` is done. If not, it sees to a mark that will tell.
    pub(super) fn advance(&self, count: u64, marking: Marking) -> Status {
        if self.done() >= count {
            return Status::Done;
        }
        let Ok(current) = self.context.enter() else { return Status::Unknown };
        let is_marked = current.with_relaxed_capture_mode(|| {
            if !self.poll(&current, false) {
                return None;
            } else if self.find_mark(count, |_| ()).is_some() {
                return Some(true);
            }
            let Some(source) = self.source.try_lock() else { return Some(false) };
            let Source::Stream(stream, _) = &*source else { return None };
            stream.is_capturing(&current).ok().filter(|is_capturing| !is_capturing)?;
            let is_idle = self.ask_stream(&current, stream).ok()?;
            if marking == Marking::Never || marking == Marking::IfRoomy && !is_idle && !self.is_roomy() {
                return Some(false);
            }
            let mark = self.mark(&current, &source, self.catch_up(), Role::Plain, marking == Marking::Always).ok()?;
            Some(mark.is_some() && (!is_idle || self.poll(&current, true)))
        });
        if self.done() >= count {
            return Status::Done;
        } else if is_marked != Some(true) && marking != Marking::Never {
            self.ask_for_mark();
        }
        is_marked.map_or(Status::Unknown, |_| Status::Pending)
    }

    /// Whether all the work that is queued so far is known to be done. It never waits.
    pub(crate) fn is_idle(&self) -> bool {
        let (Some(source), Ok(current)) = (self.source.try_lock(), self.context.enter()) else { return false };
        current.with_relaxed_capture_mode(|| match &*source {
            Source::Stream(..) if !self.is_shared() && self.done() >= self.queued() => true,
            Source::Stream(stream, _) => {
                !stream.is_capturing(&current).unwrap_or(true) && self.ask_stream(&current, stream).unwrap_or(false)
            }
            _ => self.poll(&current, true) && self.is_finished(),
        })
    }

    /// Whether the stream is in a capture. One that is being given work is taken not to be.
    pub(super) fn is_capturing(&self, current: &Current) -> bool {
        let source = self.source.try_lock();
        matches!(source.as_deref(), Some(Source::Stream(stream, _)) if stream.is_capturing(current).unwrap_or(true))
    }

    /// Whether the stream has done all that came before a wait-value or a semaphore wait, and not yet that.
    pub(super) fn is_at_hold(&self) -> bool {
        self.marks.lock().oldest().is_some_and(|mark| mark.role == Role::AfterHold)
    }

    /// Leaves a last mark in the stream's place, since a wrapped handle may be destroyed from now on.
    pub(super) fn close(self: &Arc<Self>) -> Point {
        let mut source = self.source.lock();
        self.after_frees();
        if let Source::Stream(stream, event) = std::mem::replace(&mut *source, Source::Closed)
            && let Ok(current) = self.context.enter()
            && !stream.is_capturing(&current).unwrap_or(true)
        {
            current.with_relaxed_capture_mode(|| {
                let is_idle = self.ask_stream(&current, &stream).unwrap_or(false);
                if is_idle && !self.must_wait() {
                    self.note_done(END);
                } else if event.record(&current, &stream).is_ok() {
                    self.marks.lock().push(Mark { count: END, role: Role::Plain, event: Arc::new(event) });
                }
            });
        }
        self.follows.lock().clear();
        self.drop_events();
        self.point(END)
    }

    /// For a closed stream, which records nothing more.
    pub(super) fn drop_events(&self) {
        let mut marks = self.marks.lock();
        marks.forget_through(self.done());
        marks.drop_spares();
    }
}
