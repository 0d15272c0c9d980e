//! What every allocation does before it asks the driver, and when memory runs out.

use std::any::Any;

use procfs::{Current as _, Meminfo};

use crate::driver::Current;
use crate::runtime::{ContextRef, Need};
use crate::types::{ErrorCode, Result, bail};

#[derive(Clone, Copy)]
pub(crate) enum AllocationRequest {
    Device(u64),
    Host(u64),
}

/// Runs `attempt`, and again while freeing what is cached or waiting to be freed may help.
pub(crate) fn reclaiming<T>(
    context: &ContextRef,
    wanted: AllocationRequest,
    attempt: impl Fn(&Current) -> Result<T>,
) -> Result<T> {
    let attempt = || {
        let current = context.driver.enter()?;
        match attempt(&current) {
            Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => Ok(None),
            outcome => outcome.map(Some),
        }
    };
    if let Some(memory) = attempt()? {
        return Ok(memory);
    }

    let (size, total) = match wanted {
        AllocationRequest::Device(size) => (size, context.driver.device.total_memory()?),
        AllocationRequest::Host(size) => (size, Meminfo::current().map_or(u64::MAX, |host| host.mem_total)),
    };
    let shares_memory = |other: &ContextRef| {
        matches!(wanted, AllocationRequest::Host(_)) || other.driver.device == context.driver.device
    };
    let mut advice = "close() the buffers that are no longer needed".to_owned();
    // Releasing one thing can close another, hence a second round.
    for need in [Need::Trim, Need::OutOfMemory, Need::OutOfMemory] {
        context.finish_wrapped_contexts();
        let others = context.others().into_iter().filter(shares_memory);
        let is_clear = others.fold(context.trim(need)?, |all, other| other.trim(need).unwrap_or(true) && all);
        if let Some(memory) = attempt()? {
            return Ok(memory);
        } else if size > total {
            advice = format!("it has {total} in all");
            break;
        } else if !is_clear && need == Need::OutOfMemory {
            advice += ", and wait for the work that still uses them";
            break;
        }
    }
    let (place, free) = match wanted {
        AllocationRequest::Device(_) => ("GPU", context.driver.enter()?.free_memory()?),
        AllocationRequest::Host(_) => {
            ("host", Meminfo::current().ok().and_then(|host| host.mem_available).unwrap_or(0))
        }
    };
    bail!(OUT_OF_MEMORY, "{size} bytes were asked for, and the {place} has {free} free; {advice}")
}

/// For memory that is not from a pool: one that was closed and `fits`, or else a new one. Reuse spares the free, which
/// would wait for every stream.
pub(crate) fn reusing<T: Any>(
    context: &ContextRef,
    wanted: AllocationRequest,
    fits: impl Fn(&T) -> bool,
    attempt: impl Fn(&Current) -> Result<T>,
) -> Result<T> {
    context.driver.check_usable()?;
    if let Some(memory) = context.tracker.reuse(fits)? {
        return Ok(memory);
    }
    context.tracker.reclaim(Need::Allocation)?;
    reclaiming(context, wanted, attempt)
}
