//! The error that becomes a `GError` of CudaGst's domain.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) code: i32,
    pub(crate) message: String,
}

/// The members of `CudaGstError` that this library gives itself.
pub(crate) mod code {
    pub(crate) const INVALID_VALUE: i32 = 1;
    pub(crate) const OUT_OF_MEMORY: i32 = 2;
    pub(crate) const NOT_INITIALIZED: i32 = 3;
    pub(crate) const INVALID_CONTEXT: i32 = 201;
    pub(crate) const MAP_FAILED: i32 = 205;
    pub(crate) const INVALID_HANDLE: i32 = 400;
    pub(crate) const ILLEGAL_STATE: i32 = 401;
    pub(crate) const NOT_FOUND: i32 = 500;
    pub(crate) const NOT_PERMITTED: i32 = 800;
    pub(crate) const NOT_SUPPORTED: i32 = 801;
    pub(crate) const STREAM_CAPTURE_UNSUPPORTED: i32 = 900;
    pub(crate) const NO_DRIVER: i32 = 10000;
    pub(crate) const NO_LIBRARY: i32 = 10001;
    pub(crate) const CLOSED: i32 = 10003;
    pub(crate) const INTERNAL: i32 = 10005;
}

impl Error {
    pub(crate) fn while_doing(self, action: impl fmt::Display) -> Self {
        Self { message: format!("{action}: {}", self.message), ..self }
    }
}

macro_rules! error {
    ($code:ident, $($message:tt)*) => {
        $crate::error::Error { code: $crate::error::code::$code, message: format!($($message)*) }
    };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        if !$condition {
            return Err($crate::error::error!($($error)*));
        }
    };
}

pub(crate) use {ensure, error};
