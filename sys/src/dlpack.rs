//! DLPack's structures, which the C API takes and gives by their addresses.

use std::ffi::c_void;

use crate::ReleaseFunc;

/// The device type of ordinary memory.
pub const CPU: i32 = 1;
/// The flags of a `Versioned`.
pub const READ_ONLY: u64 = 1;
pub const IS_COPIED: u64 = 2;

/// `DLDevice` and `DLDataType`, which `DLTensor` has on either side of its number of dimensions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DlDevice {
    pub kind: i32,
    pub ordinal: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DlType {
    pub code: u8,
    pub bits: u8,
    pub lanes: u16,
}

/// `DLTensor`.
#[repr(C)]
pub struct Plain {
    pub data: u64,
    pub device: DlDevice,
    pub dimensions: i32,
    pub dtype: DlType,
    pub shape: *const i64,
    pub strides: *const i64,
    pub byte_offset: u64,
}

/// `DLManagedTensor`.
#[repr(C)]
pub struct Legacy {
    pub tensor: Plain,
    pub context: *mut c_void,
    pub deleter: ReleaseFunc,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
pub struct Versioned {
    pub version: [u32; 2],
    pub context: *mut c_void,
    pub deleter: ReleaseFunc,
    pub flags: u64,
    pub tensor: Plain,
}
