//! What is installed.

use crate::driver;
use crate::types::Result;

/// Whether there is a driver with a GPU. When there is not, `Device.list()` says why.
///
/// Returns: whether there is a driver with a GPU
/// Calls: cuInit, cuDeviceGetCount
pub fn is_available() -> bool {
    driver::Device::count().is_ok()
}

/// Returns: the newest CUDA version that the driver supports, as 1000 × major + 10 × minor: 13000 for 13.0
/// Calls: cuDriverGetVersion
pub fn get_driver_version() -> Result<i32> {
    driver::driver_version()
}

/// This library's version, such as "0.1.0".
///
/// Returns: the version, as text
pub fn get_version() -> String {
    env!("CARGO_PKG_VERSION").into()
}
