//! A GPU.

use std::ffi::CStr;

use cudarc::driver::sys::CUuuid;

use super::library;
use crate::types::{DeviceAttribute, Result, ensure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Device(pub(super) i32);

impl Device {
    pub(crate) fn count() -> Result<i32> {
        let mut count = 0;
        // SAFETY: writes one integer.
        unsafe { library::started()?.cuDeviceGetCount(&mut count) }.ok()?;
        ensure!(count > 0, NO_DEVICE, "the driver sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES");
        Ok(count)
    }

    pub(crate) fn new(ordinal: i32) -> Result<Self> {
        let count = Self::count()?;
        ensure!(
            (0..count).contains(&ordinal),
            INVALID_DEVICE,
            "there is no device {ordinal}; the last is {}",
            count - 1
        );
        let mut device = 0;
        // SAFETY: writes one integer.
        unsafe { library::started()?.cuDeviceGet(&mut device, ordinal) }.ok()?;
        Ok(Self(device))
    }

    /// A `CUdevice` is the device's ordinal.
    pub(crate) fn ordinal(self) -> i32 {
        self.0
    }

    pub(crate) fn name(self) -> Result<String> {
        let mut name = [0u8; 256];
        // SAFETY: writes no more than the capacity given.
        unsafe { library::started()?.cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.0) }.ok()?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }

    /// Unlike the ordinal, the same in every process.
    pub(crate) fn uuid(self) -> Result<[u8; 16]> {
        let mut uuid = CUuuid { bytes: [0; _] };
        // SAFETY: writes one UUID.
        unsafe { library::started()?.cuDeviceGetUuid_v2(&mut uuid, self.0) }.ok()?;
        Ok(uuid.bytes.map(|byte| byte as u8))
    }

    /// Fails unless the device has `what`, which is what `attribute` tells.
    pub(crate) fn require(self, attribute: DeviceAttribute, what: &str) -> Result<()> {
        ensure!(self.attribute(attribute)? != 0, NOT_SUPPORTED, "device {} does not support {what}", self.0);
        Ok(())
    }

    pub(crate) fn attribute(self, attribute: DeviceAttribute) -> Result<i32> {
        let mut value = 0;
        // SAFETY: writes one integer.
        unsafe { library::started()?.cuDeviceGetAttribute(&mut value, attribute.0, self.0) }.ok()?;
        Ok(value)
    }

    /// The compute capability as one number: 90 for 9.0.
    pub(crate) fn capability(self) -> Result<u32> {
        let major = self.attribute(DeviceAttribute::COMPUTE_CAPABILITY_MAJOR)?;
        Ok((major * 10 + self.attribute(DeviceAttribute::COMPUTE_CAPABILITY_MINOR)?) as u32)
    }

    /// Older drivers have it in streams, and cannot capture it.
    pub(crate) fn has_dependent_launch(self) -> Result<bool> {
        Ok(self.capability()? >= 90 && library::driver_version()? >= 12030)
    }

    pub(crate) fn total_memory(self) -> Result<u64> {
        let mut size = 0;
        // SAFETY: writes one size.
        unsafe { library::started()?.cuDeviceTotalMem_v2(&mut size, self.0) }.ok()?;
        Ok(size as u64)
    }

    pub(crate) fn can_access(self, peer: Self) -> Result<bool> {
        let mut can = 0;
        // SAFETY: writes one integer.
        unsafe { library::started()?.cuDeviceCanAccessPeer(&mut can, self.0, peer.0) }.ok()?;
        Ok(can != 0)
    }
}
