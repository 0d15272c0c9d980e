//! What is known about each element type.

use std::fmt;

use super::{DataType, Enumeration};

impl DataType {
    pub(crate) fn size(self) -> u64 {
        match self {
            Self::INT16 | Self::UINT16 | Self::FLOAT16 | Self::BFLOAT16 => 2,
            Self::INT32 | Self::UINT32 | Self::FLOAT32 => 4,
            Self::INT64 | Self::UINT64 | Self::FLOAT64 | Self::COMPLEX64 => 8,
            Self::COMPLEX128 => 16,
            _ => 1,
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.member().map(|member| member.nick.to_string_lossy()).unwrap_or_default())
    }
}
