//! The error that becomes a `GError` at the C boundary.

use std::fmt;

use super::ErrorCode;

pub type Result<T> = std::result::Result<T, Error>;

/// Boxed, so that a successful `Result` stays small on the launch path.
#[derive(Clone, Debug)]
pub struct Error(Box<(ErrorCode, String)>);

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(code: ErrorCode, message: fmt::Arguments) -> Self {
        Self(Box::new((code, message.to_string())))
    }

    pub fn code(&self) -> ErrorCode {
        self.0.0
    }

    /// Says what was being done, where the function's name alone does not.
    pub(crate) fn with_prefix(self, action: impl fmt::Display) -> Self {
        Self::new(self.code(), format_args!("{action}: {self}"))
    }

    /// Adds what to do about it.
    pub(crate) fn advise(self, advice: impl fmt::Display) -> Self {
        Self::new(self.code(), format_args!("{self}; {advice}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

pub(crate) trait PrefixError {
    fn prefix_error(self, action: impl fmt::Display) -> Self;
}

impl<T> PrefixError for Result<T> {
    fn prefix_error(self, action: impl fmt::Display) -> Self {
        self.map_err(|error| error.with_prefix(action))
    }
}

macro_rules! error {
    ($code:ident, $($message:tt)*) => {
        $crate::types::Error::new($crate::types::ErrorCode::$code, format_args!($($message)*))
    };
}

macro_rules! bail {
    ($($error:tt)*) => {
        return Err($crate::types::error!($($error)*))
    };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        if !$condition {
            $crate::types::bail!($($error)*)
        }
    };
}

pub(crate) use {bail, ensure, error};
