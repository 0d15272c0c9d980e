//! Reserved addresses, physical memory, and the mappings between them. None of them belongs to a context.
//!
//! Dropping one may wait for every stream. Those of size zero stand for nothing in the driver.

use std::ops::Range;
use std::os::fd::OwnedFd;
use std::ptr::without_provenance_mut;
use std::sync::Arc;

use cudarc::driver::sys::*;

use super::ipc::{POSIX_FD, adopt_fd};
use super::pool::{access_description, location};
use super::table::Cuda;
use super::{Context, Current, Device, Region};
use crate::sync::Mutex;
use crate::types::{MemAccessFlags, MemAllocationGranularityFlags, MemAllocationType, Result, ensure};

/// `CUmemAllocationProp`, where cudarc's closed enum could not combine handle types.
#[repr(C)]
struct Properties {
    alloc_type: i32,
    handle_types: u32,
    location: CUmemLocation,
    rest: [u64; 2],
}

const _: () = assert!(size_of::<Properties>() == size_of::<CUmemAllocationProp>());

impl Current {
    fn physical_properties(&self, handle_types: u32) -> Properties {
        let location = location(self.context.device);
        Properties { alloc_type: MemAllocationType::PINNED.0, handle_types, location, rest: [0; 2] }
    }

    pub(crate) fn granularity(&self, kind: MemAllocationGranularityFlags) -> Result<u64> {
        let (mut size, properties) = (0, self.physical_properties(0));
        // SAFETY: the properties have the driver's layout, and the call writes one size.
        self.check(unsafe {
            self.cuda.cuMemGetAllocationGranularity(&mut size, (&raw const properties).cast(), kind.0)
        })?;
        Ok(size.max(1) as u64)
    }
}

pub(crate) struct Physical {
    context: &'static Context,
    handle: u64,
    pub(crate) size: u64,
    /// `None` if it was imported.
    pub(crate) handle_types: Option<u32>,
}

impl Physical {
    pub(crate) fn new(current: &Current, size: u64, handle_types: u32) -> Result<Self> {
        let (mut handle, properties) = (0, current.physical_properties(handle_types));
        if size > 0 {
            // SAFETY: the properties have the driver's layout, and the call writes one handle.
            current.check(unsafe {
                current.cuda.cuMemCreate(&mut handle, size as usize, (&raw const properties).cast(), 0)
            })?;
        }
        Ok(Self { context: current.context, handle, size, handle_types: Some(handle_types) })
    }

    /// The driver cannot tell the size, but refuses to map any other than the true one.
    pub(crate) fn import(current: &Current, fd: i32, size: u64) -> Result<Self> {
        let (mut handle, fd) = (0, without_provenance_mut(fd as usize));
        // SAFETY: the pointer is the descriptor's number, and the call writes one handle.
        current.check(unsafe { current.cuda.cuMemImportFromShareableHandle(&mut handle, fd, POSIX_FD) })?;
        Ok(Self { context: current.context, handle, size, handle_types: None })
    }

    pub(crate) fn export(&self, current: &Current) -> Result<OwnedFd> {
        ensure!(self.size > 0, INVALID_VALUE, "memory of size 0 has no file descriptor");
        let mut fd = -1;
        // SAFETY: the handle is alive, and the call writes a new descriptor.
        unsafe {
            current.check(current.cuda.cuMemExportToShareableHandle((&raw mut fd).cast(), self.handle, POSIX_FD, 0))?;
            Ok(adopt_fd(fd))
        }
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        if self.size > 0 {
            // SAFETY: the handle is ours.
            self.context.release_unbound(|cuda| unsafe { cuda.cuMemRelease(self.handle) });
        }
    }
}

pub(crate) struct Reservation {
    context: &'static Context,
    region: Region,
    /// The offsets that are mapped in the driver.
    taken: Mutex<Vec<Range<u64>>>,
}

impl Reservation {
    pub(crate) fn new(current: &Current, size: u64, alignment: u64) -> Result<Self> {
        let mut address = 0;
        if size > 0 {
            // SAFETY: writes one address.
            current.check(unsafe {
                current.cuda.cuMemAddressReserve(&mut address, size as usize, alignment as usize, 0, 0)
            })?;
        }
        Ok(Self { context: current.context, region: Region::on_device(address, size), taken: Mutex::default() })
    }

    /// Only the parts that are mapped may be used.
    pub(crate) fn region(&self) -> Region {
        self.region
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let Region { address, size, .. } = self.region;
        // What is still taken could not be unmapped.
        if size > 0 && self.taken.lock().is_empty() {
            // SAFETY: the addresses are ours, and none is mapped.
            self.context.release_unbound(|cuda| unsafe { cuda.cuMemAddressFree(address, size as usize) });
        }
    }
}

pub(crate) struct Mapping {
    region: Region,
    offsets: Range<u64>,
    reservation: Arc<Reservation>,
    _physical: Arc<Physical>,
}

impl Mapping {
    /// No device has access yet.
    pub(crate) fn new(
        current: &Current,
        reservation: &Arc<Reservation>,
        offset: u64,
        physical: &Arc<Physical>,
    ) -> Result<Self> {
        let region = reservation.region.part(offset, physical.size)?;
        let offsets = offset..offset + region.size;
        if region.size > 0 {
            let mut taken = reservation.taken.lock();
            ensure!(
                taken.iter().all(|other| other.end <= offsets.start || offsets.end <= other.start),
                ALREADY_MAPPED,
                "some of the bytes from {offset} to {} are mapped already",
                offsets.end
            );
            let Region { address, size, .. } = region;
            // SAFETY: the addresses are reserved and free, and the handle is alive.
            current.check(unsafe { current.cuda.cuMemMap(address, size as usize, 0, physical.handle, 0) })?;
            taken.push(offsets.clone());
        }
        Ok(Self { region, offsets, reservation: reservation.clone(), _physical: physical.clone() })
    }

    pub(crate) fn region(&self) -> Region {
        self.region
    }

    pub(crate) fn offsets(&self) -> Range<u64> {
        self.offsets.clone()
    }

    pub(crate) fn set_access(&self, current: &Current, device: Device, access: MemAccessFlags) -> Result<()> {
        let Region { address, size, .. } = self.region;
        if size == 0 {
            return Ok(());
        }
        // SAFETY: the range is mapped, and the call reads one description.
        current.check(unsafe {
            current.cuda.cuMemSetAccess(address, size as usize, &access_description(device, access), 1)
        })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let Region { address, size, .. } = self.region;
        // SAFETY: the mapping is ours.
        let unmap = |cuda: &Cuda| unsafe { cuda.cuMemUnmap(address, size as usize) };
        if size > 0 && self.reservation.context.release_unbound(unmap) {
            self.reservation.taken.lock().retain(|offsets| *offsets != self.offsets);
        }
    }
}
