//! What the imports of memory and of semaphores share.

use crate::driver::{self, Current};
use crate::runtime::{ContextRef, Need};
use crate::types::{Enumeration, ErrorCode, Result, ensure, error};

/// Runs `import` if `kind` is among `descriptors`. `what` is what the descriptor should have been.
pub(super) fn import_fd<K: Enumeration + PartialEq, T>(
    context: &ContextRef,
    (kind, descriptors): (K, [K; 2]),
    (fd, what): (i32, &str),
    import: impl FnOnce(&Current) -> Result<T>,
) -> Result<T> {
    let name = kind.name();
    let origin = if name.contains("NVSCI") { "NVIDIA's embedded systems" } else { "Windows" };
    ensure!(descriptors.contains(&kind), NOT_SUPPORTED, "{name} is a handle of {origin}, not a file descriptor");
    context.driver.check_usable()?;
    driver::check_open(fd)?;
    context.tracker.reclaim(Need::Allocation)?;
    let current = context.driver.enter()?;
    import(&current).map_err(|failure| match failure.code() {
        ErrorCode::NOT_SUPPORTED => error!(NOT_SUPPORTED, "this GPU or its driver cannot import {name} ({failure})"),
        ErrorCode::UNKNOWN | ErrorCode::INVALID_VALUE | ErrorCode::INVALID_HANDLE => {
            let device = context.driver.device.ordinal();
            error!(INVALID_VALUE, "file descriptor {fd} is not {what} that was exported on device {device} ({failure})")
        }
        _ => failure,
    })
}
