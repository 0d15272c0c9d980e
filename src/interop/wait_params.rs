use glib::Bytes;

use crate::driver::SemaphoreParams;
use crate::ffi::boxed;

boxed! {
    /// What a wait for an `ExternalSemaphore` waits for.
    ///
    /// Only the fence value has an effect on Linux, and only on a timeline semaphore. The driver gets all the fields.
    #[derive(Clone, Default)]
    pub struct ExternalSemaphoreWaitParams {
        pub(super) raw: SemaphoreParams,
    }
}

impl ExternalSemaphoreWaitParams {
    /// Every field is 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns: the value that the timeline must reach
    pub fn get_fence_value(&self) -> u64 {
        self.raw.fence_value
    }

    /// Sets the value that the timeline must reach. From JavaScript, one of 2^53 or more must be a BigInt.
    ///
    /// @fence_value: the value that the timeline must reach
    pub fn set_fence_value(&mut self, fence_value: u64) {
        self.raw.fence_value = fence_value;
    }

    /// Returns: the address of an `NvSciSyncFence`
    pub fn get_nv_sci_sync_fence(&self) -> u64 {
        self.raw.nv_sci_sync
    }

    /// Sets the address of an `NvSciSyncFence`. That shares its place with the reserved field.
    ///
    /// @nv_sci_sync_fence: the address of an `NvSciSyncFence`
    pub fn set_nv_sci_sync_fence(&mut self, nv_sci_sync_fence: u64) {
        self.raw.nv_sci_sync = nv_sci_sync_fence;
    }

    /// Returns: the field that shares its place with the fence's address
    pub fn get_nv_sci_sync_reserved(&self) -> u64 {
        self.raw.nv_sci_sync
    }

    /// Sets the reserved field, and with it the fence's address.
    ///
    /// @nv_sci_sync_reserved: the reserved field, and with it the fence's address
    pub fn set_nv_sci_sync_reserved(&mut self, nv_sci_sync_reserved: u64) {
        self.raw.nv_sci_sync = nv_sci_sync_reserved;
    }

    /// Returns: the key that a keyed mutex is taken with
    pub fn get_keyed_mutex_key(&self) -> u64 {
        self.raw.key
    }

    /// Sets the key that a keyed mutex is taken with.
    ///
    /// @keyed_mutex_key: the key that a keyed mutex is taken with
    pub fn set_keyed_mutex_key(&mut self, keyed_mutex_key: u64) {
        self.raw.key = keyed_mutex_key;
    }

    /// Returns: how long to wait for a keyed mutex, in milliseconds
    pub fn get_keyed_mutex_timeout_ms(&self) -> u32 {
        self.raw.timeout_ms
    }

    /// Sets how long to wait for a keyed mutex. A wait for any other semaphore has no limit.
    ///
    /// @keyed_mutex_timeout_ms: how long to wait for a keyed mutex
    pub fn set_keyed_mutex_timeout_ms(&mut self, keyed_mutex_timeout_ms: u32) {
        self.raw.timeout_ms = keyed_mutex_timeout_ms;
    }

    /// Returns: the flags
    pub fn get_flags(&self) -> u32 {
        self.raw.flags
    }

    /// Sets the flags. CUDA has some only for NvSciSync, and the driver refuses them on any other semaphore.
    ///
    /// @flags: a combination of CUDA's flags for NvSciSync, or 0
    pub fn set_flags(&mut self, flags: u32) {
        self.raw.flags = flags;
    }

    /// The 144 bytes of its `CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS`. JavaScript can read exact values from them.
    ///
    /// Returns: the 144 bytes of its `CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS`
    pub fn to_bytes(&self) -> Bytes {
        Bytes::from_owned(self.raw.to_bytes())
    }
}
