//! Copies and fills, as the driver queues them.

use std::mem::MaybeUninit;

use super::{Current, Region, Stream};
use crate::types::{Result, ensure};

#[derive(Clone, Copy)]
pub(crate) enum Fill {
    Bits8(u8),
    Bits16(u16),
    Bits32(u32),
}

pub(crate) fn check_same_size(to: u64, from: u64) -> Result<()> {
    ensure!(to == from, INVALID_VALUE, "the source has {from} bytes and the destination {to}; slice the larger one");
    Ok(())
}

impl Stream {
    pub(crate) fn fill(&self, current: &Current, to: Region, fill: Fill) -> Result<()> {
        let (Region { address, size, .. }, cuda) = (to, current.cuda);
        let width = match fill {
            Fill::Bits8(_) => 1,
            Fill::Bits16(_) => 2,
            Fill::Bits32(_) => 4,
        };
        ensure!(size % width == 0, INVALID_VALUE, "{size} bytes are no whole number of {width}-byte values");
        if size == 0 {
            return Ok(());
        }
        ensure!(address % width == 0, INVALID_VALUE, "the address {address:#x} is not aligned to {width} bytes");
        let count = (size / width) as usize;
        // SAFETY: the region lies in one allocation, and holds `count` values.
        current.check(unsafe {
            match fill {
                Fill::Bits8(value) => cuda.cuMemsetD8Async(address, value, count, self.raw()),
                Fill::Bits16(value) => cuda.cuMemsetD16Async(address, value, count, self.raw()),
                Fill::Bits32(value) => cuda.cuMemsetD32Async(address, value, count, self.raw()),
            }
        })
    }

    /// With host memory on both sides, the driver waits for the stream.
    pub(crate) fn copy(&self, current: &Current, to: Region, from: Region) -> Result<()> {
        check_same_size(to.size, from.size)?;
        if to.size == 0 {
            return Ok(());
        }
        // SAFETY: each region lies in one allocation, and they are the same size.
        current.check(unsafe { current.cuda.cuMemcpyAsync(to.address, from.address, to.size as usize, self.raw()) })
    }

    pub(crate) fn upload_and_wait(&self, current: &Current, to: Region, from: &[u8]) -> Result<()> {
        check_same_size(to.size, from.len() as u64)?;
        // SAFETY: both sides have this size, and `from` is borrowed until the wait is over.
        current.check(unsafe {
            current.cuda.cuMemcpyHtoDAsync_v2(to.address, from.as_ptr().cast(), from.len(), self.raw())
        })?;
        self.synchronize(current)
    }

    pub(crate) fn download_and_wait(&self, current: &Current, to: &mut [MaybeUninit<u8>], from: Region) -> Result<()> {
        check_same_size(to.len() as u64, from.size)?;
        // SAFETY: both sides have this size, and `to` is borrowed until the wait is over.
        current.check(unsafe {
            current.cuda.cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from.address, to.len(), self.raw())
        })?;
        self.synchronize(current)
    }
}
