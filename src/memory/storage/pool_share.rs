//! What a `MemoryPool`'s objects and buffers share.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::access::{AccessScope, Grants};
use super::handle_types::allows_fd;
use super::shared::{Claim, Shared, Table};
use crate::driver::{self, PoolProperties};
use crate::runtime::{ContextState, Deferred, Release, Usage};
use crate::types::{MemoryType, Result, ensure, error};

/// One object's hold on a pool, which its buffers have too.
pub(in crate::memory) struct Share {
    claim: Arc<Deferred<Claim<Core>>>,
    /// The streams that may have a free queued.
    pub(in crate::memory) frees: Usage,
    context: &'static ContextState,
}

impl Share {
    pub(in crate::memory) fn new(
        context: &'static ContextState,
        open: impl FnOnce(&[Arc<Core>]) -> Result<Arc<Core>>,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { claim: Arc::new(Deferred::unbound(POOLS.claim(open)?)), frees: Usage::default(), context }))
    }
}

impl Deref for Share {
    type Target = Core;

    fn deref(&self) -> &Core {
        &self.claim
    }
}

impl Drop for Share {
    /// Driver 580 crashes if a pool is destroyed before the host has waited for all its frees.
    fn drop(&mut self) {
        if !driver::is_forked() {
            self.context.tracker.release(Release::new(self.claim.clone(), (self.frees.free_points(), Vec::new())));
        }
    }
}

/// What all the objects for one driver handle share.
pub(in crate::memory) struct Core {
    pub(in crate::memory) pool: driver::Pool,
    /// `None` for an imported pool.
    pub(in crate::memory) properties: Option<PoolProperties>,
    pub(in crate::memory) grants: Arc<Grants>,
    /// The driver rounds the limit up to 32 MiB, and before CUDA 12.3 has none.
    pub(in crate::memory) charged: AtomicU64,
}

static POOLS: Table<Core> = Table::new();

impl Shared for Core {
    fn release(self) -> impl Sized {}
}

/// A buffer's share of its pool's limit.
pub(in crate::memory) struct QuotaShare {
    pub(in crate::memory) share: Arc<Share>,
    pub(in crate::memory) size: u64,
}

impl Drop for QuotaShare {
    fn drop(&mut self) {
        self.share.charged.fetch_sub(self.size, Relaxed);
    }
}

impl Core {
    pub(in crate::memory) fn new(pool: driver::Pool, properties: Option<PoolProperties>) -> Arc<Self> {
        Arc::new(Self { pool, properties, grants: Arc::default(), charged: AtomicU64::new(0) })
    }

    pub(in crate::memory) fn scope(&self) -> AccessScope {
        match self.pool.memory_type {
            MemoryType::UNIFIED => AccessScope::Everywhere,
            _ => AccessScope::Granted(vec![self.grants.clone()]),
        }
    }

    /// The properties, for a call that only the process that made the pool may make.
    pub(in crate::memory) fn own_properties(&self) -> Result<&PoolProperties> {
        let imported = || error!(NOT_PERMITTED, "the pool is imported, and only the process that made it can do this");
        self.properties.as_ref().ok_or_else(imported)
    }

    pub(in crate::memory) fn check_exportable(&self) -> Result<()> {
        ensure!(
            allows_fd(self.own_properties()?.handle_types),
            INVALID_VALUE,
            "the pool was made without POSIX_FILE_DESCRIPTOR among its handle types"
        );
        Ok(())
    }
}
