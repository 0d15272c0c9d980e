//! A range of addresses that the GPU can use, and what the driver knows of one that is not ours.

use std::mem::MaybeUninit;

use cudarc::driver::sys::CUpointer_attribute;

use super::{Current, copy_pool};
use crate::types::{DeviceAttribute, MemAccessFlags, MemoryType, Result, check_range, ensure, error};

/// Addresses within one allocation. It can only be narrowed, so no copy can overrun.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(super) address: u64,
    pub(super) size: u64,
    /// Where the host sees the same bytes, or 0.
    pub(super) host: u64,
    pub(super) memory_type: MemoryType,
}

impl Region {
    pub(super) fn on_device(address: u64, size: u64) -> Self {
        Self { address, size, host: 0, memory_type: MemoryType::DEVICE }
    }

    pub(crate) fn empty(memory_type: MemoryType) -> Self {
        Self { address: 0, size: 0, host: 0, memory_type }
    }

    #[inline]
    pub(crate) fn address(self) -> u64 {
        self.address
    }

    #[inline]
    pub(crate) fn size(self) -> u64 {
        self.size
    }

    #[inline(always)]
    pub(crate) fn addresses(self) -> std::ops::Range<u64> {
        self.address..self.address + self.size
    }

    pub(crate) fn host_address(self) -> Option<u64> {
        (self.host != 0).then_some(self.host)
    }

    pub(crate) fn memory_type(self) -> MemoryType {
        self.memory_type
    }

    pub(crate) fn is_on_host(self) -> bool {
        self.memory_type == MemoryType::HOST
    }

    pub(crate) fn part(self, offset: u64, size: u64) -> Result<Self> {
        check_range(offset, size, self.size)?;
        let host = self.host_address().map_or(0, |host| host + offset);
        Ok(Self { address: self.address + offset, size, host, ..self })
    }

    /// The part that the host sees at `address`, if all `size` bytes are in here.
    pub(crate) fn part_on_host(self, address: u64, size: u64) -> Option<Self> {
        let offset = address.checked_sub(self.host_address()?)?;
        (offset <= self.size && size <= self.size - offset).then(|| self.part(offset, size).ok())?
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.address.max(other.address) < (self.address + self.size).min(other.address + other.size)
    }

    /// Copies the bytes with the CPU, as one piece of a transfer of `total`. The GPU must be done with them.
    pub(crate) fn read_on_host(self, to: &mut [MaybeUninit<u8>], total: usize) -> Result<()> {
        let host = self.part(0, to.len() as u64)?.host_address();
        let host = host.ok_or_else(|| error!(INTERNAL, "the host cannot see the memory"))?;
        // SAFETY: the host sees this many bytes there, and the caller keeps the allocation.
        copy_pool::copy_out(to, unsafe { std::slice::from_raw_parts(host as *const u8, to.len()) }, total);
        Ok(())
    }

    /// The reverse, for memory that nothing else uses.
    pub(crate) fn write_on_host(self, from: &[u8]) -> Result<()> {
        let host = self.part(0, from.len() as u64)?.host_address();
        let host = host.ok_or_else(|| error!(INTERNAL, "the host cannot see the memory"))?;
        // SAFETY: the host sees this many bytes there, and the caller keeps the allocation.
        copy_pool::copy_in(unsafe { std::slice::from_raw_parts_mut(host as *mut _, from.len()) }, from, from.len());
        Ok(())
    }
}

/// What the driver says of an address. All is zero for one that it does not know.
#[derive(Default)]
struct Attributes {
    memory_type: i32,
    managed: u32,
    access: i32,
    ordinal: i32,
    context: usize,
    device_address: u64,
    host_address: u64,
    range_start: u64,
    range_size: usize,
    pool: usize,
}

