use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::pool_props::MemPoolProps;
use crate::driver::{self, PoolProperties};
use crate::ffi::{Class, class};
use crate::memory::storage::allocation::Allocation;
use crate::memory::storage::handle_types::{allows_fd, check_handle_types, explain_fd};
use crate::memory::storage::heap::Heap;
use crate::memory::storage::pool_share::{Core, QuotaShare, Share};
use crate::memory::storage::span::Span;
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Context, ContextRef, Device, Export, InContext, Need, Resource, Stream, resource};
use crate::types::{
    DeviceAttribute, Enumeration, ErrorCode, MemAccessFlags, MemAllocationType, MemLocationType, MemPoolAttribute,
    MemoryType, PrefixError, Result, bail, ensure,
};

class! {
    /// A pool with settings of your own, which can have a limit and be shared with other processes.
    ///
    /// Its buffers keep it alive.
    #[extends(Resource)]
    pub struct MemoryPool(PoolState);
}

pub(crate) struct PoolState {
    pub(in crate::memory) share: Arc<Share>,
    context: ContextRef,
}

impl InContext for PoolState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

fn check_properties(properties: &PoolProperties, device: driver::Device) -> Result<()> {
    let PoolProperties { alloc_type, handle_types, location_type, location_id, reserved, .. } = *properties;
    check_handle_types(handle_types, device)?;
    ensure!(
        [MemAllocationType::PINNED, MemAllocationType::MANAGED].contains(&MemAllocationType(alloc_type)),
        INVALID_VALUE,
        "allocType is {alloc_type}, and must be PINNED or MANAGED; start from memPoolProps.new()"
    );
    match MemLocationType(location_type) {
        MemLocationType::DEVICE => ensure!(
            location_id == device.ordinal(),
            INVALID_DEVICE,
            "the location is device {location_id}, and the context is on device {}",
            device.ordinal()
        ),
        MemLocationType::HOST | MemLocationType::HOST_NUMA | MemLocationType::HOST_NUMA_CURRENT => {}
        MemLocationType::NONE if alloc_type == MemAllocationType::MANAGED.0 => {}
        _ => bail!(INVALID_VALUE, "the location's type is {location_type}, which is no place for a pool"),
    }
    ensure!(reserved == [0; _], INVALID_VALUE, "the reserved bytes are not zero; start from memPoolProps.new()");
    Ok(())
}

impl PoolState {
    fn new(
        context: &ContextRef,
        open: impl FnOnce(&driver::Current, &[Arc<Core>]) -> Result<Arc<Core>>,
    ) -> Result<Self> {
        let device = context.driver.device;
        device.require(DeviceAttribute::MEMORY_POOLS_SUPPORTED, "memory pools")?;
        context.tracker.reclaim(Need::Allocation)?;
        let current = context.driver.enter()?;
        let share = Share::new(context, |existing| open(&current, existing))?;
        // A pool of host memory, or one from another GPU, starts out closed to this device.
        let all = MemAccessFlags::READWRITE;
        if !share.grants.was_set(device) {
            share.grants.change(device, all, || match share.pool.memory_type {
                MemoryType::UNIFIED => Ok(()),
                _ if share.pool.access(&current, device)? == all => Ok(()),
                _ => share.pool.set_access(&current, device, all),
            })?;
        }
        Ok(Self { share, context: context.clone() })
    }

    fn charge(&self, size: u64) -> Result<QuotaShare> {
        let limit = self.share.own_properties()?.max_size;
        if limit == 0 {
            return Ok(QuotaShare { share: self.share.clone(), size: 0 });
        }
        let add = |charged: u64| charged.checked_add(size).filter(|total| *total <= limit);
        if let Err(charged) = self.share.charged.fetch_update(Relaxed, Relaxed, add) {
            bail!(
                OUT_OF_MEMORY,
                "{size} bytes were asked for, and the pool has {} free of its maxSize of {limit}; \
                 close() the buffers that are no longer needed",
                limit - charged
            );
        }
        Ok(QuotaShare { share: self.share.clone(), size })
    }
}

