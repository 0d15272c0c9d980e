//! DLPack's structures, for the little that this module reads or sets in them.

use std::ffi::c_void;

pub const IS_COPIED: u64 = 2;

type Deleter = Option<unsafe extern "C" fn(*mut c_void)>;

/// `DLTensor`.
#[repr(C)]
pub struct Plain {
    data: u64,
    pub device_type: i32,
    pub device_id: i32,
    dimensions: i32,
    pub type_code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Legacy {
    tensor: Plain,
    context: *mut c_void,
    deleter: Deleter,
}

#[repr(C)]
pub struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Deleter,
    pub flags: u64,
    pub tensor: Plain,
}

/// # Safety
/// `managed` is a managed tensor of this kind, which is not used again.
pub unsafe fn delete(managed: *mut c_void, is_versioned: bool) {
    // SAFETY: the caller's promise.
    unsafe {
        let deleter =
            if is_versioned { (*managed.cast::<Versioned>()).deleter } else { (*managed.cast::<Legacy>()).deleter };
        deleter.inspect(|deleter| deleter(managed));
    }
}

/// # Safety
/// `managed` is an export of ours, of this kind.
pub unsafe fn has_negative_stride(managed: *mut c_void, is_versioned: bool) -> bool {
    // SAFETY: the caller's promise. Ours always have strides.
    unsafe {
        let plain =
            if is_versioned { &(*managed.cast::<Versioned>()).tensor } else { &(*managed.cast::<Legacy>()).tensor };
        std::slice::from_raw_parts(plain.strides, plain.dimensions as usize).iter().any(|stride| *stride < 0)
    }
}
