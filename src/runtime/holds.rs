//! What a timeline keeps until its stream's work is done, and how that goes on once the stream is closed.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::bulk::Bulk;
use super::timeline::{Gate, Timeline};
use crate::driver::{self, Current};
use crate::ffi::Owner;
use crate::types::{Locking, Result, error};

/// A stream's events are made with it, since making one can block. When all are in use, holds share the next.
const FENCES: usize = 8;

/// Released by being dropped, once every timeline that holds it has let go.
pub(crate) type Held = Arc<dyn Holdable>;

pub(crate) trait Holdable: Send + Sync {
    /// Frees it ahead of its drop, if it can be freed in stream order. `stream` is behind all its uses.
    fn free_on(&self, _current: &Current, _stream: &driver::Stream) {}

    /// A pool is kept until the stream's `Frees` have been waited for, and not just until its work is done.
    fn is_pool(&self) -> bool {
        false
    }
}

fn has_pool(held: &[Held]) -> bool {
    held.iter().any(|held| held.is_pool())
}

#[derive(Default)]
pub(super) struct Holds {
    /// Not yet behind an event, because the stream was busy or capturing, or had no event to spare. Only whoever has
    /// the gate takes any out.
    unfenced: Vec<Held>,
    bulk: Bulk,
    fenced: VecDeque<Batch>,
    spare_fences: Vec<driver::Event>,
    /// Set while an `IdleGate` exists.
    known_idle: bool,
    /// Set if that is to close the stream. These keep a borrowed handle valid until then.
    closing: Option<Vec<Arc<Owner>>>,
    closed: bool,
}

struct Batch {
    /// `None` if the stream was closed when no event could be recorded. Only a wait for the context ends that.
    fence: Option<driver::Event>,
    held: Vec<Held>,
}

impl Holds {
    pub(super) fn new(current: &Current) -> Result<Self> {
        let fences = (0..FENCES).map(|_| driver::Event::untimed(current));
        Ok(Self { spare_fences: fences.collect::<Result<_>>()?, ..Self::default() })
    }

    fn is_empty(&self) -> bool {
        self.unfenced.is_empty() && self.fenced.is_empty()
    }
}

/// Keeps our own work off a stream that was found idle, for a call that may take long.
pub(super) struct IdleGate<'a>(&'a Timeline, Gate<'a>);

impl Drop for IdleGate<'_> {
    fn drop(&mut self) {
        let mut holds = self.0.holds.locked();
        holds.known_idle = false;
        if let Some(owners) = holds.closing.take() {
            drop(holds);
            self.0.close_with(&mut self.1);
            self.0.home.drop_after_idle(owners);
        } else if holds.closed {
            self.1.take();
        }
    }
}

impl Timeline {
    /// Keeps `thing` until the work that is queued so far is done.
    pub(super) fn hold(&self, thing: Held) {
        let mut holds = self.holds.locked();
        if !holds.closed {
            holds.unfenced.push(thing);
        } else if let Some(last) = holds.fenced.back_mut() {
            last.held.push(thing);
            return self.home.ask_for_sweep();
        } else {
            drop(holds);
            return drop(thing);
        }
        drop(holds);
        self.home.ask_for_sweep();
        self.if_available(|current, stream| self.fence(current, stream));
    }

    /// For an open stream. Returns whether it is time to sweep, which also puts the things behind an event.
    #[inline]
    pub(super) fn hold_in_bulk(&self, things: impl Iterator<Item = (Held, Range<u64>)>) -> bool {
        let mut holds = self.holds.locked();
        for (thing, range) in things {
            holds.unfenced.push(thing);
            holds.bulk.count(self.home, range);
        }
        self.home.ask_for_sweep();
        holds.bulk.end_launch()
    }

    /// Puts the loose holds behind an event, unless only one is spare: closing needs that. The gate must be locked, and
    /// the stream not capturing.
    fn fence(&self, current: &Current, stream: &driver::Stream) {
        let mut holds = self.holds.locked();
        let (count, has_enough) = (holds.unfenced.len(), holds.spare_fences.len() > 1);
        let Some(fence) = holds.spare_fences.pop_if(|_| has_enough) else { return };
        // On a full stream this waits for room, and every sweep would wait for the lock.
        drop(holds);
        let recorded = fence.record(current, stream);
        let mut holds = self.holds.locked();
        if recorded.is_ok() {
            let held = holds.unfenced.drain(..count).collect();
            holds.fenced.push_back(Batch { fence: Some(fence), held });
        } else {
            holds.spare_fences.push(fence);
        }
    }

    /// Moves what the stream has finished with to `released`, to be dropped with no lock held.
    pub(super) fn settle(&self, current: &Current, released: &mut Vec<Held>) {
        let gate = self.lock_if_free();
        let mut holds = self.holds.locked();
        self.release_passed(&mut holds, gate.is_some(), current, released);
        if holds.closed {
            holds.spare_fences.clear();
        } else if let Some(stream) = gate.as_ref().and_then(|gate| gate.as_deref())
            && !holds.unfenced.is_empty()
            && !stream.is_capturing(current).unwrap_or(true)
        {
            if stream.is_done(current).unwrap_or(false) {
                let pools_stay = has_pool(&holds.unfenced) && !self.end_frees(&holds, current, stream);
                released.extend(holds.unfenced.extract_if(.., |held| !(pools_stay && held.is_pool())));
            }
            if !holds.unfenced.is_empty() {
                drop(holds);
                self.fence(current, stream);
            }
        }
    }