impl MemoryPool {
    /// Makes a pool. A location on a device must be on `context`'s.
    ///
    /// As in CUDA, it gives freed memory back at each wait, unless its `RELEASE_THRESHOLD` is raised.
    ///
    /// @context: the context that the new object belongs to
    /// @props: where the pool is, its limit, and how it can be exported
    /// Calls: cuMemPoolCreate
    pub fn new(context: &Context, props: &MemPoolProps) -> Result<Self> {
        let (context, properties) = (context.state()?, &props.fields);
        check_properties(properties, context.driver.device)?;
        let PoolProperties { alloc_type, location_type, location_id, max_size, .. } = *properties;
        let (kind, place) = (MemAllocationType(alloc_type).name(), MemLocationType(location_type).name());
        Ok(resource(PoolState::new(&context, |current, _| {
            let pool = driver::Pool::new(current, properties).prefix_error(format_args!(
                "making a pool of {kind} at {place} {location_id} with a maxSize of {max_size}"
            ))?;
            if allows_fd(properties.handle_types) {
                // The driver exports no buffer of a pool that has not been exported itself.
                pool.export(current)?;
            }
            Ok(Core::new(pool, Some(properties.clone())))
        })?))
    }

    /// Imports another process's pool, to import its buffers from. The caller keeps `fd`.
    ///
    /// @context: the context that the new object belongs to
    /// @fd: the exported file descriptor, which the caller still has to close
    /// Calls: cuMemPoolImportFromShareableHandle
    pub fn new_from_fd(context: &Context, fd: i32) -> Result<Self> {
        driver::check_open(fd)?;
        Ok(resource(PoolState::new(&*context.state()?, |current, existing| {
            let known = |handle| existing.iter().find(|core| core.pool.handle() == handle).cloned();
            driver::Pool::import(current, fd, known, |pool| Core::new(pool, None))
                .map_err(|failure| explain_fd(failure, fd, "MemoryPool"))
        })?))
    }

    /// A new file descriptor for `new_from_fd()`, which the caller must close.
    ///
    /// Returns: the file descriptor, or -1 with `error` set
    /// Calls: cuMemPoolExportToShareableHandle
    pub fn export_fd(&self) -> Result<OwnedFd> {
        let state = self.state()?;
        state.share.check_exportable()?;
        state.share.pool.export(&state.context.driver.enter()?)
    }

