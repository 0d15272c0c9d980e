//! What is installed.

use crate::driver;
use crate::types::Result;

/// Whether there is a driver with a GPU. When there is not, `Device.list()` says why.
pub fn is_available() -> bool {
    driver::Device::count().is_ok()
}

/// The newest CUDA version that the driver supports, as 1000 × major + 10 × minor: 13000 for 13.0.
pub fn get_driver_version() -> Result<i32> {
    driver::driver_version()
}

/// This library's version, such as "0.1.0".
pub fn get_version() -> String {
    env!("CARGO_PKG_VERSION").into()
}
