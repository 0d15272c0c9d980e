//! A failure of queued work that the driver knows nothing of. Without this, a wait for that work would succeed.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock, Weak};

use smallvec::SmallVec;

use crate::driver::Current;
use crate::sync::Mutex;
use crate::types::{Error, Result};

/// Something whose work can fail unseen, and which each wait therefore asks as it ends.
pub(crate) trait FailureSource: Send + Sync {
    fn raise_failures(&self) {}

    /// A failure that leaves nothing broken, and that only the call which takes it reports.
    fn take_failure(&self) -> Option<Error> {
        None
    }

    /// Whether it can still be asked. By the exit, another library may have destroyed or reset the context.
    fn is_alive(&self, _: &Current) -> bool {
        true
    }
}

/// A context's. Any stream may have waited for the work, so every wait fails until `Context.synchronize()` clears it.
#[derive(Default)]
pub(crate) struct StickyError {
    latest: Mutex<Option<Latest>>,
    raised: AtomicU64,
    cleared: AtomicU64,
    sources: Mutex<Vec<Weak<dyn FailureSource>>>,
    has_sources: AtomicBool,
    /// A word that the GPU sets when there is a failure to take.
    alarm: OnceLock<&'static AtomicU64>,
}

struct Latest {
    failure: Error,
    /// Whether `Context.synchronize()` reports it even if another call has.
    is_insistent: bool,
    is_heard: bool,
}

impl StickyError {
    pub(crate) fn raise(&self, failure: &Error) {
        self.raise_as(failure, true);
    }

    /// Like `raise`, but `Context.synchronize()` clears it in silence once any call has reported it.
    pub(crate) fn raise_until_heard(&self, failure: &Error) {
        self.raise_as(failure, false);
    }

    fn raise_as(&self, failure: &Error, is_insistent: bool) {
        *self.latest.lock() = Some(Latest { failure: failure.clone(), is_insistent, is_heard: false });
        self.raised.fetch_add(1, SeqCst);
    }

    pub(crate) fn note_heard(&self, failure: &Error) {
        self.latest.lock().iter_mut().for_each(|latest| latest.is_heard |= latest.failure.code() == failure.code());
    }

    /// Returns whether it is the first ever.
    pub(super) fn add_source(&self, source: Weak<dyn FailureSource>) -> bool {
        let mut sources = self.sources.lock();
        sources.retain(|known| known.strong_count() > 0);
        sources.push(source);
        !self.has_sources.swap(true, SeqCst)
    }

    pub(crate) fn set_alarm(&self, word: &'static AtomicU64) {
        let _ = self.alarm.set(word);
    }

    /// For a launch, since a program that waits through another library may never make a wait of ours.
    #[inline(always)]
    pub(crate) fn check_alarm(&self) -> Result<()> {
        if self.alarm.get().is_some_and(|word| word.load(Relaxed) != 0) { self.answer_alarm() } else { Ok(()) }
    }

    #[cold]
    fn answer_alarm(&self) -> Result<()> {
        let failure = self.sources().iter().find_map(|source| source.take_failure());
        failure
            .map_or(Ok(()), |failure| Err(failure.with_prefix("nothing was launched, since earlier work has failed")))
    }

    fn sources(&self) -> SmallVec<[Arc<dyn FailureSource>; 4]> {
        self.sources.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// Those that no call has reported.
    pub(super) fn take_unheard(&self, current: &Current) -> Vec<Error> {
        let mut sources = self.sources();
        sources.retain(|source| source.is_alive(current));
        sources.iter().for_each(|source| source.raise_failures());
        let latest = self.latest.lock().take_if(|latest| !latest.is_heard).map(|latest| latest.failure);
        sources.iter().filter_map(|source| source.take_failure()).chain(latest).collect()
    }

    /// Returns how many have been raised.
    fn ask_sources(&self) -> Result<u64> {
        if self.has_sources.load(SeqCst) {
            let sources = self.sources();
            sources.iter().for_each(|source| source.raise_failures());
            sources.iter().find_map(|source| source.take_failure()).map_or(Ok(()), Err)?;
        }
        Ok(self.raised.load(SeqCst))
    }

    fn check(&self, is_raised: bool, is_clearing: bool) -> Result<()> {
        let Some(mut latest) = is_raised.then(|| self.latest.lock()) else { return Ok(()) };
        let Some(Latest { failure, is_insistent, is_heard }) = &mut *latest else { return Ok(()) };
        if std::mem::replace(is_heard, true) && is_clearing && !*is_insistent { Ok(()) } else { Err(failure.clone()) }
    }

    /// To be called as a wait begins, and its result as that ends.
    pub(crate) fn listen(&'static self) -> impl FnOnce() -> Result<()> + Send {
        let cleared = self.cleared.load(SeqCst);
        move || {
            let outcome = self.check(self.ask_sources()? > cleared, false);
            outcome.map_err(|failure| failure.advise("waits fail until Context.synchronize() has been called"))
        }
    }

    /// Like `listen`, for a wait for the whole context.
    pub(super) fn listen_and_clear(&self) -> impl FnOnce() -> Result<()> {
        let cleared = self.cleared.load(SeqCst);
        move || {
            let raised = self.ask_sources()?;
            self.cleared.fetch_max(raised, SeqCst);
            self.check(raised > cleared, true)
        }
    }
}