    fn release_passed(&self, holds: &mut Holds, has_gate: bool, current: &Current, released: &mut Vec<Held>) {
        let is_closed = holds.closed;
        let has_passed = |batch: &Batch| {
            let is_done = |fence: &&driver::Event| fence.is_done(current).unwrap_or(false);
            let Some(fence) = batch.fence.as_ref().filter(is_done) else { return false };
            // A pool gives up only the memory whose free has been waited for, and a closed stream gets no other wait.
            // Without the gate, a launch on the full stream might stall that.
            let must_wait = is_closed || self.frees.are_pending() && has_pool(&batch.held);
            !must_wait || (is_closed || has_gate) && fence.synchronize(current).is_ok()
        };
        while holds.fenced.front().is_some_and(has_passed) {
            if let Some(Batch { fence, held }) = holds.fenced.pop_front() {
                released.extend(held);
                holds.spare_fences.extend(fence);
            }
        }
    }

    /// For an idle stream, with the gate and the holds locked. Returns whether no free is pending any more. A shared
    /// stream gets no wait, since that could take in another library's work.
    fn end_frees(&self, _locked: &Holds, current: &Current, stream: &driver::Stream) -> bool {
        !self.frees.are_pending() || !self.is_shared() && self.synchronize(current, stream).is_ok()
    }

    /// Keeps `pool` until the host has waited for the frees that are queued so far.
    pub(super) fn hold_for_frees(&self, pool: &Held) {
        if self.frees.are_pending() {
            self.if_available(|current, stream| {
                let holds = self.holds.locked();
                if stream.is_done(current).unwrap_or(false) {
                    self.end_frees(&holds, current, stream);
                }
            });
        }
        if self.frees.are_pending() {
            self.hold(pool.clone());
        }
    }

    /// For when no call is using the stream any more. `owners` gives what keeps its handle valid.
    pub(super) fn close(&self, owners: impl FnOnce() -> Vec<Arc<Owner>>) {
        loop {
            if let Some(mut gate) = self.lock_if_free() {
                return self.close_with(&mut gate);
            }
            let mut holds = self.holds.locked();
            if holds.known_idle && (self.is_shared() || self.frees.are_pending()) {
                // The gate has not kept others from queuing work through the handle, and only a query found it idle.
                holds.closing = Some(owners());
                return;
            } else if holds.known_idle {
                holds.closed = true;
                let done = std::mem::take(&mut holds.unfenced);
                drop(holds);
                self.home.ask_for_sweep();
                return drop(done);
            }
            // Housekeeping has the gate. That is brief, unless it is waiting for room for an event.
            drop(holds);
            std::thread::sleep(Duration::from_micros(20));
        }
    }

    /// Leaves a last event in the stream's place, since a wrapped handle may be destroyed from now on.
    fn close_with(&self, gate: &mut Gate) {
        let Some(stream) = gate.take() else { return };
        let current = self.home.driver.enter().ok();
        let current = current.filter(|current| !stream.is_capturing(current).unwrap_or(true));
        let mut holds = self.holds.locked();
        let is_finished = current.as_ref().is_some_and(|current| {
            current.beside_captures(|| {
                let is_done = holds.is_empty() && stream.is_done(current).unwrap_or(false);
                if is_done && !stream.is_borrowed() {
                    // For the pools again. Nobody else can have queued anything to wait for.
                    let _ = self.synchronize(current, &stream);
                }
                is_done && !self.frees.are_pending()
            })
        });
        if !is_finished {
            let spare = holds.spare_fences.pop();
            // As in `fence`. What comes meanwhile is for work that was queued before.
            drop(holds);
            let record = |fence: &driver::Event| {
                current
                    .as_ref()
                    .is_some_and(|current| current.beside_captures(|| fence.record(current, &stream).is_ok()))
            };
            let fence = spare.filter(record);
            holds = self.holds.locked();
            let held = std::mem::take(&mut holds.unfenced);
            holds.fenced.push_back(Batch { fence, held });
        }
        holds.closed = true;
        holds.spare_fences.clear();
        self.home.ask_for_sweep();
    }

    /// For a closed stream whose work is known to be done.
    pub(super) fn finish(&self) {
        let batches = std::mem::take(&mut self.holds.locked().fenced);
        self.home.ask_for_sweep();
        drop(batches);
    }

    pub(super) fn is_holding(&self) -> bool {
        !self.holds.locked().is_empty()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.holds.locked().closed
    }

    pub(super) fn is_finished(&self) -> bool {
        let holds = self.holds.locked();
        holds.closed && holds.is_empty()
    }

    pub(super) fn lock_if_idle(&self, current: &Current) -> Option<IdleGate<'_>> {
        let is_done = |stream: &driver::Stream| Result::Ok(!stream.is_capturing(current)? && stream.is_done(current)?);
        let is_idle =
            |gate: &Gate| gate.as_deref().map_or_else(|| self.is_finished(), |stream| is_done(stream).unwrap_or(false));
        let gate = self.lock_if_free().filter(is_idle)?;
        self.holds.locked().known_idle = true;
        Some(IdleGate(self, gate))
    }

    /// Makes `stream` wait for all the work of this closed one.
    pub(super) fn precede_closed(&self, current: &Current, stream: &driver::Stream) -> Result<()> {
        let holds = self.holds.locked();
        if holds.closed && holds.is_empty() {
            return Ok(());
        }
        let last = holds.fenced.back().and_then(|batch| batch.fence.as_ref()).filter(|_| holds.closed);
        stream.wait_event(
            current,
            last.ok_or_else(|| error!(NOT_READY, "a closed stream may still be at work; call Context.synchronize()"))?,
        )
    }

    pub(super) fn held(&self) -> Vec<Held> {
        let holds = self.holds.locked();
        holds.fenced.iter().flat_map(|batch| &batch.held).chain(&holds.unfenced).cloned().collect()
    }
}
