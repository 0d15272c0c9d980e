//! What every allocation does before it asks the driver, and when memory runs out.

use std::any::Any;

use crate::driver::Current;
use crate::runtime::{ContextRef, Need};
use crate::types::{ErrorCode, Result, bail};

#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    Device(u64),
    Host(u64),
}

/// One of the sizes in `/proc/meminfo`, in bytes.
fn host_memory(field: &str) -> Option<u64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes: u64 = text.split_once(field)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

/// Runs `attempt`, and again while freeing what is cached or waiting to be freed may help.
pub(crate) fn reclaiming<T>(
    context: &ContextRef,
    wanted: Wanted,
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
        Wanted::Device(size) => (size, context.driver.device.total_memory()?),
        Wanted::Host(size) => (size, host_memory("MemTotal:").unwrap_or(u64::MAX)),
    };
    let shares_memory =
        |other: &ContextRef| matches!(wanted, Wanted::Host(_)) || other.driver.device == context.driver.device;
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
        Wanted::Device(_) => ("GPU", context.driver.enter()?.free_memory()?),
        Wanted::Host(_) => ("host", host_memory("MemAvailable:").unwrap_or(0)),
    };
    bail!(OUT_OF_MEMORY, "{size} bytes were asked for, and the {place} has {free} free; {advice}")
}

/// For memory that is not from a pool: one that was closed and `fits`, or else a new one. Reuse spares the free, which
/// would wait for every stream.
pub(crate) fn reusing<T: Any>(
    context: &ContextRef,
    wanted: Wanted,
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
