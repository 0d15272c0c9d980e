use glib::Bytes;

use crate::driver::SemaphoreParams;
use crate::ffi::boxed;

boxed! {
    /// What a signal does to an `ExternalSemaphore`.
    ///
    /// Only the fence value has an effect on Linux, and only on a timeline semaphore. The driver gets all the fields.
    #[derive(Clone, Default)]
    pub struct ExternalSemaphoreSignalParams {
        pub(super) raw: SemaphoreParams,
    }
}

impl ExternalSemaphoreSignalParams {
    /// Every field is 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns: the value that the timeline is set to
    pub fn get_fence_value(&self) -> u64 {
        self.raw.fence_value
    }

    /// Sets the value that the timeline is set to. From JavaScript, one of 2^53 or more must be a BigInt.
    ///
    /// @fence_value: the value that the timeline is set to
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

    /// Returns: the key that a keyed mutex is released with
    pub fn get_keyed_mutex_key(&self) -> u64 {
        self.raw.key
    }

    /// Sets the key that a keyed mutex is released with.
    ///
    /// @keyed_mutex_key: the key that a keyed mutex is released with
    pub fn set_keyed_mutex_key(&mut self, keyed_mutex_key: u64) {
        self.raw.key = keyed_mutex_key;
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

    /// The 144 bytes of its `CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS`. JavaScript can read exact values from them.
    ///
    /// Returns: the 144 bytes of its `CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS`
    pub fn to_bytes(&self) -> Bytes {
        Bytes::from_owned(self.raw.to_bytes())
    }
}
