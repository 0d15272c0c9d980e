//! Memory that is not from a pool. Dropping any of these waits for every stream.
//!
//! They do not know when the GPU is done with them. `runtime` does, and drops them only then.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};

use cudarc::driver::sys::*;

use super::{Context, Current, Device, Region, Stream};
use crate::types::{DeviceAttribute, ErrorCode, MemoryAdvice, MemoryType, Result};

/// Device memory, or managed memory.
pub(crate) struct DeviceBlock(&'static Context, Region);

impl DeviceBlock {
    pub(crate) fn new(current: &Current, size: u64) -> Result<Self> {
        let mut address = 0;
        // SAFETY: writes one address.
        current.check(unsafe { current.cuda.cuMemAlloc_v2(&mut address, size as usize) })?;
        Ok(Self(current.context, Region::on_device(address, size)))
    }

    pub(crate) fn new_managed(current: &Current, size: u64) -> Result<Self> {
        let (mut address, visible) = (0, current.host_may_touch_managed()?);
        let flags = CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
        // SAFETY: writes one address.
        current.check(unsafe { current.cuda.cuMemAllocManaged(&mut address, size as usize, flags) })?;
        let host = if visible { address } else { 0 };
        Ok(Self(current.context, Region { address, size, host, memory_type: MemoryType::UNIFIED }))
    }

    pub(crate) fn region(&self) -> Region {
        self.1
    }

    pub(crate) fn is_like(&self, memory_type: MemoryType, size: u64) -> bool {
        (self.1.memory_type, self.1.size) == (memory_type, size)
    }

    /// Whether the block's context has not been destroyed. A stale handle may crash the driver, but an address cannot.
    pub(crate) fn is_context_alive(&self, any: &Current) -> Result<bool> {
        Ok(any.context_of(self.1.address)? == self.0.handle() && self.0.is_at_its_handle()?)
    }
}

impl Drop for DeviceBlock {
    fn drop(&mut self) {
        // SAFETY: the block is ours.
        self.0.release(|cuda| unsafe { cuda.cuMemFree_v2(self.1.address) });
    }
}

const HOST: CUdevice = -1;

impl Region {
    /// For managed memory. With no device, the advice is about the host.
    pub(crate) fn advise(self, current: &Current, advice: MemoryAdvice, device: Option<Device>) -> Result<()> {
        let device = device.map_or(HOST, |device| device.0);
        // SAFETY: the region lies in one allocation.
        current.check(unsafe { current.cuda.cuMemAdvise(self.address, self.size as usize, advice.0, device) })
    }
}

impl Stream {
    /// Moves managed memory to a device, or with none to the host.
    pub(crate) fn prefetch(&self, current: &Current, region: Region, to: Option<Device>) -> Result<()> {
        let to = to.map_or(HOST, |device| device.0);
        // SAFETY: the region lies in one allocation.
        current.check(unsafe { current.cuda.cuMemPrefetchAsync(region.address, region.size as usize, to, self.raw()) })
    }
}

/// Pinned host memory, which every context can use at the host's own address.
pub(crate) struct HostBlock(&'static Context, Region);

impl HostBlock {
    pub(crate) fn new(current: &Current, size: u64) -> Result<Self> {
        let (mut pointer, flags) = (null_mut(), CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
        // SAFETY: writes one address.
        current.check(unsafe { current.cuda.cuMemHostAlloc(&mut pointer, size as usize, flags) })?;
        let address = pointer as u64;
        Ok(Self(current.context, Region { address, size, host: address, memory_type: MemoryType::HOST }))
    }

    pub(crate) fn region(&self) -> Region {
        self.1
    }

    /// Like a drop, and reports a failure.
    /// Gives it up for good, as words that the GPU may write while the host reads them. They start as 0.
    pub(crate) fn leak_as_words(self) -> &'static [AtomicU64] {
        let region = std::mem::ManuallyDrop::new(self).region();
        // SAFETY: the memory is aligned, lasts as long as its context, and the host uses it only through these atomics.
        let words = unsafe { std::slice::from_raw_parts(region.host as *const AtomicU64, region.size as usize / 8) };
        words.iter().for_each(|word| word.store(0, Ordering::SeqCst));
        words
    }

    pub(crate) fn free(self, current: &Current) -> Result<()> {
        // SAFETY: the block is ours, and is not dropped.
        current.check(unsafe { current.cuda.cuMemFreeHost(std::mem::ManuallyDrop::new(self).1.host as *mut _) })
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: the block is ours.
        self.0.release(|cuda| unsafe { cuda.cuMemFreeHost(self.1.host as *mut _) });
    }
}

/// Someone else's host memory, pinned for as long as this lasts.
pub(crate) struct Registration {
    context: &'static Context,
    region: Region,
    pub(crate) writable: bool,
}

impl Registration {
    /// The C API's caller vouches that the memory stays. The driver checks that it is there now.
    pub(crate) fn new(current: &Current, host: u64, size: u64, may_be_read_only: bool) -> Result<Self> {
        let (cuda, pointer, device) = (current.cuda, host as *mut _, current.context.device);
        let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
        // SAFETY: the driver only pins the pages.
        let register = |flags| unsafe { cuda.cuMemHostRegister_v2(pointer, size as usize, flags) };
        // Pages that are pinned only for reading can be swapped for copies when the host writes beside our bytes.
        let (mut outcome, mut writable) = (register(flags), true);
        if may_be_read_only
            && outcome.is(ErrorCode::INVALID_VALUE)
            && device.attribute(DeviceAttribute::READ_ONLY_HOST_REGISTER_SUPPORTED)? != 0
        {
            (outcome, writable) = (register(flags | CU_MEMHOSTREGISTER_READ_ONLY), false);
        }
        current.check(outcome)?;
        let mut address = 0;
        // SAFETY: writes one address.
        if let Err(failure) = current.check(unsafe { cuda.cuMemHostGetDevicePointer_v2(&mut address, pointer, 0) }) {
            // SAFETY: it was registered above, and nothing has used it.
            let _ = unsafe { cuda.cuMemHostUnregister(pointer) };
            return Err(failure);
        }
        Ok(Self {
            context: current.context,
            region: Region { address, size, host, memory_type: MemoryType::HOST },
            writable,
        })
    }

    pub(crate) fn region(&self) -> Region {
        self.region
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: the registration is ours.
        self.context.release(|cuda| unsafe { cuda.cuMemHostUnregister(self.region.host as *mut _) });
    }
}
