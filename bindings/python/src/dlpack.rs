//! DLPack's structures, for the little that this module reads or sets in them.

use std::ffi::c_void;

pub const CPU: i32 = 1;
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
/// `managed` is an export of ours, of this kind, which nobody else uses while the result lasts.
pub unsafe fn plain<'a>(managed: *mut c_void, is_versioned: bool) -> &'a mut Plain {
    // SAFETY: the caller's promise.
    unsafe {
        if is_versioned { &mut (*managed.cast::<Versioned>()).tensor } else { &mut (*managed.cast::<Legacy>()).tensor }
    }
}

impl Plain {
    /// # Safety
    /// It is one of ours, which always have strides.
    pub unsafe fn has_negative_stride(&self) -> bool {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.strides, self.dimensions as usize) }.iter().any(|stride| *stride < 0)
    }
}
