//! Memory pools, and the blocks that are allocated and freed in stream order.

use std::os::fd::OwnedFd;
use std::ptr::{null_mut, without_provenance_mut};

use cudarc::driver::sys::*;

use super::ipc::{POSIX_FD, adopt_fd};
use super::{Context, Current, Device, IpcHandle, Region, Stream};
use crate::types::{MemAccessFlags, MemAllocationType, MemLocationType, MemPoolAttribute, MemoryType, Result};

/// `CUmemPoolProps`, with integers where cudarc has closed enums: C may have put anything there.
#[repr(C)]
#[derive(Clone)]
pub(crate) struct PoolProperties {
    pub(crate) alloc_type: i32,
    pub(crate) handle_types: u32,
    pub(crate) location_type: i32,
    pub(crate) location_id: i32,
    pub(crate) win32_security_attributes: u64,
    pub(crate) max_size: u64,
    pub(crate) usage: u16,
    pub(crate) reserved: [u8; 54],
}

const _: () = {
    use std::mem::offset_of;
    assert!(size_of::<PoolProperties>() == size_of::<CUmemPoolProps>());
    assert!(offset_of!(PoolProperties, max_size) == offset_of!(CUmemPoolProps, maxSize));
    assert!(offset_of!(PoolProperties, reserved) == offset_of!(CUmemPoolProps, reserved));
};

impl PoolProperties {
    pub(crate) fn new(device: Device) -> Self {
        Self {
            alloc_type: MemAllocationType::PINNED.0,
            handle_types: 0,
            location_type: MemLocationType::DEVICE.0,
            location_id: device.0,
            win32_security_attributes: 0,
            max_size: 0,
            usage: 0,
            reserved: [0; _],
        }
    }

    fn memory_type(&self) -> MemoryType {
        match (MemAllocationType(self.alloc_type), MemLocationType(self.location_type)) {
            (MemAllocationType::MANAGED, _) => MemoryType::UNIFIED,
            (_, MemLocationType::DEVICE) => MemoryType::DEVICE,
            _ => MemoryType::HOST,
        }
    }
}

pub(super) fn location(device: Device) -> CUmemLocation {
    CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: device.0 }
}

pub(super) fn access_description(device: Device, access: MemAccessFlags) -> CUmemAccessDesc {
    let flags = match access {
        MemAccessFlags::READWRITE => CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        MemAccessFlags::READ => CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READ,
        _ => CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_NONE,
    };
    CUmemAccessDesc { location: location(device), flags }
}

/// A pool belongs to no context. Dropping it destroys it, once its last block is freed.
pub(crate) struct Pool {
    context: &'static Context,
    handle: usize,
    pub(crate) memory_type: MemoryType,
}

/// Pool memory. It is freed on a stream, so dropping it only leaks it.
pub(crate) struct PoolBlock(Region);

impl Pool {
    pub(crate) fn new(current: &Current, properties: &PoolProperties) -> Result<Self> {
        let mut pool = null_mut();
        // SAFETY: the properties have the driver's layout, and the call writes one handle.
        current.check(unsafe { current.cuda.cuMemPoolCreate(&mut pool, std::ptr::from_ref(properties).cast()) })?;
        Ok(Self { context: current.context, handle: pool as usize, memory_type: properties.memory_type() })
    }

    /// The driver has one handle for a pool, however often it is imported. `known` finds its owner, if it has one.
    pub(crate) fn import<T>(
        current: &Current,
        fd: i32,
        known: impl FnOnce(u64) -> Option<T>,
        adopt: impl FnOnce(Self) -> T,
    ) -> Result<T> {
        let (mut pool, fd) = (null_mut(), without_provenance_mut(fd as usize));
        // SAFETY: the pointer is the descriptor's number, and the call writes one handle.
        current.check(unsafe { current.cuda.cuMemPoolImportFromShareableHandle(&mut pool, fd, POSIX_FD, 0) })?;
        let (context, handle) = (current.context, pool as usize);
        Ok(known(handle as u64).unwrap_or_else(|| adopt(Self { context, handle, memory_type: MemoryType::DEVICE })))
    }

