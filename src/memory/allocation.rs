//! A piece of memory, shared by its views and released behind the work that used it.

use std::any::Any;
use std::mem::take;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock, Weak};

use super::access::Reach;
use super::heap::Pooled;
use super::host_ranges;
use super::pool_share::Charge;
use crate::driver::{self, Region};
use crate::runtime::{Awaited, ContextRef, Export, Keeper, Release, Usage};

/// What borrowed memory counts as at least while it waits for a fence, so that many small pieces bring one about too.
const LEAST_FENCED: u64 = 64 << 10;

#[derive(Default)]
pub(super) enum Backing {
    #[default]
    Nothing,
    Pooled(Pooled),
    /// What keeps the memory alive, and knows how to release it. It is dropped once no stream needs the memory.
    Lent(Keeper),
}

pub(super) struct Allocation {
    pub(super) region: Region,
    pub(super) read_only: bool,
    pub(super) reach: Reach,
    pub(super) backing: Backing,
    pub(super) usage: Usage,
    /// The bytes that releasing lent memory gives back.
    pub(super) owned: AtomicU64,
    /// For memory of a `MemoryPool`.
    pub(super) charge: Option<Charge>,
    pub(super) export: OnceLock<Export>,
    pub(super) has_unknown_consumer: AtomicBool,
    /// Whether lent memory must go back with no further call of the program's.
    pub(super) is_awaited: bool,
    pub(super) context: ContextRef,
}

impl Allocation {
    pub(super) fn new(context: &ContextRef, region: Region, backing: Backing) -> Self {
        Self {
            region,
            read_only: false,
            reach: Reach::Peers,
            backing,
            usage: Usage::new(context.driver),
            owned: AtomicU64::new(0),
            charge: None,
            export: OnceLock::new(),
            has_unknown_consumer: AtomicBool::new(false),
            is_awaited: false,
            context: context.clone(),
        }
    }

    pub(super) fn lent(context: &ContextRef, region: Region, reach: Reach, lender: Keeper) -> Self {
        let mut allocation = Self::new(context, region, Backing::Lent(lender));
        allocation.reach = reach;
        allocation
    }

    pub(super) fn owning(mut self, size: u64) -> Self {
        *self.owned.get_mut() = size;
        self
    }

    /// For memory that the program can wrap, register, import or map more than once. Its work is ordered by address.
    pub(super) fn with_aliases(mut self) -> Self {
        self.usage = take(&mut self.usage).aliasing(&self.context.aliases, self.region.addresses());
        self
    }

    /// The lender, if its owner is waiting to have the memory back.
    fn awaited(&self) -> Option<Weak<dyn Any + Send + Sync>> {
        match &self.backing {
            Backing::Lent(lender) if self.is_awaited => Some(Arc::downgrade(lender)),
            _ => None,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if driver::is_forked() {
            return std::mem::forget(take(&mut self.backing));
        }
        host_ranges::remove(self.region, self);
        if *self.has_unknown_consumer.get_mut() {
            self.usage.outlast(self.context.tracker.whole_context.now());
        }
        if let Some(export) = self.export.take() {
            let mut rest = Self::new(&self.context, self.region, take(&mut self.backing)).owning(*self.owned.get_mut());
            (rest.usage, rest.charge) = (take(&mut self.usage), self.charge.take());
            return export.end(rest);
        }
        let awaited = self.awaited();
        match take(&mut self.backing) {
            Backing::Nothing => {}
            Backing::Pooled(block) => block.release(&self.context, &mut self.usage),
            Backing::Lent(lender) => {
                let needs_fence = self.usage.needs_fence();
                let size = if needs_fence { self.region.size().max(LEAST_FENCED) } else { *self.owned.get_mut() };
                self.context.tracker.release(Release { size, ..Release::new(lender, self.usage.release_points()) });
                let awaited = awaited.map(if needs_fence { Awaited::Fence } else { Awaited::Release });
                awaited.into_iter().for_each(|awaited| self.context.collect_until(awaited));
            }
        }
    }
}
