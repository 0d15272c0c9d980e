use crate::driver::PoolProperties;
use crate::ffi::{Class, boxed};
use crate::runtime::Device;
use crate::types::{MemAllocationType, MemLocationType, Result};

boxed! {
    #[record(CUmemPoolProps)]
    /// What a `MemoryPool` is made from. The values are checked when it is made.
    #[derive(Clone)]
    #[repr(transparent)]
    pub struct MemPoolProps {
        pub(in crate::memory) fields: PoolProperties,
    }
}

impl MemPoolProps {
    /// The properties of a pool of ordinary memory on `device`, with no limit, that cannot be exported.
    ///
    /// @device: the GPU that the pool's memory is on
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { fields: PoolProperties::new(device.state()?.device) })
    }

    /// Returns: the kind of allocation
    pub fn get_alloc_type(&self) -> MemAllocationType {
        MemAllocationType(self.fields.alloc_type)
    }

    /// Sets the kind of allocation: `PINNED`, or from CUDA 13 `MANAGED`.
    ///
    /// @alloc_type: the kind of allocation: `PINNED`, or from CUDA 13 `MANAGED`
    pub fn set_alloc_type(&mut self, alloc_type: MemAllocationType) -> Result<()> {
        self.fields.alloc_type = alloc_type.0;
        Ok(())
    }

    /// Returns: the `memAllocationHandleType` flags that the pool can be exported as
    pub fn get_handle_types(&self) -> u32 {
        self.fields.handle_types
    }

    /// Sets the `memAllocationHandleType` flags. `MemoryPool.export_fd()` needs `POSIX_FILE_DESCRIPTOR`.
    ///
    /// @handle_types: the `memAllocationHandleType` flags
    pub fn set_handle_types(&mut self, handle_types: u32) {
        self.fields.handle_types = handle_types;
    }

    /// Returns: what kind of place the memory is in
    pub fn get_location_type(&self) -> MemLocationType {
        MemLocationType(self.fields.location_type)
    }

    /// Sets what kind of place the memory is in.
    ///
    /// @location_type: what kind of place the memory is in
    pub fn set_location_type(&mut self, location_type: MemLocationType) -> Result<()> {
        self.fields.location_type = location_type.0;
        Ok(())
    }

    /// Returns: the ordinal of the device, or the number of the NUMA node, that the memory is in
    pub fn get_location_id(&self) -> i32 {
        self.fields.location_id
    }

    /// Sets the ordinal of the device, or the number of the NUMA node.
    ///
    /// @location_id: the ordinal of the device, or the number of the NUMA node
    pub fn set_location_id(&mut self, location_id: i32) {
        self.fields.location_id = location_id;
    }

    /// Returns: the address of the security attributes for a Win32 handle
    pub fn get_win32_security_attributes(&self) -> u64 {
        self.fields.win32_security_attributes
    }

    /// Sets the address of the security attributes. It is passed on to the driver, which on Linux has no use for it.
    ///
    /// @address: the address of the security attributes
    pub fn set_win32_security_attributes(&mut self, address: u64) {
        self.fields.win32_security_attributes = address;
    }

    /// Returns: the most bytes that the pool's buffers may have together, or 0 for no limit
    pub fn get_max_size(&self) -> u64 {
        self.fields.max_size
    }

    /// Sets the most bytes that the pool's buffers may have together. 0 is no limit.
    ///
    /// @max_size: the most bytes that the pool's buffers may have together
    pub fn set_max_size(&mut self, max_size: u64) {
        self.fields.max_size = max_size;
    }

    /// CUDA's `CU_MEM_POOL_CREATE_USAGE` flags.
    ///
    /// Returns: the flags
    pub fn get_usage(&self) -> u16 {
        self.fields.usage
    }

    /// Sets the usage flags, which need CUDA 12.8.
    ///
    /// @usage: the usage flags, which need CUDA 12.8
    pub fn set_usage(&mut self, usage: u16) {
        self.fields.usage = usage;
    }
}
