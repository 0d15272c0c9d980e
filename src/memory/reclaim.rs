//! What every allocation does when memory runs out.

use std::time::{Duration, Instant};

use super::heap::Heap;
use crate::driver::Current;
use crate::runtime::Lease;
use crate::types::{ErrorCode, Result, bail};

/// How long to wait for work that may be holding dropped memory. It has a limit because that work may itself be
/// waiting for the caller.
const PATIENCE: Duration = Duration::from_secs(2);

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
pub(crate) fn reclaiming<T>(lease: &Lease, wanted: Wanted, attempt: impl Fn(&Current) -> Result<T>) -> Result<T> {
    let attempt = || {
        let current = lease.driver.enter()?;
        match current.beside_captures(|| attempt(&current)) {
            Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => Ok(None),
            outcome => outcome.map(Some),
        }
    };
    if let Some(memory) = attempt()? {
        return Ok(memory);
    }

    let (size, total) = match wanted {
        Wanted::Device(size) => (size, lease.driver.device.total_memory()?),
        Wanted::Host(size) => (size, host_memory("MemTotal:").unwrap_or(u64::MAX)),
    };
    let start = Instant::now();
    let advice = loop {
        let was_idle = Heap::of(lease)?.trim(lease)?;
        if let Some(memory) = attempt()? {
            return Ok(memory);
        } else if size > total {
            break format!("it has {total} in all");
        } else if was_idle {
            break "close() the buffers that are no longer needed".into();
        } else if start.elapsed() > PATIENCE {
            break "close() the buffers that are no longer needed, and wait for the work that still uses them".into();
        }
        std::thread::sleep(start.elapsed().clamp(Duration::from_millis(1), PATIENCE / 20));
    };
    let (place, free) = match wanted {
        Wanted::Device(_) => ("GPU", lease.driver.enter()?.free_memory()?),
        Wanted::Host(_) => ("host", host_memory("MemAvailable:").unwrap_or(0)),
    };
    bail!(OUT_OF_MEMORY, "{size} bytes were asked for, and the {place} has {free} free; {advice}")
}