    /// Returns: the raw `CUmemoryPool`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.share.pool.handle())
    }

    /// Returns: whether it came from `new_from_fd()`
    pub fn is_imported(&self) -> bool {
        self.peek(|state| state.share.properties.is_none())
    }

    /// Allocates `size` bytes, not cleared, in `stream`'s order.
    ///
    /// @stream: the stream that the work is queued on
    /// @size: how many bytes
    /// Returns: the new buffer
    /// Calls: cuMemAllocFromPoolAsync
    pub fn alloc(&self, stream: &Stream, size: u64) -> Result<Buffer> {
        let (state, stream) = (self.state()?, stream.state()?);
        state.context.check_same(&stream.context, "pool", "stream")?;
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        Export::collect(false);
        let charge = state.charge(size).or_else(|_| {
            Export::collect(true);
            state.charge(size)
        })?;
        let limit = state.share.own_properties()?.max_size;
        stream.context.tracker.reclaim(Need::InStream(stream.id()))?;
        let mut allocation = Allocation::from_pool(&state.share.pool, Some(state.share.clone()), &stream, size.max(1))
            .map_err(|failure| {
                let has_room =
                    || stream.context.driver.enter().and_then(|it| it.free_memory()).is_ok_and(|free| free > size);
                let is_limited = limit != 0 && failure.code() == ErrorCode::OUT_OF_MEMORY && has_room();
                if is_limited {
                    failure.advise(format_args!("the pool's maxSize of {limit} may have no gap that large"))
                } else {
                    failure
                }
            })?;
        (allocation.scope, allocation.charge) = (state.share.scope(), Some(charge));
        Ok(Buffer::origin(Span::from(allocation).part(0, size)?))
    }

    /// An attribute's value. The `REUSE` ones are 0 or 1, and the others are bytes.
    ///
    /// @attribute: which attribute
    /// Returns: the attribute's value
    /// Calls: cuMemPoolGetAttribute
    pub fn get_attribute(&self, attribute: MemPoolAttribute) -> Result<u64> {
        let state = self.state()?;
        state.share.own_properties()?;
        state.context.tracker.collect(None);
        let current = state.context.driver.enter()?;
        state.share.pool.attribute(&current, attribute).prefix_error(format_args!("asking for {}", attribute.name()))
    }

    /// Sets an attribute. The `HIGH` marks can only be reset, with 0, and the `CURRENT` sizes cannot be set.
    ///
    /// @attribute: which attribute
    /// @value: the new value
    /// Calls: cuMemPoolSetAttribute
    pub fn set_attribute(&self, attribute: MemPoolAttribute, value: u64) -> Result<()> {
        use MemPoolAttribute as A;
        let (state, name) = (self.state()?, attribute.name());
        state.share.own_properties()?;
        match attribute {
            A::RELEASE_THRESHOLD => {}
            A::RESERVED_MEM_CURRENT | A::USED_MEM_CURRENT => bail!(INVALID_VALUE, "{name} can only be read"),
            A::RESERVED_MEM_HIGH | A::USED_MEM_HIGH => {
                ensure!(value == 0, INVALID_VALUE, "{name} can only be set to 0")
            }
            _ => ensure!(value <= 1, INVALID_VALUE, "{name} is 0 or 1, not {value}"),
        }
        let current = state.context.driver.enter()?;
        state
            .share
            .pool
            .set_attribute(&current, attribute, value)
            .prefix_error(format_args!("setting {name} to {value}"))
    }

    /// Gives unused memory back to the driver, until the pool has no more than `keep` bytes or none is left to give.
    ///
    /// @keep: how many bytes the pool may go on holding
    /// Calls: cuMemPoolTrimTo
    pub fn trim(&self, keep: u64) -> Result<()> {
        let state = self.state()?;
        state.share.own_properties()?;
        state.context.tracker.reclaim(Need::Trim)?;
        let current = state.context.driver.enter()?;
        Heap::of(&state.context)?.finish_frees(&current)?;
        state.share.pool.trim(&current, keep)
    }

    /// @device: the GPU whose access it is
    /// Returns: what `device` may do with the pool's buffers
    /// Calls: cuMemPoolGetAccess
    pub fn get_access(&self, device: &Device) -> Result<MemAccessFlags> {
        let state = self.state()?;
        state.share.pool.access(&state.context.driver.enter()?, device.state()?.device)
    }

    /// Sets what `device` may do with all the pool's buffers. Taking access away first waits for the device's work.
    ///
    /// @device: the GPU whose access it is
    /// @access: what the device may do with the memory
    /// Calls: cuMemPoolSetAccess
    pub fn set_access(&self, device: &Device, access: MemAccessFlags) -> Result<()> {
        let (state, device) = (self.state()?, device.state()?.device);
        let (Core { pool, properties, grants, .. }, own) = (&**state.share, state.context.driver.device);
        ensure!(pool.memory_type != MemoryType::UNIFIED, NOT_SUPPORTED, "every device can use managed memory");
        if properties.is_some() && pool.memory_type == MemoryType::DEVICE {
            let (from, to) = (device.ordinal(), own.ordinal());
            ensure!(
                device != own || access == MemAccessFlags::READWRITE,
                NOT_SUPPORTED,
                "the pool is on device {to}, which always has READWRITE access"
            );
            ensure!(
                device == own || access == MemAccessFlags::NONE || device.can_access(own)?,
                PEER_ACCESS_UNSUPPORTED,
                "device {from} cannot be a peer of device {to}"
            );
        }
        grants.change(device, access, || pool.set_access(&state.context.driver.enter()?, device, access))
    }
}
