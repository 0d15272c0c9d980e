//! The core's error type, which becomes a `GError` of CudaGst's domain.

#[path = "../../src/types/error.rs"]
#[allow(unused, reason = "the core needs more of it")]
mod failure;

pub(crate) use cudagst_sys::ErrorCode;
#[allow(unused_imports, reason = "the macros use it")]
pub(crate) use failure::bail;
pub use failure::{Error, Result};
pub(crate) use failure::{ensure, error};