impl Current {
    fn attributes(&self, address: u64) -> Result<Attributes> {
        use CUpointer_attribute::*;
        let mut found = Attributes::default();
        let asked = [
            (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut found.memory_type).cast()),
            (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut found.managed).cast()),
            (CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, (&raw mut found.access).cast()),
            (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut found.ordinal).cast()),
            (CU_POINTER_ATTRIBUTE_CONTEXT, (&raw mut found.context).cast()),
            (CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (&raw mut found.device_address).cast()),
            (CU_POINTER_ATTRIBUTE_HOST_POINTER, (&raw mut found.host_address).cast()),
            (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, (&raw mut found.range_start).cast()),
            (CU_POINTER_ATTRIBUTE_RANGE_SIZE, (&raw mut found.range_size).cast()),
            (CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (&raw mut found.pool).cast()),
        ];
        let (mut names, mut values) = (asked.map(|(name, _)| name), asked.map(|(_, value)| value));
        // SAFETY: each value has the size of its attribute.
        self.check(unsafe {
            self.cuda.cuPointerGetAttributes(names.len() as u32, names.as_mut_ptr(), values.as_mut_ptr(), address)
        })?;
        Ok(found)
    }

    /// The handle of the context that allocated the memory at `address`, or 0.
    pub(crate) fn context_of(&self, address: u64) -> Result<u64> {
        Ok(self.attributes(address)?.context as u64)
    }

    pub(crate) fn is_from_pool(&self, region: Region) -> Result<bool> {
        Ok(self.attributes(region.address)?.pool != 0)
    }

    /// The allocation or the mapping that holds `address`.
    pub(crate) fn allocation_around(&self, address: u64) -> Result<std::ops::Range<u64>> {
        let (mut start, mut size) = (0, 0);
        // SAFETY: writes an address and a size.
        self.check(unsafe { self.cuda.cuMemGetAddressRange_v2(&mut start, &mut size, address) })?;
        Ok(start..start + size as u64)
    }

    /// The allocation that was just opened at `address`. It is device memory unless the driver says otherwise.
    pub(crate) fn imported_region(&self, address: u64) -> Result<Region> {
        let size = self.allocation_around(address)?.end - address;
        let on_host = self.attributes(address).is_ok_and(|found| found.memory_type == MemoryType::HOST.0);
        let memory_type = if on_host { MemoryType::HOST } else { MemoryType::DEVICE };
        Ok(Region { memory_type, ..Region::on_device(address, size) })
    }

    /// Without this, touching managed memory while any kernel runs would crash the host.
    pub(super) fn host_may_touch_managed(&self) -> Result<bool> {
        Ok(self.context.device.attribute(DeviceAttribute::CONCURRENT_MANAGED_ACCESS)? != 0)
    }

    /// Checks a range that the library did not allocate, and says whether this context may only read it.
    pub(crate) fn foreign_region(&self, address: u64, size: u64) -> Result<(Region, bool)> {
        let first = self.attributes(address)?;
        ensure!(
            first.memory_type != 0,
            INVALID_VALUE,
            "CUDA knows of no memory at {address:#x}; for ordinary host memory, see Buffer.new_registered()"
        );
        let memory_type = if first.managed != 0 { MemoryType::UNIFIED } else { MemoryType(first.memory_type) };
        let beside_us = first.ordinal == self.context.device.ordinal()
            && ![0, self.context.raw() as usize].contains(&first.context);
        ensure!(
            first.access != MemAccessFlags::NONE.0 && !(memory_type == MemoryType::DEVICE && beside_us),
            INVALID_CONTEXT,
            "the memory at {address:#x} belongs to another context, on device {}; wrap it in that one",
            first.ordinal
        );

        // The surfaces of NVIDIA's video decoder report no device address, though kernels can use them.
        if first.device_address == 0
            && memory_type == MemoryType::DEVICE
            && first.context == self.context.raw() as usize
        {
            let room = (first.range_start + first.range_size as u64).saturating_sub(address);
            ensure!(
                size <= room,
                INVALID_VALUE,
                "{size} bytes at {address:#x} do not fit in the surface, which has {room} from there"
            );
            return Ok((Region::on_device(address, size), first.access != MemAccessFlags::READWRITE.0));
        }

        // Virtual memory may go on in the next mapping of the same reservation.
        let (address, mut access) = (first.device_address, first.access);
        let mut end = self.allocation_around(address)?.end;
        while end - address < size {
            let next = self.attributes(end)?;
            ensure!(
                next.memory_type != 0 && next.access != 0 && next.range_start == first.range_start,
                INVALID_VALUE,
                "{size} bytes at {address:#x} do not fit in the allocation, which has {} from there",
                end - address
            );
            (end, access) = (self.allocation_around(end)?.end.max(end + 1), access & next.access);
        }
        let visible = memory_type == MemoryType::HOST || first.managed != 0 && self.host_may_touch_managed()?;
        let host = if visible { first.host_address } else { 0 };
        Ok((Region { address, size, host, memory_type }, access != MemAccessFlags::READWRITE.0))
    }
}
