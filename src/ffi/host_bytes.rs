//! Host memory for results, without the abort that a failed allocation would cause.

use std::mem::MaybeUninit;

use glib::Bytes;
use glib::translate::from_glib_full;

use crate::sync::Workers;
use crate::types::{Result, ensure};

fn whole_huge_pages(address: usize, length: usize) -> (usize, usize) {
    const HUGE_PAGE: usize = 2 << 20;
    (address.next_multiple_of(HUGE_PAGE), (address + length) / HUGE_PAGE * HUGE_PAGE)
}

/// Faulting a large result in by small pages would take longer than downloading it.
fn prefer_huge_pages(address: usize, length: usize) {
    let (start, end) = whole_huge_pages(address, length);
    if start < end {
        // SAFETY: only advice, which changes no byte.
        unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_HUGEPAGE) };
    }
}

/// New bytes, all of which `fill` must write if it succeeds.
pub(crate) fn filled_bytes(size: u64, fill: impl FnOnce(&mut [MaybeUninit<u8>]) -> Result<()>) -> Result<Bytes> {
    let length = size as usize;
    // SAFETY: any size may be asked for.
    let block = unsafe { glib_sys::g_try_malloc(length.max(1)) };
    ensure!(!block.is_null(), OUT_OF_MEMORY, "the host has no {size} bytes for the result; read it in parts");
    prefer_huge_pages(block as usize, length);
    // SAFETY: `bytes` takes the block over, and nobody reads through it while the slice exists.
    let (bytes, space) = unsafe {
        (
            from_glib_full(glib_sys::g_bytes_new_take(block, length)),
            std::slice::from_raw_parts_mut(block.cast(), length),
        )
    };
    fill(space).map(|()| bytes)
}

/// Giving this much back to the system takes about a millisecond.
const SLOW_TO_FREE: usize = 32 << 20;

static WORKERS: Workers = Workers::new("cudagst-free");

struct FreedElsewhere(Option<Bytes>);

impl AsRef<[u8]> for FreedElsewhere {
    fn as_ref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Drop for FreedElsewhere {
    fn drop(&mut self) {
        let bytes = self.0.take();
        // If no thread can be started, the job is dropped here, and the bytes with it.
        let _ = WORKERS.queue(move || {
            // In steps, since each keeps every other thread from mapping memory.
            let data = bytes.as_deref().unwrap_or_default();
            let (start, end) = whole_huge_pages(data.as_ptr() as usize, data.len());
            for step in (start..end).step_by(SLOW_TO_FREE / 4) {
                // SAFETY: the pages lie within the bytes, which nobody else has, and which are freed next.
                unsafe { libc::madvise(step as *mut _, (end - step).min(SLOW_TO_FREE / 4), libc::MADV_DONTNEED) };
            }
        });
    }
}

/// The result of `filled_bytes`, for a main loop that must not be held up when it lets go of it.
pub(crate) fn freed_elsewhere(bytes: Bytes) -> Bytes {
    if bytes.len() < SLOW_TO_FREE { bytes } else { Bytes::from_owned(FreedElsewhere(Some(bytes))) }
}
