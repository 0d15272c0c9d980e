//! Waits that the program can end early, as an interpreter must for Ctrl-C.
//!
//! No wait in the driver or in NVRTC can be interrupted. So a thread that has an interrupt function polls instead, or
//! leaves the call to a worker and polls that.

use std::cell::Cell;
use std::sync::mpsc::{RecvTimeoutError, TryRecvError, channel};
use std::time::{Duration, Instant};

use cudagst_sys::InterruptFunc;

use super::call::call_back;
use crate::sync::Workers;
use crate::types::{Result, ensure, error};

/// How often the interrupt function is called during a wait.
const CHECK_EVERY: Duration = Duration::from_millis(20);
/// A sleep would take longer than this, so a wait that is younger gets none.
pub(crate) const SPIN: Duration = Duration::from_micros(100);
/// A poll is late by no more than this share of its wait, or than `LONGEST_SLEEP`.
const LATENESS: u32 = 16;
const LONGEST_SLEEP: Duration = Duration::from_millis(4);

/// The program's function, which says whether to stop waiting.
#[derive(Clone, Copy)]
pub struct Interrupt(InterruptFunc);

thread_local! {
    static INTERRUPT: Cell<InterruptFunc> = const { Cell::new(None) };
}

impl Interrupt {
    /// # Safety
    /// `function` may be called on this thread until another is set.
    pub(crate) unsafe fn new(function: InterruptFunc) -> Self {
        Self(function)
    }

    pub(crate) fn install(self) {
        INTERRUPT.set(self.0);
    }
}

pub(crate) fn is_interruptible() -> bool {
    INTERRUPT.get().is_some()
}

/// Runs `work`, whose waits are short and must not be cut off.
pub(crate) fn suspended<T>(work: impl FnOnce() -> T) -> T {
    let function = INTERRUPT.take();
    let outcome = work();
    INTERRUPT.set(function);
    outcome
}

/// The state of one wait.
pub(crate) struct Waiting {
    pub(crate) since: Instant,
    checked: Instant,
}

impl Waiting {
    pub(crate) fn begin() -> Self {
        let now = Instant::now();
        Self { since: now, checked: now }
    }

    /// Fails if the program wants the wait to end. It can run any of the program's code.
    pub(crate) fn check(&mut self) -> Result<()> {
        if self.checked.elapsed() < CHECK_EVERY {
            return Ok(());
        }
        self.checked = Instant::now();
        check()
    }
}

/// Like `Waiting::check`, at once.
pub(crate) fn check() -> Result<()> {
    let (Some(function), mut stops) = (INTERRUPT.take(), false) else { return Ok(()) };
    // SAFETY: promised to `Interrupt::new`.
    call_back(|| stops = unsafe { function() } != 0);
    INTERRUPT.set(Some(function));
    ensure!(!stops, INTERRUPTED, "the wait was interrupted; the work that it was for goes on");
    Ok(())
}

/// How long to sleep before asking again about a wait that began at `since`.
pub(crate) fn pause_after(since: Instant) -> Duration {
    let waited = since.elapsed();
    if waited < SPIN { Duration::ZERO } else { (waited / LATENESS).min(LONGEST_SLEEP) }
}

/// Asks until there is an answer, and less often as time passes. `ask` is told how much has.
pub(crate) fn poll<T>(mut ask: impl FnMut(Duration) -> Result<Option<T>>) -> Result<T> {
    let mut waiting = Waiting::begin();
    loop {
        if let Some(answer) = ask(waiting.since.elapsed())? {
            return Ok(answer);
        }
        waiting.check()?;
        match pause_after(waiting.since) {
            Duration::ZERO => std::thread::yield_now(),
            pause => std::thread::sleep(pause),
        }
    }
}

/// Runs `call` on one of `workers`, and waits for it. If the wait is interrupted, the call goes on.
pub(crate) fn run_on<T: Send + 'static>(
    workers: &'static Workers,
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let ((sender, receiver), mut waiting) = (channel(), Waiting::begin());
    let panicked = || error!(INTERNAL, "a worker panicked; this is a bug in CudaGst, please report it");
    workers.start(move || drop(sender.send(call())))?;
    while waiting.since.elapsed() < SPIN {
        match receiver.try_recv() {
            Ok(outcome) => return outcome,
            Err(TryRecvError::Disconnected) => return Err(panicked()),
            Err(TryRecvError::Empty) => std::thread::yield_now(),
        }
    }
    loop {
        match receiver.recv_timeout(CHECK_EVERY) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(panicked()),
            Err(RecvTimeoutError::Timeout) => waiting.check()?,
        }
    }
}

/// Makes a driver call that may block for long: on this thread, unless that has an interrupt function.
pub(crate) fn blocking<T: Send + 'static>(call: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    static WORKERS: Workers = Workers::new("cudagst-block").with_stack(64 << 20);
    if is_interruptible() { run_on(&WORKERS, call) } else { call() }
}

/// Returns true once `is_ready` says that a blocking call would return at once. It spins as the driver would, but only
/// for as long as handing the call to `blocking` would add to the wait noticeably.
pub(crate) fn spin_until(mut is_ready: impl FnMut() -> Result<Option<bool>>) -> Result<bool> {
    let mut waiting = Waiting::begin();
    while waiting.since.elapsed() < 2 * CHECK_EVERY {
        if let Some(answer) = is_ready()? {
            return Ok(answer);
        }
        waiting.check()?;
    }
    Ok(false)
}
