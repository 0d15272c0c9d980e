//! What a graph keeps, and must mind at each launch.

use std::sync::Arc;

use crate::driver::{self, Current};
use crate::kernel::{CapturedLaunch, Plan};
use crate::memory::{MemoryUse, Span};
use crate::runtime::{Blocking, Capture, Captured, KeepAlive, LentEvent};
use crate::types::Result;

#[derive(Clone)]
pub(super) enum Need {
    Memory(MemoryUse),
    Kernel(Arc<Plan>),
    Code(#[expect(dead_code, reason = "it is held for its drop")] KeepAlive),
    Record(LentEvent),
    Wait(#[expect(dead_code, reason = "it is held for its drop")] LentEvent),
    Blocking(Blocking),
    Observer(Arc<dyn Observer>),
    /// It names something in the graph that no body of a conditional node can hold.
    TopLevel(&'static str),
}

/// For work that must be watched while it runs.
pub(crate) trait Observer: Send + Sync {
    /// Calls `launch`, or refuses it. The stream is locked.
    fn around(&self, current: &Current, stream: &driver::Stream, launch: &mut dyn FnMut() -> Result<()>) -> Result<()>;
}

pub(crate) fn observe_launches(capture: &Capture, observer: Arc<dyn Observer>) {
    capture.keep(vec![Need::Observer(observer)]);
}

pub(super) fn launch_observed(
    observers: &[Arc<dyn Observer>],
    current: &Current,
    stream: &driver::Stream,
    launch: &mut dyn FnMut() -> Result<()>,
) -> Result<()> {
    let [first, rest @ ..] = observers else { return launch() };
    first.around(current, stream, &mut || launch_observed(rest, current, stream, launch))
}

/// For something that a capture has kept.
pub(super) fn needs_of(thing: &Captured) -> Vec<Need> {
    let launch = thing.downcast_ref().map(|CapturedLaunch(_, plan)| vec![Need::Kernel(plan.clone())]);
    let memory = || thing.downcast_ref().cloned().map(|memory| vec![Need::Memory(memory)]);
    launch.or_else(memory).or_else(|| thing.downcast_ref().cloned()).unwrap_or_default()
}

pub(super) fn unfit_for_body(needs: &[Need]) -> Option<&'static str> {
    needs.iter().find_map(|need| match need {
        Need::Record(_) | Need::Wait(_) => Some("an event node"),
        Need::TopLevel(what) => Some(*what),
        _ => None,
    })
}

impl Need {
    /// Each piece of memory, and whether it is written.
    pub(super) fn memory(&self) -> Vec<(&Span, bool)> {
        match self {
            Self::Memory(MemoryUse(span, writes)) => vec![(span, *writes)],
            Self::Kernel(plan) => plan.memory().collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn blocking(&self) -> Blocking {
        match self {
            Self::Blocking(blocking) => *blocking,
            Self::Wait(_) => Blocking::Barrier,
            _ => Blocking::No,
        }
    }

    pub(super) fn has_priority(&self) -> bool {
        matches!(self, Self::Kernel(plan) if plan.has_priority())
    }
}
