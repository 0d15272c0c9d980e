//! The little that this module does with DLPack's structures.

use std::ffi::c_void;

use cudagst_sys::dlpack::{Legacy, Plain, Versioned};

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

/// # Safety
/// It is one of ours, which always have strides.
pub unsafe fn has_negative_stride(tensor: &Plain) -> bool {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(tensor.strides, tensor.dimensions as usize) }.iter().any(|stride| *stride < 0)
}
