//! A piece of memory, shared by its views and released behind the work that used it.

use std::any::Any;
use std::mem::take;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock, Weak};

use super::access::AccessScope;
use super::heap::Pooled;
use super::host_ranges;
use super::pool_share::QuotaShare;
use crate::driver::{self, Region};
use crate::runtime::{Awaited, ContextRef, Export, KeepAlive, Partner, Release, SharedRange, Usage};

/// What borrowed memory counts as at least while it waits for a fence, so that many small pieces bring one about too.
const LEAST_FENCED: u64 = 64 << 10;

#[derive(Default)]
pub(in crate::memory) enum Backing {
    #[default]
    Nothing,
    Pooled(Pooled),
    /// What keeps the memory alive, and knows how to release it. It is dropped once no stream needs the memory.
    Lent(KeepAlive),
}

pub(in crate::memory) struct Allocation {
    pub(in crate::memory) region: Region,
    pub(in crate::memory) read_only: bool,
    pub(in crate::memory) scope: AccessScope,
    pub(in crate::memory) backing: Backing,
    pub(in crate::memory) usage: Usage,
    /// The bytes that releasing lent memory gives back.
    pub(in crate::memory) owned: AtomicU64,
    /// For memory of a `MemoryPool`.
    pub(in crate::memory) charge: Option<QuotaShare>,
    pub(in crate::memory) export: OnceLock<Export>,
    shared_range: OnceLock<Option<SharedRange>>,
    pub(in crate::memory) has_unknown_consumer: AtomicBool,
    /// Whether lent memory must go back with no further call of the program's.
    pub(in crate::memory) is_awaited: bool,
    pub(in crate::memory) context: ContextRef,
}

impl Allocation {
    pub(in crate::memory) fn new(context: &ContextRef, region: Region, backing: Backing) -> Self {
        Self {
            region,
            read_only: false,
            scope: AccessScope::Peers,
            backing,
            usage: Usage::new(context.driver),
            owned: AtomicU64::new(0),
            charge: None,
            export: OnceLock::new(),
            shared_range: OnceLock::new(),
            has_unknown_consumer: AtomicBool::new(false),
            is_awaited: false,
            context: context.clone(),
        }
    }

    pub(in crate::memory) fn lent(
        context: &ContextRef,
        region: Region,
        scope: AccessScope,
        keep_alive: KeepAlive,
    ) -> Self {
        let mut allocation = Self::new(context, region, Backing::Lent(keep_alive));
        allocation.scope = scope;
        allocation
    }

    pub(in crate::memory) fn owning(mut self, size: u64) -> Self {
        *self.owned.get_mut() = size;
        self
    }

    /// For memory that the program can wrap, register, import or map more than once. Its work is ordered by address.
    pub(in crate::memory) fn with_aliases(mut self) -> Self {
        self.usage = take(&mut self.usage).aliasing(&self.context.aliases, self.region.addresses());
        self
    }

    /// From now on, calls on the memory wait for their work. The region must be the driver's whole block.
    pub(in crate::memory) fn share_with_process(&self) {
        self.usage.add_partner(Partner::Process, true);
        self.shared_range.get_or_init(|| self.context.aliases.add_shared_range(self.region.addresses()));
    }

    /// What keeps the memory, if its owner is waiting to have the memory back.
    fn awaited(&self) -> Option<Weak<dyn Any + Send + Sync>> {
        match &self.backing {
            Backing::Lent(keep_alive) if self.is_awaited => Some(Arc::downgrade(keep_alive)),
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
        self.shared_range.take();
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
            Backing::Lent(keep_alive) => {
                let needs_fence = self.usage.needs_fence();
                let size = if needs_fence { self.region.size().max(LEAST_FENCED) } else { *self.owned.get_mut() };
                self.context.tracker.release(Release { size, ..Release::new(keep_alive, self.usage.release_points()) });
                let awaited = awaited.map(if needs_fence { Awaited::Fence } else { Awaited::Release });
                awaited.into_iter().for_each(|awaited| self.context.collect_until(awaited));
            }
        }
    }
}
