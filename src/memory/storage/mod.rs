//! Allocations: where they come from, who may use them, and how they go back.

pub(super) mod access;
pub(super) mod allocate;
pub(super) mod allocation;
pub(super) mod handle_types;
pub(super) mod heap;
pub(super) mod host_ranges;
pub(super) mod loan;
pub(super) mod pinned_cache;
pub(super) mod pool_share;
pub(super) mod reclaim;
pub(super) mod shared;
pub(super) mod span;
pub(super) mod spare;
pub(super) mod staging;
pub(super) mod temporaries;
