//! A piece of memory, shared by its views and released behind the work that used it.

use std::any::Any;
use std::mem::{ManuallyDrop, take};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Weak};

use super::access::Reach;
use super::heap::Heap;
use super::host_ranges;
use super::pool::Charge;
use crate::driver::{self, Current, PoolBlock, Region};
use crate::ffi::NativeOwner;
use crate::runtime::{Debtor, Holdable, Lease, Uses};
use crate::types::{Locking, Result};

/// Keeps memory alive, and knows how to release it. It is dropped once no stream needs the memory.
pub(crate) type Lender = Arc<dyn Any + Send + Sync>;

#[derive(Default)]
pub(super) enum Backing {
    #[default]
    Nothing,
    /// With a `MemoryPool` that it keeps: the driver crashes on a block that has outlived its pool.
    Pooled(&'static Heap, PoolBlock, Option<Lender>),
    Lent(Lender),
}

pub(super) struct Allocation {
    pub(super) region: Region,
    pub(super) read_only: bool,
    pub(super) reach: Reach,
    pub(super) backing: Backing,
    pub(super) uses: Uses,
    /// For memory of a `MemoryPool`.
    pub(super) charge: Option<Charge>,
    pub(super) exported: AtomicBool,
    pub(super) lease: Lease,
}

impl Allocation {
    pub(super) fn new(lease: &Lease, region: Region, backing: Backing) -> Self {
        Self {
            region,
            read_only: false,
            reach: Reach::Peers,
            backing,
            uses: Uses::default(),
            charge: None,
            exported: AtomicBool::new(false),
            lease: lease.clone(),
        }
    }

    pub(super) fn lent(lease: &Lease, region: Region, reach: Reach, lender: Lender) -> Self {
        let mut allocation = Self::new(lease, region, Backing::Lent(lender));
        allocation.reach = reach;
        allocation
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if driver::is_forked() {
            return std::mem::forget(take(&mut self.backing));
        }
        host_ranges::remove(self);
        // A wrapped context may be destroyed before anything would free its spares.
        match take(&mut self.backing) {
            Backing::Pooled(heap, block, None) if self.lease.is_primary() => {
                heap.keep_spare(&self.lease, block, take(&mut self.uses))
            }
            backing => {
                self.charge.iter().for_each(|charge| charge.share.outlast(&self.lease, &self.uses));
                let awaited = backing.awaited();
                backing.release(&self.lease, &mut self.uses);
                awaited.into_iter().for_each(|lender| self.lease.sweep_for(lender, Debtor::Streams));
            }
        }
    }
}

impl Backing {
    /// The lender, if its owner is waiting to have the memory back.
    pub(super) fn awaited(&self) -> Option<Weak<dyn Any + Send + Sync>> {
        match self {
            Self::Lent(lender) if lender.is::<NativeOwner>() => Some(Arc::downgrade(lender)),
            _ => None,
        }
    }

    pub(super) fn release(mut self, lease: &Lease, uses: &mut Uses) {
        if matches!(self, Self::Pooled(..)) {
            // The usual case needs no event: the free goes into the stream, behind the work.
            // The pool is let go afterwards, since that looks at the stream too.
            let pool = if let Self::Pooled(_, _, pool) = &self { pool.clone() } else { None };
            uses.free_on_only_stream(lease, pool.is_some(), |current, stream| self.free_on(current, stream));
        }
        self.release_after_work(lease, uses);
    }

    pub(super) fn release_after_work(self, lease: &Lease, uses: &mut Uses) {
        if !matches!(self, Self::Nothing) {
            uses.drop_after_work(lease, Unused(self.into()));
        }
    }

    fn free_on(&mut self, current: &Current, stream: &driver::Stream) {
        match take(self) {
            Self::Pooled(_, block, pool) => drop(unless_failed(block.free(current, stream), pool)),
            other => *self = other,
        }
    }
}

/// A pool that has lost a block is leaked with it, since it cannot be destroyed safely.
pub(super) fn unless_failed<T>(freed: Result<()>, pool: T) -> Option<T> {
    let pool = ManuallyDrop::new(pool);
    freed.ok().map(|()| ManuallyDrop::into_inner(pool))
}

/// A backing that no view refers to. It is dropped when no stream needs it either.
struct Unused(Mutex<Backing>);

impl Holdable for Unused {
    fn free_on(&self, current: &Current, stream: &driver::Stream) {
        let mut backing = self.0.locked();
        if let Backing::Pooled(_, _, pool) = &*backing {
            // Nothing will tell when this free has run, and destroying the pool before that would crash the driver.
            std::mem::forget(pool.clone());
        }
        backing.free_on(current, stream);
    }
}

impl Drop for Unused {
    fn drop(&mut self) {
        match take(&mut *self.0.locked()) {
            // A failure leaves nothing else to try, and nobody to tell.
            Backing::Pooled(heap, block, None) => drop(heap.free(block)),
            Backing::Pooled(heap, block, Some(pool)) => drop(unless_failed(heap.free_completely(block), pool)),
            Backing::Nothing | Backing::Lent(_) => {}
        }
    }
}
