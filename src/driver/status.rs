//! Turns the driver's codes into errors that say what to do.

use std::ffi::{CStr, c_char};

use super::library;
use super::table::{MISSING, Outcome};
use crate::types::{Enumeration, Error, ErrorCode, Result, Status, error};

impl Outcome {
    #[inline(always)]
    pub(super) fn ok(self) -> Result<()> {
        if self.code == 0 { Ok(()) } else { Err(self.error()) }
    }

    pub(super) fn is(self, code: ErrorCode) -> bool {
        self.code == code.0 as u32
    }

    /// Whether this is a device fault, which the context never recovers from.
    pub(super) fn is_fatal(self) -> bool {
        use ErrorCode as E;
        const FATAL: [E; 14] = [
            E::ECC_UNCORRECTABLE,
            E::CONTAINED,
            E::ILLEGAL_ADDRESS,
            E::LAUNCH_TIMEOUT,
            E::ASSERT,
            E::HARDWARE_STACK_ERROR,
            E::ILLEGAL_INSTRUCTION,
            E::MISALIGNED_ADDRESS,
            E::INVALID_ADDRESS_SPACE,
            E::INVALID_PC,
            E::LAUNCH_FAILED,
            E::TENSOR_MEMORY_LEAK,
            E::MPS_CLIENT_TERMINATED,
            E::EXTERNAL_DEVICE,
        ];
        FATAL.into_iter().any(|code| self.is(code))
    }

    #[cold]
    fn error(self) -> Error {
        let Self { function, code } = self;
        if code == MISSING {
            return error!(CALL_REQUIRES_NEWER_DRIVER, "the NVIDIA driver is too old: it lacks {function}; update it");
        }
        let failure = Error::new(ErrorCode(code as i32), format_args!("{function} failed with {}", describe(code)));
        match advice(failure.code()) {
            Some(advice) => failure.advise(advice),
            None => failure,
        }
    }
}

#[cold]
pub(super) fn context_lost(code: u32) -> Error {
    Error::new(
        ErrorCode(code as i32),
        format_args!(
            "the context is lost after a device fault, {}; only a new process can use the GPU again, \
             and compute-sanitizer finds the kernel at fault",
            describe(code)
        ),
    )
}

/// The code's name and meaning. The driver knows those that are newer than our table.
fn describe(code: u32) -> String {
    let (mut name, mut meaning) = (std::ptr::null(), std::ptr::null());
    if let Ok(cuda) = library::loaded() {
        // SAFETY: each writes one pointer, or leaves it NULL.
        let _ = unsafe { (cuda.cuGetErrorName(code, &mut name), cuda.cuGetErrorString(code, &mut meaning)) };
    }
    // SAFETY: the driver's strings are static.
    let text = |text: *const c_char| (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    let name = Status(code as i32).member().map(|member| member.identifier).or(text(name));
    let name = name.map_or_else(|| format!("the unknown code {code}"), |name| name.to_string_lossy().into_owned());
    match text(meaning) {
        Some(meaning) => format!("{name} ({})", meaning.to_string_lossy()),
        None => name,
    }
}

fn advice(code: ErrorCode) -> Option<&'static str> {
    Some(match code {
        ErrorCode::STUB_LIBRARY => {
            "that is the toolkit's stub library, not a driver: take its stubs folder off LD_LIBRARY_PATH"
        }
        ErrorCode::NO_DEVICE => "the driver sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES",
        ErrorCode::SYSTEM_DRIVER_MISMATCH => "libcuda and the kernel module differ in version: reboot after an update",
        ErrorCode::NO_BINARY_FOR_GPU => "the code was compiled for another GPU: compile it for Device.get_arch()",
        ErrorCode::UNSUPPORTED_PTX_VERSION => {
            "the PTX is newer than the driver: compile to a cubin, or update the driver"
        }
        ErrorCode::LAUNCH_OUT_OF_RESOURCES => "the block needs more registers than there are: use fewer threads",
        ErrorCode::COOPERATIVE_LAUNCH_TOO_LARGE => {
            "all blocks must fit on the GPU at once: see Kernel.get_max_active_blocks()"
        }
        ErrorCode::STREAM_CAPTURE_UNJOINED => {
            "a stream that joined the capture has work left: record an event on it, and wait for that before the end"
        }
        ErrorCode::STREAM_CAPTURE_INVALIDATED => {
            "a call that cannot be captured, such as another library's wait, broke the capture"
        }
        _ => return None,
    })
}