    pub(crate) fn export(&self, current: &Current) -> Result<OwnedFd> {
        let mut fd = -1;
        // SAFETY: the pool is alive, and the call writes a new descriptor.
        unsafe {
            current.check(current.cuda.cuMemPoolExportToShareableHandle(
                (&raw mut fd).cast(),
                self.raw(),
                POSIX_FD,
                0,
            ))?;
            Ok(adopt_fd(fd))
        }
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    fn raw(&self) -> CUmemoryPool {
        self.handle as CUmemoryPool
    }

    pub(crate) fn allocate(&self, current: &Current, stream: &Stream, size: u64) -> Result<PoolBlock> {
        let (mut address, memory_type) = (0, self.memory_type);
        let visible = memory_type == MemoryType::HOST
            || memory_type == MemoryType::UNIFIED && current.host_may_touch_managed()?;
        // SAFETY: the pool and the stream are alive, and the call writes one address.
        current.check(unsafe {
            current.cuda.cuMemAllocFromPoolAsync(&mut address, size as usize, self.raw(), stream.raw())
        })?;
        Ok(PoolBlock(Region { address, size, host: if visible { address } else { 0 }, memory_type }))
    }

    /// The driver keeps no count: importing a block twice gives one block, to be freed once.
    /// Its region has only the address: see `imported_region`.
    pub(crate) fn import_block(&self, current: &Current, IpcHandle(handle): IpcHandle) -> Result<PoolBlock> {
        let (mut address, mut data) = (0, CUmemPoolPtrExportData { reserved: handle });
        // SAFETY: the pool is alive, and the call writes one address.
        current.check(unsafe { current.cuda.cuMemPoolImportPointer(&mut address, self.raw(), &mut data) })?;
        Ok(PoolBlock(Region::on_device(address, 0)))
    }

    pub(crate) fn trim(&self, current: &Current, keep: u64) -> Result<()> {
        // SAFETY: the pool is alive.
        current.check(unsafe { current.cuda.cuMemPoolTrimTo(self.raw(), keep as usize) })
    }

    pub(crate) fn attribute(&self, current: &Current, attribute: MemPoolAttribute) -> Result<u64> {
        let mut value = 0u64;
        let place = (&raw mut value).cast();
        // SAFETY: writes 32 or 64 bits. CUDA's hosts are little-endian, so either reads right.
        current.check(unsafe { current.cuda.cuMemPoolGetAttribute(self.raw(), attribute.0, place) })?;
        Ok(value)
    }

    pub(crate) fn set_attribute(&self, current: &Current, attribute: MemPoolAttribute, mut value: u64) -> Result<()> {
        // SAFETY: reads 32 or 64 bits.
        current.check(unsafe { current.cuda.cuMemPoolSetAttribute(self.raw(), attribute.0, (&raw mut value).cast()) })
    }

    pub(crate) fn access(&self, current: &Current, device: Device) -> Result<MemAccessFlags> {
        let mut flags = 0;
        // SAFETY: the pool is alive, and the call reads one location and writes one integer.
        current.check(unsafe { current.cuda.cuMemPoolGetAccess(&mut flags, self.raw(), &mut location(device)) })?;
        Ok(MemAccessFlags(flags))
    }

    pub(crate) fn set_access(&self, current: &Current, device: Device, access: MemAccessFlags) -> Result<()> {
        // SAFETY: the pool is alive, and the call reads one description.
        current.check(unsafe { current.cuda.cuMemPoolSetAccess(self.raw(), &access_description(device, access), 1) })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: the pool is ours.
        self.context.release_unbound(|cuda| unsafe { cuda.cuMemPoolDestroy(self.raw()) });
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
