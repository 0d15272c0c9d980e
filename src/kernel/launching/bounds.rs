//! How a kernel's bad index into a view becomes the error of the next wait or launch.
//!
//! The kernel writes it to a few words of pinned memory, `cudagst::detail::fault`, of which a context has one set.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

use crate::driver::{Current, HostBlock};
use crate::kernel::loading::function::KernelState;
use crate::kernel::signature::parameter::View;
use crate::runtime::{ContextRef, FailureSource};
use crate::sync::{Mutex, rank};
use crate::types::{Error, Result, error};

const WORDS: usize = 4 + 2 * View::MOST_AXES;
const WRITTEN: u64 = 2;

pub(crate) struct FaultLog {
    words: &'static [AtomicU64],
    pub(crate) address: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By number.
    kernels: HashMap<u32, Culprit>,
    /// One that was read before its kernel was forgotten.
    pending: Option<Error>,
}

/// Puts an index and a shape into words.
pub(crate) type Explain = fn(&[i64], &[i64]) -> Error;

#[derive(Clone)]
enum Culprit {
    /// Its name, and those of its parameters.
    Kernel(String, Vec<String>),
    Builtin(Explain),
}

static NEXT: AtomicU32 = AtomicU32::new(0);

impl Reporter {
    /// For the library's own kernels, each kind of which has a `number` of its own.
    pub(crate) fn for_builtin(context: &ContextRef, number: u32, explain: Explain) -> Result<Self> {
        context.sticky_error.check_alarm()?;
        let (log, kernel) = (FaultLog::of(context)?, u32::MAX - number);
        log.state.lock().kernels.insert(kernel, Culprit::Builtin(explain));
        Ok(Self { log: log.address, kernel })
    }
}

/// What a kernel's views are given, so that they can say whose the bad index is.
#[derive(Clone, Copy)]
pub(crate) struct Reporter {
    pub(crate) log: u64,
    pub(crate) kernel: u32,
}

/// The numbers of a module's kernels, by their handles. They are given up when the module is unloaded.
#[derive(Default)]
pub(in crate::kernel) struct Reporters(Mutex<HashMap<u64, (Arc<FaultLog>, u32)>, rank::Record>);

impl FaultLog {
    /// It stays for as long as the context does, since freeing it would wait for every stream.
    fn of(context: &ContextRef) -> Result<Arc<Self>> {
        let current = context.driver.enter()?;
        let mut known = context.extra::<Mutex<Option<Arc<Self>>, rank::Table>>().lock();
        if let Some(log) = &*known {
            return Ok(log.clone());
        }
        let block = HostBlock::new(&current, 8 * WORDS as u64)?;
        let log =
            Arc::new(Self { address: block.region().address(), words: block.leak_as_words(), state: Mutex::default() });
        context.add_failure_source(Arc::<Self>::downgrade(&log));
        context.sticky_error.set_alarm(&log.words[0]);
        Ok(known.insert(log).clone())
    }

    /// Returns whether the words hold a failure. They stay set, as the context's alarm, until that is taken.
    fn read(&self, state: &mut State) -> bool {
        if self.words[0].load(SeqCst) != WRITTEN {
            return false;
        }
        let [_, kernel, argument, rank, axes @ ..]: [u64; WORDS] =
            std::array::from_fn(|index| self.words[index].load(SeqCst));
        let list = |start: usize| {
            axes[start..].iter().take(View::MOST_AXES.min(rank as usize)).map(|it| *it as i64).collect::<Vec<_>>()
        };
        let (kernel, parameters) = match state.kernels.get(&(kernel as u32)).cloned() {
            Some(Culprit::Kernel(kernel, parameters)) => (kernel, parameters),
            Some(Culprit::Builtin(explain)) => {
                state.pending.get_or_insert_with(|| explain(&list(0), &list(View::MOST_AXES)));
                return true;
            }
            None => ("a kernel".into(), Vec::new()),
        };
        let name = parameters.get(argument as usize).filter(|name| !name.is_empty());
        let name = name.map(|name| format!(", {name},")).unwrap_or_default();
        state.pending.get_or_insert_with(|| {
            error!(
                OUT_OF_BOUNDS,
                "{kernel} gave its argument {} (index {argument}){name} the index {:?}, which is outside the shape {:?}; \
                 that access was left out",
                argument.saturating_add(1),
                list(0),
                list(View::MOST_AXES)
            )
        });
        true
    }
}

impl FailureSource for FaultLog {
    fn take_failure(&self) -> Option<Error> {
        let mut state = self.state.lock();
        if self.read(&mut state) {
            self.words[0].store(0, SeqCst);
        }
        state.pending.take()
    }

    fn is_alive(&self, current: &Current) -> bool {
        current.context_of(self.address).is_ok_and(|context| context != 0)
    }
}

impl Drop for Reporters {
    fn drop(&mut self) {
        for (log, number) in self.0.get_mut().values() {
            let mut state = log.state.lock();
            log.read(&mut state);
            state.kernels.remove(number);
        }
    }
}

impl KernelState {
    #[inline]
    pub(super) fn reporter(&self) -> Result<Reporter> {
        self.reporter.get().map_or_else(|| self.new_reporter(), |known| Ok(*known))
    }

    #[cold]
    fn new_reporter(&self) -> Result<Reporter> {
        let (log, names) =
            (FaultLog::of(&self.context)?, Culprit::Kernel(self.function.name.clone(), self.parameter_names()));
        let mut known = self.code.module.reporters.0.lock();
        let (log, kernel) =
            known.entry(self.function.handle.handle()).or_insert_with(|| (log, NEXT.fetch_add(1, SeqCst)));
        log.state.lock().kernels.insert(*kernel, names);
        Ok(*self.reporter.get_or_init(|| Reporter { log: log.address, kernel: *kernel }))
    }
}
