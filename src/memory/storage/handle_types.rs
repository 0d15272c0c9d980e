//! The kinds of handle that pools and physical memory can be exported as.

use crate::driver;
use crate::types::{DeviceAttribute, Enumeration, Error, ErrorCode, MemAllocationHandleType, Result, ensure, error};

pub(in crate::memory) fn allows_fd(handle_types: u32) -> bool {
    handle_types & MemAllocationHandleType::POSIX_FILE_DESCRIPTOR.0 as u32 != 0
}

pub(in crate::memory) fn check_handle_types(handle_types: u32, device: driver::Device) -> Result<()> {
    use MemAllocationHandleType as Type;
    let known = Type::POSIX_FILE_DESCRIPTOR.0 | Type::WIN32.0 | Type::WIN32_KMT.0 | Type::FABRIC.0;
    ensure!(
        handle_types & !known as u32 == 0,
        INVALID_VALUE,
        "the handle types are {handle_types}, which is no combination of memAllocationHandleType"
    );
    for windows in [Type::WIN32, Type::WIN32_KMT] {
        ensure!(
            handle_types & windows.0 as u32 == 0,
            NOT_SUPPORTED,
            "{} exists only on Windows; use POSIX_FILE_DESCRIPTOR",
            windows.name()
        );
    }
    if allows_fd(handle_types) {
        device.require(DeviceAttribute::HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, "exporting file descriptors")?;
    }
    Ok(())
}

/// For a file of the wrong kind, the driver says UNKNOWN or NOT_SUPPORTED.
pub(in crate::memory) fn explain_fd(failure: Error, fd: i32, class: &str) -> Error {
    match failure.code() {
        ErrorCode::UNKNOWN | ErrorCode::NOT_SUPPORTED | ErrorCode::INVALID_VALUE => {
            error!(INVALID_VALUE, "file descriptor {fd} is not from {class}.export_fd() on a GPU in reach ({failure})")
        }
        _ => failure,
    }
}
