//! A piece of device memory, shared by its views and released behind the work that used it.

use std::sync::{Arc, Mutex};

use super::heap::Heap;
use crate::driver::{self, Current, DeviceBlock, PoolBlock, Region};
use crate::runtime::{Holdable, Holding, Home, Lease, StreamState, Uses};
use crate::types::{ErrorCode, Locking, Result, ensure, error};

/// Keeps memory that is not ours alive.
type Lender = Arc<dyn Send + Sync>;

#[derive(Default)]
enum Backing {
    #[default]
    Nothing,
    Pooled(&'static Heap, PoolBlock),
    Unpooled(DeviceBlock),
    Lent(Lender),
}

struct Allocation {
    backing: Backing,
    uses: Uses,
    lease: Lease,
}

/// A backing that no view refers to. It is dropped when no stream needs it either.
struct Unused(&'static Home, Mutex<Backing>);

impl Backing {
    fn free_on(&mut self, current: &Current, stream: &driver::Stream) {
        match std::mem::take(self) {
            // A failure leaves nothing else to try, and nobody to tell.
            Self::Pooled(_, block) => drop(block.free(current, stream)),
            other => *self = other,
        }
    }
}

impl Holdable for Unused {
    fn free_on(&self, current: &Current, stream: &driver::Stream) {
        self.1.locked().free_on(current, stream);
    }
}

impl Drop for Unused {
    fn drop(&mut self) {
        match std::mem::take(&mut *self.1.locked()) {
            Backing::Nothing => {}
            Backing::Pooled(heap, block) => heap.free(block),
            Backing::Unpooled(block) => self.0.destroy_when_idle(block),
            Backing::Lent(lender) => drop(lender),
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Self { backing, uses, lease } = self;
        if matches!(backing, Backing::Pooled(..)) {
            // The usual case needs no event: the free goes into the stream, behind the work.
            uses.on_only_stream(lease, |current, stream| backing.free_on(current, stream));
        }
        if !matches!(backing, Backing::Nothing) {
            uses.drop_after_work(lease, Unused(lease, std::mem::take(backing).into()));
        }
    }
}

/// A range of an allocation, which it keeps alive.
#[derive(Clone)]
pub(crate) struct Span {
    allocation: Arc<Allocation>,
    pub(crate) region: Region,
    pub(crate) read_only: bool,
}

impl Holding for Span {
    #[inline]
    fn lease(&self) -> &Lease {
        &self.allocation.lease
    }
}

impl Span {
    fn new(lease: &Lease, region: Region, backing: Backing) -> Self {
        let allocation = Arc::new(Allocation { backing, uses: Uses::default(), lease: lease.clone() });
        Self { allocation, region, read_only: false }
    }

    pub(crate) fn lent(lease: &Lease, region: Region, lender: Lender) -> Self {
        Self::new(lease, region, Backing::Lent(lender))
    }

    pub(super) fn allocate(stream: &StreamState, size: u64) -> Result<Self> {
        let (lease, heap) = (&stream.lease, Heap::of(&stream.lease)?);
        if size == 0 {
            return Ok(Self::new(lease, Region::default(), Backing::Nothing));
        }
        let attempt = || {
            let queue = stream.enter()?;
            stream.check_not_capturing(&queue.current)?;
            match heap.pool {
                Some(pool) => {
                    let block = pool.allocate(&queue.current, queue.stream, size)?;
                    Ok((block.region(), Backing::Pooled(heap, block)))
                }
                None => DeviceBlock::new(&queue.current, size).map(|block| (block.region(), Backing::Unpooled(block))),
            }
        };
        let is_full =
            |outcome: &Result<_>| outcome.as_ref().is_err_and(|error| error.code() == ErrorCode::OUT_OF_MEMORY);

        // Without a pool, nothing is freed until a sweep finds every stream idle.
        if heap.pool.is_some() {
            lease.sweep()
        } else {
            lease.sweep_deeply()
        }
        let mut outcome = attempt();
        if is_full(&outcome) {
            heap.reclaim()?;
            outcome = attempt();
        }
        if is_full(&outcome) {
            let free = lease.driver.enter()?.free_memory()?;
            return Err(error!(
                OUT_OF_MEMORY,
                "{size} bytes were asked for, and the GPU has {free} free; close() the buffers that are no longer needed"
            ));
        }
        let (region, backing) = outcome?;
        let span = Self::new(lease, region, backing);
        span.note_use(stream);
        Ok(span)
    }

    /// A copy for another object to own.
    pub(super) fn share(&self) -> Result<Self> {
        self.lease().driver.check_usable().map(|()| self.clone())
    }

    pub(super) fn part(&self, offset: u64, size: u64) -> Result<Self> {
        Ok(Self { region: self.region.part(offset, size)?, ..self.share()? })
    }

    #[inline(always)]
    pub(crate) fn note_use(&self, stream: &StreamState) {
        self.allocation.uses.note(self.lease(), stream);
    }

    /// The region, for work on `stream` that reads it.
    pub(super) fn source(&self, stream: &StreamState) -> Result<Region> {
        stream.lease.driver.check_usable()?;
        ensure!(
            stream.lease.reaches(self.lease()),
            INVALID_CONTEXT,
            "the memory and the stream belong to different contexts; see Context.enable_peer_access()"
        );
        self.note_use(stream);
        Ok(self.region)
    }

    /// The region, for work on `stream` that writes it.
    pub(super) fn destination(&self, stream: &StreamState) -> Result<Region> {
        ensure!(!self.read_only, INVALID_VALUE, "the memory is read-only");
        self.source(stream)
    }
}
