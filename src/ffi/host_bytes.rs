//! Host memory for results, without the abort that a failed allocation would cause.

use std::mem::MaybeUninit;

use glib::Bytes;
use glib::translate::from_glib_full;

use crate::types::{Result, ensure};

/// Faulting a large result in by small pages would take longer than downloading it.
fn prefer_huge_pages(address: usize, length: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, end) = (address.next_multiple_of(HUGE_PAGE), (address + length) / HUGE_PAGE * HUGE_PAGE);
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
