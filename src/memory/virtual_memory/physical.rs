use std::os::fd::OwnedFd;
use std::sync::Arc;

use crate::driver;
use crate::ffi::{Class, class};
use crate::memory::storage::handle_types::{allows_fd, check_handle_types, explain_fd};
use crate::memory::storage::reclaim::{AllocationRequest, reclaiming};
use crate::runtime::{Context, ContextRef, Deferred, InContext, Need, Resource, resource};
use crate::types::{DeviceAttribute, MemAllocationGranularityFlags, Result, ensure};

class! {
    /// Device memory with no address. `Reservation.map()` gives it one, or several.
    #[extends(Resource)]
    pub struct PhysicalMemory(PhysicalState);
}

pub(crate) struct PhysicalState {
    pub(in crate::memory) memory: Deferred<Arc<driver::Physical>>,
    context: ContextRef,
}

impl InContext for PhysicalState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

pub(in crate::memory) fn granularity(context: &ContextRef, kind: MemAllocationGranularityFlags) -> Result<u64> {
    context.driver.device.require(DeviceAttribute::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, "virtual memory")?;
    context.driver.enter()?.granularity(kind)
}

pub(in crate::memory) fn check_granular(context: &ContextRef, what: &str, bytes: u64) -> Result<()> {
    let unit = granularity(context, MemAllocationGranularityFlags::MINIMUM)?;
    ensure!(
        bytes.is_multiple_of(unit),
        INVALID_VALUE,
        "the {what} is {bytes}, and must be a multiple of the granularity, {unit}"
    );
    Ok(())
}

impl PhysicalState {
    fn new(context: &ContextRef, memory: driver::Physical) -> Self {
        Self { memory: Deferred::unbound(Arc::new(memory)), context: context.clone() }
    }
}

impl Context {
    /// @kind: which of the two units
    /// Returns: the unit of virtual memory's sizes and offsets, in bytes: the least that works, or the one that is
    ///   fastest
    /// Calls: cuMemGetAllocationGranularity
    pub fn get_granularity(&self, kind: MemAllocationGranularityFlags) -> Result<u64> {
        granularity(&*self.state()?, kind)
    }
}

impl PhysicalMemory {
    /// Allocates `size` bytes, not cleared, which must be a multiple of `Context.get_granularity()`.
    ///
    /// `handle_types` are `memAllocationHandleType` flags. `export_fd()` needs `POSIX_FILE_DESCRIPTOR`. With any flag,
    /// the memory counts as shared with other processes, and each call on it waits for its own work.
    ///
    /// @context: the context that the new object belongs to
    /// @size: how many bytes
    /// @handle_types: a combination of `memAllocationHandleType`, or 0 if it will not be exported
    /// Calls: cuMemCreate
    pub fn new(context: &Context, size: u64, handle_types: u32) -> Result<Self> {
        let context = context.state()?;
        check_handle_types(handle_types, context.driver.device)?;
        check_granular(&context, "size", size)?;
        context.tracker.reclaim(Need::Allocation)?;
        let memory = reclaiming(&context, AllocationRequest::Device(size), |current| {
            driver::Physical::new(current, size, handle_types)
        })?;
        Ok(resource(PhysicalState::new(&context, memory)))
    }

    /// Imports what `export_fd()` gave. `size` must be the exporter's, or mapping fails. The caller keeps `fd`.
    ///
    /// @context: the context that the new object belongs to
    /// @fd: the exported file descriptor, which the caller still has to close
    /// @size: the size of the exporter's whole allocation, in bytes
    /// Calls: cuMemImportFromShareableHandle
    pub fn new_from_fd(context: &Context, fd: i32, size: u64) -> Result<Self> {
        let context = context.state()?;
        driver::check_open(fd)?;
        check_granular(&context, "size", size)?;
        ensure!(size > 0, INVALID_VALUE, "no exported memory has the size 0");
        context.tracker.reclaim(Need::Allocation)?;
        let memory = driver::Physical::import(&context.driver.enter()?, fd, size)
            .map_err(|failure| explain_fd(failure, fd, "PhysicalMemory"))?;
        Ok(resource(PhysicalState::new(&context, memory)))
    }

    /// A new file descriptor, which the caller must close. It keeps the memory alive, and so does each import.
    ///
    /// Returns: the file descriptor, or -1 with `error` set
    /// Calls: cuMemExportToShareableHandle
    pub fn export_fd(&self) -> Result<OwnedFd> {
        let state = self.state()?;
        let handle_types = state.memory.handle_types;
        ensure!(handle_types.is_some(), NOT_PERMITTED, "the memory is imported; pass its file descriptor on");
        ensure!(
            handle_types.is_some_and(allows_fd),
            INVALID_VALUE,
            "the memory was made without POSIX_FILE_DESCRIPTOR among its handle types"
        );
        state.memory.export(&state.context.driver.enter()?)
    }

    /// Returns: the size in bytes
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.memory.size)
    }

    /// Returns: the raw `CUmemGenericAllocationHandle`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.memory.handle())
    }
}
