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

    /// The least and the greatest value of `bool` or an integer type.
    pub(crate) fn limits(self) -> Option<(i128, i128)> {
        let values = || 1i128 << (8 * self.size());
        match self {
            Self::BOOL => Some((0, 1)),
            Self::INT8 | Self::INT16 | Self::INT32 | Self::INT64 => Some((-values() / 2, values() / 2 - 1)),
            Self::UINT8 | Self::UINT16 | Self::UINT32 | Self::UINT64 => Some((0, values() - 1)),
            _ => None,
        }
    }

    /// The type of a complex number's two parts.
    pub(crate) fn part(self) -> Option<Self> {
        match self {
            Self::COMPLEX64 => Some(Self::FLOAT32),
            Self::COMPLEX128 => Some(Self::FLOAT64),
            _ => None,
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let nick = self.member().map(|member| member.nick.to_string_lossy()).unwrap_or_default();
        formatter.write_str(&nick.replace('-', "_"))
    }
}
