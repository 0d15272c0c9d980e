//! Device memory, pinned staging memory, and the copies between them.
//!
//! These types do not know when the GPU is done with them. `runtime` does, and drops them only then.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cudarc::driver::sys::*;

use super::{Context, Current, Device, Stream};
use crate::types::{Result, check_range, ensure};

/// Addresses within one allocation. It can only be narrowed, so no copy can overrun.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub(super) address: u64,
    pub(super) size: u64,
}

impl Region {
    #[inline]
    pub(crate) fn address(self) -> u64 {
        self.address
    }

    pub(crate) fn size(self) -> u64 {
        self.size
    }

    pub(crate) fn part(self, offset: u64, size: u64) -> Result<Self> {
        check_range(offset, size, self.size)?;
        Ok(Self { address: self.address + offset, size })
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.address.max(other.address) < (self.address + self.size).min(other.address + other.size)
    }
}

/// A pool that keeps freed memory until it is trimmed. It is never destroyed.
#[derive(Clone, Copy)]
pub(crate) struct Pool(usize);

/// Pool memory. It is freed on a stream, so dropping it only leaks it.
pub(crate) struct PoolBlock(Region);

fn location(device: Device) -> CUmemLocation {
    CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: device.0 }
}

impl Pool {
    pub(crate) fn new(current: &Current) -> Result<Self> {
        let properties = CUmemPoolProps {
            allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: location(current.context.device),
            win32SecurityAttributes: null_mut(),
            maxSize: 0,
            usage: 0,
            reserved: [0; _],
        };
        let (mut pool, mut keep) = (null_mut(), u64::MAX);
        let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the first writes one handle; the second reads one 64-bit value.
        unsafe {
            current.check(current.cuda.cuMemPoolCreate(&mut pool, &properties))?;
            current.check(current.cuda.cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()))?;
        }
        Ok(Self(pool as usize))
    }

    fn raw(self) -> CUmemoryPool {
        self.0 as CUmemoryPool
    }

    pub(crate) fn allocate(self, current: &Current, stream: &Stream, size: u64) -> Result<PoolBlock> {
        let mut address = 0;
        // SAFETY: the pool and the stream are alive, and the call writes one address.
        current.check(unsafe {
            current.cuda.cuMemAllocFromPoolAsync(&mut address, size as usize, self.raw(), stream.raw())
        })?;
        Ok(PoolBlock(Region { address, size }))
    }

    pub(crate) fn trim(self, current: &Current) -> Result<()> {
        // SAFETY: the pool is alive.
        current.check(unsafe { current.cuda.cuMemPoolTrimTo(self.raw(), 0) })
    }

    pub(crate) fn share_with(self, current: &Current, device: Device) -> Result<()> {
        let flags = CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        let access = CUmemAccessDesc { location: location(device), flags };
        // SAFETY: the pool is alive, and the call reads one description.
        current.check(unsafe { current.cuda.cuMemPoolSetAccess(self.raw(), &access, 1) })
    }
}

impl PoolBlock {
    pub(crate) fn region(&self) -> Region {
        self.0
    }

    pub(crate) fn free(self, current: &Current, stream: &Stream) -> Result<()> {
        // SAFETY: the block is ours and is consumed here.
        current.check(unsafe { current.cuda.cuMemFreeAsync(self.0.address, stream.raw()) })
    }
}

/// Memory of a device that has no pools. Dropping it waits for every stream.
pub(crate) struct DeviceBlock(&'static Context, Region);

impl DeviceBlock {
    pub(crate) fn new(current: &Current, size: u64) -> Result<Self> {
        let mut address = 0;
        // SAFETY: writes one address.
        current.check(unsafe { current.cuda.cuMemAlloc_v2(&mut address, size as usize) })?;
        Ok(Self(current.context, Region { address, size }))
    }

    pub(crate) fn region(&self) -> Region {
        self.1
    }
}

impl Drop for DeviceBlock {
    fn drop(&mut self) {
        // SAFETY: the block is ours.
        self.0.release(|cuda| unsafe { cuda.cuMemFree_v2(self.1.address) });
    }
}

/// Pinned memory that uploads are staged in, one behind another. Dropping it waits for every stream.
pub(crate) struct Slab {
    context: &'static Context,
    address: usize,
    used: AtomicUsize,
}

/// Bytes in a slab, which nothing overwrites until the slab is reset.
pub(crate) struct Staged<'a>(&'a [u8]);

impl Staged<'_> {
    pub(crate) fn size(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Slab {
    const SIZE: usize = 2 << 20;
    const ALIGNMENT: usize = 256;

    pub(crate) fn new(current: &Current) -> Result<Self> {
        let mut address = null_mut();
        // SAFETY: writes one address.
        current.check(unsafe { current.cuda.cuMemHostAlloc(&mut address, Self::SIZE, 0) })?;
        Ok(Self { context: current.context, address: address as usize, used: AtomicUsize::new(0) })
    }

    /// Copies in as many of `bytes` as there is room for, if that is any.
    pub(crate) fn stage(&self, bytes: &[u8]) -> Option<Staged<'_>> {
        let wanted = bytes.len().next_multiple_of(Self::ALIGNMENT);
        let claim = |used: usize| (used < Self::SIZE).then(|| Self::SIZE.min(used + wanted));
        let offset = self.used.fetch_update(Relaxed, Relaxed, claim).ok()?;
        let (start, bytes) = ((self.address + offset) as *mut u8, &bytes[..bytes.len().min(Self::SIZE - offset)]);
        // SAFETY: this range lies in the slab, and the atomic update gave it to us alone.
        unsafe {
            start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Some(Staged(std::slice::from_raw_parts(start, bytes.len())))
        }
    }

    pub(crate) fn reset(&mut self) {
        *self.used.get_mut() = 0;
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: the slab is ours.
        self.context.release(|cuda| unsafe { cuda.cuMemFreeHost(self.address as *mut _) });
    }
}

fn check_same_size(to: u64, from: u64) -> Result<()> {
    ensure!(to == from, INVALID_VALUE, "the source has {from} bytes and the destination {to}; slice the larger one");
    Ok(())
}

impl Stream {
    pub(crate) fn fill(&self, current: &Current, to: Region, byte: u8) -> Result<()> {
        if to.size == 0 {
            return Ok(());
        }
        // SAFETY: the region lies in one allocation.
        current.check(unsafe { current.cuda.cuMemsetD8Async(to.address, byte, to.size as usize, self.raw()) })
    }

    pub(crate) fn copy(&self, current: &Current, to: Region, from: Region) -> Result<()> {
        check_same_size(to.size, from.size)?;
        if to.size == 0 {
            return Ok(());
        }
        // SAFETY: each region lies in one allocation, and they are the same size.
        current
            .check(unsafe { current.cuda.cuMemcpyDtoDAsync_v2(to.address, from.address, to.size as usize, self.raw()) })
    }

    /// The slab must be kept, and not reset, until the stream has done the copy.
    pub(crate) fn upload_staged(&self, current: &Current, to: Region, Staged(from): Staged) -> Result<()> {
        check_same_size(to.size, from.len() as u64)?;
        // SAFETY: both sides have this size, and the slab is kept.
        current.check(unsafe {
            current.cuda.cuMemcpyHtoDAsync_v2(to.address, from.as_ptr().cast(), from.len(), self.raw())
        })
    }

    pub(crate) fn upload_and_wait(&self, current: &Current, to: Region, from: &[u8]) -> Result<()> {
        // The wait stands in for the slab: `from` may be memory that someone else has pinned.
        self.upload_staged(current, to, Staged(from))?;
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
