//! Copies and fills, as the driver queues them.

use std::mem::MaybeUninit;

use super::{Context, Current, Region, Stream};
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

impl Fill {
    pub(super) fn value_and_size(self) -> (u32, u32) {
        match self {
            Self::Bits8(value) => (value.into(), 1),
            Self::Bits16(value) => (value.into(), 2),
            Self::Bits32(value) => (value, 4),
        }
    }

    pub(super) fn count_in(self, Region { address, size, .. }: Region) -> Result<usize> {
        let width = u64::from(self.value_and_size().1);
        ensure!(size % width == 0, INVALID_VALUE, "{size} bytes are no whole number of {width}-byte values");
        ensure!(
            size == 0 || address % width == 0,
            INVALID_VALUE,
            "the address {address:#x} is not aligned to {width} bytes"
        );
        Ok((size / width) as usize)
    }
}

impl Stream {
    pub(crate) fn fill(&self, current: &Current, to: Region, fill: Fill) -> Result<()> {
        let (address, count, cuda) = (to.address, fill.count_in(to)?, current.cuda);
        if count == 0 {
            return Ok(());
        }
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

    /// Without peer access, the driver takes the bytes through the host.
    pub(crate) fn copy_peer(&self, current: &Current, to: (Region, &Context), from: (Region, &Context)) -> Result<()> {
        let ((to, to_context), (from, from_context)) = (to, from);
        check_same_size(to.size, from.size)?;
        // SAFETY: each region lies in one allocation of its context, and they are the same size.
        current.check(unsafe {
            let size = to.size as usize;
            current.cuda.cuMemcpyPeerAsync(
                to.address,
                to_context.raw(),
                from.address,
                from_context.raw(),
                size,
                self.raw(),
            )
        })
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
