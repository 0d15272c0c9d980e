//! Copies and fills, as the driver queues them.

use std::mem::MaybeUninit;

use cudarc::driver::sys::CUmemcpyAttributes;

use super::table::MISSING;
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

    /// Each pair is a destination and its source, of one size above 0. No copy may depend on another.
    ///
    /// They go one by one where the driver has no batches: before CUDA 12.8, on the legacy stream, and in a capture.
    /// So they do on a green stream, where a batch crashes driver 580.
    pub(crate) fn copy_all(&self, current: &Current, copies: &[(Region, Region)]) -> Result<()> {
        if copies.len() > 1 && !self.is_legacy() && !self.may_be_captured() && !self.is_green(current)? {
            let (mut to, mut from): (Vec<_>, Vec<_>) = copies.iter().map(|it| (it.0.address, it.1.address)).unzip();
            let mut sizes: Vec<_> = copies.iter().map(|(to, _)| to.size as usize).collect();
            // The order of the stream is 1, and the rest of the attributes are 0.
            let mut attributes = [1_u32, 0, 0, 0, 0, 0];
            const _: () = assert!(size_of::<CUmemcpyAttributes>() == 24);
            // SAFETY: each list has that many entries, and each region lies in one allocation.
            let outcome = unsafe {
                let (to, from, sizes, attributes) =
                    (to.as_mut_ptr(), from.as_mut_ptr(), sizes.as_mut_ptr(), attributes.as_mut_ptr().cast());
                current.cuda.cuMemcpyBatchAsync(
                    to,
                    from,
                    sizes,
                    copies.len(),
                    attributes,
                    &mut 0,
                    1,
                    &mut 0,
                    self.raw(),
                )
            };
            if outcome.code != MISSING {
                return current.check(outcome);
            }
        }
        copies.iter().try_for_each(|(to, from)| self.copy(current, *to, *from))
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
